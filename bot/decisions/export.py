"""Writing out the whole log, a page at a time."""

import csv
import json
import re
from collections.abc import AsyncIterator
from functools import partial
from typing import TextIO

from sqlalchemy import Connection

from bot.decisions import sheet
from bot.decisions.markdown import markdown
from bot.decisions.records import DecisionJson, records
from storage import decisions
from storage.database import Database

PAGE = 500

# The file may well be printed in a terminal.
_printable = partial(re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]").sub, "")


async def write(log: AsyncIterator[DecisionJson], form: str, file: TextIO) -> int:
    """`form` is markdown, json or csv. Returns the number of decisions."""
    rows, written = csv.writer(file, quoting=csv.QUOTE_ALL), 0
    if form == "csv":
        rows.writerow(sheet.COLUMNS)
    else:
        file.write('{"decisions": [' if form == "json" else "# Decision log\n")
    async for record in log:
        if form == "csv":
            rows.writerow(sheet.cells(record, _printable))
        elif form == "json":
            file.write(f"{',' if written else ''}\n{json.dumps(record)}")
        else:
            file.write(f"\n{_printable(markdown(record))}")
        written += 1
    if form == "json":
        file.write("\n]}\n")
    return written


async def every(db: Database) -> AsyncIterator[DecisionJson]:
    last = 0
    while page := await db.read(partial(_page, last)):
        for record in page.values():
            yield record
        last = max(page)


def _page(after: int, db: Connection) -> dict[int, DecisionJson]:
    rows = decisions.after(db, after, PAGE)
    return {row.number: record for row, record in zip(rows, records(db, rows), strict=True)}
