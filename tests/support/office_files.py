"""Writes one table or one line in each format that can hold it.

In a grid, "<" is merged with the cell to its left, and "^" with the one above. A line is made of plain texts
and of pairs such as ("struck", "not ").
"""

import csv
import io
import re
import zipfile
from html import escape
from itertools import takewhile

import xlsxwriter
import xlwt

ADDRESS = "https://example.com/terms"
_OFFICE = "http://schemas.openxmlformats.org"
_STRICT = "http://purl.oclc.org/ooxml"


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def _root(tag, inner, base=_OFFICE, attributes=""):
    prefixes = "w a p m c mc office text table draw style fo xlink presentation form".split()  # noqa: SIM905
    spaces = " ".join(f'xmlns:{prefix}="{base}/{prefix}"' for prefix in prefixes)
    return f'<{tag} {spaces} xmlns:r="{base}/officeDocument/relationships" {attributes}>{inner}</{tag}>'


def _relations(**targets):
    """Each relation's id is its kind."""
    listed = (
        f'<Relationship Id="{kind}" Type="{_OFFICE}/{kind.rstrip("0123456789")}" Target="{target}"'
        + ' TargetMode="External"' * ("://" in target)
        + "/>"
        for kind, target in targets.items()
    )
    return f"<Relationships>{''.join(listed)}</Relationships>"


def docx(body, *, strict=False, **parts):
    """`parts` has the inner XML of others, such as `numbering`."""
    base = _STRICT if strict else _OFFICE
    return zipped(
        {
            "_rels/.rels": _relations(officeDocument="word/document2.xml"),
            "word/document2.xml": _root("w:document", f"<w:body>{body}</w:body>", base),
            "word/_rels/document2.xml.rels": _relations(
                hyperlink=ADDRESS, **{one: f"{one}.xml" for one in parts}
            ),
            **{f"word/{name}.xml": _root(f"w:{name}", inner, base) for name, inner in parts.items()},
        }
    )


def pptx(*slides, hidden=(), **parts):
    """Every slide points to all `parts`, such as `notesSlide`."""
    numbers = range(1, len(slides) + 1)
    listed = "".join(f'<p:sldId id="{255 + n}" r:id="slide{n}"/>' for n in numbers)
    size = '<p:sldSz cx="100" cy="75"/>'
    files = {
        "ppt/presentation.xml": _root("p:presentation", f"<p:sldIdLst>{listed}</p:sldIdLst>{size}"),
        "ppt/_rels/presentation.xml.rels": _relations(**{f"slide{n}": f"/ppt/{n}.xml" for n in numbers}),
        **{f"ppt/{name}.xml": _root(f"p:{name}", inner) for name, inner in parts.items()},
    }
    for n, shapes in enumerate(slides, 1):
        tree = f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"
        files[f"ppt/{n}.xml"] = _root("p:sld", tree, attributes='show="0"' * (n in hidden))
        files[f"ppt/_rels/{n}.xml.rels"] = _relations(
            hyperlink=ADDRESS, **{one: f"{one}.xml" for one in parts}
        )
    return zipped(files)


def shape(paragraphs, kind="body"):
    placeholder = f'<p:nvSpPr><p:nvPr><p:ph type="{kind}"/></p:nvPr></p:nvSpPr>'
    return f"<p:sp>{placeholder}<p:txBody>{paragraphs}</p:txBody></p:sp>"


def opendocument(kind, body, styles=""):
    looks = {
        "struck": 'style:text-line-through-style="solid"',
        "raised": 'style:text-position="super 58%"',
        "lowered": 'style:text-position="-33% 58%"',
        "hidden": 'text:display="none"',
        "signs": 'style:font-name="Wingdings"',
    }
    styles += "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
        for name, look in looks.items()
    )
    inner = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    inner += f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    return zipped({"mimetype": mimetype, "content.xml": _root("office:document-content", inner)})


def open_style(name, family, settings, more=""):
    inner = f"<style:text-properties {settings}/>"
    return f'<style:style style:name="{name}" style:family="{family}" {more}>{inner}</style:style>'


