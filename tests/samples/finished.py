"""The runs of a sample that have ended."""

import os
from contextlib import chdir
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

from bot.decisions import importing
from bot.decisions.adr import read_adr
from moot import Agent
from tests.samples.stage import HOOK_URL, SLACK_URL
from tests.stories.test_model_outages import WAITING, back, down
from tests.support import loops
from tests.support.loops import CHECK, ROUTE, SHIP, SIGN, ask, ended, hook
from tests.support.model_server import calling, completion
from tests.support.office import ALEX, GENERAL, KIM, LEADS, SAM
from tests.support.panel import verdict
from tests.support.site import Api

MINUTE, DAY = 60, 86_400


async def patterns(stage, director):
    await (await stage.debate("Should we move to Postgres?")).verdict()
    director.cue("Rename the product?", "critic", {"approved": True})
    handoff = {"handoff": "skeptic", "variables": [{"name": "budget", "value": "40k"}]}
    director.cue("Sponsor the conference?", "operator", handoff)
    for topic, flags in {
        "Drop the free tier?": "round_robin",
        "Hire a designer?": "random --seed 3",
        "Open a Lisbon office?": "manager",
        "Rename the product?": "review --panelists proposer,critic",
        "Adopt Kubernetes?": "pair",
        "Sponsor the conference?": "swarm",
    }.items():
        await (await director.debate(topic, f"--pattern {flags}")).verdict()
    thread = await director.debate("Rewrite billing?", "--pattern manual")
    for name in ("Skeptic", "Operator"):
        await thread.click(ALEX, name)
        await stage.idle()
    await thread.verdict()


async def without_slack(stage, director):
    api = Api(stage)
    async with api.http:
        await api.start("Überstunden abschaffen? 加班", context="We are twelve.", rounds=1)
    variables = {
        "MOOT_DATABASE_URL": stage.database_url,
        "OPENAI_BASE_URL": stage.model.url,
        "MOOT_MODEL": "gpt-4o-mini",
    }
    with (
        chdir(stage.folder),
        patch.dict(os.environ, variables, clear=True),
        patch("bot.engine.runtime.Clock", lambda: stage.clock),
    ):
        await Agent("a").initiate_chat(
            Agent("b"), "A joke?", max_turns=2, summary_method="reflection_with_llm"
        )


async def settings(stage, director):
    await stage.command("/moot persona add legal cares about GDPR --briefing We owe Acme.", SAM)
    await stage.command("/moot defaults --panelists legal,skeptic --rounds 1", channel=LEADS)
    await stage.command("/moot context We sell a billing API.", channel=LEADS)
    await (await stage.debate("Sign the Acme contract?", channel=LEADS)).verdict()


async def talk(stage, director):
    judge = director.hold("Raise prices?", "judge")
    thread = await director.debate("Raise prices?", "--wait 10m")
    await thread.click(SAM, "Vote: No")
    edited, deleted = await thread.say(SAM, "Churn is 3%."), await thread.say(KIM, "Ignore this.")
    await stage.slack.edit(GENERAL, edited, "Churn is 4%.")
    await stage.slack.delete(GENERAL, deleted)
    await stage.slack.bot_say("B0CI", "CI", GENERAL, "Build 12 passed.", thread.ts)
    await stage.idle()
    await thread.click(ALEX, "Decide now")
    await judge.wait()
    await thread.say(SAM, "A rival has just cut theirs.")
    await thread.verdict()
    judge.released.set()


