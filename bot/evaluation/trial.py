"""One question, put to one call, to a vote and to a debate."""

import asyncio
import hashlib
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from typing import Any

from bot.agents.poll import poll
from bot.debates import starts
from bot.discussion.persona import Persona
from bot.discussion.record import Record
from bot.discussion.report import full_report
from bot.discussion.spec import Spec
from bot.discussion.state import State
from bot.discussion.usage import Usage
from bot.engine.runtime import Runtime
from bot.evaluation.questions import Case
from bot.models.call import Meter, ModelError
from bot.models.provider import DEFAULT


class Arm(Record):
    """The answer that one way of asking gave, and what it used."""

    answer: str | None
    usage: Usage


class Trial(Record):
    """The outcome of one question under each way of asking."""

    key: str
    question: Case
    one_call: Arm
    vote: Arm
    debate: Arm
    votes: tuple[str | None, ...]
    ballots: dict[str, tuple[str, str]]
    """Each panelist's first and last."""
    run: dict[str, Any]


@dataclass(frozen=True)
class Bench:
    """Puts questions to one panel."""

    runtime: Runtime
    spec: Spec
    """Its topic and options are each question's."""
    deal: bool

    def key(self, question: Case) -> str:
        """The same for a question only under the same panel, models and dealing."""
        models = [self.runtime.models.name(*model) for model in self.spec.models]
        providers = (self.runtime.config.providers[name or DEFAULT] for name, _ in self.spec.models)
        models += [
            str(set_) for one in providers for set_ in (one.base_url, one.temperature) if set_ is not None
        ]
        spec = self.spec.model_dump_json(exclude={"round_timeout"}, exclude_defaults=True)
        return hashlib.sha256(f"{spec}{models}{self.deal}{question.content}".encode()).hexdigest()

    async def put(self, question: Case) -> Trial:
        """A debate without a verdict has given no answer. If a server is down, the vote raises too."""
        facts = question.facts if self.deal else ()
        panel = _dealt(self.spec.panelists, facts, question.text)
        state = await self._debate(question, panel)
        # A single call is the rival of pooling what people know, so it is told all of it.
        known = dict.fromkeys(filter(None, (*(p.briefing for p in self.spec.panelists), *facts)))
        alone = _told(self.spec.judge, known)
        _, one_call = await self._poll(question, [alone])
        votes, vote = await self._poll(
            question, list(islice(cycle(panel), max(state.usage.calls, len(panel))))
        )
        cast = {
            p.id: [t.ballot for t in state.turns if t.ballot and t.call.speaker.id == p.id] for p in panel
        }
        decision = state.current_verdict.verdict.decision if state.current_verdict else None
        return Trial(
            key=self.key(question),
            question=question,
            one_call=one_call,
            vote=vote,
            debate=Arm(answer=decision if decision in question.options else None, usage=state.usage),
            votes=votes,
            ballots={name: (ballots[0], ballots[-1]) for name, ballots in cast.items() if ballots},
            run=full_report(state),
        )

    async def _debate(self, question: Case, panel: tuple[Persona, ...]) -> State:
        runtime, request = self.runtime, starts.Request(question.text, context=question.context)
        own = {"topic": question.text, "options": question.options, "panelists": panel}
        spec = self.spec.model_copy(update=own)
        create = partial(starts.create, request=request, spec=spec, config=runtime.config)
        state = await runtime.launch(create, served=False)
        async with aclosing(runtime.follow(state.id)) as states:
            return [now async for now in states][-1]

    async def _poll(self, question: Case, voters: Sequence[Persona]) -> tuple[tuple[str | None, ...], Arm]:
        meter, asked = Meter(), (question.text, question.options, question.context)
        try:
            async with asyncio.TaskGroup() as tasks:
                calls = [tasks.create_task(poll(self.runtime.models, v, *asked, meter)) for v in voters]
        except* ModelError as errors:
            raise errors.exceptions[0] from None
        votes = tuple(call.result() for call in calls)
        return votes, Arm(answer=plurality(votes), usage=meter.usage)


def plurality(votes: Iterable[str | None]) -> str | None:
    """A tie goes to the option that was backed first, which is as good as a coin."""
    return next((option for option, _ in Counter(filter(None, votes)).most_common()), None)


def _dealt(panel: Sequence[Persona], facts: Sequence[str], seed: str) -> tuple[Persona, ...]:
    """Round the table, from a seat that differs by question."""
    first, seats = random.Random(seed).randrange(len(panel)), len(panel)
    return tuple(_told(persona, facts[(seat - first) % seats :: seats]) for seat, persona in enumerate(panel))


def _told(persona: Persona, facts: Iterable[str]) -> Persona:
    return persona.model_copy(update={"briefing": "\n".join(filter(None, (persona.briefing, *facts)))})
