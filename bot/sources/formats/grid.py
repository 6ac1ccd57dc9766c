"""Finds the tables in a grid of cells, which may hold several: below each other, or side by side."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise, takewhile

from bot.sources.document import Row
from bot.sources.formats.headers import (
    AMOUNTS,
    SAMPLE,
    contrast,
    distinct,
    divide,
    has_amounts,
    is_among_figures,
    is_header,
    is_marked,
)
from bot.sources.formats.values import CURRENCY, kind_of

_MONEY = re.compile(CURRENCY)
_DIGIT = re.compile(r"\d")


def tables_in(rows: Iterable[Row]) -> Iterator[Sequence[Row]]:
    """Yield the rows of each table, with its titles."""
    for side in _side_by_side(_filled(rows)):
        for stack in _stacked(side):
            sides = _side_by_side(stack)
            yield from (table for one in sides for table in _stacked(one)) if len(sides) > 1 else [stack]


def columns_of(rows: Iterable[Row]) -> list[int]:
    return sorted({column for row in rows for column in row.cells})


def _filled(rows: Iterable[Row]) -> list[Row]:
    """Drop the blank rows, and those that only start the merged cells of the next."""
    filled: list[Row] = []
    follows_blank = False
    for row in rows:
        if filled and all(row.cells.get(at) is cell for at, cell in filled[-1].cells.items()):
            follows_blank = filled.pop().follows_blank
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
            and _may_start(rows[index - 1 : index + 2], head)
            and _starts_table(rows[index : index + SAMPLE], head, rows[max(body, index - SAMPLE) : index])
        )
        end = next(ends, len(rows))
        yield rows[start:end]
        start = end


def _may_start(around: Sequence[Row], head: Sequence[Row]) -> bool:
    """A quick test that nearly all rows of a long table fail. The row is the second of those `around`."""
    row = around[1]
    # Some programs put a blank line after every row.
    is_apart = row.follows_blank and not all(one.follows_blank for one in around)
    column, cell = next(iter(row.cells.items()))
    is_named_again = bool(head) and column in head[0].cells and head[0].cells[column].text == cell.text
    is_alone = len(row.cells) == 1 or row.cells[max(row.cells)] is cell
    is_words = not _has_digits(row) and _has_digits(around[0])
    return is_apart or is_named_again or is_alone or is_words or is_marked(row) or _is_beyond(row, head)


def _has_digits(row: Row) -> bool:
    return bool(_DIGIT.search("".join(cell.text for cell in row.cells.values())))


def _is_beyond(row: Row, others: Sequence[Row]) -> bool:
    """Whether it starts to the right of where the others end."""
    start = next(iter(row.cells))
    return bool(others) and all(start > next(reversed(other.cells)) for other in others)


def _starts_table(rows: Sequence[Row], head: Sequence[Row], above: Sequence[Row]) -> bool:
    """Whether these rows have columns of their own, or go on under `head` after a gap or a subheading."""
    first = min((min(row.cells) for row in (*head, *above)), default=0)
    titles = len(list(takewhile(lambda row: len(distinct(row)) == 1 and min(row.cells) <= first, rows)))
    if titles >= len(rows) - 1:
        return False
    row, below, is_apart = rows[titles], rows[titles + 1 :], any(r.follows_blank for r in rows[: titles + 1])
    band = [row, *takewhile(lambda one: not one.follows_blank, below)]
    is_same_shape, full = (
        columns_of(band) == columns_of((*head, *above)),
        [one for one in band if len(distinct(one)) > 1],
    )
    if len(full) > 1 and len(row.cells) > 1 and _is_beyond(row, (*head, *above)):
        return True
    new = _starts(row).difference(*map(_starts, (*head, *above)))
    has_new_column = any(all(at in one.cells for one in full) for at in new)
    if is_apart and above and len(full) > 1 and has_new_column:
        return True
    if has_amounts(row):
        has_own_header = is_marked(row) and len(band) > 1 and not is_marked(band[1]) and bool(titles)
        is_unlike = not is_same_shape and len(band) + titles > 1 and not contrast(row, above)[1]
        return is_apart and bool(above) and (has_own_header or is_unlike)
    if not is_header(row, band[1:] or below) or (not above and not is_apart):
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
        is_other = max(row.cells) > columns_of((*head, *above))[-1] or _are_labelled_again(below, above)
        is_other = is_other or _changes_units(band[1:], above)
        is_announced |= is_other and is_among_figures(row, below)
        return is_named_again or (is_set_off and is_declared) or (is_announced and is_over_figures)
    if is_named_again or is_set_off:
        return like <= unlike
    if is_over_figures:
        # Under "Cost", "on request" is an answer.
        is_answer = bool(head) and _is_lower([row]) and not _is_lower(head) and is_same_shape and not titles
        return like <= unlike and not is_answer
    if len(band) < 2 or not above or like:
        return False
    return bool(unlike) or _is_new_list(band, head, above, is_announced=bool(titles) or not is_same_shape)


def _are_labelled_again(rows: Sequence[Row], above: Sequence[Row]) -> bool:
    """Whether the rows are about the same things as those above, which had one row each."""
    before, after = ([distinct(row)[0].text for row in some] for some in (above, rows[: len(above)]))
    return len(set(before)) == len(before) and len(after) > 1 and set(after) <= set(before)


def _changes_units(rows: Sequence[Row], above: Sequence[Row]) -> bool:
    """Whether a column is all of one sort above, such as money, and all of another below."""

    def sorts(some: Sequence[Row], column: int) -> set[str]:
        cells = [row.cells.get(column) for row in some]
        kinds = ((kind_of(cell), cell.text) if cell else ("", "") for cell in cells)
        return {"money" if _MONEY.search(text) and kind else kind for kind, text in kinds}

    pairs = ((sorts(above, at), sorts(rows[:2], at)) for at in columns_of(above)[1:])
    return min(len(rows), len(above)) > 1 and any(
        len(old) == len(new) == 1 and old != new and old | new <= {"money", "number", "percent", "date"}
        for old, new in pairs
    )


def _is_lower(rows: Sequence[Row]) -> bool:
    return any(cell.text.islower() for row in rows for cell in row.cells.values())


def _starts(row: Row) -> set[int]:
    return {at for at, cell in row.cells.items() if row.cells.get(at - 1) is not cell}


def _is_new_list(band: Sequence[Row], head: Sequence[Row], above: Sequence[Row], is_announced: bool) -> bool:
    """Decide for rows of only words. A header is not found again in its column, but labels may be."""
    if columns_of(band)[0] not in columns_of(above) or columns_of(band)[-1] > columns_of((*head, *above))[-1]:
        return True
    seen = {(at, cell.text) for row in (*above, *band[1:]) for at, cell in row.cells.items()}
    if any((at, cell.text) in seen for at, cell in band[0].cells.items()) or (head and is_marked(head[-1])):
        return False
    if is_announced or any(distinct(row)[0].text in {distinct(one)[0].text for one in above} for row in band):
        return True
    words = {(at, cell.text) for row in above for at, cell in row.cells.items()}
    is_unrelated = words.isdisjoint((at, cell.text) for row in band for at, cell in row.cells.items())
    return is_unrelated and len(band) > 2 and len(above) < SAMPLE


def _side_by_side(rows: Sequence[Row]) -> list[Sequence[Row]]:
    """Part at each empty column that has a table to its right, with labels or rows of its own."""
    wide = [row for row in rows if len(row.cells) == 1 or len(distinct(row)) > 1]
    columns = columns_of(wide)
    starts, used = [0], set(columns)
    for left, right in pairwise(columns):
        if right - left == 1 or right + 1 not in used or left - 1 not in used:
            continue
        own = list(islice((row for row in wide if right in row.cells), 3 * SAMPLE))
        has_labels = not any(kind_of(row.cells[right]) in AMOUNTS for row in own)
        has_rows = any(min(row.cells) >= right for row in own[2:])
        # Its header is beside another table's figures.
        starts_lower = kind_of(own[0].cells[right]) not in AMOUNTS and has_amounts(
            _within(own[0], range(right))
        )
        if len(own) > 1 and (has_labels or has_rows or starts_lower):
            starts.append(right)
    if len(starts) == 1:
        return [rows]
    spans = [range(start, end) for start, end in pairwise([*starts, columns_of(rows)[-1] + 1])]
    return [_filled(_within(row, span) for row in rows) for span in spans]


def _within(row: Row, span: range) -> Row:
    return row._replace(cells={at: cell for at, cell in row.cells.items() if at in span})
