"""Tells a table's titles and headers from its body, by how its cells are marked, merged and filled.

Rows come here without their blank cells, and none is empty.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile

from bot.sources.document import Cell, Row
from bot.sources.formats.values import CURRENCY, kind_of

SAMPLE = 12
"""Rows that are looked at to see what a column holds."""
AMOUNTS = ("number", "percent")
_MOST_TITLES, _MOST_HEADERS = 15, 5
_UNIT = re.compile(
    rf"[(\[].{{1,24}}[)\]]|(?:[kKmM] ?)?(?:{CURRENCY}|%)(?: ?(?:[kKmM]|bn|'?000s?))?(?: ?/ ?\w{{1,8}})?"
    r"|(?:[kMGT]i?[Bb]|[mµn]?s|min|h|[kmc]?m[²³]?|[km]?g|k?Wh?|°[CF])(?:/\w{1,5})?"
)
_NO_VALUE = re.compile(r"[^\w$€£¥₹%]++|n/?a|tb[acd]|null|nan|#[A-Z/0]++[!?]?", re.IGNORECASE)


def distinct(row: Row) -> list[Cell]:
    """List a row's cells, with a merged one once."""
    return list(dict.fromkeys(row.cells.values()))


def is_marked(row: Row) -> bool:
    """Whether the whole row is set off as a header would be."""
    return all(cell.is_header or cell.is_bold for cell in row.cells.values())


def has_amounts(row: Row) -> bool:
    return any(kind_of(cell) in AMOUNTS for cell in row.cells.values())


def contrast(row: Row, others: Sequence[Row]) -> tuple[int, int]:
    """Count the columns of figures in `others` that the row stands out from, and those that it fits."""
    unlike = like = 0
    for column, cell in row.cells.items():
        cells = (other.cells.get(column, cell) for other in others)
        kinds = [kind_of(one) for one in cells if one is not cell and not _NO_VALUE.fullmatch(one.text)]
        if (kind := kind_of(cell)) and kind in kinds:
            like += 1
        elif kinds and 2 * sum(map(bool, kinds)) >= len(kinds) and not _NO_VALUE.fullmatch(cell.text):
            unlike += kind not in AMOUNTS
    return unlike, like


def is_among_figures(row: Row, others: Sequence[Row]) -> bool:
    """Whether it is words where the others have figures: a header, or an answer such as "Free"."""
    is_words = all(not (kind_of(cell) or cell.text.islower()) for cell in row.cells.values())
    return is_words and len(distinct(row)) > 1 and contrast(row, others)[0] == len(distinct(row)) - 1


def divide(rows: Sequence[Row]) -> tuple[Sequence[Row], Sequence[Row], Sequence[Row]]:
    """Part a table into its titles, its rows of headers and its body."""
    top = 0
    while top < min(len(rows) - 1, _MOST_TITLES) and _is_title(rows[top], rows[top + 1 : top + 1 + SAMPLE]):
        top += 1
    below = _below(rows, top)
    # Where the file calls only the title a header, the next row needs more than words to be one.
    is_declared = top and all(cell.is_header for cell in rows[top - 1].cells.values())
    is_body = is_declared and not (is_marked(rows[top]) or contrast(rows[top], below)[0])
    end = top + (not is_body and is_header(rows[top], below))
    while top < end < min(len(rows) - 1, top + _MOST_HEADERS) and _carries_on(
        rows[end - 1], rows[end], _below(rows, end)
    ):
        end += 1
    return rows[:top], rows[top:end], rows[end:]


def _below(rows: Sequence[Row], index: int) -> Sequence[Row]:
    """The rows under one, up to a gap after which another table may start."""
    below = rows[index + 1 : index + 1 + SAMPLE]
    return [*below[:1], *takewhile(lambda row: not row.follows_blank, below[1:])]


def _is_title(row: Row, below: Sequence[Row]) -> bool:
    """Whether it is a line above the table, such as its name or "Quote for: | Acme"."""
    cells, first = distinct(row), min(min(other.cells) for other in below)
    if _reaches_down(row, below[0]) and len(distinct(below[0])) > 1:
        return False
    if len(cells) == 1:
        is_apart = min(row.cells) <= first or below[0].follows_blank
        return is_apart and any(len(distinct(other)) > 1 for other in below)
    if len(cells) < len(row.cells) or min(row.cells) > first:
        return False
    is_labelled = cells[0].text.endswith(":")
    for index, other in enumerate(below[:-1]):
        is_wider = len(other.cells) > len(cells)
        if is_wider or (is_labelled and len(other.cells) > 1 and not distinct(other)[0].text.endswith(":")):
            unlike, like = contrast(other, below[index + 1 :])
            stands_out = unlike or (is_marked(other) and not is_marked(below[index + 1]))
            if like or has_amounts(other):
                return False
            if is_labelled:
                return bool(stands_out) or (is_wider and first in other.cells)
            is_pair = list(row.cells) == [first, first + 1] and not contrast(row, below[:index])[0]
            return bool(stands_out) and is_pair and first in other.cells and not is_marked(row)
    return False


