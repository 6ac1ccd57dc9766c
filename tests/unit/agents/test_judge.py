import json
import re

import pytest

from bot.agents.judge import ATTEMPTS, COUNTS, WIDTHS
from bot.discussion import events as e
from bot.discussion.spec import Person, Place, Precedent
from bot.models.call import ModelError
from tests.support.model_server import completion, in_turn
from tests.support.panel import verdict


def argued(run):
    run.said("strategist", "It opens doors.", "yes")
    run.said("operator", "Strategist is right, and it is cheap.", "yes")
    run.said("skeptic", "The load is a guess.", "no")
    return run


def alias(request, said):
    return re.search(rf'<turn by="(Panelist \w)"[^>]*>[^<]*{said}', request.user)[1]


@pytest.mark.parametrize("small", [False, True])
async def test_the_judge_reads_no_panelists_name(debate, server, small):
    run = argued(debate(small=small))
    run.reply("Ana", "skeptic, why? I side with @operator.", to=run.state.spec.panelists[2])
    await run.verdict()

    (request,) = server.requests
    assert not re.search("strategist|operator|skeptic", request.text, re.IGNORECASE)
    assert f"{alias(request, 'doors')} is right" in request.user
    assert '<reply by="Ana">' in request.user
    assert '"yes" 2, "no" 1' in request.user


async def test_the_order_differs_between_runs_but_not_within_one(debate, server):
    for name in ("run-0", *(f"run-{n}" for n in range(12))):
        await argued(debate(run=name)).verdict()

    assert server.requests[0].user == server.requests[1].user
    assert len({re.search("<turn[^>]*>.*(doors|cheap|guess)", r.user)[1] for r in server.requests}) == 3


async def test_no_turn_is_shuffled_ahead_of_a_reply_that_it_answers(debate, server):
    for n in range(6):
        run = debate(run=f"run-{n}")
        run.said("operator", "First.")
        run.reply("Ana", "Second.")
        run.said("skeptic", "Third.")
        await run.verdict()
        assert re.findall("First|Second|Third", server.requests[-1].user) == ["First", "Second", "Third"]


async def test_names_are_put_back(debate, server):
    def script(request):
        a, b, c = (alias(request, said)[-1] for said in ("doors", "cheap", "guess"))
        return verdict(
            summary=f"Panelists {a} and {b} agreed on plan A.",
            reasoning=f"panelist {c}'s doubt was answered.",
            dissent=[f"{c}: the load is a guess."],
        )

    server.script = script
    ruled = await argued(debate()).verdict()
    assert ruled.summary == "Strategist and Operator agreed on plan A."
    assert ruled.reasoning == "Skeptic's doubt was answered."
    assert ruled.dissent == ("Skeptic: the load is a guess.",)


async def test_code_counts_the_ballots_and_keeps_the_dissent(debate, server):
    server.script = lambda request: verdict(tally={"yes": 9}, dissent=["None."], source="person")
    ruled = await argued(debate()).verdict()
    assert (ruled.tally, ruled.source) == ({"yes": 2, "no": 1}, "judge")
    assert ruled.dissent == ("Skeptic's last ballot was “no”.",)


async def test_the_judge_is_told_who_is_missing(debate, server):
    run = debate()
    run.said("strategist", "It opens doors.", "yes")
    run.said("operator", "It is cheap.", "yes")
    run.add(e.TurnSkipped(call=run.start("skeptic").id, why="timeout"))

    assert (await run.verdict()).missing == ("skeptic",)
    assert re.search(r"not agreement: Panelist \w\.", server.requests[0].user)


@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        ("RESULT: yes", "not one valid JSON object"),
        (json.dumps(verdict("yes")) + json.dumps(verdict("no")), "not one valid JSON object"),
        (verdict("probably"), '"decision" was not one of'),
        (verdict(summary=" "), '"summary" was missing'),
        (verdict(caveats="Several."), '"caveats" was not a list'),
        (verdict("conditional", conditions=["n/a"]), '"conditions" was empty'),
    ],
)
async def test_a_bad_verdict_is_asked_for_again_with_the_reason(debate, server, bad, fault):
    server.script = in_turn(bad, verdict("no"))
    assert (await argued(debate()).verdict()).decision == "no"
    assert fault in server.requests[1].user


async def test_a_verdict_that_is_cut_off_is_never_mended(debate, server):
    server.script = lambda request: completion(json.dumps(verdict())[:-1], finish="length")
    run = argued(debate())
    with pytest.raises(ModelError, match=r"no valid verdict.*cut off"):
        await run.verdict()
    assert run.meter.usage.calls == ATTEMPTS


async def test_a_verdict_fits_a_screen(debate, server):
    points = [f"This is point {n}." for n in range(99)]
    server.script = lambda request: verdict(summary=" ".join(points), actions=points)
    ruled = await argued(debate()).verdict()
    assert len(ruled.summary) <= WIDTHS["summary"]
    assert ruled.summary.endswith(".")
    assert len(ruled.actions) == COUNTS["actions"]


MYSQL = Precedent(run="old", topic="Stay on MySQL?", decision="yes", why="No DBA.", date="2026-03-01")


@pytest.mark.parametrize(
    ("relies_on", "contradicts", "found"),
    [
        ("D1", "none", (MYSQL, None)),
        ("none", "D1", (None, MYSQL)),
        ("D1", "D1", (None, None)),
        ("D7", None, (None, None)),
    ],
)
async def test_only_a_precedent_that_was_shown_is_cited(debate, server, relies_on, contradicts, found):
    server.script = lambda request: verdict(relies_on=relies_on, contradicts=contradicts)
    run = debate()
    run.add(e.Located(place=Place(team="T", channel="C"), precedents=(MYSQL,)))
    ruled = await argued(run).verdict()

    assert (ruled.relies_on, ruled.contradicts) == found
    assert '<precedent id="D1" date="2026-03-01" decision="yes">Stay on MySQL?' in server.requests[0].user


async def test_the_built_in_model_picks_what_the_panel_or_people_favour_and_writes_no_dissent(debate, server):
    run = argued(debate(small=True))
    await run.verdict()
    assert len(server.requests[0].schema["anyOf"]) == 1
    run.add(e.Voted(by=Person(id="U0SAM", name="Sam"), option="no"))
    ruled = await run.verdict()

    yes, no = (form["properties"] for form in server.requests[1].schema["anyOf"])
    assert (yes["decision"]["enum"], no["decision"]["enum"]) == (["yes"], ["no"])
    assert no["recommendation"]["pattern"].startswith("^The team should not ")
    assert not {"dissent", "conditions"} & {*yes, *no}
    assert ruled.dissent == ("Skeptic's last ballot was “no”.",)
