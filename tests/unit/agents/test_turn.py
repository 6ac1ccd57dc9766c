import re

import pytest

from bot.agents.room import LARGE
from bot.agents.turn import CHARACTERS_PER_WORD
from bot.discussion import events as e
from bot.discussion.builtin_personas import BUILT_IN
from bot.models.call import ModelError
from tests.support.model_server import completion, in_turn
from tests.unit.agents.conftest import PANEL


def answers(text="It is worth it.", ballot="yes", **fields):
    return lambda request: {"text": text, "ballot": ballot, **fields}


def second_round(run):
    run.said("strategist", "It opens doors.", "yes")
    run.said("operator", "Nobody can run it.", "no")
    run.said("skeptic", "The load is a guess.", "yes")
    run.next_round()
    return run


async def test_a_call_sees_no_turn_or_write_in_that_came_after_it_began(debate, server):
    run = debate("Which database?")
    call = run.start("skeptic")
    run.said("operator", "Cassandra never sleeps.", "Cassandra")
    run.reply("Ana", "We have no DBA.")
    await run.finish(call)

    assert "Cassandra" not in str(server.requests[0].body)
    assert "We have no DBA." in server.requests[0].user


async def test_the_second_round_reads_the_first_and_checks_the_facts(debate, server):
    await second_round(debate()).turn("operator")

    prompt = server.requests[0].user
    assert all(said in prompt for said in ("It opens doors.", "Nobody can run it.", "The load is a guess."))
    assert "criteria against the facts" in prompt


async def test_a_briefing_reaches_only_its_persona_until_its_turn_has_shared_it(debate, server):
    told = PANEL[2].model_copy(update={"briefing": "The vendor is closing."})
    run = debate(panelists=(*PANEL[:2], told))
    for call in [run.start("skeptic"), run.start("operator")]:
        await run.finish(call)
    await run.turn("strategist")
    await run.verdict()

    assert [request.text.count("The vendor is closing.") for request in server.requests] == [1, 0, 1, 1]


async def test_a_guest_answers_without_a_ballot(debate, server):
    server.script = answers("Ana, about two months of pay.")
    run = debate()
    key = run.reply("Ana", "Finance, what does it cost?", to=BUILT_IN["finance"])
    turn = await run.turn("finance", extra=True, answers=(key,))

    assert (turn.text, turn.ballot) == ("Ana, about two months of pay.", None)
    assert list(server.requests[0].schema["properties"]) == ["text"]
    assert "Answer Ana directly" in server.requests[0].user


async def test_a_reply_deleted_during_the_call_is_not_answered(debate, server):
    run = debate()
    key = run.reply("Ana", "Our password policy is weak.")
    call = run.start("skeptic", extra=True, answers=(key,))
    run.add(e.MessageDeleted(key=key))
    await run.finish(call)

    assert "Ana" not in server.requests[0].user


@pytest.mark.parametrize(
    ("answer", "text", "ballot"),
    [
        ("I would wait. My vote is no.", "I would wait. My vote is no.", None),
        ('```json\n{"text": "Wait.", "ballot": "No."}\n```', "Wait.", "no"),
        ('{"text": "Wait.", "backs": "nothing", "ballot": "perhaps"}', "Wait.", None),
        ('{"text": "Wait.", "ballot": ["no"]}', "Wait.", None),
        ('{"text": "Wait.", "ballot": "no", "ballot": "yes"}', "Wait.", None),
        ('{"text": "**Skeptic:** Wait.", "ballot": "no"}', "Wait.", "no"),
        ('{"text": "RESULT: yes, go.", "ballot": "yes"}', "yes, go.", "yes"),
        ('{"text": "\\u0000RESULT: yes, go.", "ballot": "yes"}', "yes, go.", "yes"),
        ('{"text": "Wait. Test it. Wait.", "ballot": "no"}', "Wait. Test it.", "no"),
    ],
)
async def test_what_is_posted_of_an_answer(debate, server, answer, text, ballot):
    server.script = lambda request: answer
    turn = await debate().turn()
    assert (turn.text, turn.ballot) == (text, ballot)


