"""`moot decisions`: search and export the decision log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TextIO

import typer

from handlers.cli import shell
from handlers.cli.shell import AsJson

app = shell.group("Search and export the decision log. It covers every channel, private ones too.")


class Format(StrEnum):
    """The formats of an export."""

    markdown = "markdown"
    json = "json"
    csv = "csv"


_SUFFIXES = {".json": Format.json, ".csv": Format.csv}


@app.command(context_settings={"ignore_unknown_options": True})
@shell.command
async def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS", help="Every word has to match.")],
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many to show.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Find decisions, the best match first."""
    from bot.errors import Refusal
    from handlers.cli.terminal import Terminal

    query = " ".join(words)
    if not query.strip():
        raise Refusal("Say what to look for, such as `moot decisions search postgres migration`.")
    async with shell.service() as service:
        found = (await service.search_decisions({"query": query, "limit": limit}))["decisions"]
    if as_json:
        return shell.print_json({"decisions": found})
    if not found:
        return Terminal().line("No decision matches. Every word has to, so try fewer.")
    rows = [
        (r["id"], r["decided_at"][:10], r["standing"], r["decision"][:20], " ".join(r["topic"].split())[:200])
        for r in found
    ]
    Terminal().table(("ID", "Date", "Standing", "Decision", "Topic"), rows)


@app.command()
@shell.command
async def export(
    form: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="By default the file's suffix, else markdown."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="PATH", help="A file, instead of standard output."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write out every decision, oldest first."""
    from bot.decisions.export import write
    from bot.errors import Refusal
    from bot.slack.render.words import count

    output = None if output == Path("-") else output
    if as_json and not output and form not in (None, Format.json):
        raise Refusal(f"`--json` and `--format {form}` both want standard output. Add `--output PATH`.")
    chosen = form or _SUFFIXES.get(output.suffix.lower() if output else "")
    chosen = chosen or (Format.json if as_json else Format.markdown)
    async with shell.service() as service:
        with _opened(output, service.database_path) as file:
            written = await write(service.all_decisions(), chosen, file)
    if output and as_json:
        shell.print_json({"exported": written, "format": chosen, "output": str(output)})
    elif output:
        print(shell.printable(f"Wrote {count(written, 'decision')} to {output}."))


@contextmanager
def _opened(path: Path | None, database: Path | None) -> Iterator[TextIO]:
    from bot.errors import Refusal

    if path is None:
        yield sys.stdout
        return
    try:
        path = path.expanduser()
        if str(path.resolve()) in (f"{database}{suffix}" for suffix in ("", "-wal", "-shm")):
            raise Refusal(f"{path} is Moot's database. Give `--output` another file.")
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise Refusal(f"{path} cannot be written: {cause}. Give `--output` a file that can.") from None
