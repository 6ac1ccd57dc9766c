"""`moot demo`"""

from typing import Annotated

import typer

from handlers.cli import shell

TOPIC = "We are five engineers with one Django app. Should we split it into microservices this quarter?"


def demo(
    topic: Annotated[str, typer.Option(help="The first debate, as typed after /debate.")] = TOPIC,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For the playground; 0 takes a free one.")] = 0,
    once: Annotated[bool, typer.Option("--once", help="Exit after the verdict.")] = False,
) -> None:
    """Try Moot without Slack: the real bot, in a local stand-in with a web page."""
    from handlers.cli.show import show

    shell.run(show(topic, port, once), stopped=shell.NO_RESULT if once else 0)
