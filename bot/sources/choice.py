"""Weighs a source's passages by their words. That only orders what no model can read."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from bot.sources.document import Part
from bot.text.relevance import match_scores

ROOM = 2_000_000
"""Characters that are kept of one source."""
MOST_ALIKE = 3
"""Of passages that differ only in their figures, unless they are a table's. The rest weigh least."""

_WORD = re.compile(r"[^\W\d_]{2,}+")
_ALARM = re.compile(
    r"\b(?:FAIL\w*+|ERR(?:OR)?|FATAL|PANIC|CRITICAL|[Ff]ail(?:ed|ures?|ing)|[Ee]rror|"
    r"panic|fatal|Traceback|not ok|[Tt]imed out)\b|(?<=[a-z])(?:Error|Exception)\b|[✗✘✕×❌]"
)
_FIGURE = re.compile(r"[$€£¥₹]?(-?)([\d,]++)(?:\.\d++)?%?")
_NOT_A_MARK = re.compile(r"\b(?![A-Z]{2,}+\b)\w++")
_RUN_OF_WORDS = re.compile(r"a[a\W]*a")


def choose(parts: Sequence[Part], terms: Mapping[str, int]) -> list[tuple[Part, float]]:
    """Return the parts to keep, in their order, each with its weight."""
    texts = [part.text for part in parts]
    weights = weigh(texts, terms)
    kept, room, alike = [], ROOM, Counter[frozenset[str]]()
    for index in sorted(range(len(parts)), key=lambda index: -weights[index]):
        if (room := room - len(texts[index])) < 0:
            break
        words = frozenset([texts[index]] if _is_rows(texts[index]) else _WORD.findall(texts[index]))
        alike[words] += 1
        if alike[words] > MOST_ALIKE and index < len(parts) - 1:
            weights[index] = 0
        kept.append(index)
    return [(parts[index], weights[index]) for index in sorted(kept)]


def weigh(texts: Sequence[str], terms: Mapping[str, int]) -> list[float]:
    """Weigh each text against the others of its source. A rare word, line or failure counts most."""
    if not texts:
        return []
    words = _rarity([set(_WORD.findall(text.lower())) for text in texts])
    shapes = _rarity([set(map(_shape, text.split("\n"))) for text in texts])
    alarms = _rarity([set(_ALARM.findall(text)) for text in texts])
    sizes = _rarity([_magnitudes(text) for text in texts], of=1)
    matches = match_scores(texts, terms)
    best = max(matches) or 1
    scores = zip(matches, alarms, sizes, shapes, words, strict=True)
    weights = [
        3 * match / best + 3 * alarm + 2 * size + shape + word for match, alarm, size, shape, word in scores
    ]
    # What follows a failure explains it.
    for index in range(1, len(texts)):
        weights[index] += alarms[index - 1]
    # A source opens with what it is, and a log or a thread ends with how it came out.
    weights[0] += 1.5
    weights[-1] = max(weights)
    return [round(weight, 3) for weight in weights]


def _rarity(features: Sequence[set[str]], of: int = 3) -> list[float]:
    """Score each set, from 0 to 1, by its few rarest members. It is 0 if all sets have them."""
    counts, total = Counter(one for found in features for one in found), len(features)
    rarest = (sorted(counts[one] for one in found)[:of] for found in features)
    return [
        sum(math.log(total / n) for n in few) / (len(few) * math.log(total + 1)) if few else 0
        for few in rarest
    ]


def _is_rows(text: str) -> bool:
    return " | " in text.partition("\n")[0]


def _magnitudes(text: str) -> set[str]:
    """For each column of a table's rows, how many digits its figures have. An outlier has a rare number."""
    rows = text.split("\n")[1:] if _is_rows(text) else []
    cells = (
        (column, _FIGURE.fullmatch(cell)) for row in rows for column, cell in enumerate(row.split(" | "))
    )
    return {f"{column} {found[1]}{len(found[2].replace(',', ''))}" for column, found in cells if found}


def _shape(line: str) -> str:
    """A line without its names and figures, so that `a.py::test_b PASSED` is like all that passed."""
    return _RUN_OF_WORDS.sub("a", _NOT_A_MARK.sub("a", " ".join(line[:200].split())))[:30]
