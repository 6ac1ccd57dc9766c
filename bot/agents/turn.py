"""Asks a panelist for its turn, and cleans the answer for posting."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Annotated, Literal

from bot.agents import transcript
from bot.agents.answer import json_object, listed, string_field
from bot.agents.ballot import NAMED, BallotOptions, ballot_options, read_ballot
from bot.agents.evidence import Evidence
from bot.agents.output import Form, Loose, Many, Offers, Output
from bot.agents.prompt_parts import Priority, PromptPart, inert, label, sharing
from bot.agents.roles import RoleOutput, role, variable_parts
from bot.agents.room import Room, room_for
from bot.agents.sharing import MOST_POINTED, PrivateSources
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.agents.turn_lookups import Lookup, TurnLookups, WantedLookups
from bot.agents.turn_tools import TurnTools
from bot.discussion.events import ToolRequested, TurnCompleted
from bot.discussion.facts.state import Reply
from bot.discussion.persona import Persona
from bot.discussion.run import Call
from bot.discussion.spec import MAX_OPTION, USUAL_OPTIONS
from bot.discussion.state import State
from bot.discussion.talk.repeats import may_be_left_out, may_restate
from bot.discussion.talk.state import Turn
from bot.discussion.verdicts.results import MARKER
from bot.lookups.calculator import tables
from bot.models.call import Answer, Meter, ModelError, Prompt
from bot.models.client import Models
from bot.text.limit import Limit, Sentences
from bot.text.masking import mask
from bot.text.sentences import is_question, one_line, sentences, whole, without_repeats
from bot.tools.tool import Tool

ATTEMPTS = 2
CHARACTERS_PER_WORD = 14
"""Over twice what a word has. Past that, a turn is rambling."""
QUESTION_WIDTH = 300
MOST_NAMED = 8

_TOKENS_PER_WORD = 10
_TURN = re.compile(r'\{\s*+"')
_JSON = re.compile(
    r'\A[\s`]*+(?:json\s*+)?+(?:\{|\[\s*+[{"])|\A\s*+```json|\{\s*+"(?:text|ballot)"\s*+:', re.I
)
_MARKERS = re.compile(rf"(?:{MARKER.pattern}[*_]*+)++", MARKER.flags)
_FENCED = re.compile(r"\A```\w*\n((?:(?!```).)*)(?:```)?\Z", re.DOTALL)


Outcome = TurnCompleted | list[ToolRequested] | WantedLookups | None
"""None when the speaker has no reply."""


class _Speech(Output):
    lookups: Many[Lookup] = ()
    share: Annotated[Many[Loose], Limit(items=2 * MOST_POINTED)] = ()
    text: str = ""
    backs: Loose = NAMED
    ballot: Annotated[str | None, Limit(MAX_OPTION)] = None
    adds: Literal["something", "nothing"] = "something"
    question: Annotated[str, Limit(QUESTION_WIDTH)] = ""


class TurnOutput(RoleOutput, _Speech):
    """A panelist's answer. The fields of the last base come first."""


async def take_turn(
    models: Models,
    state: State,
    call: Call,
    history: Sequence[State],
    meter: Meter,
    tools: TurnTools | None = None,
    places: Sequence[str] = (),
) -> Outcome:
    """Return a panelist's turn, or the tools or lookups that it wants first. It may look in `places`."""
    provider, model = call.speaker.provider, call.speaker.model
    tools = tools or TurnTools.of({}, state, call)

    def by_field() -> dict[str, Tool]:
        return {} if models.calls_tools(provider, model) else tools.read_only

    lookups = TurnLookups(state, call, places, tables(state, history) if places else {}, by_field)
    prompt = TurnPrompt(state, call, history, tools, room_for(models, call.speaker), lookups)
    for _ in range(ATTEMPTS):
        answer = await models.complete(prompt.build, meter, provider=provider, model=model)
        if outcome := tools.requests(answer) or prompt.wanted(answer) or prompt.read(answer):
            return outcome
        if prompt.role.may_pass and read_turn(answer)[2].get("text") == "":
            return None
        if (json_object(answer.text) or {}).get("lookups"):
            # It has only asked again for what it has looked up.
            prompt.lookups = replace(lookups, places=())
    raise ModelError(
        f"{models.name(provider, model)} answered twice with nothing that could be posted. "
        "Try again, or use another model."
    )


