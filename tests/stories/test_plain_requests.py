"""What people ask of Moot in their own words."""

import json
from dataclasses import replace

import pytest

from bot.intents.door import ACTIONS
from bot.standups import registry
from handlers.playground.text import visible
from handlers.playground.workspace import UserGroup
from storage.database import Database
from storage.errors import Unavailable
from tests.stories.test_recording import log, recorded, talk
from tests.support.model_server import error
from tests.support.office import ALEX, GENERAL, KIM, LEADS, SAM, Thread
from tests.support.panel import amended, replies

DAY = 86_400
CHOICE = {"topic": "Which queue?", "options": ["SQS", "Kafka"]}
STANDUP = {"verb": "add", "when": "weekdays 9:30", "people": ["team"]}


def reads(office, kind, reply=None, **details):
    """The model takes what comes next for `kind`, and in a run's thread or collection for `reply`."""

    def change(name, request):
        if name == "triage" and reply:
            return dict.fromkeys(replies(request), reply)
        if name == "thread_summary":
            return json.dumps({"points": [{"text": "Nobody wants Kafka, <!channel>.", "message": "M2"}]})
        if name.startswith("intent") or (name == "stance" and reply):
            return json.dumps({"intent": {"kind": kind}, "stance": {"kind": reply}}.get(name, details))

    office.script = amended(change)


async def press(office, user, message, label):
    assert (await office.slack.click(user, message["channel"], message["ts"], label)).ok


async def standups(office):
    return await office.runtime.log.read(registry.every)


def posts(office):
    """All that the bot has posted where somebody other than Alex can read it."""
    rooms = [room for room in office.slack.slack.workspace.channels.values() if room.id != "D0ALEX"]
    return [visible(one) for room in rooms for one in room.messages.values() if "bot_id" in one]


async def test_a_debate_that_asks_people_is_shown_first_and_starts_once(office):
    office.slack.slack.workspace.groups["S0OPS"] = UserGroup("S0OPS", "platform", (SAM,))
    reads(office, "debate", **CHOICE, people=["the platform team", "@Kim"], until="2026-01-16")
    ts = await office.slack.say(ALEX, GENERAL, "@Moot SQS or Kafka? Ask the platform team and @Kim by Friday")
    shown = await office.told(ALEX, "Shall I start this debate?")
    friday_at_five_in_berlin = 1768579200
    assert "<!subteam^S0OPS> and <@U0KIM>" in visible(shown) and str(friday_at_five_in_berlin) in visible(
        shown
    )
    await office.restart()
    await office.idle()
    assert posts(office) == [] and len(office.prompts("intent")) == 1

    await press(office, ALEX, shown, "Edit")
    office.clock.advance(3600)
    await press(office, ALEX, shown, "Start")
    assert "carried out already" in str((await office.slack.submit(ALEX)).body)
    await office.dm(SAM, "Which queue?")
    await office.dm(KIM, "Which queue?")
    [run] = await office.runs()
    state = await office.runtime.log.state(run["id"])
    assert (state.thread_ts, state.spec.options) == (ts, ("SQS", "Kafka"))
    assert abs(state.created_at + state.spec.wait - friday_at_five_in_berlin) < 60
    assert not office.slack.ephemerals(ALEX)


async def test_a_review_of_ones_own_file_starts_at_once_and_without_one_asks_for_it(office):
    reads(office, "review", topic="Review the design")
    await office.slack.say(ALEX, GENERAL, "@Moot review this")
    assert "Debate it" in str(await office.told(ALEX, "nothing to review"))
    await office.slack.say(ALEX, GENERAL, "@Moot review this", files={"design.txt": b"There is no rollback."})
    await office.slack.redeliver(new_id=True)
    await office.until(lambda: office.prompts("skeptic"))
    assert "There is no rollback." in office.prompts("skeptic")[0]
    assert [run["topic"] for run in await office.runs()] == ["Review the design"]


