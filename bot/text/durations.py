"""Lengths of time, as people type them and as Moot says them."""

import re
import unicodedata

from bot.errors import Refusal

DAY = 86_400

_UNITS = {
    name: seconds
    for names, seconds in (
        ("ms millisecond milliseconds", 0.001),
        ("s sec secs second seconds", 1),
        ("m min mins minute minutes", 60),
        ("h hr hrs hour hours", 3600),
        ("d day days", DAY),
        ("w wk wks week weeks", 7 * DAY),
    )
    for name in names.split()
}
_SPOKEN = (("day", DAY), ("hour", 3600), ("minute", 60), ("second", 1))

# A comma before three digits could be a thousands separator, so only one or two make it a decimal point.
_NUMBER = r"(\d{1,9}+(?:\.\d{1,9}+|,\d{1,2}+)?+|\.\d{1,9}+)"
_BARE = re.compile(_NUMBER)
_PART = re.compile(_NUMBER + r"[^\S\n]*+([A-Za-z]++)")
_JOINER = re.compile(r",?+[^\S\n]*+(?:and[^\S\n]++)?+", re.IGNORECASE)


def parse_duration(text: str) -> float:
    """Return the seconds in `180`, `10 min`, `1h30m` and the like. A bare number is seconds."""
    text = unicodedata.normalize("NFKC", text).strip()
    if _BARE.fullmatch(text):
        return float(text.replace(",", "."))
    seconds, end = leading_duration(text)
    if end and text[end:] in ("", "."):
        return seconds
    cause = f"`{text[:40]}` is not a length of time" if text else "The length of time is missing"
    raise Refusal(f"{cause}. Write it like `90s`, `10m`, `1h30m` or `2 days`.")


def bare_seconds_notice(flag: str, value: str) -> str | None:
    """Say how a number with no unit was read, since whoever types one often means minutes."""
    if not (_BARE.fullmatch(value := value.strip()) and (seconds := parse_duration(value))):
        return None
    return f"`--{flag} {value}` means {spoken(seconds)}. For minutes, write `--{flag} {value}m`."


def leading_duration(text: str, start: int = 0) -> tuple[float, int]:
    """Return the seconds that the text spells out from `start`, and where that ends (`start` if none).

    Units must get smaller, so `10m 3 days a week?` ends after `10m`.
    """
    seconds, end, position, larger = 0.0, start, start, float("inf")
    while part := _PART.match(text, position):
        unit = _UNITS.get(part[2].lower())
        if unit is None or unit >= larger:
            break
        seconds += float(part[1].replace(",", ".")) * unit
        larger, end = unit, part.end()
        joiner = _JOINER.match(text, end)
        position = joiner.end() if joiner else end
    return seconds, end


def spoken(seconds: float) -> str:
    """Put a duration into words: `5400` is `1 hour 30 minutes`."""
    if 0 < seconds < 1:
        return f"{seconds:.2g} seconds"
    left = max(0, round(seconds))
    parts = []
    for name, size in _SPOKEN:
        count, left = divmod(left, size)
        if count:
            parts.append(f"{count} {name}{'' if count == 1 else 's'}")
    return " ".join(parts) or "0 seconds"
