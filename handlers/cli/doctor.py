"""`moot doctor`"""

from handlers.cli import shell
from handlers.cli.shell import AsJson


def doctor(as_json: AsJson = False) -> None:
    """Check the settings, the database, Slack and each model with real calls."""
    shell.run(_doctor(as_json))


async def _doctor(as_json: bool) -> int:
    from dataclasses import asdict

    from handlers.cli.checks import checks
    from handlers.cli.terminal import Terminal

    terminal, found = Terminal(), []
    async for check in checks():
        found.append(check)
        if not as_json:
            mark = ("ok    ", "green") if check.ok else ("FAIL  ", "bold red")
            terminal.line(mark, (f"{check.name}: ", "bold"), check.detail)
    well = all(check.ok for check in found)
    if as_json:
        shell.print_json({"ok": well, "checks": [asdict(check) for check in found]})
    return 0 if well else 1
