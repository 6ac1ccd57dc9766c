"""Takes leaked reasoning out of an answer."""

import json
import re

_NAME = r"(?:\w{1,12}[:_])?(?:think|thinking|thoughts?|reasoning|scratchpad)(?:_\w{1,12})?"
_SPECIAL = r"(?:_of)?[_ ](?:think|thinking|thought|reasoning)"
_OPEN = (
    rf"<{_NAME}>|\[THINK\]|◁think▷|<\|channel\|>analysis<\|message\|>|<\|channel>thought"
    rf"|<\|(?:begin|start){_SPECIAL}\|>"
)
_CLOSE = (
    rf"</{_NAME}>|</analysis>|"
    r"\[/THINK\]|◁/think▷|<\|channel\|>final(?: ?<\|constrain\|>\w+)?<\|message\|>|<channel\|>"
    rf"|<\|end{_SPECIAL}\|>"
)
_ANSWER = r"(?:final[_ ]?)?(?:answer|response|solution|output|reply)|final"
_FINAL = re.compile(
    rf"^[ \t]*+(?:<(?:{_ANSWER})>|(?:<\||\[)(?:begin|start)(?:_of)?[_ ](?:{_ANSWER})(?:\|>|\]))"
    r"|(?<=\S)assistantfinal|^\W{0,4}+final answer\W{0,2}:\**+",
    re.IGNORECASE | re.MULTILINE,
)
_FINAL_END = re.compile(rf"</(?:{_ANSWER})>|(?:<\||\[)end(?:_of)?[_ ](?:{_ANSWER})(?:\|>|\])", re.IGNORECASE)
_WRAPPER = re.compile(r"([<\[◁]\|?+)([^\W\d][\w:-]{3,30}+)(?: [^<>\n]{0,200}+)?+(\|?+[>\]▷])")
_NO_WRAPPER = re.compile(
    r"html|head|body|code|span|table|strong|script|style|form|section|article|title|text|verdict|decision",
    re.I,
)
_TOKEN_PAIR = re.compile(r"<\|\w{1,40}+\|>((?:[^<]|<(?!\|))*+)<\|\w{1,40}+\|>")
_OUTER_TOKENS = re.compile(r"\A(?:<\|\w{1,40}+\|>){1,3}|(?:<\|\w{1,40}+\|>){1,3}\Z")
_THINKING_FENCE = re.compile(rf"\A```{_NAME}\n.*?\n```", re.DOTALL | re.IGNORECASE)
_OPENING = re.compile(_OPEN, re.IGNORECASE)
_CLOSING = re.compile(_CLOSE, re.IGNORECASE)
_TAG = re.compile(f"{_OPEN}|{_CLOSE}", re.IGNORECASE)
_TAG_OR_QUOTE = re.compile(rf'`(?:{_OPEN}|{_CLOSE})`|(?P<json>\{{\s*")|(?P<tag>{_OPEN}|{_CLOSE})', re.I)
_SENTENCE_END = (".", "!", "?", "}", "`", "\n", "。")
_JSON = json.JSONDecoder(strict=False)
_MOST_WRAPPERS = 3
_MOST_BROKEN = 3
"""Each level of broken objects, one inside another, reads the same text again."""
_LONGEST_TOKEN = len(r"\ud83d\ude00")


def without_reasoning(text: str) -> str:
    """Remove the reasoning from an answer. The result is blank when it was all reasoning."""
    text = _THINKING_FENCE.sub("", _without_known_tags(text), count=1).strip()
    for _ in range(_MOST_WRAPPERS):
        text = _after_wrapper(text) or text
    if is_json_object(text):
        return text
    # A tag inside a block of code is part of the answer.
    if (finals := list(_FINAL.finditer(text))) and not text.count("```", 0, finals[-1].start()) % 2:
        text = _FINAL_END.split(text[finals[-1].end() :], maxsplit=1)[0]
    return _OUTER_TOKENS.sub("", text.strip()).strip()


def is_json_object(text: str) -> bool:
    """Say whether the text is one JSON object and nothing else."""
    try:
        return isinstance(_JSON.decode(text), dict)
    except (ValueError, RecursionError):
        return False


