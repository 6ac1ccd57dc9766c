"""Gets a speaker's reply from its hooks, reply functions, tools or model, in that order."""

from collections.abc import Sequence
from functools import partial

from bot.agents.chat import MAX_TEXT, chat_turn
from bot.agents.hooks import Hooks
from bot.agents.turn import Outcome, take_turn
from bot.agents.turn_lookups import WantedLookups
from bot.agents.turn_tools import TurnTools
from bot.discussion import events as e
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.models.call import Meter, ModelError
from bot.models.client import Models
from bot.text.masking import mask
from bot.tools.registry import ToolRegistry
from bot.tools.tool import ToolError


async def reply_chain(
    registry: ToolRegistry,
    models: Models,
    state: State,
    call: Call,
    history: Sequence[State],
    meter: Meter,
    places: Sequence[str],
) -> list[e.Event] | WantedLookups:
    """Return the events of one turn, or what it wants looked up first in those `places`.

    A person's say in the speaker's place comes first, in `waits`.
    """
    if not (call.speaker.hooks or call.speaker.replies):
        return _events(call, await _generated(registry, models, state, call, history, meter, places))
    hooks = Hooks(registry, state, call, history)
    seen, call, history = await hooks.prepare()
    outcome: Outcome
    match await hooks.own_reply():
        case True, None:
            outcome = None
        case True, str(text):
            outcome = e.TurnCompleted(call=call.id, text=text)
        case _:
            outcome = await _generated(registry, models, seen, call, history, meter, places)
    if isinstance(outcome, e.TurnCompleted):
        text = mask(await hooks.before_send(outcome.text))[:MAX_TEXT].strip()
        changed = {"text": text, "variables": hooks.variables | outcome.variables}
        outcome = outcome.model_copy(update=changed) if text else None
    return _events(call, outcome)


async def _generated(
    registry: ToolRegistry,
    models: Models,
    state: State,
    call: Call,
    history: Sequence[State],
    meter: Meter,
    places: Sequence[str],
) -> Outcome:
    try:
        tools = TurnTools.of(await registry.tools(call.speaker, state), state, call)
    except ToolError as error:
        raise ModelError(str(error)) from None
    ask = chat_turn if state.spec.rules.chat else partial(take_turn, places=places)
    outcome = await ask(models, state, call, history, meter, tools)
    if not isinstance(outcome, e.TurnCompleted):
        return outcome
    return outcome.model_copy(update={"model": models.full_name(call.speaker.provider, call.speaker.model)})


def _events(call: Call, outcome: Outcome) -> list[e.Event] | WantedLookups:
    if isinstance(outcome, WantedLookups):
        return outcome
    if outcome is None:
        return [e.TurnSkipped(call=call.id, why="passed", detail="It had no reply.")]
    return [*outcome] if isinstance(outcome, list) else [outcome]