async def test_a_standup_is_set_up_corrected_and_changed_only_by_its_askers_click(office):
    reads(office, "standup", **STANDUP)
    await office.slack.say(ALEX, GENERAL, "@Moot standup at 9:30 on weekdays for @team")
    first = await office.told(ALEX, "weekdays at 9:30 (Europe/Berlin)")
    reads(office, "amend", **STANDUP | {"when": "weekdays 10:00"})
    await office.slack.say(ALEX, GENERAL, "@Moot sorry, at ten")
    second = await office.told(ALEX, "weekdays at 10:00")
    assert "for @team\n@Moot sorry, at ten" in office.prompts("intent_standup")[1]
    await press(office, ALEX, first, "Start")
    await office.told(ALEX, "You have changed that request since")
    # Slack shows Sam no such button, and Moot does not rely on that.
    office.slack.slack.timeline.ephemerals[SAM] = {second["ts"]: second}
    await press(office, SAM, second, "Start")
    await office.told(SAM, "Only the person who asked")
    assert await standups(office) == []

    await press(office, ALEX, second, "Start")
    office.slack.slack.timeline.ephemerals[ALEX][second["ts"]] = second
    await press(office, ALEX, second, "Start")
    await office.told(ALEX, "has been done or withdrawn")
    [entry] = await standups(office)
    assert (entry.schedule.describe(), entry.plan.participants) == (
        "weekdays at 10:00 (Europe/Berlin)",
        ("S0TEAM",),
    )

    reads(office, "standup", verb="remove")
    await office.slack.say(SAM, GENERAL, "@Moot get rid of the standup")
    await office.told(SAM, f"Only <@{ALEX}> or an admin")
    reads(office, "standup", verb="skip", days="2026-01-19")
    await office.slack.say(SAM, GENERAL, "@Moot no standup on Monday")
    await press(office, SAM, await office.told(SAM, "Shall I skip"), "Skip")
    await office.told(SAM, "Skipping 2026-01-19")
    assert posts(office) == []


@pytest.mark.parametrize("kind", ["standup", "debate"])
async def test_from_a_direct_message_people_are_asked_only_in_a_channel_of_the_askers(office, kind):
    reads(office, kind, **STANDUP, **CHOICE)
    await office.write(SAM, "ask @team")
    shown = await office.dm(SAM, "It needs a channel")
    assert "offer:start" not in str(shown)
    await press(office, SAM, shown, "Edit")
    assert "channel" in (await office.slack.submit(SAM, {"channel": LEADS})).body["errors"]
    assert not (await office.slack.submit(SAM, {"channel": GENERAL})).body
    if kind == "debate":
        await office.dm(KIM, "Which queue?")
    else:
        [entry] = await standups(office)
        assert (entry.row.channel, entry.schedule.zone) == (GENERAL, "America/New_York")
        assert entry.plan.participants == ("S0TEAM",) and entry.plan.digest_only


async def test_a_record_waits_for_its_click_and_follows_its_message(office):
    thread, _ = await talk(office)
    reads(office, "record", question="Which queue?", decision="SNS")
    ts = await thread.say(ALEX, "@Moot note that we went with SNS")
    await office.told(ALEX, "*Decision:* SNS")
    reads(office, "record", question="Which queue?", decision="SQS", why="it is cheap")
    await office.slack.edit(GENERAL, ts, "@Moot note that we went with SQS as it is cheap")
    shown = await office.told(ALEX, "*Decision:* SQS")
    assert await log(office) == []
    await press(office, ALEX, shown, "Record")
    assert "it is cheap" in await thread.shows("Decided by Alex: SQS")

    for user in (SAM, KIM):
        ts = await office.write(user, "we went with SQS")
        await office.dm(user, "every full member of the workspace")
    await office.slack.delete("D0KIM", ts)
    await office.press(KIM, "Shall I put", "Record")
    office.clock.advance(DAY + 1)
    await office.press(SAM, "Shall I put", "Record")
    for user in (SAM, KIM):
        await office.told(user, "done or withdrawn, or is over a day old")
    assert len(await log(office)) == 1


