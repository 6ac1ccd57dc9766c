"""Asks a panelist for its turn, and cleans the answer for posting."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.agents import transcript
from bot.agents.answer import TEXT, Schema, json_object, listed, one_of, record, string_field
from bot.agents.ballot import BallotOptions, ballot_options, read_ballot
from bot.agents.outline import outlined, unforced
from bot.agents.prompt_parts import Priority, PromptPart, compose, inert, label
from bot.agents.roles import Role, role, variable_parts
from bot.agents.templates import SHORT_BELOW, Templates
from bot.agents.turn_tools import TurnTools
from bot.discussion.events import ToolRequested, TurnCompleted
from bot.discussion.persona import Persona
from bot.discussion.results import MARKER
from bot.discussion.spec import USUAL_OPTIONS
from bot.discussion.state import Call, Reply, State, Turn
from bot.models.call import Answer, Meter, ModelError, Prompt
from bot.models.client import Models
from bot.text.masking import mask
from bot.text.sentences import one_line, whole, without_echoes, without_repeats

ATTEMPTS = 2
WIDTH = 900
"""Eighty words are about 500 characters; well past that, a turn is rambling."""
QUESTION_WIDTH = 300
MOST_NAMED = 8

_TOKENS, _SMALL_TOKENS = 600, 220
_SMALL_PROMPT = 1450
_JSON = re.compile(
    r'\A[\s`]*+(?:json\s*+)?+(?:\{|\[\s*+[{"])|\A\s*+```json|\{\s*+"(?:text|ballot)"\s*+:', re.I
)
_WRITE_IN: Schema = {"type": "string", "pattern": "^[A-Za-z0-9][A-Za-z0-9 .+#-]{0,39}$"}
_QUESTION: Schema = {"type": "string", "pattern": "^[A-Z][A-Za-z0-9 ,'-]{12,200}[?]$"}
_MARKERS = re.compile(rf"(?:{MARKER.pattern}[*_]*+)++", MARKER.flags)
_WHY = re.compile(r"\bwhy\b", re.IGNORECASE)
_FENCED = re.compile(r"\A```\w*\n((?:(?!```).)*)(?:```)?\Z", re.DOTALL)


Outcome = TurnCompleted | list[ToolRequested] | None
"""None when the speaker has no reply."""


async def take_turn(
    models: Models,
    state: State,
    call: Call,
    history: Sequence[State],
    meter: Meter,
    tools: TurnTools | None = None,
) -> Outcome:
    """Return a panelist's turn, or the tools that it wants first."""
    provider, model = call.speaker.provider, call.speaker.model
    small, tools = models.is_small(provider, model), tools or TurnTools.of({}, state, call)
    brief = TurnPrompt(
        state, call, history, small, ballot_options(state, call, small), role(state, call, small=small), tools
    )
    for _ in range(ATTEMPTS):
        answer = await models.ask(brief.prompt, meter, provider=provider, model=model)
        if outcome := tools.requests(answer) or brief.read(answer):
            return outcome
        if brief.role.may_pass and read_turn(answer)[2].get("text") == "":
            return None
    raise ModelError(
        f"{models.name(provider, model)} answered twice with nothing that could be posted. "
        "Try again, or use another model."
    )


