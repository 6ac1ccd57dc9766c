"""Reads a server's response, trusting nothing about its shape."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from bot.models.failure import Failure

_STATUS_OF_CODE = {"rate_limit": 429, "authentication": 401, "permission": 403, "invalid_request": 400}
_STATUS_OF_FAILED = {"": 502, "server_error": 500, "rate_limit_exceeded": 429, "too_many_requests": 429}
"""By the code of an answer of the Responses API that failed. Its other codes blame the request."""
_WAIT = re.compile(
    r"(?:retry|try again|wait|resets?)(?:[_ -]?(?:delay|after|in|for|about|seconds))*+(_ms)?+\W{0,5}+"
    r"(?:(\d{1,4})m(?=\d))?+(\d{1,9}+(?:\.\d++)?+)"
    r"(?: ?+(ms|milli|m(?=in|\b)|h(?=our|r|\b)|d(?=ay)|s(?=ec|\b))|(?=\s*+[,}\"]))|(\d{1,5}) ?+秒后",
    re.IGNORECASE,
)
_UNITS = {"": 1, "s": 1, "ms": 0.001, "_ms": 0.001, "milli": 0.001, "m": 60, "h": 3600, "d": 86_400}


@dataclass(frozen=True)
class Tokens:
    """A call's tokens, as the server counted them. Zero means that it did not."""

    input: int = 0
    output: int = 0
    cached: int = 0
    reasoning: int = 0
    cache_writes: int = 0
    """Like `cached`, a part of `input`."""


@dataclass(frozen=True)
class Response:
    """A server's answer to one request, or its failure."""

    content: str = ""
    reasoning: str = ""
    """What the server set apart as reasoning. More may have leaked into `content`."""
    truncated: bool = False
    declined: bool = False
    tokens: Tokens = Tokens()
    model: str = ""
    failure: Failure | None = None
    requests: tuple[tuple[str, str], ...] = ()
    output: tuple[dict[str, Any], ...] = ()
    """The Responses API's items, as they came."""


def read(status: int, headers: Mapping[str, str], text: str, now: float) -> Response:
    """Parse an HTTP response into a completion or a failure."""
    wait = _retry_after(headers, now)
    if wait is None and (status >= 300 or '"error"' in text[:200]):
        wait = _stated_wait(text[:10_000])
    if status >= 300:
        return Response(failure=_failure(status, _json(text) or {"message": _plain(text)}, wait))
    if body := _json(text):
        is_items = body.get("object") == "response"
        response = _from_items(body, wait) if is_items else _assemble([body], "message", wait, ended=True)
        # In the body, Azure may give only the deployment's name.
        return replace(response, model=headers.get("x-ms-served-model") or response.model)
    events = [line[5:].strip() for line in re.split(r"[\r\n]", text) if line.startswith("data:")]
    if events:
        return _assemble([_json(event) for event in events], "delta", wait, ended="[DONE]" in events)
    if "html" in headers.get("content-type", ""):
        return Response(failure=Failure(404, "it sent a web page"))
    return Response(failure=Failure(502, "the response was not a chat completion"))


def _from_items(body: dict[str, Any], wait: float | None) -> Response:
    """Read an answer of the Responses API."""
    status, reason = body.get("status"), _object(body.get("incomplete_details")).get("reason")
    counted = Response(tokens=_tokens(_object(body.get("usage"))), model=_text(body.get("model")))
    if error := _object(body.get("error")):
        http = _STATUS_OF_FAILED.get(_text(error.get("code")), 400)
        wait = _stated_wait(_text(error.get("message"))) if wait is None else wait
        return replace(
            counted, failure=replace(_failure(http, body, wait), billed=bool(counted.tokens.input))
        )
    if status not in ("completed", "incomplete"):
        return replace(counted, failure=Failure(502, "the answer broke off", billed=True))
    items = _objects(body.get("output"))
    # Commentary is what the model says on the way to its answer.
    messages = [item for item in items if item.get("type") == "message" and item.get("phase") != "commentary"]
    parts = _objects(messages[-1].get("content")) if messages else []
    # The arguments of a call that was cut off are not to be run.
    calls = [item for item in items if item.get("type") == "function_call" and status == "completed"]
    return replace(
        counted,
        content="".join(_text(part.get("text")) for part in parts if part.get("type") == "output_text"),
        truncated=status == "incomplete" and reason != "content_filter",
        declined=reason == "content_filter" or any(part.get("type") == "refusal" for part in parts),
        requests=tuple((_text(call.get("name")), _text(call.get("arguments"))) for call in calls),
        output=tuple(items) if calls else (),
    )


