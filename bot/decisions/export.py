"""Export the whole decision log as Markdown, JSON or CSV, a page at a time."""

import csv
import json
import re
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import TextIO

from bot.calendar.dates import is_undated, local_day
from bot.decisions import phrases
from bot.decisions.records import DecisionJson
from bot.discussion.run_json import FactJson
from bot.discussion.verdicts import standing
from bot.discussion.verdicts.verdict import SECTIONS, lists, paragraphs, section_texts
from bot.text.markdown import Text, parse
from bot.text.markdown import write as write_markdown

# The file may well be printed in a terminal.
printable = partial(re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]").sub, "")


async def write(log: AsyncIterator[DecisionJson], form: str, file: TextIO) -> int:
    """Write decisions to `file` and return their number. `form` is markdown, json or csv."""
    rows, written = csv.writer(file, quoting=csv.QUOTE_ALL), 0
    if form == "csv":
        rows.writerow(COLUMNS)
    else:
        file.write('{"decisions": [' if form == "json" else "# Decision log\n")
    async for record in log:
        if form == "csv":
            rows.writerow(cells(record, printable))
        elif form == "json":
            file.write(f"{',' if written else ''}\n{json.dumps(record)}")
        else:
            file.write(f"\n{printable(markdown(record))}")
        written += 1
    if form == "json":
        file.write("\n]}\n")
    return written


def _cited(record: DecisionJson) -> list[FactJson]:
    return phrases.rests_on(record["rests_on"], record["facts"])


_PLAIN = ("id", "decided_at", "topic", "decision", "standing", "by_name", "why", "summary", "reasoning")
COLUMNS: dict[str, Callable[[DecisionJson], str | list[str] | None]] = {
    **{name: itemgetter(name) for name in (*_PLAIN, "conditions", "caveats")},
    "decided_at": lambda record: "" if is_undated(record["decided_at"]) else record["decided_at"],
    "tally": phrases.tally,
    "votes": lambda record: phrases.votes(record["votes"]),
    "dissent": phrases.dissent,
    "next_steps": phrases.steps,
    "history": phrases.history,
    **{name: itemgetter(name) for name in ("review_date", "channel", "channel_name", "link")},
    "rests_on": lambda record: [*map(phrases.linked_quotation, _cited(record))],
    "would_change": itemgetter("would_change"),
    "facts": lambda record: [*map(phrases.linked_quotation, record["facts"])],
    "vote_result": lambda record: phrases.vote_result(record["votes"], record["vote_result"]),
    # A column that is named above keeps its place.
    **{name: partial(section_texts, name) for name in SECTIONS},
    "doubts": standing.doubts,
    "brief": lambda record: record["brief"]["text"] if "brief" in record else "",
}

# Where the list separator is a semicolon, a spreadsheet starts a cell there too, quotes or not.
_FORMULA = re.compile(
    r"(?:\A|(?<=[;\t\r\n]))(?=[ \u00a0\u200b\u3000\ufeff\"]*+[=+\-@＝＋－＠])|\A(?=[\t\r\n])"
)


def cells(record: DecisionJson, clean: Callable[[str], str]) -> list[str]:
    """Return a CSV row with no formula in it. `clean` comes first, since it could uncover one."""
    values = (read(record) or "" for read in COLUMNS.values())
    return [_FORMULA.sub("'", clean(v if isinstance(v, str) else "\n".join(v))) for v in values]


_MARKS = re.compile(r"[\\`*\[\]<>|~#$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|\A[-+=]")
_NUMBERED = re.compile(r"\A(\d+)([.)])")
_HANDLE = re.compile(r"(?<!\w)@(?=\w)")


def markdown(record: DecisionJson) -> str:
    """Return a decision as a section of Markdown."""
    channel = f"#{record['channel_name']}" if record["channel_name"] else record["channel"]
    fields = {
        "Decision": record["decision"],
        "Status": phrases.status(record),
        "Doubt": standing.doubts(record),
        "Date": local_day(record["decided_at"]),
        "Review on": record["review_date"],
        "Channel": channel,
        "Options": ", ".join(record["options"]),
        "Panel": ", ".join(record["panelists"]),
        "The panel's count": phrases.tally(record),
        "People's result": "; ".join(phrases.vote_result(record["votes"], record["vote_result"])),
        "Relies on": record["relies_on"],
        "Contradicts": record["contradicts"],
        "Supersedes": ", ".join(record["supersedes"]),
        "Superseded by": record["superseded_by"],
        "Review": phrases.review(record),
        "Follows": record["follows"],
        "Run": record["id"],
    }
    listed = {
        **lists(record),
        "People's votes": phrases.votes(record["votes"]),
        **phrases.people_view(record, record["facts"]),
        "Dissent": phrases.dissent(record),
        "Next steps": phrases.steps(record),
        "History": phrases.history(record),
    }
    rows = [f"- **{name}:** {escaped(value)}" for name, value in fields.items() if value]
    rows += [f"- **Thread:** <{record['link']}>"] if record["link"] else []
    parts = [f"## {escaped(record['topic'])}", "\n".join(rows)]
    if prose := [
        escaped(text) for text in (record["recommendation"], record["summary"], record["reasoning"]) if text
    ]:
        parts += ["### Why", *prose]
    parts += quotations("### Rests on", cited := _cited(record))
    for heading, text in paragraphs(record).items():
        parts += [f"### {heading}", escaped(text)] if text else []
    for heading, items in listed.items():
        if items:
            parts += [f"### {heading}", "\n".join(f"- {escaped(item)}" for item in items)]
    parts += quotations(
        "### Other facts" if cited else "### Facts", [f for f in record["facts"] if f not in cited]
    )
    parts += ["### Brief", _under_a_heading(record["brief"]["text"])] if "brief" in record else []
    return "\n\n".join(parts) + "\n"


def _under_a_heading(brief: str) -> str:
    lower = (
        replace(part, level=part.level + 3) if isinstance(part, Text) and part.kind == "heading" else part
        for part in parse(brief, links=True)
    )
    return write_markdown([*lower]).rstrip()


def quotations(heading: str, facts: list[FactJson]) -> list[str]:
    rows = [
        f"- {escaped(phrases.quotation(fact))}" + (f" <{url}>" if (url := fact["source"]["url"]) else "")
        for fact in facts
    ]
    return [heading, "\n".join(rows)] if rows else []


def escaped(text: str) -> str:
    """One line that makes no heading, link, picture or HTML, and mentions nobody where it is pasted."""
    escaped = _NUMBERED.sub(r"\1\\\2", _MARKS.sub(r"\\\g<0>", " ".join(text.split())))
    return _HANDLE.sub("@\u200b", escaped)
