"""Imports a folder of decision records. A file that was imported before updates its decision."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bot.config.config import Config
from bot.debates import starts
from bot.debates.followups import replace_earlier
from bot.debates.starts import Request
from bot.decisions.adr import Adr, read_adr
from bot.decisions.recording import complete, operator
from bot.discussion import events as e
from bot.discussion.spec import MAX_TOPIC
from bot.discussion.state import State
from bot.discussion.verdicts.harvest import MAX_PROSE
from bot.discussion.verdicts.results import MAX_DECISION
from bot.discussion.verdicts.verdict import Verdict
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from bot.text.files import read_text
from bot.text.masking import mask
from bot.text.sentences import clip
from storage import preferences, runs

MAX_FILES = 5000
_MARKDOWN = (".md", ".markdown", ".mdx", ".txt")
_NUMBER = re.compile(r"(?:adr[-_ ]?)?(\d{1,5})(?!\d|-\d\d-\d\d)", re.IGNORECASE)


@dataclass
class ImportReport:
    """What an import did. `skipped` and `notes` have a reason for each file's path."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)


def read_folder(path: Path, report: ImportReport) -> dict[Path, Adr]:
    """Read a file, or each file in and under a folder. Those that are no record go into the report."""
    root = path.expanduser().resolve()
    if not root.exists():
        raise Refusal(f"There is no folder or file `{path}`. Check the path.")
    found = {}
    for count, file in enumerate(_files(root) if root.is_dir() else [root]):
        if count >= MAX_FILES:
            raise Refusal(f"`{path}` holds over {MAX_FILES:,} files. Name the folder that has the records.")
        try:
            if file.suffix.lower() not in _MARKDOWN:
                raise Refusal("It is not Markdown.")
            if "template" in re.split(r"[\W_]", file.stem.lower()) and not _number(file):
                raise Refusal("It is a template.")
            found[file] = read_adr(mask(read_text(file)))
        except Refusal as refusal:
            report.skipped[str(file)] = str(refusal)
    return found


def store(tx: Transaction, records: Mapping[Path, Adr], config: Config, report: ImportReport) -> None:
    """Add or update a decision for each record, and then link those that replace one another."""
    numbers = Counter((file.parent, _number(file)) for file in records)
    ids: dict[Path, str] = {}
    for file, adr in records.items():
        # A file is known again after it is renamed, edited or moved, though not after all three.
        names = [f"path:{file}", f"text:{file.name}/{adr.title}/{adr.at}"]
        names += (
            [f"number:{file.parent}/{n}"] if (n := _number(file)) and numbers[file.parent, n] == 1 else []
        )
        earlier = [adr.id, *(preferences.get(tx.db, "imported", name) for name in names)]
        known = next(
            (one for one in earlier if one and one not in ids.values() and _is_on_log(tx, one)), None
        )
        ids[file] = (_update(tx, tx.load(known), adr, report) if known else _add(tx, adr, config, report)).id
        for name in names:
            preferences.put(tx.db, "imported", name, ids[file], "", tx.now)
        if adr.at is None:
            report.notes[str(file)] = "It has no date, so it has that of its first import."
    for file, adr in records.items():
        for target, is_later in (
            *((t, True) for t in adr.superseded_by),
            *((t, False) for t in adr.supersedes),
        ):
            if (other := _target(file, target, ids)) is None:
                report.notes[str(file)] = f"The record that it links to, {target}, is not among these."
            elif other != file:
                old, new = (file, other) if is_later else (other, file)
                replace_earlier(tx, tx.load(ids[new]), tx.load(ids[old]), None)
    for state in (tx.load(ids[file]) for file, adr in records.items() if adr.standing == "superseded"):
        if state.is_imported and not state.verdicts[-1].superseded:
            tx.append(state, e.Superseded(by_run="", decision=""))


def _is_on_log(tx: Transaction, run_id: str) -> bool:
    return bool((row := runs.get(tx.db, run_id)) and row.decision)


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in ("node_modules", "__MACOSX"):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _files(path)
        elif path.is_file():
            yield path


def _number(file: Path) -> str:
    """A record may be a README in a folder that has its number."""
    name = file.parent.name if file.stem.lower() in ("readme", "index") else file.name
    return str(int(found[1])) if (found := _NUMBER.match(name)) else ""


def _target(file: Path, target: str, files: Mapping[Path, str]) -> Path | None:
    number = _number(Path(target))
    nearest_first = sorted(files, key=lambda other: other.parent != file.parent)
    by_name = (other for other in nearest_first if other.name.lower() == target.lower())
    return next(by_name, None) or next(
        (one for one in nearest_first if number and _number(one) == number), None
    )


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
    return e.Recorded(verdict=verdict, by=None if adr.standing == "recommended" else by, at=adr.at)


def _add(tx: Transaction, adr: Adr, config: Config, report: ImportReport) -> State:
    spec = starts.default_spec(tx, Request(""), config)
    spec = spec.model_copy(update={"topic": clip(adr.title, MAX_TOPIC), "is_record": True, "decider": None})
    is_free = adr.id and runs.get(tx.db, adr.id) is None
    state = tx.create(e.Queued(spec=spec), run_id=adr.id if is_free else None)
    tx.append(state, _recorded(adr))
    complete(tx, state)
    report.added += 1
    return state


def _update(tx: Transaction, state: State, adr: Adr, report: ImportReport) -> State:
    """A decision that was made here, exported and handed back is left as it is."""
    recorded, topic = _recorded(adr), clip(adr.title, MAX_TOPIC)
    if not state.is_imported or (recorded, topic) == (state.recorded, state.spec.topic):
        report.unchanged += 1
        return state
    was_superseded = bool(state.recorded and state.verdicts[-1].superseded and adr.standing == "superseded")
    # The file may not know that a decision made here has replaced it.
    by_ours = state.superseded_by and not tx.load(state.superseded_by).is_imported
    tx.append(
        state, e.Reimported(topic=topic, recorded=recorded, is_superseded=was_superseded or bool(by_ours))
    )
    runs.change(tx.db, state.id, topic=topic)
    report.updated += 1
    return state
