"""Asks a model which sentences of a standup update are blockers, on whom, and what became of earlier ones."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from bot.agents.answer import listed
from bot.agents.output import Offers, labels
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.discussion.blockers import updates
from bot.discussion.blockers.events import Blocker, UpdateRead, checksum
from bot.discussion.facts.state import Reply
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.models.call import Meter, ModelError
from bot.models.client import Models
from bot.text.passages import passages

MAX_SENTENCES = 40
MAX_EARLIER = 10
MAX_NAME = 80
ATTEMPTS = 2

_KINDS = ("done", "plan", "blocked", "not blocked", "other")
_STATES = ("cleared", "still", "unknown")


@dataclass(frozen=True)
class Sentence:
    """A sentence of an update, and what it stands under: a question, a heading or a list's number."""

    reply: Reply
    start: int
    end: int
    under: str

    @property
    def text(self) -> str:
        return self.reply.message.text[self.start : self.end]


async def read_update(models: Models, state: State, call: Call, meter: Meter) -> UpdateRead:
    """Read the update of the person whom the call is for."""
    template, prompts = Templates("answers"), state.spec.standup.prompts if state.spec.standup else ()
    replies = updates.replies_by_author(state).get(call.user, [])
    said = {f"S{n}": one for n, one in enumerate(islice(_sentences(replies, prompts), MAX_SENTENCES), 1)}
    shown = [
        PromptPart("reply", one.text, Priority.REPLY, {"id": n, "under": one.under})
        for n, one in said.items()
    ]
    read = UpdateRead(call=call.id, user=call.user, version=updates.version(state, call.user))
    if not said:
        return read

    async def label(name: str, parts: Sequence[str | PromptPart], offers: Offers) -> dict[str, str]:
        task = Task(template("system"), parts, 40 + 12 * len(said))
        if found := await task.fill(models, call.speaker, meter, labels(name, offers), ATTEMPTS):
            return dict(found)
        model = models.name(call.speaker.provider, call.speaker.model)
        raise ModelError(f"{model} did not say which sentences are blockers.")

    asked = template("prompts", prompts=listed(prompts)) if prompts else ""
    kinds = await label("blockers", [template("blockers"), asked, *shown], dict.fromkeys(said, _KINDS))
    blocked = [name for name in said if kinds[name] == "blocked"]
    settled: list[str] = []
    repeated: dict[str, Blocker] = {}
    for old in [*updates.carried(state, call.user), *updates.cleared_since(state, replies[0])][:MAX_EARLIER]:
        offers = {
            "state": _STATES,
            "sentence": (*said, "none"),
            **dict.fromkeys(blocked, ("another", "same")),
        }
        earlier = PromptPart("background", old.text, Priority.VITAL, {"kind": "blocker"})
        each = template("same", ids=listed(blocked)) if blocked else ""
        answer = await label("earlier_blocker", [*shown, earlier, template("earlier"), each], offers)
        if answer["state"] == "cleared":
            settled.append(old.blocker.id)
            continue
        pointed = answer["sentence"] if answer["state"] == "still" else None
        repeated = {
            name: old.blocker for name in blocked if name == pointed or answer[name] == "same"
        } | repeated
    people: dict[str, str] = {}
    if new := [name for name in blocked if name not in repeated]:
        # The blockers are worth having without it.
        with suppress(ModelError):
            whom = template("waits_on", ids=listed(new))
            people = await label("waits_on", [*shown, whom], dict.fromkeys(new, True))
    found = tuple(_blocker(said[name], repeated.get(name), people.get(name, "")) for name in blocked)
    return read.model_copy(update={"found": found, "settled": tuple(settled)})


def _sentences(replies: Sequence[Reply], prompts: Sequence[str]) -> Iterator[Sentence]:
    for reply in (one for one in replies if not one.message.is_wordless):
        heading = reply.message.prompt
        for line in updates.LINE.finditer(reply.message.text):
            if line[2].rstrip("*_ ").endswith((":", "：")):
                heading = line[2].strip("*_:： ")
                continue
            number = int(line[1].strip(".) \t")) if line[1] and line[1][0].isdecimal() else 0
            under = heading or (prompts[number - 1] if 0 < number <= len(prompts) else "")
            for start, end in passages(line[2], by_sentence=True):
                yield Sentence(reply, line.start(2) + start, line.start(2) + end, under)


def _blocker(sentence: Sentence, earlier: Blocker | None, person: str) -> Blocker:
    said, name = sentence.reply.message, person.strip(" @")[:MAX_NAME]
    named = re.search(f"@?{re.escape(name)}", said.text, re.IGNORECASE) if name else None
    return Blocker(
        key=said.key,
        start=sentence.start,
        end=sentence.end,
        checksum=checksum(said.text),
        owner=said.author,
        since=earlier.since if earlier else sentence.reply.sent,
        repeats=earlier.id if earlier else "",
        waits_on=named.span() if named else None,
    )
