"""Reads text files in whatever encoding people's editors saved them."""

import re
from pathlib import Path

from bot.errors import Refusal

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ENCODINGS = (*_UNICODE, *(f"cp{page}" for page in range(1250, 1257)), "cp932", "gb18030", "cp949", "big5")
_WESTERN, _CENTRAL, _TURKISH = "Windows-1252", "Windows-1250", "Windows-1254"
_ALPHABETS = {
    _CENTRAL: ("áäčďéěíĺľňóôöŕřšťúůüýž", "ąćęłńóśźżäöü", "áéíóöőúüű", "čćđšž", "ăâîşţ"),
    _TURKISH: ("âçğıîöşûüi̇",),
}
_ONLY_SIGNS = re.compile(rb"(?:[\0-\x7f]|(?<![A-Za-z\x80-\xff])[\x80-\xbf](?![A-Za-z\x80-\xff]))*+")
_FEW_LETTERS = 10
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
        text = data.decode(_likeliest(found["encoding"] or "", data))
    except (LookupError, UnicodeDecodeError):
        raise Refusal(f"The file {_NOT_TEXT}") from None
    # Files that were joined have a mark in the middle too.
    return text.replace("\ufeff", "").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def _likeliest(guess: str, data: bytes) -> str:
    """With few accents to go by, chardet takes £500 for Ł500, père for pčre, and Turkish for Icelandic."""
    import chardet

    accents = bytes(byte for byte in set(data) if byte > 127) if guess.startswith("Windows-125") else b""
    if not accents or len(accents) > _FEW_LETTERS:
        return guess

    def fits(encoding: str) -> bool:
        letters = set(filter(str.isalpha, accents.decode(encoding, "ignore").lower()))
        return any(map(letters.issubset, _ALPHABETS[encoding]))

    if guess == _WESTERN:
        return _TURKISH if fits(_TURKISH) and set(accents) & set("ĞİŞğış".encode(_TURKISH)) else guess
    if "\ufffd" in accents.decode(_WESTERN, "replace"):
        return guess
    if guess not in _ALPHABETS:
        return guess if re.search(rb"[\xa8-\xff]{2}", data) else _WESTERN
    if _ONLY_SIGNS.fullmatch(data) or not fits(guess):
        return _WESTERN
    if guess == _CENTRAL and not re.search("Kč|zł".encode(_CENTRAL), data):
        found = chardet.detect_all(data, ignore_threshold=True, include_encodings=(guess, _WESTERN))
        scores = {one["encoding"]: one["confidence"] for one in found}
        return guess if scores.get(guess, 0) >= 1.5 * scores.get(_WESTERN, 0) else _WESTERN
    return guess
