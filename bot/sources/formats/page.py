"""Reads the main text of a web page."""

import re
from itertools import groupby

import trafilatura

from bot.sources.document import SIGN_IN, Layout, Paragraph, Table, Unreadable, rows_of

SHORT = 600
"""A page with less main text than this may be only a form or a notice."""
_PASSWORD = re.compile(rb"<input[^<>]{0,500}type\s*+=\s*+[\"']?password", re.IGNORECASE)
_ASKS_TO_SIGN_IN = re.compile(
    rb"<(?:title|h1)[^<>]{0,200}>[^<]{0,80}?\b(?:sign|log)[ -]?(?:in|on)\b", re.IGNORECASE
)
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|requires?|turn on) javascript|javascript is (?:disabled|required)", re.I
)


def read_page(data: bytes, url: str = "") -> Layout:
    """Leave out menus, footers and comments. Nothing that the page refers to is fetched."""
    text = trafilatura.extract(data, include_comments=False, include_tables=True, favor_recall=True) or ""
    if len(text) < SHORT and (_PASSWORD.search(data) or _ASKS_TO_SIGN_IN.search(data)):
        raise Unreadable(SIGN_IN)
    if not text or (len(text) < SHORT and _NEEDS_SCRIPTS.search(text)):
        raise Unreadable("The page has no text without a browser. Attach it as a PDF, or paste what matters.")
    document = Layout()
    for is_table, lines in groupby(text.split("\n"), key=lambda line: line.startswith("|")):
        if is_table:
            rows = (line.strip().strip("|").split("|") for line in lines if line.strip("|-: "))
            document.blocks.append(Table(rows_of(rows)))
        else:
            document.blocks += map(Paragraph, lines)
    return document
