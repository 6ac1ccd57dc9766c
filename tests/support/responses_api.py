"""OpenAI's Responses API for the scripted server: what it refuses, how it answers, and what it caches."""

import json
from collections.abc import Iterable
from functools import cache
from itertools import count
from types import UnionType
from typing import Literal, Required, Union, get_args, get_origin, get_type_hints

from aiohttp import web
from typing_extensions import is_typeddict

CACHED_FROM_TOKENS = 1024

_numbers = count(1)


def refusal(body):
    """Say why OpenAI would refuse this request. The SDK's types are generated from its specification."""
    from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

    if not _fits(body, ResponseCreateParamsNonStreaming):
        return "The request does not fit the API's types."
    if body.get("max_output_tokens", 16) < 16:
        return "Invalid 'max_output_tokens': below 16."
    items, wanted = body["input"], body.get("text", {}).get("format", {}).get("type")
    if wanted == "json_object" and "json" not in json.dumps(items).lower():
        return "Input messages must contain the word 'json'."
    calls, outputs = (
        sorted(item["call_id"] for item in items if item.get("type") == kind)
        for kind in ("function_call", "function_call_output")
    )
    if calls != outputs:
        return "Each function call needs one output."
    for item, following in zip(items, [*items[1:], {}], strict=True):
        if item.get("type") == "reasoning" and not (body.get("store", True) or item.get("encrypted_content")):
            return f"Item with id '{item['id']}' not found."
        if item.get("type") == "reasoning" and "id" not in following:
            return f"Item '{item['id']}' was provided without its required following item."
    return None


@cache
def _fields(kind):
    return get_type_hints(kind, include_extras=True)


def _fits(value, kind):
    origin, args = get_origin(kind), get_args(kind)
    if is_typeddict(kind):
        fields = _fields(kind)
        required = {name for name, field in fields.items() if get_origin(field) is Required}
        has_keys = isinstance(value, dict) and required <= value.keys() <= fields.keys()
        return has_keys and all(_fits(value[name], fields[name]) for name in value)
    if origin in (Union, UnionType, Required):
        return any(_fits(value, one) for one in args)
    if origin in (list, Iterable):
        return isinstance(value, list) and all(_fits(one, args[0]) for one in value)
    if origin is Literal:
        return value in args
    return isinstance(value, int | float if kind is float else origin or kind)


class PromptCache:
    """As from GPT-5.6: a prefix, which includes the tools and the schema, is read only up to a breakpoint."""

    def __init__(self):
        self._prefixes = set()

    def usage(self, body, output_tokens):
        """Return the usage of this request, and cache what it marks."""
        head, text, marks = json.dumps([body["model"], body.get("tools"), body.get("text")]), "", []
        for item in body["input"]:
            content = item.get("content") or item.get("output") or ""
            for part in [{"text": content}] if isinstance(content, str) else content:
                text += part.get("text", "")
                marks += [text] * ("prompt_cache_breakpoint" in part)
        marks += [text] * (body.get("prompt_cache_options", {}).get("mode") != "explicit")
        marks = [mark for mark in marks if len(mark) // 4 >= CACHED_FROM_TOKENS]
        read = max((len(mark) // 4 for mark in marks if head + mark in self._prefixes), default=0)
        self._prefixes.update(head + mark for mark in marks)
        written = max((len(mark) // 4 for mark in marks), default=0) - read
        return usage(len(text) // 4 + 1, output_tokens, cached=read, written=written)


def usage(input_tokens=100, output_tokens=20, *, cached=0, written=0, reasoning=0):
    return {
        "input_tokens": input_tokens,
        "input_tokens_details": {"cached_tokens": cached, "cache_write_tokens": written},
        "output_tokens": output_tokens,
        "output_tokens_details": {"reasoning_tokens": reasoning},
        "total_tokens": input_tokens + output_tokens,
    }


def response(*output, headers=None, **fields):
    """A whole answer with these items. `fields` replace those of a completed one."""
    body = {
        "id": f"resp_{next(_numbers)}",
        "object": "response",
        "created_at": 0,
        "status": "completed",
        "error": None,
        "incomplete_details": None,
        "model": "",
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": usage(),
    }
    return web.json_response(body | fields, headers=headers)


def message(text, **fields):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    item = {"type": "message", "id": f"msg_{next(_numbers)}", "role": "assistant", "status": "completed"}
    return item | {"content": content} | fields


def reasoning(encrypted):
    return {"type": "reasoning", "id": f"rs_{next(_numbers)}", "summary": [], "encrypted_content": encrypted}


def function_call(name, /, **arguments):
    number = next(_numbers)
    item = {"type": "function_call", "id": f"fc_{number}", "call_id": f"call_{number}", "status": "completed"}
    return item | {"name": name, "arguments": json.dumps(arguments)}
