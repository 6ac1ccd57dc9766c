"""Rewrites SQLite's full-text indexes, in short steps, without the words that were removed from them.

To remove a word, FTS5 only adds a note that it is gone. The word and the note go when the segments that hold
them are merged into one.
"""

import sqlite3
from collections.abc import Iterator
from itertools import islice

INDEXES = ("search_topics", "search_headings", "search_texts", "search_facts")
STEP = 200
"""Pages that are written under one lock."""
MOST_LEVELS = 64
_STRUCTURE = 10
"""The row of an index's data that lists its levels and their segments."""


def merge(db: sqlite3.Connection) -> Iterator[None]:
    """Merge each index into one segment, and yield after each step. `db` has not used them before."""
    for index in INDEXES:
        _drop_empty_levels(db, index)
        # A negative number starts a merge of all segments, and a positive one carries it on.
        pages = -STEP
        while _has_merged(db, index, pages):
            pages = STEP
            yield


def _has_merged(db: sqlite3.Connection, index: str, pages: int) -> bool:
    before = db.total_changes
    with db:
        db.execute("BEGIN IMMEDIATE")
        db.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('merge', ?)", (pages,))
    return db.total_changes - before > 1


def _drop_empty_levels(db: sqlite3.Connection, index: str) -> None:
    """SQLite 3.40 adds a level at each full merge, and takes an index with over 2,000 for a damaged one.

    The record is that of https://www.sqlite.org/fts5.html#structure_record_format.
    """
    with db:
        db.execute("BEGIN IMMEDIATE")
        [(record,)] = db.execute(f"SELECT block FROM {index}_data WHERE id = {_STRUCTURE}")
        numbers = _varints(record[4:])
        count, segments, writes = islice(numbers, 3)
        if _value(count) <= MOST_LEVELS:
            return
        levels = []
        for _ in range(_value(count)):
            merging, size = islice(numbers, 2)
            if _value(size):
                levels.append(b"".join([merging, size, *islice(numbers, 3 * _value(size))]))
        if len(levels) <= MOST_LEVELS:
            record = b"".join([record[:4], bytes([len(levels)]), segments, writes, *levels])
            db.execute(f"UPDATE {index}_data SET block = ? WHERE id = {_STRUCTURE}", (record,))


def _varints(data: bytes) -> Iterator[bytes]:
    start = 0
    for end, byte in enumerate(data, 1):
        if byte < 0x80:
            yield data[start:end]
            start = end


def _value(varint: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(reversed(varint)))
