"""Asks the manager, or a function given from Python, who speaks next."""

from collections.abc import Sequence

from pydantic import StrictBool

from bot.agents import transcript
from bot.agents.answer import listed
from bot.agents.evidence import Evidence
from bot.agents.hooks import messages_of, run_function
from bot.agents.output import Form, Loose, Many, Output
from bot.agents.prompt_parts import PromptPart, inert, label
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.discussion.events import Picked
from bot.discussion.patterns.order import eligible, turns_left
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.models.call import Meter, ModelError
from bot.models.client import Models
from bot.text.sentences import clip, one_line
from bot.tools.registry import ToolRegistry

_TOKENS = 150


class Pick(Output):
    speakers: Many[Loose] = ()
    done: StrictBool = False


async def pick(
    registry: ToolRegistry, models: Models, state: State, call: Call, history: Sequence[State], meter: Meter
) -> Picked:
    """Return the next speakers, or that the talk is done."""
    if state.spec.rules.function:
        return await _by_function(registry, state.spec.rules.function, state, call, history)
    template, evidence, rules = Templates("pick"), Evidence(state, history), state.spec.rules
    most = min(rules.lookahead or len(state.spec.panelists), turns_left(state))
    may_end = len(state.have_spoken) >= max(state.quorum, 1)
    parts: list[str | PromptPart] = [
        transcript.topic_part(state),
        *evidence.fact_parts(),
        *evidence.talk_parts(state.talk(), transcript.as_part),
        *(
            template("member", id=listed([p.id]), name=label(p.name), lens=inert(clip(one_line(p.lens), 400)))
            for p in state.usable_panelists
        ),
        *(
            template("transition", speaker=listed([key]), targets=listed(to))
            for key, to in rules.transitions.items()
        ),
        template("no_repeat") if rules.repeat is False else "",
        template("form", most=most, first=listed([p.id for p in eligible(state)]), left=turns_left(state)),
        template("done") if may_end else "",
    ]
    form = Form("pick", Pick, {"speakers": [p.id for p in state.usable_panelists], "done": may_end}, most)
    task = Task(template("system"), parts, _TOKENS, transcript.allowance(state))
    found = await task.fill(models, call.speaker, meter, form) or Pick()
    speakers = () if found.done else _allowed(state, found.speakers)[:most]
    return Picked(call=call.id, speakers=speakers, done=found.done)


async def _by_function(
    registry: ToolRegistry, name: str, state: State, call: Call, history: Sequence[State]
) -> Picked:
    names = [persona.name for persona in eligible(state)]
    given = await run_function(registry, name, messages_of([*history, state], call), names)
    speakers = _allowed(state, [getattr(given, "name", given)])
    if given is not None and not speakers:
        raise ModelError(f"The function {name} picked {str(given)[:60]}, who may not speak now.")
    return Picked(call=call.id, speakers=speakers, done=given is None)


def _allowed(state: State, names: Sequence[object]) -> tuple[str, ...]:
    """Those that the rules allow, each after the ones before."""
    speakers: list[str] = []
    for name in names[:100]:
        word = str(name).strip().lower()
        among = eligible(state, [*state.spoken, *speakers])
        speakers += [persona.id for persona in among if word in (persona.id, persona.name.lower())][:1]
    return tuple(speakers)
