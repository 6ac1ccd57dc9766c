"""`moot backup` and `moot restore`: copy the database to a file, and back."""

import os
from pathlib import Path
from typing import Annotated

import typer

from handlers.cli import shell
from handlers.cli.shell import AsJson

Target = Annotated[str, typer.Argument(help="A new file, or a folder for one. By default, this folder.")]


@shell.command
async def backup(file: Target = ".", as_json: AsJson = False) -> None:
    """Copy the database to one file. Moot may be running."""
    from datetime import UTC, datetime

    from bot.config.settings import expand_home
    from storage.backup import back_up

    path = Path(expand_home(file))
    if file.endswith("/") or os.path.isdir(path):  # noqa: ASYNC240, PTH112
        path /= f"moot-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.db"
    with shell.interruptible():
        runs = back_up(shell.local_settings().database_url, path)
    _report("Backed up {runs} to {file}.", path, runs, as_json)


@shell.command
async def restore(
    file: Annotated[Path, typer.Argument(help="What `moot backup` wrote.")], as_json: AsJson = False
) -> None:
    """Fill a new database, SQLite or PostgreSQL, from a backup."""
    from bot.config.settings import expand_home
    from storage.backup import restore

    file = Path(expand_home(str(file)))
    with shell.interruptible():
        runs = restore(file, shell.local_settings().database_url)
    _report("Restored {runs} from {file}.", file, runs, as_json)


def _report(words: str, file: Path, runs: int, as_json: bool) -> None:
    if as_json:
        return shell.print_json({"file": str(file), "runs": runs})
    print(shell.printable(words.format(runs=f"{runs:,} run{'s' * (runs != 1)}", file=file)))
