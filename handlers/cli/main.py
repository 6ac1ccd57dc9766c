"""The `moot` command. A command imports what it needs when it runs, so that `--help` is quick."""

import gc
import io
import os
import re
import sys
from typing import Annotated

import typer

from handlers.cli import backup, decisions, demo, discussion, doctor, evaluate, loop, mcp, serve, standup
from handlers.cli.shell import group

app = group("Moot helps a team decide: a panel debates in Slack, people join in, and the decision is kept.")
app.command()(demo.demo)
app.command()(serve.serve)
app.command()(doctor.doctor)
app.command()(mcp.mcp)
app.command("eval")(evaluate.evaluate)
app.command()(backup.backup)
app.command()(backup.restore)
app.add_typer(discussion.app, name="discussion")
app.add_typer(standup.app, name="standup")
app.add_typer(loop.app, name="loop")
app.add_typer(decisions.app, name="decisions")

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


def main() -> None:
    # Importing makes a great many objects and no garbage.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    app([_DASH.sub("--", _decoded(word)) for word in sys.argv[1:]], prog_name="moot")


def _decoded(word: str) -> str:
    """Under an ASCII locale, what was typed in UTF-8 arrives as escapes that cannot be stored."""
    return os.fsencode(word).decode(errors="replace") if re.search("[\udc80-\udcff]", word) else word


if __name__ == "__main__":
    main()