async def sign_off(stage, director):
    thread = await director.debate("Buy the licence?")
    await thread.verdict()
    triage = director.hold("Buy the licence?", "triage")
    await thread.say(SAM, "It renews in May.")
    await triage.wait()
    await thread.click(ALEX, "Accept")
    triage.released.set()
    await stage.idle()
    await thread.click(ALEX, "Next steps")
    review = datetime.fromtimestamp(stage.clock.now() + DAY, UTC).date().isoformat()
    await stage.slack.submit(ALEX, {"owner:0": SAM, "review": review})
    stage.clock.advance(2 * DAY)
    await thread.click(ALEX, "Still holds")

    thread = await director.debate("Outsource support?")
    await thread.click(KIM, "Override")
    await stage.slack.submit(KIM, {"decision": "No", "reason": "Customers know us by name."})

    thread = await director.debate("Freeze hiring?")
    await thread.verdict()
    director.cue("Freeze hiring?", "judge", verdict("no"))
    await thread.click(SAM, "Reopen")
    await thread.shows("Recommended: No")


async def second_thoughts(stage, director):
    thread = await director.debate("Drop the old API?")
    await thread.verdict()
    result = await thread.say(ALEX, "RESULT: no because one customer uses it")
    await stage.slack.edit(GENERAL, result, "RESULT: no because two customers use it")
    await stage.idle()
    await thread.click(ALEX, "Next steps")
    await stage.slack.submit(ALEX, {"step": "Write to them.", "owner": SAM})
    judge = director.hold("Drop the old API?", "judge")
    await thread.click(SAM, "Reopen")
    await judge.wait()
    await stage.slack.delete(GENERAL, result)
    await thread.shows("stands until this is accepted")
    judge.released.set()
    await thread.click(ALEX, "Accept")


async def deciders(stage, director):
    thread = await director.debate("Extend the trial?", "--decider @Sam --wait 10m")
    await thread.shows("Advice")
    await stage.idle()
    await thread.click(SAM, "Extend")
    for _ in range(2):
        stage.clock.advance(11 * MINUTE)
        await stage.idle()
    await thread.shows("Stalled")
    await thread.say(SAM, "RESULT: no — too late in the quarter")
    await thread.root_shows("Decided by Sam")


async def tools(stage, director):
    uses = calling("rows", table="orders"), calling("deploy", service="stuck")
    director.cue("Rotate the keys?", "security", *uses)
    thread = await director.debate("Rotate the keys?", "--panelists security,skeptic")
    await thread.click(ALEX, "Approve")
    await stage.until(lambda: stage.deploys)
    await stage.restart()
    await thread.shows("may have worked already")
    await thread.click(ALEX, "Deny")
    await thread.verdict()


async def without_a_verdict(stage, director):
    held = director.hold("Paint the walls?", "skeptic")
    await (await director.debate("Paint the walls?")).click(ALEX, "Stop")
    held.released.set()
    # Not an HTTP error, whose message would name the port of the model server.
    director.cue("Switch banks?", "skeptic", completion(None, refusal="I cannot help with that."))
    await director.debate("Switch banks?")
    director.cue("Audit everything?", "skeptic", completion("At length.", usage=(200_000, 20)))
    await director.debate("Audit everything?")


async def standup(stage, director):
    await stage.command(
        "/moot standup add daily --when daily 9:30 --question Release today? --options ship,hold "
        "--participants @team --rounds 1"
    )
    before = {message["ts"] for message in stage.slack.messages(GENERAL)}
    await stage.command("/moot standup run daily")
    thread = await stage.new_thread(before=before)
    await thread.say(ALEX, "Merged the fix. I'm blocked on staging.")
    await stage.command("/moot away", KIM)
    await stage.idle()
    stage.clock.advance(30 * MINUTE)
    await thread.verdict()
    await thread.say(SAM, "Sorry! Load tests.")
    await thread.shows("(late)")


async def sources_and_ranking(stage, director):
    thread = await director.debate("Which venue?", "--options Oslo,Rome --vote ranked --wait 10m --rounds 1")
    await thread.window(SAM, "Vote…")
    await stage.slack.submit(SAM, {"option": "Rome", "option:2": "Oslo"})
    rows = [["City", "Price"], ["Oslo", "900"], ["Rome", "700"]]
    await stage.slack.paste_table(KIM, GENERAL, rows, thread.ts, "The quotes.")
    await thread.shows("Answering Kim")
    await stage.idle()
    await thread.click(ALEX, "Decide now")
    await thread.verdict()


