"""Where a model is served."""

from dataclasses import dataclass, field

DEFAULT = "default"
"""The name of the provider that OPENAI_BASE_URL, OPENAI_API_KEY and MOOT_MODEL describe."""


@dataclass(frozen=True)
class Provider:
    base_url: str | None = None
    """None is OpenAI's own."""
    api_key: str | None = field(default=None, repr=False)
    key_name: str = "OPENAI_API_KEY"
    """The variable that holds the key, for error messages."""
    model: str | None = None
    """For personas that name none."""
    context_tokens: int | None = None
    temperature: float | None = None
    max_concurrent: int | None = None
