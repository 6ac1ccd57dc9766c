"""Reads a web page as a browser shows it before any script runs, without its menus and footers."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from urllib.parse import urljoin
from xml.etree.ElementTree import Element

from selectolax.lexbor import LexborHTMLParser, LexborNode

from bot.errors import Refusal
from bot.sources.document import SIGN_IN, Block, Heading, Layout, Paragraph, Unreadable
from bot.sources.formats.boxes import Box, lay_out, text_of
from bot.sources.formats.equations import mathml
from bot.sources.formats.marks import HIDDEN_TEXT, STRUCK, linked, lowered, raised, ticked
from bot.sources.formats.numbering import BULLET, numeral
from bot.sources.formats.package import whole
from bot.sources.formats.page_ink import PLAIN, Ink, ink_of, is_faded_out
from bot.sources.formats.page_parts import main_part
from bot.sources.formats.page_styles import Styles
from bot.sources.formats.passages import join_short_lines
from bot.sources.formats.text import decoded

SHORT = 600
"""A page with less main text than this may be only a form or a notice."""
_ASKS_TO_SIGN_IN = re.compile(r"[^<]{0,80}?\b(?:sign|log)[ -]?(?:in|on)\b", re.IGNORECASE)
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|requires?|turn on) javascript|javascript is (?:disabled|required)", re.I
)
_CHARSET = re.compile(rb"<meta[^<>]{0,200}?charset\s*+=\s*+[\"']?(?!utf-16)([\w-]++)", re.IGNORECASE)
_SPACE = re.compile(r"\s++")
_BLOCKS = re.compile(
    r"p|div|section|article|main|header|footer|aside|blockquote|address|center|details|summary|dl|dt|dd|"
    r"fieldset|legend|figure|figcaption|form|hgroup|hr|li|caption|tr|td|th|body"
)
_NO_TEXT = {
    "script",
    "style",
    "template",
    "head",
    "iframe",
    "datalist",
    "rt",
    "rp",
    "audio",
    "video",
    "canvas",
}
_DEEPEST = 200


def read_page(data: bytes, url: str = "") -> Layout:
    """Read the main text. Nothing that the page refers to is fetched."""
    page = LexborHTMLParser(_decoded(data))
    is_named_so = any(_ASKS_TO_SIGN_IN.match(node.text()) for node in page.css("title, h1"))
    is_form = page.css("input[type=password i]") or (
        is_named_so and page.css("form, input, button, a, script")
    )
    base = page.css_first("base[href]")
    reader = _Reader(Styles(page), _absolute(url, base.attrs.get("href")) if base else url)
    blocks = join_short_lines(reader.blocks(main_part(page), _Look()))
    text = "\n".join(text_of([block]) or " " * SHORT for block in blocks)
    if len(re.sub(r"\(http\S++", "", text)) < SHORT and is_form:
        raise Unreadable(SIGN_IN)
    if not text or (len(text) < SHORT and _NEEDS_SCRIPTS.search(text)):
        raise Unreadable("The page has no text without a browser. Attach it as a PDF, or paste what matters.")
    return Layout(blocks, left_out=reader.left_out)


def read_html(text: str) -> Layout:
    """Read all of a text in HTML, such as an e-mail's, which has no menus and asks nobody to sign in."""
    page = LexborHTMLParser(text)
    reader = _Reader(Styles(page), "")
    blocks = reader.blocks(page.body, _Look()) if page.body else []
    return Layout(join_short_lines(blocks), left_out=reader.left_out)


def _decoded(data: bytes) -> str:
    # A page whose own markup can be read as ASCII is not in the UTF-16 that it may name.
    named = _CHARSET.search(data[:4096])
    try:
        return decoded(data, named[1].decode().lower() if named else "utf-8")
    except Refusal:
        return data.decode(errors="replace")


def _absolute(base: str, address: str | None) -> str:
    with suppress(ValueError):
        return urljoin(base, (address or "").strip())
    return ""


@dataclass(frozen=True)
class _Look:
    """What an element takes from those around it."""

    depth: int = 0
    is_bold: bool = False
    reads_icons: bool = False
    keeps_lines: bool = False
    ink: Ink = PLAIN


@dataclass
class _Flow:
    """The blocks of an element so far, and the line that is still open."""

    blocks: list[Block] = field(default_factory=list)
    line: list[str] = field(default_factory=list)

    def add(self, text: str, keeps_spaces: bool = False) -> None:
        is_spaced = self.line and self.line[-1][-1] in " \n" and not keeps_spaces
        self.line += filter(None, [text.lstrip(" ") if is_spaced else text])

    def close(self) -> list[Block]:
        if text := "".join(self.line).strip():
            self.blocks.append(Paragraph(text))
        self.line.clear()
        return self.blocks


