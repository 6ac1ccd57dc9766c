"""Zeroes the unused space inside a SQLite file's pages.

`secure_delete` zeroes a row where it is. But when SQLite moves rows between pages, it leaves their old bytes
in the gap between a page's list of rows and the rows themselves, and only `VACUUM` clears those, with
writers locked out from start to end. No statement reads a gap, so they are zeroed here in the file itself, a
few megabytes at a time. The layout is that of https://www.sqlite.org/fileformat2.html.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from io import FileIO
from pathlib import Path

from storage.errors import ReaderInTheWay

STEP = 4 * 2**20
"""Bytes that are cleared under one lock."""
_HEADERS = {2: 12, 5: 12, 10: 8, 13: 8}
"""The length of a b-tree page's header, by its first byte."""
_LOCK_PAGE_AT = 2**30
"""This page holds no data, and Windows does not let it be read."""
_CHECKPOINTS, _CHECKPOINT_PAUSE = 20, 0.015
"""How often, and how many seconds apart, a step looks whether the reads under way have ended."""
_seeking = threading.Lock()


@dataclass(frozen=True)
class _Layout:
    page_size: int
    usable: int
    has_pointer_maps: bool

    @classmethod
    def of(cls, header: bytes) -> "_Layout":
        size = int.from_bytes(header[16:18])
        size = 65536 if size == 1 else size
        return cls(size, size - header[20], any(header[52:56]))

    def is_pointer_map(self, number: int) -> bool:
        """A file with `auto_vacuum` has such pages, which may begin as a b-tree's do."""
        if not self.has_pointer_maps:
            return False
        is_displaced = (number - 2) * self.page_size == _LOCK_PAGE_AT
        places = (number, number - 1) if is_displaced else (number,)
        return any((place - 2) % (self.usable // 5 + 1) == 0 for place in places)

    def zero_gaps(self, pages: bytearray, offset: int, page_count: int) -> bool:
        """Zero the gaps of the pages that were read at `offset`. Return whether any held something."""
        found = False
        for at in range(0, len(pages) - self.page_size + 1, self.page_size):
            # An overflow page, and the list of free pages, begin with a page's number.
            is_tree = pages[at] in _HEADERS and int.from_bytes(pages[at : at + 4]) > page_count
            if not is_tree or self.is_pointer_map((offset + at) // self.page_size + 1):
                continue
            start = at + _HEADERS[pages[at]] + 2 * int.from_bytes(pages[at + 3 : at + 5])
            end = at + (int.from_bytes(pages[at + 5 : at + 7]) or 65536)
            if start < end <= at + self.usable and pages.count(0, start, end) < end - start:
                pages[start:end], found = bytes(end - start), True
        return found


def clear(path: Path, locker: sqlite3.Connection, checkpointer: sqlite3.Connection) -> Iterator[None]:
    """Zero every gap in the file, and yield after each step that held the write lock."""
    file = _opened(path, path.stat().st_ino)
    layout = _Layout.of(bytes(_read(file, 0, 100)))
    for step in range(0, path.stat().st_size, STEP):
        offset = step + layout.page_size * (step == _LOCK_PAGE_AT)
        size = step + STEP - offset
        # Without the lock this is only a look, which spares writers the steps that have nothing to do.
        if not layout.zero_gaps(_read(file, offset, size), offset, 0):
            continue
        with locker:
            locker.execute("BEGIN IMMEDIATE")
            _write_back_log(checkpointer)
            pages = _read(file, offset, size)
            if layout.zero_gaps(pages, offset, path.stat().st_size // layout.page_size):
                _write(file, offset, pages)
            # A commit has every other connection drop its cached pages, which would bring the gaps back.
            [(version,)] = locker.execute("PRAGMA user_version")
            locker.execute(f"PRAGMA user_version = {version}")
        yield


def _write_back_log(checkpointer: sqlite3.Connection) -> None:
    """Once the file has all of the log, nothing writes to it for as long as the write lock is held."""
    for _ in range(_CHECKPOINTS):
        [(is_busy, frames, written)] = checkpointer.execute("PRAGMA wal_checkpoint(PASSIVE)")
        if not is_busy and frames == written:
            return
        time.sleep(_CHECKPOINT_PAUSE)
    raise ReaderInTheWay


@cache
def _opened(path: Path, inode: int) -> FileIO:
    """It is never closed, since closing any handle of a file drops all of the process's locks on it."""
    return FileIO(os.open(path, os.O_RDWR | getattr(os, "O_BINARY", 0)), "r+", closefd=False)


def _read(file: FileIO, offset: int, size: int) -> bytearray:
    with _seeking:
        file.seek(offset)
        return bytearray(file.read(size))


def _write(file: FileIO, offset: int, pages: bytearray) -> None:
    with _seeking:
        file.seek(offset)
        file.write(pages)
    os.fsync(file.fileno())
