"""Reads Markdown into plain blocks, and writes such blocks as Markdown in which all text stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, pairwise
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

_ADDRESS = re.compile(r"https?://[^\s<>|\\]+")
_MARKS = re.compile(
    r"[\\`*]|(?<=\])\(|<(?=[A-Za-z/!?]|[^\s<>]*+>)|(?<=[^\s=-])>|(?<=\S)~"
    r"|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])"
)
_OPENS_A_BLOCK = re.compile(r"\A(?:[#>=+-]|\[(?=.*\]:))")
_NUMBERED = re.compile(r"\A(\d+)([.)])(?=\s|\Z)")
_HANDLE = re.compile(r"(?<!\w)@(?=\w)")


@dataclass(frozen=True)
class Span:
    """A stretch of text in one style."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    url: str | None = None


Line = tuple[Span, ...]


@dataclass(frozen=True)
class Text:
    """A heading, a paragraph, an item of a list, or a block of code."""

    kind: Literal["heading", "paragraph", "item", "code"]
    spans: Line
    level: int = 0
    """A heading's rank from 1, or how many lists an item is in."""
    number: int | None = None
    """For an item of a numbered list."""


@dataclass(frozen=True)
class Table:
    """Rows of equal length. The first is the header."""

    rows: tuple[tuple[Line, ...], ...]


Part = Text | Table


def plain(spans: Iterable[Span]) -> str:
    return "".join(span.text for span in spans)


def parse(markdown: str, *, links: bool = False) -> list[Part]:
    """Read a document. HTML and pictures stay text, and without `links` so do links, which hide a target."""
    parts: list[Part] = []
    rows: list[list[Line]] = []
    lists: list[bool] = []
    for before, token in pairwise([Token("start", "", 0), *_parser(links).parse(markdown)]):
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                lists.append(token.type == "ordered_list_open")
            case "bullet_list_close" | "ordered_list_close":
                lists.pop()
            case "list_item_open":
                parts.append(Text("item", (), len(lists), int(token.info) if lists[-1] else None))
            case "tr_open":
                rows.append([])
            case "table_close":
                parts.append(Table(tuple(map(tuple, rows))))
                rows = []
            case "fence":
                parts.append(Text("code", (Span(token.content.rstrip("\n"), code=True),)))
            case "inline" if rows:
                rows[-1].append(tuple(_spans(token)))
            case "inline" if before.type == "heading_open":
                parts.append(Text("heading", tuple(_spans(token)), int(before.tag[1])))
            case "inline" if lists and isinstance(item := parts[-1], Text) and item.kind == "item":
                parts[-1] = replace(
                    item, spans=(*item.spans, *[Span(" ")] * bool(item.spans), *_spans(token))
                )
            case "inline":
                parts.append(Text("paragraph", tuple(_spans(token))))
    return parts


def parse_line(markdown: str) -> Line:
    """Read a text that is to stay within a line, whatever it begins with."""
    return tuple(span for token in _parser(False).parseInline(markdown) for span in _spans(token))


def escape(text: str) -> str:
    """Return Markdown that is read as this text on one line, also within a table's cell."""
    return re.sub(r"[\\`*_&<\[|]", r"\\\g<0>", " ".join(text.split()))


def write(parts: Sequence[Part]) -> str:
    """Write a document. It holds no link but those of its spans, and mentions nobody where it is pasted."""
    blocks = []
    for is_list, run in groupby(parts, lambda part: isinstance(part, Text) and part.kind == "item"):
        written = [*map(_part, run)]
        blocks += ["\n".join(written)] if is_list else written
    return "\n\n".join(filter(None, blocks)) + "\n"


@cache
def _parser(links: bool) -> MarkdownIt:
    off = ["image", "autolink", "reference", "lheading", "code", *([] if links else ["link"])]
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(off)


def _spans(inline: Token) -> Iterator[Span]:
    """Marks that belong to a word, as in `12*5*3` or `__init__`, are no emphasis."""
    styles, last = [(Span(""), "")], ""
    for token in inline.children or ():
        style, text = styles[-1][0], token.content
        match token.type:
            case "em_open" | "strong_open" if "_" in token.markup or re.fullmatch(r"[A-Za-z\d)]", last):
                styles.append((style, text := token.markup))
            case "em_open":
                styles.append((replace(style, italic=True), ""))
            case "strong_open":
                styles.append((replace(style, bold=True), ""))
            case "link_open":
                styles.append((replace(style, url=str(token.attrs["href"])), ""))
            case "em_close" | "strong_close" | "link_close":
                text = styles.pop()[1]
            case "softbreak" | "hardbreak":
                text = " "
        if text:
            last = text[-1]
            yield replace(style, text=text, code=token.type == "code_inline")


def _part(part: Part) -> str:
    if isinstance(part, Table):
        head, *rows = ([_line(cell).replace("|", "\\|") for cell in row] for row in part.rows)
        return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))
    if part.kind == "code":
        fence = _fence(plain(part.spans), 3)
        return f"{fence}\n{plain(part.spans)}\n{fence}"
    if part.kind == "heading":
        return f"{'#' * part.level} {_line(part.spans)}"
    text = _NUMBERED.sub(r"\1\\\2", _OPENS_A_BLOCK.sub(r"\\\g<0>", _line(part.spans)))
    if part.kind == "item":
        return f"{'    ' * (part.level - 1)}{'-' if part.number is None else f'{part.number}.'} {text}"
    return text


def _line(spans: Iterable[Span]) -> str:
    # Joined first, since two pieces may make up a link that neither holds.
    runs = groupby(spans, lambda span: replace(span, text=""))
    return "".join(_span(replace(style, text=plain(same))) for style, same in runs).strip()


def _span(span: Span) -> str:
    spaced = re.sub(r"\s+", " ", span.text)
    if not (words := spaced.strip()):
        return spaced
    if span.code:
        fence, gap = _fence(words, 1), " " * ("`" in words)
        text = f"{fence}{gap}{words}{gap}{fence}"
    else:
        text = _HANDLE.sub("@\u200b", _MARKS.sub(r"\\\g<0>", words))
    if span.url and _ADDRESS.fullmatch(span.url):
        label = re.sub(r"[\[\]]", r"\\\g<0>", text)
        text = f"[{label}](<{span.url}>)"
    mark = "**" * span.bold + "*" * span.italic
    return spaced.replace(words, f"{mark}{text}{mark}", 1)


def _fence(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])
