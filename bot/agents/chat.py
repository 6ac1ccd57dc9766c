"""A turn in a plain chat, where an agent answers as its system message says, and a chat's summary."""

from collections.abc import Sequence
from itertools import takewhile

from bot.agents import transcript
from bot.agents.gate import check
from bot.agents.output import Form, Output
from bot.agents.prompt_parts import Priority, PromptPart, label, sharing
from bot.agents.roles import RoleOutput, role, variable_parts
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.agents.turn import Outcome, read_turn, unsigned
from bot.agents.turn_tools import TurnTools
from bot.discussion.events import Summarised, TurnCompleted
from bot.discussion.facts.state import Reply
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.models.call import Meter, Prompt
from bot.models.client import Models
from bot.text.masking import mask
from bot.text.sentences import clip

MAX_TEXT = 20_000

_TOKENS = 4000


class _Message(Output):
    text: str = ""


class ChatOutput(RoleOutput, _Message):
    """The answer of a speaker that has a role. Any other answers in plain text."""


async def chat_turn(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter, tools: TurnTools
) -> Outcome:
    """Ask a speaker for its next message in a chat, or for a loop's task."""
    if state.spec.task == "check":
        return await check(models, state, call, history, meter, tools)
    speaker = call.speaker
    template, part = Templates("chat"), role(state, call)
    form, is_json = Form("chat", ChatOutput, part.offers), any(part.offers.values())
    lines = [template("form"), *part.lines(Templates("turn"))] if is_json else []
    briefing = [PromptPart("briefing", speaker.briefing, Priority.VITAL)] if speaker.briefing else []
    talk = _talk(state, call, history)
    # A loop's task is one turn, so it shares nothing.
    opening = [] if state.spec.task else list(takewhile(lambda part: part.tag != "turn", talk))
    parts = [
        *talk,
        *briefing,
        *tools.parts(),
        template("act" if state.spec.task else "task", name=label(speaker.name)),
        *lines,
    ]
    task = Task(f"{speaker.lens}\n\n{template('system')}".strip(), parts, _TOKENS)

    def build(budget: int) -> Prompt:
        prompt = task.prompt(budget, form if is_json else None)
        return tools.added_to(sharing(prompt, opening, prompt.schema))

    answer = await models.complete(build, meter, provider=speaker.provider, model=speaker.model)
    if requests := tools.requests(answer):
        return requests
    text, broken, found = read_turn(answer) if is_json else (answer.text, answer.truncated, {})
    if not (text := _marked(unsigned(mask(text), speaker, keep_marker=not state.place), broken)):
        return None
    fields = part.read(form.check(found), state)
    return TurnCompleted(call=call.id, text=text, toolless=answer.toolless, **fields)


async def summarise(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter
) -> Summarised:
    """Ask the judge what a chat came to."""
    template, talk = Templates("chat"), _talk(state, call, history)
    task = Task(template("system"), [*talk, template("summary")], _TOKENS, transcript.allowance(state))
    answer = await task.send(models, call.speaker, meter)
    return Summarised(call=call.id, text=_marked(mask(answer.text).strip(), answer.truncated))


def _marked(text: str, broken: bool) -> str:
    """A text that was cut, by the model's token limit or here, ends in an ellipsis."""
    return clip(f"{text} …" if text and broken else text, MAX_TEXT)


def _talk(state: State, call: Call, history: Sequence[State]) -> list[PromptPart]:
    """A chat's topic only repeats its opening message, where it has one."""
    seen = state.seen_by(call)
    opened = not state.spec.task and any(isinstance(entry, Reply) and entry.round == 0 for entry in seen)
    topic = [] if opened or not state.spec.topic else [transcript.topic_part(state)]
    background = transcript.background_parts(state, history)
    talk = transcript.thread_parts(state, history, seen, transcript.as_part)
    if state.spec.task:
        # The task goes last, where a model looks for what to answer.
        return [*background, *(part for part in talk if part.priority is not Priority.OLD_TURN), *topic]
    return [*topic, *background, *variable_parts(state), *talk]
