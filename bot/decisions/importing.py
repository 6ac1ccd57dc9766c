"""Imports a folder of decision records. A file that was imported before updates its decision."""

import asyncio
import os
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bot.calendar.dates import UNDATED
from bot.config.config import Config
from bot.debates import starts
from bot.debates.followups import replace_earlier
from bot.debates.starts import Request
from bot.decisions import adr_identity
from bot.decisions.adr import Adr, name_of, number_of, read_adr
from bot.decisions.adr_dates import day_comes_first
from bot.decisions.adr_identity import Known
from bot.decisions.recording import complete, operator
from bot.discussion import events as e
from bot.discussion.spec import MAX_TOPIC
from bot.discussion.state import State
from bot.discussion.verdicts.harvest import MAX_PROSE
from bot.discussion.verdicts.results import MAX_DECISION
from bot.discussion.verdicts.verdict import Verdict
from bot.errors import Refusal
from bot.eventlog.log import EventLog
from bot.eventlog.transaction import Transaction
from bot.text.files import read_text
from bot.text.masking import mask
from bot.text.sentences import clip
from storage import runs

MAX_FILES = 10_000
PIECE_SECONDS = 0.25
"""An import commits after so long, to let other writers in."""
PAUSE_SECONDS = 0.12
"""SQLite has no queue for its lock. A writer that has waited long looks every 0.1 s."""
MARKDOWN = (".md", ".markdown", ".mdx", ".txt")

Step = Callable[[Transaction], None]


@dataclass
class ImportReport:
    """What an import did. `skipped` and `notes` have a reason for each file's path."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)

    def note(self, file: Path, *texts: str) -> None:
        for text in texts:
            self.notes[str(file)] = f"{self.notes.get(str(file), '')} {text}".lstrip()


def read_folder(path: Path, report: ImportReport) -> dict[Path, Adr]:
    """Read a file, or each file in and under a folder. Those that are no record go into the report."""
    root = path.expanduser().resolve()
    if not root.exists():
        raise Refusal(f"There is no folder or file `{path}`. Check the path.")
    texts, found = dict[Path, str](), dict[Path, Adr]()
    for count, file in enumerate(files_in(root) if root.is_dir() else [root]):
        if count >= MAX_FILES:
            raise Refusal(f"`{path}` holds over {MAX_FILES:,} files. Name the folder that has the records.")
        try:
            if file.suffix.lower() not in MARKDOWN:
                raise Refusal("It is not Markdown.")
            texts[file] = mask(read_text(file))
        except Refusal as refusal:
            report.skipped[str(file)] = str(refusal)
    day_first = day_comes_first(texts.values())
    for file, text in texts.items():
        try:
            found[file] = read_adr(text, file, day_first)
            report.note(file, *found[file].notes)
        except Refusal as refusal:
            report.skipped[str(file)] = str(refusal)
    return found


def files_in(folder: Path) -> Iterator[Path]:
    """Yield the files in and under a folder, but for hidden ones."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in ("node_modules", "__MACOSX"):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from files_in(path)
        elif path.is_file():
            yield path


async def store(log: EventLog, records: Mapping[Path, Adr], config: Config, report: ImportReport) -> None:
    """Add or update a decision for each record, and then link those that replace one another.

    It commits in pieces. If it is cut short, importing again finishes it.
    """
    known = await log.read(partial(adr_identity.recognise, records=records))
    steps = deque(_Import(records, known, config, report).steps())

    def piece(tx: Transaction) -> None:
        until = time.monotonic() + PIECE_SECONDS
        steps.popleft()(tx)
        while steps and time.monotonic() < until:
            steps.popleft()(tx)

    while steps:
        await log.write(piece)
        await asyncio.sleep(PAUSE_SECONDS if steps else 0)


