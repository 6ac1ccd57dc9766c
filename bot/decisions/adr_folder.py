"""Writes decisions into a folder, a Markdown file each, in a form that `adr.py` reads back."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from bot.calendar.dates import utc_day
from bot.decisions import phrases
from bot.decisions.adr import read_adr
from bot.decisions.export import escaped, printable, quotations
from bot.decisions.records import DecisionJson
from bot.discussion.verdicts.verdict import lists, paragraphs
from bot.errors import Refusal
from bot.text.files import read_text
from bot.text.masking import mask

_STATUSES = {"decided": "accepted", "recommended": "proposed", "superseded": "superseded"}


def is_fit_to_commit(record: DecisionJson) -> bool:
    """Tell whether people made a decision, and everyone in the workspace may read it."""
    return bool(record["public"] and record["by_name"])


def write_folder(records: Sequence[DecisionJson], folder: Path) -> None:
    """Write each decision. One that has a file there already keeps that file's name."""
    folder.mkdir(parents=True, exist_ok=True)
    names, originals = _known(folder)
    # A record that was imported from this folder stays as its authors wrote it.
    kept = {one["id"]: originals[text] for one in records if (text := one.get("document", "")) in originals}
    names |= kept
    for record in records:
        slug = "-".join(re.findall(r"[^\W_]+", record["topic"].lower()))[:50].rstrip("-") or "decision"
        name = f"{record['number']:04}-{slug}"
        names.setdefault(
            record["id"], f"{name}-{record['id']}.md" if (folder / f"{name}.md").exists() else f"{name}.md"
        )
    for record in (one for one in records if one["id"] not in kept):
        (folder / names[record["id"]]).write_text(
            printable(_file(record, names)), encoding="utf-8", newline="\n"
        )


def _known(folder: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Return the names of Moot's own files by id, and those of other records by their text."""
    names, originals = dict[str, str](), dict[str, str]()
    for file in folder.glob("*.md"):
        with suppress(Refusal):
            adr = read_adr(mask(read_text(file)))
            (names if adr.id else originals)[adr.id or adr.body] = file.name
    return names, originals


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
        "date": record["decided_at"],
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
    }.items():
        parts += [f"## {heading}", escaped(text)] if text else []
    parts += quotations("## Rests on", cited)
    for heading, items in listed.items():
        parts += [f"## {heading}", "\n".join(f"- {escaped(item)}" for item in items)] if items else []
    return "\n\n".join([*parts, *(["## Links", "\n".join(f"- {row}" for row in links)] if links else [])])
