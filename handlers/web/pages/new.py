"""The form that starts a debate."""

import secrets
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from aiohttp import web
from multidict import MultiDict

from bot.debates import starts
from bot.discussion.patterns import PATTERNS
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.flags import FLAGS
from bot.runs import listing
from bot.team import team_settings
from handlers.web.api.discussions import start_once
from handlers.web.api.start import Start
from handlers.web.inputs import read_form
from handlers.web.pages.channels import check_channel
from handlers.web.pages.page import Page, field_error, redirect, render
from handlers.web.pages.people import with_ids
from handlers.web.site import SERVER, runtime_of
from handlers.web.validation import checked


async def show(request: web.Request) -> web.Response:
    """Show the empty form."""
    return await _form(request, MultiDict(topic=request.query.get("topic", "")))


async def submit(request: web.Request) -> web.Response:
    """Start the debate, or show the form again with its error."""
    form = await read_form(request)
    given: dict[str, Any] = {name: form[name] for name in Start.model_fields if form.get(name, "").strip()}
    one_offs = [{"name": name, "lens": lens} for name, lens in _one_offs(form)]
    given |= {"topic": form.get("topic", ""), "panelists": [*form.getall("panelists", []), *one_offs] or None}
    # The form holds a random value, so a double click is one run and a fresh form another.
    key = sha256(repr(list(form.items())).encode()).hexdigest()
    try:
        people = request.app[SERVER].workspace.people
        named = [f.field for f in FLAGS.values() if f.kind in ("person", "people") and f.field in given]
        given |= {name: with_ids(people, name, given[name]) for name in named}
        start = checked(Start, given)
        await check_channel(request, start.channel)
        state, _ = await start_once(runtime_of(request), start, key)
    except Refusal as refusal:
        return await _form(request, form, field_error(refusal, Start.model_fields))
    return redirect(f"/runs/{state.id}")


async def _form(
    request: web.Request, form: MultiDict[str], errors: Mapping[str, str] | None = None
) -> web.Response:
    runtime = runtime_of(request)

    def gather(snapshot: Snapshot) -> dict[str, Any]:
        usual = starts.default_spec(snapshot, starts.Request(""), runtime.config)
        personas = team_settings.personas(snapshot, runtime.config).values()
        return {"usual": usual, "personas": list(personas), "channels": listing.channel_names(snapshot)}

    known = await runtime.log.read(gather)
    return await render(
        request,
        "new",
        422 if errors else 200,
        **known,
        form=form,
        errors=errors or {},
        filled=[name for name, value in form.items() if value],
        panel=form.getall("panelists", []),
        one_offs=[*_one_offs(form), ("", "")],
        patterns=list(PATTERNS),
        flags=FLAGS.values(),
        once=secrets.token_hex(16),
    )


def _one_offs(form: MultiDict[str]) -> list[tuple[str, str]]:
    pairs = zip(form.getall("name", []), form.getall("lens", []), strict=False)
    return [(name, lens) for name, lens in pairs if name.strip() or lens.strip()]


PAGES = (Page("GET", "/new", show, "New", "M12 5v14M5 12h14"), Page("POST", "/new", submit))