class _Reader:
    def __init__(self, styles: Styles, url: str) -> None:
        self._styles, self._url, self._plain_runs = styles, url, 0
        self.left_out: set[str] = set()

    def blocks(self, parent: LexborNode, look: _Look) -> list[Block]:
        self._children(parent, flow := _Flow(), look)
        return flow.close()

    def _children(self, parent: LexborNode, flow: _Flow, look: _Look) -> None:
        own = self._styles.of(parent, parent.attrs.get("style"))
        is_row, ink = "flex" in own.get("display", ""), ink_of(parent, own, look.ink, self._styles)
        look = look if ink == look.ink else replace(look, ink=ink)
        for node in parent.iter(include_text=True):
            if node.is_text_node:
                text = node.text_content or ""
                if not ink.is_seen and text.strip():
                    self.left_out.add(HIDDEN_TEXT)
                    continue
                flow.add(text if look.keeps_lines else _SPACE.sub(" ", text), look.keeps_lines)
                self._plain_runs += not (look.is_bold or text.isspace())
            elif (
                node.is_element_node and node.tag not in _NO_TEXT and (style := self._style(node)) is not None
            ):
                if is_row or ("vertical-align" not in style and _starts_new_figure(node, flow)):
                    flow.add(" ")
                self._element(node, style, flow, look)

    def _style(self, node: LexborNode) -> dict[str, str] | None:
        """Return an element's style, or None if it is hidden or struck out."""
        attributes = node.attributes
        style = self._styles.of(node, attributes.get("style"))
        is_hidden = attributes.get("hidden", "until-found") != "until-found"
        is_hidden = is_hidden or is_faded_out(node, style, self._styles)
        if is_hidden or style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse"):
            why = HIDDEN_TEXT
        elif (
            "line-through"
            in style.get("text-decoration", "line-through" * (node.tag in ("s", "del", "strike")))
            or "line-through" in (attributes.get("class") or "").split()
        ):
            why = STRUCK
        else:
            return style
        if why == HIDDEN_TEXT and node.css_first("math"):
            # An equation is hidden where a picture of it is shown.
            return {}
        self.left_out.update([why] * bool(node.text(strip=True)))
        return None

    def _element(self, node: LexborNode, style: dict[str, str], flow: _Flow, outer: _Look) -> None:
        tag, height = node.tag or "", style.get("vertical-align")
        is_bold = tag in ("b", "strong") or style.get("font-weight") in ("bold", "600", "700")
        look = _Look(
            outer.depth + 1, outer.is_bold or is_bold, outer.reads_icons, outer.keeps_lines, outer.ink
        )
        if look.depth > _DEEPEST:
            flow.add(f" {node.text(separator=' ')} ")
        elif (text := _stand_in(node, look)) is not None:
            flow.add(text)
        elif tag in ("sup", "sub") or height in ("super", "sub"):
            text = text_of(self.blocks(node, look))
            text = text.partition(" (http")[0] if len(node.text(strip=True)) < 5 else text
            flow.add(lowered(text) if "sub" in (tag, height) else raised(text))
        elif tag == "a":
            self._link(node, flow, look)
        elif (blocks := self._block(node, style, look)) is not None:
            flow.close().extend(blocks)
        else:
            self._children(node, flow, look)

    def _link(self, node: LexborNode, flow: _Flow, look: _Look) -> None:
        target = (node.attrs.get("href") or "#").strip()
        address = "" if target.startswith("#") else _absolute(self._url, target)
        self._children(node, inner := _Flow(), look)
        if not inner.blocks:
            label = "".join(inner.line)
            # The ¶ beside a heading is no part of it.
            flow.add(linked(label, address) if address or label.strip() not in ("¶", "#", "§") else "")
        elif isinstance(first := inner.close()[0], Heading | Paragraph):
            flow.close().extend([first._replace(text=linked(first.text, address)), *inner.blocks[1:]])
        else:
            flow.close().extend(inner.blocks)

    def _block(self, node: LexborNode, style: dict[str, str], look: _Look) -> list[Block] | None:
        """Read an element that starts a new line. For any other, return None."""
        match tag := node.tag or "":
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                text = text_of(self.blocks(node, replace(look, is_bold=True)))
                return [Heading(text, int(tag[1]))] if text else []
            case "pre":
                text = text_of(self.blocks(node, replace(look, keeps_lines=True)))
                return [Paragraph(text, keeps_lines=True)] if text else []
            case "ol" | "ul":
                return self._list(node, replace(look, reads_icons=True))
            case _ if tag == "table" or node.attrs.get("role") in ("table", "grid"):
                return self._table(node, look)
        display = style.get("display", "block" if _BLOCKS.fullmatch(tag) else "inline")
        if display in ("block", "flex", "grid", "list-item") or _BLOCKS.fullmatch(tag):
            return self.blocks(node, look)
        return None

    def _list(self, node: LexborNode, look: _Look) -> list[Block]:
        found: list[Block] = []
        look = replace(
            look, ink=ink_of(node, self._styles.of(node, node.attrs.get("style")), look.ink, self._styles)
        )
        items, step = (
            [one for one in node.iter() if one.is_element_node],
            -1 if "reversed" in node.attrs else 1,
        )
        number = whole(node.attrs.get("start"), 1 if step > 0 else len(items)) - step
        for item in items:
            style = self._style(item) if item.tag not in _NO_TEXT else None
            if item.tag == "li" and (style is not None or "line-through" in (item.attrs.get("style") or "")):
                number = whole(item.attrs.get("value"), number + step)
            if style is not None:
                self._element(item, style, flow := _Flow(), look)
                if flow.close() and item.tag == "li" and isinstance(first := flow.blocks[0], Paragraph):
                    label = (
                        f"{numeral(number, node.attrs.get('type') or '1')}." if node.tag == "ol" else BULLET
                    )
                    flow.blocks[0] = first._replace(text=f"{label} {first.text.removeprefix(f'{BULLET} ')}")
                found += flow.blocks
        return found

    def _table(self, table: LexborNode, look: _Look) -> list[Block]:
        inside = replace(look, reads_icons=True, is_bold=False, depth=look.depth + 2, ink=PLAIN)
        groups = [one for one in table.iter() if one.is_element_node and self._style(one) is not None]
        captions = [text_of(self.blocks(one, inside)) for one in groups if one.tag == "caption"]
        rows: list[list[Box]] = []
        for group in sorted(groups, key=lambda one: {"thead": 0, "tfoot": 2}.get(one.tag or "", 1)):
            own = (
                [group] if _is(group, "tr", "row") else [one for one in group.iter() if _is(one, "tr", "row")]
            )
            for index, row in enumerate(own):
                is_shown = self._style(row) is not None
                cells = [
                    one for one in row.iter() if is_shown and one.is_element_node and one.tag not in _NO_TEXT
                ]
                boxes = (self._box(one, len(own) - index, group.tag == "thead", inside) for one in cells)
                rows.append([box for box in boxes if box])
        if table.attrs.get("role") in ("presentation", "none") and table.css("table table"):
            return [block for row in rows for box in row for block in box.blocks]
        if not any(rows):
            return self.blocks(table, look)
        title = " ".join(" ".join(captions).split())
        return [
            *map(Paragraph, filter(None, captions)),
            *lay_out(rows, f"“{title}”" * (0 < len(title) <= 80)),
        ]

    def _box(self, cell: LexborNode, rows_left: int, is_in_head: bool, look: _Look) -> Box | None:
        style, before = self._style(cell), self._plain_runs
        if style is None and (
            "hidden" in cell.attrs or self._styles.of(cell, cell.attrs.get("style")).get("display") == "none"
        ):
            return None
        is_bold = bool(style) and (style or {}).get("font-weight") in ("bold", "600", "700")
        blocks = [] if style is None else self.blocks(cell, replace(look, is_bold=is_bold))
        rows, columns = whole(cell.attrs.get("rowspan"), 1) or rows_left, whole(cell.attrs.get("colspan"), 1)
        is_header = is_in_head or _is(cell, "th", "columnheader") or cell.attrs.get("role") == "rowheader"
        return Box(blocks, min(rows, rows_left), columns, is_header, before == self._plain_runs)