class TurnPrompt:
    """Builds one turn's prompt, and reads its answer."""

    def __init__(
        self,
        state: State,
        call: Call,
        history: Sequence[State],
        tools: TurnTools,
        room: Room,
        lookups: TurnLookups,
    ) -> None:
        self.state, self.call, self.history, self.tools = state, call, history, tools
        self.room, self.lookups, self.width = room, lookups, room.turn_words * CHARACTERS_PER_WORD
        self.ballots, self.role = ballot_options(state, call), role(state, call)
        self.evidence = Evidence(state, history, before=call.id)
        self.private = PrivateSources(state, call, history)
        self.may_repeat = may_restate(state, call)
        awaited = bool(state.spec.wait or state.spec.named_decider)
        self.may_ask = awaited and not call.extra and call.round >= state.spec.rounds

    @property
    def form(self) -> Form[TurnOutput]:
        return self._form(self.ballots, self.may_repeat)

    def build(self, budget: int) -> Prompt:
        """Return a prompt of at most `budget` characters. What a round's calls share comes first."""
        state, template, system = self.state, Templates("turn"), self.evidence.system
        topic, facts = transcript.topic_part(state), self.evidence.fact_parts()
        parts = [
            topic,
            *facts,
            *self.evidence.talk_parts(state.seen_by(self.call), transcript.as_part),
            *transcript.vote_parts(state, self.history),
            *variable_parts(state),
            *self._persona(template),
            *self.tools.parts(self.private.parts),
            *self.lookups.parts(),
            *self._task(template),
            *self._form_lines(template),
        ]
        tokens = self.room.turn_words * _TOKENS_PER_WORD
        prompt = Task(system, parts, tokens, transcript.allowance(state)).prompt(budget, self.form)
        # This has the fields of every round. Those that a round does not ask for are not read.
        ballots = (
            BallotOptions([], write_in=True) if self.ballots and not state.spec.options else self.ballots
        )
        any_round = self._form(ballots, state.spec.pattern == "panel").schema
        return self.tools.added_to(sharing(prompt, [topic, *self._from_the_start(facts)], any_round))

    def wanted(self, answer: Answer) -> list[ToolRequested] | WantedLookups | None:
        """Return what the answer asks to have looked up, less what this turn has looked up already."""
        done = {(one.where, one.text) for one in self.state.lookups if one.call == self.call.id}
        asked = self.form.check(json_object(answer.text) or {}).lookups[: self.room.lookups]
        new = {(one.where, one.query.strip()): one for one in asked if one.query.strip()}
        tools = self.lookups.tools()
        if found := [one for key, one in new.items() if key not in done and one.where not in tools]:
            return WantedLookups(found)
        return self.tools.requests(Answer("", requests=tuple(key for key in new if key[0] in tools))) or None

    def read(self, answer: Answer) -> TurnCompleted | None:
        """Return the turn, or None if the answer has nothing that could be posted."""
        text, broken, fields = read_turn(answer)
        text = self.evidence.without_ids(without_repeats(unsigned(mask(text), self.call.speaker)))
        # What is cut out here may have stood in front of a marker.
        kept = _without_marker(whole(text, self.width, broken=broken))
        text = f"{kept} …" if len(text) > self.width and not kept.endswith("…") else kept
        if not any(char.isalnum() for char in text):
            return None
        output = self.form.check(fields)
        question = whole(one_line(mask(output.question)), QUESTION_WIDTH)
        asks = question.endswith(("?", "？", "؟", ";")) and question not in self.state.spec.topic
        if asks:
            # A closing question is the same one in other words, and the team is asked once.
            last = "".join(sentences(text)[-1:])
            said = text.removesuffix(last if is_question(last) and not text.endswith(question) else question)
            text = f"{said.rstrip()}\n\n{question}".lstrip()
        turn = TurnCompleted(
            call=self.call.id,
            text=text,
            ballot=read_ballot(output.ballot, output.backs, self.state, self.ballots),
            asks=asks,
            toolless=answer.toolless and not all(tool.read_only for tool in self.tools.tools.values()),
            quotes=self.private.quotes(output.share),
            **self.role.read(output, self.state),
        )
        restates = output.adds == "nothing"
        return turn.model_copy(update={"repeats": restates and may_be_left_out(self.state, self.call, turn)})

    def _from_the_start(self, facts: list[PromptPart]) -> list[PromptPart]:
        """The facts that stood before the first round. A cache is read only up to where it was written."""
        state = self.state
        keys = (key for key, reply in state.replies.items() if reply.round)
        numbers = [n for key in keys for n in state.fact_numbers.get(key, ())] + [
            q.number for q in state.quotes
        ]
        later = {f"F{number}" for number in numbers}
        return list(takewhile(lambda part: part.tag == "fact" and part.about["id"] not in later, facts))

    def _persona(self, template: Templates) -> list[str | PromptPart]:
        speaker, briefing = self.call.speaker, self.private.parts()
        if speaker.briefing and not self.state.next_fact:
            briefing = [PromptPart("briefing", speaker.briefing, Priority.VITAL)]
        persona = template("persona", name=label(speaker.name), lens=inert(speaker.lens))
        return [persona, template("briefing") if briefing else "", *briefing]

    def _task(self, template: Templates) -> list[str | PromptPart]:
        state, call = self.state, self.call
        turns = [entry for entry in state.seen_by(call) if isinstance(entry, Turn)]
        has_spoken = any(turn.call.speaker.id == call.speaker.id and not turn.call.extra for turn in turns)
        # A reply may have been deleted since the call began.
        owed = [state.replies[key] for key in call.answers if key in state.replies][-MOST_NAMED:]
        parts: list[str | PromptPart] = []
        if not (owed and call.extra):
            follows = any(run.verdicts for run in self.history)
            task = "check_facts" if has_spoken else "follow_up" if follows else "join" if turns else "open"
            parts.append(template(self.role.task or task))
        if owed:
            parts += [template("owed"), *(transcript.as_part(reply, Priority.VITAL) for reply in owed)]
            parts.append(template("only_answer" if call.extra else "answer", names=_names(owed)))
        last = (state.earlier_ballots | state.ballots).get(call.speaker.id)
        if self.ballots and last and call.extra:
            parts.append(template("last_ballot", ballot=listed([last])))
        return parts

    def _form_lines(self, template: Templates) -> list[str | PromptPart]:
        lines = [template("form"), *self.lookups.lines(self.room)]
        lines += [template("share") if self.private.ids else "", template("text", words=self.room.turn_words)]
        if self.ballots and self.ballots.write_in:
            found = [option for option in self.ballots.options if option not in USUAL_OPTIONS]
            lines += [template("write_in"), template("found", options=listed(found)) if found else ""]
        elif self.ballots:
            lines.append(template("ballot", options=listed(self.ballots.options)))
        lines.append(template("adds") if self.may_repeat else "")
        return [*lines, *self.role.lines(template), template("question") if self.may_ask else ""]

    def _form(self, ballots: BallotOptions | None, may_repeat: bool) -> Form[TurnOutput]:
        offers: Offers = {"share": self.private.ids, "adds": may_repeat, "question": self.may_ask}
        ballot: Offers = {"backs": False, "ballot": False, **(ballots.offers if ballots else {})}
        places = self.lookups.offered(self.room)
        offers = {**offers, **ballot, **self.role.offers, "lookups": bool(places), "where": places}
        limits = {"text": Sentences(self.width), "lookups": Limit(items=self.room.lookups)}
        return Form("turn", TurnOutput, offers, limits=limits)


