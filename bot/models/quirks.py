"""Learns from a model's refusals how it differs from the norm, and builds the request that suits it.

Quirks are only ever added, and a refusal is read against the request that drew it. So calls that meet
the same refusal at once all learn the same thing, and none undoes another's lesson.
"""

import re
from collections.abc import Set as AbstractSet
from dataclasses import asdict
from enum import Enum, auto
from typing import Any

from bot.models.call import Prompt
from bot.models.failure import Cause, Failure
from bot.models.provider import DEFAULT_MODEL, Provider
from bot.models.schemas import for_strict_mode


class Quirk(Enum):
    """A way in which a model differs from the norm."""

    NO_SYSTEM_ROLE = auto()
    NO_MAX_TOKENS = auto()
    """`max_tokens` is tried first because Ollama ignores `max_completion_tokens` without a word."""
    NO_TEMPERATURE = auto()
    NO_JSON_SCHEMA = auto()
    NO_JSON_OBJECT = auto()
    REASONS = auto()
    """Reasoning counts against the cap, so the cap needs room for it."""
    STARTS_MID_THOUGHT = auto()
    """The template opens the reasoning, so a cut-off text with no tag in it is all reasoning."""
    TAKES_EFFORT = auto()
    NO_EFFORT = auto()
    NO_TOOLS = auto()
    TOOLS_WITHOUT_REASONING = auto()
    """It takes tools only with a `reasoning_effort` of "none"."""
    NEVER_REASONS = auto()
    """A cut answer is one that rambled, and more room would only make it longer."""
    TAKES_LENGTHS = auto()
    """It enforces a schema's `maxLength` and `maxItems`, which some hosted servers refuse."""
    FORMAT_WITH_TOOLS = auto()
    """Elsewhere a response format is refused beside tools, or leaves the model no way to call one."""


_OPENAI_REASONER = re.compile(r"(gpt-([5-9]|\d\d)(?!5-turbo)|o\d)(?!.*chat)")
_OPEN_REASONER = re.compile(r"deepseek-r1|qwq|thinking", re.IGNORECASE)
_FORMAT = re.compile(r"response[_ .]?format|json[_ ](object|mode|validate)|schema|structured output|grammar")
_ROLES = re.compile(
    r"system[ _'\"`]*(role|message|prompt|instruction)|developer instruction|role.{0,60}system"
    r"|roles must alternate|only user and assistant"
)
_UNSUPPORTED = re.compile(r"max_completion_tokens|unsupported|not supported|unknown|unrecognized|permitted")
_ONE_SCHEMA = re.compile(r"invalid schema|json_validate_failed|tool_use_failed")
_TOOLS = re.compile(r"tool|function[ _-]?call|functions")


def expected(provider: Provider, model: str) -> set[Quirk]:
    """Guess the quirks from the model's name, which saves paying for an empty first answer."""
    known = {Quirk.FORMAT_WITH_TOOLS} if provider.is_openai else set()
    if _OPENAI_REASONER.match(model.rpartition("/")[2]):
        own = {Quirk.NO_MAX_TOKENS, Quirk.TAKES_EFFORT} if provider.is_openai else set()
        own |= {Quirk.TOOLS_WITHOUT_REASONING} if model == DEFAULT_MODEL else set()
        return {Quirk.REASONS, *own, *known}
    return known | ({Quirk.REASONS, Quirk.STARTS_MID_THOUGHT} if _OPEN_REASONER.search(model) else set())


def request(
    model: str, prompt: Prompt, cap: int, temperature: float | None, quirks: AbstractSet[Quirk]
) -> dict[str, Any]:
    """Build the body of a chat completion request for a model with these quirks."""
    system, user = (text.encode(errors="replace").decode() for text in (prompt.system, prompt.user))
    messages: list[dict[str, Any]]
    if system and Quirk.NO_SYSTEM_ROLE not in quirks:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    else:
        messages = [{"role": "user", "content": f"{system}\n\n{user}" if system else user}]
    if prompt.image:
        picture = {"type": "image_url", "image_url": {"url": prompt.image}}
        messages[-1]["content"] = [{"type": "text", "text": messages[-1]["content"]}, picture]
    # Some gateways stream unless they are told not to.
    body: dict[str, Any] = {"model": model, "messages": messages, "stream": False}
    body["max_completion_tokens" if Quirk.NO_MAX_TOKENS in quirks else "max_tokens"] = cap
    if temperature is not None and Quirk.NO_TEMPERATURE not in quirks:
        body["temperature"] = temperature
    if Quirk.TAKES_EFFORT in quirks and Quirk.NO_EFFORT not in quirks:
        body["reasoning_effort"] = "low"  # People are waiting in a thread.
    if prompt.tools and Quirk.NO_TOOLS not in quirks:
        body["tools"] = [{"type": "function", "function": asdict(offer)} for offer in prompt.tools]
        if Quirk.TOOLS_WITHOUT_REASONING in quirks:
            body["reasoning_effort"] = "none"
    if prompt.schema is not None and ("tools" not in body or Quirk.FORMAT_WITH_TOOLS in quirks):
        shape = prompt.schema if Quirk.TAKES_LENGTHS in quirks else for_strict_mode(prompt.schema)
        if shape and Quirk.NO_JSON_SCHEMA not in quirks:
            schema = {"name": prompt.schema_name, "strict": True, "schema": shape}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif Quirk.NO_JSON_OBJECT not in quirks:
            body["response_format"] = {"type": "json_object"}
    return body


def quirk_behind(sent: dict[str, Any], failure: Failure) -> Quirk | None:
    """Return the quirk that explains why this request was refused."""
    # llama.cpp reports a template's objection as a 500, and OpenRouter an unsupported parameter as a 404.
    if failure.cause not in (Cause.REQUEST, Cause.SERVER, Cause.ADDRESS):
        return None
    words = failure.words
    if "max_tokens" in sent and "max_tokens" in words and _UNSUPPORTED.search(words):
        return Quirk.NO_MAX_TOKENS
    if "temperature" in sent and "temperature" in words:
        return Quirk.NO_TEMPERATURE
    if sent.get("reasoning_effort") == "none" and re.search("effort|none", words):
        return Quirk.NO_TOOLS
    if "tools" in sent and "reasoning" in words and _TOOLS.search(words) and "reasoning_content" not in words:
        return Quirk.NO_TOOLS if sent.get("reasoning_effort") == "none" else Quirk.TOOLS_WITHOUT_REASONING
    if "reasoning_effort" in sent and "effort" in words:
        return Quirk.NO_EFFORT
    if "tools" in sent and _TOOLS.search(words):
        return Quirk.NO_TOOLS
    if len(sent["messages"]) > 1 and _ROLES.search(words):
        return Quirk.NO_SYSTEM_ROLE
    if "response_format" in sent and _FORMAT.search(words):
        return Quirk.NO_JSON_SCHEMA if "json_schema" in sent["response_format"] else Quirk.NO_JSON_OBJECT
    return None


def is_about_one_prompt(failure: Failure) -> bool:
    """Say whether only this prompt is at fault: one bad schema should not cost later calls theirs."""
    return bool(_ONE_SCHEMA.search(failure.words)) or "must contain the word" in failure.words
