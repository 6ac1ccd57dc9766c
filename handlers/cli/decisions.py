"""`moot decisions …`"""

import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer

from handlers.cli import shell
from handlers.cli.shell import AsJson

app = shell.group("Search and export the decision log. It covers every channel, private ones too.")


class Format(StrEnum):
    markdown = "markdown"
    json = "json"
    csv = "csv"


_ROUTE = "/api/decisions"
_SUFFIXES = {".json": Format.json, ".csv": Format.csv}


@app.command(context_settings={"ignore_unknown_options": True})
def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS", help="Every word has to match.")],
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many to show.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Find decisions, the best match first."""
    shell.run(_search(" ".join(words), limit, as_json))


@app.command()
def export(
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
    shell.run(_export(form, None if output == Path("-") else output, as_json))


async def _search(query: str, limit: int, as_json: bool) -> None:
    from bot.decisions.records import records
    from bot.errors import Refusal
    from handlers.cli import remote
    from handlers.cli.terminal import Terminal
    from storage.search import find

    if not query.strip():
        raise Refusal("Say what to look for, such as `moot decisions search postgres migration`.")
    if shell.is_remote():
        async with remote.connect() as client:
            found = (await client.call("GET", _ROUTE, {"query": query, "limit": limit}))["decisions"]
    else:
        async with shell.open_runtime() as runtime:
            found = await runtime.log.db.read(lambda db: records(db, find(db, query, limit)))
    if as_json:
        return shell.print_json({"decisions": found})
    if not found:
        return Terminal().line("No decision matches. Every word has to, so try fewer.")
    rows = [
        (r["id"], r["decided_at"][:10], r["standing"], r["decision"][:20], " ".join(r["topic"].split())[:200])
        for r in found
    ]
    Terminal().table(("ID", "Date", "Standing", "Decision", "Topic"), rows)


async def _export(form: Format | None, output: Path | None, as_json: bool) -> None:
    from bot.decisions.export import every, write
    from bot.errors import Refusal
    from bot.slack.render.words import count

    if as_json and not output and form not in (None, Format.json):
        raise Refusal(f"`--json` and `--format {form}` both want standard output. Add `--output PATH`.")
    chosen = form or _SUFFIXES.get(output.suffix.lower() if output else "")
    chosen = chosen or (Format.json if as_json else Format.markdown)
    if shell.is_remote():
        with _opened(output, None) as file:
            written = await write(_remote_log(), chosen, file)
    else:
        async with shell.open_runtime() as runtime:
            with _opened(output, runtime.log.db.path) as file:
                written = await write(every(runtime.log.db), chosen, file)
    if output and as_json:
        shell.print_json({"exported": written, "format": chosen, "output": str(output)})
    elif output:
        print(shell.inert(f"Wrote {count(written, 'decision')} to {output}."))


async def _remote_log() -> AsyncIterator[Any]:
    """The server lists the newest first, and an export begins with the oldest."""
    from handlers.cli import remote

    async with remote.connect() as client:
        pages = [await client.call("GET", _ROUTE, {"limit": 1000})]
        while cursor := pages[-1]["next"]:
            pages.append(await client.call("GET", _ROUTE, {"limit": 1000, "cursor": cursor}))
    for page in reversed(pages):
        for record in reversed(page["decisions"]):
            yield record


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