async def test_typed_flags_of_a_debate_outlast_a_correction_and_the_form(office):
    reads(office, "debate", **CHOICE, people=["Sam"])
    flags = '--pattern random --seed 3 --round-timeout 20s --judge cfo="weighs cost"'
    await office.slack.say(ALEX, GENERAL, f"@Moot which queue? Ask Sam {flags}")
    await office.told(ALEX, "--seed 3")
    reads(office, "amend", **CHOICE, people=["Sam"])
    await office.slack.say(ALEX, GENERAL, "@Moot make it --seed 4", files={"costs.txt": b"SQS is cheap."})
    shown = await office.told(ALEX, "--seed 4")
    assert "share it again in the debate’s thread" in visible(shown)
    await press(office, ALEX, shown, "Edit")
    assert "flags" in (await office.slack.submit(ALEX, {"flags": "seed 4"})).body["errors"]
    await press(office, ALEX, shown, "Edit")
    assert not (await office.slack.submit(ALEX)).body
    spec = (await office.runtime.log.state((await office.runs())[0]["id"])).spec
    assert (spec.flag("seed"), spec.flag("round-timeout"), spec.judge.lens) == (4, 20, "weighs cost")

    reads(office, "standup", **STANDUP)
    await office.slack.say(ALEX, GENERAL, "@Moot a standup, please")
    await office.told(ALEX, "Shall I set up")
    await office.slack.say(ALEX, GENERAL, "@Moot stop")
    assert "Shall I stop this debate?" in visible(await office.told(ALEX, "I have dropped"))


async def test_typed_flags_of_a_standup_outlast_a_correction_and_the_form(office):
    reads(office, "standup")
    flags = "--prompts Wins? | Worries? --rounds 1 --show-debate off --when weekdays 9:30"
    await office.slack.say(ALEX, GENERAL, f"@Moot standup {flags}")
    await office.told(ALEX, "weekdays at 9:30")
    reads(office, "amend", when="weekdays 10:00")
    await office.slack.say(ALEX, GENERAL, "@Moot sorry, at ten")
    await press(office, ALEX, await office.told(ALEX, "weekdays at 10:00"), "Edit")
    assert not (await office.slack.submit(ALEX)).body
    [entry] = await standups(office)
    assert (entry.plan.prompts, entry.plan.flags) == (("Wins?", "Worries?"), {"rounds": "1"})
    assert not entry.plan.show_debate


@pytest.mark.parametrize(("start", "button"), [("note that", "Record"), ("record that", "Edit")])
async def test_a_record_in_plain_words_replaces_the_decision_that_it_names(office, start, button):
    await recorded(office)
    [old] = await log(office)
    reads(office, "record", decision="Kafka")
    await office.slack.say(KIM, GENERAL, f"@Moot {start} we use Kafka now --supersedes {old['id']}")
    await press(office, KIM, await office.told(KIM, f"*Replaces:* {old['id']}"), button)
    if button == "Edit":
        assert not (await office.slack.submit(KIM)).body
    await office.idle()
    assert {one["decision"]: one["standing"] for one in await log(office)} == {
        old["decision"]: "superseded",
        "Kafka": "decided",
    }


async def test_outside_a_thread_the_word_record_may_begin_any_request(office):
    await recorded(office)
    reads(office, "question")
    asked = await office.slack.say(SAM, GENERAL, "@Moot record of what we chose about SQS, please")
    await Thread(office, GENERAL, asked).shows("nobody wants to run Kafka")


async def test_a_guest_is_told_of_nobody_outside_the_channel_and_an_outsider_sets_nothing_up(office):
    office.slack.add_user("U0GUEST", "Guest", guest=True)
    office.slack.add_user("U0OUT", "Out", team_id="T0OTHER")
    office.slack.add_channel("C0SHARED", "shared", members=(ALEX, "U0GUEST", "U0OUT"), shared=True)
    reads(office, "debate", **CHOICE, people=["Alex", "Kim", "team"])
    await office.slack.say("U0GUEST", "C0SHARED", "@Moot ask Alex, Kim and the team")
    shown = await office.told("U0GUEST", "nobody called “Kim”")
    assert ALEX in str(shown) and not any(hidden in str(shown) for hidden in (KIM, "S0TEAM", "offer:start"))
    for kind in ("standup", "record"):
        reads(office, kind, **STANDUP, decision="SQS")
        await office.slack.say("U0OUT", "C0SHARED", f"@Moot a {kind} please")
        await office.idle()
    assert ["Only members" in visible(one) for one in office.slack.ephemerals("U0OUT")] == [True, True]
    assert posts(office) == []


