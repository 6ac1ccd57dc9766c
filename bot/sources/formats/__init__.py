"""Tells a file's format by its bytes, and hands it to that format's reader. This runs in the worker."""

import re

from bot.errors import Refusal
from bot.sources.document import SIGN_IN, Document, Download, Layout, Unreadable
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
_TAG = re.compile(rb"<(?:html|head|body|meta|table|div|p|h[1-6]|[ou]l|a|span)[\s>]", re.IGNORECASE)
_OFFICE_XML = re.compile(rb"\?>\s*+<(?:\?mso-application|office:document)\s")
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*+\{\\rtf")
_OUTLOOK = "__substg1.0_".encode("utf-16-le")
"""How the names of the parts of a .msg file begin."""
_HEADERS = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:From [^\n]*+\n)?((?:[!-9;-~]++:[^\n]*+\n(?:[ \t][^\n]*+\n)*+)++)"
)
_ONLY_IN_MAIL = re.compile(rb"^(?:MIME-Version|Content-Transfer-Encoding|Message-ID|Received):", re.I | re.M)
_BINARY = ("pdf", "docx", "xlsx", "xlsm", "pptx", "odt", "ods", "odp")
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
        from bot.sources.formats.office import read_office

        return read_office(data)
    if _RTF.match(data[:100]):
        from bot.sources.formats.rtf import read_rtf

        return read_rtf(data)
    if data.startswith(_OFFICE_2003) and _OUTLOOK in data:
        raise Unreadable("It is in Outlook’s own format. Save it as .eml, or print it to a PDF.")
    if _is_mail(file, suffix):
        from bot.sources.formats.mail import read_mail

        return read_mail(data, read_file)
    if data.startswith(_OFFICE_2003):
        from bot.sources.formats.old_excel import read_old_excel

        return read_old_excel(data)
    if _OFFICE_XML.search(data[:200]):
        raise Unreadable("It is an Office file in bare XML. Save it as .docx or .xlsx, and attach that.")
    # What a site exports as .xls is often a bare table.
    has_tags = suffix in ("html", "htm", "xls") and _TAG.search(data[:2000].replace(b"\0", b""))
    is_page = (
        file.media_type in ("text/html", "application/xhtml+xml") or has_tags or _HTML.match(data[:2000])
    )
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
    if suffix in ("csv", "tsv", "xls") or file.media_type == "text/csv":
        return read_csv(text)
    return read_text(text, is_markdown=suffix in ("md", "markdown") or file.media_type == "text/markdown")


def _is_mail(file: Download, suffix: str) -> bool:
    """Notes may begin with "From:" too, so other names need a header that only a mail program writes."""
    headers = _HEADERS.match(file.data[:200_000])
    is_named = suffix in ("eml", "mbox", "mht", "mhtml") or file.media_type == "message/rfc822"
    return bool(headers and (is_named or _ONLY_IN_MAIL.search(headers[1])))
