"""A decision as a row of CSV."""

import re
from collections.abc import Callable
from operator import itemgetter

from bot.decisions import phrases
from bot.decisions.records import DecisionJson

_PLAIN = ("id", "decided_at", "topic", "decision", "standing", "by_name", "why", "summary", "reasoning")
COLUMNS: dict[str, Callable[[DecisionJson], str | list[str] | None]] = {
    **{name: itemgetter(name) for name in (*_PLAIN, "conditions", "caveats")},
    "tally": phrases.tally,
    "votes": lambda record: phrases.votes(record["votes"]),
    "dissent": phrases.dissent,
    "next_steps": phrases.steps,
    "history": phrases.history,
    **{name: itemgetter(name) for name in ("review_date", "channel", "channel_name", "link")},
}

# Where the list separator is a semicolon, a spreadsheet starts a cell there too, quotes or not.
_FORMULA = re.compile(
    r"(?:\A|(?<=[;\t\r\n]))(?=[ \u00a0\u200b\u3000\ufeff\"]*+[=+\-@＝＋－＠])|\A(?=[\t\r\n])"
)


def cells(record: DecisionJson, clean: Callable[[str], str]) -> list[str]:
    """`clean` comes first, since taking a character out could uncover a formula."""
    values = (read(record) or "" for read in COLUMNS.values())
    return [_FORMULA.sub("'", clean(v if isinstance(v, str) else "\n".join(v))) for v in values]
