"""Draws the form that sets a standup up, or changes one."""

from contextlib import suppress

from bot.calendar.days import spoken_dates
from bot.calendar.when import When, parse_when, spoken_when
from bot.errors import Refusal
from bot.slack.render import inputs
from bot.slack.render.blocks import Block
from bot.slack.render.inputs import field, modal
from bot.standups.plan import StandupPlan
from bot.standups.registry import StoredStandup
from bot.text.durations import spoken


def shown_when(entry: StoredStandup) -> str:
    """Return the schedule in words if those read back as the same, and otherwise as cron."""
    words = spoken_when(When(entry.schedule.cron, entry.schedule.every_weeks))
    with suppress(Refusal):
        if spoken_when(parse_when(words)) == words:
            return words
    return entry.schedule.cron


def standup_form(entry: StoredStandup | None, zone: str, **about: object) -> Block:
    """Draw the form, filled in from `entry` if there is one."""
    plan, schedule = (entry.plan, entry.schedule) if entry else (StandupPlan(), None)
    debate = {"no": "Behind a Show debate button", "yes": "In the thread"}
    after = {"no": "The panel debates the question", "yes": "Only post the digest"}
    where = {"no": "In a thread", "yes": "By direct message"}
    whose = {"no": "In the standup’s time zone", "yes": "In each one’s own zone, by direct message"}
    silence = {"no": "Skip it quietly", "yes": "Decide anyway"}
    blocks = [
        field("name", "Name", inputs.text(entry.name if entry else "daily"), optional=False),
        field(
            "when",
            "When",
            inputs.text(shown_when(entry) if entry else "weekdays 9:30"),
            hint="Such as “Mon, Wed & Fri at 10am” or “every other Tuesday 2 pm”.",
            optional=False,
        ),
        field("tz", "Time zone", inputs.text(schedule.zone if schedule else zone), optional=False),
        field("digest-only", "After the updates", inputs.choice(after, "yes" if plan.digest_only else "no")),
        field("question", "Question to decide", inputs.text(plan.question), optional=False),
        field("options", "Options", inputs.text(plan.flags.get("options", ""), "ship, hold")),
        field(
            "prompts", "Ask everyone", inputs.text("\n".join(plan.prompts), lines=True), hint="One a line."
        ),
        field("collect", "Collect updates for", inputs.text(spoken(plan.collect)), optional=False),
        field(
            "participants",
            "Participants",
            inputs.people([user for user in plan.participants if not user.startswith("S")]),
            hint="They get one reminder, and it closes early once all have answered.",
        ),
        field("dm", "Ask them", inputs.choice(where, "yes" if plan.dm else "no")),
        field("local", "At that time", inputs.choice(whose, "yes" if plan.local else "no")),
        field("holidays", "Public holidays", inputs.text((schedule and schedule.holidays) or "", "DE-BE")),
        field("skip", "Days to skip", inputs.text(spoken_dates(schedule.skip) if schedule else "", "24 Dec")),
        field("show-debate", "The panel's turns", inputs.choice(debate, "yes" if plan.show_debate else "no")),
        field(
            "decide-anyway",
            "If nobody replies",
            inputs.choice(silence, "yes" if plan.decide_anyway else "no"),
        ),
    ]
    return modal("standup", "Edit the standup" if entry else "Set up a standup", "Save", blocks, **about)
