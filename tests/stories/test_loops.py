from handlers.playground.text import visible
from tests.support.loops import ASK, CHECK, ROUTE, SHIP, SIGN, ask, begin, ended, publish, start, states
from tests.support.model_server import error
from tests.support.office import ALEX, GENERAL, KIM, SAM, Thread, is_root
from tests.support.panel import amended, scripted, verdict


def objecting(*answers):
    """The gate's judge gives these in turn, and then passes. A word is a blocking issue's id."""
    left = list(answers)

    def change(name, request):
        if name == "gate" and left:
            if (answer := left.pop(0)).isidentifier():
                return {"verdict": "revise", "blocking_issues": [{"id": answer, "note": f"Mind {answer}."}]}
            return answer
        return None

    return amended(change)


async def test_the_panel_decides_the_gate_ratifies_and_the_agent_acts(office):
    run_id, thread = await begin(office)
    run = await ended(office, run_id)
    assert (run["status"], run["decision"], set(states(run).values())) == ("done", "ship", {"done"})
    assert run["nodes"]["ask"]["output"] == {"decision": "ship", "rationale": verdict()["reasoning"]}
    assert run["usage"]["calls"] == 9
    await thread.shows("ended: done")
    assert thread.having("`sound` passed") and thread.having("is true") and thread.having("no action taken")
    assert thread.speakers[-1] == "Architect" and "Reviewer" not in thread.speakers
    metadata = thread.messages[0]["metadata"]
    assert (metadata["event_type"], metadata["event_payload"]["run"]) == ("moot_request", run_id)
    [check] = office.prompts("gate")
    assert "Is ship sound" in check and "Decide in general." in check
    assert len(await office.runs()) == len(office.slack.messages(GENERAL)) == 1


async def test_hold_never_runs_the_ship_step(office):
    office.script = scripted(decision="hold")
    run = await ended(office, (await begin(office))[0])
    assert (run["status"], states(run)["ship"]) == ("done", "skipped") and not office.prompts("architect")


async def test_only_the_responders_valid_result_ends_the_wait(office):
    run_id, thread = await begin(office, ask(panel=False, responder=SAM), ROUTE, SHIP)
    await thread.say(SAM, "I think we ship.")
    await thread.say(KIM, "RESULT: ship")
    await office.slack.bot_say("B0CI", "CI", GENERAL, 'RESULT: {"decision": "ship"}', thread.ts)
    await thread.say(SAM, 'RESULT: {"decision": "ship", "rationale": 3}')
    await office.told(SAM, "must be of type string")
    await thread.say(SAM, "RESULT: maybe")
    await thread.say(SAM, 'RESULT: {"decision": "ship"')
    await thread.say(SAM, "RESULT: hold — untested")
    run = await ended(office, run_id)
    assert run["nodes"]["ask"]["output"] == {"decision": "hold", "rationale": "untested"}
    assert not office.model.requests


async def test_free_text_and_another_bots_json_are_payloads(office):
    run_id, thread = await begin(office, ask(panel=False, produces=None, content_rule="contains:LGTM"))
    await thread.say(ALEX, "RESULT: lgtm")
    await thread.say(ALEX, "RESULT: LGTM, go")
    assert (await ended(office, run_id))["nodes"]["ask"]["output"] == {"text": "LGTM, go"}

    node = ask(panel=False, produces=None, content_rule="json_path:canary.ok", responder="B0CI")
    run_id, thread = await begin(office, node)
    for result in ('{"canary": 1}', '{"canary": {"ok": false}}'):
        trace = f'{{"kind": "trace", "state": "completed", "result": {result}}}'
        await office.slack.bot_say("B0CI", "CI", GENERAL, trace, thread.ts)
    assert (await ended(office, run_id))["nodes"]["ask"]["output"] == {"canary": {"ok": False}}


async def test_the_judge_fills_in_what_produces_asks_for(office):
    produces = ASK["produces"] | {"required": ["decision", "risk"]}
    produces["properties"] = produces["properties"] | {"risk": {"type": "integer"}}
    answers = ['{"decision": "hold", "risk": 2}', '{"decision": "ship", "risk": 2}']

    async def script(request, usual=office.script):
        return answers.pop(0) if request.schema_name == "result" else await usual(request)

    office.script = script
    run_id, thread = await begin(office, ask(produces=produces, responder="judge"))
    assert (await ended(office, run_id))["nodes"]["ask"]["output"] == {"decision": "ship", "risk": 2}
    await thread.say(ALEX, 'RESULT: {"decision": "hold", "risk": 1}')
    await office.told(ALEX, "only the judge's result")


async def test_a_split_panel_asks_people_and_silence_stalls(office):
    office.script = scripted(decision="no_consensus")
    run_id, thread = await begin(office)
    await thread.shows("The panel is split")
    office.clock.advance(14 * 60)
    await thread.say(SAM, "The tests are green, are they not?")
    await office.until(lambda: len(office.prompts("judge")) == 2)
    office.clock.advance(61)
    run = await ended(office, run_id)
    assert states(run) == {"ask": "stalled", "check": "skipped", "route": "skipped", "ship": "skipped"}
    assert "15 minutes" in await thread.shows("ended: stalled")
    await thread.say(ALEX, "RESULT: ship")
    await office.told(ALEX, "no longer waits")
    await office.idle()
    assert not office.prompts("architect")


async def test_a_named_responder_can_accept_the_judges_advice(office):
    run_id, thread = await begin(office, ask(responder=SAM), ROUTE)
    await office.dm(SAM, "needs your decision")
    await thread.click(SAM, "Accept")
    assert (await ended(office, run_id))["decision"] == "ship"


