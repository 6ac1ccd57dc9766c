"""A blocker: a sentence of someone's update, which a model pointed at. This has its records and events."""

from typing import Literal
from zlib import crc32

from bot.discussion.spec import Person
from bot.discussion.stored import Kept, Original, Stored


def checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


class Blocker(Stored):
    """Where a blocker's words are. They are never copied, so they go when their message does."""

    key: Kept
    start: int
    end: int
    checksum: int
    """Of the message as it was read. After an edit, `start` and `end` mean nothing."""
    owner: Person
    since: float
    repeats: Kept = ""
    """The id of an earlier blocker that it says again, often in words that mean little without that one."""
    waits_on: tuple[int, int] | None = None
    """Where its message names the person whom it waits on."""

    @property
    def id(self) -> str:
        return f"{self.key}:{self.checksum}:{self.start}"

    def words_in(self, text: str) -> str:
        return text[self.start : self.end] if checksum(text) == self.checksum else ""


class UpdateRead(Stored):
    """One person's update was read for blockers. It replaces any earlier reading of theirs."""

    type: Literal["update_read"] = "update_read"
    call: int = 0
    user: Kept
    version: int
    """Tells whether the update, or the list of their open blockers, has changed since."""
    found: tuple[Blocker, ...] = ()
    settled: tuple[Kept, ...] = ()
    """The ids of carried blockers that it clears."""
    failed: bool = False


class BlockerCarried(Stored):
    """A blocker was still open after the standup before."""

    type: Literal["blocker_carried"] = "blocker_carried"
    blocker: Blocker
    key: Kept
    text: Original = ""
    """Its whole message, which an earlier run stores."""


class BlockerCleared(Stored):
    """Someone cleared a blocker, here or in an earlier standup."""

    type: Literal["blocker_cleared"] = "blocker_cleared"
    blocker: Kept
    """Its id, or its `OpenBlocker.mark`."""


class BlockerReworded(Stored):
    """An edit put a like sentence in a blocker's place. Both are given by `OpenBlocker.mark`."""

    type: Literal["blocker_reworded"] = "blocker_reworded"
    before: Kept
    after: Kept


class Nudged(Stored):
    """A blocker's owner had it sent to someone who may be able to clear it."""

    type: Literal["nudged"] = "nudged"
    blocker: Kept
    """Its first `OpenBlocker.mark`."""
    by: Person
    to: Person


class NudgeDone(Stored):
    """Someone who was nudged said that the blocker is out of the way."""

    type: Literal["nudge_done"] = "nudge_done"
    blocker: Kept
    by: Person


BlockerEvent = UpdateRead | BlockerCarried | BlockerCleared | BlockerReworded | Nudged | NudgeDone
