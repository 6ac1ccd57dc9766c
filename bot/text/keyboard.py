"""What keyboards and pasting put into text: other scripts' punctuation, and characters that show nothing."""

import re

COMMAS = ",，、､،﹐"
COLONS = ":：﹕"

# The two joiners are part of the spelling of emoji, Persian and Indic scripts, but never of ASCII.
_INVISIBLE = re.compile(
    r"[\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"
    r"|(?<![^\x00-\x7f])[\u200c\u200d]++|[\u200c\u200d](?![^\x00-\x7f])"
)


def without_invisible(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub("", text)
