"""`moot loop`."""

from typing import TYPE_CHECKING, Annotated

import typer

from handlers.cli.shell import BAD_INPUT, AsJson, complain, group, inert, print_json, run

if TYPE_CHECKING:
    from bot.loops.definition.people import Personas

app = group("Loops: ask a channel, check the decision, and act on it.")

File = Annotated[str, typer.Option("--file", "-f", metavar="FILE", help="The definition, in YAML.")]
Workspace = Annotated[
    str | None, typer.Option("--workspace", metavar="ID", help="Accepted, as AGH's commands have it.")
]
RunId = Annotated[str, typer.Argument(metavar="ID", help="A run's id, or the start of it.")]


@app.command()
def validate(file: File, workspace: Workspace = None, as_json: AsJson = False) -> None:
    """Report every problem in a definition. Nothing is saved."""
    run(_validate(file, as_json))


@app.command()
def create(file: File, workspace: Workspace = None, as_json: AsJson = False) -> None:
    """Publish a definition as its loop's next version."""
    from handlers.cli import looping

    run(looping.create(file, workspace, as_json))


@app.command("list")
def list_all(
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="Only this loop.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many runs to show.")] = 20,
    cursor: Annotated[
        int | None, typer.Option(min=0, max=10**18 - 1, help="The `next` of the page before.")
    ] = None,
    workspace: Workspace = None,
    as_json: AsJson = False,
) -> None:
    """List the loops, and their runs, newest first."""
    from handlers.cli import looping

    run(looping.list_all(name, limit, cursor, as_json))


@app.command("run")
def run_loop(
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="A published loop.")],
    inputs: Annotated[
        list[str] | None, typer.Option("--input", metavar="K=V", help="An input, as JSON or a bare string.")
    ] = None,
    expect: Annotated[
        str | None, typer.Option(metavar="OPTION", help="Exit 3 if the decision is another.")
    ] = None,
    workspace: Workspace = None,
    as_json: AsJson = False,
) -> None:
    """Start a loop, show its steps, and wait for its end. Needs `moot serve`."""
    from handlers.cli import looping

    run(looping.run(name, inputs or [], workspace, expect, as_json))


@app.command()
def describe(run_id: RunId, workspace: Workspace = None, as_json: AsJson = False) -> None:
    """Show a run: each node's state and output, and its steps."""
    from handlers.cli import looping

    run(looping.describe(run_id, as_json))


@app.command()
def cancel(run_id: RunId, workspace: Workspace = None, as_json: AsJson = False) -> None:
    """Stop a run. Its remaining steps are not taken."""
    from handlers.cli import looping

    run(looping.cancel(run_id, as_json))


async def _validate(file: str, as_json: bool) -> int:
    from bot.errors import Refusal
    from bot.loops.definition.file import load_loop
    from bot.loops.definition.reader import Invalid

    personas = _personas()
    try:
        loop = load_loop(file, personas)
    except Refusal as refusal:
        if not as_json:
            return complain(str(refusal), BAD_INPUT)
        found = refusal.problems if isinstance(refusal, Invalid) else [(None, str(refusal))]
        problems = [{"line": line, "message": message} for line, message in found]
        print_json({"valid": False, "name": None, "problems": problems})
        return BAD_INPUT
    if as_json:
        print_json({"valid": True, "name": loop.name, "problems": []})
    else:
        print(
            inert(f"The loop `{loop.name}` is valid. Its steps: {', '.join(node.id for node in loop.nodes)}.")
        )
    return 0


def _personas() -> "Personas":
    """Opening the runtime would create the database, migrate it and end orphaned runs."""
    from contextlib import closing

    from bot.config.file import load_config
    from bot.config.settings import load_settings
    from bot.discussion.persona import Persona
    from storage import preferences, schema
    from storage.backend import backend_for
    from storage.database import snapshot
    from storage.errors import StorageError

    settings = load_settings()
    configured, added = load_config(settings).personas, {}
    try:
        with closing(backend_for(settings.database_url)) as backend:
            if backend.exists():
                with snapshot(backend) as db:
                    added = preferences.every(db, "persona") if schema.revision_of(db, backend.name) else {}
    except StorageError as error:
        complain(f"Personas made in Slack are left out. {error}", 0)
    return {**{name: Persona.model_validate(data) for name, data in added.items()}, **configured}
