"""Reads the section `notify` of `moot.yml`."""

import re
from collections.abc import Callable

from bot.config.config import Notify
from bot.config.extensions import list_items
from bot.config.settings import Settings, is_web_address
from bot.text.masking import mask
from bot.text.yaml import Node

SECRET = "MOOT_NOTIFY_SECRET"


def read_notify(section: Node, settings: Settings, channel_key: Callable[[str, Node], str]) -> Notify | None:
    """Check the section, which may be only an address, and look up its secret."""
    if section.value is None:
        return None
    is_short = isinstance(section.value, str)
    fields = {"url": section} if is_short else section.fields(("url", "secret_env", "channels"))
    if "url" not in fields or not is_web_address(fields["url"].text()):
        raise fields.get("url", section).refusal("`notify` needs a `url`, like `https://example.com/moot`.")
    named = fields.get("secret_env", section)
    secret = read_secret(named, named.text() if "secret_env" in fields else SECRET, settings)
    channels = list_items(fields["channels"]) if "channels" in fields else ()
    return Notify(fields["url"].text(), secret, tuple(channel_key(*entry) for entry in channels))


def read_secret(named: Node, text: str, settings: Settings) -> str:
    """Look up the variable that `text` names."""
    if mask(text) != text or not re.fullmatch(r"[A-Z_][A-Z0-9_]*+", variable := text.lstrip("$").strip("{}")):
        raise named.refusal(f"{named.label} takes a variable's name, in capitals. Put the secret in `.env`.")
    if not (secret := settings.variables.get(variable, "").strip()):
        raise named.refusal(f"`{variable}` is not set. Put a long random secret in `.env` under that name.")
    return secret
