"""The syntax of a result message. Who may decide is not settled here."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.errors import BadField
from bot.text.json_text import JSON_START, MAX_BYTES, check_values, load_json, quoted
from bot.text.keyboard import COLONS, COMMAS, without_invisible
from bot.text.masking import mask
from bot.text.sentences import one_line
from bot.text.typos import intended

MAX_DECISION = 200
MARKER = re.compile(
    rf"[\s{COMMAS}{COLONS}\u200b\ufeff]*+[*_`]*+\s*+(?:result|decision)[*_`]*+[^\S\n]*+[{COLONS}]",
    re.IGNORECASE,
)

_WRAPPING = "*_`\"'“”„‘’«»「」"
_OPENING = re.compile(rf"[\s\u200b{_WRAPPING}]*+")
_CLOSING = re.compile(rf"[\ufe0f\u200b{_WRAPPING}]*+")
_QUESTION = re.compile(r"[^\w\n?？؟]{0,4}+[?？؟]")
# What continues a name rather than ends it: go-live, v1.5, 1,000, f(x).
_CONTINUATION = re.compile(r"[-.(][^\W_]|(?<=\d)[,:]\d")
_BECAUSE = re.compile(r"\s*+because\b", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"(?:[\s.,;!…。、，；：！،।—–-]|:(?![\w+-]{1,40}+:))*+(?:because\b[\s:,]*+)?+", re.IGNORECASE
)
_REASON = re.compile(r"\s[-—–]+\s|[—–\n，。；：、،]|[,.;:!](?=\s|\Z)|\s(?=because\b)", re.IGNORECASE)
_JOINED = re.compile(r"(?<=[^\W_])[-_](?=[^\W_])")


@dataclass(frozen=True)
class NearMiss:
    """A message that may be meant as a result but is not one, with the reason to tell its author."""

    reason: str
    """For its author: why not, and how to write it."""


def read_result(
    text: str, options: Sequence[str], *, from_bot: bool = False
) -> dict[str, Any] | NearMiss | None:
    """Return the payload of a `RESULT:` message or another bot's JSON, or None for ordinary talk."""
    marker = MARKER.match(text := without_invisible(text))
    if marker is None:
        return _from_envelope(text, options) if from_bot else None
    if len(text.encode(errors="replace")) > MAX_BYTES:
        return _miss("It is over 1 MB.", options)
    body = JSON_START.match(text, marker.end())
    if body is None:
        return _from_option(text, marker.end(), options)
    try:
        payload = load_json(text, body.end())
    except ValueError as error:
        return _bad_json(error, options)
    if from_bot and "decision" not in payload and (result := _unwrapped(payload, options)):
        return result
    return check_payload(payload, options)


def any_decision(text: str) -> dict[str, Any] | NearMiss:
    """Read what follows `RESULT:` as a decision in its author's own words, and a reason."""
    gap = _REASON.search(text)
    decision, reason = (text[: gap.start()], text[gap.end() :]) if gap else (text, "")
    if not (decision := decision.strip(" *_`\"'“”")) or decision.endswith("?"):
        return NearMiss("It names no decision. Write it like `RESULT: your decision — your reason`.")
    return {"decision": decision, "rationale": re.sub(r"(?i)\Abecause\b", "", reason.strip()).strip()}


def read_override(text: str, options: Sequence[str]) -> dict[str, Any] | None:
    """Return a typed result that names no option, unless it may be a slip for one."""
    marker = MARKER.match(text)
    if marker is None or JSON_START.match(text, marker.end()):
        return None
    found = any_decision(text[marker.end() :].strip())
    if isinstance(found, NearMiss) or len(decision := found["decision"]) > MAX_DECISION:
        return None
    leading = _leading_option(decision, 0, options)
    opens_with_option = leading and not decision[leading[1] :][:1].isalnum()
    return None if opens_with_option or intended(decision.lower(), map(str.lower, options)) else found


def check_decision(text: str) -> str:
    """Return a decision in someone's own words, masked and on one line, or refuse it."""
    if not 0 < len(decision := one_line(mask(text))) <= MAX_DECISION or decision.endswith(("?", "？")):
        raise BadField(
            "decision",
            f"Say what was decided in 1 to {MAX_DECISION} characters, and give the reason apart, "
            "as in: SQS because nobody wants to run Kafka.",
        )
    return decision


def check_payload(payload: object, options: Sequence[str]) -> dict[str, Any] | NearMiss:
    """A copy of the payload with its decision spelled as in `options`."""
    if not isinstance(payload, dict) or not isinstance(decision := payload.get("decision"), str):
        return _miss('The JSON must be an object with a "decision" in quotes.', options, as_json=True)
    try:
        check_values(payload)
    except ValueError as error:
        return _bad_json(error, options)
    option = match_option(decision, options)
    if option is None:
        return _miss(_unknown(decision), options, as_json=True)
    return {**payload, "decision": option}