async def test_a_slow_model_is_owned_up_to_and_with_none_there_are_buttons_and_flags(office):
    await recorded(office)
    office.hold("intent")
    office.script = amended(lambda name, request: error(401, "Bad key."))
    await office.slack.say(SAM, GENERAL, "@Moot why SQS?")
    await office.until(lambda: office.prompts("intent"))
    office.clock.advance(20)
    await office.told(SAM, "still working")
    office.release()
    await press(office, SAM, await office.told(SAM, "No model could read that"), "Search the log")
    await office.told(SAM, "nobody wants to run Kafka")
    await office.slack.say(KIM, GENERAL, "@Moot standup --when weekdays 9:30 --participants @Sam --dm")
    await press(office, KIM, await office.told(KIM, f"<@{SAM}>, by direct message"), "Start")
    assert [entry.plan.dm for entry in await standups(office)] == [True] and len(posts(office)) == 1


async def test_a_question_waits_for_a_full_database(office):
    await recorded(office)
    handlers = office.process.server.intake.inbox.handlers
    answer, faults = handlers["direct"], [Unavailable("The disk is full.")]

    async def failing_once(item):
        if faults:
            raise faults.pop()
        return await answer(item)

    handlers["direct"] = failing_once
    await office.slack.say(SAM, office.slack.slack.workspace.dm(SAM).id, "why SQS?")
    room = office.slack.slack.workspace.dm(SAM)
    await office.until(lambda: any("run Kafka" in visible(one) for one in room.messages.values()))
    assert not faults


async def test_options_alone_are_a_debate_and_need_no_reading(office):
    ts = await office.slack.say(
        ALEX, GENERAL, "@Moot debate --options Datadog,Grafana Cloud,New Relic --rounds 1"
    )
    await Thread(office, GENERAL, ts).shows("Datadog / Grafana Cloud / New Relic?")
    assert not office.prompts("intent_debate")


async def test_a_channel_that_is_switched_off_sends_no_model_anything(office):
    office.config = replace(office.config, allowed_channels=("leads",))
    await office.restart()
    await office.slack.say(SAM, GENERAL, "@Moot help us choose")
    await office.told(SAM, "not switched on")
    assert not office.model.requests


async def test_every_kind_of_request_is_described_to_the_model(office):
    thread, _ = await talk(office)
    await thread.say(SAM, "@Moot hello")
    await office.told(SAM, "in your own words")
    assert {kind for kind in ACTIONS if f'"{kind}": ' not in office.prompts("intent")[0]} == {
        "table",
        "amend",
        "answer",
        "unread",
    }


@pytest.mark.parametrize("how", ["500", "drop_before"])
async def test_a_question_waits_for_slack_to_give_its_words(office, how):
    await recorded(office)
    await office.idle()
    office.slack.fail("conversations.replies", how)
    await office.write(SAM, "why SQS?")
    await office.dm(SAM, "run Kafka")
    assert not any(office.slack.gateway.failures.values())


async def test_a_server_that_was_frozen_holds_its_notice_back(office, monkeypatch, caplog):
    """Another may have taken the lead and sent it."""
    with monkeypatch.context() as frozen:
        frozen.setattr(Database, "has_beaten_lately", False)
        await office.runtime.log.write(lambda tx: tx.notify_user(SAM, None, "Hello."))
        await office.until(
            lambda: "left for the server that posts next" in caplog.text or office.slack.dms(SAM)
        )
        assert not office.slack.dms(SAM)
    office.clock.advance(60)
    await office.dm(SAM, "Hello.")
