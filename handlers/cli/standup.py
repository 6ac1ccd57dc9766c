"""`moot standup`: set up, change and open standups."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from bot.flags import NOT_IN_STANDUPS, STANDUP_FLAGS
from handlers.cli import flags, shell
from handlers.cli.shell import AsJson

if TYPE_CHECKING:
    from handlers.service import Json, StandupAction

app = shell.group("Set up standups: scheduled threads that collect updates and end in a decision.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The standup's name.")]
Which = Annotated[str | None, typer.Option("--channel", metavar="NAME", help="Where channels share a name.")]
When = Annotated[str | None, typer.Option(metavar="RULE", help='"weekdays 9:30", or five cron fields.')]
Zone = Annotated[str | None, typer.Option(metavar="ZONE", help="Such as Europe/Berlin.")]
Holidays = Annotated[str | None, typer.Option(metavar="CODE", help=STANDUP_FLAGS["holidays"].help)]
Owner = Annotated[str | None, typer.Option(metavar="ID", help="The member who is told of trouble.")]


@app.command()
@flags.with_debate_flags(but=NOT_IN_STANDUPS)
@flags.with_standup_flags
@shell.command
async def add(
    name: Annotated[str, typer.Option(help="What the other commands call it.")],
    channel: Annotated[str, typer.Option(metavar="NAME", help="The Slack channel, by name or id.")],
    when: When,
    tz: Zone,
    owner: Owner = None,
    as_json: AsJson = False,
    **settings: str | bool | None,
) -> None:
    """Set one up. A running `moot serve` opens it on time."""
    given = flags.given(name=name, when=when, tz=tz, owner=owner, **settings)
    async with shell.service() as service:
        _show(await service.add_standup(channel, given), as_json)


@app.command("list")
@shell.command
async def list_standups(channel: Which = None, as_json: AsJson = False) -> None:
    """Show each with its next runs, and how the last one went."""
    async with shell.service() as service:
        _show(await service.list_standups(channel), as_json)


@app.command()
@flags.with_debate_flags(but=NOT_IN_STANDUPS)
@flags.with_standup_flags
@shell.command
async def edit(
    standup: Name,
    name: Annotated[str | None, typer.Option(help="A new name.")] = None,
    channel: Which = None,
    move_to: Annotated[str | None, typer.Option(metavar="NAME", help="A new channel.")] = None,
    owner: Owner = None,
    when: When = None,
    tz: Zone = None,
    as_json: AsJson = False,
    **settings: str | bool | None,
) -> None:
    """Change what is given. The value `none` empties a setting."""
    given = flags.given(name=name, when=when, tz=tz, move_to=move_to, owner=owner, **settings)
    await _act("edit", standup, channel, as_json, given)


@app.command()
@shell.command
async def preview(
    when: Annotated[str, typer.Argument(metavar="WHEN", help='"weekdays 9:30", or five cron fields.')],
    tz: Annotated[str, typer.Option(metavar="ZONE", help="Such as Europe/Berlin.")],
    start: Annotated[str | None, typer.Option("--from", metavar="DATE", help="By default, from now.")] = None,
    count: Annotated[int, typer.Option(min=1, max=10_000, help="How many.")] = 5,
    holidays: Holidays = None,
    as_json: AsJson = False,
) -> None:
    """Show when a rule would run. Saves nothing."""
    from datetime import date, datetime, time
    from zoneinfo import ZoneInfo

    from bot.calendar.days import find_zone, parse_dates
    from bot.calendar.schedule import make_schedule

    zone = ZoneInfo(find_zone(tz))
    since = datetime.now(zone)
    if start:
        try:
            day = date.fromisoformat(start.strip())
        except ValueError:
            day = parse_dates(start, since.date())[0]
        since = datetime.combine(day, time(), zone)
    runs = make_schedule(when, tz, start=since.date(), holidays=holidays).upcoming(since.timestamp(), count)
    if as_json:
        return shell.print_json([at.isoformat() for at in runs])
    print("\n".join(f"{at:%a %Y-%m-%d %H:%M %z}" for at in runs))


@app.command()
@shell.command
async def pause(standup: Name, channel: Which = None, as_json: AsJson = False) -> None:
    """Stop opening it until it is resumed."""
    await _act("pause", standup, channel, as_json)


@app.command()
@shell.command
async def resume(standup: Name, channel: Which = None, as_json: AsJson = False) -> None:
    """Open it again from its next slot."""
    await _act("resume", standup, channel, as_json)


@app.command()
@shell.command
async def skip(
    standup: Name,
    days: Annotated[list[str] | None, typer.Argument(help="By default, the day of the next run.")] = None,
    channel: Which = None,
    as_json: AsJson = False,
) -> None:
    """Leave out some days."""
    await _act("skip", standup, channel, as_json, _days(days or []))


@app.command()
@shell.command
async def unskip(
    standup: Name,
    days: Annotated[list[str] | None, typer.Argument(help="By default, all that it skips.")] = None,
    channel: Which = None,
    as_json: AsJson = False,
) -> None:
    """Take a skip back."""
    await _act("unskip", standup, channel, as_json, _days(days or []))


@app.command()
@shell.command
async def run(standup: Name, channel: Which = None, as_json: AsJson = False) -> None:
    """Open it now, outside its schedule. Needs `moot serve`."""
    await _act("run", standup, channel, as_json)


@app.command()
@shell.command
async def remove(standup: Name, channel: Which = None, as_json: AsJson = False) -> None:
    """Delete it. Its threads and decisions stay."""
    await _act("remove", standup, channel, as_json)


def _days(typed: list[str]) -> dict[str, str]:
    joint = ", " if all(day[:4].isdecimal() and len(day) >= len("2027-01-01") for day in typed) else " "
    return {"days": joint.join(typed)}


async def _act(
    action: "StandupAction",
    name: str,
    channel: str | None,
    as_json: bool,
    given: Mapping[str, str] | None = None,
) -> None:
    async with shell.service() as service:
        _show(await service.act_on_standup(action, name, channel, given or {}), as_json, action)


def _show(answer: "Json", as_json: bool, action: "StandupAction | None" = None) -> None:
    from bot.standups.report import in_words

    if as_json:
        return shell.print_json(answer)
    if action == "run":
        text = f"Started `{answer['standup']}` as run {answer['id']}."
    elif action == "remove":
        text = f"Removed `{answer['removed']}`."
    else:
        standups = answer.get("standups", [answer])
        text = "\n\n".join("\n".join([*in_words(one), f"Channel: {one['channel']}"]) for one in standups)
    print(shell.printable(text or "There are no standups. `moot standup add --help` says how."))