def is_header(row: Row, below: Sequence[Row]) -> bool:
    """Whether a table's first row names its columns. Words do, unless something speaks against it."""
    cells = distinct(row)
    if not below:
        return False
    if all(cell.is_header for cell in cells) or (is_marked(row) and not all(map(is_marked, below))):
        return True
    if all(_is_field(one) for one in (row, below[0])):
        return False
    if min(row.cells) > min(below[0].cells) and not has_amounts(row):
        return not contrast(row, below)[1]
    kinds = [kind_of(cell) for cell in cells]
    if len(cells) == 2 and (kinds[1] in (*AMOUNTS, "date") or kinds[1].startswith("9 ")):
        return False
    unlike, like = contrast(row, below)
    if has_amounts(row):
        return unlike > sum(kind in AMOUNTS for kind in kinds) or _is_scale(row, below)
    return unlike > like or not like


def _is_field(row: Row) -> bool:
    """Whether the row is names with their values, as in a form."""
    label, *rest = cells = distinct(row)
    if len(cells) % 2 == 0 and all(cell.text.endswith(":") != at % 2 for at, cell in enumerate(cells)):
        return True
    if not rest or any(cell.is_header or cell.is_bold for cell in rest):
        return False
    return label.is_header or (len(rest) == 1 and label.is_bold)


def _is_scale(row: Row, below: Sequence[Row]) -> bool:
    """Whether its figures are steps such as 10, 50, 100, over prices or beside an empty corner."""
    columns = list(row.cells)[min(row.cells) <= min(below[0].cells) :]
    texts = [row.cells[column].text for column in columns]
    if len(texts) < 2 or not all(text.isdecimal() and len(text) < 10 for text in texts):
        return False
    under = [other.cells[column].text for other in below for column in columns if column in other.cells]
    is_apart = len(columns) == len(row.cells) or all(re.search(CURRENCY, text) for text in under)
    return is_apart and all(int(left) < int(right) for left, right in pairwise(texts))


def _reaches_down(upper: Row, row: Row) -> bool:
    return any(upper.cells.get(column) is cell for column, cell in row.cells.items())


def _carries_on(upper: Row, row: Row, below: Sequence[Row]) -> bool:
    """Whether a row under a header is a header too: the parts of a group, or units."""
    cells, first = distinct(row), min(min(other.cells) for other in (upper, *below))
    if row.follows_blank or (len(cells) == 1 and first in row.cells):
        return False
    if all(cell.is_header for cell in cells) and not all(map(is_marked, below)):
        return True
    own = Row(row.number, {at: cell for at, cell in row.cells.items() if upper.cells.get(at) is not cell})
    unlike, like = contrast(own, below)
    has_label = first in own.cells
    groups = [
        (own.cells[left].text, own.cells[right].text)
        for left, right in pairwise(upper.cells)
        if upper.cells[left].text == upper.cells[right].text and left in own.cells and right in own.cells
    ]
    if groups and _reaches_down(upper, row):
        return True
    if has_amounts(own) or like > unlike:
        return False
    is_set_off = is_marked(row) and not is_marked(below[0])
    fills_gaps = any(column not in upper.cells for column in own.cells if column != first)
    if groups:
        return bool(unlike) or is_set_off or not has_label or first not in upper.cells
    if not has_label:
        return bool(unlike) or fills_gaps or is_set_off
    has_units = any(_UNIT.fullmatch(cell.text) for cell in cells[1:])
    is_under_groups = first not in upper.cells and (fills_gaps or len(upper.cells) < len(cells) - 1)
    return (bool(unlike) and (has_units or is_set_off or fills_gaps)) or (is_under_groups and is_set_off)


def column_names(head: Sequence[Row], columns: Sequence[int]) -> list[str]:
    """Join the headers over each column, as in "Price / Yearly (EUR)". A column may have none."""
    levels = [_spread(upper, lower, columns) for upper, lower in pairwise(head)]
    levels += [row.cells for row in head[-1:]]
    names = []
    for column in columns:
        name = ""
        for text in dict.fromkeys(level[column].text for level in levels if column in level):
            if name and not text.strip("-–—"):
                continue
            if name and _UNIT.fullmatch(text):
                name += f" {text}" if text[0] in "([" else f" ({text})"
            else:
                name += f" / {text}" if name else text
        names.append(name)
    return names


def _spread(upper: Row, lower: Row, columns: Sequence[int]) -> dict[int, Cell]:
    """Carry a group's name over the blanks to its right, which is all that CSV keeps of a merged cell."""
    starts = [
        at for at in upper.cells if at in lower.cells and at + 1 in lower.cells and at + 1 not in upper.cells
    ]
    is_merged = len(distinct(upper)) < len(upper.cells) or _reaches_down(upper, lower)
    # A lone name over a full row of headers may be meant for one column only.
    if is_merged or (len(starts) < 2 and columns[0] in lower.cells):
        return upper.cells
    spread, widths = dict(upper.cells), Counter[int]()
    for start in starts:
        # Nothing ends the last group, so it is taken to be no wider than the others.
        widest = max(widths.values(), default=len(columns)) if start == max(upper.cells) else len(columns)
        while (
            widths[start] < widest and (at := start + widths[start] + 1) in lower.cells and at not in spread
        ):
            spread[at] = upper.cells[start]
            widths[start] += 1
    return spread
