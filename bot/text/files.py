"""Reads text files in whatever encoding people's editors saved them."""

from pathlib import Path

from bot.errors import Refusal

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ENCODINGS = (*_UNICODE, "cp1252", "cp1251", "cp932", "gb18030", "cp949", "big5")
# Logs hold bells, backspaces and colour codes, which chardet would take for signs of a binary file.
_LOG_CODES = bytes.maketrans(b"\a\b\x1b", b"\t\t\t")
_NOT_TEXT = "is not plain text. Save it as UTF-8 text, then try again."


def read_text(path: Path | str, limit: int = 1_000_000) -> str:
    """Return the text of a file of at most `limit` bytes."""
    data = read_bytes(path, limit)
    try:
        return decode_text(data)
    except Refusal:
        raise Refusal(f"`{path}` {_NOT_TEXT}") from None


def read_bytes(path: Path | str, limit: int) -> bytes:
    """Return a file of at most `limit` bytes, or refuse with the fix."""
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
    return data


def decode_text(data: bytes) -> str:
    """Decode a file's bytes, with `\\n` for every line ending and no byte-order mark or NUL."""
    import chardet

    found = chardet.detect(data.translate(_LOG_CODES), include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    try:
        # A binary file has no encoding, which is a LookupError.
        text = data.decode(found["encoding"] or "")
    except (LookupError, UnicodeDecodeError):
        raise Refusal(f"The file {_NOT_TEXT}") from None
    # Files that were joined have a mark in the middle too.
    return text.replace("\ufeff", "").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
