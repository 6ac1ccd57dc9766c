"""Has the leader ask where the briefings that an earlier release stored may be used."""

from bot.server.server import Server
from bot.team import briefings


def register(server: Server) -> None:
    """Add the job, which runs each time that the server takes the lead."""
    log = server.runtime.log

    async def ask() -> None:
        if await log.read(briefings.unasked):
            await log.write(briefings.ask_authors)

    server.add_job(ask, lambda tx: False)
