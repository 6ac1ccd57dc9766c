"""Reads what Office draws: the shapes on a slide or a sheet, and charts and diagrams in any of its files."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from bot.sources.document import Block, Cell, Heading, Paragraph, Row, Table
from bot.sources.formats.boxes import Box, lay_out
from bot.sources.formats.equations import office_math
from bot.sources.formats.marks import HIDDEN_TEXT, OBJECTS, PICTURES, Font, linked
from bot.sources.formats.number_formats import number_cell
from bot.sources.formats.numbering import numeral, tick
from bot.sources.formats.package import Package, is_true, target_of, value_at, whole

_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_ENDINGS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_NO_CONTENT = ("sldNum", "dt", "sldImg", "hdr")


class Drawings:
    """The drawings of one part of a package."""

    def __init__(
        self,
        package: Package,
        name: str,
        left_out: set[str],
        pattern: Element | None = None,
        *,
        reads_figures: bool = True,
    ) -> None:
        """`pattern` is a slide's layout, whose lists may be numbered."""
        self._package, self._left_out, self._reads_figures = package, left_out, reads_figures
        self.relations = package.relations(name)
        shapes = () if pattern is None else pattern.iter("sp")
        self._placeholders = {value_at(one, "*/nvPr/ph", "idx"): one for one in shapes}

    def shapes(self, elements: Iterable[Element]) -> Iterator[Block]:
        for element in elements:
            kind = value_at(element, "*/nvPr/ph", "type")
            if is_true(value_at(element, "*/cNvPr", "hidden")):
                self._left_out.update([HIDDEN_TEXT] * (element.find(".//t") is not None))
            elif element.tag == "AlternateContent":
                yield from self.shapes(element[:1])
            elif element.tag == "pic":
                self._left_out.add(PICTURES)
            elif element.tag == "oleObj":
                self._left_out.add(OBJECTS)
            elif element.tag == "sp" and kind not in _NO_CONTENT:
                index = value_at(element, "*/nvPr/ph", "idx")
                text = self._text(element.find("txBody"), self._placeholders.get(index) if index else None)
                if text:
                    yield (
                        Heading(text) if kind in ("title", "ctrTitle") else Paragraph(text, keeps_lines=True)
                    )
            elif element.tag in ("tbl", "chart", "relIds"):
                yield from self.content(element)
            elif element.tag != "sp":
                yield from self.shapes(element)

    def content(self, element: Element) -> list[Block]:
        """Read a table, a chart, a diagram or a shape's text."""
        match element.tag:
            case "tbl":
                return self._table(element)
            case "chart":
                return self._chart(self._package.xml(target_of(self.relations, element)))
            case "relIds":
                points = self._package.xml(target_of(self.relations, element, "r:dm")).findall("ptLst/pt/t")
                return [Paragraph("\n".join(filter(None, map(self._text, points))), keeps_lines=True)]
        return [Paragraph(self._text(element), keeps_lines=True)]

    def _text(self, body: Element | None, pattern: Element | None = None) -> str:
        if body is None:
            return ""
        lines, counts = [], dict[int, int]()
        for paragraph in body.findall("p"):
            if not (text := "".join(map(self._run, paragraph))).strip():
                continue
            level = min(whole(value_at(paragraph, "pPr", "lvl")), 8)
            style = f"lstStyle/lvl{level + 1}pPr/*"
            settings = [*paragraph.findall("pPr/*"), *body.findall(style)]
            settings += [] if pattern is None else pattern.findall(f"txBody/{style}")
            bullet = next((one for one in settings if one.tag in ("buAutoNum", "buNone", "buChar")), None)
            # A list starts again after any other paragraph of its level, or of one above.
            last = counts.get(level)
            counts = {at: number for at, number in counts.items() if at < level}
            if bullet is not None and bullet.tag == "buAutoNum":
                counts[level] = whole(bullet.get("startAt"), 1) if last is None else last + 1
                text = f"{_label(counts[level], bullet.get('type', ''))} {text}"
            elif bullet is not None:
                font = next((one.get("typeface", "") for one in settings if one.tag == "buFont"), "")
                text = f"{tick(bullet.get('char', ''), font)} {text.strip()}"
            lines.append("  " * level + text.strip())
        return "\n".join(lines)

    def _run(self, run: Element) -> str:
        if run.tag in ("br", "m"):
            return "\n" if run.tag == "br" else "; ".join(map(office_math, run))
        if run.tag == "AlternateContent":
            return "".join(self._run(one) for form in run[:1] for one in form)
        text = run.findtext("t") or ""
        is_sign = "\uf000" <= text.strip() <= "\uf0ff" and len(text.strip()) == 1
        text = Font(
            value_at(run, "rPr/sym" if is_sign else "rPr/latin", "typeface"),
            whole(value_at(run, "rPr", "baseline").rstrip("%")),
            is_struck=value_at(run, "rPr", "strike", "noStrike") != "noStrike",
        ).show(text, self._left_out)
        return linked(text, target_of(self.relations, run.find("rPr/hlinkClick")))

    def _table(self, table: Element) -> list[Block]:
        def box(cell: Element) -> Box:
            text, runs = self._text(cell.find("txBody")), cell.findall("txBody/p/r")
            is_bold = all(is_true(value_at(run, "rPr", "b")) for run in runs)
            spans = whole(cell.get("rowSpan"), 1), whole(cell.get("gridSpan"), 1)
            return Box([Paragraph(text)] if text else [], *spans, is_bold=is_bold)

        def is_covered(cell: Element) -> bool:
            return is_true(cell.get("hMerge")) or is_true(cell.get("vMerge"))

        rows = (row.findall("tc") for row in table.findall("tr"))
        return lay_out([[box(cell) for cell in row if not is_covered(cell)] for row in rows])

    def _chart(self, chart: Element) -> list[Block]:
        """Give a chart's figures as a table, or as one for each set of categories."""
        title = self._text(chart.find("chart/title/tx/rich")) or chart.findtext("chart/title//v") or ""
        if not self._reads_figures:
            return [Paragraph(title)]
        tables: dict[tuple[tuple[int, str], ...], list[Row]] = {}
        for series in chart.iter("ser"):
            labels, values = _points(series, "cat", "xVal"), _points(series, "val", "yVal")
            order = tuple((at, labels[at].text if at in labels else "") for at in sorted({*labels, *values}))
            if order not in tables:
                rows = (Row(n, {0: labels[at]} if at in labels else {}) for n, (at, _) in enumerate(order, 2))
                tables[order] = [Row(1, {}), *rows]
            head, *body = tables[order]
            column = len(head.cells) + 1
            head.cells[column] = Cell(series.findtext("tx//v") or "", is_header=True)
            for row, (at, _) in zip(body, order, strict=True):
                row.cells.update({column: values[at]} if at in values else {})
        self._left_out.update(["charts"] * (not any(tables)))
        place = f"chart “{' '.join(title.split())}”" if 0 < len(title) <= 60 else "chart"
        return [Paragraph(title), *(Table(rows, place) for rows in tables.values())]


def _points(series: Element, *tags: str) -> dict[int, Cell]:
    """The figures that a chart keeps of its cells. Categories of several levels are joined."""
    cells: dict[int, Cell] = {}
    for cache in (one for tag in tags for one in series.findall(f"{tag}//pt/..")):
        texts = {whole(point.get("idx")): point.findtext("v") or "" for point in cache.findall("pt")}
        if cells:
            group = ""
            for at, cell in sorted(cells.items()):
                group = texts.get(at, group)
                cell.text = f"{group} / {cell.text}"
        elif cache.tag.startswith("num"):
            code = cache.findtext("formatCode") or ""
            cells = {at: number_cell(text, code) for at, text in texts.items()}
        else:
            cells = {at: Cell(text) for at, text in texts.items()}
    return cells


def _label(number: int, kind: str) -> str:
    pattern = next((pattern for ending, pattern in _ENDINGS.items() if kind.endswith(ending)), "{}.")
    return pattern.format(numeral(number, _NUMERALS.get(kind[:7], "1")))
