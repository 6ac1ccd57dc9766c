"""Words a decision's standing, for every list, answer and export.

Each takes a decision as JSON. `day` writes a moment for its reader, and `shown` escapes people's words.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bot.text.sentences import one_line

Writer = Callable[[str], str]

IN_DOUBT = "It is in doubt."
_SENTENCES = {
    "decided": "Nothing has replaced it.",
    "recommended": "Nobody has accepted it yet.",
    "superseded": "It no longer stands: it was superseded.",
}


def label(record: Mapping[str, Any], shown: Writer = str) -> str:
    """Return `Decided by Kim`, `Decided by Kim, in doubt`, `Recommended` or `Superseded`."""
    if record["standing"] == "decided":
        return f"Decided by {shown(record['by_name'] or '')}" + ", in doubt" * bool(record.get("doubts"))
    return str(record["standing"]).capitalize()


def sentence(record: Mapping[str, Any], day: Writer, shown: Writer = str) -> str:
    """Say whether it is in doubt or replaced. It "still stands" only once a person has said that it held."""
    if doubted := doubts(record, shown):
        return doubted
    reviewed = "" if record["standing"] == "superseded" else review(record, day, shown)
    has_held = record["standing"] == "decided" and reviewed and record["review"]["held"]
    return f"{'It still stands.' if has_held else _SENTENCES[record['standing']]} {reviewed}".strip()


def doubts(record: Mapping[str, Any], shown: Writer = str) -> str:
    """Say that it is in doubt, and why, if it is."""
    found = record["doubts"]
    return in_doubt([why_in_doubt(one["premise"], one["text"], one["name"], shown) for one in found])


def in_doubt(reasons: Sequence[str], opening: str = IN_DOUBT) -> str:
    return " ".join([opening, *reasons]) if reasons else ""


def why_in_doubt(premise: str, news: str, name: str, shown: Writer = str) -> str:
    premise, news = shown(one_line(premise)), shown(one_line(news))
    return f"It rests on “{premise}”, but since then: “{news}” ({shown(name)})."


def review(record: Mapping[str, Any], day: Writer, shown: Writer = str) -> str:
    """Say what its review found, if it has had one."""
    if (found := record["review"]) is None:
        return ""
    verdict = "it held" if found["held"] else "it did not hold"
    return (
        f"On {day(found['at'])}, {shown(found['name'])} said that {verdict}. {shown(found['reason'])}".strip()
    )
