"""Simulate the messages, files, edits and deletions of people and other bots."""

import asyncio
import mimetypes
import uuid
from pathlib import PurePosixPath
from urllib.parse import quote

from handlers.playground import markup
from handlers.playground.errors import Impossible
from handlers.playground.slack import Slack
from handlers.playground.timeline import without
from handlers.playground.workspace import Conversation, File, Json


class Messaging:
    """Writes as a person or a bot. Each method returns once the event is acknowledged or lost."""

    slack: Slack

    async def say(
        self,
        user: str,
        channel: str,
        text: str,
        thread_ts: str | None = None,
        broadcast: bool = False,
        files: dict[str, bytes] | None = None,
        attachments: list[Json] | None = None,
        raw: bool = False,
    ) -> str:
        room, team = self._room(user, channel), self.slack.workspace.user(user).team_id
        if not (text.strip() or files or attachments):
            raise Impossible("An empty message cannot be sent.")
        self.slack.timeline.add_member(room, user)
        fields = {"user": user, "team": team, "client_msg_id": str(uuid.uuid4()), **self._typed(text, raw)}
        if room.shared:
            fields |= {"user_team": team, "source_team": team}
        if files:
            fields |= {
                "subtype": "file_share",
                "files": [self._share(user, room, *one) for one in files.items()],
            }
        if attachments:
            fields["attachments"] = attachments
        message, sent = self.slack.timeline.post(room, fields, thread_ts, broadcast=broadcast)
        await asyncio.gather(*sent)
        return str(message["ts"])

    async def bot_say(
        self,
        bot_id: str,
        name: str,
        channel: str,
        text: str,
        thread_ts: str | None = None,
        metadata: Json | None = None,
        user: str | None = None,
    ) -> str:
        """Another app's post, sent as it is. With `user`, it has a bot user's shape, not a webhook's."""
        fields: Json = {"bot_id": bot_id, "app_id": f"A{bot_id[1:]}", "text": text}
        fields["bot_profile"] = {"id": bot_id, "name": name}
        fields |= {"user": user} if user else {"subtype": "bot_message", "username": name}
        if metadata:
            fields["metadata"] = metadata
        message, sent = self.slack.timeline.post(self.slack.workspace.channel(channel), fields, thread_ts)
        await asyncio.gather(*sent)
        return str(message["ts"])

    async def edit(self, channel: str, ts: str, text: str, raw: bool = False) -> None:
        room, old = self.slack.workspace.channel(channel), self.message(channel, ts)
        edited = {"user": old.get("user") or old["bot_id"], "ts": self.slack.workspace.new_ts()}
        message = without(old, "blocks") | self._typed(text, raw) | {"edited": edited}
        await asyncio.gather(*self.slack.timeline.replace(room, message, by_person=True))

    async def delete(self, channel: str, ts: str) -> None:
        self.message(channel, ts)
        await asyncio.gather(
            *self.slack.timeline.delete(self.slack.workspace.channel(channel), ts, by_person=True)
        )

    def message(self, channel: str, ts: str) -> Json:
        message = self.slack.workspace.channel(channel).messages.get(ts)
        if message is None:
            raise Impossible(f"There is no message {ts} in {channel}.")
        return message

    def _room(self, user: str, channel: str) -> Conversation:
        room = self.slack.workspace.seen_by(user, channel)
        if room.archived:
            raise Impossible(f"#{room.name} is archived.")
        return room

    def _typed(self, text: str, raw: bool) -> Json:
        if raw or not text:
            return {"text": text}
        encoded = markup.encode(text, self.slack.workspace)
        return {"text": encoded, "blocks": [markup.rich_text(encoded, self.slack.workspace.new_id("b"))]}

    def _share(self, user: str, room: Conversation, name: str, content: bytes) -> Json:
        file_id, suffix = self.slack.workspace.new_id("F"), PurePosixPath(name).suffix.lower()
        # Slack serves whatever is text as text/plain, which also keeps a browser from running it.
        binary = b"\0" in content or suffix in (".png", ".jpg", ".jpeg", ".gif", ".pdf", ".zip")
        url = f"{self.slack.url}/files/{file_id}/{quote(name, safe='')}"
        info = {
            "id": file_id,
            "name": name,
            "title": name,
            "user": user,
            "size": len(content),
            "mode": "hosted" if binary else "snippet",
            "mimetype": mimetypes.types_map.get(suffix, "application/octet-stream")
            if binary
            else "text/plain",
            "filetype": {"": "text", ".txt": "text", ".md": "markdown"}.get(suffix, suffix[1:]),
            "url_private": url,
            "url_private_download": url,
        }
        if not binary:
            info["preview"] = "\n".join(content[:400].decode(errors="ignore").splitlines()[:5])
        self.slack.workspace.files[file_id] = File(info, content, room.id)
        return info
