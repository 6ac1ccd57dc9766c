"""What people point a debate to: files, links and Slack messages, and what was read of each."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import TypeAdapter

from bot.discussion.facts.rows import Rows
from bot.discussion.stored import Stored
from bot.text.copies import REMOVED

SourceKind = Literal["file", "link", "message"]
ReadStatus = Literal["read", "partly", "unread"]

MAX_IN_MESSAGE, MAX_IN_THREAD = 10, 40
MAX_NAME = 80
SHORT = 4000
"""Bytes up to which a source goes on the sheet whole. Of a longer one, only what a model points at does."""

PERMALINK = re.compile(r"/archives/([A-Z0-9]+)/p(\d{10})(\d{6})/?")
SLACK_FILE = re.compile(r"/(?:docs|files)/[A-Z0-9]+/(F[A-Z0-9]+)(?:/.*)?")
"""These two match the path of an address."""
_ADDRESS = re.compile(r"https?://[!#-;=?-_a-{}~\u00c0-\u1fff\u3040-\ud7ff]+", re.IGNORECASE)
_CODE = re.compile(r"```(?:[^`]|`(?!``))*+```")


class SourceRef(Stored):
    """Where a source is. It is somebody's words, and so is stored as a text that can be erased."""

    kind: SourceKind
    name: str
    url: str | None = None
    file_id: str = ""
    """For a file that was shared in the thread."""
    table: str = ""
    """Cells that were pasted, as CSV."""
    trusted: bool = True
    """Its giver is a full member, for whom private addresses and tokens may be used."""
    search: str = ""
    """The words that the debate's channel is searched for."""
    is_opening: bool = False
    """It is the search for the question itself, which also takes the channel's latest messages."""
    is_clicked: bool = False
    """A person pressed a button for it, so what it brings may revise the verdict."""

    @property
    def identity(self) -> str:
        """What two mentions of one source share. Files that are handed in may share a name, so have none."""
        return self.file_id or self.table or self.url or self.search.replace(REMOVED, "")

    @property
    def slack_file(self) -> str:
        """The id of the file in Slack that it is, or is a link to."""
        linked = SLACK_FILE.fullmatch(_path(self.url or ""))
        return self.file_id or (linked[1] if linked else "")


class Excerpt(Stored):
    """A passage of a source, in its own words."""

    text: str
    place: str = ""
    """Such as a page, a sheet and row, or the author of a linked message."""
    url: str | None = None
    weight: float = 0
    """How much it seems to matter. Where a prompt is short of room, the lightest go first."""
    version: str = ""
    """For a linked message, the ts of the last edit that it has followed."""
    rows: Rows | None = None


class Content(Stored):
    """The outcome of reading a source."""

    status: ReadStatus
    why: str | None = None
    """What was left out or went wrong, and what to do. It repeats none of the source's words."""
    excerpts: tuple[Excerpt, ...] = ()


EXCERPTS = TypeAdapter(tuple[Excerpt, ...])


@dataclass(frozen=True, slots=True)
class Source:
    """A source of one run. `id` is the number of the event that added it."""

    id: int
    ref: SourceRef
    message: str | None
    """The key of the reply that gave it, unless it came with the topic."""
    content: Content | None = None
    """None while it is being read."""
    read_at: int = 0
    is_late: bool = False
    """It was shared after the verdict that it is shown beside."""
    is_long: bool = False
    awaits_sifting: bool = False
    is_under_review: bool = False
    """It is itself what the panel is to judge."""


def addresses(text: str) -> list[str]:
    """List the web addresses in what someone typed, each once. Those in a block of code are left out."""
    return list(dict.fromkeys(found for _, found in address_spans(_CODE.sub(" ", text))))


def address_spans(text: str) -> list[tuple[int, str]]:
    """Find each address and where it starts, without the sentence's own marks at its end."""
    spans = []
    for found in _ADDRESS.finditer(text):
        address = found[0].rstrip(".,;:!?'*_~")
        for opening, closing in ("()", "[]"):
            unopened = max(address.count(closing) - address.count(opening), 0)
            address = address[: max(len(address) - unopened, len(address.rstrip(closing)))]
        spans.append((found.start(), address.rstrip(".,;:!?")))
    return spans


def link_to(url: str, *, trusted: bool = True) -> SourceRef:
    """Describe the source at an address."""
    host, path = url.partition("://")[2].partition("#")[0].partition("/")[0], _path(url)
    if PERMALINK.fullmatch(path):
        return SourceRef(kind="message", name="Slack thread", url=url, trusted=trusted)
    name = f"{host.removeprefix('www.')}{path}".rstrip("/")
    short = name if len(name) <= MAX_NAME else f"{name[: MAX_NAME // 2]}…{name[1 - MAX_NAME // 2 :]}"
    return SourceRef(kind="link", name=short, url=url, trusted=trusted)


def pasted_table(rows: Iterable[Iterable[str]]) -> SourceRef:
    """Describe cells that were pasted, and have been masked."""
    table = io.StringIO()
    csv.writer(table).writerows(rows)
    return SourceRef(kind="file", name="Pasted table", table=f"sep=,\n{table.getvalue()}")


def linked_message(url: str | None) -> str | None:
    """Return the key of the Slack message at an address."""
    link = PERMALINK.fullmatch(_path(url or ""))
    return f"{link[1]}/{link[2]}.{link[3]}" if link else None


def _path(url: str) -> str:
    return "/" + url.partition("://")[2].partition("#")[0].partition("/")[2].partition("?")[0]
