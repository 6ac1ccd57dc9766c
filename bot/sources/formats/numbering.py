"""Counts the items of numbered lists, whose numbers no file stores."""

from collections.abc import Mapping

from bot.sources.formats.marks import symbols

BULLET = "•"
_TICKS = frozenset("☐☑☒✓✔✅✗✘✕✖×❌")
_ROMAN = "1000 M 900 CM 500 D 400 CD 100 C 90 XC 50 L 40 XL 10 X 9 IX 5 V 4 IV 1 I".split()  # noqa: SIM905


def tick(bullet: str, font: str) -> str:
    """Return a bullet that says yes or no, and nothing for any other."""
    return sign if (sign := symbols(bullet, font)) in _TICKS else ""


def numeral(number: int, style: str) -> str:
    """Write a number in the style whose first is `style`: a, A, i, I, 01 or 1."""
    if style in ("a", "A") and 0 < number < 800:
        return chr(ord(style) + (number - 1) % 26) * ((number - 1) // 26 + 1)
    if style in ("i", "I") and 0 < number < 4000:
        text = ""
        for worth, letters in zip(_ROMAN[::2], _ROMAN[1::2], strict=True):
            times, number = divmod(number, int(worth))
            text += letters * times
        return text if style == "I" else text.lower()
    return f"{number:02}" if style == "01" else str(number)


class Count:
    """Where one list stands at each of its levels."""

    def __init__(self) -> None:
        self.at: dict[int, int] = {}

    def step(self, level: int, starts: Mapping[int, int], kept: frozenset[int] = frozenset()) -> int:
        """Count an item. The levels below it start again, but for those that are `kept`."""
        above = {one: starts.get(one, 1) for one in range(level)}
        self.at = above | {one: number for one, number in self.at.items() if one <= level or one in kept}
        self.at[level] = self.at[level] + 1 if level in self.at else starts.get(level, 1)
        return self.at[level]
