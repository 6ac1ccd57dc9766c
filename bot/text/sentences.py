"""Splits and shortens text at the ends of sentences, in any script."""

import re
import unicodedata

_CLOSERS = "\"'”’»」』）)\\]*_"
_END = re.compile(rf"[.!?…؟۔।॥։።။។][{_CLOSERS}]{{0,3}}(?=\s|\Z)|[。！？][{_CLOSERS}]{{0,3}}")
_NOT_AN_END = re.compile(r"(?:\b(?:e\.g|i\.e|vs|cf|approx|mr|mrs|dr|z\. ?b|z)|\n\d{1,2})\.\Z", re.IGNORECASE)
_SURROGATE = re.compile(r"[\ud800-\udfff\x00]")
_FENCE = "```"
_RUN, _ECHO = 3, 0.7
"""A text is an echo when this share of its runs of so many words has been heard before."""
_NEW_WORDS = 1 / 6
_NEGATION = re.compile(r"not?|never|nor|none|cannot|without|\w+n['’]t")


def sentences(text: str) -> list[str]:
    """List the finished sentences, each with the space that came before it."""
    found, start = [], 0
    for end in _END.finditer(text):
        if not _NOT_AN_END.search(text, max(0, end.end() - 8), end.end()):
            found.append(text[start : end.end()])
            start = end.end()
    return found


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


def is_echo(text: str, earlier: str) -> bool:
    """Tell whether a text is the earlier one again, or nearly all lifted from it."""
    words, heard = _tokens(text), _tokens(earlier)
    runs = _runs(words)
    return words == heard or (len(runs) > _RUN and len(runs & _runs(heard)) >= _ECHO * len(runs))


def adds_nothing(text: str, said: str) -> bool:
    """Tell whether a text only rearranges what was said: no new figure or negation, and hardly a new word."""
    words, heard = (set(re.findall(r"\w+(?:['’]t\b)?", one.lower())) for one in (text, said))
    new = words - heard
    is_news = any(map(str.isdigit, "".join(new))) or any(map(_NEGATION.fullmatch, new))
    return not is_news and len(new) <= len(words) * _NEW_WORDS


def is_question(text: str) -> bool:
    """Tell whether a text is one question and nothing else."""
    text = text.strip()
    return text.endswith(("?", "？", "؟")) and "\n" not in text and len(sentences(text)) <= 1


def one_line(text: str) -> str:
    return " ".join(text.split())


def _tokens(text: str) -> list[str]:
    """Words, and single characters of the scripts that have no spaces."""
    return re.findall(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W\u0e00-\u0e7f\u3040-\u9fff]+", text.lower())


def _runs(words: list[str]) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + _RUN]) for start in range(len(words) - _RUN + 1)}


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
