import json

from hypothesis import example, given
from hypothesis import strategies as st

from bot.agents.answer import json_object, string_field
from bot.agents.turn import read_turn, unsigned
from bot.discussion.verdicts.results import MARKER
from bot.models.call import Answer
from bot.models.reasoning import starts_mid_thought, without_reasoning
from bot.text.sentences import all_sentences, clip, sentences, whole, without_repeats
from tests.properties.parsers import SKEPTIC
from tests.properties.texts import any_of, cases, made_of, phrases, seeded

strings = made_of(*'a"\\\n{}é', "\\u", "12", "</think>", "<think>")
prose = made_of("Ship it now, I say. ", "Wait! ", "好。", "e.g. ", "3.5 ", "so ", "\n", "“No.” ", "```")
thoughts = made_of("Hmm. ", "so ", "\n", '{"ballot": "no"}', '{"a": [1, oops ', '{"a": {"b": ?', "`x`")
tags = any_of(("<think>", "</think>"), ("[THINK]", "[/THINK]"), ("◁think▷", "◁/think▷"))


@seeded
@given(strings, any_of("{}", "```json\n{}\n```", "Here it is: {} Done.", "RESULT: {}"), st.booleans())
def test_a_turn_in_json_reads_back_however_it_is_wrapped(text, form, only_ascii):
    fields = {"text": text, "ballot": "no"}
    raw = form.format(json.dumps(fields, ensure_ascii=only_ascii))
    assert read_turn(Answer(raw)) == (text, False, fields)
    assert json_object(raw + raw) is None


@seeded
@given(strings)
@example("C:\\u")
def test_json_that_is_cut_off_anywhere_gives_the_start_of_its_text_and_no_ballot(text):
    raw = json.dumps({"ballot": "no", "text": text})
    for end in range(raw.index('"text": "') + 9, len(raw)):
        saved, _, fields = read_turn(Answer(raw[:end]))
        assert text.startswith(saved)
        assert fields == {}
        assert string_field(raw[:end], "text") is not None
    assert string_field(raw[:-1], "text") == (text, True)


@seeded
@given(any_of("", "{}: ", "**{}:** ", "[{}]："), cases, made_of("RESULT: ", "*Decision:* ", "\n"), phrases)
def test_a_turn_loses_its_signature_and_every_marker(signature, case, markers, words):
    text = unsigned(signature.format(case("skeptic")) + markers + words, SKEPTIC)
    assert text == words
    assert not MARKER.match(text)


@seeded
@given(prose, st.integers(1, 80), st.booleans())
def test_what_is_cut_fits_and_is_the_start_of_the_text(text, size, broken):
    for cut in (whole(text, size, broken=broken), clip(text.strip(), size)):
        assert len(cut) <= size
        assert text.strip().startswith(cut.removesuffix("…").rstrip())


@seeded
@given(prose)
def test_repeats_go_and_every_sentence_stays_once(text):
    found = sentences(text)
    assert text.startswith("".join(found))
    kept = without_repeats(text)
    assert all(sentence.strip() in kept for sentence in found)
    assert without_repeats(kept) == kept
    assert "".join(all_sentences(text)).rstrip() == text.rstrip()


@seeded
@given(thoughts, tags, st.booleans(), strings, st.integers(0, 130))
def test_reasoning_goes_and_an_answer_that_mentions_tags_stays(thought, pair, opened, text, padding):
    answer = json.dumps({"a": "x" * padding, "b": [True, -1.5e-7, "😀"], "text": text})
    leaked = f"{pair[0] * opened}{thought}{pair[1]}{answer}"
    assert without_reasoning(leaked) == answer
    assert starts_mid_thought(leaked) == (not opened)


@seeded
@given(strings, any_of('Here: {{"a": {}, ', '{{"a": [{{"b": {} oops'))
def test_a_whole_object_inside_a_broken_one_may_still_mention_tags(text, form):
    answer = form.format(json.dumps({"text": text}))
    assert without_reasoning(answer) == answer.strip()
