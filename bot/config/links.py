"""Reads the section `links` of `moot.yml`."""

import re

from bot.config.config import Links
from bot.config.extensions import list_items
from bot.config.settings import Settings, is_web_address
from bot.text.masking import mask
from bot.text.yaml import Node

_HOST = re.compile(r"(?:https?://)?([\w.-]+(?::\d+)?)/?")


def read_links(section: Node, settings: Settings) -> Links:
    """Check the section, and look up the tokens that it names."""
    fields = section.fields(("open", "allow", "credentials"))
    is_open = fields["open"].switch() if "open" in fields else True
    allowed = list_items(fields["allow"]) if "allow" in fields else ()
    hosts = fields["credentials"].entries() if "credentials" in fields else {}
    tokens = dict(_credential(host, node, settings) for host, node in hosts.items())
    return Links(is_open, tuple(_prefix(*entry) for entry in allowed), tokens)


def _prefix(text: str, node: Node) -> str:
    if not is_web_address(text) or "*" in text:
        raise node.refusal(
            "that is not the start of an address. Write it like `https://wiki.example.com/eng`."
        )
    return text


def _credential(host: str, node: Node, settings: Settings) -> tuple[str, str]:
    if not (found := _HOST.fullmatch(host.lower())):
        raise node.refusal("a token is given for a host. Write it like `github.com: GITHUB_TOKEN`.")
    text = node.text()
    if mask(text) != text or not re.fullmatch(r"[A-Z_][A-Z0-9_]*+", variable := text.lstrip("$").strip("{}")):
        raise node.refusal("this takes a variable's name, like `GITHUB_TOKEN`. Put the token in `.env`.")
    if not (token := settings.variables.get(variable)):
        raise node.refusal(f"`{variable}` is not set. Put the token in `.env`, or remove this line.")
    return found[1], token.strip()
