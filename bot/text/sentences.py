"""Splits and shortens text at the ends of sentences, in any script."""

import re
import unicodedata

_CLOSERS = "\"'”’»」』）)\\]*_"
_END = re.compile(rf"[.!?…؟۔।॥։።။។][{_CLOSERS}]{{0,3}}(?=\s|\Z)|[。！？][{_CLOSERS}]{{0,3}}")
_NOT_AN_END = re.compile(r"(?:\b(?:e\.g|i\.e|vs|cf|approx|mr|mrs|dr|z\. ?b|z)|\n\d{1,2})\.\Z", re.IGNORECASE)
_SURROGATE = re.compile(r"[\ud800-\udfff\x00]")
_FENCE = "```"


def sentences(text: str) -> list[str]:
    """List the finished sentences, each with the space that came before it."""
    found, start = [], 0
    for end in _END.finditer(text):
        if not _NOT_AN_END.search(text, max(0, end.end() - 8), end.end()):
            found.append(text[start : end.end()])
            start = end.end()
    return found


def all_sentences(text: str) -> list[str]:
    """List the sentences, with any unfinished one at the end."""
    found = sentences(text)
    rest = text[sum(map(len, found)) :]
    return [*found, rest] if rest.strip() else found


def whole(text: str, width: int, *, broken: bool = False) -> str:
    """Cut the text back to its last whole sentence if it is `broken` off or wider than `width`."""
    text = _SURROGATE.sub("", text).strip()
    room = _fitting(text, width)
    if room == len(text) and not broken:
        return text
    # One more character shows whether a full stop at the limit ends a sentence or is part of "3.5".
    found = sentences(text[: room + 1])
    kept = "".join(found if sum(map(len, found)) <= room else found[:-1])
    if kept.count(_FENCE) % 2:
        kept = kept.rpartition(_FENCE)[0].rstrip()
    return kept or (text and _words(text[: min(room, width - 1)]) + "…")


def clip(text: str, size: int) -> str:
    """Shorten to `size` characters, marked as cut, and ending with a sentence where that loses little."""
    if len(text) <= size:
        return text
    head = text[: max(size - 2, 0)]
    tail = max(len(head) // 2, len(head) - 400)
    kept = head[: tail + sum(map(len, found))] if (found := sentences(head[tail:])) else _words(head)
    return f"{kept} …"[:size]


def without_repeats(text: str) -> str:
    """Drop repeated sentences. Small models say a sentence twice."""
    found = sentences(text)
    first: dict[str, str] = {}
    for sentence in found:
        first.setdefault(sentence.strip(), sentence)
    return "".join(first.values()) + text[sum(map(len, found)) :]


def is_question(text: str) -> bool:
    """Tell whether a text is one question and nothing else."""
    text = text.strip()
    return text.endswith(("?", "？", "؟")) and "\n" not in text and len(sentences(text)) <= 1


def one_line(text: str) -> str:
    return " ".join(text.split())


def _words(text: str) -> str:
    space = text.rfind(" ", max(len(text) - 30, 1))
    return (text[:space] if space > 0 else text).rstrip(" ,;:")


def _fitting(text: str, width: int) -> int:
    """How many characters fit. One of Chinese says about as much as three of English."""
    if text.isascii():
        return max(0, min(len(text), width))
    for index, char in enumerate(text):
        width -= 3 if unicodedata.east_asian_width(char) == "W" else 1
        if width < 0:
            return index
    return len(text)


def name_words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))
