"""Reads Rich Text Format as it is shown. Its libraries keep struck-out and hidden text, and lose spans."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from bot.sources.document import Heading, Layout, Paragraph, Unreadable
from bot.sources.formats.boxes import text_of
from bot.sources.formats.marks import (
    COMMENTS,
    HIDDEN_TEXT,
    OBJECTS,
    PICTURES,
    STRUCK,
    field_address,
    linked,
    symbols,
    ticked,
)
from bot.sources.formats.passages import join_short_lines
from bot.sources.formats.rtf_story import Story

_TOKEN = re.compile(
    r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]++)", re.DOTALL
)
_HEADING = re.compile(r"heading (\d)", re.IGNORECASE)
_SIGNS = {
    "tab": "\t",
    "line": "\n",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "emspace": " ",
    "enspace": " ",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "qmspace": " ",
    "zwnj": "\u200c",
    "nestcell": ", ",
    "nestrow": "; ",
    "~": "\xa0",
    "_": "-",
}
_CODE_PAGES = {77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255}
_CODE_PAGES |= {178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
"""By a font's character set."""
_LEFT_OUT = {"pict": PICTURES, "NeXTGraphic": PICTURES, "objdata": OBJECTS, "annotation": COMMENTS}
_LEFT_OUT |= {"moMath": "equations"}
_UNSHOWN = {"colortbl", "info", "sp", "shprslt", "nonshppict", "nonesttables", "mmathPict", "xe", "tc", "upr"}
_UNSHOWN |= {"listtable", "revtbl", "pn"}
_OWN_TEXT = {"fonttbl", "stylesheet", "fldinst", "ffl", "footnote", "header", "footer"}
"""Groups whose text is no part of the body's."""
_ENTERED = {"shpinst", "shppict", "formfield", "nesttableprops", "ud", "cs", "listtext"}
"""Groups that are marked as fit to skip, and hold something that is shown."""
_SWITCHES = {
    "strike": "is_struck",
    "striked": "is_struck",
    "deleted": "is_deleted",
    "v": "is_hidden",
    "b": "is_bold",
}
_PLAIN = {
    "is_struck": False,
    "is_deleted": False,
    "is_hidden": False,
    "is_bold": False,
    "shift": 0,
    "font": -1,
}
_UNSET = 25
"""As a form field's result, it says that the default holds."""


@dataclass
class _Field:
    """A link, a tick box or a drop-down."""

    instruction: Story = field(default_factory=Story)
    options: list[Story] = field(default_factory=list)
    numbers: dict[str, int] = field(default_factory=dict)


@dataclass
class _Group:
    """What holds between two braces. With no story, its text is not shown."""

    story: Story | None
    kind: str = ""
    field: _Field | None = None
    font: int = -1
    fallbacks: int = 1
    """Characters after each Unicode one that stand in for it."""
    shift: int = 0
    is_struck: bool = False
    is_deleted: bool = False
    is_hidden: bool = False
    is_bold: bool = False


def read_rtf(data: bytes) -> Layout:
    """Read the body, with tracked changes accepted, then its footnotes and what is on each page's edge."""
    reader = _Reader()
    reader.read(data.decode("latin-1"))
    notes = dict.fromkeys((text_of(story.close()), place) for story, place in reader.notes)
    blocks = [*join_short_lines(reader.body.close()), Heading("", 0), *(Paragraph(*note) for note in notes)]
    return Layout(blocks, left_out=reader.left_out)


