"""The web page's endpoints: its files, a stream of snapshots, and what a person does."""

import asyncio
import base64
import contextlib
import json
from pathlib import Path

from aiohttp import web

from handlers.playground.delivery import Ack
from handlers.playground.errors import ApiError, Impossible
from handlers.playground.interactions import Interactions
from handlers.playground.snapshot import snapshot
from handlers.playground.workspace import Json

_STATIC = Path(__file__).with_name("static")
# Named here because the system's own table may call JavaScript plain text, which a browser will not run.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}


class Page:
    def __init__(self, people: Interactions) -> None:
        self._people = people

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/", self._file),
            web.get("/archives/{permalink:.+}", self._file),
            web.get(r"/static/{name:[a-z]+\.(?:css|js|svg)}", self._file),
            web.get("/page/state", self._stream),
            web.post("/page/{deed}", self._act),
        ]

    async def _file(self, request: web.Request) -> web.StreamResponse:
        path = _STATIC / request.match_info.get("name", "index.html")
        return web.FileResponse(
            path, headers=_HEADERS | {"Content-Type": f"{_TYPES[path.suffix]}; charset=utf-8"}
        )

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
            ack = await self._do(request.match_info["deed"], await request.json())
        except (Impossible, ApiError) as error:
            return web.json_response({"error": str(error)})
        except (KeyError, TypeError, ValueError):
            raise web.HTTPBadRequest from None
        if ack and ack.body.get("response_action") == "errors":
            return web.json_response({"errors": ack.body.get("errors", {})})
        silent = ack and not ack.ok and request.match_info["deed"] != "command"
        return web.json_response({"error": "The app did not answer in time."} if silent else {})

    async def _do(self, deed: str, form: Json) -> Ack | None:
        people, user = self._people, form["user"]
        match deed:
            case "say":
                files = {name: base64.b64decode(data) for name, data in form.get("files", {}).items()}
                place = form.get("thread_ts"), bool(form.get("broadcast"))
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


def _element(form: Json) -> tuple[str, object, str]:
    return form["action_id"], form.get("value"), form["block_id"]
