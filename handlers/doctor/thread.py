"""A test thread in a real channel. Each public method is one check, and raises `Refusal` with the fix."""

import secrets
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.spec import Place
from bot.errors import Refusal
from bot.slack.api import Json
from bot.slack.delivery import POST_TYPE
from bot.slack.errors import UPDATE_THE_APP, Refused, SlackError, explain
from bot.slack.render.blocks import section
from bot.slack.render.words import identity
from bot.slack.workspace import Workspace
from handlers.doctor.checks import REPORT_IT, Finding

ROOT = "`moot doctor` is testing Moot here. This thread is safe to delete."
REPLY = "A test by `moot doctor`. It is safe to delete."
EDITED = "An edited test by `moot doctor`. It is safe to delete."
_PERSONA = BUILT_IN["skeptic"]
_RECENT = 15
"""Messages to look through for the root. Slack gives no app fewer."""


@dataclass
class _Post:
    """`ts` is None from when it is sent until Slack names it."""

    metadata: Json
    as_persona: bool
    ts: str | None = None


class TrialThread:
    """Posts as a debate does, but with ids that no run has, so that a server finds nothing to act on."""

    def __init__(self, workspace: Workspace, place: Place) -> None:
        self._workspace, self._api, self._place = workspace, workspace.api, place
        self._channel = place.channel
        self._posts: list[_Post] = []
        self._left: dict[str, str] = {}
        """By ts, each post that is still up, with Slack's reason."""
        self.root = self._reply = ""

    async def post(self) -> Finding:
        self.root = (await self._send(ROOT))["ts"]
        reply = await self._send(REPLY)
        self._reply = reply["ts"]
        if reply.get("thread_ts") != self.root:
            raise Refusal("A reply did not land in its thread. Use a channel that allows threads.")
        return "a message and a reply in its thread"

    async def post_as_persona(self) -> Finding:
        said = await self._send(REPLY, **identity(_PERSONA))
        if said.get("username") != _PERSONA.name:
            raise Refusal(
                f"Slack dropped the persona's name. It needs `chat:write.customize`. {UPDATE_THE_APP}"
            )
        return f"a reply as {_PERSONA.name}"

    async def read_back(self) -> Finding:
        found = await self._read()
        posted = [post.ts for post in self._posts if post.ts]
        if missing := [ts for ts in posted if ts not in found]:
            raise Refusal(
                f"Slack returned the thread without {len(missing)} of its posts. If nobody deleted them, "
                "ask an admin whether another app removes bots' messages."
            )
        if any(self._workspace.reader.is_talk(found[ts]) for ts in posted):
            raise Refusal(f"Moot would take its own posts for someone else's, and answer them. {REPORT_IT}")
        return f"all {len(posted)} posts, known as Moot's own"

    async def metadata(self) -> Finding:
        found = await self._read()
        recent = {message["ts"]: message for message in await self._recent(latest=self.root, inclusive=True)}
        copies = [(post, found.get(post.ts, {})) for post in self._posts if post.ts]
        for post, message in (*copies, (self._posts[0], recent.get(self.root, {}))):
            if not _carries(message, post):
                raise Refusal(
                    f"A post lost its metadata, so Moot may post twice after a failure. {REPORT_IT}"
                )
        return "kept, in the thread and in the channel's history"

    async def edit(self) -> Finding:
        content: Json = {"text": EDITED, "blocks": [section(EDITED)], "metadata": self._posts[1].metadata}
        try:
            await self._api.call(
                "chat.update", channel=self._channel, ts=self._reply, parse="none", **content
            )
        except Refused as refused:
            if refused.code not in ("cant_update_message", "edit_window_closed"):
                raise
            raise Refusal(f"{refused}. Ask an admin to allow editing messages.") from None
        if (await self._read()).get(self._reply, {}).get("text") != EDITED:
            raise Refusal(f"Slack took the edit, but the thread does not show it. {REPORT_IT}")
        return "the thread shows the new text"

    async def permalink(self) -> Finding:
        given = await self._api.call("chat.getPermalink", channel=self._channel, message_ts=self.root)
        own = self._place.link(self.root)
        # In Enterprise Grid the host may be the organisation's.
        if urlsplit(given["permalink"]).path != urlsplit(own).path:
            raise Refusal(f"Slack links to {given['permalink']}, and Moot to {own}. {REPORT_IT}")
        return "it leads where Moot's own links do"

    async def delete(self) -> None:
        """Delete every post that Slack lets it, replies first. `deleted` says how that went."""
        if unnamed := [post for post in self._posts if post.ts is None]:
            await self._find(unnamed)
        for ts in reversed([*self._left]):
            try:
                await self._api.call("chat.delete", channel=self._channel, ts=ts)
            except SlackError as error:
                self._left[ts] = error.code if isinstance(error, Refused) else "no answer"
                if self._left[ts] != "message_not_found":
                    continue
            del self._left[ts]

    def deleted(self) -> Finding:
        """Link to what is still up. Slack's documents warn that a persona's post may be among it."""
        kept = [post for post in self._posts if post.ts is None or post.ts in self._left]
        if not kept:
            return f"all {len(self._posts)} posts" if self._posts else ("skipped", "Nothing was posted.")
        links = "; ".join(
            f"{self._link(post.ts)} ({self._left[post.ts]})"
            if post.ts
            else f"any that went up in #{self._place.name} without Slack saying so"
            for post in kept
        )
        if all(post.as_persona and self._left.get(post.ts or "") == "cant_delete_message" for post in kept):
            return "note", f"Slack does not let Moot delete a persona's post. An admin can: {links}"
        return "failed", f"Not every post could be deleted. Ask an admin why, and to delete {links}"

    async def _send(self, text: str, **persona: str) -> Json:
        payload = {"post": f"doctor:{secrets.token_hex(6)}", "run": "doctor"}
        self._posts.append(post := _Post({"event_type": POST_TYPE, "event_payload": payload}, bool(persona)))
        content: Json = {"text": text, "blocks": [section(text)], "metadata": post.metadata, **persona}
        try:
            sent = await self._api.call(
                "chat.postMessage",
                channel=self._channel,
                thread_ts=self.root or None,
                unfurl_links=False,
                unfurl_media=False,
                **content,
            )
        except Refused as refused:
            self._posts.pop()
            raise Refusal(explain(refused, f"#{self._place.name}")) from None
        self._name(post, sent["ts"])
        return {**sent.get("message", {}), "ts": sent["ts"]}

    async def _find(self, unnamed: list[_Post]) -> None:
        """A post that got no answer may have gone up all the same."""
        try:
            there = [*(await self._read()).values()] if self.root else await self._recent()
        except SlackError:
            return
        for post in unnamed:
            if ts := next((message["ts"] for message in there if _carries(message, post)), None):
                self._name(post, ts)

    def _name(self, post: _Post, ts: str) -> None:
        post.ts, self._left[ts] = ts, "no time was left"

    async def _read(self) -> dict[str, Json]:
        return {one["ts"]: one for one in await self._workspace.reader.thread(self._channel, self.root)}

    async def _recent(self, **where: Any) -> list[Json]:
        page = await self._api.call(
            "conversations.history", channel=self._channel, limit=_RECENT, include_all_metadata=True, **where
        )
        return list(page["messages"])

    def _link(self, ts: str) -> str:
        in_thread = self.root and ts != self.root
        return self._place.link(ts) + (f"?thread_ts={self.root}&cid={self._channel}" if in_thread else "")


def _carries(message: Json, post: _Post) -> bool:
    return bool(post.metadata.items() <= (message.get("metadata") or {}).items())
