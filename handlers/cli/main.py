"""The `moot` command. A command imports what it needs when it runs, so that `--help` is quick."""

import gc
import io
import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from handlers.cli import backup, decisions, discussion, flags, loop, shell, standup
from handlers.cli.shell import AsJson, group

app = group("Moot helps a team decide: a panel debates in Slack, people join in, and the decision is kept.")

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
    """Try Moot without Slack: the real bot, in a local stand-in with a web page."""
    from handlers.cli.demo import run_demo

    shell.run(run_demo(topic, port, once), stopped=shell.NO_RESULT if once else 0)


@app.command()
def serve() -> None:
    """Run the Slack bot, the dashboard and the API."""
    from handlers.cli.serve import run_server

    shell.run(run_server(), stopped=0)


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the settings, the database, Slack and each model with real calls."""
    from handlers.cli.doctor import run_doctor

    shell.run(run_doctor(as_json))


@app.command()
def mcp() -> None:
    """Offer Moot to a coding agent, as an MCP server on standard input and output."""
    from importlib.util import find_spec

    if find_spec("mcp") is None:
        fix = "`moot mcp` needs the `mcp` extra. In Moot's folder, run: pip install '.[mcp]'"
        raise typer.Exit(shell.print_error(fix, shell.BAD_INPUT))
    from handlers.mcp import server

    shell.run(server.serve(), stopped=0)


@app.command("eval")
@flags.with_debate_flags(but=("options", "wait", "decider", "quiet", "vote", "ask", "anonymous"))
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
    **debate: str | None,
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
app.add_typer(standup.app, name="standup")
app.add_typer(loop.app, name="loop")
app.add_typer(decisions.app, name="decisions")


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
