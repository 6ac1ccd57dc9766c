import json
from zoneinfo import ZoneInfo

import pytest

from bot.decisions import recap
from handlers.playground.text import visible
from storage import preferences, schedules
from tests.stories.test_private_standups import DAY, HOUR, MONDAY, add, day, go_to, written
from tests.support.model_server import error
from tests.support.office import ALEX, GENERAL, KIM, LEADS, SAM, Thread, is_root
from tests.support.panel import amended

FRIDAY = MONDAY + 4 * DAY + 16 * HOUR
WEEKLY = "/moot recap every friday 16:00"


@pytest.fixture(autouse=True)
def monday_at_nine(office):
    office.clock.advance(MONDAY + 9 * HOUR - office.clock.now())


async def record(office, text, channel=GENERAL):
    before = {message["ts"] for message in office.slack.messages(channel)}
    await office.command(f"/moot record {text}", KIM, channel)
    thread = await office.new_thread(channel, before)
    await thread.root_shows("Decided by Kim")
    return thread


def posted(office):
    return [visible(one) for one in office.slack.messages(GENERAL) if is_root(one) and "Recap" in one["text"]]


async def outcomes(office):
    def read(db):
        return [
            slot.outcome
            for row in schedules.every(db, "recap")
            for slot in schedules.history(db, row.number, 9)
        ]

    return await office.runtime.log.db.read(read)


async def until_slots(office, *wanted):
    for _ in range(100):
        await office.idle()
        if [one for one in await outcomes(office) if one != "missed"] == [*wanted]:
            return await office.idle()
    raise AssertionError(await outcomes(office))


async def test_a_recap_tells_what_was_decided_and_what_is_open_to_whoever_may_read_it(office):
    await add(office, "--participants @Sam --dm --digest-only")
    await day(office, 0, {SAM: "Shipped the importer. I am stuck on the VPN."})
    await office.command("/moot standup pause")
    queue = await record(office, "Which queue? SQS because it is managed")
    await queue.window(KIM, "Next steps")
    await office.slack.submit(KIM, {"step": "Make the queues", "owner": SAM, "due": "2030-01-08"})
    await record(office, "Who leads? Dana because she asked", LEADS)
    late = await office.debate("Hire a DBA?")
    await late.verdict()
    await (await office.debate("Drop Python 3.9?", SAM)).verdict()
    await go_to(office, MONDAY + 3 * DAY + 10 * HOUR)
    await late.click(ALEX, "Accept")

    await office.command("/moot recap", SAM)
    said = visible(await office.told(SAM, "Recap since Thu 3 Jan"))
    assert "Which queue?> — SQS (Decided by Kim)" in said and "Dana" not in said
    assert "Drop Python 3.9?> — Yes is recommended, for Sam to accept" in said
    assert "Make the queues> (was due Tue 8 Jan)" in said and "I am stuck on the VPN.> (3 days)" in said
    assert "*Updates*\n• Shipped the importer. I am stuck on the VPN. (<" in said and "|Sam, Mon>)" in said
    await office.command("/moot recap 1d")
    said = visible(await office.told(ALEX, "Recap since Wed 9 Jan"))
    assert "Hire a DBA?> — Yes (Decided by Alex)" in said and "SQS" not in said and "*Updates*" not in said

    office.script = amended(
        lambda name, request: {"intent": {"kind": "recap"}, "recap": error(400, "No.")}.get(name)
    )
    for user in (KIM, SAM):
        await office.write(user, "What did I miss?")
        said = visible(await office.dm(user, "Recap since"))
        assert ("Dana (Decided by Kim) in #leads" in said) == (user == KIM)
        assert "*Updates*" not in said and "1 standup update came, with no summary" in said
    assert not posted(office)


@pytest.mark.databases
async def test_a_scheduled_recap_comes_once_after_any_downtime_and_loses_what_is_erased(office):
    assert "The next is on Fri 11 Jan, 16:00" in await office.command(WEEKLY)
    await add(office, "--participants @Sam --dm --digest-only")
    await day(office, 0, {SAM: "Shipped the importer. I am stuck on the VPN."})
    await day(office, 1, {SAM: "Reviews."})
    await office.command("/moot standup pause")
    queue = await record(office, "Which queue? SQS because it is managed")
    await record(office, "Which cache? Redis because we know it")
    office.hold("recap")
    office.clock.advance(FRIDAY - office.clock.now())
    await office.until(lambda: office.prompts("recap"))
    await office.stop()
    office.release()
    office.clock.advance(DAY)
    await office.start()
    await until_slots(office, "completed")
    [said] = posted(office)
    assert "SQS" in said and "importer" in said and "*Old blockers*" in said and "<@" not in said

    await queue.click(KIM, "Remove")
    await office.until(lambda: "SQS" not in posted(office)[0])
    assert "importer" in posted(office)[0]
    await office.slack.delete(*written(office, "Shipped"))
    await office.until(lambda: "importer" not in posted(office)[0] and "VPN" not in posted(office)[0])
    assert "Redis" in posted(office)[0]
    assert "importer" not in json.dumps(
        await office.runtime.log.db.read(lambda db: preferences.every(db, "recap"))
    )

    await go_to(office, FRIDAY + 7 * DAY)
    await until_slots(office, "no-op", "completed")
    await record(office, "Which CDN? Fastly because of its logs")
    await office.stop()
    office.clock.advance(15 * DAY)
    await office.start()
    await until_slots(office, "completed", "no-op", "completed")
    _, said = posted(office)
    assert "Fastly" in said and "Redis" not in said

    await record(office, "Which DNS? Route 53 because it is there")
    await go_to(office, FRIDAY + 28 * DAY)
    await office.until(lambda: len(posted(office)) == 3)
    office.slack.fail("chat.delete", "cant_delete_message", times=9)
    await Thread(office, GENERAL, office.slack.messages(GENERAL)[-2]["ts"]).click(KIM, "Remove")
    link = office.slack.messages(GENERAL)[-1]["ts"].replace(".", "")
    assert "ask an admin to delete it" in visible(await office.dm(ALEX, link))