class _Reader:
    def __init__(self) -> None:
        self.body, self.notes, self.left_out = Story(), list[tuple[Story, str]](), set[str]()
        self._groups, self._bytes = [_Group(self.body)], bytearray()
        self._encodings, self._fonts = {-1: "cp1252"}, dict[int, str]()
        self._levels: dict[int, int] = {}
        self._style = self._usual_font = self._to_skip = self._footnotes = 0

    def read(self, text: str) -> None:
        at, is_optional = 0, False
        while found := _TOKEN.search(text, at):
            (word, number, code, sign, brace, plain), at = found.groups(), found.end()
            if code or plain or sign in ("\\", "{", "}"):
                data = bytes.fromhex(code) if code else (plain or sign).encode("latin-1")
                self._bytes += data[self._to_skip :]
                self._to_skip = max(self._to_skip - len(data), 0)
                continue
            self._flush()
            if brace == "{":
                self._groups.append(replace(self._groups[-1]))
            elif brace:
                self._close(self._groups.pop())
                if len(self._groups) == 1:
                    return
            elif word == "bin":
                at += max(int(number or 0), 0)
            elif sign != "*":
                word = word or ("par" if sign in "\r\n" else sign)
                self._control(word, 1 if number is None else int(number), is_optional=is_optional)
            is_optional = sign == "*"
        raise Unreadable("It is cut short or damaged. Save it again, and attach that.")

    def _flush(self) -> None:
        data, self._bytes, self._to_skip = self._bytes, bytearray(), 0
        group = self._groups[-1]
        if data and group.story:
            font = self._usual_font if group.font < 0 else group.font
            is_signs = symbols("a", self._fonts.get(font, "")) != "a"
            text = data.decode("latin-1")
            with suppress(LookupError):
                text = (
                    text
                    if is_signs
                    else data.decode(self._encodings.get(font, self._encodings[-1]), "replace")
                )
            self._add(text)

    def _add(self, text: str) -> None:
        group = self._groups[-1]
        if group.kind == "fonttbl":
            self._fonts[group.font] = self._fonts.get(group.font, "") + text.strip(";")
        elif group.kind == "stylesheet":
            self._levels |= {self._style: int(named[1])} if (named := _HEADING.match(text.strip())) else {}
        elif group.kind in ("fldinst", "ffl") and group.story:
            group.story.add(text)
        elif group.is_hidden or group.is_struck:
            self.left_out.update(
                [HIDDEN_TEXT if group.is_hidden else STRUCK] * bool(group.story and text.strip())
            )
        elif group.story and not group.is_deleted:
            group.story.add(
                symbols(text, self._fonts.get(group.font, "")), group.shift, is_bold=group.is_bold
            )

    def _control(self, word: str, number: int, *, is_optional: bool) -> None:
        group = self._groups[-1]
        if word == "ud":
            group.story = self._groups[max(len(self._groups) - 3, 0)].story
        elif not group.story:
            return
        elif word.rstrip("lrf") in ("heade", "foote") or word in _OWN_TEXT:
            self._open(group, word[:6] if word.startswith(("header", "footer")) else word)
        elif word in _LEFT_OUT or word in _UNSHOWN or (is_optional and word not in _ENTERED):
            self.left_out.update([_LEFT_OUT[word]] if word in _LEFT_OUT and not group.kind else [])
            self._add("[equation]" * (word == "moMath"))
            group.story, group.kind = None, ""
        elif word in _SWITCHES:
            setattr(group, _SWITCHES[word], bool(number))
        elif word in _SIGNS:
            self._add(_SIGNS[word])
        elif word.startswith("ff") and group.field:
            group.field.numbers[word] = number
        elif not self._set(group, word, number):
            group.story.control(word, self._levels.get(number, 0) if word == "s" else number)

    def _set(self, group: _Group, word: str, number: int) -> bool:
        """Act on a word about the letters that follow, and tell whether it was one."""
        match word:
            case "u":
                self._add(chr(number % 0x10000))
                self._to_skip = group.fallbacks
            case "uc":
                group.fallbacks = max(number, 0)
            case "f":
                group.font = number
            case "deff":
                self._usual_font = number
            case "ansicpg" | "mac" | "fcharset" if page := {"ansicpg": number, "mac": 10000}.get(
                word
            ) or _CODE_PAGES.get(number):
                encoding = "mac-roman" if page == 10000 else f"cp{page}"
                self._encodings[group.font if word == "fcharset" else -1] = encoding
            case "super" | "up" | "sub" | "dn" | "nosupersub":
                group.shift = (
                    0 if word == "nosupersub" or not number else 1 if word in ("super", "up") else -1
                )
            case "plain":
                vars(group).update(_PLAIN)
            case "s" if group.kind == "stylesheet":
                self._style = number
            case "field":
                group.field = _Field()
            case "chftn" if group.story and group.kind != "footnote":
                self._footnotes += 1
                group.story.add(str(self._footnotes), 1)
            case _:
                return False
        return True

    def _open(self, group: _Group, kind: str) -> None:
        group.story, group.kind = Story(), kind
        if kind == "fldinst" and group.field:
            group.field.instruction = group.story
        elif kind == "ffl" and group.field:
            group.field.options.append(group.story)
        elif kind in ("footnote", "header", "footer"):
            group.shift = 0
            self.notes.append(
                (group.story, f"footnote {self._footnotes}" if kind == "footnote" else f"page {kind}")
            )

    def _close(self, closed: _Group) -> None:
        """At the end of a field, add its address, its tick or what was chosen."""
        story = self._groups[-1].story
        if not (story and closed.field) or closed.field is self._groups[-1].field:
            return
        instruction, numbers = text_of(closed.field.instruction.close()), closed.field.numbers
        result = numbers.get("ffdefres", 0) if numbers.get("ffres", _UNSET) == _UNSET else numbers["ffres"]
        if (address := field_address(instruction)) and not story.ends_with(address):
            self._add(linked(".", address)[1:])
        elif "FORMCHECKBOX" in instruction:
            self._add(ticked(bool(result)))
        elif "FORMDROPDOWN" in instruction and 0 <= result < len(closed.field.options):
            chosen = text_of(closed.field.options[result].close())
            self._add(chosen * (not story.ends_with(chosen)))
