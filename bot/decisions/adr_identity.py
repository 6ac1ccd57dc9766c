"""Tells which decision on the log a record's file was imported as before.

A path is no proof: two projects may each be checked out at `/src`, and both count from 0001. So a file's
place only names the candidates, and their words decide. In doubt a file is a new record, which loses nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bot.calendar.dates import UNDATED
from bot.decisions.adr import NO_DECISION, Adr, name_of, number_of
from bot.discussion.spec import MAX_TOPIC
from bot.discussion.verdicts.results import MAX_DECISION
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.text.sentences import clip
from storage import decisions, preferences, runs

MOST_CANDIDATES = 20
SHARED_SENTENCES = 5
"""Fewer may come from a template."""
_SENTENCE_END = re.compile(r"[.!?]\s|。|\n\s*+(?:\n|(?=[-*#|]))|\n\n")
_PAGE = 500


@dataclass(frozen=True)
class Version:
    """A record as it was at one time, on the log or in a file."""

    title: str
    decision: str
    at: float | None
    text: str

    @classmethod
    def of(cls, adr: Adr) -> "Version":
        return cls(clip(adr.title, MAX_TOPIC), clip(adr.decision, MAX_DECISION), adr.at, adr.body)

    @cached_property
    def sentences(self) -> set[str]:
        found = (" ".join(re.findall(r"\w+", one)) for one in _SENTENCE_END.split(self.text))
        return {one for one in found if len(one) >= 20}

    def has_heading_of(self, other: "Version") -> bool:
        """Tell whether the titles are the same, and no dates differ."""
        return self.title == other.title and len({self.at, other.at} - {None, UNDATED}) < 2

    def has_decision_of(self, other: "Version") -> bool:
        return self.decision == other.decision and NO_DECISION not in self.decision

    def has_text_of(self, other: "Version") -> bool:
        """Tell whether most of this one's text is in the other."""
        if self.text == other.text:
            return True
        shared = len(self.sentences & other.sentences)
        return 2 * shared >= len(self.sentences) and (
            shared >= SHARED_SENTENCES or self.has_decision_of(other)
        )


@dataclass(frozen=True)
class Match:
    """How a file compares with a decision that it may be."""

    file: Path
    run_id: str
    has_path: bool
    has_place: bool
    """It had this path, or this number in this folder."""
    has_heading: bool
    has_decision: bool
    has_text: bool
    is_identical: bool

    @property
    def is_clear(self) -> bool:
        return self.has_heading and self.has_text

    @property
    def is_related(self) -> bool:
        return self.has_heading or self.has_decision or self.has_text

    def holds(self, kinship: int) -> bool:
        """`kinship` is how many more of the folder's files are clearly known than are clearly strangers."""
        if kinship < 0:
            return self.is_clear and self.is_identical
        if self.is_clear or (self.has_place and self.is_related):
            return True
        return kinship > 0 and (self.has_path or self.has_text)


@dataclass(frozen=True)
class Known:
    """What the log knows of the files of one import."""

    ids: dict[Path, str]
    last_at_path: dict[Path, str]
    """The decision that was last imported from each path, whether or not it is the same record."""


def recognise(snapshot: Snapshot, records: Mapping[Path, Adr]) -> Known:
    """Find the decision of each file that was imported before. No two files get the same one."""
    paths, last = defaultdict[str, list[Path]](list), dict[Path, str]()
    for key, run_id in preferences.every(snapshot.db, "imported").items():
        kind, _, path = key.partition(":")
        if kind.startswith("path"):
            paths[run_id].append(Path(path))
        if kind == "path":
            last[Path(path)] = run_id
    index = _index(snapshot, paths)
    matches, kinship = list[Match](), Counter[Path]()
    for file, adr in records.items():
        own = [*_matches(snapshot, file, Version.of(adr), index, paths)]
        placed = [one for one in own if one.has_place]
        if any(one.is_clear for one in own):
            kinship[file.parent] += 1
        elif placed and not any(one.is_related for one in placed):
            kinship[file.parent] -= 1
        matches += own
    holding = [one for one in matches if one.holds(kinship[one.file.parent])]
    holding.sort(key=lambda one: (not one.is_clear, not one.has_path, not one.is_identical, not one.has_text))
    exported = [(file, adr.id) for file, adr in records.items() if adr.id and is_on_log(snapshot, adr.id)]
    ids, taken = dict[Path, str](), set[str]()
    for file, run_id in (*exported, *((one.file, one.run_id) for one in holding)):
        if file not in ids and run_id not in taken:
            ids[file] = run_id
            taken.add(run_id)
    return Known(ids, last)


def last_imported(snapshot: Snapshot, file: Path) -> str | None:
    """Return the id of the decision that was last imported from this path."""
    found: str | None = preferences.get(snapshot.db, "imported", f"path:{file}")
    return found


def remember(tx: Transaction, file: Path, run_id: str) -> None:
    """Note a decision's path. One that had it before stays a candidate for it."""
    if (before := last_imported(tx, file)) != run_id:
        preferences.put(tx.db, "imported", f"path:{file}", run_id, "", tx.now)
        if before:
            preferences.put(tx.db, "imported", f"path-{before}:{file}", before, "", tx.now)


def is_on_log(snapshot: Snapshot, run_id: str) -> bool:
    return bool((row := runs.get(snapshot.db, run_id)) and row.decision)


def _places(file: Path) -> list[Hashable]:
    return [file, *([(file.parent, number)] if (number := number_of(file)) else [])]


def _index(snapshot: Snapshot, paths: Mapping[str, list[Path]]) -> dict[Hashable, list[str]]:
    """Map what a file may be known by to the decisions that had it."""
    index, ids = defaultdict[Hashable, list[str]](list), [*paths]
    for start in range(0, len(ids), _PAGE):
        for row in decisions.of_runs(snapshot.db, ids[start : start + _PAGE]):
            keys = {key for path in paths[row.run_id] for key in (*_places(path), name_of(path))}
            for key in (*keys, (row.topic, row.decision)):
                index[key].append(row.run_id)
    return index


def _matches(
    snapshot: Snapshot,
    file: Path,
    new: Version,
    index: Mapping[Hashable, list[str]],
    paths: Mapping[str, list[Path]],
) -> Iterator[Match]:
    placed = [run_id for key in _places(file) for run_id in index.get(key, ())[:MOST_CANDIDATES]]
    alike = (index.get(key, ())[:MOST_CANDIDATES] for key in (name_of(file), (new.title, new.decision)))
    for run_id in dict.fromkeys([*placed, *(one for ids in alike for one in ids)]):
        has_path, state = file in paths[run_id], snapshot.load(run_id)
        # A file that is still there beside this one has not been renamed to it.
        is_beside = not has_path and any(one.parent == file.parent and one.exists() for one in paths[run_id])
        if is_beside or not (state.recorded and state.is_imported):
            continue
        verdict = state.recorded.verdict
        old = Version(state.spec.topic, verdict.decision, state.recorded.at, verdict.document)
        yield Match(
            file,
            run_id,
            has_path,
            has_place=run_id in placed,
            has_heading=old.has_heading_of(new),
            has_decision=old.has_decision_of(new),
            has_text=old.has_text_of(new),
            is_identical=old.text == new.text,
        )