async def test_what_is_unclear_is_refused_and_a_recap_ends_with_its_channel(office):
    refusals = {
        "7": "such as `3d`",
        "1000d": "1 hour to 90 days",
        "every so often": "weekdays 9:30",
        "every day 9:00 --tz Mars": "Mars",
        "every 0 9,17 * * *": "at most once a day",
        "off": "no scheduled recap",
        "stop": "no scheduled recap",
        "since the offsite": "`since Monday`",
    }
    for typed, fix in refusals.items():
        assert fix in await office.command(f"/moot recap {typed}")
    await office.command("/moot recap")
    await office.told(ALEX, "Nothing to recap since Mon 31 Dec")
    await office.command(WEEKLY)
    assert "America/New_York" in await office.command(WEEKLY, SAM)
    assert "no more recaps" in await office.command("/moot recap off", KIM)
    await office.dm(SAM, "turned off the recap")

    await office.command(WEEKLY, channel=LEADS)
    office.slack.archive(LEADS)
    await go_to(office, FRIDAY)
    await office.dm(ALEX, "Your recap is off. #leads is archived")
    assert not await outcomes(office)


async def test_a_recap_fits_a_screen_and_says_how_much_it_left_out(office):
    for number in range(recap.SHOWN["decided"] + 2):
        await office.command(
            f"/moot record Question {number} {'and so on ' * 30}? <!channel> {'x' * 100} because so"
        )
    await office.idle()
    await office.command("/moot recap")
    shown = await office.told(ALEX, "*Decided (5 of 7)*")
    assert len(visible(shown).splitlines()) <= 9 and "<!channel>" not in json.dumps(shown)


async def test_a_recap_says_where_it_read_only_the_newest_entries(office, monkeypatch):
    await record(office, "Which queue? SQS because it is managed")
    await record(office, "Which cache? Redis because we know it")
    await office.command("/moot recap", KIM)
    assert "may be more" not in visible(await office.told(KIM, "Recap since"))
    monkeypatch.setattr(recap, "MOST_FOUND", 1)
    await office.command("/moot recap")
    said = visible(await office.told(ALEX, "Recap since"))
    assert "For “Decided” I read only the newest entries, so there may be more." in said


async def test_a_verdict_waits_beyond_the_period_and_is_decided_however_late(office):
    late = await office.debate("Hire a DBA?")
    await late.verdict()
    await go_to(office, MONDAY + 10 * DAY)
    await office.command("/moot recap", SAM)
    assert "Hire a DBA?> — Yes is recommended" in visible(await office.told(SAM, "Recap since"))
    await go_to(office, MONDAY + 50 * DAY + 12 * HOUR)
    await office.command("/moot recap", KIM)
    await office.told(KIM, "Nothing to recap")
    await late.click(ALEX, "Accept")
    await office.command("/moot recap today")
    assert "Hire a DBA?> — Yes (Decided by Alex)" in visible(await office.told(ALEX, "Recap since"))


async def test_updates_that_no_model_summed_up_are_not_called_nothing(office):
    await add(office, "--participants @Sam --dm --digest-only")
    await day(office, 0, {SAM: "Shipped the importer."})
    office.script = amended(lambda name, request: {"recap": error(400, "No.")}.get(name))
    await office.command("/moot recap")
    assert "1 standup update came" in visible(await office.told(ALEX, "Only standup updates since"))


@pytest.mark.parametrize(
    "typed", ["fridays 16:00", "weekdays 16:00", "daily 16:00", "weekly on friday 16:00"]
)
async def test_a_schedule_needs_no_every(office, typed):
    assert "I will post a recap here" in await office.command(f"/moot recap {typed}")


@pytest.mark.parametrize(
    ("typed", "hours"),
    {
        "": 7 * 24,
        "3d": 72,
        "for the last 3 days": 72,
        "week": 7 * 24,
        "Last week.": 7 * 24,
        "1 month": 30 * 24,
        "today": 16,
        "since yesterday": 24 + 16,
        "since Monday": 4 * 24 + 16,
        "this week": 4 * 24 + 16,
        "since last Friday": 7 * 24 + 16,
    }.items(),
)
def test_a_period_is_read_as_people_type_it(typed, hours):
    assert recap.parse_start(typed, FRIDAY, ZoneInfo("Europe/Berlin")) == FRIDAY - hours * HOUR
