"""One question, put to one call, to a vote and to a debate."""

import asyncio
import hashlib
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

from bot.agents.poll import poll
from bot.asking import answers
from bot.config.config import Limits
from bot.debates import starts
from bot.discussion.asking.collecting import invite
from bot.discussion.persona import Persona
from bot.discussion.report import full_report
from bot.discussion.spec import Person, Spec
from bot.discussion.state import State
from bot.discussion.stored import Stored
from bot.discussion.usage import Usage
from bot.engine.runtime import Runtime
from bot.evaluation.questions import Case
from bot.eventlog.transaction import Transaction
from bot.models.call import Meter, ModelError
from bot.models.provider import DEFAULT
from bot.slack.render.requests import OPINION_PROMPTS


class Arm(Stored):
    """The answer that one way of asking gave, and what it used."""

    answer: str | None
    usage: Usage


class Trial(Stored):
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
    ask_people: bool = False
    """The facts are dealt to scripted people, and reach the debate as their private answers."""

    def key(self, question: Case) -> str:
        """The same for a question only under the same panel, models and dealing."""
        models = [self.runtime.models.name(*model) for model in self.spec.models]
        providers = (self.runtime.config.providers[name or DEFAULT] for name, _ in self.spec.models)
        models += [
            str(set_) for one in providers for set_ in (one.base_url, one.temperature) if set_ is not None
        ]
        spec = self.spec.model_dump_json(exclude={"round_timeout"}, exclude_defaults=True)
        return hashlib.sha256(
            f"{spec}{models}{'people' if self.ask_people else self.deal}{question.content}".encode()
        ).hexdigest()

    async def put(self, question: Case) -> Trial:
        """A debate without a verdict has given no answer. If a server is down, the vote raises too."""
        facts = question.facts if self.deal else ()
        panel = _dealt(self.spec.panelists, facts, question.text)
        state = await self._debate(question, self.spec.panelists if self.ask_people else panel)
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
        hands = _hands(question.facts, len(panel), question.text) if self.ask_people else []
        people = {Person(id=f"P{n}", name=f"Person {n}"): hand for n, hand in enumerate(hands, 1) if hand}
        spec = spec.model_copy(update={"ask": tuple(person.id for person in people)})

        def create(tx: Transaction, *, owner: str | None) -> State:
            state = starts.create(tx, request, spec, runtime.config, owner)
            if people:
                _have_answer(tx, state, people, runtime.config.limits)
            return state

        state = await runtime.launch(create, served=False)
        async with aclosing(runtime.follow(state.id)) as states:
            return [now async for now in states][-1]

    async def _poll(self, question: Case, voters: Sequence[Persona]) -> tuple[tuple[str | None, ...], Arm]:
        meter, asked = Meter(), (question.text, question.options, question.context)
        try:
            async with asyncio.TaskGroup() as tasks:
                calls = [tasks.create_task(poll(self.runtime.models, v, *asked, meter)) for v in voters]
        except* ModelError as errors:
            error = errors.exceptions[0]
        else:
            votes = tuple(call.result() for call in calls)
            return votes, Arm(answer=plurality(votes), usage=meter.usage)
        # Before Python 3.11.4, what is raised inside `except*` is put in a group again.
        raise error


def plurality(votes: Iterable[str | None]) -> str | None:
    """A tie goes to the option that was backed first, which is as good as a coin."""
    return next((option for option, _ in Counter(filter(None, votes)).most_common()), None)


def _dealt(panel: Sequence[Persona], facts: Sequence[str], seed: str) -> tuple[Persona, ...]:
    return tuple(map(_told, panel, _hands(facts, len(panel), seed)))


def _hands(facts: Sequence[str], seats: int, seed: str) -> list[Sequence[str]]:
    """Deal round the table, from a seat that differs by question."""
    first = random.Random(seed).randrange(seats)
    return [facts[(seat - first) % seats :: seats] for seat in range(seats)]


def _have_answer(
    tx: Transaction, state: State, people: Mapping[Person, Sequence[str]], limits: Limits
) -> None:
    """Each person fills in the form with what they know, and chooses nothing."""
    opened = invite("opinion", dict.fromkeys(person.id for person in people), tx.now, tx.now)
    tx.append(state, opened)
    number = state.seq
    for person, facts in people.items():
        request = answers.Request.of(tx, state.id, number)
        answers.submit(tx, request, person, {OPINION_PROMPTS[-1]: "\n".join(facts)}, (), limits)


def _told(persona: Persona, facts: Iterable[str]) -> Persona:
    return persona.model_copy(update={"briefing": "\n".join(filter(None, (persona.briefing, *facts)))})
