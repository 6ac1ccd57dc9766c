"""Finds the headings, tables and struck, hidden or raised text of Markdown. The rest is quoted as typed."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from bot.sources.document import Block, Cell, Heading, Paragraph, Row, Table
from bot.sources.formats.marks import HIDDEN_TEXT, STRUCK, linked, raised

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark").enable("strikethrough")
_FRONT_MATTER = re.compile(r"---\n.{0,5000}?\n---\n", re.DOTALL)
_MARKUP = re.compile(r"[*_`~\[<&\\]")
_MISLEADS = re.compile(r"~~|<!--|<(?:s|del|strike|sup)>", re.IGNORECASE)
_TAG = re.compile(r"</?(br|sup|sub|s|del|strike|b|i|u|em|strong|code|kbd|span|a|img)\b", re.IGNORECASE)


def shown_blocks(text: str, left_out: set[str], *, only_tables: bool) -> Iterator[tuple[int, int, Block]]:
    """Yield each with the range of lines that it takes."""
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    tokens, lines = _BLOCKS.parse(text), text.split("\n")
    rows: list[Row] = []
    start = end = 0
    for index, token in enumerate(tokens):
        match token.type, token.map:
            case "heading_open", [first, last] if not only_tables:
                title = _plain(tokens[index + 1].content, left_out)
                yield first, last, Heading(title, int(token.tag[1]), f"line {first + 1}")
            case "paragraph_open" | "html_block", [first, last] if not only_tables:
                if _MISLEADS.search(typed := "\n".join(lines[first:last])):
                    yield first, last, Paragraph(_plain(typed, left_out), keeps_lines=True)
            case "table_open", [start, end]:
                rows = []
            case "tr_open", _:
                rows.append(Row(len(rows) + 1, {}))
            case "th_open" | "td_open", _:
                shown = _plain(tokens[index + 1].content, left_out)
                rows[-1].cells[len(rows[-1].cells)] = Cell(shown, is_header=token.tag == "th")
            case "table_close", _:
                yield start, end, Table(rows)


def _plain(source: str, left_out: set[str]) -> str:
    if not _MARKUP.search(source):
        return source
    pieces: list[str] = []
    address, label, struck, is_raised = "", 0, 0, False
    for token in _INLINE.parseInline(source)[0].children or ():
        tag = _TAG.match(token.content) if token.type == "html_inline" else None
        name, step = (tag[1].lower(), -1 if "/" in tag[0] else 1) if tag else (token.tag, token.nesting)
        if name in ("s", "del", "strike"):
            struck += step
            left_out.add(STRUCK)
        elif token.type == "link_open":
            address, label = str(token.attrs["href"]), len(pieces)
        elif token.type == "link_close":
            pieces[label:] = [linked("".join(pieces[label:]), address)]
        elif name == "sup":
            is_raised = step > 0
        elif name == "br" and struck <= 0:
            pieces.append(" " if tag else "\n")
        elif token.type == "html_inline" and token.content.startswith("<!--"):
            left_out.add(HIDDEN_TEXT)
        elif not tag and struck <= 0:
            pieces.append(raised(token.content) if is_raised else token.content)
    return "".join(pieces)