def _assemble(chunks: list[dict[str, Any]], part: str, wait: float | None, ended: bool) -> Response:
    """A whole response is read as a stream of one chunk."""
    content, reasoning, model = "", "", ""
    finish, failure, declined, tokens = None, None, False, Tokens()
    calls: dict[object, tuple[str, str]] = {}
    for chunk in chunks:
        choice = _object(chunk.get("choices"))
        message = _object(choice.get(part) or choice.get("message"))
        content += _text(message.get("content"))
        reasoning += _text(message.get("reasoning_content") or message.get("reasoning"))
        _add_calls(calls, message.get("tool_calls"), streamed=part == "delta")
        declined = declined or bool(message.get("refusal"))
        finish = choice.get("finish_reason") or finish
        model = _text(chunk.get("model")) or model
        if usage := _object(chunk.get("usage")):
            tokens = _tokens(usage)
        if choice.get("error") or finish == "error":
            failure = _failure(None, choice, wait)
        elif chunk.get("error") or (not choice and part == "message"):
            failure = _failure(None, chunk, wait)
    if not (failure or finish or ended):
        failure = Failure(502, "the answer broke off", billed=True)
    truncated = finish in ("length", "max_tokens", "model_length")
    declined = declined or finish == "content_filter"
    return Response(content, reasoning, truncated, declined, tokens, model, failure, tuple(calls.values()))


def _add_calls(calls: dict[object, tuple[str, str]], given: object, *, streamed: bool) -> None:
    """A stream sends each call in pieces. Some servers send the arguments as an object, not as its text."""
    for number, call in enumerate(_objects(given)):
        function, key = _object(call.get("function")), str(call.get("index", number)) if streamed else number
        arguments = function.get("arguments")
        name, text = calls.get(key, ("", ""))
        more = json.dumps(arguments) if isinstance(arguments, dict) else _text(arguments)
        calls[key] = (name + _text(function.get("name")), text + more)


def _failure(status: int | None, body: dict[str, Any], wait: float | None) -> Failure:
    error = _object(body.get("error")) or body
    said = error.get("message") or error.get("detail") or error.get("error") or "no reason given"
    # OpenRouter's own message is only "Provider returned error".
    upstream = _object(error.get("metadata")).get("raw") or ""
    code = " ".join(str(error[name]) for name in ("code", "type", "param", "status") if error.get(name))
    if status is None:
        number = re.search(r"\b[45]\d\d\b", code)
        named = (value for name, value in _STATUS_OF_CODE.items() if name in code)
        status = int(number[0]) if number else next(named, 502)
    return Failure(status, _text(f"{said} {upstream}".strip()), code, wait)


def _tokens(usage: dict[str, Any]) -> Tokens:
    of_input = _object(usage.get("prompt_tokens_details") or usage.get("input_tokens_details"))
    of_output = _object(usage.get("completion_tokens_details") or usage.get("output_tokens_details"))
    counts = (
        usage.get("prompt_tokens") or usage.get("input_tokens"),
        usage.get("completion_tokens") or usage.get("output_tokens"),
        of_input.get("cached_tokens"),
        of_input.get("cache_write_tokens"),
        of_output.get("reasoning_tokens") or usage.get("reasoning_tokens"),
        usage.get("total_tokens"),
    )
    read, written, cached, stored, reasoning, total = (
        int(n) if isinstance(n, int | float) and 0 < n < 1e9 else 0 for n in counts
    )
    # Reasoning is billed as output. Some servers count it on top, and some only in the total.
    billed = max(written + reasoning * (reasoning > written), total - read if read else 0)
    return Tokens(read, billed, cached, max(reasoning, billed - written if written else 0), stored)


def _retry_after(headers: Mapping[str, str], now: float) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if (value := headers.get(name)) is None:
            continue
        try:
            seconds = float(value) * unit
        except ValueError:
            seconds = mktime_tz(date) - now if (date := parsedate_tz(value)) else math.nan
        if math.isfinite(seconds):
            return max(seconds, 0)
    return None


def _stated_wait(body: str) -> float | None:
    """Read the longest wait that an error's words or fields name."""
    waits = (
        int(minutes or 0) * 60 + float(count or chinese) * _UNITS[(unit or field).lower()]
        for field, minutes, count, unit, chinese in _WAIT.findall(body)
    )
    return max(waits, default=None)


def _json(text: str) -> dict[str, Any]:
    """Gateways add bytes after the JSON, such as the end of a stream that never began."""
    try:
        return _object(json.JSONDecoder().raw_decode(text.lstrip("\ufeff \t\r\n"))[0])
    except (ValueError, RecursionError):
        return {}


def _object(value: object) -> dict[str, Any]:
    """The object, or the first of a list of them."""
    if isinstance(value, list) and value:
        value = value[0]
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[dict[str, Any]]:
    return [_object(item) for item in value] if isinstance(value, list) else []


def _text(value: object) -> str:
    if isinstance(value, list):
        return "".join(_text(p.get("text")) for p in map(_object, value) if p.get("type") == "text")
    # Half of an emoji is valid in JSON, and cannot be stored as UTF-8.
    return value.encode(errors="ignore").decode() if isinstance(value, str) else ""


def _plain(page: str) -> str:
    return re.sub(r"<[^<>]*>", " ", page[:2000]).strip()
