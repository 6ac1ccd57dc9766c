"""The extra task and fields that a pattern gives a speaker, such as an approval or a handoff."""

import json
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BeforeValidator, StrictBool

from bot.agents.answer import listed
from bot.agents.output import Loose, Many, Offers, Output
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.templates import Templates
from bot.discussion.patterns.order import eligible
from bot.discussion.run import Call
from bot.discussion.spec import END, PERSON
from bot.discussion.state import State
from bot.text.masking import mask

MAX_VARIABLES, MAX_NAME, MAX_VALUE = 30, 60, 500

_NOBODY = "nobody"


class Variable(Output):
    name: Annotated[str, BeforeValidator(lambda given: str(given or ""))]
    value: Any = None


class RoleOutput(Output):
    """The fields that end a turn's answer. Only JSON's own `true` approves."""

    approved: StrictBool = False
    handoff: Loose = ""
    variables: Many[Variable] = ()


@dataclass(frozen=True)
class Role:
    """One speaker's extra task and fields."""

    task: str | None = None
    """The key of the wording that takes the place of the usual task."""
    approves: bool = False
    may_pass: bool = False
    handoffs: dict[str, str] = field(default_factory=dict)
    """By the word that the model is to use."""

    @property
    def offers(self) -> Offers:
        hands_off = bool(self.handoffs)
        words = hands_off and [*self.handoffs, _NOBODY]
        return {"approved": self.approves, "handoff": words, "variables": hands_off}

    def lines(self, template: Templates) -> list[str]:
        words = listed([*self.handoffs, _NOBODY])
        return [
            *(template(name, handoffs=words) for name, offer in self.offers.items() if offer),
            template("may_pass") if self.may_pass else "",
        ]

    def read(self, output: RoleOutput, state: State) -> dict[str, Any]:
        """Return the fields of the turn."""
        found: dict[str, Any] = {"approves": output.approved} if self.approves else {}
        if self.handoffs:
            by_word = {word.lower(): target for word, target in self.handoffs.items()}
            found["handoff"] = by_word.get(output.handoff.strip().lower())
            found["variables"] = _variables(output.variables, state)
        return found


def role(state: State, call: Call) -> Role:
    spec, me = state.spec, call.speaker.id
    has_spoken = any(turn.call.speaker.id == me for turn in state.turns)
    if spec.pattern == "review" and me == spec.panelists[-1].id:
        # Answering a person, the critic may withdraw its approval.
        return Role(None if call.extra else "check", approves=True)
    match None if call.extra else spec.pattern:
        case "pair":
            return Role(may_pass=has_spoken)
        case "review" if me == spec.panelists[0].id:
            return Role("revise" if has_spoken else "propose")
        case "review":
            return Role("comment")
        case "swarm":
            handoffs = {p.id: p.id for p in eligible(state) if p.id != me} | {"a person": PERSON}
            handoffs |= {"the end": END} if len(state.have_spoken | {me}) >= state.quorum else {}
            return Role(handoffs=handoffs)
    return Role()


def variable_parts(state: State) -> list[PromptPart]:
    text = json.dumps(state.variables, ensure_ascii=False)
    return (
        [PromptPart("background", text, Priority.VITAL, {"kind": "shared variables"})]
        if state.variables
        else []
    )


def _variables(given: tuple[Variable, ...], state: State) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for item in given:
        if name := mask(item.name)[:MAX_NAME].strip():
            has_room = name in state.variables or len(state.variables.keys() | found) < MAX_VARIABLES
            found |= {name: _value(item.value, state.variables.get(name, ""))} if has_room else {}
    return found


def _value(given: object, old: object) -> Any:
    """A model writes every value as text. A variable that held a number or a flag goes on doing so."""
    text = mask(given if isinstance(given, str) else json.dumps(given))[:MAX_VALUE]
    if isinstance(old, str):
        return text
    try:
        return json.loads(text.lower() if isinstance(old, bool) else text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
