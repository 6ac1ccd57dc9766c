"""Serve the web page: its files, a stream of snapshots, and a person's actions."""

import asyncio
import base64
import contextlib
import functools
import json
import re
from pathlib import Path

from aiohttp import web

from handlers.playground.delivery import Ack
from handlers.playground.errors import ApiError, Impossible
from handlers.playground.interactions import Interactions
from handlers.playground.slack import Slack
from handlers.playground.timeline import without
from handlers.playground.workspace import BOT_ID, BOT_USER_ID, Conversation, Json

_STATIC = Path(__file__).with_name("static")
# Named here because the system's own table may call JavaScript plain text, which a browser will not run.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}


class PageRoutes:
    """The HTTP handlers of the playground's page."""

    def __init__(self, people: Interactions) -> None:
        self._people = people

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/", self._file),
            web.get("/archives/{permalink:.+}", self._file),
            web.get("/files/{user}/{id}/{name}", self._shared_file),
            web.get(r"/static/{name:[a-z]+\.(?:css|js|svg)}", self._file),
            web.get("/page/state", self._stream),
            web.post("/page/{action}", self._act),
        ]

    async def _file(self, request: web.Request) -> web.StreamResponse:
        path = _STATIC / request.match_info.get("name", "index.html")
        headers = _HEADERS | {"Content-Type": f"{_TYPES[path.suffix]}; charset=utf-8"}
        return web.FileResponse(path, headers=headers)

    async def _shared_file(self, request: web.Request) -> web.Response:
        if (file := self._people.slack.workspace.files.get(request.match_info["id"])) is None:
            raise web.HTTPNotFound
        return web.Response(body=file.content, headers=_HEADERS | {"Content-Disposition": "attachment"})

    async def _stream(self, request: web.Request) -> web.StreamResponse:
        slack, user, sent = self._people.slack, request.query.get("user", ""), ""
        if user not in slack.workspace.users:
            user = "U0ALEX"
        response = web.StreamResponse(headers=_HEADERS | {"Content-Type": "text/event-stream"})
        await response.prepare(request)
        with contextlib.suppress(ConnectionError):
            while True:
                change = slack.workspace.next_change
                if (state := json.dumps(snapshot(slack, user))) != sent:
                    await response.write(f"data: {(sent := state)}\n\n".encode())
                # The pause folds a burst of changes into one snapshot; the timeout lets a status expire.
                await asyncio.sleep(0.05)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(2):
                        await change.wait()
        return response

    async def _act(self, request: web.Request) -> web.Response:
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType
        try:
            ack = await self._do(request.match_info["action"], await request.json())
        except (Impossible, ApiError) as error:
            return web.json_response({"error": str(error)})
        except (KeyError, TypeError, ValueError):
            raise web.HTTPBadRequest from None
        if ack and ack.body.get("response_action") == "errors":
            return web.json_response({"errors": ack.body.get("errors", {})})
        silent = ack and not ack.ok and request.match_info["action"] != "command"
        return web.json_response({"error": "The app did not answer in time."} if silent else {})

    async def _do(self, action: str, form: Json) -> Ack | None:
        people, user = self._people, form["user"]
        match action:
            case "say":
                files = {name: base64.b64decode(data) for name, data in form.get("files", {}).items()}
                place = form.get("thread_ts"), bool(form.get("broadcast"))
                text, rows = _without_cells(str(form["text"]))
                if rows and not files:
                    await people.paste_table(user, form["channel"], rows, form.get("thread_ts"), text)
                else:
                    await people.say(user, form["channel"], str(form["text"]), *place, files)
            case "edit" | "delete" if people.message(form["channel"], form["ts"]).get("user") != user:
                raise Impossible("You can change only your own messages.")
            case "edit":
                await people.edit(form["channel"], form["ts"], str(form["text"]))
            case "delete":
                await people.delete(form["channel"], form["ts"])
            case "command":
                return await people.command(user, form["channel"], str(form["text"]))
            case "click":
                return await people.click(user, form["channel"], form["ts"], *_element(form))
            case "click_in_view":
                return await people.click_in_view(user, *_element(form), values=form.get("values"))
            case "shortcut":
                return await people.shortcut(user, form["callback_id"], form["channel"], form["ts"])
            case "submit":
                return await people.submit(user, dict(form["values"]))
            case "close_modal":
                await people.close_modal(user)
            case "open_home":
                await people.open_home(user, form["tab"])
            case _:
                raise web.HTTPNotFound
        return None


def _without_cells(text: str) -> tuple[str, list[list[str]]]:
    """Take out the lines that were pasted from a spreadsheet, which have tabs, if there are several."""
    lines = text.split("\n")
    rows = [line.split("\t") for line in lines if "\t" in line]
    return ("\n".join(line for line in lines if "\t" not in line), rows) if len(rows) > 1 else (text, [])


def _element(form: Json) -> tuple[str, object, str]:
    return form["action_id"], form.get("value"), form["block_id"]


def snapshot(slack: Slack, user: str) -> Json:
    """Return the workspace as one person may see it, in the shape that the page draws."""
    workspace, manifest = slack.workspace, slack.manifest
    dm = workspace.dm(user)
    channels = [_channel(slack, user, room) for room in workspace.channels.values() if room.visible_to(user)]
    shown = {"channels": channels, "modal": slack.views.modal(user), "home": slack.views.homes.get(user)}
    names = set(re.findall(r"(?=:([a-z0-9_+-]{1,60}):)", json.dumps(shown)))
    names |= {one["name"] for room in channels for m in room["messages"] for one in m.get("reactions", [])}
    return shown | {
        "me": user,
        "bot": {"user": BOT_USER_ID, "id": BOT_ID, "name": manifest.name, "dm": dm.id},
        "connected": bool(slack.delivery.request_url) or slack.delivery.sockets.connected.is_set(),
        "users": {one.id: {"name": one.name, "admin": one.admin} for one in workspace.users.values()},
        "groups": {group.id: group.handle for group in workspace.groups.values()},
        "commands": {name: manifest.hints.get(name, "") for name in manifest.commands}
        | {"/invite": f"@{manifest.name} adds the app to this channel"},
        "shortcuts": manifest.shortcuts,
        "emoji": {name: glyph for name in sorted(names) if (glyph := _glyph(name))},
    }


def _channel(slack: Slack, user: str, room: Conversation) -> Json:
    theirs = slack.timeline.ephemerals.get(user, {}).values()
    ephemerals = [one for one in theirs if one["channel"] == room.id]
    messages = sorted([*room.messages.values(), *ephemerals], key=lambda message: float(message["ts"]))
    others = [slack.workspace.users[one].name for one in room.members if one != user] if room.direct else []
    return {
        "id": room.id,
        "name": room.name or ", ".join(others) or "You",
        "direct": room.direct,
        "private": room.kind == "group",
        "archived": room.archived,
        "members": room.members,
        "messages": [without(message, "metadata", "root") for message in messages],
        "statuses": {ts: line for ts in room.messages if (line := slack.timeline.status(room.id, ts))},
    }


@functools.lru_cache(maxsize=4096)
def _glyph(name: str) -> str | None:
    # Its table is slow to load, and only the page needs it.
    import emoji

    name = {"octagonal_sign": "stop_sign"}.get(name, name)
    for spelling in (name, name.replace("-", "_"), name.removesuffix("_face"), name.removeprefix("large_")):
        if (glyph := emoji.emojize(f":{spelling}:", language="alias")) != f":{spelling}:":
            return glyph
    return None
