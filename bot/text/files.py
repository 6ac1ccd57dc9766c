"""Text files as people's editors save them."""

import codecs
from pathlib import Path

from bot.errors import Refusal

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DOCUMENTS = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"{\\rtf")
# Logs hold bells, backspaces and colour codes, so those are not signs of a binary file.
_CONTROLS = (*range(1, 7), *range(14, 26), *range(28, 32))
_NOT_TEXT = "is not plain text. Save it as UTF-8 text, then try again."


def read_text(path: Path | str, limit: int = 1_000_000) -> str:
    """The text of a file of at most `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise Refusal(f"There is no file `{path}`. Check the path.") from None
    except IsADirectoryError:
        raise Refusal(f"`{path}` is a folder. Name a file in it.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise Refusal(f"`{path}` cannot be read ({cause}). Check its path and permissions.") from None
    if len(data) > limit:
        size = f"{limit // 1_000_000} MB" if limit and limit % 1_000_000 == 0 else f"{limit:,} bytes"
        raise Refusal(f"`{path}` is over the limit of {size}. Shorten it.")
    try:
        return decode_text(data)
    except Refusal:
        raise Refusal(f"`{path}` {_NOT_TEXT}") from None


def decode_text(data: bytes) -> str:
    """Text with `\\n` for every line ending and no byte-order mark."""
    try:
        text = data.decode(_wide_encoding(data) or "utf-8")
    except UnicodeDecodeError:
        if _wide_encoding(data):
            raise Refusal(f"The file {_NOT_TEXT}") from None
        text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
    controls = sum(text.count(chr(code)) for code in _CONTROLS)
    if data.startswith(_DOCUMENTS) or "\0" in text or controls * 50 > len(text):
        raise Refusal(f"The file {_NOT_TEXT}")
    # Files that were joined have a mark in the middle too.
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero in every other byte.
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if max(even, odd) * 4 > len(data) and min(even, odd) * 20 < len(data):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None
