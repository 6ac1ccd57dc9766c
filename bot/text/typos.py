"""Suggests what a mistyped name may have meant."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


def nearest(word: str, known: Iterable[str]) -> str:
    """Return a question that offers the nearest name, to add to a refusal, or else nothing."""
    close = get_close_matches(word[:100], list(known), n=1)
    return f" Did you mean `{close[0]}`?" if close else ""


def suggestion(word: str, known: Collection[str]) -> str:
    """Offer the nearest name, or else list all of them."""
    close = get_close_matches(word[:60].lower(), list(known), n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of {', '.join(f'`{k}`' for k in known)}."


def intended(word: str, names: Iterable[str]) -> str | None:
    """Return the name that `word` is an evident typo of: one slip, or two in a long name."""
    ordered = sorted(names)
    for slips in (1, 2):
        for name in ordered:
            if word[:1] != name[:1] or len(name) < (4 if slips == 1 else 9):
                continue
            # With a letter replaced, a short name is as likely another word: "want" for "wait".
            if len(name) == len(word) == 4 and sorted(name) != sorted(word):
                continue
            if _within(word, name, slips):
                return name
    return None


def _within(a: str, b: str, slips: int) -> bool:
    if a == b:
        return True
    if not slips or abs(len(a) - len(b)) > slips:
        return False
    while a[:1] == b[:1]:
        a, b = a[1:], b[1:]
    repairs = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
    if a[:2] == b[:2][::-1]:
        repairs.append((a[2:], b[2:]))
    return any(_within(x, y, slips - 1) for x, y in repairs)
