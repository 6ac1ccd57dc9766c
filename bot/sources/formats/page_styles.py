"""Works out what a page's own styles hide, strike out, raise or set apart. No style sheet is fetched."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_SETTING = re.compile(
    r"(?<![\w-])(display|visibility|text-decoration|vertical-align|font-weight)(?:-line)?\s*+:([^;!]*+)(!)?"
)
_INK = re.compile(
    r"(?<![\w-])(?:-webkit-)?(opacity|font-size|font|color|text-fill-color|text-shadow|text-stroke|background-clip"
    r"|background|animation|transition|transform|will-change)(?:-name|-image|-width|-property)?\s*+:([^;!]*+)(!)?"
)
"""These are so common that they are worked out only for a page in which one of them may hide something."""
ZERO = re.compile(r"(?:0++\.?0*+|\.0++)(?:[a-z]++|%)?(?![\d.])")
CLEAR = re.compile(
    r"transparent|#[\da-f]{3}0\b|#[\da-f]{6}00|(?:rgb|hsl)a?\((?:(?:[^,()]*+,){3}|[^/()]*+/)\s*+0[.0%]*+\s*+\)"
)
_MAY_HIDE = re.compile(
    rf"(?<![\w-])(?:(?:opacity|font-size|font)\s*+:\s*+{ZERO.pattern}|(?:-webkit-text-fill-)?color\s*+:\s*+(?:{CLEAR.pattern}))",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"/\*(?:[^*]|\*(?!/))*+(?:\*/)?")
_PIECE = re.compile(r"([^{}]*+)(?:\{([^{}]*+)\}|(\{)|\}|\Z)")
_NAME = re.compile(r"[.#]((?:[\w-]|\\.)++)")
_NOT_AT_REST = re.compile(r"::|(?<!\\):(?:before|after|hover|focus|active|target)")
_NOT_ON_A_DESK = re.compile(r"print|max-width|width ?<|keyframes|prefers-|font-face")
_MOST_RULES = 3000


class Styles:
    """The settings that bear on what is read, for each element."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self._set: defaultdict[int, dict[str, str]] = defaultdict(dict)
        named = page.css("[class], [id]")
        names = {
            name for one in named for key in ("class", "id") for name in (one.attrs.get(key) or "").split()
        }
        sheets = (one for one in page.css("style") if "print" not in (one.attrs.get("media") or ""))
        texts = [one.text() for one in page.css("style")]
        self.are_all_known = not (
            page.css("link[rel~=stylesheet i]") or any("@import" in one for one in texts)
        )
        self.has_scripts = bool(page.css("script"))
        texts += (one.attrs.get("style") or "" for one in page.css("[style]"))
        self._patterns = [_SETTING, _INK] if any(map(_MAY_HIDE.search, texts)) else [_SETTING]
        found: dict[re.Pattern[str], list[tuple[tuple[int, ...], str, str, str]]] = {
            one: [] for one in self._patterns
        }
        for selector, body in (
            rule
            for one in sheets
            if one.parent and one.parent.tag != "noscript"
            for rule in _rules(one.text(), self._patterns)
        ):
            wanted = {name.replace("\\", "") for name in _NAME.findall(selector.partition(":not(")[0])}
            if wanted <= names and not _NOT_AT_REST.search(selector):
                rank = selector.count("#"), selector.count(".") + selector.count("["), selector.count(" ")
                for pattern, own in found.items():
                    own += (((bool(one[3]), *rank), selector, *_named(one)) for one in pattern.finditer(body))
        if len(found.get(_INK, ())) > _MOST_RULES:
            # A rule that is passed over may be the one that shows a text again.
            self._patterns, found[_INK] = [_SETTING], []
        ranked = found[_SETTING][:_MOST_RULES] + found.get(_INK, [])
        for _, selector, name, value in sorted(ranked, key=lambda rule: rule[0]):
            with suppress(SelectolaxError):
                for node in page.css(selector):
                    self._set[node.mem_id][name] = value

    def of(self, node: LexborNode, inline: str | None) -> dict[str, str]:
        settings = self._set.get(node.mem_id, {})
        if not inline:
            return settings
        return settings | dict(
            _named(one) for pattern in self._patterns for one in pattern.finditer(inline.lower())
        )


def _named(setting: re.Match[str]) -> tuple[str, str]:
    return "font-size" if setting[1] == "font" else setting[1], setting[2].strip()


def _rules(sheet: str, wanted: list[re.Pattern[str]]) -> Iterator[tuple[str, str]]:
    """Yield each selector with its settings, but for those that are meant for print or a phone."""
    skips: list[bool] = []
    for piece in _PIECE.finditer(_COMMENT.sub("", sheet)):
        head = piece[1].rpartition(";")[2].strip()
        if piece[3]:
            skips.append(any(skips[-1:]) or not head.startswith("@") or bool(_NOT_ON_A_DESK.search(head)))
        elif piece[2] is None:
            del skips[-1:]
        elif not any(skips[-1:]) and any(one.search(piece[2].lower()) for one in wanted):
            body = piece[2].lower()
            yield from ((one.strip(), body) for one in ([head] if "(" in head else head.split(",")))
