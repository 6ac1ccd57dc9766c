"""What a Word paragraph takes from its styles: how its text is set, and its automatic number."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from bot.sources.formats.numbering import BULLET, Count, numeral, tick
from bot.sources.formats.package import is_on, value_at, whole

NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_HEADING = re.compile(r"heading ?([1-9])|title", re.IGNORECASE)
_LEVELS = 9

Settings = dict[str, Element]


class Styles:
    """A document's styles, each with what it inherits."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self._styles = {style.get("styleId", ""): style for style in root.findall("style")}
        self._known: dict[tuple[str, str], Settings] = {}

    def lineage(self, name: str) -> Iterator[str]:
        """Yield a style and those that it is based on."""
        seen = set()
        while name in self._styles and name not in seen:
            yield name
            seen.add(name)
            name = value_at(self._styles[name], "basedOn")

    def settings(self, name: str, group: str) -> Settings:
        """Return a style's settings by tag. `group` is their path, such as `rPr`."""
        if (name, group) not in self._known:
            styles = [self._styles[one] for one in self.lineage(name)][::-1]
            self._known[name, group] = {
                one.tag: one for style in styles for one in style.findall(f"{group}/*")
            }
        return self._known[name, group]

    def of_run(self, own: Element | None, paragraph_style: str) -> Settings:
        inherited = self.settings(paragraph_style, "rPr")
        if own is None:
            return inherited
        return inherited | self.settings(value_at(own, "rStyle"), "rPr") | {one.tag: one for one in own}

    def heading_level(self, own: Element | None, name: str) -> int | None:
        """Return a heading's level, which is 0 for the title."""
        if found := _HEADING.fullmatch(value_at(self._styles.get(name), "name", default=name)):
            return whole(found[1])
        inherited = self.settings(name, "pPr").get("outlineLvl", Element("")).get("val")
        level = whole(value_at(own, "outlineLvl") or inherited, _LEVELS)
        return level + 1 if level < _LEVELS else None


class Numbers:
    """Gives each numbered paragraph the label that Word draws before it."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {one.get("numId"): one for one in root.findall("num")}
        self._kinds = {one.get("abstractNumId", ""): one for one in root.findall("abstractNum")}
        self._linked = {value_at(one, "styleLink"): key for key, one in self._kinds.items()}
        self._counts, self._begun = defaultdict[str, Count](Count), set[tuple[str, int]]()

    def label(self, own: Element | None, style: str) -> str:
        """Count a paragraph, and return its number or bullet if it has one."""
        inherited = {
            tag: one.get("val", "") for tag, one in self._styles.settings(style, "pPr/numPr").items()
        }
        key = value_at(own, "numPr/numId") or inherited.get("numId", "")
        if (chosen := self._lists.get(key)) is None:
            return ""
        kind = value_at(chosen, "abstractNumId")
        if link := value_at(self._kinds.get(kind), "numStyleLink"):
            kind = self._linked.get(link, kind)
        changes = {whole(one.get("ilvl")): one for one in chosen.findall("lvlOverride")}
        levels = {whole(one.get("ilvl")): one for one in self._kinds.get(kind, Element("")).findall("lvl")}
        levels |= {depth: one for depth, change in changes.items() for one in change.findall("lvl")}
        by_style = {value_at(one, "pStyle"): depth for depth, one in levels.items()}
        usual = next((by_style[one] for one in self._styles.lineage(style) if one in by_style), None)
        depth = whole(value_at(own, "numPr/ilvl"), whole(inherited.get("ilvl")) if usual is None else usual)
        if depth not in levels or depth >= _LEVELS:
            return ""
        starts = {at: whole(value_at(one, "start")) for at, one in levels.items()}
        # Lists of one kind share their count, until one of them says that it starts again.
        count = self._counts[kind]
        for at, change in changes.items():
            if start := value_at(change, "startOverride"):
                starts[at] = whole(start)
                if at == depth and (key, at) not in self._begun:
                    count.at.pop(at, None)
        self._begun.add((key, depth))
        kept = (at for at, one in levels.items() if whole(value_at(one, "lvlRestart"), _LEVELS) <= depth)
        count.step(depth, starts, frozenset(kept))
        return _label(levels, depth, starts | count.at)


def _label(levels: dict[int, Element], depth: int, numbers: dict[int, int]) -> str:
    def written(found: re.Match[str]) -> str:
        at = int(found[1]) - 1
        style = value_at(levels.get(at), ".//numFmt")
        is_legal = is_on(levels[depth].find("isLgl")) and style != "decimalZero"
        return (
            ""
            if style == "none"
            else numeral(numbers.get(at, 1), "1" if is_legal else NUMERALS.get(style, "1"))
        )

    pattern = value_at(levels[depth], "lvlText")
    if value_at(levels[depth], ".//numFmt") == "bullet":
        return tick(pattern, value_at(levels[depth], "rPr/rFonts", "ascii")) or BULLET
    return re.sub(r"%([1-9])", written, pattern)
