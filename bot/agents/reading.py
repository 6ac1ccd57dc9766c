"""Asks the judge for a first reading: what the facts alone show, before any opinion can sway it."""

import re
from collections.abc import Sequence
from contextlib import suppress

from bot.agents import transcript
from bot.agents.answer import json_object, listed
from bot.agents.evidence import Evidence
from bot.agents.output import Form, Loose, Many, Output, labels
from bot.agents.prompt_parts import Priority, PromptPart, compose_counting
from bot.agents.room import room_for
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.agents.total import one_total
from bot.agents.turn_lookups import formula_lines
from bot.discussion.events import Calculated, Event, ReadingCompleted
from bot.discussion.facts.calculations import Calculation
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.discussion.verdicts.results import match_option
from bot.lookups.calculator import Calculator
from bot.lookups.sql import BadFormula
from bot.models.call import Meter, ModelError, Prompt
from bot.models.client import Models
from bot.text.masking import mask
from bot.text.sentences import clip

_CHARACTERS_PER_TOKEN = 6
"""More than any text has, so that only a server that ignores the limit is cut."""
_FIGURE = re.compile(r"\d")
_SUM = re.compile(r'^[-* `\d.)]*+(\{\s*+"sum"\s*+:.*\})[`,. ]*+$\n?', re.MULTILINE)
_ANSWER_WIDTH = 300
_CONCLUSION_TOKENS = 60
_UNSETTLED = "unsettled"
_PARTLY = "[Written from {}% of the facts.]\n"
_PERCENT = re.compile(r"\[Written from (\d\d?)% of the facts\.]\n")


class _Sum(Output):
    sum: str
    formula: Loose
    uses: Many[Loose] = ()


async def first_reading(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter
) -> list[Event]:
    """Return the sums that the reading asks for, and then the reading. Only the verdict's call reads it."""
    template, facts = Templates("reading"), Evidence(state, history).fact_parts()
    if not facts:
        return [ReadingCompleted(call=call.id)]
    options = (
        template("options", options=listed(state.spec.options)) if state.spec.options else template("any")
    )
    room, calculator = room_for(models, call.speaker), Calculator(state, history)
    asked = template("draft" if room.whole_brief and not state.spec.standup else "task", options=options)
    sums = []
    if not room.sums:
        sums = await one_total(models, state, call, facts, calculator, meter)
        facts += [PromptPart("fact", Calculation.of(one.text).result, Priority.VITAL) for one in sums]
    parts: list[str | PromptPart] = [*facts, transcript.topic_part(state), asked]
    if room.sums and (calculator.tables or _FIGURE.search(" ".join(part.text for part in facts))):
        parts += [Templates("lookups")("sums", most=room.sums), *formula_lines(calculator.tables)]
    system, percent = template("system"), 100

    def build(budget: int) -> Prompt:
        nonlocal percent
        user, percent = compose_counting(parts, min(budget, transcript.allowance(state)) - len(system))
        return Prompt(system, user, room.reading_tokens)

    answer = await models.complete(build, meter, provider=call.speaker.provider, model=call.speaker.model)
    note = _PARTLY.format(percent) * (percent < 100)
    text, width = mask(answer.text), _CHARACTERS_PER_TOKEN * room.reading_tokens
    sums += await _sums(calculator, call, _SUM.findall(text)[: room.sums])
    text = _SUM.sub("", text).strip()
    if answer.truncated:
        # The ellipsis keeps a step on the way from being taken for its answer.
        return [*sums, ReadingCompleted(call=call.id, text=note + clip(f"{text} …", width))]
    working, ending = _parted(text)
    ending = ending or await _conclusion(models, state, call, working, meter)
    return [*sums, ReadingCompleted(call=call.id, text=note + clip(working, width - len(ending)) + ending)]


def percent_read(reading: str | None) -> int:
    """Return how many percent of the facts fitted into the prompt of a reading."""
    found = _PERCENT.match(reading or "")
    return int(found[1]) if found else 100


async def _sums(calculator: Calculator, call: Call, lines: Sequence[str]) -> list[Calculated]:
    """A sum that cannot be worked out is no fact, so a verdict that uses its figure is marked."""
    found = []
    for wanted in filter(None, map(Form("sum", _Sum).read, lines)):
        with suppress(BadFormula):
            found.append(await calculator.calculate(call.id, wanted.sum, wanted.formula, wanted.uses))
    return found


async def _conclusion(models: Models, state: State, call: Call, working: str, meter: Meter) -> str:
    """Have a reading's answer named, where the model left out the line that does."""
    template, answers = Templates("reading"), [*state.options, _UNSETTLED]
    asked = template("conclusion", options=listed(state.options), unsettled=_UNSETTLED)
    parts: list[str | PromptPart] = [
        transcript.topic_part(state),
        PromptPart("reading", working, Priority.REPLY),
        asked,
    ]
    form = labels("conclusion", {"answer": answers})
    with suppress(ModelError):
        if found := await Task(template("sorter"), parts, _CONCLUSION_TOKENS).fill(
            models, call.speaker, meter, form
        ):
            return "\n" + found.model_dump_json()
    return ""


def answer_of(reading: str, options: Sequence[str]) -> str | None:
    """Return the option that the JSON at the end of a reading names. Its prose is only for the judge."""
    answer = (json_object(_parted(reading)[1]) or {}).get("answer")
    return match_option(answer, options) if isinstance(answer, str) else None


def _parted(reading: str) -> tuple[str, str]:
    """Split a reading into its working and the JSON object that ends it, if one does."""
    start = reading.rfind("{", -_ANSWER_WIDTH)
    has_json = start >= 0 and reading.rstrip("`*. \n").endswith("}")
    return (reading[:start], reading[start:]) if has_json else (reading, "")
