"""`moot serve`: runs a server, and writes its log."""

import gc
import json
import logging
import re
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path

from bot.config.file import load_config
from bot.config.settings import load_settings
from bot.discussion.report import moment
from bot.discussion.state import State
from bot.engine.status_changes import StatusChanges
from bot.errors import Refusal
from bot.text.masking import MASK, mask
from handlers.app import model_problem, running
from handlers.cli.terminal import loading

logger = logging.getLogger("bot.runs")

OWN = ("bot", "handlers", "storage")
_RUN = re.compile(r"\b(?:[Rr]un|Post) ([0-9a-f]{12})\b")
_PAYLOAD = re.compile(r"[:({\n]")


async def run_server() -> None:
    """Check the settings, then serve until stopped."""
    settings = load_settings()
    config = load_config(settings)
    if problems := [*filter(None, (settings.slack_problem(), model_problem(config)))]:
        raise Refusal("\n".join(problems))
    tokens = (settings.slack_bot_token, settings.slack_app_token, settings.slack_signing_secret)
    _start_logging([*tokens, settings.api_token, *(provider.key for provider in config.providers.values())])
    async with running(settings, config, loading=loading) as app:
        # What has been imported lives for good, and scanning it would hold up an acknowledgement.
        gc.freeze()
        app.server.runtime.log.listen(StatusChanges(_log_status))
        how = "Socket Mode" if settings.slack_app_token else f"HTTP, at {app.url}/slack/events"
        team = app.server.workspace.api.me.team_name
        logging.getLogger(__name__).info("Serving %s over %s. Dashboard: %s", team, how, app.url)
        if app.token.file:
            # Not through the log, which is often sent elsewhere.
            print(f"Sign in within the hour: {app.sign_in_link()}", flush=True)
            print(f"The API token is in {app.token.file}", flush=True)
        await app.work


class LogFormatter(logging.Formatter):
    """Formats a record as a line of JSON or of text, with secrets masked."""

    def __init__(self, secrets: Iterable[str | None], *, as_json: bool) -> None:
        super().__init__()
        # A key of a few letters, as local model servers take, would mask ordinary words.
        self._secrets = [secret for secret in secrets if secret and len(secret) >= 8]
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if record.name.partition(".")[0] not in OWN:
            # Libraries go on to quote the request or frame that they were handling.
            message = _PAYLOAD.split(message, maxsplit=1)[0].strip()
        for secret in self._secrets:
            message = message.replace(secret, MASK)
        message = mask(message)
        fields = {"run": found[1]} if (found := _RUN.search(message)) else {}
        fields |= getattr(record, "fields", {})
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own words may quote what was said, so only its type and path are kept.
            frames = traceback.extract_tb(error.__traceback__)
            stack = [f"{'/'.join(Path(f.filename).parts[-3:])}:{f.lineno} {f.name}" for f in frames]
            fields |= {"error": type(error).__name__, "stack": stack}
        time, level = moment(record.created), record.levelname.lower()
        if self._as_json:
            line = {"time": time, "level": level, "logger": record.name, "message": message}
            return json.dumps(line | fields)
        cause = [fields["error"], *fields["stack"]] if "stack" in fields else []
        return "\n  ".join([f"{time} {level} {message}", *cause])


def _start_logging(secrets: Iterable[str | None]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(LogFormatter(secrets, as_json=not sys.stderr.isatty()))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.captureWarnings(True)
    for package in OWN:
        logging.getLogger(package).setLevel(logging.INFO)


def _log_status(state: State) -> None:
    fields: dict[str, object] = {"status": state.status, "channel": state.place and state.place.channel}
    if state.ended_at:
        usage, seconds = state.usage, round(state.ended_at - state.created_at, 3)
        fields.update(seconds=seconds, calls=usage.calls, tokens=usage.tokens, cost_usd=usage.cost_usd)
    logger.info("Run %s: %s.", state.id, state.status, extra={"fields": fields})
