"""Tells a file's format by its bytes, and hands it to that format's reader. This runs in the worker."""

import io
import re
import zipfile

from bot.errors import Refusal
from bot.sources.document import MAX_BYTES, SIGN_IN, Document, Download, Layout, Unreadable
from bot.sources.formats.delimited import read_csv
from bot.sources.formats.github import MEDIA_TYPE, read_item
from bot.sources.formats.passages import cut
from bot.sources.formats.text import read_text
from bot.text.files import decode_text

_OFFICE_2003 = b"\xd0\xcf\x11\xe0"
"""A locked Word or Excel file of today starts like that too."""
_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*+>\s*+|<!--.*?-->\s*+)*+<(?:!doctype html|html)", re.I | re.S
)
_BINARY = ("pdf", "docx", "xlsx", "xlsm")
BROKEN = "It is damaged, or is not what its name says. Save it again, and attach that."


def parse(file: Download) -> Document:
    """Return a file's passages."""
    return cut(read_file(file))


def read_file(file: Download) -> Layout:
    """Read a file. Each library is imported only when its format comes, since that takes a while."""
    data, suffix = file.data, file.name.lower().rpartition(".")[2]
    if file.media_type == MEDIA_TYPE:
        return read_item(data)
    if data[:1024].lstrip().startswith(b"%PDF-") or (suffix == "pdf" and b"%PDF-" in data[:1024]):
        from bot.sources.formats.pdf import read_pdf

        return read_pdf(data)
    if data.startswith(b"PK\x03\x04"):
        return _office(data)
    if data.startswith(_OFFICE_2003):
        raise Unreadable(
            "It has a password, or an old Office format. Save it as .docx or .xlsx, without one."
        )
    is_page = file.media_type in ("text/html", "application/xhtml+xml") or _HTML.match(data[:2000])
    if suffix in _BINARY and not (is_page and file.media_type == "text/html"):
        raise Unreadable(SIGN_IN if is_page else BROKEN)
    if is_page:
        from bot.sources.formats.page import read_page

        return read_page(data, file.url)
    try:
        text = decode_text(data)
    except Refusal:
        raise Unreadable(
            "Moot cannot read this kind of file. Attach it as PDF, Word, Excel or text."
        ) from None
    if suffix in ("csv", "tsv") or file.media_type == "text/csv":
        return read_csv(text)
    return read_text(text, is_markdown=suffix in ("md", "markdown") or file.media_type == "text/markdown")


def _office(data: bytes) -> Layout:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # No member can be unpacked past the size that it states.
        names, size = archive.namelist(), sum(member.file_size for member in archive.infolist())
    if size > MAX_BYTES:
        raise Unreadable("It is over 20 MB once unpacked, which is the limit. Give the part that matters.")
    if any(name.startswith("word/") for name in names):
        from bot.sources.formats.word import read_word

        return read_word(data)
    if "xl/workbook.xml" in names:
        from bot.sources.formats.excel import read_excel

        return read_excel(data)
    raise Unreadable("Moot cannot read this kind of file. Attach what it holds as PDF, Word, Excel or text.")
