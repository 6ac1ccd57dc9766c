"""Draws the form that sets a standup up, or changes one."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from bot.calendar.days import spoken_dates
from bot.calendar.when import When, parse_when, spoken_when
from bot.discussion.request import member_ids, yes_or_no
from bot.discussion.spec import Person
from bot.errors import Refusal
from bot.flags import FLAGS
from bot.slack.errors import SlackError
from bot.slack.people import People
from bot.slack.render import inputs
from bot.slack.render.blocks import Block
from bot.slack.render.inputs import field, modal
from bot.standups.plan import NONE, StandupPlan, revised_plan
from bot.standups.registry import StoredStandup
from bot.text.durations import spoken
from bot.text.flags import unquote

GROUP_SECONDS = 1.5


def shown_when(entry: StoredStandup) -> str:
    """Return the schedule in words if those read back as the same, and otherwise as cron."""
    words = spoken_when(When(entry.schedule.cron, entry.schedule.every_weeks))
    with suppress(Refusal):
        if spoken_when(parse_when(words)) == words:
            return words
    return entry.schedule.cron


async def group_handles(people: People, by: Person) -> dict[str, str]:
    """Return the user groups that a person may know of, by id. A form cannot wait long for them."""
    with suppress(SlackError, TimeoutError):
        async with asyncio.timeout(GROUP_SECONDS):
            groups = {} if by.guest else await people.groups()
        return {one: f"@{group.names[0] or group.names[1]}" for one, group in groups.items()}
    return {}


def standup_form(
    entry: StoredStandup | None,
    zone: str,
    given: Mapping[str, str],
    handles: Mapping[str, str],
    /,
    **about: object,
) -> Block:
    """Draw the form, filled in from the flags that are `given`, and else from `entry` if there is one."""
    plan, schedule = (entry.plan, entry.schedule) if entry else (StandupPlan(), None)
    members = plan.participants
    with suppress(Refusal):
        members = (
            ()
            if given.get("participants") == NONE
            else member_ids("participants", given.get("participants", "")) or members
        )
    with suppress(Refusal):
        plan = revised_plan(plan, {"prompts": given["prompts"]} if "prompts" in given else {})
    groups = [member for member in members if member.startswith("S")]
    labels = {**{one: f"The group {one}" for one in groups}, **handles}
    labels = dict(sorted(labels.items(), key=lambda pair: pair[1]))

    def text(flag: str, usual: str, example: str = "") -> Block:
        return inputs.text(unquote(given.get(flag, "")) or usual, example)

    def switch(flag: str, labels: Mapping[str, str]) -> Block:
        is_on = getattr(plan, flag.replace("-", "_"))
        with suppress(Refusal):
            is_on = yes_or_no(flag, given[flag]) if flag in given else is_on
        return inputs.choice(labels, "yes" if is_on else "no")

    debate = {"no": "Behind a Show debate button", "yes": "In the thread"}
    after = {"no": "The panel debates the question", "yes": "Only post the digest"}
    where = {"no": "In a thread", "yes": "By direct message"}
    whose = {"no": "In the standup’s time zone", "yes": "In each one’s own zone, by direct message"}
    silence = {"no": "Skip it quietly", "yes": "Decide anyway"}
    blocks = [
        field("name", "Name", text("name", entry.name if entry else "daily"), optional=False),
        field(
            "when",
            "When",
            text("when", shown_when(entry) if entry else "weekdays 9:30"),
            hint="Such as “Mon, Wed & Fri at 10am” or “every other Tuesday 2 pm”.",
            optional=False,
        ),
        field("tz", "Time zone", text("tz", schedule.zone if schedule else zone), optional=False),
        field("digest-only", "After the updates", switch("digest-only", after)),
        field("question", "Question to decide", text("question", plan.question), optional=False),
        field("options", "Options", text("options", plan.flags.get("options", ""), "ship, hold")),
        field(
            "prompts", "Ask everyone", inputs.text("\n".join(plan.prompts), lines=True), hint="One a line."
        ),
        field("collect", "Collect updates for", text("collect", spoken(plan.collect)), optional=False),
        field(
            "participants",
            "Participants",
            inputs.people([user for user in members if user not in groups]),
            hint="They get one reminder, and it closes early once all have answered.",
        ),
        *([field("groups", "And these user groups", inputs.choices(labels, groups))] if labels else []),
        field("dm", "Ask them", switch("dm", where)),
        field("local", "At that time", switch("local", whose)),
        field(
            "holidays", "Public holidays", text("holidays", (schedule and schedule.holidays) or "", "DE-BE")
        ),
        field(
            "skip", "Days to skip", text("skip", spoken_dates(schedule.skip) if schedule else "", "24 Dec")
        ),
        field("show-debate", "The panel's turns", switch("show-debate", debate)),
        field(
            "decide-anyway",
            "If nobody replies",
            switch("decide-anyway", silence),
        ),
        *inputs.other_flags({name: given[name] for name in given if name in FLAGS and name != "options"}),
    ]
    if not about.get("channel"):
        blocks.insert(1, field("channel", "Channel", inputs.channel(), optional=False))
    return modal("standup", "Edit the standup" if entry else "Set up a standup", "Save", blocks, **about)
