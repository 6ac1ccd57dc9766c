"""Offers a turn its lookups as a field of its answer, so that a model needs no way to call tools."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from bot.agents.output import Choice, Loose, Many, Output
from bot.agents.prompt_parts import Priority, PromptPart, inert
from bot.agents.room import Room
from bot.agents.templates import Templates
from bot.discussion.budget import is_near_cap
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.lookups.calculator import SourceTable
from bot.text.limit import Limit
from bot.tools.tool import Tool

MAX_QUERY = 1000
_MOST_TABLES = 30


class Lookup(Output):
    """One thing that a model wants looked up."""

    where: Choice
    name: Annotated[str, Limit(100)] = ""
    query: Annotated[Loose, Limit(MAX_QUERY)]
    uses: Annotated[Many[Loose], Limit(8, items=8)] = ()


@dataclass(frozen=True)
class WantedLookups:
    """A turn's answer that asks for lookups first."""

    lookups: Sequence[Lookup]


def may_look_up(state: State, call: Call, room: Room) -> bool:
    """A panelist looks things up before its first turn, and before it answers a person."""
    steps = {one.step for one in state.lookups if one.call == call.id}
    is_time = bool(call.answers) or call.speaker.id not in state.have_spoken
    is_free = len(steps) < room.lookup_steps and not (is_near_cap(state) or state.decide_now)
    return is_time and is_free and bool(state.next_fact) and not state.spec.rules.chat


@dataclass(frozen=True)
class TurnLookups:
    """Where one turn may look, and what it has looked up."""

    state: State
    call: Call
    places: Sequence[str]
    """Those that have something to find."""
    tables: Mapping[str, SourceTable]
    tools: Callable[[], Mapping[str, Tool]]
    """Gives the read-only tools, if the model has by then turned out unable to call them itself."""

    def offered(self, room: Room) -> list[str]:
        return [*(self.places if may_look_up(self.state, self.call, room) else ()), *self.tools()]

    def lines(self, room: Room) -> list[str | PromptPart]:
        """Return the lines that describe the field."""
        if not (offered := self.offered(room)):
            return []
        template, tools = Templates("lookups"), self.tools()
        lines: list[str | PromptPart] = [template("offer", most=room.lookups)]
        lines += [template(place) for place in offered if place not in tools]
        for tool in tools.values():
            described = {"description": inert(tool.description[:1000]), "schema": json.dumps(tool.schema)}
            lines.append(template("tool", name=tool.name, **described))
        return [*lines, *(formula_lines(self.tables) if "calculation" in offered else ())]

    def parts(self) -> list[str | PromptPart]:
        """Remind the speaker of what it has looked up."""
        template = Templates("lookups")
        done = [
            PromptPart("lookup", f"{one.text}\n{one.problem}".strip(), Priority.VITAL, {"where": one.where})
            for one in self.state.lookups
            if one.call == self.call.id
        ]
        return [template("done"), *done] if done else []


def formula_lines(tables: Mapping[str, SourceTable]) -> list[str | PromptPart]:
    """Say how a formula is written, and over which tables."""
    template = Templates("lookups")
    described = [
        PromptPart(
            "lookup",
            f"{name}({', '.join(json.dumps(header, ensure_ascii=False) for header in table.headers)})",
            Priority.BACKGROUND,
            {"table": table.origin, "rows": len(table.rows)},
        )
        for name, table in list(tables.items())[:_MOST_TABLES]
    ]
    return [template("formulas"), template("tables") * bool(tables), *described]
