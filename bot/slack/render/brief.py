"""Draws a debate's brief from its Markdown, with Slack's own tables."""

from collections.abc import Iterator, Sequence

from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.discussion.verdicts.memo import SOURCES, brief_markdown, newest_briefed
from bot.slack.markup import escape
from bot.slack.render import words
from bot.slack.render.blocks import (
    MAX_TEXT,
    TABLE,
    Block,
    Draft,
    actions,
    button,
    context,
    link,
    pieces,
    sections,
)
from bot.slack.render.parts import size
from bot.slack.render.verdict_body import verdict_body
from bot.text.markdown import Line, Part, Span, Table, Text, parse, plain

MOST_ROWS, MOST_COLUMNS = 100, 20
TABLE_ROOM = 7000
"""Characters of JSON. A longer table goes on in another message."""


def brief(state: State, thread: Thread, history: Sequence[State]) -> Draft | None:
    """Draw the run's brief, or a line in its place once a follow-up has written another."""
    is_cut = any(verdict_body(ruling, None).shortened for ruling in state.verdicts)
    if not (text := brief_markdown(state, history, with_verdict=is_cut)):
        return None
    if (newest := newest_briefed(thread, state)) and newest.id != state.id:
        return Draft("A newer brief replaces this one.", [context("A newer brief replaces this one.")])
    files = (
        button(f"{label} file", f"brief_file:{form}", f"{state.id}|")
        for form, label in (("docx", "Word"), ("md", "Markdown"))
    )
    blocks = [*_blocks(parse(text, links=True)), actions(*files)]
    return Draft(f"The brief on {words.inline(state.spec.topic, 150)}", blocks, is_read_in_order=True)


def brief_button(state: State, thread: Thread) -> list[Block]:
    return [button("Brief", "show_brief", f"{state.id}|")] if newest_briefed(thread, state) else []


def _blocks(parts: Sequence[Part]) -> Iterator[Block]:
    """Each heading opens a block. The quotations at the end are small print."""
    groups: list[list[Part]] = []
    for part in parts:
        is_opening = not groups or (isinstance(part, Text) and part.kind == "heading")
        groups += [[]] * (is_opening or isinstance(groups[-1][-1], Table))
        groups[-1].append(part)
    for group in groups:
        texts = [part for part in group if isinstance(part, Text)]
        gaps = ("\n" if one.kind == "item" or at == 1 else "\n\n" for at, one in enumerate(texts))
        text = "".join(gap + _text(one) for gap, one in zip(gaps, texts, strict=True)).strip()
        if group is groups[-1] and texts and plain(texts[0].spans) == SOURCES:
            yield from map(context, pieces(text, MAX_TEXT))
        else:
            yield from sections(text)
        if isinstance(group[-1], Table):
            yield from _tables(group[-1])


def _tables(table: Table) -> list[Block]:
    head, *rows = ([plain(cell) or "–" for cell in row] for row in table.rows)
    if len(head) > MOST_COLUMNS:
        return sections("\n".join(escape(" | ".join(row)) for row in (head, *rows)))
    pages = [[head]]
    for row in rows:
        if pages[-1][1:] and (len(pages[-1]) == MOST_ROWS or size([_table([*pages[-1], row])]) > TABLE_ROOM):
            pages.append([head])
        pages[-1].append(row)
    return [*map(_table, pages)]


def _table(rows: Sequence[Sequence[str]]) -> Block:
    cells = [[{"type": "raw_text", "text": text} for text in row] for row in rows]
    return {"type": TABLE, "column_settings": [{"is_wrapped": True}] * len(rows[0]), "rows": cells}


def _text(part: Text) -> str:
    if part.kind == "heading":
        icon = {1: ":page_facing_up: ", 2: ""}.get(part.level, "▸ ")
        return icon + words.bold(plain(part.spans), MAX_TEXT)
    if part.kind == "code":
        return f"```{escape(plain(part.spans).replace('`', 'ˋ'))}```"
    marker = "•" if part.number is None else f"{part.number}."
    return f"{'    ' * (part.level - 1)}{marker} " * (part.kind == "item") + _line(part.spans)


def _line(spans: Line) -> str:
    return "".join(map(_span, spans))


def _span(span: Span) -> str:
    if not (text := span.text.strip()):
        return span.text
    shown = f"`{escape(text.replace('`', 'ˋ'))}`" if span.code else words.inline(text, 10 * len(text))
    mark = "*" if span.bold else "_" * span.italic
    return span.text.replace(text, f"{mark}{link(span.url, shown)}{mark}", 1)
