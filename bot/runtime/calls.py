"""Making one model call for a run, and what its outcome does to the run."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.agents.judge import rule
from bot.agents.triage import is_substantial
from bot.agents.turn import take_turn
from bot.clock import Clock
from bot.discussion import events as e
from bot.discussion.durations import spoken
from bot.discussion.harvest import judged
from bot.discussion.state import Call, State
from bot.discussion.verdict import Verdict
from bot.models.call import Meter, ModelError
from bot.models.client import Models
from bot.runtime.change import Change

logger = logging.getLogger(__name__)

JUDGE_SECONDS = 300
"""At least: a verdict is several turns long, and without it the whole debate is wasted."""

Answer = e.TurnCompleted | Verdict | bool


class TimedOut(ModelError):
    pass


@dataclass
class Attempt:
    call: Call
    model: str
    began: float
    meter: Meter = field(default_factory=Meter)
    outcome: Answer | ModelError | None = None
    """None if it was broken off."""

    def record(self, change: Change, state: State) -> None:
        """Billed whatever became of it; heeded only if the run still waits for it."""
        change.bill(state, self.call, self.model, change.now - self.began, self.meter.usage)
        if self.outcome is not None and self.call.id in state.calls:
            change.append(state, *self._events(state, self.outcome))

    def _events(self, state: State, outcome: Answer | ModelError) -> list[e.Event]:
        call = self.call
        match outcome:
            case e.TurnCompleted():
                return [outcome]
            case Verdict():
                return judged(state, call, outcome)
            case bool():
                return [e.Triaged(call=call.id, substantial=outcome)]
        if call.kind == "judge":
            return judged(state, call, str(outcome))
        if call.kind == "triage":
            return [e.Triaged(call=call.id, substantial=False)]
        if isinstance(outcome, TimedOut):
            return [e.TurnSkipped(call=call.id, why="timeout", detail=str(outcome))]
        return [
            e.TurnSkipped(call=call.id, why="unusable" if outcome.permanent else "error", detail=str(outcome))
        ]


async def make(
    attempt: Attempt, state: State, history: Sequence[State], models: Models, clock: Clock
) -> None:
    """Sets the attempt's outcome."""
    seconds = state.spec.round_timeout
    if attempt.call.kind == "judge":
        seconds = max(seconds, JUDGE_SECONDS)
    asking = asyncio.create_task(_ask(attempt, state, history, models))
    timer = asyncio.create_task(clock.sleep(seconds))
    try:
        await asyncio.wait([asking, timer], return_when=asyncio.FIRST_COMPLETED)
        late = f"No answer came within {spoken(seconds)}. Allow more with `--round-timeout`."
        attempt.outcome = asking.result() if asking.done() else TimedOut(late)
    finally:
        timer.cancel()
        if asking.cancel():
            # The meter is final only once the call has unwound.
            await asyncio.wait([asking])


async def _ask(
    attempt: Attempt, state: State, history: Sequence[State], models: Models
) -> Answer | ModelError:
    given = (models, state, attempt.call, history, attempt.meter)
    try:
        match attempt.call.kind:
            case "turn":
                return await take_turn(*given)
            case "judge":
                return await rule(*given)
            case "triage":
                return await is_substantial(*given)
    except ModelError as error:
        logger.warning("Run %s: %s got no answer. %s", state.id, attempt.call.speaker.id, error)
        return error
    except Exception:
        logger.exception("Run %s: the call for %s failed.", state.id, attempt.call.speaker.id)
        return ModelError("Moot hit an error of its own. Its log has the details.")
