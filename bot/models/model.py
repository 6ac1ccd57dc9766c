"""Retries a call to one model until there is an answer, or a reason why there will be none."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from bot.clock import Clock
from bot.models import quirks
from bot.models.call import Answer, Meter, ModelError, Outage, Prompt
from bot.models.endpoint import Endpoint
from bot.models.failure import PASSING, Cause, Failure
from bot.models.quirks import Quirk
from bot.models.reasoning import is_json_object, starts_mid_thought, without_reasoning
from bot.models.request import Request
from bot.models.response import Response
from bot.models.tool_steps import ToolSteps
from bot.models.window import Window, was_cut
from bot.retry import backoff

REASONING_TOKENS = 4000
RETRIES = {Cause.RATE: 5, Cause.SERVER: 3, Cause.NETWORK: 3}
LONGEST_WAIT = 120
_MOST_SHRINKS = 8
_NEVER_TOO_LONG = 3000
"""Characters, which the smallest context holds."""
_REMEMBER_SECONDS = 60
_DOWN_SECONDS = 30
"""For so long after an outage was seen, one failure shows that it goes on."""
_PROBE = Prompt("Answer in one word.", "Are you there?", 16)


@dataclass
class _Call:
    """What one call has been through so far."""

    quirks: set[Quirk] = field(default_factory=set)
    retries: Counter[Cause] = field(default_factory=Counter)
    too_long: tuple[int, int] | None = None
    """The length and cap of the last prompt that did not fit."""
    at_most: int | None = None
    unexplained: tuple[int, ModelError] | None = None
    """The length of the last prompt that was refused for no known reason, and that refusal."""
    raised_to: int | None = None
    was_blank: bool = False
    has_probed: bool = False


class Model:
    """One model at one endpoint, with the quirks and limits learnt about it so far."""

    def __init__(self, name: str, endpoint: Endpoint, clock: Clock) -> None:
        self.name = name
        self.endpoint = endpoint
        self._clock = clock
        self._quirks = quirks.expected(endpoint.provider, name) | endpoint.quirks
        self._window = Window(endpoint.provider.context_tokens, endpoint.provider.max_tokens)
        self._steps = ToolSteps()
        self._broken: tuple[str, float] | None = None
        self._down_until = 0.0

    @property
    def context_tokens(self) -> int:
        return self._window.tokens

    @property
    def calls_tools(self) -> bool:
        return Quirk.NO_TOOLS not in self._quirks

    def problem(self) -> str | None:
        if self._broken and self._clock.now() < self._broken[1]:
            return self._broken[0]
        return self.endpoint.problem()

    def remember(self, error: ModelError) -> None:
        if error.permanent:
            self._broken = str(error), self._clock.now() + _REMEMBER_SECONDS

    async def ask(self, build: Callable[[int], Prompt], meter: Meter) -> Answer:
        """Return the model's answer, adapting the request and retrying as needed. Raises ModelError."""
        if problem := self.endpoint.problem():
            raise ModelError(problem, permanent=True)
        try:
            answer = await self._ask(build, meter)
        except ModelError as error:
            self.remember(error)
            raise
        self._broken, self._down_until = None, 0.0
        return answer

    async def _ask(self, build: Callable[[int], Prompt], meter: Meter) -> Answer:
        call, provider = _Call(), self.endpoint.provider
        while True:
            known = self._quirks | call.quirks
            extra = call.raised_to or (REASONING_TOKENS if Quirk.REASONS in known else 0)
            prompt = self._window.fit(build, extra, call.at_most)
            cap = self._window.cap(prompt, extra)
            if call.too_long == (len(prompt.text), cap):
                raise self._too_long()
            if call.unexplained and len(prompt.text) >= call.unexplained[0]:
                raise call.unexplained[1]
            sent = self._request(prompt, cap, provider.temperature, known)
            response = await self.endpoint.send(sent, meter)
            if not response.failure:
                self._learn_from_answer(call, prompt, response)
            if prompt.image and response.failure and not self._is_curable(response.failure, sent):
                # A model that cannot see refuses in many ways, and none says anything of its other calls.
                raise ModelError(str(self.endpoint.explain(response.failure, self.name)))
            if response.failure and response.failure.cause is Cause.CONTEXT:
                self._window.learn_context(response.failure, prompt, cap)
                self._shorten(call, prompt, cap)
            elif response.failure:
                await self._recover(call, response.failure, prompt, sent, meter)
            elif not (provider.is_openai or provider.is_azure) and was_cut(prompt, response.tokens.input):
                self._window.shrink(response.tokens.input)
                self._shorten(call, prompt, cap)
            elif response.requests and sent.tools:
                return Answer("", requests=response.requests)
            elif answer := self._answer(call, response, prompt, extra):
                return replace(answer, toolless=bool(prompt.tools) and not sent.tools)

    def _request(self, prompt: Prompt, cap: int, temperature: float | None, known: set[Quirk]) -> Request:
        name = self.endpoint.provider.deployment or self.name
        return quirks.request(name, prompt, cap, temperature, known, self._steps)

    def _learn_from_answer(self, call: _Call, prompt: Prompt, response: Response) -> None:
        self._steps.keep(prompt, response.output)
        # Only now is it known that the other API was at fault, and not the key or the address.
        self._quirks |= call.quirks & {Quirk.NO_RESPONSES}
        if self.endpoint.provider.is_azure:
            # A deployment can have any name, and an answer says which model it is.
            self._quirks |= quirks.of_model(self.endpoint.provider, response.model)

    def _is_curable(self, failure: Failure, sent: Request) -> bool:
        return failure.cause is Cause.RATE or quirks.quirk_behind(sent, failure) is not None

    def _shorten(self, call: _Call, prompt: Prompt, cap: int) -> None:
        call.retries[Cause.CONTEXT] += 1
        if call.retries[Cause.CONTEXT] > _MOST_SHRINKS:
            raise self._too_long()
        call.too_long = len(prompt.text), cap
        # The window may have been right already, and this text denser in tokens than most.
        call.at_most = int(len(prompt.text) * 0.75)

    def _too_long(self) -> ModelError:
        return ModelError(
            f"The prompt does not fit the context of {self.name} (about {self._window.tokens:,} tokens), "
            "even when shortened. Shorten the topic, or use a model or server with a larger context."
        )

    async def _recover(
        self, call: _Call, failure: Failure, prompt: Prompt, sent: Request, meter: Meter
    ) -> None:
        """Returns when another try is worth making."""
        if self._window.learn_cap(failure, sent.cap):
            return
        if quirk := quirks.quirk_behind(sent, failure):
            is_once = quirk in (Quirk.NO_RESPONSES, Quirk.NO_TOOL_STEPS) or quirks.is_about_one_prompt(
                failure
            )
            (call.quirks if is_once else self._quirks).add(quirk)
            if quirk is Quirk.TOOLS_WITHOUT_REASONING and self.endpoint.provider.is_azure:
                # Only OpenAI's models object to that.
                self._quirks.add(Quirk.RESPONSES)
            return
        tries = call.retries[failure.cause]
        error, is_down = self.endpoint.explain(failure, self.name), self._clock.now() < self._down_until
        if failure.cause not in PASSING or call.has_probed:
            if not (failure.may_be_about_length and len(prompt.text) > _NEVER_TOO_LONG):
                raise error
            # It is a guess, so it teaches later calls nothing.
            call.unexplained, call.at_most = (len(prompt.text), error), len(prompt.text) // 2
            return
        if is_down or tries >= RETRIES[failure.cause] or (failure.retry_after or 0) > LONGEST_WAIT:
            if is_down or failure.cause is Cause.RATE or not await self._answers_at_all(meter):
                self._down_until = self._clock.now() + _DOWN_SECONDS
                raise Outage(str(error), failure.retry_after or 0)
            # It may have come back just now.
            call.has_probed = True
            return
        call.retries[failure.cause] += 1
        # The jitter keeps the calls of a round from all coming back in the same instant.
        await self._clock.sleep(failure.retry_after or backoff(tries) * random.uniform(0.5, 1))

    async def _answers_at_all(self, meter: Meter) -> bool:
        """Tell an outage from a server that fails on one prompt, which no wait would mend."""
        probe = self._request(_PROBE, _PROBE.max_tokens, None, self._quirks)
        failure = (await self.endpoint.send(probe, meter)).failure
        return failure is None or failure.cause not in PASSING

    def _answer(self, call: _Call, response: Response, prompt: Prompt, extra: int) -> Answer | None:
        """None when another try is worth making."""
        if response.declined:
            raise ModelError(f"{self.name} declined to answer. Reword the topic, or use another model.")
        text = without_reasoning(response.content)
        reasoned = (
            bool(response.reasoning.strip() or response.tokens.reasoning) or text != response.content.strip()
        )
        if starts_mid_thought(response.content):
            self._quirks.add(Quirk.STARTS_MID_THOUGHT)
        elif response.truncated and not reasoned and Quirk.STARTS_MID_THOUGHT in self._quirks:
            text = text if text.startswith(("{", "```")) else ""
        if prompt.schema and not (text or response.truncated) and response.reasoning.strip():
            # A server that holds the reasoning to the schema has put the answer there.
            text = response.reasoning.strip() if is_json_object(response.reasoning) else ""
            call.quirks.add(Quirk.NO_JSON_SCHEMA)
        # Reasoning may have used up the cap though no sign of it shows.
        spent_cap = response.truncated and (not text or reasoned or Quirk.NEVER_REASONS not in self._quirks)
        if reasoned or (spent_cap and not text):
            self._quirks.add(Quirk.REASONS)
        raised = extra * 4 or REASONING_TOKENS
        has_room = self._window.cap(prompt, raised) > self._window.cap(prompt, extra)
        if spent_cap and call.raised_to is None and (has_room or not text):
            call.raised_to = raised
            return None
        if text:
            return Answer(text, response.truncated)
        if spent_cap:
            raise ModelError(
                f"{self.name} spent its whole token limit on reasoning, twice. Use a model that reasons less."
            )
        if call.was_blank:
            raise ModelError(f"{self.name} gave an empty answer, twice. Try again, or use another model.")
        call.was_blank = True
        return None