def open_row(cells, attributes=""):
    inner = "".join(f"<table:table-cell><text:p>{one}</text:p></table:table-cell>" for one in cells)
    return f"<table:table-row {attributes}>{inner}</table:table-row>"


def html(body):
    return f"<!doctype html><html><body>{body}</body></html>".encode()


def xlsx(fill):
    """`fill` is given the workbook and its first sheet."""
    with xlsxwriter.Workbook(data := io.BytesIO(), {"in_memory": True}) as book:
        fill(book, book.add_worksheet("S"))
    return data.getvalue()


def xls(fill):
    book = xlwt.Workbook()
    fill(book, book.add_sheet("S"))
    book.save(data := io.BytesIO())
    return data.getvalue()


# Tables


def _spans(grid):
    """Yield each row's cells, as a text and the rows and columns that it spans."""

    def run(marks, mark):
        return 1 + len(list(takewhile(mark.__eq__, marks)))

    for top, row in enumerate(grid):
        yield [
            (text, run((grid[n][left] for n in range(top + 1, len(grid))), "^"), run(row[left + 1 :], "<"))
            for left, text in enumerate(row)
        ]


def _rows(grid, tag, cell):
    return "".join(f"<{tag}>{''.join(cell(*one) for one in row)}</{tag}>" for row in _spans(grid))


def _filled(grid):
    for top, row in enumerate(_spans(grid)):
        for left, (text, rows, columns) in enumerate(row):
            if text not in ("", "<", "^"):
                value = float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else text
                yield top, left, top + rows - 1, left + columns - 1, value


def _xlsx_table(grid):
    def fill(_, sheet):
        for top, left, bottom, right, value in _filled(grid):
            if (top, left) != (bottom, right):
                sheet.merge_range(top, left, bottom, right, "")
            sheet.write(top, left, value)

    return xlsx(fill)


def _xls_table(grid):
    def fill(_, sheet):
        for top, left, bottom, right, value in _filled(grid):
            sheet.write_merge(top, bottom, left, right, value)

    return xls(fill)


def _docx_table(grid):
    def cell(text, rows, columns):
        merge = "<w:vMerge/>" if text == "^" else '<w:vMerge w:val="restart"/>' * (rows > 1)
        settings = f'<w:tcPr><w:gridSpan w:val="{columns}"/>{merge}</w:tcPr>'
        return f"<w:tc>{settings}<w:p>{word_runs(text.strip('^'))}</w:p></w:tc>" * (text != "<")

    return docx(f"<w:tbl>{_rows(grid, 'w:tr', cell)}</w:tbl>")


def _pptx_table(grid):
    def cell(text, rows, columns):
        if text in ("<", "^"):
            return '<a:tc hMerge="1"/>' if text == "<" else '<a:tc vMerge="1"/>'
        return f'<a:tc rowSpan="{rows}" gridSpan="{columns}"><a:txBody>{slide_line(text)}</a:txBody></a:tc>'

    return pptx(f"<p:graphicFrame><a:tbl>{_rows(grid, 'a:tr', cell)}</a:tbl></p:graphicFrame>")


def _open_table(grid):
    def cell(text, rows, columns):
        spans = f'table:number-rows-spanned="{rows}" table:number-columns-spanned="{columns}"'
        filled = f"<table:table-cell {spans}><text:p>{escape(text)}</text:p></table:table-cell>"
        return "<table:covered-table-cell/>" if text in ("<", "^") else filled

    return f'<table:table table:name="S">{_rows(grid, "table:table-row", cell)}</table:table>'


def _html_table(grid):
    def cell(text, rows, columns):
        return f'<td rowspan="{rows}" colspan="{columns}">{escape(text)}</td>' * (text not in ("<", "^"))

    return html(f"<table>{_rows(grid, 'tr', cell)}</table>")


def _csv_table(grid):
    csv.writer(text := io.StringIO()).writerows(grid)
    return text.getvalue().encode()


