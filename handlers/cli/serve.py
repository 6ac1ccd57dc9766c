"""`moot serve`"""

from handlers.cli import shell


def serve() -> None:
    """Run the Slack bot, the dashboard and the API."""
    shell.run(_serve(), stopped=0)


async def _serve() -> None:
    import gc
    import logging

    from bot.config.file import load_config
    from bot.config.settings import load_settings
    from bot.engine.status_changes import StatusChanges
    from bot.errors import Refusal
    from handlers.app import model_problem, running
    from handlers.cli.logs import log_status, start_logging

    settings = load_settings()
    config = load_config(settings)
    if problems := [*filter(None, (settings.slack_problem(), model_problem(config)))]:
        raise Refusal("\n".join(problems))
    tokens = (settings.slack_bot_token, settings.slack_app_token, settings.slack_signing_secret)
    start_logging([*tokens, settings.api_token, *(provider.key for provider in config.providers.values())])
    async with running(settings, config) as process:
        # What has been imported lives for good, and scanning it would hold up an acknowledgement.
        gc.freeze()
        process.server.runtime.log.listen(StatusChanges(log_status))
        how = "Socket Mode" if settings.slack_app_token else f"HTTP, at {process.url}/slack/events"
        team = process.server.workspace.api.me.team_name
        logging.getLogger(__name__).info("Serving %s over %s. Dashboard: %s", team, how, process.url)
        if process.token.file:
            # Not through the log, which is often sent elsewhere.
            print(f"Sign in within the hour: {process.sign_in_link()}", flush=True)
            print(f"The API token is in {process.token.file}", flush=True)
        await process.work
