"""Reads the paragraphs, lists, frames and tables that all kinds of OpenDocument file are made of."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from bot.sources.document import Block, Heading, Paragraph
from bot.sources.formats.boxes import Box, lay_out, text_of
from bot.sources.formats.equations import mathml
from bot.sources.formats.marks import (
    COMMENTS,
    HIDDEN_TEXT,
    OBJECTS,
    PICTURES,
    STRUCK,
    Font,
    linked,
    raised,
    ticked,
)
from bot.sources.formats.number_formats import number_cell
from bot.sources.formats.numbering import BULLET, Count, numeral, tick
from bot.sources.formats.package import Package, is_true, value_at, whole

_SIGNS = {"s": " ", "tab": "\t", "line-break": "\n"}
_NO_TEXT = ("title", "desc", "forms", "notes", "ruby-text", "number")
_SHAPES = ("frame", "custom-shape", "g", "rect", "ellipse")
_NO_CONTENT = ("page-number", "date-time", "header")
_STRIKES = ("text-line-through-style", "text-line-through-type")
_DEEPEST = 10

Settings = dict[str, str]


class Text:
    """The styles and counts of one file, by which its text is read."""

    def __init__(self, package: Package, roots: Iterable[Element], left_out: set[str]) -> None:
        self._package, self.left_out = package, left_out
        self._styles: dict[tuple[str, str], Element] = {}
        self._controls: dict[str, Element] = {}
        self._fonts: dict[str, str] = {}
        for root in roots:
            for face in root.findall("font-face-decls/*"):
                self._fonts[face.get("name", "")] = face.get("font-family", "").strip("'")
            for style in (*root.findall("styles/*"), *root.findall("automatic-styles/*")):
                family = style.get("family", style.tag)
                self._styles[family, "" if family == "outline-style" else style.get("name", "")] = style
            self._controls |= {one.get("id", ""): one for form in root.iter("form") for one in form}
        self._known: dict[tuple[str, str], Settings] = {}
        self._counts = defaultdict[str, Count](Count)
        """Where each list stands, by its id and by its style."""
        self._floating: list[Block] = []
        self._plain_runs = 0
        self.notes: list[Block] = []

    def settings(self, family: str, name: str) -> Settings:
        """Return all that a style sets or inherits."""
        if (family, name) not in self._known:
            self._known[family, name] = {}
            if (style := self._styles.get((family, name))) is not None:
                own = {key: value for group in (style, *style) for key, value in group.items()}
                # Either of two settings strikes text out, and programs write one or both.
                if lines := {own[key] for key in _STRIKES if key in own}:
                    own["strike"] = "" if "none" in lines else "on"
                if name_of_font := own.get("font-name"):
                    own["font-name"] = self._fonts.get(name_of_font, name_of_font)
                self._known[family, name] = self.settings(family, style.get("parent-style-name", "")) | own
        return self._known[family, name]

    def blocks(self, elements: Iterable[Element], look: Settings | None = None) -> list[Block]:
        found: list[Block] = []
        for element in elements:
            match element.tag:
                case _ if element.get("display") == "none" or is_true(element.get("is-hidden")):
                    self.left_out.add(HIDDEN_TEXT)
                case "p" | "h":
                    found += self._paragraph(element, look or {})
                case "list":
                    found += self._list(element)
                case "table":
                    found += self._table(element)
                case "tracked-changes":
                    self.left_out.update([STRUCK] * (element.find("*/deletion") is not None))
                case "annotation":
                    self.left_out.add(COMMENTS)
                case "frame":
                    found += self._frame(element)
                case tag if tag not in _NO_TEXT and not tag.endswith("-source"):
                    found += self.blocks(element, look)
        return found

    def _paragraph(self, element: Element, look: Settings, label: str | None = None) -> list[Block]:
        if is_true(value_at(element, ".//hidden-paragraph", "is-hidden")):
            self.left_out.add(HIDDEN_TEXT)
            return []
        look = look | self.settings("paragraph", element.get("style-name", ""))
        outer, self._floating = self._floating, []
        text, level = self._inline(element, look), min(whole(element.get("outline-level"), 1), _DEEPEST)
        floating, self._floating = self._floating, outer
        is_outlined = look.get("list-style-name") != "" and not is_true(element.get("is-list-header"))
        if element.tag == "h" and label is None and is_outlined:
            label = self._label(self._styles.get(("outline-style", "")), self._counts[""], level - 1, element)
        if not text.strip():
            return floating
        text = f"{label or ''} {text}".strip()
        if "Title" in (look.get("name"), look.get("parent-style-name")) and look.get("name") != "Subtitle":
            return [Heading(text, 0), *floating]
        return [Heading(text, level) if element.tag == "h" else Paragraph(text), *floating]

    def _inline(self, parent: Element, look: Settings) -> str:
        pieces = [self._shown(parent.text, look)]
        for element in parent:
            pieces += (self._piece(element, look), self._shown(element.tail, look))
        return "".join(pieces)

    def _piece(self, element: Element, look: Settings) -> str:
        match element.tag:
            case "a":
                return linked(self._inline(element, look), element.get("href", ""))
            case "note":
                mark, body = (
                    element.findtext("note-citation") or "",
                    self.blocks(element.findall("note-body")),
                )
                self.notes.append(Paragraph(text_of(body), f"{element.get('note-class', 'note')} {mark}"))
                return raised(mark) if mark.isdigit() else f"[{mark}]"
            case "control":
                return _filled_in(self._controls.get(element.get("control", "")))
            case "frame" if element.get("anchor-type") == "as-char" and element.find("object") is not None:
                return text_of(found) if len(found := self._frame(element)) == 1 else self._float(found)
            case tag if tag in (*_SHAPES, "annotation") or is_true(element.get("is-hidden")):
                return self._float(self.blocks([element]))
            case tag if tag in _SIGNS or tag in _NO_TEXT[2:]:
                return _SIGNS.get(tag, "")
        return self._inline(element, look | self.settings("text", element.get("style-name", "")))

    def _float(self, blocks: list[Block]) -> str:
        self._floating += blocks
        return ""

    def _shown(self, text: str | None, look: Settings) -> str:
        if not text or not text.strip():
            return " " if text else ""
        position = look.get("text-position", "0").split(" ")[0].rstrip("%")
        height = -1 if position == "sub" or position.startswith("-") else int(bool(position.strip("0.")))
        is_struck, is_hidden = (
            bool(look.get("strike")),
            look.get("display") == "none",
        )
        font = Font(look.get("font-name", ""), height, False, is_struck, is_hidden)
        shown = font.show(text.replace("\n", " "), self.left_out)
        self._plain_runs += bool(shown) and not is_bold(look)
        return shown

    def _list(self, element: Element, outer: tuple[str, Count, int] | None = None) -> Iterator[Block]:
        inherited = self.settings("paragraph", value_at(element, "*/*[@style-name]", "style-name"))
        name = element.get("style-name") or (outer[0] if outer else inherited.get("list-style-name", ""))
        if outer:
            count, depth = outer[1], min(outer[2] + 1, _DEEPEST)
        else:
            earlier = element.get("continue-list") or (
                is_true(element.get("continue-numbering")) and f"/{name}"
            )
            count, depth = self._counts[earlier] if earlier else Count(), 0
            self._counts[f"/{name}"] = self._counts[element.get("id", "/")] = count
        style = self._styles.get(
            ("list-style", name), self._styles.get(("outline-style", "")) if name == "Outline" else None
        )
        for item in element:
            for index, child in enumerate(item):
                if child.tag == "list":
                    yield from self._list(child, (name, count, depth))
                elif child.tag in ("p", "h") and not index and item.tag == "list-item":
                    yield from self._paragraph(child, {}, self._label(style, count, depth, item))
                else:
                    yield from self.blocks([child])

    def _label(self, style: Element | None, count: Count, depth: int, item: Element) -> str:
        levels = {whole(one.get("level")) - 1: one for one in (() if style is None else style)}
        starts = {at: whole(one.get("start-value"), 1) for at, one in levels.items()}
        count.at[depth] = whole(item.get("start-value"), count.step(depth, starts))
        if (level := levels.get(depth)) is None or level.get("num-format") is None:
            sign, font = value_at(level, ".", "bullet-char"), value_at(level, "text-properties", "font-name")
            font = self._fonts.get(font, font) or value_at(level, "text-properties", "font-family")
            return (tick(sign, font) or BULLET) * (item.tag == "list-item")
        shown = range(max(depth + 1 - whole(level.get("display-levels"), 1), 0), depth + 1)
        styles = {at: levels[at].get("num-format", "") for at in shown if at in levels}
        number = ".".join(numeral(count.at[at], style) for at, style in styles.items() if style)
        return level.get("num-prefix", "") + number + level.get("num-suffix", "")

    def _frame(self, frame: Element) -> list[Block]:
        """Read a frame's first form. The others are pictures of it."""
        kind, content = frame.get("class"), next(iter(frame), Element(""))
        if kind in _NO_CONTENT or is_true(frame.get("placeholder")):
            return []
        if content.tag == "object":
            return self._object(content)
        self.left_out.update({"image": [PICTURES], "object-ole": [OBJECTS]}.get(content.tag, []))
        blocks = self.blocks([content])
        return [Heading(text_of(blocks))] if kind == "title" else blocks

    def _object(self, element: Element) -> list[Block]:
        """Read a formula, or the figures of a chart."""
        name = f"{element.get('href', '').rstrip('/')}/content.xml"
        root = self._package.xml(name) if element.get("href") else element
        if (formula := next(root.iter("math"), None)) is not None:
            return [Paragraph(mathml(formula))]
        if (chart := root.find(".//chart/chart")) is None:
            self.left_out.add(OBJECTS)
            return []
        for cell in chart.iterfind(".//table-cell[@value='NaN']"):
            cell.clear()
        if chart.find(".//date-scale") is not None:
            for day in chart.iterfind(".//table-row/table-cell[1][@value]"):
                day[0].text = number_cell(day.get("value", ""), "y-m-d").text
        # A sheet's chart only shows its cells again.
        tables = [] if element.get("notify-on-update-of-ranges") else self.blocks(chart.findall("table"))
        return [*self.blocks(chart.findall("title/p")), *(one._replace(place="chart") for one in tables)]

    def _table(self, table: Element) -> list[Block]:
        headers, rows = set(table.findall("table-header-rows/table-row")), []
        for row in rows_in(table):
            boxes = []
            for cell in row.findall("table-cell"):
                before, blocks = self._plain_runs, self.blocks(cell)
                spans = (
                    whole(cell.get("number-rows-spanned"), 1),
                    whole(cell.get("number-columns-spanned"), 1),
                )
                box = Box(blocks, *spans, row in headers, before == self._plain_runs)
                boxes += [box] * min(whole(cell.get("number-columns-repeated"), 1), 100)
            rows.append(boxes)
        return lay_out(rows)


def rows_in(table: Element, tag: str = "table-row") -> Iterator[Element]:
    """Yield a table's own rows or columns, through the groups that they are in."""
    for element in table:
        if element.tag == tag:
            yield element
        elif element.tag.startswith("table-") and element.tag.endswith(("s", "-group")):
            yield from rows_in(element, tag)


def is_bold(look: Settings) -> bool:
    return look.get("font-weight") in ("bold", "700")


def _filled_in(control: Element | None) -> str:
    if control is None:
        return ""
    if control.tag in ("checkbox", "radio"):
        is_ticked = control.get("current-state") == "checked" or is_true(control.get("current-selected"))
        return f"{ticked(is_ticked)} {control.get('label', '')}"
    chosen = (one.get("label", "") for one in control if is_true(one.get("current-selected")))
    return control.get("current-value") or ", ".join(chosen)
