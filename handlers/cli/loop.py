"""`moot loop`: validate, publish and run loops."""

import json
import sys
from contextlib import aclosing
from typing import TYPE_CHECKING, Annotated, Any

import typer

from handlers.cli import shell
from handlers.cli.shell import AsJson, Cursor, Expect, RunId, printable

if TYPE_CHECKING:
    from bot.loops.definition.people import Personas
    from handlers.service import Json

app = shell.group("Loops: ask a channel, check the decision, and act on it.")

File = Annotated[str, typer.Option("--file", "-f", metavar="FILE", help="The definition, in YAML.")]
Workspace = Annotated[
    str | None, typer.Option("--workspace", metavar="ID", help="Accepted, as AGH's commands have it.")
]


@app.command()
@shell.command
async def validate(file: File, workspace: Workspace = None, as_json: AsJson = False) -> int:
    """Report every problem in a definition. Nothing is saved."""
    from bot.errors import Refusal
    from bot.loops.definition.file import load_loop
    from bot.loops.definition.reader import Invalid

    personas = _personas()
    try:
        loop = load_loop(file, personas)
    except Refusal as refusal:
        if not as_json:
            return shell.print_error(str(refusal), shell.BAD_INPUT)
        found = refusal.problems if isinstance(refusal, Invalid) else [(None, str(refusal))]
        problems = [{"line": line, "message": message} for line, message in found]
        shell.print_json({"valid": False, "name": None, "problems": problems})
        return shell.BAD_INPUT
    if as_json:
        shell.print_json({"valid": True, "name": loop.name, "problems": []})
    else:
        steps = ", ".join(node.id for node in loop.nodes)
        print(printable(f"The loop `{loop.name}` is valid. Its steps: {steps}."))
    return 0


@app.command()
@shell.command
async def create(file: File, workspace: Workspace = None, as_json: AsJson = False) -> None:
    """Publish a definition as its loop's next version."""
    async with shell.service() as service:
        loop = await service.publish_loop(file, workspace)
    if as_json:
        return shell.print_json(loop)
    print(f"The loop `{loop['name']}` is published as version {loop['version']}.")
    if loop["next"]:
        print(f"It next runs at {loop['next']}, if `moot serve` is running.")


@app.command("list")
@shell.command
async def list_all(
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="Only this loop.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many runs to show.")] = 20,
    cursor: Cursor = None,
    workspace: Workspace = None,
    as_json: AsJson = False,
) -> None:
    """List the loops, and their runs, newest first."""
    async with shell.service() as service:
        found: dict[str, Any] = (
            {"loops": [await service.get_loop(name)]} if name else dict(await service.list_loops())
        )
        found |= await service.list_loop_runs(found["loops"][0]["name"] if name else "", limit, cursor)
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
        print(printable(f"  {run['id']}  {about}  {run['decision'] or ''}".rstrip()))
    if found["next"]:
        print(f"For older ones: --cursor {found['next']}")


@app.command("run")
@shell.command
async def run_loop(
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="A published loop.")],
    inputs: Annotated[
        list[str] | None, typer.Option("--input", metavar="K=V", help="An input, as JSON or a bare string.")
    ] = None,
    expect: Expect = None,
    workspace: Workspace = None,
    as_json: AsJson = False,
) -> int:
    """Start a loop, show its steps, and wait for its end. Needs `moot serve`."""
    import asyncio

    from bot.loops.definition.inputs import split_pairs
    from handlers.service import check_expectation

    values, out = split_pairs(inputs or []), sys.stderr if as_json else sys.stdout
    async with shell.service() as service:
        check_expectation(expect, (await service.get_loop(name))["options"])
        now, shown = await service.start_loop(name, "cli", values, workspace), 0
        print(f"Run {now['id']} of `{now['name']}`, version {now['version']}.", file=out, flush=True)
        try:
            async with aclosing(service.follow_loop_run(now)) as changes:
                async for now in changes:
                    for step in now["steps"][shown:]:
                        print(printable(f"  {step['text']}"), file=out, flush=True)
                    shown = len(now["steps"])
        except asyncio.CancelledError:
            shell.print_error(f"It goes on in the server. To stop it: moot loop cancel {now['id']}", 0)
    if as_json:
        shell.print_json(now)
    return _exit_code(now, expect)


@app.command()
@shell.command
async def describe(run_id: RunId, workspace: Workspace = None, as_json: AsJson = False) -> None:
    """Show a run: each node's state and output, and its steps."""
    async with shell.service() as service:
        found = await service.get_loop_run(run_id)
    if as_json:
        return shell.print_json(found)
    print(f"Run {found['id']} of `{found['name']}`, version {found['version']}: {found['status']}")
    inputs = json.dumps(found["inputs"], ensure_ascii=False)
    _facts(Error=found["error"], Goal=found["goal"], Done=found["definition_of_done"], Inputs=inputs)
    print("\nNodes")
    for name, node in found["nodes"].items():
        output = "" if node["output"] is None else json.dumps(node["output"], ensure_ascii=False)
        print(printable(f"  {name}  {node['status']}  {output}".rstrip()))
    print("\nSteps")
    for step in found["steps"]:
        print(printable(f"  {step['at'][11:19]}  {step['text']}"))


@app.command()
@shell.command
async def cancel(run_id: RunId, workspace: Workspace = None, as_json: AsJson = False) -> None:
    """Stop a run. Its remaining steps are not taken."""
    async with shell.service() as service:
        had_ended = (await service.get_loop_run(run_id))["ended_at"]
        after = await service.cancel_loop_run(run_id)
    if as_json:
        return shell.print_json(after)
    outcome = f"had ended already: {after['status']}" if had_ended else "is cancelled"
    print(f"Run {after['id']} {outcome}.")


def _personas() -> "Personas":
    from bot.config.file import load_config
    from bot.config.settings import load_settings
    from bot.team.team_settings import peek_personas
    from storage.errors import StorageError

    settings = load_settings()
    config = load_config(settings)
    try:
        # Opening the service would create the database, migrate it and end orphaned runs.
        return peek_personas(settings.database_url, config)
    except StorageError as error:
        shell.print_error(f"Personas made in Slack are left out. {error}", 0)
        return config.personas


def _exit_code(ended: "Json", expect: str | None) -> int:
    from bot.discussion.verdicts.results import match_option

    decision = ended["decision"]
    if ended["status"] != "done":
        why = f"Run {ended['id']} is not done ({ended['status']}). {ended['error'] or ''}"
        return shell.print_error(why.strip(), shell.NO_RESULT)
    if expect is not None and decision is None:
        return shell.print_error(f"Run {ended['id']} asked nobody, so it has no decision.", shell.NO_RESULT)
    if expect is not None and not match_option(expect, [decision]):
        return shell.print_error(f"The decision is {decision}, not {expect}.", shell.UNEXPECTED)
    return 0


def _facts(**facts: str | None) -> None:
    for label, text in facts.items():
        if text:
            print(printable(f"  {label + ':':<8}{' '.join(text.split())}"))
