"""A figure that code worked out from facts, by a formula that a model wrote."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import astuple, dataclass


@dataclass(frozen=True, slots=True)
class Calculation:
    """It is stored as one text, so that erasing that leaves nothing of the figures."""

    checksum: str
    """Of the facts that it uses, as they then read."""
    assumed: str
    """The formula's figures that are in none of them."""
    formula: str
    result: str
    """With its name. Only this may have several lines."""

    @property
    def text(self) -> str:
        return "\n".join(astuple(self))

    @property
    def values(self) -> str:
        """The result without its name."""
        return re.sub(r"\A.*:[ \n]", "", self.result)

    @classmethod
    def of(cls, text: str) -> "Calculation":
        return cls(*[*text.split("\n", 3), "", "", ""][:4])


def checksum(texts: Iterable[str]) -> str:
    return str(zlib.crc32("\0".join(texts).encode(errors="replace")))
