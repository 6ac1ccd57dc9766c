"""`moot decisions`: record, ask, recap, list, search, remove, import and export."""

import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from handlers.cli import shell
from handlers.cli.shell import AsJson

if TYPE_CHECKING:
    from bot.decisions.records import DecisionJson

app = shell.group("Record, ask and export decisions. The log covers every channel, private ones too.")


class Format(StrEnum):
    """The formats of an export."""

    markdown = "markdown"
    json = "json"
    csv = "csv"
    adr = "adr"


class Standing(StrEnum):
    """What a decision's standing may be."""

    decided = "decided"
    recommended = "recommended"
    superseded = "superseded"


Since = Annotated[str, typer.Option(metavar="7d|DATE", help="Decided on this day or later.")]
Until = Annotated[str, typer.Option(metavar="DATE", help="Decided on this day or earlier.")]
Channel = Annotated[str, typer.Option(metavar="NAME", help="In this Slack channel.")]
OfStanding = Annotated[Standing | None, typer.Option(case_sensitive=False, help="With this standing.")]
Decider = Annotated[str, typer.Option(metavar="NAME|ID", help="Decided by this person.")]
Owner = Annotated[str, typer.Option(metavar="NAME|ID", help="With an open next step for this person.")]
Limit = Annotated[int, typer.Option(min=1, max=1000, help="How many to show.")]

_SUFFIXES = {".json": Format.json, ".csv": Format.csv, ".md": Format.markdown}


