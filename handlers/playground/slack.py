"""The parts of the stand-in, wired together: what the Web API, the driver and the page all act on."""

import secrets
from collections.abc import Callable

from handlers.playground.delivery import Dispatcher
from handlers.playground.manifest import Manifest
from handlers.playground.responses import Responses
from handlers.playground.timeline import Timeline
from handlers.playground.views import Views
from handlers.playground.workspace import FakeWorkspace


class Slack:
    """The stand-in's whole state: workspace, messages, views and the link to the app."""

    def __init__(self, manifest: Manifest, now: Callable[[], float]) -> None:
        self.manifest = manifest
        self.url = ""
        self.bot_token = f"xoxb-playground-{secrets.token_hex(12)}"
        self.app_token = f"xapp-playground-{secrets.token_hex(12)}"
        self.page_size = 1000
        self.workspace = FakeWorkspace(manifest.name, now)
        self.workspace.seed()
        self.delivery = Dispatcher(manifest, self.workspace)
        self.timeline = Timeline(self.workspace, self.delivery)
        self.views = Views(self.workspace)
        self.responses = Responses(self.workspace, self.timeline)
