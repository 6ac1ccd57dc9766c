"""Cuts a prompt to fit a persona's model, sends it, and tries again for an answer in the right form."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from bot.agents.output import Form, OutputT
from bot.agents.prompt_parts import PromptPart, compose
from bot.discussion.persona import Persona
from bot.models.call import Answer, Meter, Prompt
from bot.models.client import Models


@dataclass(frozen=True)
class Task:
    """A prompt before it is cut."""

    system: str
    parts: Sequence[str | PromptPart]
    tokens: int
    room: int = sys.maxsize
    """The most characters to send, however many the model takes."""

    def prompt(self, budget: int, form: Form[Any] | None = None) -> Prompt:
        user = compose(self.parts, min(budget, self.room) - len(self.system))
        if form is None:
            return Prompt(self.system, user, self.tokens)
        return Prompt(self.system, user, self.tokens, form.schema, form.name)

    async def send(self, models: Models, to: Persona, meter: Meter, form: Form[Any] | None = None) -> Answer:
        return await models.complete(
            lambda budget: self.prompt(budget, form), meter, provider=to.provider, model=to.model
        )

    async def fill(
        self,
        models: Models,
        to: Persona,
        meter: Meter,
        form: Form[OutputT],
        attempts: int = 1,
        until: Callable[[OutputT], bool] = bool,
    ) -> OutputT | None:
        """Return the first answer that `until` accepts, or else the last: None if that is not in the form."""
        for _ in range(attempts):
            output = form.read((await self.send(models, to, meter, form)).text)
            if output and until(output):
                break
        return output