def _after_wrapper(text: str) -> str | None:
    """Whatever its tag, a block that opens the text and is followed by more is not the answer."""
    if pair := _TOKEN_PAIR.match(text):
        inner, rest = pair[1], text[pair.end() :]
    elif (tag := _WRAPPER.match(text)) and not (_NO_WRAPPER.fullmatch(tag[2]) or _FINAL.match(text)):
        inner, _, rest = text.partition(f"{tag[1]}/{tag[2]}{tag[3]}")
    else:
        return None
    holds_the_answer = is_json_object(inner[inner.find("{") :]) and "{" not in rest
    is_only_tokens = not _OUTER_TOKENS.sub("", rest.strip())
    return (
        None
        if is_only_tokens or (holds_the_answer and inner.partition("{")[0].endswith(">"))
        else rest.strip()
    )


def _without_known_tags(text: str) -> str:
    if not _TAG.search(text):
        return text.strip()
    tags, kept, start = _Tags(text), _Kept(), 0
    while tag := tags.first(start):
        kept.add(text[start : tag.start()])
        start = tag.end()
        if _CLOSING.match(tag[0]):
            # The chat template wrote the opening tag, so all that came before was reasoning.
            kept = _Kept()
        elif kept.is_mid_sentence and not tags.closes_after(start):
            kept.add(tag[0])  # A word in a sentence, as in "it leaks <think> tags".
        elif closing := _CLOSING.search(text, start):
            start = closing.end()
        else:
            start = len(text)
    return "".join([*kept.pieces, text[start:]]).strip()


def starts_mid_thought(text: str) -> bool:
    """Say whether the text closes reasoning that it never opened."""
    first = _Tags(text).first(0) if _TAG.search(text) else None
    return first is not None and not _OPENING.match(first[0])


class _Kept:
    """The answer so far. It knows how it ends without being read again."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.is_mid_sentence = self._has_words = False

    def add(self, piece: str) -> None:
        self.pieces.append(piece)
        self._has_words = self._has_words or bool(piece.strip())
        if end := piece.rstrip(" "):
            self.is_mid_sentence = self._has_words and not end.endswith(_SENTENCE_END)


class _Tags:
    """Those that are not merely mentioned, in backticks or in a JSON object. Ask from left to right."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._breaks: list[int] = []
        """Where each broken object that is still open breaks."""
        self._last_closing: int | None = None

    def first(self, start: int) -> re.Match[str] | None:
        while found := _TAG_OR_QUOTE.search(self._text, start):
            if found["tag"]:
                return found
            self._breaks = [place for place in self._breaks if place > found.end()]
            is_tried = found["json"] and len(self._breaks) < _MOST_BROKEN
            start = self._end_of_json(found.start()) if is_tried else found.end()
        return None

    def closes_after(self, start: int) -> bool:
        if self._last_closing is None:
            self._last_closing, ahead, position = -1, _Tags(self._text), start
            while tag := ahead.first(position):
                position = tag.end()
                if _CLOSING.match(tag[0]):
                    self._last_closing = tag.start()
        return self._last_closing >= start

    def _end_of_json(self, start: int) -> int:
        text = self._text
        try:
            return start + _json_length(text, start)
        except json.JSONDecodeError as error:
            self._breaks.append(start + error.pos)
            if self._breaks[-1] < len(text) and not _is_in_string(error):
                return start + 1
            # Further in, a broken object is more likely a draft inside the reasoning than a cut-off answer.
            is_answer = text[:start].rpartition(">")[2].strip() in ("", "```", "```json")
            return len(text) if is_answer else start + 1
        except (RecursionError, ValueError):
            return len(text)


def _json_length(text: str, start: int) -> int:
    """A decoding error counts the lines of all that comes before it, so the decoder sees only a window."""
    size = 64
    while True:
        try:
            return _JSON.raw_decode(text[start : start + size])[1]
        except json.JSONDecodeError as error:
            is_at_edge = error.pos >= size - _LONGEST_TOKEN or _is_in_string(error)
            if start + size >= len(text) or not is_at_edge:
                raise
        size *= 2


def _is_in_string(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated string")
