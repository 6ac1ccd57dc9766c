"""The settings of a model server."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import unquote, urlsplit

DEFAULT = "default"
"""The name of the provider that OPENAI_BASE_URL, OPENAI_API_KEY and MOOT_MODEL describe."""

DEFAULT_MODEL = "gpt-6-luna"
"""The cheapest of OpenAI's current generation: turns are short, and a debate makes many of them."""

OPENAI_URL = "https://api.openai.com/v1"

_OPENAI_REGION = re.compile(r"https://\w+\.api\.openai\.com/")
_AZURE_HOST = re.compile(r"https://[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)[:/]")
DEPLOYMENT = re.compile(r"/openai/deployments/([^/?#]+)")
"""In Azure's dated addresses. Its others end in `/openai/v1`, and take the deployment as the model."""


@dataclass(frozen=True)
class Provider:
    """The address, key and limits of an OpenAI-compatible server."""

    base_url: str | None = None
    """None is OpenAI's own."""
    api_key: str | None = field(default=None, repr=False)
    key_name: str = "OPENAI_API_KEY"
    """The variable that holds the key, for error messages."""
    model: str | None = None
    """For personas that name none."""
    context_tokens: int | None = None
    max_tokens: int | None = None
    """A cap on each answer."""
    temperature: float | None = None
    max_concurrent: int | None = None

    @property
    def url(self) -> str:
        return (self.base_url or "").strip() or OPENAI_URL

    @property
    def key(self) -> str:
        return (self.api_key or "").strip()

    @property
    def is_openai(self) -> bool:
        return f"{self.url}/".startswith(f"{OPENAI_URL}/") or bool(_OPENAI_REGION.match(self.url))

    @property
    def is_azure(self) -> bool:
        return bool(self.deployment or _AZURE_HOST.match(self.url))

    @property
    def deployment(self) -> str | None:
        found = DEPLOYMENT.search(self.url)
        return unquote(found[1]) if found else None

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    def problem(self) -> str | None:
        """Say why no call could succeed, and the fix."""
        if not _is_web_url(self.url):
            return (
                "The model server's address is not a URL. Set OPENAI_BASE_URL (or the provider's base_url) "
                "to one like http://localhost:11434/v1."
            )
        if self.is_openai and not self.key:
            return (
                f"No model is set up. Set {self.key_name} to an OpenAI key, or OPENAI_BASE_URL to another "
                "server, or MOOT_MODEL=local for the built-in model."
            )
        if not (self.key.isascii() and self.key.isprintable()):
            return f"{self.key_name} holds characters that no key has. Copy the key again."
        return None


@lru_cache
def _is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