@app.command()
@shell.command
async def record(
    words: Annotated[
        list[str], typer.Argument(metavar="DECISION", help="Or: QUESTION? ANSWER because REASON.")
    ],
    topic: Annotated[str | None, typer.Option(help="The question.")] = None,
    why: Annotated[str | None, typer.Option(help="The reason.")] = None,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who decided.")] = None,
    channel: Annotated[
        str | None, typer.Option(metavar="NAME", help="Post it there. Needs `moot serve`.")
    ] = None,
    supersedes: Annotated[
        str | None, typer.Option(metavar="ID", help="The decision that it replaces.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Put a decision on record, with no debate."""
    from bot.decisions.recording import split_typed

    asked, decision, reason = ("", " ".join(words), "") if why else split_typed(" ".join(words))
    fields = {"decision": decision, "topic": topic or asked, "why": why or reason}
    async with shell.service() as service:
        found = await service.record_decision(
            {**fields, "by": by, "channel": channel, "supersedes": supersedes}
        )
    shell.print_json(found) if as_json else print(
        shell.printable(f"Recorded as {found['id']}: {found['decision']}")
    )


@app.command()
@shell.command
async def ask(
    words: Annotated[list[str], typer.Argument(metavar="QUESTION", help="Such as: Why did we choose SQS?")],
    conversation: Annotated[
        str | None, typer.Option(metavar="NAME", help="Follow on from the questions asked under this name.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question from decisions, open debates, next steps, blockers and updates."""
    from bot.decisions.filters import machine_zone

    fields = {"question": " ".join(words), "tz": machine_zone(), "conversation": conversation}
    async with shell.service() as service:
        found = await service.ask_decisions(fields)
    shell.print_json(found) if as_json else print(shell.printable(found["answer"]))


@app.command()
@shell.command
async def recap(
    period: Annotated[str, typer.Argument(help="How far back, up to 90d.")] = "7d",
    channel: Channel = "",
    as_json: AsJson = False,
) -> None:
    """Tell what was decided, what waits, what is due or blocked, and what standups reported."""
    from bot.decisions.filters import machine_zone

    async with shell.service() as service:
        found = await service.recap_decisions({"period": period, "channel": channel, "tz": machine_zone()})
    shell.print_json(found) if as_json else print(shell.printable(found["text"]))


@app.command()
@shell.command
async def remove(
    given: Annotated[str, typer.Argument(metavar="ID", help="As `moot decisions search` shows it.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Take a decision off the log for good. One that it had replaced stands again."""
    from bot.decisions.recording import SHORTEST_ID
    from bot.errors import Refusal
    from bot.text.sentences import clip, one_line

    if len(given) < SHORTEST_ID:
        raise Refusal(f"Give at least {SHORTEST_ID} characters of the decision's id.")
    async with shell.service() as service:
        run = (await service.get_debate(given)).json
        if run["verdict"] and not yes:
            about = f"“{run['verdict']['decision']}”, on “{clip(one_line(run['topic']), 100)}”"
            if not sys.stdin.isatty():
                raise Refusal(f"This would remove {about}, for good. Add `--yes` to go ahead.")
            if not typer.confirm(shell.printable(f"Remove {about}, for good?"), err=True):
                raise Refusal("Nothing was removed.")
        done = await service.remove_decision(run["id"])
    if as_json:
        return shell.print_json(done)
    print(f"Removed {', '.join(done['removed'])}.", *(f"{one} stands again." for one in done["restored"]))


@app.command("import")
@shell.command
async def import_records(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A folder of Nygard-style or MADR records, or RFCs.")
    ],
    as_json: AsJson = False,
) -> None:
    """Add decision records, for every member to find. Importing again updates them."""
    from bot.errors import Refusal

    async with shell.service() as service:
        report = await service.import_decisions(path)
    counts = {name: report[name] for name in ("added", "updated", "unchanged")}
    if as_json:
        shell.print_json(report)
    else:
        rows = [f"Skipped {file}: {why}" for file, why in report["skipped"].items()]
        for note in dict.fromkeys(report["notes"].values()):
            files = [Path(file).name for file, own in report["notes"].items() if own == note]
            rows.append(f"{files[0]}{f' and {len(files) - 1} more' if files[1:] else ''}: {note}")
        print(
            shell.printable("\n".join([*rows, ", ".join(f"{n} {name}" for name, n in counts.items()) + "."]))
        )
    if not any(counts.values()):
        raise Refusal(
            f"`{path}` holds no decision record. Name the folder that has them, such as `docs/adr`."
        )


@app.command("list")
@shell.command
async def list_decisions(
    since: Since = "",
    until: Until = "",
    channel: Channel = "",
    standing: OfStanding = None,
    person: Decider = "",
    owner: Owner = "",
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """List decisions, the newest first."""
    filters = {"since": since, "until": until, "channel": channel, "person": person, "owner": owner}
    await _show({**filters, "standing": standing and standing.value, "limit": limit}, as_json)


@app.command(context_settings={"ignore_unknown_options": True})
@shell.command
async def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS", help="What to look for.")],
    since: Since = "",
    until: Until = "",
    channel: Channel = "",
    standing: OfStanding = None,
    person: Decider = "",
    owner: Owner = "",
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """Find decisions, the best match first."""
    from bot.errors import Refusal

    if not (query := " ".join(words)).strip():
        raise Refusal("Say what to look for, such as `moot decisions search postgres migration`.")
    filters = {"since": since, "until": until, "channel": channel, "person": person, "owner": owner}
    await _show({**filters, "query": query, "standing": standing and standing.value, "limit": limit}, as_json)


async def _show(given: dict[str, object], as_json: bool) -> None:
    from bot.calendar.dates import local_day
    from bot.decisions.filters import machine_zone
    from bot.discussion.verdicts.standing import label
    from handlers.cli.terminal import Terminal

    query = {name: value for name, value in {**given, "tz": machine_zone()}.items() if value}
    async with shell.service() as service:
        page = await service.search_decisions(query)
    if page["next"]:
        print("There are more than these. Raise `--limit`, or add a filter.", file=sys.stderr)
    if as_json:
        return shell.print_json({"decisions": page["decisions"]})
    if not page["decisions"]:
        is_only_words = query.keys() - {"tz", "limit"} == {"query"}
        return Terminal().line(f"No decision matches{' any of those words' * is_only_words}.")
    rows = [
        (
            r["id"],
            local_day(r["decided_at"]),
            label(r),
            r["decision"][:20],
            " ".join(r["topic"].split())[:200],
        )
        for r in page["decisions"]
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
        typer.Option(
            "--output", "-o", metavar="PATH", help="A file, instead of standard output; for adr, a folder."
        ),
    ] = None,
    everything: Annotated[
        bool,
        typer.Option(
            "--all", help="Private channels too, and for adr, recommendations. JSON always has all."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write out the decisions, oldest first. Without --all, only JSON has those of private channels."""
    from bot.decisions.export import write
    from bot.errors import Refusal
    from bot.slack.render.words import count

    output = None if output == Path("-") else output
    if as_json and not output and form not in (None, Format.json):
        raise Refusal(f"`--json` and `--format {form}` both want standard output. Add `--output PATH`.")
    chosen = form or _SUFFIXES.get(output.suffix.lower() if output else "")
    chosen = chosen or (Format.json if as_json else Format.markdown)
    is_wanted = _filter(chosen, everything)
    left_out, edited = 0, list[str]()

    async def wanted(records: "AsyncIterator[DecisionJson]") -> "AsyncIterator[DecisionJson]":
        nonlocal left_out
        async for record in records:
            if is_wanted(record):
                yield record
            else:
                left_out += 1

    async with shell.service() as service:
        if chosen == Format.adr:
            found = [record async for record in wanted(service.all_decisions())]
            edited = _write_records(found, output)
            written = len(found) - len(edited)
        else:
            with _opened(output, service.database_path) as file:
                # Excel needs the mark to know UTF-8 by. A program that reads from a pipe does not expect it.
                file.write("\ufeff" * (chosen == Format.csv and file.seekable() and not file.isatty()))
                written = await write(wanted(service.all_decisions()), chosen, file)
    if left_out:
        which = "from private channels or direct messages"
        if chosen == Format.adr:
            which = "that no person decided, or that are not public"
        print(f"Left out {left_out} {which}. `--all` adds them.", file=sys.stderr)
    for name in edited:
        kept = f"Kept {name}, which may have been edited by hand. Delete it to have it written afresh."
        print(shell.printable(kept), file=sys.stderr)
    if output and as_json:
        done = {"exported": written, "left_out": left_out, "format": chosen, "output": str(output)}
        shell.print_json(done | ({"kept": edited} if edited else {}))
    elif output:
        print(shell.printable(f"Wrote {count(written, 'decision')} to {output}."))


def _filter(form: Format, everything: bool) -> "Callable[[DecisionJson], bool]":
    """JSON is as the API has it. The other formats are made to be passed around."""
    from bot.decisions.adr_folder import is_fit_to_commit

    if everything or form == Format.json:
        return lambda record: True
    return is_fit_to_commit if form == Format.adr else lambda record: not record["private_channel"]


def _write_records(records: "list[DecisionJson]", folder: Path | None) -> list[str]:
    from bot.decisions.adr_folder import write_folder
    from bot.errors import Refusal

    if folder is None:
        raise Refusal("`--format adr` writes a file for each decision. Add `--output FOLDER`.")
    try:
        return write_folder(records, folder.expanduser())
    except OSError as error:
        raise Refusal(
            f"{folder} cannot be written: {error.strerror}. Give `--output` a folder that can."
        ) from None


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
