"""Reads the section `tokens` of `moot.yml`."""

from collections.abc import Callable, Mapping

from bot.config.config import ScopedToken
from bot.config.extensions import list_items
from bot.config.notify import read_secret
from bot.config.settings import Settings
from bot.text.yaml import Node

SHORTEST = 16


def read_tokens(
    entries: Mapping[str, Node], settings: Settings, channel_key: Callable[[str, Node], str]
) -> tuple[ScopedToken, ...]:
    """Check each entry, and look up its secret."""
    tokens: list[ScopedToken] = []
    for name, node in entries.items():
        fields = node.fields(("token_env", "channels", "tools"))
        channels = list_items(fields["channels"]) if "channels" in fields else ()
        if not (keys := tuple(channel_key(*entry) for entry in channels)) or "token_env" not in fields:
            raise node.refusal(
                f"{node.label} needs `token_env`, the variable that holds it, and `channels`, where it may "
                "start a debate."
            )
        named = fields["token_env"]
        secret = read_secret(named, named.text(), settings)
        if len(secret) < SHORTEST or secret in (settings.api_token, *(token.secret for token in tokens)):
            raise named.refusal(
                f"a token has at least {SHORTEST} characters, and is no other token's twin. "
                "`openssl rand -hex 24` makes one."
            )
        tools = tuple(tool for tool, _ in list_items(fields["tools"])) if "tools" in fields else ()
        tokens.append(ScopedToken(name, secret, keys, tools))
    return tuple(tokens)
