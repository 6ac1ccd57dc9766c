"""Classifies a failed request, and says what a person can do about it."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from bot.models.call import ModelError
from bot.models.provider import Provider


class Cause(Enum):
    """The kinds of failure, which decide whether a request is tried again."""

    KEY = auto()
    CREDIT = auto()
    MODEL = auto()
    ADDRESS = auto()
    CONTEXT = auto()
    RATE = auto()
    SERVER = auto()
    NETWORK = auto()
    REQUEST = auto()


_PERMANENT = {Cause.KEY, Cause.CREDIT, Cause.MODEL, Cause.ADDRESS}
PASSING = {Cause.RATE, Cause.SERVER, Cause.NETWORK}

_CREDIT = re.compile(
    r"insufficient[_ ](quota|credits?|balance|funds)|credit balance|billing_(hard_limit|not_active)"
    r"|(available|any) credits|(credit|spending) limit|specified (workspace )?api usage limits"
    r"|credits are depleted|spending cap"
    r"|out of credits?|no credits?|\A1113\b|arrearage|(余额|餘額|额度|配额)不足|欠费|请充值|残高が?不足"
)
_QUOTA = re.compile(r"exceeded your current quota")
_KEY = re.compile(r"(invalid|incorrect)[_ ](x-)?api[_ -]key|api[_ ]key[_ ](not valid|invalid|expired)")
_MODEL = re.compile(
    r"model_(not_found|decommissioned)|(unknown|invalid|no such) model|not a valid model|access to model"
    r"|no endpoints found for|deploymentnotfound"
    r"|\bmodel:? (\S+ )?(is |was |has been |does )?(not found|not exist|decommissioned|deprecated|retired)"
)
_MODERATION = re.compile(
    r"moderation|flagged|content[_ ](filter|policy|management)|policy_violation|bio_policy"
)
_ADDRESS = re.compile(
    r"\w++://[^\s'\")]++|\b\d{1,3}(?:\.\d{1,3}){3}(?::\d++)?+|\[[\da-f:]++\](?::\d++)?+"
    r"|\b(?:localhost|[\w-]++(?:\.[\w-]++)++):\d{2,5}\b|\b[\w.-]+\.(?:internal|local|corp|lan|svc)\b"
)
_CONTEXT = re.compile(
    r"context[_ ](length|size|window|limit)|(prompt|input) is too long|too many (input )?tokens(?! per|,)"
    r"|input token count|reduce the length|maximum (prompt|model) length|`inputs` tokens"
)


@dataclass(frozen=True)
class Failure:
    """A request that failed, as the server or the network reported it."""

    status: int | None
    """None when no response came."""
    message: str
    code: str = ""
    """The error's code, type and parameter, as far as the server gave them."""
    retry_after: float | None = None
    billed: bool = False
    """The server may have done the work."""

    @cached_property
    def words(self) -> str:
        return f"{self.code} {self.message}".lower()

    @cached_property
    def cause(self) -> Cause:
        """Classify the failure. Servers disagree about statuses, so their words are read first."""
        if self.status is None:
            return Cause.NETWORK
        # Gemini words a per-minute limit as OpenAI words an empty account, but says when to retry.
        spent = _QUOTA.search(self.words) and self.retry_after is None and "retry" not in self.words
        if self.status == 402 or spent or _CREDIT.search(self.words):
            return Cause.CREDIT
        if self.status == 401 or _KEY.search(self.words):
            return Cause.KEY
        if _MODEL.search(self.words) or (self.status in (404, 410) and "model" in self.words):
            return Cause.MODEL
        # A request that is over the per-minute token limit by itself gets a 429, and no wait will help it.
        too_large = self.status == 413 or "request too large" in self.words
        if too_large or (self.status != 429 and _CONTEXT.search(self.words)):
            return Cause.CONTEXT
        if self.status == 403:
            return Cause.REQUEST if _MODERATION.search(self.words) else Cause.KEY
        if self.status in (404, 405):
            return Cause.ADDRESS
        if self.status == 429:
            return Cause.RATE
        return Cause.SERVER if self.status in (408, 409) or self.status >= 500 else Cause.REQUEST

    @property
    def may_be_about_length(self) -> bool:
        """Tell whether a shorter prompt is worth a try. Servers have many words for one that is too long."""
        return self.cause in (Cause.REQUEST, Cause.SERVER) and not _MODERATION.search(self.words)

    def error(self, provider: Provider, model: str) -> ModelError:
        """Say the cause and the fix. A channel may read it, so it holds no key and no address."""
        host = "OpenAI" if provider.is_openai else "Azure" if provider.is_azure else "the model server"
        key = provider.key_name
        address = "OPENAI_BASE_URL (or the provider's base_url)"
        choose = "Set MOOT_MODEL (or the persona's model) to"
        refused = "refused the API key" if provider.key else "wants an API key"
        what, fix = {
            Cause.KEY: (f"{host} {refused}", f"Set {key} to a valid key that may use {model}."),
            Cause.CREDIT: (f"The account at {host} has no credit", f"Add credit, or change {key}."),
            Cause.MODEL: (f"{host} does not serve the model {model}", f"{choose} one that it does."),
            Cause.ADDRESS: (f"{host} has no chat API there", f"Check {address}: most end in /v1."),
            Cause.CONTEXT: (f"The prompt does not fit {model}", f"{choose} one with a larger context."),
            Cause.RATE: (
                f"{host} is rate limiting calls to {model}",
                "Try again later, or set max_concurrent for the provider.",
            ),
            Cause.SERVER: (f"{host} failed to run {model}", "Try again later."),
            Cause.NETWORK: (f"No answer came from {host}", f"Check that it is up, and check {address}."),
            Cause.REQUEST: (f"{host} refused the request to {model}", "Reword it, or use another model."),
        }[self.cause]
        text = f"{what[0].upper()}{what[1:]} ({self._quoted(provider)}). {fix}"
        return ModelError(text, self.cause in _PERMANENT, passing=self.cause in PASSING)

    def _quoted(self, provider: Provider) -> str:
        # Servers echo a bad key, whole or with its middle starred out, and this text is shown in Slack.
        if self.cause is Cause.KEY and (self.status == 401 or _KEY.search(self.words)):
            return f"HTTP {self.status}"
        key = provider.key
        text = self.message.replace(key, "[key]") if len(key) > 3 else self.message
        text = re.sub(r"\bsk-[\w*.-]+|[\w-]*\*{3,}[\w-]*", "[key]", text[:1000])
        text = _ADDRESS.sub("[address]", text)
        # A host with no dot, such as `ollama`, is an ordinary word unless a port follows.
        host = re.escape(provider.host) + ("" if "." in provider.host else r":\d++")
        text = re.sub(rf"\b{host}", "[address]", text, flags=re.IGNORECASE)
        text = " ".join(text.split()).rstrip(".")
        text = text if len(text) <= 240 else text[:240] + "…"
        return ": ".join(filter(None, [f"HTTP {self.status}" if self.status else "", text]))
