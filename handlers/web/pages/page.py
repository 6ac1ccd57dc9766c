"""Describe the dashboard's routes, and render their templates."""

import asyncio
from collections.abc import Container
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bot.errors import BadField, Refusal, with_field_names
from handlers.web.access import csrf
from handlers.web.pages.filters import FILTERS
from handlers.web.pages.people import with_names
from handlers.web.site import SERVER


@dataclass(frozen=True)
class Page:
    """A route of the dashboard."""

    method: str
    path: str
    handler: Handler
    label: str = ""
    """Puts it in the navigation."""
    icon: str = ""
    """An SVG path, 24 units square."""


MAX_BACK = 100
NAVIGATION = web.AppKey("navigation", list[Page])

_FOLDER = Path(__file__).parents[1]
_templates = Environment(
    loader=FileSystemLoader([_FOLDER / "templates", _FOLDER / "static"]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(FILTERS)


async def render(request: web.Request, template: str, status: int = 200, /, **given: Any) -> web.Response:
    """Render a template inside the dashboard's layout."""
    server = request.app[SERVER]
    shared = {
        "navigation": request.app[NAVIGATION],
        "path": request.path,
        "csrf": csrf(request),
        "team": server.workspace.api.me.team_name,
        "named": partial(with_names, server.workspace.people),
        "connected": server.runtime.connected,
    }
    # Compiling a template takes long enough to hold up an acknowledgement to Slack.
    html = await asyncio.to_thread(lambda: _templates.get_template(f"{template}.html").render(shared | given))
    return web.Response(
        body=html.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8"
    )


def redirect(path: str) -> web.Response:
    return web.Response(status=303, headers={"Location": path})


def paging(request: web.Request, cursor: str | None) -> tuple[str | None, str | None]:
    """Return the addresses of the pages before and after. `back` holds the cursors that led here."""
    url, here = request.rel_url, request.query.get("cursor", "")
    *earlier, last = request.query.get("back", "").split(".")[-MAX_BACK:]
    before = url.update_query(cursor=last, back=".".join(earlier))
    after = url.update_query(cursor=cursor or "", back=".".join([*earlier, last, here]))
    return str(before) if here else None, str(after) if cursor else None


def field_error(refusal: Refusal, fields: Container[str]) -> dict[str, str]:
    """Return a refusal by the field that it belongs beside, which is "" for the whole form."""
    field = refusal.field.replace("-", "_") if isinstance(refusal, BadField) else ""
    return {field if field in fields else "": with_field_names(str(refusal))}
