"""Making one call for a run, and what its outcome does to the run."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.agents.chain import reply
from bot.agents.chat import summarise
from bot.agents.hooks import HookError
from bot.agents.judge import rule
from bot.agents.manager import pick
from bot.agents.shaping import shaped
from bot.agents.transcript import with_unread
from bot.agents.triage import is_substantial
from bot.clock import Clock
from bot.discussion import events as e
from bot.discussion.durations import spoken
from bot.discussion.harvest import judged
from bot.discussion.patterns.review import review_verdict
from bot.discussion.state import Call, State
from bot.discussion.steps import abandon
from bot.discussion.verdict import Verdict
from bot.models.call import Meter, ModelError
from bot.models.client import Models
from bot.runtime import using
from bot.runtime.change import Change
from bot.tools.kit import Kit

logger = logging.getLogger(__name__)

JUDGE_SECONDS = 300
"""At least: a verdict is several turns long, and without it the whole debate is wasted."""

Answer = list[e.Event] | Verdict | e.Summarised


class TimedOut(ModelError):
    pass


@dataclass
class Attempt:
    call: Call
    model: str
    """Or the tool's name."""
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
        if isinstance(outcome, list):
            return outcome
        if not isinstance(outcome, ModelError):
            return judged(state, call, outcome)
        match call.kind:
            case "judge":
                return judged(state, call, str(outcome))
            case "tool":
                return [using.too_slow(state, call)]
            case "pick" if state.spec.rules.function:
                return [e.Ended(type="failed", error=f"No speaker was picked. {outcome}")]
            case "turn" if isinstance(outcome, HookError):
                return [e.TurnSkipped(call=call.id, why="hook", detail=str(outcome))]
            case "turn" if isinstance(outcome, TimedOut):
                return [e.TurnSkipped(call=call.id, why="timeout", detail=str(outcome))]
            case "turn":
                return [
                    e.TurnSkipped(
                        call=call.id, why="unusable" if outcome.permanent else "error", detail=str(outcome)
                    )
                ]
        return [abandon(call)]


async def make(
    attempt: Attempt, state: State, history: Sequence[State], models: Models, kit: Kit, clock: Clock
) -> None:
    """Sets the attempt's outcome."""
    call, seconds = attempt.call, state.spec.round_timeout
    if call.kind in ("judge", "tool"):
        seconds = using.seconds_for(state, call) if call.use else max(seconds, JUDGE_SECONDS)
    limit, timer = asyncio.timeout(None), asyncio.create_task(clock.sleep(seconds))

    def expire(_: object) -> None:
        if not is_over:
            limit.reschedule(0)

    is_over = False
    timer.add_done_callback(expire)
    try:
        async with limit:
            attempt.outcome = await _guarded(attempt, state, history, models, kit)
    except TimeoutError:
        attempt.outcome = TimedOut(
            f"No answer came within {spoken(seconds)}. Allow more with `--round-timeout`."
        )
    finally:
        is_over = True
        timer.cancel()


async def _guarded(
    attempt: Attempt, state: State, history: Sequence[State], models: Models, kit: Kit
) -> Answer | ModelError:
    try:
        return await _ask(attempt, state, history, models, kit)
    except ModelError as error:
        logger.warning("Run %s: %s got no answer. %s", state.id, attempt.call.speaker.id, error)
        return error
    except Exception:
        logger.exception("Run %s: the call for %s failed.", state.id, attempt.call.speaker.id)
        return ModelError("Moot hit an error of its own. Its log has the details.")


async def _ask(attempt: Attempt, state: State, history: Sequence[State], models: Models, kit: Kit) -> Answer:
    call = attempt.call
    given = (models, state, call, history, attempt.meter)
    match call.kind:
        case "turn":
            return await reply(kit, *given)
        case "pick":
            return [await pick(kit, *given)]
        case "tool":
            return [await using.use_tool(kit, state, call, attempt.meter)]
        case "triage":
            return [e.Triaged(call=call.id, substantial=await is_substantial(*given))]
        case "judge" if state.spec.rules.chat:
            return await summarise(*given)
        case "judge" if state.spec.asking:
            return await shaped(models, state, call, await rule(*given), attempt.meter)
        case "judge" if state.spec.pattern == "review":
            return review_verdict(state)
        case "judge":
            small = models.is_small(call.speaker.provider, call.speaker.model)
            return with_unread(await rule(*given), state, history, small=small)