async def test_a_revision_asks_again_in_the_thread_with_the_issues(office):
    office.script = objecting("rollback")
    run_id, thread = await begin(office)
    run = await ended(office, run_id)
    assert (run["status"], run["nodes"]["check"]["output"]["revisions"]) == ("done", 1)
    assert "Mind rollback." in office.prompts("skeptic")[-1] and "rollback" in office.prompts("gate")[-1]
    await thread.shows("ended: done")
    assert thread.having("Asked again") and len(office.slack.messages(GENERAL)) == 1


async def test_a_gate_that_is_never_satisfied_or_unreachable_ships_nothing(office):
    cut = '{"evidence": "Fine.", "verdict": "pass"'
    bare = '{"evidence": " ", "verdict": "pass", "blocking_issues": []}'
    for status, script in {
        "stalled": objecting("rollback", "rollback"),
        "exhausted": objecting(cut, bare),
        "failed": amended(lambda name, _: error(401, "Bad key") if name == "gate" else None),
    }.items():
        office.script = script
        run = await ended(office, (await begin(office))[0])
        assert (run["status"], states(run)["check"]) == (status, status)
    assert not office.prompts("architect")


async def test_an_override_during_the_gate_is_what_the_loop_acts_on(office):
    office.hold("gate")
    run_id, thread = await begin(office)
    await office.until(lambda: office.prompts("gate"))
    await thread.say(ALEX, "RESULT: hold — not today")
    await thread.shows("overrode the result")
    office.release()
    run = await ended(office, run_id)
    assert (run["status"], run["decision"], states(run)["ship"]) == ("done", "hold", "skipped")
    assert "not today" in office.prompts("gate")[-1]


async def test_a_human_gate_takes_only_its_approvers_answer(office):
    run_id, thread = await begin(office, ask(panel=False), SIGN, SHIP)
    await thread.say(ALEX, "RESULT: ship")
    await thread.click(SAM, "Approve")
    await office.told(SAM, "can answer that")
    await thread.click(ALEX, "Ask again")
    await thread.shows("Asked again")
    await thread.say(ALEX, "RESULT: ship — with a canary")
    await thread.shows("chose *Ask again*")
    await thread.click(KIM, "Approve")
    run = await ended(office, run_id)
    assert run["nodes"]["sign"]["output"] == {"approved_by": [KIM], "revisions": 1}

    run_id, thread = await begin(office, ask(panel=False), SIGN, SHIP)
    await thread.say(ALEX, "RESULT: ship")
    await thread.click(ALEX, "Reject")
    assert (await ended(office, run_id))["status"] == "blocked"
    assert len(office.prompts("architect")) == 1


async def test_a_budget_halts_or_asks_for_more(office):
    nodes = (ask(panel=False), CHECK, SHIP)
    run_id, thread = await begin(office, *nodes, contract={"budget": {"wall_clock_sec": 300}})
    office.clock.advance(301)
    assert "wall_clock_sec" in (await ended(office, run_id))["error"]
    await thread.root_shows("Stopped")

    run_id, thread = await begin(office, *nodes, contract={"budget": {"tokens": 1}})
    await thread.say(ALEX, "RESULT: ship")
    assert states(await ended(office, run_id))["ship"] == "exhausted"

    budget = {"tokens": 1, "on_exceeded": "escalate"}
    run_id, thread = await begin(office, *nodes, contract={"budget": budget})
    await thread.say(ALEX, "RESULT: ship")
    await thread.click(ALEX, "Go on")
    assert (await ended(office, run_id))["status"] == "done"


async def test_nothing_to_ask_nowhere_to_ask_and_stopping(office):
    inputs = {name: {"type": "string"} for name in ("question", "channel", "thread_id", "workspace_id")}
    await publish(office, ask(panel=False), inputs=inputs)
    assert (await ended(office, await start(office, channel="general")))["status"] == "no-op"
    assert (await ended(office, await start(office, channel="nowhere", question="Go?")))[
        "status"
    ] == "blocked"
    await office.told(ALEX, "can't find a channel")
    run_id = await start(office, channel="general", question="Go?")
    thread = await office.new_thread()
    await thread.click(ALEX, "Stop")
    assert (await ended(office, run_id))["error"] == "Alex stopped it."
    await thread.shows("ended: cancelled")


async def test_a_thread_is_named_by_a_word_or_by_one_of_its_messages(office):
    await publish(office, ask(panel=False), concurrency="allow")
    first, second = await start(office, thread_id="weekly"), await start(office, thread_id="weekly")
    thread = await office.new_thread()
    await thread.say(ALEX, "RESULT: ship")
    await thread.shows("Waiting for a result")
    await thread.say(ALEX, "RESULT: hold")
    assert {(await ended(office, run))["decision"] for run in (first, second)} == {"ship", "hold"}
    assert sum(map(is_root, office.slack.messages(GENERAL))) == 1

    theirs = Thread(office, GENERAL, await office.slack.say(SAM, GENERAL, "The release"))
    old = await theirs.say(ALEX, "RESULT: ship")
    # While the clock stands still, the playground stamps messages ahead of it.
    office.clock.advance(1)
    run_id = await start(office, thread_id=f"https://x.slack.com/archives/{GENERAL}/p{old.replace('.', '')}")
    await theirs.shows("Waiting for a result")
    await theirs.say(ALEX, "RESULT: hold")
    assert (await ended(office, run_id))["decision"] == "hold"
    assert "no message" in (await ended(office, await start(office, thread_id="1000000000.000100")))["error"]
    assert "Ship the release?" in visible(theirs.having("Loop")[0])
