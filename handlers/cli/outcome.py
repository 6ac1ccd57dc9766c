"""Waiting for a run, and what its end means to a script."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bot.discussion.report import full_report
from bot.discussion.results import match_option
from bot.discussion.spec import NO_CONSENSUS
from bot.discussion.state import State
from bot.errors import Refusal
from handlers.cli import shell
from handlers.cli.terminal import Terminal

if TYPE_CHECKING:
    from bot.engine.runtime import Runtime


def check_expectation(expect: str | None, options: Sequence[str]) -> None:
    if expect is not None and options and not match_option(expect, [*options, NO_CONSENSUS]):
        raise Refusal(f"`--expect {expect[:60]}` is not among the options: {', '.join(options)}.")


def exit_code(state: State, expect: str | None) -> int:
    if state.current_verdict is None:
        why = state.end.error if state.end and state.end.error else ""
        return shell.complain(
            f"Run {state.id} has no verdict ({state.status}). {why}".strip(), shell.NO_RESULT
        )
    decision = state.current_verdict.verdict.decision
    if expect is not None and match_option(expect, state.decisions) != decision:
        return shell.complain(f"The decision is {decision}, not {expect}.", shell.UNEXPECTED)
    return 0


def show_verdict(asked: str, state: State, run: Mapping[str, Any], expect: str | None, as_json: bool) -> int:
    """`state`, and `run` as its JSON, hold the verdict that stands in the thread of the run `asked`."""
    if state.id != asked:
        shell.complain(f"The thread's current verdict is that of run {state.id}, shown here.", 0)
    if as_json:
        shell.print_json(run["verdict"])
    elif state.current_verdict:
        Terminal().verdict(state)
    return exit_code(state, expect)


def show_cancelled(state: State, had_ended: bool) -> None:
    if had_ended:
        print(f"Run {state.id} had ended already: {state.status}.")
    else:
        print(f"Run {state.id} " + ("is cancelled." if state.end else "stops once its calls are in."))


async def see_through(runtime: "Runtime", state: State, expect: str | None, as_json: bool) -> int:
    terminal = Terminal(stderr=as_json)
    try:
        state = await terminal.watch(runtime.follow(state.id))
    except asyncio.CancelledError:
        await runtime.halt()
        state = await runtime.log.state(state.id)
        if not state.end:
            shell.complain(f"It goes on in Slack. To stop it: moot discussion cancel {state.id}", 0)
    if as_json:
        shell.print_json(full_report(state))
    return exit_code(state, expect)
