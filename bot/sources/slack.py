"""Reads sources that are in Slack: files, canvases, linked messages, and the previews under links."""

from urllib.parse import parse_qs, urljoin, urlsplit

import aiohttp

from bot.clock import Clock
from bot.discussion.facts.sources import PERMALINK, SLACK_FILE, SourceRef
from bot.discussion.spec import Place
from bot.slack.api import Json
from bot.slack.errors import Refused, Unclear
from bot.slack.incoming import RESULT_TYPE
from bot.slack.markup import decode, message_text, preview_text
from bot.slack.workspace import Workspace
from bot.sources.channel import ChannelSearch
from bot.sources.document import MAX_BYTES, SIGN_IN, TOO_LARGE, Document, Download, Part, Unreadable
from bot.sources.web import MAX_REDIRECTS, read_body

PREVIEW_SECONDS = 2
"""Slack adds a link's preview a moment after its message."""
_HOSTS = (".slack.com", ".slack-gov.com")
_OPEN_HOSTS = (".slack-files.com", ".slack-edge.com")
"""Slack's, but they need no token."""
_HIDDEN = (
    "Its channel is private, Moot is not in it, or not everyone here could read it there. "
    "Quote what may be shared."
)


class SlackSources:
    """The readers that need the bot's token."""

    def __init__(self, workspace: Workspace, clock: Clock) -> None:
        self._workspace, self._api, self._clock = workspace, workspace.api, clock

    def has(self, ref: SourceRef) -> bool:
        """Tell whether a source is in Slack."""
        url = urlsplit(ref.url or "")
        is_ours = url.netloc == urlsplit(self._api.me.url).netloc or (url.hostname or "").endswith(_HOSTS)
        return bool(
            ref.file_id or (is_ours and (PERMALINK.fullmatch(url.path) or SLACK_FILE.fullmatch(url.path)))
        )

    async def read(self, ref: SourceRef, place: Place | None) -> Download | Document:
        """Fetch a source for the readers of `place`, or raise Unreadable."""
        url = urlsplit(ref.url or "")
        try:
            if ref.file_id:
                return await self._file((await self._api.call("files.info", file=ref.file_id))["file"])
            if linked := SLACK_FILE.fullmatch(url.path):
                return await self._linked_file(linked[1], place)
            link = PERMALINK.fullmatch(url.path)
            assert link
            is_reply = parse_qs(url.query).get("thread_ts", [""])[0] not in ("", f"{link[2]}.{link[3]}")
            return await self._messages(link[1], f"{link[2]}.{link[3]}", place, is_reply=is_reply)
        except Refused as refused:
            if refused.code == "missing_scope":
                raise Unreadable(
                    f"The app lacks the scope `{refused.needed}`. Whoever runs Moot can add it: "
                    "`moot doctor` says how."
                ) from None
            raise Unreadable(f"It is gone, or Moot may not see it ({refused.code}). Attach a copy.") from None
        except (Unclear, aiohttp.ClientError):
            raise Unreadable("Slack did not hand it over. Share it again.") from None

    def search(self, place: Place, thread_ts: str | None) -> ChannelSearch:
        """Return a search of the channel at `place`. All who read a thread there can read what it finds."""
        return ChannelSearch(self._workspace, place, thread_ts, self._clock.now())

    async def preview(self, url: str, message: str) -> Document | None:
        """Return what Slack or another app shows under a link in the message with this key, if anything."""
        channel, _, ts = message.partition("/")
        await self._clock.sleep(min(max(float(ts) + PREVIEW_SECONDS - self._clock.now(), 0), PREVIEW_SECONDS))
        try:
            text = preview_text(await self._workspace.reader.root(channel, ts), url)
        except (Refused, Unclear):
            return None
        return Document([Part(decode(text, {}), "its preview")]) if text else None

    async def _messages(self, channel: str, ts: str, place: Place | None, *, is_reply: bool) -> Document:
        if not await self._workspace.may_repeat(channel, place):
            raise Unreadable(_HIDDEN)
        reader, me = self._workspace.reader, self._api.me
        found = [one for one in await reader.thread(channel, ts) if not is_reply or one["ts"] == ts]
        await self._workspace.people.strangers(
            {one["user"] for one in found if reader.is_talk(one) and "user" in one}
        )
        there, parts = Place(team=me.team, channel=channel, url=me.url), []
        for message in found:
            # A panelist's turn is opinion there too. A verdict is worth quoting.
            if reader.is_talk(message) or (message.get("metadata") or {}).get("event_type") == RESULT_TYPE:
                text, author = await reader.plain(message_text(message)), await reader.author(message)
                parts.append(
                    Part(
                        text,
                        author.name,
                        f"{there.link(message['ts'])}?thread_ts={message.get('thread_ts', ts)}",
                    )
                )
        has_files = any(message.get("files") for message in found)
        return Document(parts, "Its files were not read. Share those here." * has_files)

    async def _linked_file(self, file_id: str, place: Place | None) -> Download:
        file = (await self._api.call("files.info", file=file_id))["file"]
        shared_in = [channel for key in ("channels", "groups", "ims") for channel in file.get(key, ())]
        for channel in shared_in[:10]:
            if await self._workspace.may_repeat(channel, place):
                return await self._file(file)
        raise Unreadable(
            "It is neither in this channel nor in a public one that all here read. Share it here."
        )

    async def _file(self, file: Json) -> Download:
        if file.get("filetype") in ("quip", "canvas"):
            found = await self._api.call("canvases.getContent", canvas_id=file["id"])
            return Download(str(found["content"]).encode(), "canvas")
        if file.get("is_external") or not (
            url := file.get("url_private_download") or file.get("url_private")
        ):
            raise Unreadable("It is kept outside Slack. Upload a copy.")
        if file.get("size", 0) > MAX_BYTES:
            raise Unreadable(TOO_LARGE)
        data, media_type = await self._download(url)
        # Without the right to a file, Slack answers with its sign-in page and no error.
        if media_type == "text/html" and "html" not in f"{file.get('mimetype')} {file.get('filetype')}":
            raise Unreadable(SIGN_IN)
        return Download(data, str(file.get("name", "")), "text/csv" if file.get("filetype") == "csv" else "")

    async def _download(self, url: str) -> tuple[bytes, str]:
        """Follow redirects among Slack's hosts. Enterprise Grid's second host needs the token again."""
        api = urlsplit(self._api.client.base_url)
        for _ in range(MAX_REDIRECTS + 1):
            parts = urlsplit(url)
            host = f".{parts.hostname}" if parts.scheme == "https" else ""
            is_slacks = host.endswith(_HOSTS) or (parts.scheme, parts.netloc) == (api.scheme, api.netloc)
            if not (is_slacks or host.endswith(_OPEN_HOSTS)):
                break
            async with self._api.get(url, with_token=is_slacks) as response:
                if response.status == 200:
                    return await read_body(response), response.content_type
                if "Location" not in response.headers:
                    break
                url = urljoin(url, response.headers["Location"])
        raise Unreadable("Slack did not hand it over. Share it again.")