def _starts_new_figure(node: LexborNode, flow: _Flow) -> bool:
    """Figures that touch but have different classes, such as dollars and cents, are not one number."""
    before = node.prev
    if not (
        flow.line and flow.line[-1][-1].isdigit() and node.tag in ("span", "small", "a", "label", "button")
    ):
        return False
    other = before.attrs.get("class") if before is not None and before.is_element_node else None
    return node.text()[:1].isdigit() and (node.tag != "span" or other != node.attrs.get("class"))


def _is(node: LexborNode, tag: str, role: str) -> bool:
    return node.is_element_node and (node.tag == tag or node.attrs.get("role") == role)


def _stand_in(node: LexborNode, look: _Look) -> str | None:
    """The text for an element that shows something other than its content."""
    get = node.attrs.get
    kind = (get("type") or "").lower()
    match node.tag:
        case "br":
            return "\n"
        case "math":
            return mathml(_as_xml(node, 0))
        case "select":
            options = node.css("option[selected]") or node.css("option")[: "multiple" not in node.attrs]
            return f" {', '.join(one.text(strip=True) for one in options)} "
        case "input" if kind in ("checkbox", "radio"):
            return f" {ticked('checked' in node.attrs)} "
        case "input":
            return "" if kind in ("hidden", "password", "submit", "button") else f" {get('value') or ''} "
        case "img" | "svg":
            # In a table or a list, a picture is often the tick that says yes.
            title = node.css_first("title")
            label = get("alt") or get("aria-label") or (title.text() if title else "")
            return f" {label} " if look.reads_icons else ""
        case "i" | "span" if look.reads_icons and not node.child:
            # A long title is data for programs, as in Wikipedia's citations.
            return f" {label} " if 0 < len(label := get("aria-label") or get("title") or "") <= 60 else ""
        case "span" if "katex-html" in (get("class") or ""):
            return ""
    return None


def _as_xml(node: LexborNode, depth: int) -> Element:
    element = Element(node.tag or "", {name: value or "" for name, value in node.attributes.items()})
    is_last = depth > _DEEPEST // 4
    element.text = node.text(deep=is_last)
    element.extend(
        [_as_xml(child, depth + 1) for child in node.iter() if child.is_element_node and not is_last]
    )
    return element
