"""`moot discussion …`"""

from collections.abc import Mapping
from typing import Annotated

import typer

from handlers.cli import flags, shell
from handlers.cli.shell import AsJson

app = shell.group("Start debates, and look at earlier ones. Needs no server and no Slack.")

RunId = Annotated[str, typer.Argument(metavar="ID", help="A run's id, or the start of it.")]
Expect = Annotated[str | None, typer.Option(metavar="OPTION", help="Exit 3 if the decision is another.")]


@app.command()
@flags.with_debate_flags()
def start(
    topic: Annotated[str, typer.Option(help="The question.")],
    context_file: Annotated[str | None, typer.Option(metavar="FILE", help="Background, up to 1 MB.")] = None,
    channel: Annotated[
        str | None, typer.Option(metavar="NAME", help="Debate in this Slack channel; needs `moot serve`.")
    ] = None,
    expect: Expect = None,
    as_json: AsJson = False,
    **debate: str | None,
) -> None:
    """Show a debate live, and wait for its end."""
    values = flags.given(**debate)
    shell.run(_start(topic, values, context_file, channel, expect, as_json))


@app.command("list")
def list_runs(
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many to show.")] = 20,
    cursor: Annotated[
        int | None, typer.Option(min=0, max=10**18 - 1, help="The `next` of the page before.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List runs, newest first."""
    shell.run(_list(limit, cursor, as_json))


@app.command()
def describe(run_id: RunId, as_json: AsJson = False) -> None:
    """Show a run whole: what was said, the verdict, and who did what."""
    shell.run(_describe(run_id, as_json))


@app.command()
def verdict(run_id: RunId, expect: Expect = None, as_json: AsJson = False) -> None:
    """Show a run's verdict."""
    shell.run(_verdict(run_id, expect, as_json))


@app.command()
def cancel(run_id: RunId, as_json: AsJson = False) -> None:
    """Stop a run. Calls under way finish and are kept."""
    shell.run(_cancel(run_id, as_json))


async def _start(
    topic: str,
    values: Mapping[str, str],
    file: str | None,
    channel: str | None,
    expect: str | None,
    as_json: bool,
) -> int:
    if shell.is_remote():
        from handlers.cli import remote

        return await remote.start(topic, values, file, channel, expect, as_json)
    from bot.debates.starts import Request
    from bot.discussion.request import check_topic
    from bot.text.files import read_text
    from handlers.cli.outcome import check_expectation, see_through
    from handlers.cli.terminal import loading

    request = Request(check_topic(topic), values, read_text(file) if file else "", channel=channel or None)
    async with shell.open_runtime() as runtime:
        spec = await runtime.check(request)
        check_expectation(expect, spec.options)
        if request.channel is None:
            with loading() as progress:
                await runtime.models.prepare(spec.models, progress)
        return await see_through(runtime, await runtime.start(request), expect, as_json)


async def _list(limit: int, cursor: int | None, as_json: bool) -> None:
    if shell.is_remote():
        from handlers.cli import remote

        return await remote.list_runs(limit, cursor, as_json)
    from bot.debates import listing
    from handlers.cli.terminal import Terminal

    async with shell.open_runtime() as runtime:
        filters = listing.Filters(limit=limit, cursor="" if cursor is None else str(cursor))
        page = await runtime.log.read(lambda snapshot: listing.page(snapshot, filters))
    shell.print_json(page) if as_json else Terminal().runs(page)


async def _describe(run_id: str, as_json: bool) -> None:
    if shell.is_remote():
        from handlers.cli import remote

        return await remote.describe(run_id, as_json)
    from bot.debates import listing
    from bot.discussion.report import full_report
    from handlers.cli.terminal import Terminal

    async with shell.open_runtime() as runtime:
        state = await runtime.log.read(lambda snapshot: listing.find(snapshot, run_id))
    shell.print_json(full_report(state)) if as_json else Terminal().whole(state)


async def _verdict(run_id: str, expect: str | None, as_json: bool) -> int:
    if shell.is_remote():
        from handlers.cli import remote

        return await remote.verdict(run_id, expect, as_json)
    from bot.debates import listing
    from bot.discussion.report import report
    from handlers.cli.outcome import check_expectation, show_verdict

    async with shell.open_runtime() as runtime:
        state = await runtime.log.read(lambda snapshot: listing.find(snapshot, run_id))
        current = await runtime.log.read(lambda snapshot: listing.current(snapshot, state))
    check_expectation(expect, state.spec.options)
    return show_verdict(state.id, current, report(current), expect, as_json)


async def _cancel(run_id: str, as_json: bool) -> None:
    if shell.is_remote():
        from handlers.cli import remote

        return await remote.cancel(run_id, as_json)
    from bot.debates import actions, listing
    from bot.discussion.report import full_report
    from handlers.cli.outcome import show_cancelled

    async with shell.open_runtime() as runtime:
        state = await runtime.log.write(lambda tx: actions.stop(tx, listing.find(tx, run_id).id, None))
        had_ended = state.end is not None
        state = await runtime.see_stopped(state)
    shell.print_json(full_report(state)) if as_json else show_cancelled(state, had_ended)
