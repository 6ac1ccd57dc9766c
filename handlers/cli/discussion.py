"""`moot discussion`: start, list, show and cancel debates."""

from pathlib import Path
from typing import Annotated

import typer

from handlers.cli import flags, shell
from handlers.cli.shell import AsJson, Cursor, Expect, RunId

app = shell.group("Start debates, and look at earlier ones. Needs no server and no Slack.")


@app.command()
@flags.with_debate_flags()
@shell.command
async def start(
    topic: Annotated[str, typer.Option(help="The question.")],
    context_file: Annotated[
        str | None, typer.Option(metavar="FILE", help="A text file to read, up to 1 MB.")
    ] = None,
    attach: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE_OR_URL", help="A source to read. Repeat it for up to 10."),
    ] = None,
    channel: Annotated[
        str | None, typer.Option(metavar="NAME", help="Debate in this Slack channel; needs `moot serve`.")
    ] = None,
    cancel_on_interrupt: Annotated[
        bool, typer.Option("--cancel-on-interrupt", help="Have Ctrl-C or SIGTERM stop a debate in Slack too.")
    ] = False,
    expect: Expect = None,
    as_json: AsJson = False,
    **debate: str | bool | None,
) -> int:
    """Show a debate live, and wait for its end."""
    import asyncio

    from bot.discussion.request import check_topic
    from bot.sources.document import Download
    from bot.sources.given import attachment
    from bot.text.durations import bare_seconds_notice
    from bot.text.files import read_text
    from handlers.cli.terminal import Terminal, exit_code, loading
    from handlers.service import NewDebate

    topic, sources = check_topic(topic), [attachment(given) for given in attach or ()]
    if context_file and (text := read_text(context_file)).strip():
        sources.insert(0, Download(text.encode(), Path(context_file).name))
    if notice := bare_seconds_notice("wait", str(debate.get("wait") or "")):
        shell.print_error(notice, 0)
    new = NewDebate(topic, flags.given(**debate), "", channel or None, expect, tuple(sources))
    async with shell.service() as service:
        with loading() as progress:
            now = started = await service.start_debate(new, progress)
        quiet = started.state.spec.quiet if started.state else new.flags.get("quiet") == "yes"
        try:
            with Terminal(stderr=as_json).live(quiet=quiet) as show:
                async for now in service.follow_debate(started):
                    show(now)
        except asyncio.CancelledError:
            if channel and cancel_on_interrupt:
                now = await service.cancel_debate(now.json["id"], wait=True)
            now = await service.leave_debate(now)
            if channel and not now.json["ended_at"]:
                shell.print_error(
                    f"It goes on in Slack. To stop it: moot discussion cancel {now.json['id']}", 0
                )
    if as_json:
        shell.print_json(now.json)
    return exit_code(now.json, expect)


@app.command("list")
@shell.command
async def list_runs(
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many to show.")] = 20,
    cursor: Cursor = None,
    as_json: AsJson = False,
) -> None:
    """List runs, newest first."""
    from handlers.cli.terminal import Terminal

    async with shell.service() as service:
        page = await service.list_debates({"limit": limit, "cursor": "" if cursor is None else str(cursor)})
    shell.print_json(page) if as_json else Terminal().runs(page)


@app.command()
@shell.command
async def describe(run_id: RunId, as_json: AsJson = False) -> None:
    """Show a run whole: what was said, the facts, the verdict, and who did what."""
    from handlers.cli.terminal import Terminal

    async with shell.service() as service:
        debate = await service.get_debate(run_id)
    shell.print_json(debate.json) if as_json else Terminal().describe(debate)


@app.command()
@shell.command
async def verdict(run_id: RunId, expect: Expect = None, as_json: AsJson = False) -> int:
    """Show a run's verdict."""
    from handlers.cli.terminal import Terminal, exit_code
    from handlers.service import check_expectation

    async with shell.service() as service:
        asked, current = await service.get_debate(run_id), await service.get_debate(run_id, current=True)
    check_expectation(expect, asked.fixed_options)
    run = current.json
    if run["id"] != asked.json["id"]:
        shell.print_error(f"The thread's current verdict is that of run {run['id']}, shown here.", 0)
    if as_json:
        shell.print_json(run["verdict"])
    elif run["verdict"]:
        Terminal().verdict(current)
    return exit_code(run, expect)


@app.command()
@shell.command
async def brief(
    run_id: RunId,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a `.md` or `.docx` file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the work behind a verdict. Where the output is no terminal, it is Markdown."""
    from bot.debates.briefs import FORMATS, brief_file
    from bot.errors import Refusal
    from handlers.cli.terminal import Terminal

    form = output.suffix.lower().lstrip(".") if output else "md"
    if form not in FORMATS:
        raise Refusal("`--output` takes a file whose name ends in `.md` or `.docx`.")
    async with shell.service() as service:
        found = await service.get_brief(run_id)
    if output:
        try:
            output.expanduser().write_bytes(brief_file(shell.printable(found["text"]), form))
        except OSError as error:
            why = f"{output} cannot be written: {error.strerror}. Give `--output` a file that can."
            raise Refusal(why) from None
    if as_json:
        shell.print_json(found)
    elif output:
        print(shell.printable(f"Wrote the brief to {output}."))
    else:
        Terminal().markdown(found["text"])


@app.command()
@shell.command
async def cancel(run_id: RunId, as_json: AsJson = False) -> None:
    """Stop a run. Model calls are cut off; a tool that is running finishes first."""
    async with shell.service() as service:
        before = (await service.get_debate(run_id)).json
        run = (await service.cancel_debate(run_id, wait=True)).json
    if as_json:
        shell.print_json(run)
    elif before["ended_at"] and before["id"] == run["id"]:
        print(f"Run {run['id']} had ended already: {run['status']}.")
    else:
        print(
            f"Run {run['id']} "
            + ("is cancelled." if run["ended_at"] else "stops once its tool has finished.")
        )
