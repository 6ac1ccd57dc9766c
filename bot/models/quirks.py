"""Learns from a model's refusals how it differs from the norm, and builds the request that suits it.

Quirks are only ever added, and a refusal is read against the request that drew it. So calls that meet
the same refusal at once all learn the same thing, and none undoes another's lesson.
"""

import re
from collections.abc import Set as AbstractSet
from dataclasses import replace
from enum import Enum, auto

from bot.models.call import Prompt
from bot.models.failure import PASSING, Cause, Failure
from bot.models.provider import DEFAULT_MODEL, Provider
from bot.models.request import Request
from bot.models.schemas import for_strict_mode
from bot.models.tool_steps import ToolSteps
from bot.models.window import estimate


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
    RESPONSES = auto()
    """It is served by the Responses API, the only one where OpenAI's models reason beside tools."""
    NO_RESPONSES = auto()
    """This key, gateway or region may not use that API."""
    NO_TOOL_STEPS = auto()
    """Its earlier reasoning is refused, as when another region encrypted it."""
    TAKES_BREAKPOINTS = auto()
    """It can be told where the part of a prompt that is worth caching ends."""
    NO_BREAKPOINTS = auto()


_CACHED_FROM_TOKENS = 800
"""OpenAI caches from 1,024 tokens, which include the schema and the tools."""

_OPENAI_MODEL = re.compile(r"gpt-\d|o\d")
_BREAKPOINTS = re.compile(r"gpt-(5\.([6-9]|\d\d)|[6-9]|(?!35)\d\d)")
_OPENAI_REASONER = re.compile(r"(gpt-([5-9]|\d\d)(?!5-turbo)|o\d)(?!.*chat)")
_OPEN_REASONER = re.compile(r"deepseek-r1|qwq|thinking", re.IGNORECASE)
_FORMAT = re.compile(
    r"(response|text)[_ .]?format|json[_ ](object|mode|validate)|schema|structured output|grammar"
)
_ROLES = re.compile(
    r"system[ _'\"`]*(role|message|prompt|instruction)|developer instruction|role.{0,60}system"
    r"|roles must alternate|only user and assistant"
)
_UNSUPPORTED = re.compile(r"max_completion_tokens|unsupported|not supported|unknown|unrecognized|permitted")
_ONE_SCHEMA = re.compile(r"invalid schema|json_validate_failed|tool_use_failed")
_TOOLS = re.compile(r"tool|function[ _-]?call|functions")
_RESPONSES = re.compile(r"responses(\.write|/write| api)|v1/responses|operationnotsupported")
_STEPS = re.compile(r"encrypted[_ ]content|\bitem\b|call_id|function call")


def expected(provider: Provider, model: str) -> set[Quirk]:
    """Guess the quirks from the model's name, which saves paying for an empty first answer."""
    if provider.deployment:
        # The address chooses the model, so a name tells something only if somebody gave it.
        is_given = bool(provider.model) or model != DEFAULT_MODEL
        model = model if is_given and not _OPENAI_MODEL.match(provider.deployment) else provider.deployment
    return of_model(provider, model)


def of_model(provider: Provider, model: str) -> set[Quirk]:
    """Return the quirks of the model that really has this name. Azure serves other makers' models too."""
    is_own = provider.is_openai or (provider.is_azure and bool(_OPENAI_MODEL.match(model)))
    known = {Quirk.RESPONSES, Quirk.FORMAT_WITH_TOOLS} if is_own else set()
    known |= {Quirk.TAKES_BREAKPOINTS} if is_own and _BREAKPOINTS.match(model) else set()
    if _OPENAI_REASONER.match(model.rpartition("/")[2]):
        known |= {Quirk.NO_MAX_TOKENS, Quirk.TAKES_EFFORT} if is_own else set()
        known |= {Quirk.TOOLS_WITHOUT_REASONING} if model == DEFAULT_MODEL else set()
        return known | {Quirk.REASONS}
    return known | ({Quirk.REASONS, Quirk.STARTS_MID_THOUGHT} if _OPEN_REASONER.search(model) else set())


