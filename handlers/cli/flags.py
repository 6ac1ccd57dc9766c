"""The flags of `/debate`, on the command line. Values stay text: one parser checks them for every way in."""

from typing import Annotated

import typer

Panelists = Annotated[
    str | None, typer.Option(metavar="A,B,C", help="2 to 8 personas; 'legal=cares about GDPR' is a one-off.")
]
Judge = Annotated[str | None, typer.Option(metavar="NAME", help="The persona that rules.")]
Rounds = Annotated[str | None, typer.Option(metavar="N", help="1 to 10; 2 by default.")]
Pattern = Annotated[str | None, typer.Option(metavar="NAME", help="Who speaks when; panel by default.")]
Options = Annotated[str | None, typer.Option(metavar="X,Y", help="What there is to choose from.")]
RoundTimeout = Annotated[str | None, typer.Option(metavar="TIME", help="For each turn; 180s by default.")]
Wait = Annotated[str | None, typer.Option(metavar="TIME", help="Keep the Slack thread open for people.")]
Decider = Annotated[str | None, typer.Option(metavar="ID", help="The Slack member who decides, or anyone.")]


def given(**values: str | None) -> dict[str, str]:
    """Those that were typed, by their flags' names."""
    return {name.replace("_", "-"): value for name, value in values.items() if value is not None}