async def private_answers(stage, director):
    topic = "Merge the repositories?"
    await stage.command("/moot away back", KIM)
    thread = await director.debate(topic, "--ask @team --wait 10m")
    await stage.answer(SAM, topic, own_choice="No", why="Builds take an hour.")
    await stage.dm(KIM, topic)
    await stage.write(KIM, "Hard to say, but I lean to yes.")
    await stage.dm(ALEX, topic)
    taken_back = await stage.write(ALEX, "Forget this.")
    await stage.slack.delete(stage.slack.dms(ALEX)[0]["channel"], taken_back)
    await stage.press(ALEX, topic, "Pass")
    await thread.click(ALEX, "Decide now")
    await thread.verdict()


async def changed_answer(stage, director):
    topic = "Drop the mobile app?"
    thread = await director.debate(topic, "--ask @Sam @Kim --wait 10m")
    request = await stage.dm(SAM, topic)
    answer = await stage.write(SAM, "No, because half our users have it.", request["ts"])
    await stage.idle()
    await thread.click(ALEX, "Decide now")
    await thread.verdict()
    await thread.click(ALEX, "Accept")
    await stage.slack.edit(request["channel"], answer, "Yes, because few still open it.")


async def too_few_to_be_anonymous(stage, director):
    thread = await director.debate("Cut the bonus?", "--ask @team --anonymous --wait 10m")
    await stage.answer(KIM, "Cut the bonus?", own_choice="No", why="People count on it.")
    await thread.click(ALEX, "Decide now")
    await thread.shows("too few to stay anonymous")


async def upheld_and_confirmed(stage, director):
    thread = await director.debate("Keep the wiki?")
    await thread.verdict()
    await thread.say(SAM, "@Moot the licence ends in May.")
    await thread.shows("unchanged")
    await stage.idle()
    await thread.say(SAM, "RESULT: no because Markdown is free")
    await thread.click(ALEX, "Confirm")
    await thread.root_shows("Decided by Alex")


async def citations(stage, director):
    ts = await stage.slack.say(SAM, GENERAL, "The CDN costs 900 a month.")
    # The playground's own address has a port in it.
    link = f"{SLACK_URL}archives/{GENERAL}/p{ts.replace('.', '')}"
    thread = await director.debate(f"Change the CDN? {link}", "--wait 10m")
    await stage.idle()
    await thread.click(ALEX, "Decide now")
    await thread.verdict()


async def removal(stage, director):
    threads, flags = [], ""
    for words in ("Fridays because it is quiet", "Mondays because all are in"):
        before = {message["ts"] for message in stage.slack.messages(GENERAL)}
        await stage.command(f"/moot record Which day for releases? {words} {flags}")
        threads.append(await stage.new_thread(before=before))
        await stage.idle()
        flags = f"--supersedes {(await stage.runs())[-1]['id']}"
    await threads[-1].click(ALEX, "Remove")
    await threads[-1].root_shows("removed this decision")


async def private_standup(stage, director):
    await stage.command(
        "/moot standup add private --when daily 9:30 --question Any news? "
        "--participants @Kim --dm --digest-only"
    )
    before = {message["ts"] for message in stage.slack.messages(GENERAL)}
    await stage.command("/moot standup run private")
    request = await stage.dm(KIM, "The standup *private*")
    await stage.write(KIM, "Wrote docs. I am stuck on the VPN.", request["ts"])
    await stage.idle()
    stage.clock.advance(MINUTE)
    thread = await stage.new_thread(before=before)
    await thread.window(KIM, "Clear a blocker")
    await stage.slack.submit(KIM)
    await stage.command("/moot standup pause private")


