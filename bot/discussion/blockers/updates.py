"""A standup's updates and blockers. Both only ever quote their author."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from bot.discussion import events as e
from bot.discussion.blockers.events import Blocker, UpdateRead, checksum
from bot.discussion.facts.state import Reply
from bot.discussion.spec import Person
from bot.discussion.state import State, World
from bot.text.passages import passages
from bot.text.sentences import clip

AT_ONCE = 4
_MOST_EDITED = 20
MAX_FROM_FILES = 16_000
GIVE_UP_SECONDS = 60
"""For so long after a reading has failed no other is tried, so that a digest never waits for a model."""
LINE = re.compile(r"^[^\S\n]*+((?:[•◦*-]|\d{1,2}[.)])[^\S\n]++)?+(\S[^\n]*+)", re.MULTILINE)
"""A line of an update: its bullet or number, and its words."""


@dataclass(frozen=True)
class Update:
    """All that one person wrote."""

    person: Person
    parts: tuple[tuple[str, str], ...]
    """Each message, or each field of the form. A field comes with its question."""
    late: bool

    @property
    def text(self) -> str:
        return "\n".join(text for _, text in self.parts)

    @property
    def with_questions(self) -> str:
        """A form's answer, such as “No”, means little without its question."""
        return "\n".join(f"{prompt} {text}".lstrip() for prompt, text in self.parts)


@dataclass(frozen=True)
class OpenBlocker:
    """A blocker with its words."""

    blocker: Blocker
    text: str
    waits_on: str = ""
    """A person's name, as it was written."""

    @classmethod
    def of(cls, blocker: Blocker, message: str) -> "OpenBlocker":
        text = blocker.words_in(message)
        return cls(blocker, text, message[slice(*blocker.waits_on)] if text and blocker.waits_on else "")

    @property
    def wording(self) -> tuple[str, ...]:
        """Its owner and words, whatever their case and punctuation."""
        return _wording(self.blocker.owner.id, self.text)

    @property
    def mark(self) -> str:
        """Unlike its id, this stays the same when the rest of its message is edited."""
        return mark_of(self.blocker.key, self.blocker.owner.id, self.text)

    def is_open_in(self, standup: State) -> bool:
        return bool(self.text) and standup.cleared.keys().isdisjoint((self.blocker.id, self.mark))


def mark_of(key: str, owner: str, sentence: str) -> str:
    """Return what a sentence of the message `key` is known by once it is cleared."""
    return f"{key}:{checksum(repr(_wording(owner, sentence)))}"


def reworded(before: str, after: str) -> dict[str, str]:
    """Map each sentence that an edit took away to the new one that is most like it, if one is."""
    old, new = (
        [line[2][a:b] for line in LINE.finditer(text) for a, b in passages(line[2], by_sentence=True)]
        for text in (before, after)
    )
    gone, came = [one for one in old if one not in new], [one for one in new if one not in old]
    pairs = [(_likeness(a, b), a, b) for a in gone[:_MOST_EDITED] for b in came[:_MOST_EDITED]]
    found: dict[str, str] = {}
    for likeness, a, b in sorted(pairs, reverse=True):
        if likeness and a not in found and b not in found.values():
            found[a] = b
    return found


def _likeness(before: str, after: str) -> float:
    """Return 0 for sentences that share neither most of their letters, nor a long word or an acronym."""
    ratio = SequenceMatcher(None, before.casefold(), after.casefold()).ratio()
    shared = {*re.findall(r"\w{2,}", before)} & {*re.findall(r"\w{2,}", after)}
    return ratio if ratio >= 0.6 or any(len(word) > 4 or word.isupper() for word in shared) else 0


def _wording(owner: str, sentence: str) -> tuple[str, ...]:
    return owner, *(re.findall(r"\w+", sentence.casefold()) or [sentence])


def updates(standup: State) -> list[Update]:
    """Return each person's update, in the order that they came."""
    return [
        Update(
            replies[0].message.author,
            tuple((_prompt(standup, r.message), _written(standup, r.message)) for r in replies),
            replies[0].seq > standup.collected > 0,
        )
        for replies in replies_by_author(standup).values()
    ]


def replies_by_author(standup: State) -> dict[str, list[Reply]]:
    """Group the messages that are part of an update."""
    grouped: dict[str, list[Reply]] = {}
    for reply in standup.replies.values():
        if reply.message.update and reply.message.text:
            grouped.setdefault(reply.message.author.id, []).append(reply)
    return grouped


