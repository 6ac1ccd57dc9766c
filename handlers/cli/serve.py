"""`moot serve`"""

from handlers.cli import shell


def serve() -> None:
    """Run the Slack bot."""
    shell.run(_serve(), stopped=0)


async def _serve() -> None:
    import logging

    from bot.config.file import load_config
    from bot.config.settings import load_settings
    from bot.discussion.errors import Refusal
    from handlers.cli.process import model_problem, running

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    for package in ("bot", "handlers"):
        logging.getLogger(package).setLevel(logging.INFO)
    settings = load_settings()
    config = load_config(settings)
    if problems := [*filter(None, (settings.slack_problem(), model_problem(config)))]:
        raise Refusal("\n".join(problems))
    async with running(settings, config) as process:
        how = "Socket Mode" if settings.slack_app_token else f"HTTP, at {process.url}/slack/events"
        team = process.server.workspace.api.me.team_name
        logging.getLogger(__name__).info("Serving %s over %s. Health: %s/healthz", team, how, process.url)
        await process.work