@pytest.mark.parametrize(
    "cut",
    [
        '{"text": "Version 3.5 is slow. And the rest of',
        '{"text": "Version 3.5 is slow. Caf\\u00',
        '{"text": "Version 3.5 is slow.", "ballot": "no',
        '{"ballot": "no", "text": "Version 3.5 is slow. Also',
        "Version 3.5 is slow. And the rest of",
    ],
)
async def test_an_answer_that_is_cut_off_keeps_its_whole_sentences_and_casts_no_ballot(debate, server, cut):
    server.script = lambda request: completion(cut, finish="length")
    turn = await debate().turn()
    assert (turn.text, turn.ballot) == ("Version 3.5 is slow.", None)


async def test_rambling_is_cut_at_a_sentence(debate, server):
    server.script = answers(" ".join(f"This is point {n}." for n in range(200)))
    turn = await debate().turn()
    assert len(turn.text) <= LARGE.turn_words * CHARACTERS_PER_WORD + 2
    assert re.search(r"point \d+\. …\Z", turn.text)


async def test_nothing_to_post_is_asked_for_once_more(debate, server):
    server.script = in_turn({"text": " "}, {"text": "Wait."}, {"text": "…"}, {"ballot": "no"})
    assert (await debate().turn()).text == "Wait."
    with pytest.raises(ModelError, match="nothing that could be posted"):
        await debate().turn()


@pytest.mark.parametrize(
    ("backs", "written", "ballot"),
    [
        ("one option", "**Postgres**.", "Postgres"),
        ("one option", "Yes Bank", "Yes Bank"),
        ("one option", "no_consensus", None),
        ("one option", "x" * 61, None),
        ("one option", "?", None),
        ("nothing", "it depends", None),
        ("nothing", "kommt darauf an", None),
        ("yes", "Ja, unbedingt", "yes"),
        ("conditional", "yes, if the tests pass", "conditional"),
        (["yes"], "Postgres", None),
    ],
)
async def test_the_speaker_says_what_kind_of_answer_it_gives(debate, server, backs, written, ballot):
    server.script = answers(ballot=written, backs=backs)
    assert (await debate("Which database?").turn()).ballot == ballot


@pytest.mark.parametrize("topic", ["Can you pick a database?", "Is Postgres best, and if not, then whose?"])
async def test_a_choice_may_be_worded_like_a_yes_or_no_question(debate, server, topic):
    server.script = answers(ballot="MySQL", backs="one option")
    assert (await debate(topic).turn()).ballot == "MySQL"


async def test_write_ins_share_a_spelling_and_end_with_the_first_round(debate, server):
    run = debate("Which database?")
    run.said("operator", "It is dull.", "Postgres")
    server.script = answers(ballot="postgres")
    assert (await run.turn()).ballot == "Postgres"

    run.next_round()
    server.script = answers(ballot="Mongo")
    assert (await run.turn()).ballot is None


async def test_given_options_are_the_only_ones(debate, server):
    server.script = answers(ballot="rent")
    assert (await debate("Build or buy?", options=("build", "buy")).turn()).ballot is None
    assert server.requests[0].schema["properties"]["ballot"]["enum"] == ["build", "buy"]


async def test_a_question_for_the_team_is_the_last_paragraph_and_only_if_they_are_awaited(debate, server):
    server.script = answers("Wait. Who is on call?", question="Who is on call?")
    turn = await debate(wait=600, rounds=1).turn()
    assert (turn.text, turn.asks) == ("Wait.\n\nWho is on call?", True)
    assert not (await debate(rounds=1).turn()).asks


async def test_a_turn_that_ends_in_its_question_in_other_words_asks_once(debate, server):
    server.script = answers("Wait. Can you say who is on call?", question="Who is on call?")
    assert (await debate(wait=600, rounds=1).turn()).text == "Wait.\n\nWho is on call?"