TABLES = {
    "xlsx": _xlsx_table,
    "xls": _xls_table,
    "ods": lambda grid: opendocument("spreadsheet", _open_table(grid)),
    "docx": _docx_table,
    "odt": lambda grid: opendocument("text", _open_table(grid)),
    "pptx": _pptx_table,
    "odp": lambda grid: opendocument("presentation", _on_a_slide(_open_table(grid))),
    "html": _html_table,
    "csv": _csv_table,
}


# Lines


def _runs(line):
    return [("", one) if isinstance(one, str) else one for one in line]


def word_runs(*line):
    looks = {
        "struck": "<w:strike/>",
        "raised": '<w:vertAlign w:val="superscript"/>',
        "lowered": '<w:vertAlign w:val="subscript"/>',
        "hidden": "<w:vanish/>",
        "signs": '<w:rFonts w:ascii="Wingdings"/>',
    }
    runs = (
        (look, f"<w:r><w:rPr>{looks.get(look, '')}</w:rPr><w:t>{escape(text)}</w:t></w:r>")
        for look, text in _runs(line)
    )
    return "".join(
        f'<w:hyperlink r:id="hyperlink">{run}</w:hyperlink>' if look == "link" else run for look, run in runs
    )


def paragraph(*line, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{word_runs(*line)}</w:p>"


def slide_line(*line, settings=""):
    looks = {
        "struck": '<a:rPr strike="sngStrike"/>',
        "raised": '<a:rPr baseline="30000"/>',
        "lowered": '<a:rPr baseline="-25000"/>',
        "link": '<a:rPr><a:hlinkClick r:id="hyperlink"/></a:rPr>',
        "signs": '<a:rPr><a:latin typeface="Wingdings"/></a:rPr>',
    }
    runs = (f"<a:r>{looks.get(look, '')}<a:t>{escape(text)}</a:t></a:r>" for look, text in _runs(line))
    return f"<a:p>{settings}{''.join(runs)}</a:p>"


def _open_line(line):
    runs = (
        f'<text:a xlink:href="{ADDRESS}">{text}</text:a>'
        if look == "link"
        else f'<text:span text:style-name="{look}">{text}</text:span>'
        for look, text in _runs(line)
    )
    return f"<text:p>{''.join(runs)}</text:p>"


def _on_a_slide(content):
    return f"<draw:page><draw:frame>{content}</draw:frame></draw:page>"


def _ods_line(line):
    row = f"<table:table-row><table:table-cell>{_open_line(line)}</table:table-cell></table:table-row>"
    return opendocument("spreadsheet", f'<table:table table:name="S">{row}</table:table>')


def _html_line(line):
    tags = {
        "": "span",
        "struck": "s",
        "raised": "sup",
        "lowered": "sub",
        "hidden": "span hidden",
        "link": f'a href="{ADDRESS}"',
    }
    return html("".join(f"<{tags[look]}>{text}</{tags[look].split()[0]}>" for look, text in _runs(line)))


def _xlsx_line(line):
    looks = {
        "struck": {"font_strikeout": True},
        "raised": {"font_script": 1},
        "lowered": {"font_script": 2},
        "signs": {"font_name": "Wingdings"},
    }

    def fill(book, sheet):
        pairs = ((book.add_format(looks.get(look, {})), text) for look, text in _runs(line))
        sheet.write_rich_string(0, 0, *(one for pair in pairs for one in pair))

    return xlsx(fill)


def _xls_line(line):
    looks = {
        "": "",
        "struck": "struck_out on",
        "raised": "escapement superscript",
        "lowered": "escapement subscript",
        "signs": "name Wingdings",
    }
    runs = [(text, xlwt.easyfont(looks[look])) for look, text in _runs(line)]
    return xls(lambda _, sheet: sheet.write_rich_text(0, 0, runs))


LINES = {
    "docx": lambda line: docx(f"<w:p>{word_runs(*line)}</w:p>"),
    "pptx": lambda line: pptx(shape(slide_line(*line))),
    "odt": lambda line: opendocument("text", _open_line(line)),
    "odp": lambda line: opendocument(
        "presentation", _on_a_slide(f"<draw:text-box>{_open_line(line)}</draw:text-box>")
    ),
    "ods": _ods_line,
    "html": _html_line,
    "xlsx": _xlsx_line,
    "xls": _xls_line,
}
