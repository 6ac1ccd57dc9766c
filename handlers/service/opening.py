"""Opens the service that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.config.settings import load_settings
from handlers.service import Service


@asynccontextmanager
async def open_service() -> AsyncIterator[Service]:
    """Open the server in MOOT_URL if that is set, or else the database. Only the one in use is imported."""
    settings = load_settings()
    if settings.url:
        from handlers.service.remote import open_remote

        async with open_remote(settings.url, settings.api_token) as remote:
            yield remote
    else:
        from handlers.service.local import open_local

        async with open_local(settings) as local:
            yield local