@dataclass(frozen=True)
class TurnPrompt:
    """Builds one turn's prompt, and reads its answer."""

    state: State
    call: Call
    history: Sequence[State]
    small: bool
    ballot_options: BallotOptions | None
    role: Role
    tools: TurnTools

    @property
    def may_ask(self) -> bool:
        spec = self.state.spec
        awaited = bool(spec.wait or spec.named_decider)
        return awaited and not self.call.extra and self.call.round >= spec.rounds

    @property
    def seen(self) -> list[Turn | Reply]:
        return self.state.seen_by(self.call)

    @property
    def owed(self) -> list[Reply]:
        """A reply may have been deleted since the call began."""
        return [self.state.replies[key] for key in self.call.answers if key in self.state.replies]

    @property
    def turns(self) -> list[Turn]:
        return [entry for entry in self.seen if isinstance(entry, Turn)]

    @property
    def mine(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.call.speaker.id == self.call.speaker.id]

    @property
    def seat(self) -> int:
        ids = [persona.id for persona in self.state.spec.panelists]
        return ids.index(self.call.speaker.id) if self.call.speaker.id in ids else 0

    @property
    def rival(self) -> Turn | None:
        """The turn to answer: in rounds, the next round the table who disagrees; otherwise the last one."""
        if not self.mine:
            return None
        if self.state.spec.pattern not in ("panel", "round_robin"):
            return next((turn for turn in reversed(self.turns) if turn not in self.mine), None)
        last = {turn.call.speaker.id: turn for turn in self.turns}
        panel = self.state.spec.panelists
        others = [last[p.id] for p in (*panel[self.seat + 1 :], *panel[: self.seat]) if p.id in last]
        return min(others, key=lambda turn: turn.ballot == self.mine[-1].ballot, default=None)

    def prompt(self, budget: int) -> Prompt:
        template = Templates("turn", short=self.small or budget < SHORT_BELOW)
        state, history, seen, owed = self.state, self.history, self.seen, self.owed[-MOST_NAMED:]
        if template.short:
            # These come again with the task, and there is no room to say them twice.
            seen = [entry for entry in seen if not any(entry is reply for reply in owed)]
        if self.small and self.mine:
            # Shown several turns, the built-in model blends them. Shown one, it answers that one.
            focus = self.mine[-1] if owed else self.rival
            seen = [entry for entry in seen if isinstance(entry, Reply) or entry is focus]
        talk = transcript.thread_parts(state, history, seen, transcript.as_part)
        parts = [
            *transcript.background_parts(state, history),
            *(transcript.latest_turns_only(talk) if template.short else talk),
            *transcript.vote_parts(state, history),
            *variable_parts(state),
            *self._persona(template),
            *self.tools.parts(short=template.short),
            *self._task(template, owed),
            *self._form(template),
        ]
        most = transcript.small_allowance(parts, _SMALL_PROMPT) if self.small else transcript.allowance(state)
        system = template("system")
        user = compose(parts, min(budget, most) - len(system))
        return Prompt(
            system, user, _SMALL_TOKENS if self.small else _TOKENS, self._schema(), "turn", self.tools.offers
        )

    def read(self, answer: Answer) -> TurnCompleted | None:
        text, broken, fields = read_turn(answer)
        text = without_repeats(unsigned(mask(text), self.call.speaker))
        text = whole(text, WIDTH, broken=broken or self.small)
        if self.small:
            text = one_line(unforced(without_echoes(text, (turn.text for turn in self.turns)) or text))
        # What was cut out above may have stood in front of a marker.
        text = _without_marker(text)
        if not any(char.isalnum() for char in text):
            return None
        question = fields.get("question") if self.may_ask else None
        question = whole(one_line(mask(question)), QUESTION_WIDTH) if isinstance(question, str) else ""
        asks = question.endswith(("?", "？", "؟", ";")) and question not in self.state.spec.topic
        if asks:
            text = f"{text.removesuffix(question).rstrip()}\n\n{question}".lstrip()
        ballot = read_ballot(fields.get("ballot"), self.state, self.ballot_options)
        return TurnCompleted(
            call=self.call.id,
            text=text,
            ballot=ballot,
            asks=asks,
            toolless=answer.toolless,
            **self.role.read(fields, self.state),
        )

    def _persona(self, template: Templates) -> list[str | PromptPart]:
        speaker = self.call.speaker
        parts: list[str | PromptPart] = [
            template("persona", name=label(speaker.name), lens=inert(speaker.lens))
        ]
        if speaker.briefing:
            parts += [template("briefing"), PromptPart("briefing", speaker.briefing, Priority.VITAL)]
        return parts

    def _task(self, template: Templates, owed: list[Reply]) -> list[str | PromptPart]:
        turns, mine, rival = self.turns, self.mine, self.rival
        parts: list[str | PromptPart] = []
        if not (owed and (self.call.extra or self.small)):
            follows = any(run.verdicts for run in self.history)
            task = "rebut" if mine else "follow_up" if follows else "join" if turns else "open"
            parts.append(
                template(
                    self.role.task or task, rival=label(rival.call.speaker.name) if rival else "the panel"
                )
            )
        if self.ballot_options and (ballots := [turn.ballot for turn in mine if turn.ballot]):
            parts.append(template("last_ballot", ballot=listed(ballots[-1:])))
        if owed:
            parts += [template("owed"), *(transcript.as_part(r, Priority.VITAL) for r in owed)]
            parts.append(template("only_answer" if self.call.extra else "answer", names=_names(owed)))
        return parts

    def _form(self, template: Templates) -> list[str]:
        lines = [template("form"), template("text")]
        if self.ballot_options and self.ballot_options.write_in:
            found = [option for option in self.ballot_options.options if option not in USUAL_OPTIONS]
            lines += [template("write_in"), template("found", options=listed(found)) if found else ""]
        elif self.ballot_options:
            lines.append(template("ballot", options=listed(self.ballot_options.options)))
        return [*lines, *self.role.lines(template), template("question") if self.may_ask else ""]

    def _schema(self) -> Schema:
        ballots, template = self.ballot_options, Templates("turn")
        rest = ({"question": _QUESTION if self.small else TEXT} if self.may_ask else {}) | self.role.fields
        if not self.small:
            ballot = {"ballot": TEXT if ballots.write_in else one_of(ballots.options)} if ballots else {}
            return record({"text": TEXT} | ballot | rest)
        body = self._openings()
        if ballots is None:
            return record({"text": outlined(*body)} | rest)
        if ballots.write_in:
            return record({"text": outlined(*body, *template.openings("choice")), "ballot": _WRITE_IN} | rest)
        # One form for each option, ending in a sentence that commits to it, makes text and ballot agree.
        closings = {
            o: template.openings(o if o in USUAL_OPTIONS else "option", option=o) for o in ballots.options
        }
        forms = ({"text": outlined(*body, *end), "ballot": one_of([o])} for o, end in closings.items())
        return {"anyOf": [record(form | rest) for form in forms]}

    def _openings(self) -> list[str]:
        template, owed = Templates("turn"), self.owed[-MOST_NAMED:]
        if owed:
            said = owed[-1].message.text
            kind = "why" if _WHY.search(said) else "answer" if "?" in said else "new_fact"
            return template.openings(kind, names=_names(owed))
        if self.role.task:
            return template.openings(self.role.task, self.seat)
        if rival := self.rival:
            return template.openings("rebut", self.seat + self.call.round - 2, rival=rival.call.speaker.name)
        return template.openings("view", self.seat)


def _names(replies: Sequence[Reply]) -> str:
    return ", ".join(dict.fromkeys(label(reply.message.author.name) for reply in replies))


def read_turn(answer: Answer) -> tuple[str, bool, dict[str, object]]:
    """What the speaker said, whether it breaks off, and the other fields."""
    raw = _without_marker(answer.text)
    if not _JSON.search(raw):
        fenced = _FENCED.match(raw)
        return fenced[1] if fenced else raw, answer.truncated, {}
    if (fields := json_object(raw)) and isinstance(text := fields.get("text"), str):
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
