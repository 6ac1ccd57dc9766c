"""One request to a model, and its body for chat completions or for OpenAI's Responses API."""

from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any, Literal

from bot.models.call import ToolSpec
from bot.models.tool_steps import Item
from bot.models.window import estimate

Api = Literal["chat/completions", "responses"]

IMAGE_TOKENS = 1500
"""A guess, for a server that reports no usage."""
_LEAST_OUTPUT_TOKENS = 16
"""The Responses API refuses a lower cap."""


@dataclass(frozen=True)
class Request:
    """What is sent, whichever API carries it."""

    api: Api
    model: str
    system: str
    user: str
    cap: int
    cap_name: str
    image: str | None = None
    temperature: float | None = None
    effort: str | None = None
    tools: tuple[ToolSpec, ...] = ()
    format: Literal["json_schema", "json_object"] | None = None
    schema: dict[str, Any] | None = None
    schema_name: str = ""
    cache_up_to: int | None = None
    """The characters of `user` to cache. With 0 nothing is, and None leaves it to the server."""
    steps: tuple[Item, ...] = ()
    """The model's earlier reasoning and tool calls in this turn, with their results."""

    @property
    def estimated_tokens(self) -> int:
        texts = (self.system, self.user, *(item.get("output", "") for item in self.steps))
        return sum(map(estimate, texts)) + IMAGE_TOKENS * bool(self.image)

    def body(self) -> dict[str, Any]:
        own = self._responses() if self.api == "responses" else self._chat()
        # Some gateways stream unless they are told not to.
        body = {"model": self.model, **own, "stream": False, self.cap_name: self.cap} | self._cache()
        if self.api == "responses":
            body[self.cap_name] = max(self.cap, _LEAST_OUTPUT_TOKENS)
        return body if self.temperature is None else body | {"temperature": self.temperature}

    def _chat(self) -> dict[str, Any]:
        picture = {"type": "image_url", "image_url": {"url": self.image}}
        body: dict[str, Any] = {"messages": self._messages("text", picture)}
        if self.effort:
            body["reasoning_effort"] = self.effort
        if self.tools:
            body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in self.tools]
        if self.format:
            body["response_format"] = {"type": self.format}
        if self.format == "json_schema":
            body["response_format"]["json_schema"] = self._named_schema()
        return body

    def _responses(self) -> dict[str, Any]:
        picture = {"type": "input_image", "image_url": self.image, "detail": "auto"}
        # Left to itself, OpenAI keeps the prompt and the answer for 30 days.
        body: dict[str, Any] = {
            "input": [*self._messages("input_text", picture), *self.steps],
            "store": False,
        }
        if self.effort:
            body["reasoning"] = {"effort": self.effort}
        if self.tools:
            # Strict mode would make every optional argument a required one.
            body["tools"] = [{"type": "function", **asdict(tool), "strict": False} for tool in self.tools]
        if self.tools and self.effort:
            body["include"] = ["reasoning.encrypted_content"]
        if self.format:
            named = self._named_schema() if self.format == "json_schema" else {}
            body["text"] = {"format": {"type": self.format, **named}}
        return body

    def _messages(self, text_type: str, picture: dict[str, Any]) -> list[dict[str, Any]]:
        shared, own = self.user[: self.cache_up_to or 0], self.user[self.cache_up_to or 0 :]
        parts = [
            shared and {"type": text_type, "text": shared, "prompt_cache_breakpoint": {"mode": "explicit"}},
            own and {"type": text_type, "text": own},
            self.image and picture,
        ]
        user = {"role": "user", "content": list(filter(None, parts)) if shared or self.image else own}
        return [{"role": "system", "content": self.system}, user] if self.system else [user]

    def _named_schema(self) -> dict[str, Any]:
        return {"name": self.schema_name, "strict": True, "schema": self.schema}

    def _cache(self) -> dict[str, Any]:
        """The implicit breakpoint would pay extra to cache each whole prompt, which no other call repeats."""
        if self.cache_up_to is None:
            return {}
        options: dict[str, Any] = {"prompt_cache_options": {"mode": "explicit"}}
        if self.cache_up_to:
            # Calls with one key are sent to the same cache.
            shared = self.system + self.user[: self.cache_up_to]
            options["prompt_cache_key"] = sha256(shared.encode(errors="replace")).hexdigest()[:32]
        return options
