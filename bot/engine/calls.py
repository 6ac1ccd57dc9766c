"""Makes one model or tool call for a run, and turns its outcome into events."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field

from bot.agents.blockers import read_update
from bot.agents.chain import reply_chain
from bot.agents.chat import summarise
from bot.agents.hooks import HookError
from bot.agents.judge import call_judge, judge_review
from bot.agents.judge_form import asks_brief
from bot.agents.loop_payload import with_loop_payload
from bot.agents.manager import pick
from bot.agents.reading import first_reading
from bot.agents.sharing import terms_of
from bot.agents.sift import sift
from bot.agents.stance import read_stance
from bot.agents.triage import triage
from bot.agents.turn_lookups import WantedLookups
from bot.agents.turn_tools import argument_problem
from bot.debates.followups import unless_unchanged
from bot.debates.sources import add_sources
from bot.discussion import events as e
from bot.discussion import unread
from bot.discussion.blockers import updates
from bot.discussion.blockers.events import UpdateRead
from bot.discussion.budget import run_cap
from bot.discussion.events import ToolFinished
from bot.discussion.facts.search import channel_search
from bot.discussion.facts.sifting import by_words
from bot.discussion.outage import retry_time, waits_for_model
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.discussion.talk.repeats import is_repeat
from bot.discussion.talk.waits import abandon
from bot.discussion.verdicts.harvest import judged
from bot.discussion.verdicts.verdict import Verdict
from bot.engine import lookups
from bot.engine.host import Host
from bot.eventlog.transaction import Transaction
from bot.models.call import Meter, ModelError, Outage
from bot.sources.reader import Purpose
from bot.text.durations import spoken
from bot.text.masking import mask
from bot.text.sentences import clip
from bot.tools.functions import described
from bot.tools.registry import ToolRegistry
from bot.tools.tool import CONVENE, MAX_RESULT, SECONDS, ToolContext, ToolError
from storage import decisions
from storage.errors import Unavailable

logger = logging.getLogger(__name__)

JUDGE_SECONDS = 300
"""At least: a verdict is several turns long, and without it the whole debate is wasted."""

Answer = list[e.Event] | Verdict | e.Summarised


class TimedOut(ModelError):
    """A call took longer than its limit."""


@dataclass
class Attempt:
    """One try at a call: what it has used, and its outcome once there is one."""

    call: Call
    model: str
    """Or the tool's name."""
    began: float
    seq: int
    """The run's last event when it began."""
    meter: Meter = field(default_factory=Meter)
    outcome: Answer | ModelError | None = None
    """None if it was broken off."""
    retry_at: float = 0
    """Set if the call has to wait before it is made again."""

    def store(self, tx: Transaction, state: State) -> None:
        """Bill the call whatever became of it, and append its outcome if the run still waits for it."""
        tx.bill(state, self.call, self.model, tx.now - self.began, self.meter.usage)
        call, outcome = self.call, self.outcome
        if outcome is None or call.id not in state.calls:
            return None
        if (
            isinstance(outcome, ModelError)
            and self._may_pass(state, outcome)
            and waits_for_model(state, call, tx.now)
        ):
            tx.append(state, *([] if state.outage else [e.OutageBegan(detail=str(outcome))]))
            self.retry_at = retry_time(state, tx.now, outcome.wait if isinstance(outcome, Outage) else 0)
            return None
        if state.outage and not (
            state.end or call.kind in ("tool", "source") or isinstance(outcome, ModelError)
        ):
            tx.append(state, e.OutageEnded())
        if call.kind == "source" and call.id not in state.sources:
            # Its message was deleted meanwhile.
            return tx.append(state, abandon(call))
        is_retracted = state.retracted > self.seq or _found_removed(tx, outcome)
        if is_retracted and call.kind in ("turn", "reading", "stance", "triage"):
            # It may repeat words that are gone. A call that stays open is made again.
            return tx.append(state, *([abandon(call)] if run_cap(state) or call.kind == "reading" else []))
        for event in unless_unchanged(tx, state, self._events(state, outcome)):
            # Checked as it is stored, since speakers who cannot hear each other may still say the same.
            repeats = isinstance(event, e.TurnCompleted) and is_repeat(state, tx.history(state), event)
            tx.append(state, event.model_copy(update={"repeats": True}) if repeats else event)
            if isinstance(event, e.LookedUp) and event.where == "channel":
                add_sources(tx, state, [channel_search(event.text)])

    def _may_pass(self, state: State, error: ModelError) -> bool:
        """Replies after a verdict hold up nothing, so sorting them is tried again after any passing fault."""
        return isinstance(error, Outage) or (
            error.passing and self.call.kind == "triage" and not state.started
        )

    def _events(self, state: State, outcome: Answer | ModelError) -> list[e.Event]:
        call = self.call
        if isinstance(outcome, list):
            return outcome
        if not isinstance(outcome, ModelError):
            return judged(state, call, outcome)
        match call.kind:
            case "judge" if isinstance(outcome, TimedOut) and asks_brief(state):
                return [e.JudgeDismissed(call=call.id, was_slow=True)]
            case "judge":
                return judged(state, call, str(outcome))
            case "tool":
                return [_tool_timed_out(state, call)]
            case "sift":
                waiting = (state.sources[one] for one in call.sources if one in state.sources)
                return [e.Sifted(call=call.id, sources=tuple(by_words(state, source) for source in waiting))]
            case "stance":
                return [unread.unclear(state, call.user, call.id)]
            case "blockers":
                version = updates.version(state, call.user)
                return [UpdateRead(call=call.id, user=call.user, version=version, failed=True)]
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


