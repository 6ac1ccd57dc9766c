"""Asks a model what someone wants of Moot: first the kind of request, and then that kind's details."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, ClassVar, Literal, TypeVar

from bot.agents.answer import listed
from bot.agents.output import Choice, Form, Loose, Many, Offers, Output
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.discussion.persona import Persona
from bot.discussion.spec import MAX_OPTION, MAX_OPTIONS
from bot.models.call import Meter
from bot.models.client import Models
from bot.text.limit import Limit
from bot.text.sentences import clip

ME, EVERYONE = "me", "everyone"
"""What a model writes for the writer, and for the whole channel."""
NONE = "none"

_KIND_TOKENS, _DETAIL_TOKENS, _SUMMARY_TOKENS = 40, 400, 600
_KIND_PROMPT, _DETAIL_PROMPT, _SUMMARY_PROMPT = 4000, 10_000, 60_000
_GLANCE, _LOOK = 200, 500
"""Characters of each earlier message that are shown for the kind, and for the details."""

Short = Annotated[str, Limit(80)]
Names = Annotated[Many[str], Limit(80, items=20)]


@dataclass(frozen=True)
class Written:
    """A message to Moot, with what a colleague who read it would know."""

    text: str
    at: datetime
    """In its writer's zone."""
    shared: Sequence[str] = ()
    """The names of its files and links."""
    earlier: Sequence[tuple[str, str]] = ()
    """The author and text of its thread's first message, and of the last few."""
    waiting: str = ""
    """The writer's last request, if they have yet to confirm it."""


class Kind(Output):
    kind: Choice


class Details(Output):
    """What one kind of request needs. Each field is explained by the template `NAME_FIELD`, or `FIELD`."""

    NAME: ClassVar[str]


class DebateDetails(Details):
    NAME = "debate"
    topic: Annotated[str, Limit(300)] = ""
    options: Annotated[Many[str], Limit(MAX_OPTION, items=MAX_OPTIONS)] = ()
    people: Names = ()
    decider: Short = ""
    until: Short = ""
    anonymous: bool = False
    search: bool = False
    channel: Choice = NONE


class RecordDetails(Details):
    NAME = "record"
    question: Annotated[str, Limit(200)] = ""
    decision: Annotated[str, Limit(150)] = ""
    why: Annotated[str, Limit(500)] = ""
    channel: Choice = NONE


class StandupDetails(Details):
    NAME = "standup"
    verb: Literal["add", "edit", "skip", "pause", "resume", "run", "remove", "list"] = "add"
    name: Choice = NONE
    when: Short = ""
    zone: Short = ""
    people: Names = ()
    without: Names = ()
    asks: Literal["unsaid", "thread", "private", "local"] = "unsaid"
    question: Annotated[str, Limit(200)] = ""
    days: Short = ""
    channel: Choice = NONE


class AwayDetails(Details):
    NAME = "away"
    is_back: bool = False
    days: Short = ""


class RecapDetails(Details):
    NAME = "recap"
    since: Short = ""
    channel: Choice = NONE


class Point(Output):
    text: Annotated[str, Limit(300)]
    message: Loose = ""


class Summary(Output):
    points: Annotated[Many[Point], Limit(items=6)] = ()


DetailsT = TypeVar("DetailsT", bound=Details)


async def read_kind(
    written: Written, kinds: Sequence[str], models: Models, judge: Persona, meter: Meter
) -> str | None:
    """Return which of `kinds` the message is, or None if the model did not say."""
    template = Templates("intent")
    # What every call shares comes first, where a server can reuse it.
    rules = "\n".join([template("kinds"), *(f'"{kind}": {template(f"is_{kind}")}' for kind in kinds)])
    ends = [*written.earlier[:1], *written.earlier[1:][-1:]]
    waiting = [PromptPart("reply", clip(written.waiting, _GLANCE), Priority.TURN, {"kind": "waiting"})]
    parts = [*_earlier(ends, _GLANCE), *waiting * bool(written.waiting), _message(written)]
    task = Task(template("system"), [rules, *parts, template("kind")], _KIND_TOKENS, _KIND_PROMPT)
    found = await task.fill(models, judge, meter, Form("intent", Kind, {"kind": kinds}))
    return found.kind if found else None


async def read_details(
    written: Written,
    output: type[DetailsT],
    offers: Offers,
    notes: Sequence[str | PromptPart],
    models: Models,
    judge: Persona,
    meter: Meter,
) -> DetailsT | None:
    """Return a request's details, or None. A field that `offers` leaves empty is not asked for."""
    template, form = Templates("intent"), Form(f"intent_{output.NAME}", output, offers)
    names, known = [*form.schema["properties"]], set(template)
    rules = [template(output.NAME)]
    for name in names:
        key, values = f"{output.NAME}_{name}", offers.get(name)
        choices = listed(values) if isinstance(values, Sequence) else ""
        rules.append(f'"{name}": {template(key if key in known else name, choices=choices)}')
    week = ", ".join(f"{written.at + timedelta(days):%a %Y-%m-%d}" for days in range(1, 8))
    now = template("now", now=f"{written.at:%a %Y-%m-%d %H:%M}", week=week)
    parts = ["\n".join(rules), now, *_earlier(written.earlier, _LOOK), *notes, _message(written)]
    task = Task(template("system"), [*parts, template("fields")], _DETAIL_TOKENS, _DETAIL_PROMPT)
    return await task.fill(models, judge, meter, form)


async def summarise(
    request: str, talk: Mapping[str, tuple[str, str]], models: Models, judge: Persona, meter: Meter
) -> list[tuple[str, str | None]]:
    """Return the points of a thread, each with the key in `talk` of the message that it comes from."""
    template, keys = Templates("intent"), {f"M{number}": key for number, key in enumerate(talk, 1)}
    parts: list[str | PromptPart] = [
        PromptPart("reply", talk[key][1], Priority.REPLY, {"id": name, "by": talk[key][0]})
        for name, key in keys.items()
    ]
    parts += [PromptPart("topic", clip(request, _LOOK), Priority.VITAL), template("summary")]
    task = Task(template("system"), parts, _SUMMARY_TOKENS, _SUMMARY_PROMPT)
    found = await task.fill(models, judge, meter, Form("thread_summary", Summary))
    return [(one.text, keys.get(one.message)) for one in (found.points if found else ()) if one.text.strip()]


def _earlier(said: Sequence[tuple[str, str]], width: int) -> list[PromptPart]:
    return [PromptPart("turn", clip(text, width), Priority.OLD_TURN, {"by": by}) for by, text in said]


def _message(written: Written) -> PromptPart:
    return PromptPart("reply", written.text, Priority.VITAL, {"attached": ", ".join(written.shared)})