def _names(replies: Sequence[Reply]) -> str:
    return ", ".join(dict.fromkeys(label(reply.message.author.name) for reply in replies))


def read_turn(answer: Answer) -> tuple[str, bool, dict[str, object]]:
    """What the speaker said, whether it breaks off, and the other fields."""
    raw = _without_marker(answer.text)
    if not _JSON.search(raw):
        fenced = _FENCED.match(raw)
        return fenced[1] if fenced else raw, answer.truncated, {}
    if not (fields := json_object(raw)) and (starts := list(_TURN.finditer(raw)))[1:]:
        # What comes before the last one is a draft, in reasoning that no tag sets apart.
        fields = json_object(raw[starts[-1].start() :])
    if fields and isinstance(text := fields.get("text"), str):
        return text, False, fields
    # The words are worth saving, but a ballot is never taken from broken JSON.
    text, ended = string_field(raw, "text") or ("", True)
    return text, not ended, {}


def unsigned(text: str, speaker: Persona, *, keep_marker: bool = False) -> str:
    """Slack shows the speaker's name already."""
    signature = rf"\A[\s*_\[]*+{re.escape(speaker.name)}[*_\]]*+\s?[:：](?:[*_]++(?=\s))?"
    text = re.sub(signature, "", text, flags=re.IGNORECASE)
    return text.strip() if keep_marker else _without_marker(text)


def _without_marker(text: str) -> str:
    """A turn that began with `RESULT:` would look like a decision to people and to other bots."""
    markers = _MARKERS.match(text)
    return text[markers.end() if markers else 0 :].strip()
