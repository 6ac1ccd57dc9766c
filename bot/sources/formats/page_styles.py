"""Works out what a page's own styles hide, strike out, raise or set apart. No style sheet is fetched."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_SETTING = re.compile(
    r"(?<![\w-])(display|visibility|text-decoration|vertical-align|font-weight)(?:-line)?\s*+:([^;!]*+)(!)?"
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
        ranked = []
        for selector, body in (
            rule
            for one in sheets
            if one.parent and one.parent.tag != "noscript"
            for rule in _rules(one.text())
        ):
            wanted = {name.replace("\\", "") for name in _NAME.findall(selector.partition(":not(")[0])}
            if wanted <= names and not _NOT_AT_REST.search(selector):
                rank = selector.count("#"), selector.count(".") + selector.count("["), selector.count(" ")
                ranked += [
                    ((bool(one[3]), *rank), selector, one[1], one[2].strip())
                    for one in _SETTING.finditer(body)
                ]
        for _, selector, name, value in sorted(ranked[:_MOST_RULES], key=lambda rule: rule[0]):
            with suppress(SelectolaxError):
                for node in page.css(selector):
                    self._set[node.mem_id][name] = value

    def of(self, node: LexborNode, inline: str | None) -> dict[str, str]:
        settings = self._set.get(node.mem_id, {})
        return (
            settings | {one[1]: one[2].strip() for one in _SETTING.finditer(inline.lower())}
            if inline
            else settings
        )


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    """Yield each selector with its settings, but for those that are meant for print or a phone."""
    skips: list[bool] = []
    for piece in _PIECE.finditer(_COMMENT.sub("", sheet)):
        head = piece[1].rpartition(";")[2].strip()
        if piece[3]:
            skips.append(any(skips[-1:]) or not head.startswith("@") or bool(_NOT_ON_A_DESK.search(head)))
        elif piece[2] is None:
            del skips[-1:]
        elif not any(skips[-1:]) and _SETTING.search(body := piece[2].lower()):
            yield from ((one.strip(), body) for one in ([head] if "(" in head else head.split(",")))
