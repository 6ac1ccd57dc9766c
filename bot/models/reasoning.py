"""Takes leaked reasoning out of an answer."""

import json
import re
from collections.abc import Iterator

_NAME = "(?:think|thinking|thought|reasoning|seed:think)"
_OPEN = rf"<{_NAME}>|\[THINK\]|◁think▷|<\|channel\|>analysis<\|message\|>"
_CLOSE = rf"</{_NAME}>|\[/THINK\]|◁/think▷|<\|channel\|>final(?: ?<\|constrain\|>\w+)?<\|message\|>"
_OPENING = re.compile(_OPEN, re.IGNORECASE)
_CLOSING = re.compile(_CLOSE, re.IGNORECASE)
_TAG = re.compile(f"{_OPEN}|{_CLOSE}", re.IGNORECASE)
_TAG_OR_QUOTE = re.compile(rf'`(?:{_OPEN}|{_CLOSE})`|(?P<json>\{{\s*")|(?P<tag>{_OPEN}|{_CLOSE})', re.I)
_SENTENCE_END = (".", "!", "?", "}", "`", "\n", "。")
_JSON = json.JSONDecoder(strict=False)


def without_reasoning(text: str) -> str:
    """Blank when the text is all reasoning."""
    if not _TAG.search(text):
        return text.strip()
    kept, start = "", 0
    while tag := next(_tags(text, start), None):
        kept += text[start : tag.start()]
        start = tag.end()
        if _CLOSING.match(tag[0]):
            # The chat template wrote the opening tag, so all that came before was reasoning.
            kept = ""
        elif kept.strip() and not kept.rstrip(" ").endswith(_SENTENCE_END) and not _closed(text, start):
            kept += tag[0]  # A word in a sentence, as in "it leaks <think> tags".
        elif closing := _CLOSING.search(text, start):
            start = closing.end()
        else:
            return kept.strip()
    return (kept + text[start:]).strip()


def starts_mid_thought(text: str) -> bool:
    """Whether the text closes reasoning that it never opened."""
    first = next(_tags(text, 0), None) if _TAG.search(text) else None
    return first is not None and not _OPENING.match(first[0])


def _closed(text: str, start: int) -> bool:
    return any(_CLOSING.match(tag[0]) for tag in _tags(text, start))


def _tags(text: str, start: int) -> Iterator[re.Match[str]]:
    """Those that are not merely mentioned, in backticks or in a JSON object."""
    while found := _TAG_OR_QUOTE.search(text, start):
        start = _end_of_json(text, found.start()) if found["json"] else found.end()
        if found["tag"]:
            yield found


def _end_of_json(text: str, start: int) -> int:
    try:
        return _JSON.raw_decode(text, start)[1]
    except json.JSONDecodeError as error:
        cut_off = error.pos == len(text) or error.msg.startswith("Unterminated string")
        # Further in, a broken object is more likely a draft inside the reasoning than a cut-off answer.
        is_answer = text[:start].rpartition(">")[2].strip() in ("", "```", "```json")
        return len(text) if cut_off and is_answer else start + 1
    except (RecursionError, ValueError):
        return len(text)
