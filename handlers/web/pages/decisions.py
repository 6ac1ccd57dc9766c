"""The pages of the decision log: search it, ask it, and add to it."""

import secrets
from collections.abc import Mapping
from functools import partial
from typing import get_args

from aiohttp import web

from bot.calendar.dates import day_in
from bot.decisions import answer, questions, recorder, removal
from bot.decisions.filters import zone_named
from bot.decisions.finding import DecisionsJson, Search, decisions_page
from bot.discussion.run_json import Standing
from bot.errors import BadField, Refusal
from bot.runs.listing import channel_names
from handlers.web.api.decisions import RecordBody
from handlers.web.api.discussions import key_parts
from handlers.web.inputs import read_form, read_query
from handlers.web.pages.channels import check_channel
from handlers.web.pages.page import Page, field_error, paging, redirect, render
from handlers.web.site import runtime_of
from handlers.web.validation import checked

_FILTERS = ("standing", "channel", "person", "owner", "since", "until")


async def show(request: web.Request) -> web.Response:
    """List, filter or search the decisions. A filter that cannot be read keeps the form, with its error."""
    runtime, errors, found = runtime_of(request), {}, DecisionsJson(decisions=[], next=None)
    try:
        found = await runtime.log.read(
            partial(decisions_page, wanted=read_query(request, Search, but=("back",)))
        )
    except BadField as refusal:
        errors = field_error(refusal, _FILTERS)
    return await render(
        request,
        "decisions",
        422 if errors else 200,
        **found,
        form=request.query,
        errors=errors,
        narrowed=any(map(request.query.get, ("query", *_FILTERS))),
        channels=await runtime.log.read(channel_names),
        standings=[("", "Any"), *((name, name.capitalize()) for name in get_args(Standing))],
        pages=paging(request, found["next"]),
    )


async def ask(request: web.Request) -> web.Response:
    """Answer a question from the record. The answer's own form asks a follow-up."""
    form = await read_form(request)
    question, conversation = form.get("question", ""), form.get("conversation") or secrets.token_hex(8)
    found = await questions.ask(runtime_of(request), question, form.get("tz"), conversation)
    day = day_in(zone_named(form.get("tz")))
    return await render(
        request,
        "answer",
        question=question,
        conversation=conversation,
        opening=answer.opening(found),
        passages=answer.passages(found),
        closing=answer.closing(found),
        title_of=answer.title,
        about=partial(answer.about, day=day, whole=not found["checked"]),
        is_answered=bool(found["claims"]),
    )


async def show_form(request: web.Request) -> web.Response:
    """Show the form that records a decision. One that replaces another starts with that one's channel."""
    supersedes = request.query.get("supersedes", "")
    old = await runtime_of(request).log.read(partial(recorder.replaced, supersedes))
    # By its id, since another channel may have taken its name.
    kept = {"channel": old["channel"] or old["private_channel"] or ""} if old else {}
    return await _form(request, {"supersedes": supersedes, **kept}, {})


async def record(request: web.Request) -> web.Response:
    """Record the decision, or show the form again with its error."""
    form = await read_form(request)
    given = {name: form[name] for name in RecordBody.model_fields if form.get(name, "").strip()}
    try:
        body = checked(RecordBody, {"decision": ""} | given)
        await check_channel(request, body.channel)
        key = key_parts("record", form.get("once") or secrets.token_hex(16), body.model_dump_json())[1]
        made = await recorder.record(runtime_of(request), body.new(), body.channel, key)
    except Refusal as refusal:
        return await _form(request, form, field_error(refusal, RecordBody.model_fields))
    return redirect(f"/runs/{made['id']}")


async def remove(request: web.Request) -> web.Response:
    """Take a decision off the log, and show the one that stands again in its place, or else the log."""
    given = request.match_info["id"]
    restored = (await runtime_of(request).log.write(lambda tx: removal.remove(tx, given, None)))["restored"]
    return redirect(f"/runs/{restored[0]}" if restored else "/decisions")


async def _form(request: web.Request, form: Mapping[str, str], errors: Mapping[str, str]) -> web.Response:
    channels, once = await runtime_of(request).log.read(channel_names), secrets.token_hex(16)
    status = 422 if errors else 200
    return await render(request, "record", status, form=form, errors=errors, channels=channels, once=once)


PAGES = (
    Page("GET", "/decisions", show, "Decisions", "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M8 12l3 3 5-6"),
    Page("POST", "/decisions/ask", ask),
    Page("GET", "/decisions/new", show_form),
    Page("POST", "/decisions/new", record),
    Page("POST", "/decisions/{id}/remove", remove),
)
