"""Finds the tables in a grid of cells, which may hold several: below each other, or side by side."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, takewhile

from bot.sources.document import Row
from bot.sources.formats.headers import SAMPLE, contrast, distinct, divide, has_amounts, is_header, is_marked
from bot.sources.formats.values import kind_of


def tables_in(rows: Iterable[Row]) -> Iterator[Sequence[Row]]:
    """Yield the rows of each table, with its titles."""
    for stack in _stacked(_filled(rows)):
        spans = _side_by_side(stack)
        if len(spans) == 1:
            yield stack
            continue
        for span in spans:
            within = (
                row._replace(cells={at: cell for at, cell in row.cells.items() if at in span})
                for row in stack
            )
            yield from _stacked(_filled(within))


def columns_of(rows: Iterable[Row]) -> list[int]:
    return sorted({column for row in rows for column in row.cells})


def _filled(rows: Iterable[Row]) -> list[Row]:
    filled, follows_blank = [], False
    for row in rows:
        if row.cells:
            filled.append(row._replace(follows_blank=True) if follows_blank else row)
        follows_blank = not row.cells
    return filled


def _stacked(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    start = 0
    while start < len(rows):
        titles, head, _ = divide(rows[start : start + 4 * SAMPLE])
        body = start + len(titles) + len(head)
        # What `divide` took for titles, headers or the first row may be a small table of its own.
        ends = (
            index
            for index in range(start + 1, len(rows))
            if (index > body or (rows[index].follows_blank and index > start + len(titles)))
            and _may_start(rows[index], head)
            and _starts_table(rows[index : index + SAMPLE], head, rows[max(body, index - SAMPLE) : index])
        )
        end = next(ends, len(rows))
        yield rows[start:end]
        start = end


def _may_start(row: Row, head: Sequence[Row]) -> bool:
    """A quick test that nearly all rows of a long table fail."""
    column, cell = next(iter(row.cells.items()))
    is_named_again = bool(head) and column in head[0].cells and head[0].cells[column].text == cell.text
    is_alone = len(row.cells) == 1 or row.cells[max(row.cells)] is cell
    return row.follows_blank or is_named_again or is_alone or is_marked(row)


def _starts_table(rows: Sequence[Row], head: Sequence[Row], above: Sequence[Row]) -> bool:
    """Whether these rows have columns of their own, or go on under `head` after a gap or a subheading."""
    first = min((min(row.cells) for row in (*head, *above)), default=0)
    titles = len(list(takewhile(lambda row: len(distinct(row)) == 1 and min(row.cells) <= first, rows)))
    if titles >= len(rows) - 1:
        return False
    row, below, is_apart = rows[titles], rows[titles + 1 :], any(r.follows_blank for r in rows[: titles + 1])
    band = [row, *takewhile(lambda one: not one.follows_blank, below)]
    is_same_shape = columns_of(band) == columns_of((*head, *above))
    if has_amounts(row):
        has_own_header = is_marked(row) and len(band) > 1 and not is_marked(band[1]) and bool(titles)
        is_unlike = not is_same_shape and len(band) + titles > 1 and not contrast(row, above)[1]
        return is_apart and bool(above) and (has_own_header or is_unlike)
    if not is_header(row, below) or (not above and not is_apart):
        return False
    unlike, like = contrast(row, above)
    is_over_figures = contrast(row, band[1:] or below)[0] > 0
    is_named_again = any(
        at in upper.cells and upper.cells[at].text == cell.text
        for upper in head
        for at, cell in row.cells.items()
    )
    is_set_off = is_marked(row) and not is_marked(below[0]) and len(distinct(row)) > 1
    if not is_apart:
        is_declared = all(cell.is_header for cell in row.cells.values())
        is_announced = is_set_off or (bool(titles) and unlike > 1)
        return is_named_again or (is_set_off and is_declared) or (is_announced and is_over_figures)
    if is_named_again or is_set_off or is_over_figures:
        return like <= unlike
    if len(band) < 2 or not above or like:
        return False
    return bool(unlike) or _is_new_list(band, head, above, is_announced=bool(titles) or not is_same_shape)


def _is_new_list(band: Sequence[Row], head: Sequence[Row], above: Sequence[Row], is_announced: bool) -> bool:
    """Decide for rows of only words. A header is not found again in its column, but labels may be."""
    if columns_of(band)[0] not in columns_of(above) or columns_of(band)[-1] > columns_of((*head, *above))[-1]:
        return True
    seen = {(at, cell.text) for row in (*above, *band[1:]) for at, cell in row.cells.items()}
    if any((at, cell.text) in seen for at, cell in band[0].cells.items()) or (head and is_marked(head[-1])):
        return False
    labels = {distinct(row)[0].text for row in above}
    return is_announced or any(distinct(row)[0].text in labels for row in band[1:])


def _side_by_side(rows: Sequence[Row]) -> list[range]:
    """Part at each empty column that has a table to its right, with labels or rows of its own."""
    wide = [row for row in rows if len(row.cells) == 1 or len(distinct(row)) > 1] or rows
    columns = columns_of(wide)
    starts, used = [0], set(columns)
    for left, right in pairwise(columns):
        if right - left == 1 or right + 1 not in used or left - 1 not in used:
            continue
        labels = [row.cells[right] for row in wide[: 3 * SAMPLE] if right in row.cells]
        has_labels = not any(kind_of(cell) in ("number", "percent") for cell in labels)
        has_rows = any(right in row.cells and min(row.cells) >= right for row in wide[2:])
        if len(labels) > 1 and (has_labels or has_rows):
            starts.append(right)
    return [range(start, end) for start, end in pairwise([*starts, columns_of(rows)[-1] + 1])]
