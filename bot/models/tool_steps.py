"""Hands a model its own reasoning back between the tool calls of one turn.

The Responses API gives that reasoning encrypted. Words in it could not be erased, so it is kept in memory
only. Without it, as after a restart, the model reads the results in its prompt, like any other model.
"""

from collections.abc import Sequence
from typing import Any

from bot.models.call import Prompt

Item = dict[str, Any]
"""An item of the Responses API's input or output."""

MOST_KEPT = 500

_NO_RESULT = "There is no result for this call."


class ToolSteps:
    """The latest answers in which one model asked for tools, by turn and by the results that it had then."""

    def __init__(self) -> None:
        self._steps: dict[tuple[str, int], Sequence[Item]] = {}

    def keep(self, prompt: Prompt, output: Sequence[Item]) -> None:
        """Remember the answer to `prompt`, in place of any earlier answer to it."""
        key = prompt.turn, len(prompt.results)
        self._steps.pop(key, None)
        is_whole = all(item.get("encrypted_content") for item in output if item.get("type") == "reasoning")
        if prompt.turn and is_whole and _call_ids(output):
            self._steps[key] = output
        if len(self._steps) > MOST_KEPT:
            del self._steps[next(iter(self._steps))]

    def replay(self, prompt: Prompt) -> tuple[str, tuple[Item, ...]]:
        """Return the user message and the items to follow it, into which the results have moved."""
        user, items, done = prompt.user, list[Item](), 0
        while done < len(prompt.results):
            output = self._steps.get((prompt.turn, done), ())
            items += output
            for index, call_id in enumerate(_call_ids(output), done):
                # A call past the turn's limit was not made, and a result may not have fitted.
                pieces = prompt.results[index] if index < len(prompt.results) else ()
                for piece in pieces:
                    user = user.replace(piece, "", 1)
                result = "".join(pieces) or _NO_RESULT
                items.append({"type": "function_call_output", "call_id": call_id, "output": result})
            done += len(_call_ids(output)) or 1
        return user, tuple(items)


def _call_ids(output: Sequence[Item]) -> list[object]:
    return [item.get("call_id") for item in output if item.get("type") == "function_call"]