def _found_removed(tx: Transaction, outcome: Answer | ModelError) -> bool:
    """Tell whether a lookup found a decision that has left the log since."""
    events = outcome if isinstance(outcome, list) else ()
    found = {known.run for event in events if isinstance(event, e.LookedUp) for known in event.precedents}
    return bool(found) and len(decisions.of_runs(tx.db, found)) < len(found)


async def run_call(attempt: Attempt, state: State, history: Sequence[State], host: Host) -> None:
    """Make the call within its time limit, and set the attempt's outcome."""
    call, seconds = attempt.call, state.spec.round_timeout
    if call.kind in ("reading", "judge", "tool", "source", "sift"):
        seconds = _tool_seconds(state, call) if call.use else max(seconds, JUDGE_SECONDS)
    limit, timer = asyncio.timeout(None), asyncio.create_task(host.clock.sleep(seconds))

    def expire(_: object) -> None:
        if not is_over:
            limit.reschedule(0)

    is_over = False
    timer.add_done_callback(expire)
    try:
        async with limit:
            attempt.outcome = await _guarded(attempt, state, _call_model(attempt, state, history, host))
    except TimeoutError:
        attempt.outcome = TimedOut(
            f"No answer came within {spoken(seconds)}. Allow more with `--round-timeout`.", passing=True
        )
    except Unavailable as error:
        # With no outcome the call stays open, and is made again.
        logger.warning("Run %s waits. %s", state.id, error)
        attempt.retry_at = host.clock.now() + 1
    finally:
        is_over = True
        timer.cancel()


async def _guarded(attempt: Attempt, state: State, asking: Awaitable[Answer]) -> Answer | ModelError:
    try:
        return await asking
    except ModelError as error:
        logger.warning("Run %s: %s got no answer. %s", state.id, attempt.call.speaker.id, error)
        return error
    except Unavailable:
        raise
    except Exception:
        logger.exception("Run %s: the call for %s failed.", state.id, attempt.call.speaker.id)
        return ModelError("Moot hit an error of its own. Its log has the details.")


async def _call_model(attempt: Attempt, state: State, history: Sequence[State], host: Host) -> Answer:
    call, models, registry = attempt.call, host.models, host.tools
    given = (models, state, call, history, attempt.meter)
    match call.kind:
        case "turn":
            turn = await reply_chain(registry, *given, await lookups.places(host, state, call, history))
            if isinstance(turn, WantedLookups):
                return await lookups.look_up(host, state, call, history, turn.lookups)
            return turn
        case "pick":
            return [await pick(registry, *given)]
        case "tool":
            return [await _run_tool(registry, state, call, attempt.meter)]
        case "source" if source := state.sources.get(call.id):
            purpose = Purpose(terms_of(state, history), call.speaker, attempt.meter, state.thread_ts)
            return [e.source_read(call.id, await host.sources.read(source, state.place, purpose))]
        case "source":
            return [abandon(call)]
        case "sift":
            return [await sift(*given)]
        case "reading":
            return await first_reading(*given)
        case "stance":
            return [await read_stance(models, state, call, attempt.meter)]
        case "blockers":
            return [await read_update(models, state, call, attempt.meter)]
        case "triage":
            return [await triage(*given)]
        case "judge" if state.spec.rules.chat:
            return await summarise(*given)
        case "judge" if state.spec.kind == "loop_question":
            return await with_loop_payload(models, state, call, await call_judge(*given), attempt.meter)
        case "judge" if state.spec.pattern == "review":
            return await judge_review(*given)
        case "judge":
            return await call_judge(*given)


CONVENE_SECONDS = 3600


def _tool_seconds(state: State, call: Call) -> float:
    return CONVENE_SECONDS if state.tool_calls[call.use].name == CONVENE else SECONDS


def _tool_timed_out(state: State, call: Call) -> ToolFinished:
    doubt = "" if state.tool_calls[call.use].read_only else " It may still take effect, so do not repeat it."
    text = f"It did not finish within {spoken(_tool_seconds(state, call))}.{doubt}"
    return ToolFinished(call=call.id, outcome="failed", text=text)


async def _run_tool(registry: ToolRegistry, state: State, call: Call, meter: Meter) -> ToolFinished:
    use = state.tool_calls[call.use]
    context, failed = ToolContext(state, use), True
    try:
        tool = (await registry.tools(use.speaker, state)).get(use.name)
        if tool is None:
            raise ToolError("There is no such tool.")
        if reason := argument_problem(tool, use.arguments):
            raise ToolError(reason)
        if use.read_only and not tool.read_only:
            raise ToolError("It was not run: it has come to need approval. Ask for it again.")
        text, failed = await tool.run(json.loads(use.arguments), context), False
    except ToolError as error:
        text = str(error)
    except Exception as error:
        if isinstance(error, Unavailable) and use.read_only:
            raise
        logger.warning("Run %s: the tool %s raised %s.", state.id, use.name, type(error).__name__)
        text = f"It raised {described(error)}"
    meter.usage = context.usage
    text = (
        clip(mask(text[: 2 * MAX_RESULT].encode(errors="replace").decode()), MAX_RESULT)
        or "It returned nothing."
    )
    return ToolFinished(call=call.id, outcome="failed" if failed else "done", text=text, child=context.child)
