"""Describe the dashboard's routes, and render their templates."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from handlers.web.access import csrf
from handlers.web.pages.filters import FILTERS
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
        "connected": server.runtime.connected,
    }
    # Compiling a template takes long enough to hold up an acknowledgement to Slack.
    html = await asyncio.to_thread(lambda: _templates.get_template(f"{template}.html").render(shared | given))
    return web.Response(
        body=html.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8"
    )


def redirect(path: str) -> web.Response:
    return web.Response(status=303, headers={"Location": path})


def next_page_url(request: web.Request, cursor: str | None) -> str | None:
    return str(request.rel_url.update_query(cursor=cursor)) if cursor else None
