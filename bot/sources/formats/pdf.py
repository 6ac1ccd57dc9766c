"""Reads the text of a PDF, page by page."""

import io
import unicodedata

import pypdf

from bot.sources.document import Layout, Paragraph, Unreadable

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def read_pdf(data: bytes) -> Layout:
    """Refuse a file that needs a password, and one that is only pictures of pages."""
    reader, document, scanned = pypdf.PdfReader(io.BytesIO(data)), Layout(), 0
    # One that only forbids copying or printing opens with an empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable("It has a password. Attach a copy without one.")
    for number, page in enumerate(reader.pages, 1):
        text = page.extract_text().translate(_LIGATURES)
        document.blocks += [Paragraph(text, f"page {number}")] * bool(text.strip())
        scanned += not text.strip() and bool(page.images)
    if not document.blocks:
        raise Unreadable("It has no text, and may be a scan. Attach a copy with text, or paste what matters.")
    if scanned:
        document.lacks = f"Of its pages, {scanned} had only pictures. Paste what matters from those."
    return document
