import json

from hypothesis import given
from hypothesis import strategies as st

from bot.discussion.kinds import kind_of
from bot.discussion.talk.replies import addressee
from bot.discussion.verdicts.result_schema import ResultSchema
from bot.discussion.verdicts.results import NearMiss, read_result
from bot.text.masking import MASK, mask
from tests.properties.parsers import OPTIONS, PERSONAS, SKEPTIC, asked
from tests.properties.texts import any_of, cases, gaps, phrases, seeded

markers = st.builds(
    lambda case, word, form: form.format(case(word)),
    cases,
    any_of("result", "decision"),
    any_of("{}: ", "{}:", "*{}:* ", "*{}*: ", " {} ： ", "\u200b{}:\n"),
)
options = any_of(*OPTIONS)
secrets = st.builds(
    str.__add__, any_of("xoxb-", "sk-", "ghp_", "glpat-", "hf_"), st.text("aZ09", min_size=30, max_size=40)
)
JSON = kind_of(asked(ResultSchema(rule="json")))


@seeded
@given(markers, options, any_of(" — ", " - ", ", ", ". ", "\n", " because ", ", because "), phrases)
def test_an_untidy_result_reads_like_the_clean_one_in_a_debate_and_a_loop(marker, option, gap, reason):
    typed, expected = f"{marker}{option}{gap}{reason}", {"decision": option, "rationale": reason}
    assert read_result(typed, OPTIONS) == JSON.read_result(typed, from_bot=False) == expected


@seeded
@given(markers, options, phrases, any_of("{}", "`{}`", "```json\n{}\n```"), any_of("“”", "””", "„“"))
def test_json_from_a_phone_reads_like_json(marker, option, reason, fence, quotes):
    body = "{{{0}decision{1}:\xa0{0}{2}{1}, {0}why{1}: {0}{3}{1}}}".format(*quotes, option, reason)
    assert read_result(marker + fence.format(body), OPTIONS) == {"decision": option, "why": reason}


@seeded
@given(options, phrases)
def test_json_that_is_cut_off_anywhere_decides_nothing(option, reason):
    body = json.dumps({"decision": option, "why": [reason]})
    for end in range(len(body)):
        assert isinstance(read_result(f"RESULT: {body[:end]}", OPTIONS), NearMiss)


@seeded
@given(phrases, gaps, markers, options, st.booleans())
def test_a_marker_after_other_words_is_only_talk(words, gap, marker, option, from_bot):
    typed = f"{words}{gap}{marker}{option}"
    assert read_result(typed, OPTIONS, from_bot=from_bot) is None
    assert JSON.read_result(typed, from_bot=from_bot) is None


def test_an_endless_number_is_refused_in_plain_words():
    miss = read_result(f'RESULT: {{"decision": "ship", "n": {"1" * 5000}}}', OPTIONS)
    assert "a number has too many digits" in miss.reason


@seeded
@given(phrases, any_of(" {} ", "\n{}\n", " `{}` ", " ({}). ", '"{}"', "={}&"), secrets, phrases)
def test_a_secret_is_masked_and_nothing_around_it(before, form, secret, after):
    assert mask(before + form.format(secret) + after) == before + form.format(MASK) + after


@seeded
@given(secrets, st.lists(any_of("[{}]", '{{"a": {}}}'), max_size=5))
def test_no_secret_survives_at_any_depth_of_a_payload(secret, wrappers):
    body = json.dumps({secret: secret})
    for wrapper in wrappers:
        body = wrapper.format(body)
    payload = JSON.read_result(f'RESULT: {{"a": {body}}}', from_bot=False)
    assert payload == {"a": json.loads(body.replace(secret, MASK))}


@seeded
@given(any_of("{}, {}", "{}: {}", "*{}*: {}", "@{} {}", "{1}, {0}?", "{1}, {0}؟"), cases, phrases)
def test_a_panelist_is_addressed_by_its_whole_name_only(form, case, words):
    panel = list(PERSONAS.values())
    assert addressee(form.format(case("skeptic"), words), panel, []) == SKEPTIC
    assert addressee(form.format(case("skeptical"), words), panel, []) is None
