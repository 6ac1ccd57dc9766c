"""Tells which kind of Office or OpenDocument file a zip is."""

from bot.sources.document import Layout, Unreadable
from bot.sources.formats.excel import read_excel
from bot.sources.formats.opendocument import read_opendocument
from bot.sources.formats.package import Package, first_target
from bot.sources.formats.slides import read_slides
from bot.sources.formats.word import read_word

_READERS = {
    "word/document.xml": read_word,
    "xl/workbook.xml": read_excel,
    "ppt/presentation.xml": read_slides,
}


def read_office(data: bytes) -> Layout:
    """Go by the folder of the file's main part, whose own name varies."""
    package = Package(data)
    if "content.xml" in package and "mimetype" in package:
        return read_opendocument(package)
    main = first_target(package.relations(""), "officeDocument")
    for usual, read in _READERS.items():
        is_named = main.endswith(".xml") and main.partition("/")[0] == usual.partition("/")[0]
        if (name := main if is_named else usual) in package:
            return read(package, name)
    raise Unreadable("Moot cannot read this kind of file. Attach what it holds as PDF, Word, Excel or text.")
