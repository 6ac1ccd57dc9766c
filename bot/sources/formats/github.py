"""Lays out what GitHub's API gave for an issue or a pull request."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from bot.sources.document import WIDTH, Block, Layout, Paragraph
from bot.sources.formats.text import read_text
from bot.text.masking import mask

MEDIA_TYPE = "application/vnd.moot.github+json"

Json = dict[str, Any]

_PASSED = ("success", "neutral", "skipped")
_CLOSED = {"not_planned": " as not planned", "duplicate": " as a duplicate", "completed": " as completed"}
_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)")
_CODE_OR_REMARK = re.compile(r"(```(?:[^`]|`(?!``))*+```|`[^`\n]*+`)|<!--.*?(?:-->|\Z)", re.DOTALL)


def read_item(data: bytes) -> Layout:
    """The diff comes last, since it may be long and says least of how things stand."""
    found = json.loads(data)
    item, files = found["item"], found.get("files") or []
    layout = Layout([Paragraph(_state(item), "state"), *_said(item, "description")], found["lacks"])
    if "head" in item:
        layout.blocks.append(Paragraph(_checks(found), "checks"))
    layout.blocks += _reviews(found.get("reviews") or [])
    for one in found.get("line_comments") or ():
        layout.blocks += _said(one, f"comment by {_author(one)} on {_line(one)}")
    for one in found["comments"] or ():
        layout.blocks += _said(one, f"comment by {_author(one)}")
    layout.blocks.append(Paragraph(" ".join(map(_change, files)), "files changed"))
    for one in files:
        layout.blocks += _diff(one)
        if "patch" not in one and (one["additions"] or one["deletions"]):
            layout.left_out.add("diffs that GitHub finds too large")
    return layout


def _state(item: Json) -> str:
    if item.get("merged") or item.get("merged_at"):
        state = "was merged" + (f" into {item['base']['ref']}" if "base" in item else "")
    elif item["state"] == "closed":
        how = " without being merged" if "head" in item else _CLOSED.get(item.get("state_reason") or "", "")
        state = f"was closed{how}"
    else:
        state = "is a draft" if item.get("draft") else "is open"
    day = (item.get("merged_at") or item.get("closed_at") or "")[:10] * (item["state"] == "closed")
    conflict = " It has conflicts." * (item["state"] == "open" and item.get("mergeable") is False)
    labels = ", ".join(label["name"] for label in item.get("labels", ()))
    told = f"“{item['title']}”, by {_author(item)}, {state}{day and f' on {day}'}.{conflict}"
    return told + (labels and f" Labels: {labels}.")


def _checks(found: Json) -> str:
    """Count every check of each workflow's latest run. An earlier run's checks stay on the commit."""
    runs = sorted(found.get("runs") or (), key=lambda run: run.get("id", 0))
    latest = {(run.get("workflow_id", run["name"]), run.get("event")): run for run in runs}.values()
    suites = {run["check_suite_id"]: run for run in runs if "check_suite_id" in run}
    outcomes = [(one["context"], one["state"]) for one in found["statuses"] or ()]
    for one in found["checks"] or ():
        run = suites.get((one.get("check_suite") or {}).get("id"))
        if run is None or run in latest:
            outcomes.append((f"{_workflow(run)} / {one['name']}" if run else one["name"], _outcome(one)))
    unknown = "Commit statuses are unknown." * (found["statuses"] is None)
    if found["checks"] is None:
        outcomes += [(_workflow(run), _outcome(run)) for run in latest]
        is_partly_known = found["runs"] is not None
        unknown += f" Checks {'outside GitHub Actions ' * is_partly_known}are unknown, and may have failed."
    counts = ", ".join(f"{times} {outcome}" for outcome, times in Counter(o for _, o in outcomes).items())
    others = [f"{name}: {outcome}." for name, outcome in outcomes if outcome not in _PASSED]
    summary = f"{'Known checks' if unknown else 'Checks'}: {counts}." * bool(counts)
    return " ".join([summary, unknown, *others]).strip() or "No checks have run on its last commit."


def _workflow(run: Json) -> str:
    return f"{run['name']} ({run['event']})" if run.get("event") else str(run["name"])


def _outcome(run: Json) -> str:
    return str(run["conclusion"] or run["status"]).replace("_", " ")


def _reviews(reviews: list[Json]) -> Iterator[Block]:
    """A review with no words and no verdict only holds comments on lines. A pending one is not yet sent."""
    last = {_author(one): one for one in reviews if one["state"] not in ("COMMENTED", "PENDING")}
    for one in reviews:
        if one["state"] != "PENDING" and (one["body"] or one["state"] != "COMMENTED"):
            is_replaced = one["state"] != "COMMENTED" and last[_author(one)] is not one
            verdict = one["state"].replace("_", " ").capitalize()
            place = f"review by {_author(one)}" + ", who reviewed it again later" * is_replaced
            yield from _said(one | {"body": f"{verdict}. {one['body'] or ''}"}, place)


def _line(comment: Json) -> str:
    """A comment loses its line when the code there changes."""
    if comment.get("line"):
        return f"{comment['path']}, line {comment['line']}"
    is_outdated = comment.get("subject_type") != "file"
    return str(comment["path"]) + ", at code that has changed since" * is_outdated


def _said(one: Json, place: str) -> Iterator[Block]:
    """A template's remarks are not shown on the page."""
    text = _CODE_OR_REMARK.sub(lambda found: found[1] or "", (one.get("body") or "").replace("\r\n", "\n"))
    for block in read_text(text).blocks:
        placed = block._replace(place=place)
        yield placed._replace(url=one.get("html_url")) if isinstance(placed, Paragraph) else placed


def _change(file: Json) -> str:
    how = {"added": "new, ", "removed": "deleted, ", "renamed": f"was {file.get('previous_filename')}, "}
    size = f"+{file['additions']} −{file['deletions']}"
    return f"{file['filename']} ({how.get(file.get('status', ''), '')}{size})."


def _diff(file: Json) -> Iterator[Paragraph]:
    """Cut a patch between lines. Each piece of a long line keeps its sign, which says if it was removed."""
    passages: list[tuple[int, list[str]]] = []
    number = size = 0
    for line in mask(file.get("patch", "")).split("\n"):
        if hunk := _HUNK.match(line):
            number, size = max(int(hunk[1]), 1), WIDTH
        elif not line.startswith("\\"):
            for start in range(1, max(len(line), 2), WIDTH - 1):
                piece = line[:1] + line[start : start + WIDTH - 1]
                if not passages or (size := size + len(piece) + 1) > WIDTH:
                    passages.append((number, []))
                    size = len(piece)
                passages[-1][1].append(piece)
            number += not line.startswith("-")
    for first, lines in passages:
        yield Paragraph("\n".join(lines), f"diff of {file['filename']}, line {first}", keeps_lines=True)


def _author(item: Json) -> str:
    return str((item.get("user") or {}).get("login", "someone"))
