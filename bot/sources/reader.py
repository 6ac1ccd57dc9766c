"""Reads one source from start to end: picks its reader, holds it to the limits, and says how it went."""

import asyncio
import json
import logging
import os
import sys
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from bot.agents.image import media_type_of, transcribe
from bot.config.config import Links
from bot.discussion.facts.sources import Content, Source
from bot.discussion.persona import Persona
from bot.discussion.spec import Place
from bot.models.call import Meter, ModelError
from bot.models.client import Models
from bot.sources.document import SECONDS, Document, Download, Part, Unreadable
from bot.sources.github import read_github
from bot.sources.slack import SlackSources
from bot.sources.web import fetch
from bot.text.masking import MASK

logger = logging.getLogger(__name__)

AT_ONCE, PARSERS = 20, 5
"""Sources that one process reads at a time, and how many of those it parses."""


@dataclass(frozen=True)
class Purpose:
    """What a source is read for."""

    terms: Mapping[str, int]
    """The question's words, each with a weight."""
    judge: Persona
    """Its model is the one that looks at images."""
    meter: Meter
    thread_ts: str | None = None
    """The debate's own thread, which a search of its channel leaves out."""


class SourceReader:
    """One process's way to every kind of source. Whatever goes wrong, the answer is a `Content`."""

    def __init__(self, links: Links, models: Models) -> None:
        self._links, self._models = links, models
        self._reading, self._parsing = asyncio.Semaphore(AT_ONCE), asyncio.Semaphore(PARSERS)
        self.slack: SlackSources | None = None
        """Set in a server."""

    async def read(self, source: Source, place: Place | None, purpose: Purpose) -> Content:
        """Read a source for the readers of `place`. Of a link that cannot be read, its preview may do."""
        if source.ref.search and self.slack and place:
            return await self.slack.search(place, purpose.thread_ts).find(source.ref, purpose.terms)
        content = await self._within_limits(self._fetch(source, place), purpose)
        url, is_in_slack = source.ref.url, place and (source.message or "").startswith(f"{place.channel}/")
        if content.excerpts or not (source.ref.kind == "link" and self._links.open and is_in_slack):
            return content
        assert url and source.message
        if preview := self.slack and await self.slack.preview(url, source.message):
            preview.lacks = f"Only its preview was read. {content.why}"
            return await self.read_given(preview, purpose)
        return content

    async def read_given(self, given: Download | Document, purpose: Purpose) -> Content:
        """Read what is at hand already."""

        async def at_hand() -> Download | Document:
            return given

        return await self._within_limits(at_hand(), purpose)

    async def _within_limits(self, fetching: Awaitable[Download | Document], purpose: Purpose) -> Content:
        try:
            async with self._reading, asyncio.timeout(SECONDS):
                found = await fetching
                if not (isinstance(found, Download) and media_type_of(found.data)):
                    return await self._parse(found, purpose)
            # A model has the time of a turn.
            return await self._parse(await self._look_at(found, purpose), purpose)
        except Unreadable as error:
            return Content(status="unread", why=str(error))
        except TimeoutError:
            return Content(
                status="unread", why=f"Reading it took over {SECONDS} s. Give the part that matters."
            )

    async def _fetch(self, source: Source, place: Place | None) -> Download | Document:
        ref, links = source.ref, self._links
        if ref.table:
            return Download(ref.table.encode(), "table.csv")
        if not (ref.kind == "file" or links.open):
            raise Unreadable("Links are switched off here (`links.open` in moot.yml). Attach a copy.")
        if self.slack and self.slack.has(ref):
            return await self.slack.read(ref, place)
        if ref.kind != "link" or not ref.url:
            raise Unreadable("Only Moot's server reads from Slack, and only in its own workspace. Quote it.")
        if MASK[:-1] in ref.url:
            raise Unreadable("Its address holds a secret, which Moot does not keep. Attach a copy.")
        if not ref.trusted or (place and place.shared):
            # What the team's tokens and network reach is not for guests and other organisations.
            links = replace(links, allow=(), credentials={})
        return await read_github(ref.url, links) or await fetch(ref.url, links)

    async def _look_at(self, image: Download, purpose: Purpose) -> Document:
        try:
            text = await transcribe(self._models, purpose.judge, image.data, purpose.meter)
        except ModelError as error:
            logger.warning("An image was not read. %s", error)
            text = None
        if text is None:
            raise Unreadable(
                "It is an image, and the judge's model could not look at it. Type what it shows."
            )
        return Document([Part(line, "as a model read it") for line in text.split("\n\n")])

    async def _parse(self, found: Download | Document, purpose: Purpose) -> Content:
        order: dict[str, Any] = {"terms": purpose.terms}
        if isinstance(found, Download):
            order |= {"name": found.name, "media_type": found.media_type, "url": found.url}
        else:
            order |= {"parts": found.parts, "lacks": found.lacks}
        given = json.dumps(order).encode() + b"\n" + (found.data if isinstance(found, Download) else b"")
        async with self._parsing:
            worker = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "bot.sources.worker"),
                # It is given none of the server's secrets, and no library of figures gets a thread a core.
                env={"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                start_new_session=True,
            )
            try:
                answer, _ = await worker.communicate(given)
            except asyncio.CancelledError:
                with suppress(ProcessLookupError):
                    worker.kill()
                await worker.wait()
                raise
        if worker.returncode:
            raise Unreadable("It could not be parsed within Moot's limits. Give the part that matters.")
        return Content.model_validate_json(answer)
