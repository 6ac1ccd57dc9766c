"""The parts of `moot.yml` that give personas more than a model: plugins, MCP servers, tools and hooks."""

import re
import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args

from bot.config.settings import Settings, expand_home, is_web_address
from bot.discussion.persona import Hook, HumanInput
from bot.errors import refusal_as
from bot.text.flags import split_list
from bot.text.typos import suggestion
from bot.text.yaml import Node
from bot.tools.functions import Function, function_tool, load_functions
from bot.tools.servers import McpServer
from bot.tools.tool import BUILT_IN_TOOLS
from storage.errors import how_to_install

PERSONA_KEYS = ("tools", "code", "hooks", "replies", "human_input")

_NO_TOKENS = "a token does not belong here. Put it in `.env`, and name the variable in `token_env`."


@dataclass(frozen=True)
class Extensions:
    """The functions and MCP servers that personas may name."""

    functions: Mapping[str, Function]
    servers: Mapping[str, McpServer]

    def of_persona(self, fields: Mapping[str, Node]) -> dict[str, Any]:
        given: dict[str, Any] = {}
        if node := fields.get("tools"):
            given["tools"] = tuple(self._tool(*entry) for entry in list_items(node))
        if node := fields.get("replies"):
            given["replies"] = tuple(self._function(*entry) for entry in list_items(node))
        if node := fields.get("hooks"):
            hooks = node.fields(get_args(Hook)).items()
            given["hooks"] = tuple(
                (hook, self._function(*entry)) for hook, names in hooks for entry in list_items(names)
            )
        if node := fields.get("human_input"):
            given["human_input"] = _one_of(node, get_args(HumanInput))
        if node := fields.get("code"):
            given["code"] = _one_of(node, ("true", "false", "yes", "no")) in ("true", "yes")
            if given["code"]:
                _need_extra(node, "pydantic_monty", "code")
        return given

    def _function(self, name: str, node: Node) -> str:
        if name not in self.functions:
            fix = suggestion(name, self.functions) if self.functions else "Name its file under `plugins`."
            raise node.refusal(f"no plugin has a function `{name[:60]}`. {fix}")
        return name

    def _tool(self, name: str, node: Node) -> str:
        if name in BUILT_IN_TOOLS or name.partition(".")[0] in self.servers:
            return name
        if name not in self.functions:
            known = [*BUILT_IN_TOOLS, *self.servers, *self.functions]
            raise node.refusal(f"there is no tool `{name[:60]}`. {suggestion(name, known)}")
        with refusal_as(node.refusal):
            function_tool(name, self.functions[name])
        return name


def read_extensions(
    plugins: Node, servers: Mapping[str, Node], settings: Settings, folder: Path
) -> Extensions:
    """Load the plugins, and read the MCP servers' settings."""
    functions: dict[str, Function] = {}
    for node in plugins.items():
        with refusal_as(node.refusal):
            found = load_functions(folder / expand_home(node.text()))
        for name, function in found.items():
            if functions.setdefault(name, function) is not function:
                raise node.refusal(f"an earlier plugin has a function `{name}` too. Rename one.")
    return Extensions(functions, {name: _server(node, settings, folder) for name, node in servers.items()})


def list_items(node: Node) -> list[tuple[str, Node]]:
    """Read a YAML list, or names with commas between them."""
    return [(name, item) for item in node.items() for name in split_list(item.text())]


def _server(node: Node, settings: Settings, folder: Path) -> McpServer:
    _need_extra(node, "mcp", "mcp")
    if token := node.entries().get("token"):
        raise token.refusal(_NO_TOKENS)
    fields = node.fields(("command", "url", "token_env", "env", "read_only"))
    if "token_env" in fields and "command" in fields:
        raise fields["token_env"].refusal("`token_env` is for a `url`. Give a command its token with `env`.")
    if ("command" in fields) == ("url" in fields):
        raise node.refusal(f"{node.label} needs either `command` or `url`.")
    if "url" in fields and not is_web_address(fields["url"].text()):
        raise fields["url"].refusal("`url` is not a URL. Write it like `http://localhost:8000/mcp`.")
    env = {}
    for name, item in list_items(fields["env"]) if "env" in fields else ():
        if name not in settings.variables:
            raise item.refusal("`env` lists names of variables, and one here is not set. Put it in `.env`.")
        env[name] = settings.variables[name]
    return McpServer(
        command=_command(fields["command"]) if "command" in fields else (),
        folder=str(folder.resolve()),
        env=env,
        url=fields["url"].text() if "url" in fields else None,
        token=_token(fields["token_env"], settings) if "token_env" in fields else None,
        read_only=tuple(name for name, _ in list_items(fields["read_only"])) if "read_only" in fields else (),
    )


def _token(node: Node, settings: Settings) -> str:
    variable = node.text().lstrip("$").strip("{}")
    if variable not in settings.variables:
        # It may be the token itself, so it is not repeated.
        raise node.refusal("`token_env` names a variable, and that one is not set. Put the token in `.env`.")
    if not re.fullmatch(r"[!-~]++", token := settings.variables[variable].strip()):
        raise node.refusal(f"`{variable}` is empty, or holds characters that no token has. Copy it again.")
    return token


def _command(node: Node) -> tuple[str, ...]:
    try:
        words = (
            [item.text() for item in node.items()]
            if isinstance(node.value, list)
            else shlex.split(node.text())
        )
    except ValueError:
        words = []
    if not words:
        raise node.refusal("`command` cannot be read. Write it as a list: `[python, server.py]`.")
    return tuple(words)


def _one_of(node: Node, known: Collection[str]) -> str:
    if (word := node.text().lower()) not in known:
        raise node.refusal(f"{node.label} takes one of {', '.join(known)}.")
    return word


def _need_extra(node: Node, module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise node.refusal(f"this needs a package that is not installed. {how_to_install(extra)}")
