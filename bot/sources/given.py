"""What a caller hands in with `--attach`: an address, or a file's name and bytes."""

import re
from dataclasses import dataclass
from pathlib import Path

from bot.discussion.facts.sources import MAX_IN_MESSAGE, Content, SourceRef
from bot.discussion.usage import Usage
from bot.errors import BadField, Refusal
from bot.sources.document import MAX_BYTES, Download
from bot.text.files import read_bytes

Attachment = str | Download

_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)


@dataclass(frozen=True)
class ReadFile:
    """A file that was handed in. It is read before its run is stored, so that its bytes never are."""

    ref: SourceRef
    content: Content
    model: str
    usage: Usage
    """What it took to look at an image."""


def is_address(given: str) -> bool:
    return bool(_ADDRESS.fullmatch(given.strip()))


def attachment(given: str | Path) -> Attachment:
    """Load a file of this machine, or pass an address on."""
    if isinstance(given, str) and is_address(given):
        return given.strip()
    try:
        path = Path(given).expanduser()
        return Download(read_bytes(path, MAX_BYTES), path.name)
    except (Refusal, RuntimeError) as error:
        raise BadField("attach", str(error)) from None


def check_count(attachments: int) -> None:
    if attachments > MAX_IN_MESSAGE:
        raise BadField("attach", f"{attachments} sources were given, and the limit is {MAX_IN_MESSAGE}.")
