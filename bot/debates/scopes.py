"""Holds the debates that a scoped token starts to what moot.yml gives that token."""

from bot.config.config import Config
from bot.discussion.spec import Spec
from bot.errors import BadField


def check_tools(spec: Spec, token: str, config: Config) -> None:
    """Refuse a persona with a tool that the token lacks: it could steer the tool, and read the results."""
    granted = {tool for scope in config.tokens if scope.name == token for tool in scope.tools}
    for field, persona in (*(("panelists", one) for one in spec.panelists), ("judge", spec.judge)):
        # An MCP server's name stands for all its tools.
        if lacking := [tool for tool in persona.tools if not {tool, tool.partition(".")[0]} & granted]:
            raise BadField(
                field,
                f"{persona.name} has the tool `{lacking[0]}`, which the token `{token}` may not use. "
                "Seat another persona, or add the tool to the token's `tools` in moot.yml.",
            )
