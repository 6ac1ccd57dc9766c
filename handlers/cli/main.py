"""The `moot` command. A command imports what it needs when it runs, so that `--help` is quick."""

import gc
import io
import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.flags import NOT_IN_EVAL
from handlers.cli import backup, decisions, discussion, flags, loop, shell, standup
from handlers.cli.shell import AsJson, group

app = group(
    "Moot helps a team decide: it gathers the facts, asks the people, cites what it rests on, and remembers."
    "\n\nNew here? `moot demo` shows it without Slack. `moot setup` and then `moot serve` put it in Slack."
)
PublicUrl = Annotated[
    str | None, typer.Option(help="The server's public https address, for HTTP mode instead of Socket Mode.")
]

# Chat apps and word processors turn `--` into a dash.
_DASH = re.compile(r"\A(?:[–—−]-?|-[–—−])(?=[a-z][a-z-]+(?:=|\Z))")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("moot"))
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def demo(
    topic: Annotated[str | None, typer.Option(help="The first debate, as typed after /debate.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For the playground; 0 takes a free one.")] = 0,
    once: Annotated[bool, typer.Option("--once", help="Exit after the verdict.")] = False,
) -> None:
    """Try Moot in your browser, without Slack."""
    from handlers.cli.demo import run_demo

    shell.run(run_demo(topic, port, once), stopped=shell.NO_RESULT if once else 0)


@app.command()
def setup(url: PublicUrl = None) -> None:
    """Connect Moot to Slack and a model, step by step."""
    from handlers.cli.setup import run_setup

    shell.run(run_setup(url))


@app.command()
def serve() -> None:
    """Run the Slack bot, the dashboard and the API."""
    from handlers.cli.serve import run_server

    shell.run(run_server(), stopped=0)


@app.command()
def doctor(
    channel: Annotated[
        str | None,
        typer.Option(help="Also post a test thread in this channel, try what Moot relies on, and delete it."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check Slack, the models, the settings and the database."""
    from handlers.cli.doctor import run_doctor

    shell.run(run_doctor(channel, as_json))


@app.command()
@shell.command
async def manifest(url: PublicUrl = None) -> None:
    """Print the Slack app's manifest, and a link that creates the app."""
    from handlers.slack.manifest import creation_link, manifest_yaml

    print(f"{manifest_yaml(url)}# To create the app, open this link:\n# {creation_link(url)}")


@app.command()
def mcp() -> None:
    """Offer Moot to a coding agent, as an MCP server."""
    from importlib.util import find_spec

    if find_spec("mcp") is None:
        from storage.errors import how_to_install

        fix = f"`moot mcp` needs a package that is not installed. {how_to_install('mcp')}"
        raise typer.Exit(shell.print_error(fix, shell.BAD_INPUT))
    from handlers.mcp import server

    shell.run(server.serve(), stopped=0)


@app.command("eval")
@flags.with_debate_flags(but=NOT_IN_EVAL)
def evaluate(
    file: Annotated[Path, typer.Option(help="Labelled questions: JSON Lines, or StrategyQA's file.")],
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Draw so many at random.")] = None,
    draw: Annotated[int, typer.Option(metavar="N", help="Another number draws other questions.")] = 0,
    deal_facts: Annotated[
        bool, typer.Option("--deal-facts", help="Share each question's facts out among the panelists.")
    ] = False,
    ask_people: Annotated[
        bool, typer.Option("--ask-people", help="Share them out among scripted people, who are asked.")
    ] = False,
    results: Annotated[
        Path, typer.Option(metavar="FILE", help="Where answers are kept. What it holds is not asked again.")
    ] = Path("moot-eval.jsonl"),
    as_json: AsJson = False,
    **debate: str | bool | None,
) -> None:
    """Compare one call, a vote and the debate on labelled questions."""
    from handlers.cli.evaluate import run_evaluation

    given = flags.given(**debate)
    shell.run(
        run_evaluation(file, limit, draw, deal_facts or ask_people, ask_people, results, as_json, given)
    )


app.command()(backup.backup)
app.command()(backup.restore)
app.add_typer(discussion.app, name="discussion")
app.add_typer(decisions.app, name="decisions")
app.add_typer(standup.app, name="standup")
app.add_typer(loop.app, name="loop")


def main() -> None:
    """Run the command named in `sys.argv`."""
    # Importing makes a great many objects and no garbage.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    app([_DASH.sub("--", _decoded(word)) for word in sys.argv[1:]], prog_name="moot")


def _decoded(word: str) -> str:
    """Decode UTF-8 that an ASCII locale turned into escapes, which cannot be stored."""
    return os.fsencode(word).decode(errors="replace") if re.search("[\udc80-\udcff]", word) else word


if __name__ == "__main__":
    main()
