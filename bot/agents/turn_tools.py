"""Offers a turn its tools, and quotes their results back to it."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.templates import Templates
from bot.discussion.events import ToolRequested
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.discussion.talk.state import ToolCall
from bot.models.call import Answer, Prompt, ToolSpec
from bot.text.masking import MASK, mask
from bot.tools.tool import MAX_ARGUMENTS, MAX_SHOWN_ARGUMENTS, MAX_USES, PYTHON, Tool

_CODE_BLOCK = re.compile(r"\A\s*+```python\n((?:(?!```).)+)```", re.DOTALL)


@dataclass(frozen=True)
class TurnTools:
    """The tools of one turn, and the calls that it has made of them."""

    tools: Mapping[str, Tool]
    call: Call
    calls: list[ToolCall]
    turn: str
    """Changes when words are edited or deleted, since the model's reasoning so far may hold them."""

    @classmethod
    def of(cls, tools: Mapping[str, Tool], state: State, call: Call) -> "TurnTools":
        return cls(tools, call, state.tool_calls_in(call.id), f"{state.id}:{call.id}:{state.retracted}")

    @property
    def offers(self) -> tuple[ToolSpec, ...]:
        tools = self.tools.values() if len(self.calls) < MAX_USES else ()
        return tuple(ToolSpec(_wire(tool.name), tool.description[:1000], tool.schema) for tool in tools)

    @property
    def read_only(self) -> dict[str, Tool]:
        """Those that need no approval, while the turn may still call any."""
        return {name: tool for name, tool in self.tools.items() if tool.read_only and self.offers}

    def added_to(self, prompt: Prompt) -> Prompt:
        """Return the prompt with the tools on offer, and with the place of each result that `parts` gave."""
        results = (
            re.findall(
                rf'^<lookup [^>]*\bcall="{number}">.*?</lookup>\n?', prompt.user, re.MULTILINE | re.DOTALL
            )
            for number in range(1, len(self.calls) + 1)
        )
        return replace(prompt, tools=self.offers, turn=self.turn, results=tuple(map(tuple, results)))

    def parts(self, passages: Callable[[int], list[PromptPart]] = lambda use: []) -> list[str | PromptPart]:
        """Quote each call and its result. `passages` gives a long result in parts that can be pointed at."""
        template, found = Templates("turn"), []
        for number, use in enumerate(self.calls, 1):
            pieces = passages(use.id)
            text = use.arguments if pieces else f"{use.arguments}\n{use.result or template('denied')}"
            about = {"tool": use.name, "outcome": use.status}
            quoted = [PromptPart("lookup", text, Priority.VITAL, about), *pieces]
            found += [replace(part, about={**part.about, "call": number}) for part in quoted]
        may_code = PYTHON in self.tools and self.offers and not self.calls
        return [*found, template("looked_up") if found else "", template("code") if may_code else ""]

    def requests(self, answer: Answer) -> list[ToolRequested]:
        """One that can only fail, such as an unknown tool, needs no approval, since it will not be run."""
        wanted = list(answer.requests)
        if not wanted and PYTHON in self.tools and (block := _CODE_BLOCK.match(answer.text)):
            wanted = [(PYTHON, json.dumps({"code": block[1]}, ensure_ascii=False))]
        by_wire = {_wire(name): name for name in self.tools}
        requests = []
        for given, arguments in wanted[: max(MAX_USES - len(self.calls), 0)]:
            name, text = by_wire.get(given, given[:80]), mask(arguments[: MAX_ARGUMENTS + 1]) or "{}"
            tool = self.tools.get(name)
            harmless = tool is None or tool.read_only or argument_problem(tool, text) is not None
            requests.append(ToolRequested(call=self.call.id, name=name, read_only=harmless, text=text))
        return requests


def argument_problem(tool: Tool, arguments: str) -> str | None:
    """Why the tool cannot be called with these."""
    most = MAX_ARGUMENTS if tool.read_only else MAX_SHOWN_ARGUMENTS
    # What does not print is shown to an approver as an escape.
    if len(arguments) + 5 * sum(not char.isprintable() for char in arguments) * (not tool.read_only) > most:
        return f"It was not run: its arguments are over {most:,} characters."
    if MASK in arguments:
        return "It was not run: its arguments held what looks like a secret. Leave that out."
    try:
        is_object = isinstance(json.loads(arguments), dict)
    except (ValueError, RecursionError):
        is_object = False
    return None if is_object else "It was not run: its arguments are not a JSON object."


def _wire(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]
