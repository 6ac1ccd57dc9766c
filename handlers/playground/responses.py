"""`response_url`: an answer to a command or a click, good for five uses in thirty minutes."""

import secrets
from dataclasses import dataclass

from aiohttp import web

from handlers.playground.content import content
from handlers.playground.errors import ApiError
from handlers.playground.timeline import Timeline, without
from handlers.playground.workspace import APP_ID, BOT_ID, Conversation, FakeWorkspace, Json

_SENDER = {"subtype": "bot_message", "bot_id": BOT_ID, "app_id": APP_ID}
_USES = 5
_SECONDS = 30 * 60


@dataclass
class ResponseUrl:
    """One issued `response_url`, and the command or click that it answers."""

    user: str
    channel: Conversation
    issued: float
    clicked_ts: str | None = None
    uses: int = 0


class Responses:
    """Issues response URLs, and applies what the app posts to them."""

    def __init__(self, workspace: FakeWorkspace, timeline: Timeline) -> None:
        self._workspace = workspace
        self._timeline = timeline
        self._origins: dict[str, ResponseUrl] = {}

    def issue(self, user: str, channel: Conversation, clicked_ts: str | None = None) -> str:
        """The path of a new URL."""
        key = secrets.token_hex(16)
        self._origins[key] = ResponseUrl(user, channel, self._workspace.now(), clicked_ts)
        return f"/respond/{key}"

    async def serve(self, request: web.Request) -> web.Response:
        origin = self._origins.get(request.match_info["key"])
        if origin is None or self._workspace.now() - origin.issued > _SECONDS:
            return web.Response(status=404, text="expired_url")
        if origin.uses >= _USES:
            return web.Response(status=404, text="used_url")
        origin.uses += 1
        try:
            self._apply(origin, await request.json())
        except ValueError:
            return web.Response(status=400, text="invalid_payload")
        except ApiError as error:
            return web.Response(status=400, text=str(error))
        return web.Response(text="ok")

    def say(self, user: str, channel: Conversation, answer: Json) -> None:
        body = _SENDER | content(answer)
        if answer.get("response_type") == "in_channel":
            message, _ = self._timeline.post(channel, body, answer.get("thread_ts"))
            self._timeline.note_pings(channel, message)
        else:
            # It shows in the channel, even for a shortcut on a reply.
            self._timeline.post_ephemeral(user, channel.id, body)

    def _apply(self, origin: ResponseUrl, answer: Json) -> None:
        ts, channel, deleting = origin.clicked_ts, origin.channel, answer.get("delete_original")
        ephemerals = self._timeline.ephemerals.get(origin.user, {})
        # An answer to a click replaces the clicked message unless it says otherwise.
        if ts is None or not (deleting or answer.get("replace_original", True)):
            self.say(origin.user, channel, answer)
        elif ts in ephemerals:
            if deleting:
                del ephemerals[ts]
            else:
                ephemerals[ts] = without(ephemerals[ts], "blocks", "attachments") | content(answer)
            self._workspace.changed()
        elif ts not in channel.messages:
            raise ApiError("message_not_found")
        elif deleting:
            self._timeline.delete(channel, ts)
        else:
            self._timeline.rewrite(channel, ts, content(answer))