class _Import:
    """The writes of one import."""

    def __init__(
        self, records: Mapping[Path, Adr], known: Known, config: Config, report: ImportReport
    ) -> None:
        self._records, self._config, self._report = records, config, report
        self._ids, self._last_at_path = dict(known.ids), known.last_at_path
        self._files = {run_id: file for file, run_id in known.ids.items()}
        self._links = dict.fromkeys(_links(records, report))

    def steps(self) -> Iterator[Step]:
        yield from (partial(self._store, file) for file in self._records)
        yield from (partial(self._link, old, new) for old, new in self._links)
        retired = (file for file, adr in self._records.items() if adr.standing == "superseded")
        yield from (partial(self._retire, file) for file in retired)

    def _store(self, file: Path, tx: Transaction) -> None:
        run_id, last = self._ids.get(file), adr_identity.last_imported(tx, file)
        if last != self._last_at_path.get(file):
            run_id = run_id or last  # Another import has just added it.
        if run_id and adr_identity.is_on_log(tx, run_id):
            self._update(tx, file, tx.load(run_id))
        else:
            run_id = self._add(tx, self._records[file]).id
            if last and last not in self._files:
                self._report.note(file, "Another record was imported from this path before. Both are kept.")
        self._ids[file] = run_id
        adr_identity.remember(tx, file, run_id)

    def _add(self, tx: Transaction, adr: Adr) -> State:
        spec = starts.default_spec(tx, Request(""), self._config)
        spec = spec.model_copy(
            update={"topic": clip(adr.title, MAX_TOPIC), "is_record": True, "decider": None}
        )
        is_free = adr.id and runs.get(tx.db, adr.id) is None
        state = tx.create(e.Queued(spec=spec), run_id=adr.id if is_free else None)
        tx.append(state, _recorded(adr))
        complete(tx, state)
        self._report.added += 1
        return state

    def _update(self, tx: Transaction, file: Path, state: State) -> None:
        """A decision that was made here, exported and handed back is left as it is."""
        adr = self._records[file]
        recorded, topic = _recorded(adr), clip(adr.title, MAX_TOPIC)
        is_superseded = state.verdicts[-1].superseded and self._stays_superseded(tx, file, state)
        replaced = (one for one in state.supersedes if one in self._files)
        unlinked = tuple(one for one in replaced if (self._files[one], file) not in self._links)
        was = (state.recorded, state.spec.topic, state.verdicts[-1].superseded, ())
        if not state.is_imported or (recorded, topic, is_superseded, unlinked) == was:
            self._report.unchanged += 1
            return
        tx.append(
            state,
            e.Reimported(topic=topic, recorded=recorded, is_superseded=is_superseded, unlinked=unlinked),
        )
        runs.change(tx.db, state.id, topic=topic)
        self._report.updated += 1

    def _stays_superseded(self, tx: Transaction, file: Path, state: State) -> bool:
        adr, successor = self._records[file], state.superseded_by
        if successor is None:
            return adr.standing == "superseded"
        # The file may not know that a decision made here has replaced it.
        if not tx.load(successor).is_imported:
            return True
        if successor in self._files:
            return (file, self._files[successor]) in self._links
        return adr.standing == "superseded" or adr.status == state.verdicts[-1].verdict.status

    def _link(self, old: Path, new: Path, tx: Transaction) -> None:
        earlier, later = tx.load(self._ids[old]), tx.load(self._ids[new])
        if later.removed:
            return
        replace_earlier(tx, later, earlier, None)
        if earlier.is_imported and not earlier.superseded_by:
            tx.append(earlier, e.Superseded(by_run=later.id, decision=""))

    def _retire(self, file: Path, tx: Transaction) -> None:
        if (state := tx.load(self._ids[file])).is_imported and not state.verdicts[-1].superseded:
            tx.append(state, e.Superseded(by_run="", decision=""))


def _links(records: Mapping[Path, Adr], report: ImportReport) -> Iterator[tuple[Path, Path]]:
    """Yield each record that was replaced, with the one that replaced it."""
    find = _finder(records)
    for file, adr in records.items():
        for target in (*adr.superseded_by, *adr.supersedes):
            if (other := find(file, target)) is None:
                report.note(file, f"The record that it links to, {target}, is not clearly among these.")
            elif other != file:
                old, new = (file, other) if target in adr.superseded_by else (other, file)
                if records[new].took_effect:
                    yield old, new
                else:
                    report.note(new, f"It has not been accepted, so it does not supersede {old.name}.")


def _finder(files: Iterable[Path]) -> Callable[[Path, str], Path | None]:
    """Return a function that finds the file which a link means: by its path, its name, or its number."""
    index = defaultdict[tuple[Path | None, str], list[Path]](list)
    for file in files:
        for key in filter(None, (str(file), name_of(file).lower(), number_of(file))):
            index[file.parent, key].append(file)
            index[None, key].append(file)

    def find(file: Path, target: str) -> Path | None:
        keys = (
            os.path.normpath(file.parent / target),
            name_of(Path(target)).lower(),
            number_of(Path(target)),
        )
        found = (index.get((folder, key)) for key in keys for folder in (file.parent, None))
        nearest = next(filter(None, found), [])
        return nearest[0] if len(nearest) == 1 else None

    return find


def _recorded(adr: Adr) -> e.Recorded:
    by = operator(adr.by or "the team")
    verdict = Verdict(
        decision=clip(adr.decision, MAX_DECISION),
        source="person",
        decided_by=by.id,
        reasoning=clip(adr.why, MAX_PROSE),
        summary=clip(adr.context, MAX_PROSE),
        status=adr.status,
        document=adr.body,
    )
    return e.Recorded(verdict=verdict, by=None if adr.standing == "recommended" else by, at=adr.at or UNDATED)