def match_option(text: str, options: Sequence[str]) -> str | None:
    """The option that the whole text names, whatever its case, emphasis, quotes or full stop."""
    if text in options:
        return text
    text = without_invisible(text)
    found = _leading_option(text, 0, options)
    if found is None or "".join(text[found[1] :].split()).strip(_WRAPPING + ".!。！\ufe0f\u200b"):
        return None
    return found[0]


def _from_option(text: str, start: int, options: Sequence[str]) -> dict[str, Any] | NearMiss:
    found = _leading_option(text, start, options)
    if found is None:
        return _miss(_unknown(text[start:].strip().partition("\n")[0]), options)
    option, end = found[0], _past(_CLOSING, text, found[1])
    if _QUESTION.match(text, end):
        return _miss("It reads as a question, not a decision.", options)
    if not _ends_option(text, end):
        return _miss(_unknown(text[start:].strip().partition("\n")[0]), options)
    rationale = text[_past(_LEAD_IN, text, end) :].strip()
    rival = match_option(rationale.removeprefix("or ").rstrip("?"), options)
    if rival not in (None, option):
        return _miss("It names more than one option.", options)
    for mark in "*_`":
        # Emphasis that opened before the option closes after the rationale.
        if mark in text[:end] and mark not in rationale.strip(mark):
            rationale = rationale.strip(mark).strip()
    return {"decision": option, "rationale": rationale}


def _ends_option(text: str, end: int) -> bool:
    if _BECAUSE.match(text, end):
        return True
    following = text[end:].partition("\n")[0].lstrip()[:1]
    if not following:
        return True
    if _CONTINUATION.match(text, end) or following in "#%&/@\\" + _WRAPPING:
        return False
    category = unicodedata.category(following)
    return category.startswith("P") or category == "So"


def _leading_option(text: str, start: int, options: Sequence[str]) -> tuple[str, int] | None:
    """The longest option that the text begins with, and where it ends."""
    start = _past(_OPENING, text, start)
    keys = {option: _folded(without_invisible(option).strip().lstrip(_WRAPPING))[0] for option in options}
    head = text[start : start + 4 * max(map(len, keys.values()), default=0) + 40]
    folded, ends = _folded(head)
    matches = [option for option, key in keys.items() if key and folded.startswith(key) and len(key) in ends]
    if not matches:
        return None
    # Among options that differ only in spelling, the one that was typed exactly wins.
    option = max(matches, key=lambda option: (len(keys[option]), head.startswith(option)))
    return option, start + ends[len(keys[option])]


def _folded(text: str) -> tuple[str, dict[int, int]]:
    """The text without differences of case, width and spacing, and each length of it mapped to the text's."""
    folded: list[str] = []
    ends: dict[int, int] = {}
    for index, char in enumerate(_JOINED.sub(" ", text), 1):
        if char.isspace() and char != "\n":
            if folded[-1:] != [" "]:
                folded.append(" ")
        elif char not in "\ufe0f\u200b":
            plain = "'" if char in "‘’" else '"' if char in "“”" else char
            folded += unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", plain).casefold())
        ends[len(folded)] = index
    return "".join(folded), ends


def _from_envelope(text: str, options: Sequence[str]) -> dict[str, Any] | NearMiss | None:
    body = JSON_START.match(text)
    if body is None:
        return None
    try:
        return _unwrapped(load_json(text, body.end()), options)
    except ValueError as error:
        return _bad_json(error, options) if re.search(r"intent\W{1,8}+result\b", text) else None


def carrier(envelope: dict[str, Any]) -> dict[str, Any] | None:
    """The part of another bot's JSON whose `result` is designated as one."""
    body = envelope.get("body")
    for fields in (envelope, {**body, **envelope}, body) if isinstance(body, dict) else (envelope,):
        completed = fields.get("kind") == "trace" and fields.get("state") == "completed"
        if "result" in fields and (completed or fields.get("intent") == "result"):
            return fields
    return None


def _unwrapped(envelope: dict[str, Any], options: Sequence[str]) -> dict[str, Any] | NearMiss | None:
    if fields := carrier(envelope):
        return check_payload(fields["result"], options)
    if envelope.get("intent") == "result":
        return _miss('The JSON has no "result" that holds the decision.', options, as_json=True)
    return None


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _unknown(text: str) -> str:
    text = text.strip().strip(_WRAPPING).strip()
    return f"{quoted(text)} is not one of the options." if text else "It names no option."


def _bad_json(error: ValueError, options: Sequence[str]) -> NearMiss:
    return _miss(f"The JSON cannot be used: {error}.", options, as_json=True)


def _miss(cause: str, options: Sequence[str], *, as_json: bool = False) -> NearMiss:
    first = options[0] if options else "OPTION"
    example = json.dumps({"decision": first}, ensure_ascii=False) if as_json else f"{first} — your reason"
    listed = ", ".join(f"`{option}`" for option in options)
    return NearMiss(f"{cause} To decide, write it like `RESULT: {example}`. The options are {listed}.")
