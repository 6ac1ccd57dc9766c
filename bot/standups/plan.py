"""Reads a standup's plan and schedule from flags, wherever they were typed."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import date, datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from bot.calendar.days import find_zone, parse_dates, spoken_dates
from bot.calendar.schedule import Schedule, make_schedule
from bot.discussion.request import check_topic, duration_flag, member_ids, yes_or_no
from bot.discussion.stored import Stored
from bot.errors import BadField, Refusal, refusal_as
from bot.flags import FLAGS, NOT_IN_STANDUPS, STANDUP_SWITCHES
from bot.text.durations import DAY
from bot.text.flags import split_list, unquote
from bot.text.masking import mask

NONE = "none"
"""Empties a setting."""

MAX_NAME = 40
MAX_PROMPTS, MAX_PROMPT = 10, 200
MAX_COLLECT = 7 * DAY


class StandupPlan(Stored):
    """The question, prompts and participants of a standup, as stored."""

    question: str = "What matters most today?"
    prompts: tuple[str, ...] = (
        "What have you done since last time?",
        "What will you do next?",
        "Is anything blocking you?",
    )
    participants: tuple[str, ...] = ()
    collect: float = 1800
    show_debate: bool = False
    decide_anyway: bool = False
    digest_only: bool = False
    dm: bool = False
    local: bool = False
    flags: dict[str, str] = {}  # noqa: RUF012
    """Those of `/debate`."""


def check_name(name: str) -> str:
    name = " ".join(unquote(name).lower().split())
    if not re.fullmatch(rf"\w[\w .-]{{0,{MAX_NAME - 1}}}", name):
        raise BadField(
            "name", f"Give the standup a name of up to {MAX_NAME} letters and digits, such as `daily`."
        )
    return name


def revised_plan(plan: StandupPlan, given: Mapping[str, str]) -> StandupPlan:
    """Return `plan` with the given flags applied."""
    readers: dict[str, Callable[[str], Any]] = {
        "question": lambda value: check_topic(unquote(value)),
        "prompts": _prompts,
        "participants": lambda value: () if _is_none(value) else member_ids("participants", value),
        "collect": lambda value: duration_flag("collect", value, 0, MAX_COLLECT),
        **{name: partial(_switch, name) for name in STANDUP_SWITCHES},
    }
    changes = {}
    for flag in readers.keys() & given.keys():
        with _about(flag):
            changes[flag.replace("-", "_")] = readers[flag](given[flag])
    flags = plan.flags | {flag: mask(given[flag]) for flag in FLAGS if flag in given}
    plan = plan.model_copy(update=changes | {"flags": {k: v for k, v in flags.items() if not _is_none(v)}})
    for name in NOT_IN_STANDUPS:
        if name in plan.flags and (FLAGS[name].kind != "switch" or yes_or_no(name, plan.flags[name])):
            raise BadField(name, FLAGS[name].not_in_standups)
    if (plan.dm or plan.local) and not (plan.participants and plan.collect):
        raise BadField(
            "collect" if plan.participants else "participants",
            "To ask in private, a standup needs `--participants`, such as `@team`, and time to `--collect`.",
        )
    if plan.digest_only and not plan.collect:
        raise BadField("collect", "A standup with only a digest needs time for updates, such as `30m`.")
    if plan.digest_only and plan.decide_anyway:
        raise BadField(
            "decide-anyway", "A standup with only a digest decides nothing. Switch one of the two off."
        )
    return plan


def revised_schedule(schedule: Schedule | None, given: Mapping[str, str], now: float) -> Schedule:
    """Return `schedule` with the given flags applied. A new one needs `when` and `tz`."""
    with _about("tz"):
        if schedule is None and "tz" not in given:
            raise Refusal("Say which time zone, such as `--tz Europe/Berlin`.")
        zone = schedule.zone if schedule and "tz" not in given else find_zone(unquote(given["tz"]))
    today = today_in(zone, now)
    with _about("when"):
        if "when" in given:
            fresh = make_schedule(unquote(given["when"]), zone, start=today)
            # The same words again must not shift which weeks "every other" means.
            if schedule is None or (fresh.cron, fresh.every_weeks) != (schedule.cron, schedule.every_weeks):
                schedule = (
                    schedule.model_copy(update=fresh.model_dump(include={"cron", "every_weeks", "start"}))
                    if schedule
                    else fresh
                )
        if schedule is None:
            raise Refusal('Say when it runs, such as `--when "weekdays 9:30"`.')
    with _about("holidays"):
        if (code := given.get("holidays")) is not None:
            schedule = schedule.with_holidays(None if _is_none(code) else unquote(code))
    with _about("skip"):
        if (days := given.get("skip")) is not None:
            skipped = [] if _is_none(days) else parse_dates(unquote(days), today)
            # A form that edits a standup sends back the days that it showed.
            check_not_past([] if set(skipped) <= set(schedule.skip) else skipped, today)
            schedule = schedule.with_skip(skipped)
    if "local" in given:
        schedule = schedule.model_copy(update={"local": _switch("local", given["local"])})
    return schedule.with_zone(zone)


def check_not_past(days: Sequence[date], today: date) -> None:
    """Refuse days that are all over. A range that has begun is fine."""
    if days and max(days) < today:
        raise Refusal(
            f"{spoken_dates(days)} is in the past, so there is nothing to skip. Name a day from today on."
        )


def today_in(zone: str, now: float) -> date:
    return datetime.fromtimestamp(now, ZoneInfo(zone)).date()


def _about(flag: str) -> AbstractContextManager[None]:
    return refusal_as(partial(BadField, flag))


def _is_none(value: str) -> bool:
    return unquote(value).lower() in ("", NONE)


def _switch(name: str, value: str) -> bool:
    return yes_or_no(name, unquote(value) or "yes")


def _prompts(value: str) -> tuple[str, ...]:
    if _is_none(value):
        return ()
    items, text = split_list(value), unquote(value)
    if re.search(r"[|;\n]", text):
        items = re.split(r"[|;\n]", text)
    elif text == value.strip() or len(items) == 1:
        # A question may hold a comma.
        is_quoted = len(re.findall('["“”]', text)) > 2
        are_questions = re.search("[?？]", text) and not is_quoted
        items = re.split(r"(?<=[?？]),?", text) if are_questions else split_list(text)
    prompts = tuple(mask(" ".join(unquote(item).split())) for item in items if item.strip())
    if len(prompts) > MAX_PROMPTS or any(len(prompt) > MAX_PROMPT for prompt in prompts):
        raise Refusal(
            f"A standup has up to {MAX_PROMPTS} prompts of {MAX_PROMPT} characters, with `|` between."
        )
    return prompts
