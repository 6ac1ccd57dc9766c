"""Tells which of a workbook's fonts are white, and which of its styles paint nothing behind them."""

from xml.etree.ElementTree import Element

from bot.sources.formats.package import value_at


class Whites:
    """The ways in which one workbook can say white."""

    def __init__(self, styles: Element, theme: Element) -> None:
        light = value_at(theme, "*/clrScheme/lt1/*", "lastClr") or value_at(theme, "*/clrScheme/lt1/*")
        palette = [one.get("rgb", "") for one in styles.findall("colors/indexedColors/*")]
        self._named = {("theme", "0"): light}
        self._named |= {("indexed", str(at)): rgb for at, rgb in enumerate(palette)} or {
            ("indexed", at): "FFFFFF" for at in "19"
        }

    def has(self, colour: Element | None) -> bool:
        if colour is None or colour.get("tint", "").startswith("-"):
            return False
        rgb = next((self._named[one] for one in colour.items() if one in self._named), colour.get("rgb", ""))
        return rgb[-6:].upper() == "FFFFFF"

    def is_bare(self, fill: Element | None) -> bool:
        kind = value_at(fill, "patternFill", "patternType", "none")
        if fill is None or fill.find("gradientFill") is not None:
            return False
        return kind == "none" or (kind == "solid" and self.has(fill.find("patternFill/fgColor")))
