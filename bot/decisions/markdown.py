"""A decision record in Markdown."""

import re

from bot.decisions import phrases
from bot.decisions.records import DecisionJson
from bot.discussion.spec import NO_CONSENSUS

_MARKS = re.compile(r"[\\`*\[\]<>|~#$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|\A[-+=]")
_NUMBERED = re.compile(r"\A(\d+)([.)])")
_HANDLE = re.compile(r"(?<!\w)@(?=\w)")


def markdown(record: DecisionJson) -> str:
    channel = f"#{record['channel_name']}" if record["channel_name"] else record["channel"]
    facts = {
        "Decision": record["decision"],
        "Status": phrases.status(record),
        "Date": record["decided_at"][:10],
        "Review on": record["review_date"],
        "Channel": channel,
        "Options": ", ".join(record["options"]),
        "Panel": ", ".join(record["panelists"]),
        "The panel's count": phrases.tally(record),
        "Relies on": record["relies_on"],
        "Contradicts": record["contradicts"],
        "Follows": record["follows"],
        "Run": record["id"],
    }
    lists = {
        "What would settle it" if record["decision"] == NO_CONSENSUS else "Conditions": record["conditions"],
        "Caveats": record["caveats"],
        "People's votes": phrases.votes(record["votes"]),
        "Dissent": phrases.dissent(record),
        "Next steps": phrases.steps(record),
        "History": phrases.history(record),
    }
    rows = [f"- **{name}:** {_text(value)}" for name, value in facts.items() if value]
    rows += [f"- **Thread:** <{record['link']}>"] if record["link"] else []
    parts = [f"## {_text(record['topic'])}", "\n".join(rows)]
    if prose := [
        _text(text) for text in (record["recommendation"], record["summary"], record["reasoning"]) if text
    ]:
        parts += ["### Why", *prose]
    for heading, items in lists.items():
        if items:
            parts += [f"### {heading}", "\n".join(f"- {_text(item)}" for item in items)]
    return "\n\n".join(parts) + "\n"


def _text(text: str) -> str:
    """One line that makes no heading, link, picture or HTML, and mentions nobody where it is pasted."""
    escaped = _NUMBERED.sub(r"\1\\\2", _MARKS.sub(r"\\\g<0>", " ".join(text.split())))
    return _HANDLE.sub("@\u200b", escaped)
