"""The list of standups, and the form that sets one up or changes it."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.calendar.days import spoken_dates
from bot.errors import BadField, Refusal, refusal_as
from bot.eventlog.snapshot import Snapshot
from bot.flags import STANDUP_SWITCHES
from bot.runs.listing import channel_names
from bot.slack.errors import SlackError
from bot.standups.form import shown_when
from bot.standups.plan import StandupPlan
from bot.standups.registry import StoredStandup
from bot.text.durations import spoken
from handlers.web.api import standups as api
from handlers.web.api.start import field_of
from handlers.web.inputs import read_form
from handlers.web.pages.page import Page, field_error, redirect, render
from handlers.web.pages.people import for_form, with_ids
from handlers.web.site import SERVER, runtime_of
from handlers.web.validation import checked

LIST = "/standups"
_TEXTS = (
    "name",
    "channel",
    "when",
    "tz",
    "question",
    "options",
    "collect",
    "participants",
    "holidays",
    "skip",
)


async def show(request: web.Request) -> web.Response:
    """List the standups."""
    found = await runtime_of(request).log.read(
        lambda snapshot: {"standups": api.reports(snapshot), "channels": channel_names(snapshot)}
    )
    return await render(request, "standups", **found)


async def show_form(request: web.Request) -> web.Response:
    """Show the form for a new standup, or for the one in the path."""

    def values(snapshot: Snapshot) -> dict[str, str]:
        if "name" not in request.match_info:
            return _plan_values(StandupPlan()) | {"name": "daily", "when": "weekdays 9:30"}
        entry, people = api.named(request, snapshot), request.app[SERVER].workspace.people
        participants = for_form(people, entry.plan.participants)
        return _values(entry, channel_names(snapshot)) | {"participants": participants}

    return await _form(request, await runtime_of(request).log.read(values), {})


async def submit(request: web.Request) -> web.Response:
    """Save the standup, or show the form again with its error."""
    form = await read_form(request)
    given: dict[str, Any] = {name: form.get(name, "") for name in _TEXTS}
    given["prompts"] = [line for line in form.get("prompts", "").split("\n") if line.strip()]
    given |= {field_of(switch): form.get(field_of(switch)) == "yes" for switch in STANDUP_SWITCHES}
    workspace = request.app[SERVER].workspace
    try:
        given["participants"] = with_ids(workspace.people, "participants", given["participants"])
        # While Slack is out of reach, the channel is checked when the standup first opens.
        with suppress(SlackError), refusal_as(partial(BadField, "channel")):
            await workspace.channels.enter(given["channel"])
        if "name" in request.match_info:
            await api.edit(request, checked(api.StandupChange, given))
        else:
            await api.add(request, checked(api.NewStandup, given))
    except Refusal as refusal:
        return await _form(request, form, field_error(refusal, given))
    return redirect(LIST)


async def _form(request: web.Request, form: Mapping[str, str], errors: Mapping[str, str]) -> web.Response:
    channels, is_new = await runtime_of(request).log.read(channel_names), "name" not in request.match_info
    status = 422 if errors else 200
    return await render(
        request, "standup", status, form=form, errors=errors, channels=channels, is_new=is_new
    )


def _values(entry: StoredStandup, channels: Mapping[str, str]) -> dict[str, str]:
    schedule, channel = entry.schedule, entry.row.channel
    return _plan_values(entry.plan) | {
        "name": entry.name,
        "channel": f"#{channels[channel]}" if channel in channels else channel,
        "when": shown_when(entry),
        "tz": schedule.zone,
        "holidays": schedule.holidays or "",
        "skip": spoken_dates(schedule.skip),
    }


def _plan_values(plan: StandupPlan) -> dict[str, str]:
    return {
        "question": plan.question,
        "options": plan.flags.get("options", ""),
        "prompts": "\n".join(plan.prompts),
        "collect": spoken(plan.collect),
        **{field_of(one): "yes" if getattr(plan, field_of(one)) else "no" for one in STANDUP_SWITCHES},
    }


def _button(name: str, operation: Handler) -> Page:
    async def pressed(request: web.Request) -> web.Response:
        await operation(request)
        return redirect(LIST)

    return Page("POST", f"{LIST}/{{name}}/{name}", pressed)


PAGES = (
    Page("GET", LIST, show, "Standups", "M4 6h16v14H4zM4 11h16M8 3v4M16 3v4"),
    Page("GET", f"{LIST}/new", show_form),
    Page("POST", f"{LIST}/new", submit),
    Page("GET", LIST + "/{name}/edit", show_form),
    Page("POST", LIST + "/{name}/edit", submit),
    _button("run", api.run_standup),
    _button("skip", api.skip_standup),
    _button("pause", api.pause_standup),
    _button("resume", api.resume_standup),
    _button("remove", api.remove_standup),
)
