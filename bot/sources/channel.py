"""Searches a channel's recent history by its words. Only what it returns is stored."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from bot.discussion.facts.search import DAYS
from bot.discussion.facts.sources import Content, Excerpt, SourceRef
from bot.discussion.spec import Place
from bot.slack.api import PAGE, Json
from bot.slack.errors import Refused, SlackError
from bot.slack.incoming import thread_of
from bot.slack.markup import decode, message_text
from bot.slack.workspace import Workspace
from bot.sources.formats.text import prose
from bot.text.durations import DAY
from bot.text.relevance import match_scores
from storage.terms import is_dense, of_query, of_topic

MOST_MATCHES, LATEST = 8, 12
MOST_PASSAGES = 3
"""Of one message."""
MOST_THREADS, THREAD_SECONDS = 12, 10
"""A thread takes a call, and Slack allows 50 a minute."""
MOST_PAGES = 5

_GAPS = re.compile(r"[\W_]+")


class ChannelSearch:
    """One search of the channel at `place`, for all but the debate's own thread."""

    def __init__(self, workspace: Workspace, place: Place, thread_ts: str | None, now: float) -> None:
        self._workspace, self._reader = workspace, workspace.reader
        self._place, self._thread_ts, self._now = place, thread_ts, now
        self._lacks: list[str] = []

    async def find(self, ref: SourceRef, question: Mapping[str, int]) -> Content:
        """Return the best matches, oldest first. The opening search adds the latest messages."""
        # Five letters stand in for a stem.
        words = {term[:5]: 1 for term in of_topic(ref.search) or of_query(ref.search)}
        terms = question if ref.is_opening else words
        try:
            top = await self._top_level()
            found = {one["ts"]: one for one in (*top, *await self._replies(top, terms)) if self._counts(one)}
            talk = sorted(found.values(), key=lambda one: -float(one["ts"]))
            scored = sorted(
                zip(_scores([*map(_text, talk)], terms), talk, strict=True), key=lambda one: -one[0]
            )
            kept = {one["ts"]: score for score, one in scored[:MOST_MATCHES] if score}
            latest = [one["ts"] for one in top if one["ts"] in found][: LATEST * ref.is_opening]
            kept = dict.fromkeys(latest, 0.0) | kept
            await self._workspace.people.strangers({found[ts]["user"] for ts in kept if "user" in found[ts]})
            quoted = [await self._quote(found[ts], kept[ts], terms) for ts in sorted(kept, key=float)]
        except SlackError as error:
            code = f" ({error.code})" if isinstance(error, Refused) else ""
            return Content(status="unread", why=f"Slack did not give its history{code}. Link what matters.")
        why = f"It left out {' and '.join(self._lacks)}." if self._lacks else None
        excerpts = tuple(one for passages in quoted for one in passages)
        return Content(status="partly" if why else "read", why=why, excerpts=excerpts)

    async def _top_level(self) -> list[Json]:
        """Return the newest messages first. Without `latest`, Slack would begin with the oldest."""
        span: Json = {"oldest": f"{self._now - DAYS * DAY:.6f}", "latest": f"{self._now + DAY:.6f}"}
        found: list[Json] = []
        cursor = None
        for _ in range(MOST_PAGES):
            page = await self._workspace.api.call(
                "conversations.history", channel=self._place.channel, limit=PAGE, cursor=cursor, **span
            )
            found += page["messages"]
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return found
        self._lacks.append(f"all but the newest {len(found):,} messages")
        return found

    async def _replies(self, top: Sequence[Json], terms: Mapping[str, int]) -> list[Json]:
        """Read threads in turn: the one whose first message matches best, and the one with the last reply."""
        roots = [one for one in top if one.get("reply_count") and one["ts"] != self._thread_ts]
        scores = dict(zip((one["ts"] for one in roots), _scores([*map(_text, roots)], terms), strict=True))
        newest = [one["ts"] for one in sorted(roots, key=lambda one: -float(one.get("latest_reply") or 0))]
        best = sorted(newest, key=lambda ts: -scores[ts])
        order = [*dict.fromkeys(ts for pair in zip(best, newest, strict=True) for ts in pair)]
        found: list[Json] = []
        left = len(order)

        async def read(ts: str) -> None:
            nonlocal left
            with suppress(SlackError):
                where: Json = {"channel": self._place.channel, "ts": ts, "limit": PAGE}
                page = await self._workspace.api.call("conversations.replies", **where)
                found.extend(page["messages"])
                left -= not page.get("has_more")

        with suppress(TimeoutError):
            async with asyncio.timeout(THREAD_SECONDS):
                await asyncio.gather(*map(read, order[:MOST_THREADS]))
        self._lacks += [f"replies in {left:,} of its {len(order):,} threads"] * bool(left)
        return found

    def _counts(self, message: Json) -> bool:
        """What Moot said, and what was said to it, is no news."""
        return bool(
            self._reader.is_talk(message)
            and thread_of(message) != self._thread_ts
            and self._reader.after_mention(message.get("text") or "") is None
            and _text(message).strip()
        )

    async def _quote(self, message: Json, weight: float, terms: Mapping[str, int]) -> list[Excerpt]:
        pieces = [part.text for part in prose(await self._reader.plain(message_text(message)))]
        scores = _scores(pieces, terms)
        best = sorted(range(len(pieces)), key=lambda index: -scores[index])[:MOST_PASSAGES]
        sent, author = datetime.fromtimestamp(float(message["ts"]), UTC), await self._reader.author(message)
        url = f"{self._place.link(message['ts'])}?thread_ts={thread_of(message)}"
        place, version = f"{author.name} on {sent.day} {sent:%b %Y}", message.get("edited", {}).get("ts", "")
        return [
            Excerpt(text=pieces[index], place=place, url=url, weight=round(weight, 3), version=version)
            for index in sorted(best)
        ]


def _text(message: Json) -> str:
    return decode(message_text(message), {})


def _scores(texts: Sequence[str], terms: Mapping[str, int]) -> list[float]:
    """A term counts at the start of a word, so that "CI" is not found in "decide"."""
    starts = {" " * (not is_dense(term)) + _GAPS.sub(" ", term): weight for term, weight in terms.items()}
    return match_scores([_GAPS.sub(" ", f" {text} ") for text in texts], starts)
