import json
import re

import pytest

from bot.agents.judge import ATTEMPTS
from bot.discussion import events as e
from bot.discussion.spec import Place, Precedent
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


async def test_the_judge_reads_no_panelists_name(debate, server):
    run = argued(debate())
    run.reply("Ana", "skeptic, why? I side with @operator.", to=run.state.spec.panelists[2])
    await run.verdict()

    (request,) = server.requests
    assert not re.search("strategist|operator|skeptic", request.text, re.IGNORECASE)
    assert f"{alias(request, 'doors')} is right" in request.user
    assert '<fact id="F1" by="Ana">' in request.user


async def test_the_judge_reads_no_ballot_and_the_facts_last(debate, server):
    await argued(debate(context="We run MySQL 5.7.")).verdict()

    prompt = server.requests[0].user
    assert "ballot" not in prompt
    assert prompt.rindex("</turn>") < prompt.index('<fact id="F1" kind="context">We run MySQL 5.7.</fact>')


@pytest.mark.parametrize(
    ("pointed", "kept"),
    [(["F2", "F1"], ("F2", "F1")), ([2, "f2", "F9", None], ("F2",)), ("F1", ()), ([], ())],
)
async def test_a_verdict_rests_only_on_facts_that_were_shown(debate, server, pointed, kept):
    server.script = lambda request: verdict(rests_on=pointed)
    run = argued(debate(context="We run MySQL 5.7."))
    run.reply("Ana", "We have no DBA.")
    assert (await run.verdict()).rests_on == kept


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("F2 says that nobody can run it.", "Ana says that nobody can run it."),
        ("It is old (F1), as facts F1 and F2 show.", "It is old, as the context and Ana show."),
        ("The F5 appliance stays.", "The F5 appliance stays."),
    ],
)
async def test_a_facts_id_in_prose_becomes_its_source(debate, server, written, shown):
    server.script = lambda request: verdict(reasoning=written)
    run = argued(debate(context="We run MySQL 5.7."))
    run.reply("Ana", "We have no DBA.")
    assert (await run.verdict()).reasoning == shown


async def test_a_figure_that_no_fact_gives_is_marked_as_the_panels_own(debate, server):
    server.script = lambda request: verdict(reasoning="It costs 12k, and saves 40% in 4 weeks.", caveats=[])
    run = debate(context="The quote is $12,000, for four weeks of work.")
    run.said("operator", "It saves 40%.", "yes")
    assert (await run.verdict()).caveats == ("The panel's own figures, found in no fact: 40%.",)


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
        assert re.findall("First|Third", server.requests[-1].user) == ["First", "Third"]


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


@pytest.mark.parametrize("empty", ["None.", "Skeptic", "Operator and Skeptic."])
async def test_code_counts_the_ballots_and_keeps_the_dissent(debate, server, empty):
    server.script = lambda request: verdict(tally={"yes": 9}, dissent=[empty], source="person")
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
        (verdict(reasoning=" "), '"reasoning" was missing'),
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
    assert run.meter.usage.calls == 2 * ATTEMPTS  # Each is asked again with a higher cap.


async def test_nothing_that_the_judge_wrote_is_cut(debate, server):
    points = [f"This is point {n}." for n in range(99)]
    server.script = lambda request: verdict(summary=" ".join(points), actions=points, caveats=points[:4])
    ruled = await argued(debate(context=" ".join(points))).verdict()
    assert ruled.summary == " ".join(ruled.actions) == " ".join(points) and len(ruled.actions) == 10
    assert ruled.caveats == tuple(points[:4])


MYSQL = Precedent(run="old", topic="Stay on MySQL?", decision="yes", why="No DBA.", date="2026-03-01")


@pytest.mark.parametrize(
    ("rests_on", "contradicts", "found"),
    [
        (["F1"], "none", (MYSQL, None)),
        ([], "F1", (None, MYSQL)),
        (["F1"], "F1", (None, MYSQL)),
        (["F7"], None, (None, None)),
    ],
)
async def test_only_a_precedent_that_was_shown_is_cited(debate, server, rests_on, contradicts, found):
    server.script = lambda request: verdict(rests_on=rests_on, contradicts=contradicts)
    run = debate()
    run.add(e.Located(place=Place(team="T", channel="C"), precedents=(MYSQL,)))
    ruled = await argued(run).verdict()

    assert (ruled.relies_on, ruled.contradicts) == found
    assert 'date="2026-03-01" decision="yes">Stay on MySQL?' in server.requests[0].user