def carried(standup: State, user: str | None = None) -> list[OpenBlocker]:
    """Return the blockers that came from earlier standups, less those that were cleared by hand."""
    found = (OpenBlocker.of(one.blocker, one.text) for one in standup.carried.values())
    return [one for one in found if one.is_open_in(standup) and user in (None, one.blocker.owner.id)]


def cleared_since(standup: State, reply: Reply) -> list[OpenBlocker]:
    """Return the carried blockers that a message's writer still had then, and that someone has cleared."""
    own = (one for one in standup.carried.values() if one.blocker.owner.id == reply.message.author.id)
    found = (OpenBlocker.of(one.blocker, one.text) for one in own)
    return [one for one in found if one.text and standup.cleared.get(one.mark, 0) >= reply.sent]


def blockers(standup: State) -> list[OpenBlocker]:
    """Return the blockers that are open after this standup's updates, the oldest first, each once."""
    found = mentions(standup)
    ids = {one.blocker.id for one in found}
    first: dict[tuple[str, ...], OpenBlocker] = {}
    for one in (one for one in found if one.blocker.repeats not in ids):
        first.setdefault(one.wording, one)
    return list(first.values())


def mentions(standup: State) -> list[OpenBlocker]:
    """Return every sentence that tells of an open blocker, the oldest first."""
    authors = replies_by_author(standup)
    readings = [reading for user, reading in standup.update_readings.items() if user in authors]
    settled = {blocker for reading in readings for blocker in reading.settled}
    found = [one for one in carried(standup) if one.blocker.id not in settled]
    found += [
        one for one in written(standup) if one.is_open_in(standup) and not _is_outdated(standup, one.blocker)
    ]
    return sorted(found, key=lambda one: one.blocker.since)


def _is_outdated(standup: State, said: Blocker) -> bool:
    """It says again what was cleared before the update had been read."""
    if not said.repeats:
        return False
    return any(one.blocker.id == said.repeats for one in cleared_since(standup, standup.replies[said.key]))


def written(standup: State) -> list[OpenBlocker]:
    """Return the blockers that were found in this standup's own updates, cleared or not."""
    found = (one for reading in standup.update_readings.values() for one in reading.found)
    return [
        OpenBlocker.of(one, reply.message.text)
        for one in found
        if (reply := standup.replies.get(one.key)) and reply.message.update
    ]


def version(standup: State, user: str) -> int:
    """Return a number that changes with all that a reading of this person's update depends on."""
    return _version(standup, user, replies_by_author(standup).get(user, []))


def _version(standup: State, user: str, replies: list[Reply]) -> int:
    texts = [reply.message.text for reply in replies]
    known = [key for key, one in standup.carried.items() if one.blocker.owner.id == user]
    return checksum(repr((texts, known)))


def unread(standup: State) -> list[str]:
    """List those whose update, as it now stands, has not been read for blockers."""
    if not (standup.collects and standup.collected) or standup.status == "cancelled":
        return []
    versions = {user: reading.version for user, reading in standup.update_readings.items()}
    authors = replies_by_author(standup).items()
    return [user for user, replies in authors if versions.get(user) != _version(standup, user, replies)]


def reading_events(standup: State, world: World) -> list[e.Event]:
    """Start reading updates for blockers. Where no model can be asked, nothing is guessed."""
    busy = {call.user for call in standup.calls.values() if call.kind == "blockers"}
    waiting = [user for user in unread(standup) if user not in busy]
    if world.day_cap or world.now < standup.reading_failed_at + GIVE_UP_SECONDS:
        return [UpdateRead(user=user, version=version(standup, user), failed=True) for user in waiting]
    return [e.AnswerReadStarted(kind="blockers", user=user) for user in waiting[: AT_ONCE - len(busy)]]


def is_digest_ready(standup: State) -> bool:
    """Tell whether a standup by direct message has got as far as its one message in the channel."""
    is_read = standup.collected and not unread(standup)
    return bool(standup.thread_ts or standup.round or (is_read and standup.status != "cancelled"))


def _prompt(standup: State, message: e.Message) -> str:
    """The form of a standup that asks nothing has one field, whose label is no question."""
    return message.prompt if standup.spec.standup and message.prompt in standup.spec.standup.prompts else ""


def _written(standup: State, message: e.Message) -> str:
    """An update that is only a file, such as a snippet, is that file's words."""
    read = (s.content for s in standup.sources.values() if message.is_wordless and s.message == message.key)
    words = "\n".join(one.text for content in read if content for one in content.excerpts)
    return clip(words, MAX_FROM_FILES) or message.text
