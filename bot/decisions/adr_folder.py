"""Writes decisions into a folder, a Markdown file each, in a form that `adr.py` reads back."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from bot.calendar.dates import is_undated, utc_day
from bot.decisions import phrases
from bot.decisions.adr import Adr, read_adr
from bot.decisions.adr_identity import MOST_CANDIDATES, Version
from bot.decisions.export import escaped, printable, quotations
from bot.decisions.importing import MARKDOWN, files_in
from bot.decisions.records import DecisionJson
from bot.discussion.verdicts import standing
from bot.discussion.verdicts.verdict import lists, paragraphs
from bot.errors import Refusal
from bot.text.files import read_text
from bot.text.masking import mask

_CHECKSUM = re.compile(r'^checksum: "(\w+)"\n', re.MULTILINE)
_STATUSES = {"decided": "accepted", "recommended": "proposed", "superseded": "superseded"}


def is_fit_to_commit(record: DecisionJson) -> bool:
    """Tell whether people made a decision, and everyone in the workspace may read it."""
    return bool(record["public"] and record["by_name"])


def write_folder(records: Sequence[DecisionJson], folder: Path) -> list[str]:
    """Write each decision, under the name that it has there already. Return the files that were left alone.

    Those are the ones that may have been edited since Moot wrote them.
    """
    folder.mkdir(parents=True, exist_ok=True)
    found = _records_in(folder)
    # A record that was imported from this folder stays as its authors have it.
    originals = _originals(records, {name: adr for name, adr in found.items() if not adr.id})
    names = {adr.id: name for name, adr in found.items() if adr.id} | originals
    for record in records:
        slug = "-".join(re.findall(r"[^\W_]+", record["topic"].lower()))[:50].rstrip("-") or "decision"
        name = f"{record['number']:04}-{slug}"
        names.setdefault(
            record["id"], f"{name}-{record['id']}.md" if (folder / f"{name}.md").exists() else f"{name}.md"
        )
    edited = []
    for record in (one for one in records if one["id"] not in originals):
        file, text = folder / names[record["id"]], printable(_file(record, names))
        if file.exists() and _is_edited(file, text):
            edited.append(names[record["id"]])
        else:
            signed = text.replace("\n---\n", f'\nchecksum: "{_checksum(text)}"\n---\n', 1)
            file.write_text(signed, encoding="utf-8", newline="\n")
    return edited


def _checksum(text: str) -> str:
    return sha256(text.strip().encode()).hexdigest()[:16]


def _is_edited(file: Path, new: str) -> bool:
    """A file with no checksum counts as edited, unless it says just what would be written."""
    try:
        text = read_text(file)
    except Refusal:
        return True
    given = _CHECKSUM.search(text)
    return _checksum(_CHECKSUM.sub("", text, 1)) not in (given and given[1], _checksum(new))


def _records_in(folder: Path) -> dict[str, Adr]:
    """Read the folder's records, by their paths in it."""
    found = {}
    for file in (one for one in files_in(folder) if one.suffix.lower() in MARKDOWN):
        with suppress(Refusal):
            found[file.relative_to(folder).as_posix()] = read_adr(mask(read_text(file)), file)
    return found


def _originals(records: Sequence[DecisionJson], files: Mapping[str, Adr]) -> dict[str, str]:
    """Map imported decisions to the files that they came from, which may have been edited since."""
    versions, index = (
        {name: Version.of(adr) for name, adr in files.items()},
        defaultdict[str, list[str]](list),
    )
    for name, version in versions.items():
        for key in {version.text, version.title, version.decision}:
            index[key].append(name)
    pairs = []
    for record in (one for one in records if one.get("document")):
        at = datetime.fromisoformat(record["decided_at"]).timestamp()
        old = Version(record["topic"], record["decision"], at, record["document"])
        for name in {n for key in (old.text, old.title, old.decision) for n in index[key][:MOST_CANDIDATES]}:
            new = versions[name]
            if old.has_text_of(new) or (old.title, old.at) == (new.title, new.at):
                pairs.append((old.text != new.text, not old.has_heading_of(new), record["id"], name))
    found = dict[str, str]()
    for *_, run_id, name in sorted(pairs):
        if run_id not in found and name in versions:
            found[run_id] = name
            del versions[name]
    return found


def _file(record: DecisionJson, names: Mapping[str, str]) -> str:
    is_imported = bool(record.get("document"))
    own_status = record["status"] if record["standing"] != "superseded" else ""
    later, earlier = (
        names.get(record["superseded_by"] or "?"),
        [names[i] for i in record["supersedes"] if i in names],
    )
    front = {
        "id": record["id"],
        "title": record["topic"],
        "decision": record["decision"],
        "status": own_status or _STATUSES[record["standing"]],
        "date": "" if is_undated(record["decided_at"]) else record["decided_at"],
        "decision-makers": record["by_name"],
        "supersedes": ", ".join(earlier),
        "superseded-by": later,
        "imported": is_imported,
    }
    # JSON's strings are YAML's too.
    rows = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in front.items() if value]
    body = record["document"] if is_imported else _body(record, earlier, later)
    return "\n".join(["---", *rows, "---", "", body, ""])


def _body(record: DecisionJson, earlier: Sequence[str], later: str | None) -> str:
    cited = phrases.rests_on(record["rests_on"], record["facts"])
    links = [f"Supersedes [{name}]({name})" for name in earlier]
    links += [f"Superseded by [{later}]({later})"] if later else []
    links += [f"Thread: <{record['link']}>"] if record["link"] else []
    # Every file has the same headings, whatever was decided.
    listed = lists({**record, "decision": None})
    listed |= {"Dissent": phrases.dissent(record), "Next steps": phrases.steps(record)}
    parts = [f"# {escaped(record['topic'])}", "## Decision", escaped(record["decision"])]
    for heading, text in {
        "Why": record["why"],
        "Detail": record["reasoning"] if record["reasoning"] != record["why"] else "",
        **paragraphs(record),
        # The file is to be the same wherever it is written.
        "Review": phrases.review(record, utc_day),
        "Doubt": standing.doubts(record),
    }.items():
        parts += [f"## {heading}", escaped(text)] if text else []
    parts += quotations("## Rests on", cited)
    for heading, items in listed.items():
        parts += [f"## {heading}", "\n".join(f"- {escaped(item)}" for item in items)] if items else []
    return "\n\n".join([*parts, *(["## Links", "\n".join(f"- {row}" for row in links)] if links else [])])
