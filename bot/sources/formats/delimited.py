"""Reads CSV and its kin, which is also how pasted cells come."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from bot.sources.document import MAX_BYTES, Layout, Table, rows_of

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


def read_csv(text: str) -> Layout:
    """Read values that are parted by commas, semicolons, tabs or bars."""
    csv.field_size_limit(MAX_BYTES)
    named = _SEPARATOR_LINE.match(text)
    text = text[named.end() :] if named else text

    def rows(separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ")

    def evenness(separator: str) -> int:
        widths = Counter(len(row) for row in islice(rows(separator), 50) if len(row) > 1)
        # Commas are also in numbers and sentences, so any other mark that parts as many rows is meant.
        return max(widths.values(), default=0) if separator in ",|" else widths.total()

    separator = named[1] if named else max("\t;,|", key=evenness)
    return Layout([Table(rows_of(rows(separator)), name="table", may_use_decimal_comma=separator == ";")])
