"""Finds the figures in a verdict that no source gave."""

import re
from collections.abc import Iterable
from decimal import Decimal
from unicodedata import category

from bot.text.telling_figures import SCALES

_FIGURE = re.compile(
    r"(?<![A-Za-z\d])(\d{1,3}(?:[ ’']\d{3}){1,6}+(?!\d)|\d++(?:[.,]\d++)*+)"
    r"(?:(k|m|bn)\b|\s?(thousand|million|billion)\b|\s?%)?",
    re.IGNORECASE,
)
_MOST_COUNTED = 12
_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen twenty"""
_TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
_WORDS = {word: value for value, word in enumerate(_NUMBERS.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 3)}
_WORD = re.compile(rf"\b(?:{'|'.join(_WORDS)})\b", re.IGNORECASE | re.ASCII)


def unsourced_figures(prose: Iterable[str], sources: Iterable[str], results: Iterable[str] = ()) -> list[str]:
    """Return the figures in digits that `prose` has and no source has, however either spells them.

    Only one of `results`, which code worked out, may be rounded.
    """
    written = [figure for text in prose for figure in _FIGURE.finditer(text)]
    known, worked_out = figures_in(sources if written else ()), figures_in(results)
    unknown = (f[0] for f in written if not (_is_known(f, known) or _is_rounded(f, worked_out)))
    return list(dict.fromkeys(unknown))


def unsourced_amounts(prose: Iterable[str], sources: Iterable[str]) -> list[str]:
    """Like `unsourced_figures`, for a long text. It passes over small counts and rounded figures."""
    known = figures_in(sources)
    written = {f[0]: f for text in prose for f in _FIGURE.finditer(text) if not _is_small_count(f)}
    return [text for text, f in written.items() if not (_is_known(f, known) or _is_rounded(f, known))]


def _is_small_count(figure: re.Match[str]) -> bool:
    is_money = any(
        category(char) == "Sc" for char in figure.string[max(figure.start() - 1, 0) : figure.start()]
    )
    return figure[0].isdecimal() and len(figure[0]) < 3 and int(figure[0]) <= _MOST_COUNTED and not is_money


def _is_rounded(figure: re.Match[str], known: set[Decimal]) -> bool:
    """48k may be 47,880, and 38% may be 0.381. One digit alone, as in 50,000, is near too much to tell."""
    values = _values(figure)
    values |= {value.scaleb(-2) for value in values if figure[0].endswith("%")}
    for value in map(Decimal.normalize, values):
        _, digits, last = value.as_tuple()
        half = Decimal(5).scaleb(int(last) - (1 if digits[1:] else 2))
        if any(abs(one - value) <= half for one in known):
            return True
    return False


def figures_in(texts: Iterable[str]) -> set[Decimal]:
    """Return every number that the texts' figures may stand for."""
    known: set[Decimal] = set()
    for text in texts:
        known.update(Decimal(_WORDS[word.lower()]) for word in _WORD.findall(text))
        for figure in _FIGURE.finditer(text):
            # "3,4" may be a list, "14.03.2027" a date and "4.2.1" a version.
            known.update(_values(figure), map(Decimal, re.findall(r"\d+", figure[1])))
    return known


def _values(figure: re.Match[str]) -> set[Decimal]:
    """What it may mean: "1,200" is twelve hundred in English, and one and a fifth in German."""
    digits = re.sub("[ ’']", "", figure[1][:40])
    readings = [
        digits.replace(group, "").replace(point, ".")
        for group, point in (",.", ".,")
        if re.fullmatch(rf"\d+(?:[{group}]\d{{3}})*(?:[{point}]\d+)?", digits)
    ]
    scale = SCALES.get((figure[2] or figure[3] or "").lower(), 0)
    return {Decimal(reading).scaleb(scale) for reading in readings}


def _is_known(figure: re.Match[str], known: set[Decimal]) -> bool:
    if values := _values(figure):
        return not known.isdisjoint(values)
    # A date, a version or a list is no one number.
    return known.issuperset(map(Decimal, re.findall(r"\d+", figure[1])))
