"""What `moot loop` does and prints, but for `validate`."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from bot.config.settings import load_settings
from bot.discussion.results import match_option
from bot.loops.definition.inputs import split_pairs
from handlers.cli import shell
from handlers.cli.outcome import check_expectation
from handlers.cli.shell import inert
from handlers.web.client import Client, Json
from handlers.web.loops import Loops


@asynccontextmanager
async def _loops() -> AsyncIterator[Loops]:
    async with Client.open(load_settings()) if shell.is_remote() else shell.open_runtime() as backend:
        yield Loops(backend)


async def create(file: str, workspace: str | None, as_json: bool) -> None:
    async with _loops() as loops:
        loop = await loops.publish(file, workspace)
    if as_json:
        return shell.print_json(loop)
    print(f"The loop `{loop['name']}` is published as version {loop['version']}.")
    if loop["next"]:
        print(f"It next runs at {loop['next']}, if `moot serve` is running.")


async def list_all(name: str, limit: int, cursor: int | None, as_json: bool) -> None:
    async with _loops() as loops:
        found = {"loops": [await loops.one(name)]} if name else await loops.every()
        found |= await loops.runs(found["loops"][0]["name"] if name else "", limit, cursor)
    if as_json:
        return shell.print_json(found)
    if not found["loops"]:
        print("There are no loops. `moot loop create --file FILE` publishes one.")
    for loop in found["loops"]:
        print(f"{loop['name']}, version {loop['version']}")
        _facts(
            About=loop["description"],
            Use=loop["catalog"]["use_when"],
            Goal=loop["goal"],
            Done=loop["definition_of_done"],
            Inputs=", ".join(name + "*" * wanted["required"] for name, wanted in loop["inputs"].items()),
            Starts=", ".join(loop["start"]),
            Next=loop["next"],
        )
    if found["runs"]:
        print("\nRuns")
    for run in found["runs"]:
        about = f"{run['created_at'][:16].replace('T', ' ')}  {run['status']:<9}  {run['name']}"
        print(inert(f"  {run['id']}  {about}  {run['decision'] or ''}".rstrip()))
    if found["next"]:
        print(f"For older ones: --cursor {found['next']}")


async def run(name: str, pairs: list[str], workspace: str | None, expect: str | None, as_json: bool) -> int:
    inputs, out = split_pairs(pairs), sys.stderr if as_json else sys.stdout
    async with _loops() as loops:
        check_expectation(expect, (await loops.one(name))["options"])
        now, shown = await loops.start(name, "cli", inputs, workspace), 0
        print(f"Run {now['id']} of `{now['name']}`, version {now['version']}.", file=out, flush=True)
        try:
            async with aclosing(loops.follow(now)) as changes:
                async for now in changes:
                    for step in now["steps"][shown:]:
                        print(inert(f"  {step['text']}"), file=out, flush=True)
                    shown = len(now["steps"])
        except asyncio.CancelledError:
            shell.complain(f"It goes on in the server. To stop it: moot loop cancel {now['id']}", 0)
    if as_json:
        shell.print_json(now)
    return _exit_code(now, expect)


async def describe(run_id: str, as_json: bool) -> None:
    async with _loops() as loops:
        found = await loops.run(run_id)
    if as_json:
        return shell.print_json(found)
    print(f"Run {found['id']} of `{found['name']}`, version {found['version']}: {found['status']}")
    inputs = json.dumps(found["inputs"], ensure_ascii=False)
    _facts(Error=found["error"], Goal=found["goal"], Done=found["definition_of_done"], Inputs=inputs)
    print("\nNodes")
    for name, node in found["nodes"].items():
        output = "" if node["output"] is None else json.dumps(node["output"], ensure_ascii=False)
        print(inert(f"  {name}  {node['status']}  {output}".rstrip()))
    print("\nSteps")
    for step in found["steps"]:
        print(inert(f"  {step['at'][11:19]}  {step['text']}"))


async def cancel(run_id: str, as_json: bool) -> None:
    async with _loops() as loops:
        had_ended, after = (await loops.run(run_id))["ended_at"], await loops.cancel(run_id)
    if as_json:
        return shell.print_json(after)
    print(
        f"Run {after['id']} " + (f"had ended already: {after['status']}." if had_ended else "is cancelled.")
    )


def _exit_code(ended: Json, expect: str | None) -> int:
    decision = ended["decision"]
    if ended["status"] != "done":
        why = f"Run {ended['id']} is not done ({ended['status']}). {ended['error'] or ''}"
        return shell.complain(why.strip(), shell.NO_RESULT)
    if expect is not None and decision is None:
        return shell.complain(f"Run {ended['id']} asked nobody, so it has no decision.", shell.NO_RESULT)
    if expect is not None and not match_option(expect, [decision]):
        return shell.complain(f"The decision is {decision}, not {expect}.", shell.UNEXPECTED)
    return 0


def _facts(**facts: str | None) -> None:
    for label, text in facts.items():
        if text:
            print(inert(f"  {label + ':':<8}{' '.join(text.split())}"))
