"""Lays out a table whose cells hold paragraphs and other tables, as in Word, on slides and on pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.sources.document import WIDTH, Block, Cell, Heading, Paragraph, Row, Table

_WIDEST_SPAN = 100
_MOST_IN_A_CELL = 20


@dataclass
class Box:
    """A cell's content, and how many rows and columns it spans."""

    blocks: list[Block]
    rows: int = 1
    columns: int = 1
    is_header: bool = False
    is_bold: bool = False


def lay_out(rows: Sequence[Sequence[Box]], place: str = "") -> list[Block]:
    """Return a table and then any inside it. A row lists no box for a place that another spans."""
    if _is_frame(rows):
        return [block for row in rows for box in row for block in box.blocks]
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    inner: list[Block] = []
    for top, row in enumerate(rows):
        column = 0
        for box in row:
            while column in grid[top]:
                column += 1
            cell = Cell(text_of(box.blocks), is_header=box.is_header, is_bold=box.is_bold)
            end = column + min(max(box.columns, 1), _WIDEST_SPAN)
            for cells in grid[top : top + max(box.rows, 1)]:
                cells.update(dict.fromkeys(range(column, end), cell))
            column = end
            label = " ".join(text_of(one for one in row[0].blocks if not isinstance(one, Table)).split())
            beside = f"beside “{label}”" if 0 < len(label) <= 60 and box is not row[0] else ""
            inner += (one._replace(place=one.place or beside) for one in box.blocks if isinstance(one, Table))
    return [Table([Row(number, cells) for number, cells in enumerate(grid, 1)], place), *inner]


def _is_frame(rows: Sequence[Sequence[Box]]) -> bool:
    """Whether the table only arranges text on the page."""
    boxes = [box for row in rows for box in row]
    filled = [[box for box in row if box.blocks] for row in rows if any(box.blocks for box in row)]
    is_rich = any(
        len(box.blocks) > 1 or not isinstance(one, Paragraph) for box in boxes for one in box.blocks
    )
    if len(filled) < 2 or all(len(row) < 2 for row in filled):
        return is_rich or sum(map(len, filled)) < 2
    is_long = any(len(box.blocks) > _MOST_IN_A_CELL for box in boxes)
    return is_long and not any(box.is_header for box in boxes)


def text_of(blocks: Iterable[Block]) -> str:
    """Join blocks into one text. A long table is left out of it, since it is quoted by itself."""
    lines = []
    for block in blocks:
        if isinstance(block, Heading | Paragraph):
            lines.append(block.text)
        elif len(block.rows) <= _MOST_IN_A_CELL:
            rows = (dict.fromkeys(row.cells.values()) for row in block.rows)
            text = "; ".join(", ".join(cell.text.strip() for cell in row if cell.text) for row in rows)
            lines += [text] * (len(text) <= WIDTH)
    return "\n".join(lines)
