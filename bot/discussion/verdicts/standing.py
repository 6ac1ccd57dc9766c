"""Words a decision's standing, for every list, answer and export.

Each takes a decision as JSON. `day` writes a moment for its reader, and `shown` escapes people's words.
"""

from collections.abc import Callable, Mapping
from typing import Any

Writer = Callable[[str], str]

_SENTENCES = {
    "decided": "It still stands.",
    "recommended": "Nobody has accepted it yet.",
    "superseded": "It no longer stands: it was superseded.",
}


def label(record: Mapping[str, Any], shown: Writer = str) -> str:
    """Return `Decided by Kim`, `Recommended` or `Superseded`."""
    if record["standing"] == "decided":
        return f"Decided by {shown(record['by_name'] or '')}"
    return str(record["standing"]).capitalize()


def sentence(record: Mapping[str, Any], day: Writer, shown: Writer = str) -> str:
    """Say whether it still stands, and if so, what its review found."""
    reviewed = "" if record["standing"] == "superseded" else review(record, day, shown)
    return f"{_SENTENCES[record['standing']]} {reviewed}".strip()


def review(record: Mapping[str, Any], day: Writer, shown: Writer = str) -> str:
    """Say what its review found, if it has had one."""
    if (found := record["review"]) is None:
        return ""
    verdict = "it held" if found["held"] else "it did not hold"
    return (
        f"On {day(found['at'])}, {shown(found['name'])} said that {verdict}. {shown(found['reason'])}".strip()
    )