def request(
    model: str,
    prompt: Prompt,
    cap: int,
    temperature: float | None,
    quirks: AbstractSet[Quirk],
    steps: ToolSteps,
) -> Request:
    """Build the request for a model with these quirks."""
    is_chat = Quirk.RESPONSES not in quirks or Quirk.NO_RESPONSES in quirks
    user, items = (prompt.user, ()) if is_chat or Quirk.NO_TOOL_STEPS in quirks else steps.replay(prompt)
    system, lead = prompt.system, ""
    if system and Quirk.NO_SYSTEM_ROLE in quirks:
        system, lead = "", f"{system}\n\n"
    tools = () if Quirk.NO_TOOLS in quirks else prompt.tools
    # Low, since people are waiting in a thread.
    effort = "low" if Quirk.TAKES_EFFORT in quirks and Quirk.NO_EFFORT not in quirks else None
    chat_cap = "max_completion_tokens" if Quirk.NO_MAX_TOKENS in quirks else "max_tokens"
    schema, cache_up_to = prompt.schema, None
    if Quirk.TAKES_BREAKPOINTS in quirks and Quirk.NO_BREAKPOINTS not in quirks:
        cache_up_to = len(lead) + prompt.shared.length if prompt.shared else 0
        if prompt.shared and estimate(prompt.system + user[: prompt.shared.length]) >= _CACHED_FROM_TOKENS:
            schema = prompt.shared.schema
    plain = Request(
        api="chat/completions" if is_chat else "responses",
        model=model,
        system=system,
        user=lead + user,
        cap=cap,
        cap_name=chat_cap if is_chat else "max_output_tokens",
        image=prompt.image,
        temperature=None if Quirk.NO_TEMPERATURE in quirks else temperature,
        effort="none" if is_chat and tools and Quirk.TOOLS_WITHOUT_REASONING in quirks else effort,
        tools=tools,
        cache_up_to=cache_up_to,
        steps=items,
    )
    if schema is None or (tools and is_chat and Quirk.FORMAT_WITH_TOOLS not in quirks):
        return plain
    schema = schema if Quirk.TAKES_LENGTHS in quirks else for_strict_mode(schema)
    if schema and Quirk.NO_JSON_SCHEMA not in quirks:
        return replace(plain, format="json_schema", schema=schema, schema_name=prompt.schema_name)
    return plain if Quirk.NO_JSON_OBJECT in quirks else replace(plain, format="json_object")


def quirk_behind(sent: Request, failure: Failure) -> Quirk | None:
    """Return the quirk that explains why this request was refused."""
    words, cause = failure.words, failure.cause
    if sent.steps and cause in (Cause.REQUEST, Cause.ADDRESS) and _STEPS.search(words):
        return Quirk.NO_TOOL_STEPS
    # llama.cpp reports a template's objection as a 500, and OpenRouter an unsupported parameter as a 404.
    if cause in (Cause.REQUEST, Cause.SERVER, Cause.ADDRESS) and (quirk := _parameter_behind(sent, words)):
        return quirk
    is_shut = cause is Cause.ADDRESS or (cause is Cause.KEY and failure.status == 403)
    if sent.api == "responses" and (is_shut or (cause not in PASSING and _RESPONSES.search(words))):
        return Quirk.NO_RESPONSES
    return None


def _parameter_behind(sent: Request, words: str) -> Quirk | None:
    if sent.cache_up_to is not None and "prompt_cache" in words:
        return Quirk.NO_BREAKPOINTS
    if sent.cap_name == "max_tokens" and "max_tokens" in words and _UNSUPPORTED.search(words):
        return Quirk.NO_MAX_TOKENS
    if sent.temperature is not None and "temperature" in words:
        return Quirk.NO_TEMPERATURE
    if sent.effort == "none" and re.search("effort|none", words):
        return Quirk.NO_TOOLS
    is_about_tools = sent.tools and _TOOLS.search(words)
    if (
        is_about_tools
        and sent.api != "responses"
        and "reasoning" in words
        and "reasoning_content" not in words
    ):
        return Quirk.NO_TOOLS if sent.effort == "none" else Quirk.TOOLS_WITHOUT_REASONING
    if sent.effort and re.search("effort|encrypted content", words):
        return Quirk.NO_EFFORT
    if is_about_tools:
        return Quirk.NO_TOOLS
    if sent.system and _ROLES.search(words):
        return Quirk.NO_SYSTEM_ROLE
    if sent.format and _FORMAT.search(words):
        return Quirk.NO_JSON_SCHEMA if sent.format == "json_schema" else Quirk.NO_JSON_OBJECT
    return None


def is_about_one_prompt(failure: Failure) -> bool:
    """Say whether only this prompt is at fault: one bad schema should not cost later calls theirs."""
    return bool(_ONE_SCHEMA.search(failure.words)) or "must contain the word" in failure.words
