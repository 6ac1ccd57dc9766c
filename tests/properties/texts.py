"""Settings and strategies that the properties share."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

seeded = settings(
    derandomize=True, deadline=None, database=None, max_examples=30, suppress_health_check=list(HealthCheck)
)

ODD = ("\0", "\ud800", "\u200b", "\xa0", "\r", "\u2028", "İ", "ß", "ſ", "²", "٣", "😀", "\ufeff")
"""Characters that change length with their case, are digits only to some tests, or cannot be encoded."""


def made_of(*tokens: str, most: int = 20) -> st.SearchStrategy[str]:
    return st.lists(st.sampled_from(tokens), max_size=most).map("".join)


def any_of(*choices: object) -> st.SearchStrategy:
    return st.sampled_from(choices)


cases = any_of(str.lower, str.upper, str.title)
gaps = any_of(" ", "  ", "\t", "\xa0")
phrases = st.lists(any_of("we", "tested", "it", "café", "数据库", "v2"), min_size=1, max_size=5).map(" ".join)
