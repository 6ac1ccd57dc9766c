"""The one Slack workspace that a server works in."""

from bot.clock import Clock
from bot.config.config import Config
from bot.slack.api import SlackApi
from bot.slack.directory import Directory
from bot.slack.incoming import MessageReader


class Workspace:
    """The API client, directory and message reader for one bot token."""

    def __init__(self, token: str, base_url: str | None, clock: Clock, config: Config) -> None:
        self.api = SlackApi(token, base_url, clock)
        self.directory = Directory(self.api, clock, config)
        self.reader = MessageReader(self.api, self.directory)
