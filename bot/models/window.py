"""Fits prompts and answers into a model's context window."""

import re
from collections.abc import Callable

from bot.models.call import Prompt
from bot.models.failure import Cause, Failure

ASSUMED_TOKENS = 64_000
_SMALLEST = 1024
_TEMPLATE_TOKENS = 48
# English averages over four. Counting bytes, not characters, keeps this safe for other scripts.
_BYTES_PER_TOKEN = 3.3
_TOKEN = re.compile(r"[A-Za-z]{1,8}|\d{1,3}|[\u00c0-\u06ff]{1,3}|\S")
_STATED = re.compile(
    r"(?:context (?:length|size|window|limit)|maximum (?:prompt|model) length)"
    r"(?: is| of)?(?: only)?[ (:]+(\d[\d,]*)|> (\d+) maximum|allowed \((\d+)\)"
)


def estimate(text: str) -> int:
    """Estimate a text's tokens, for when the server does not count them."""
    return -(-_size(text) // 4)


def likely_tokens(text: str) -> int:
    """Estimate a text's tokens with care for its kind: figures and other scripts take far more than prose."""
    return sum(1 for _ in _TOKEN.finditer(text))


def was_cut(prompt: Prompt, counted: int) -> bool:
    """Say whether a server that counted this many tokens must have dropped some of the prompt."""
    text = prompt.text
    # A word is at least one token. Very low counts come from servers that leave out a cached prefix.
    return _SMALLEST <= counted < len(text) / 5 and counted < 0.9 * len(re.findall(r"\w+", text))


class Window:
    """A model's token limits. They only shrink, so calls that learn at the same time agree."""

    def __init__(self, tokens: int | None, longest_answer: int | None = None) -> None:
        self.tokens = tokens or ASSUMED_TOKENS
        self._longest_answer = longest_answer or self.tokens

    def cap(self, prompt: Prompt, extra: int) -> int:
        """Return the answer's limit: what was asked for plus `extra`, leaving the prompt half the context."""
        return min(prompt.max_tokens + extra, self.tokens // 2, self._longest_answer)

    def fit(self, build: Callable[[int], Prompt], extra: int, at_most: int | None) -> Prompt:
        budget = self._room(0) if at_most is None else min(self._room(0), at_most)
        prompt = build(budget)
        # The cap and the script are known only once there is a prompt, and shortening can change the mix.
        for _ in range(3):
            room, size = self._room(self.cap(prompt, extra)), _size(prompt.text)
            if size <= room:
                break
            budget = min(budget, len(prompt.text) * room // size)
            prompt = build(budget)
        return prompt

    def shrink(self, tokens: int) -> None:
        self.tokens = min(self.tokens, tokens)

    def learn_context(self, failure: Failure, prompt: Prompt, cap: int) -> None:
        if stated := _STATED.search(failure.words):
            tokens = int(stated[stated.lastindex or 0].replace(",", ""))
        else:
            tokens = int(_size(prompt.text) / _BYTES_PER_TOKEN * 0.6) + cap
        self.shrink(max(tokens, _SMALLEST))

    def learn_cap(self, failure: Failure, cap: int) -> bool:
        """Lower the limit if the server refused this cap and named a lower one. Say whether it did."""
        if failure.cause is not Cause.REQUEST or not re.search(r"max_\w*tokens", failure.words):
            return False
        lower = [n for n in map(int, re.findall(r"\b\d{3,7}\b", failure.message)) if 256 <= n < cap]
        if lower:
            self._longest_answer = min(self._longest_answer, max(lower))
        return bool(lower)

    def _room(self, cap: int) -> int:
        return max(0, int((self.tokens - cap - _TEMPLATE_TOKENS) * _BYTES_PER_TOKEN))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