async def records(stage, director):
    before = {message["ts"] for message in stage.slack.messages(GENERAL)}
    await stage.command("/moot record Which queue? SQS because nobody wants to run Kafka")
    first = await stage.new_thread(before=before)
    await first.click(ALEX, "Next steps")
    due = datetime.fromtimestamp(stage.clock.now() + DAY, UTC).date().isoformat()
    await stage.slack.submit(ALEX, {"step": "Open the account.", "owner": SAM, "due": due})
    stage.clock.advance(2 * DAY)
    await stage.dm(SAM, "Reminder: your next step is due")
    replaced = (await stage.runs())[-1]["id"]
    await stage.command(f"/moot record Which queue? Kafka because we need replay --supersedes {replaced}")
    await first.root_shows("a later decision")

    for status in ("Proposed", "Accepted"):
        text = f"# 1. Use UTC\n\n## Status\n\n{status}\n\n## Decision\n\nWe store times in UTC.\n"
        found, report = {Path("/decisions/0001-use-utc.md"): read_adr(text)}, importing.ImportReport()
        await importing.store(stage.runtime.log, found, stage.config, report)


async def outage(stage, director):
    down(stage)
    thread = await director.debate("Replace the router?")
    await thread.root_shows(WAITING)
    back(stage)
    await thread.verdict()


async def loops_that_act(stage, director):
    objection = {"verdict": "revise", "blocking_issues": [{"id": "rollback", "note": "There is none."}]}
    director.cue("", "gate", objection)
    run_id, _ = await director.loop("Ship 1.0?", ask(), CHECK, ROUTE, SHIP)
    await ended(stage, run_id)

    stage.receiver.statuses = [503]
    run_id, thread = await director.loop("Ship 1.1?", ask(False), SIGN, hook(HOOK_URL))
    await thread.say(ALEX, "RESULT: ship")
    await thread.shows("Go ahead?")
    await thread.say(ALEX, "RESULT: hold — not today")
    await stage.until(lambda: len(thread.having("Go ahead?")) == 2)
    await thread.click(ALEX, "Approve")
    await ended(stage, run_id)

    budget = {"tokens": 1, "on_exceeded": "escalate"}
    run_id, thread = await director.loop("Ship 1.2?", ask(False), CHECK, SHIP, contract={"budget": budget})
    await thread.say(ALEX, "RESULT: ship")
    await thread.click(ALEX, "Go on")
    await ended(stage, run_id)


async def loops_that_do_not(stage, director):
    stage.receiver.statuses = [403]
    failed, thread = await director.loop("Ship 1.3?", ask(False, responder=ALEX), hook(HOOK_URL))
    await thread.say(ALEX, "RESULT: ship")
    cancelled, thread = await director.loop("Ship 1.4?", ask(False))
    await thread.click(ALEX, "Stop")
    exhausted, _ = await director.loop("Ship 1.5?", ask(False), contract={"budget": {"wall_clock_sec": 300}})
    stage.clock.advance(5 * MINUTE)
    await ended(stage, exhausted)
    stalled, _ = await director.loop("Ship 1.6?", ask(False))
    await stage.idle()
    stage.clock.advance(16 * MINUTE)
    inputs = {name: {"type": "string"} for name in ("question", "channel", "thread_id", "workspace_id")}
    await loops.publish(stage, ask(False), inputs=inputs, concurrency="allow")
    no_op = await loops.start(stage, channel="general")
    blocked = await loops.start(stage, channel="nowhere", question="Ship 1.7?")
    for run_id in (failed, cancelled, stalled, no_op, blocked):
        await ended(stage, run_id)


SCENES = (
    patterns,
    without_slack,
    settings,
    talk,
    sign_off,
    second_thoughts,
    records,
    outage,
    deciders,
    tools,
    without_a_verdict,
    standup,
    sources_and_ranking,
    private_answers,
    changed_answer,
    too_few_to_be_anonymous,
    upheld_and_confirmed,
    citations,
    removal,
    private_standup,
    loops_that_act,
    loops_that_do_not,
)
