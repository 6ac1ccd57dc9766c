"""Asks a run's questions at the terminal, when it has no thread to ask them in."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from select import select

from bot.discussion import events as e
from bot.discussion.spec import APPROVE, DENY, END, SKIP, Person
from bot.discussion.state import State
from bot.discussion.talk.state import Question
from bot.eventlog.log import EventLog
from bot.eventlog.transaction import Transaction
from bot.text.masking import mask
from bot.tools.functions import invoke

Prompter = Callable[[str], Awaitable[str | None]]
"""Shows a question. None means that nobody is there."""

OPERATOR = Person(id="operator", name="You")


async def on_terminal(question: str) -> str | None:
    return await on_standard_input(question) if has_terminal() else None


async def on_standard_input(question: str) -> str | None:
    shown = "".join(char for char in question if char.isprintable() or char == "\n")
    print(shown, end=" ", file=sys.stderr, flush=True)
    try:
        return await _read_line(sys.stdin.fileno())
    except (AttributeError, NotImplementedError, OSError, ValueError):
        # A file, a notebook or Windows: nothing that the event loop can watch.
        with suppress(EOFError, OSError, RuntimeError, UnicodeError):
            return str(await invoke(input))
        return None


async def _read_line(descriptor: int) -> str | None:
    """Unlike a thread in `input`, this can be cancelled, and then takes no later question's answer."""
    loop, readable, line = asyncio.get_running_loop(), asyncio.Event(), b""
    loop.add_reader(descriptor, readable.set)
    try:
        while not line.endswith(b"\n"):
            while not select([descriptor], [], [], 0)[0]:
                readable.clear()
                await readable.wait()
            if not (byte := os.read(descriptor, 1)):
                break
            line += byte
    finally:
        loop.remove_reader(descriptor)
    return line.decode(errors="replace").rstrip("\r\n") if line else None


def has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


class TerminalInput:
    """Puts the open questions of this process's runs to whoever started it, one at a time."""

    def __init__(self, log: EventLog) -> None:
        self.prompter: Prompter = on_terminal
        self._log = log
        self._tasks: dict[tuple[str, int], asyncio.Task[None]] = {}
        self._one_at_a_time = asyncio.Lock()

    def notice(self, state: State) -> None:
        wanted = {(state.id, question.id): question for question in state.open_questions}
        for key in [key for key in self._tasks if key[0] == state.id and key not in wanted]:
            self._tasks.pop(key).cancel()
        for key in wanted.keys() - self._tasks.keys():
            self._tasks[key] = asyncio.create_task(self._attend(state, wanted[key]))

    async def _attend(self, state: State, question: Question) -> None:
        async with self._one_at_a_time:
            events = None
            while events is None:
                events = _understood(state, question, await self.prompter(_wording(state, question)))
        await self._log.write(partial(_store, state.id, question.id, events))


def _wording(state: State, question: Question) -> str:
    name = question.speaker.name if question.speaker else ""
    if question.kind == "approval":
        use = state.tool_calls[question.use]
        again = " It was cut off once, and may have worked." * question.again
        return f"{name} wants to run {use.name} with {use.arguments}.{again} Type `approve` to allow it:"
    if question.kind == "pick":
        return f"Who speaks next? {', '.join(question.choices[:-1])}, or `exit`:"
    last = state.turns[-1] if state.turns else None
    said = f"{last.call.speaker.name}: {last.text}\n" if last and state.spec.rules.chat else ""
    how = (
        "Reply in its place, or press Enter to let it speak"
        if question.kind == "input"
        else "Reply, or press Enter"
    )
    return f"{said}{name} waits for you. {how}; `exit` ends the talk:"


def _understood(state: State, question: Question, typed: str | None) -> list[e.Event] | None:
    """None asks again."""
    if typed is None:
        return [e.Answered(ask=question.id)]
    word = typed.strip().lower()
    answer: str | None = END if word == "exit" else None
    if question.kind == "approval":
        # Piped data may well hold a line that says "yes".
        answer = APPROVE if word == APPROVE or (word in ("y", "yes") and has_terminal()) else DENY
    elif question.kind == "pick":
        answer = answer or (word if word in question.choices else None)
    elif word and not answer:
        text = mask(typed.strip().encode(errors="replace").decode())
        return [
            e.Message(key=f"{state.id}/typed-{question.id}", author=OPERATOR, text=text, wants_answer=True)
        ]
    else:
        answer = answer or SKIP
    return [e.Answered(ask=question.id, by=OPERATOR, answer=answer)] if answer else None


def _store(run_id: str, question_id: int, events: list[e.Event], tx: Transaction) -> None:
    state = tx.load(run_id)
    if any(question.id == question_id for question in state.open_questions):
        tx.append(state, *events)
