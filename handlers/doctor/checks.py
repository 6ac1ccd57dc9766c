"""The result of a check, and the report that collects the results with their secrets masked."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from bot.config.config import Config
from bot.config.settings import Settings
from bot.errors import Refusal
from bot.models.call import ModelError
from bot.slack.errors import OPERATOR_CAN_FIX, Refused, SlackError, explain
from bot.text.masking import MASK, mask
from bot.tools.tool import ToolError
from storage.errors import StorageError

Status = Literal["ok", "note", "skipped", "failed"]
"""With `note`, Moot works but there is something to know or do. `skipped` was not tried."""

REPORT_IT = "Please report it, with this output."
_SECRET_NAME = re.compile("TOKEN|SECRET|KEY|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8
"""A key of a few letters, as local model servers take, would mask ordinary words."""


@dataclass(frozen=True)
class Check:
    """The result of one check. A failure's `detail` is the cause and the fix."""

    name: str
    status: Status
    detail: str

    @property
    def ok(self) -> bool:
        return self.status != "failed"


Finding = str | tuple[Status, str]
"""What an attempt returns. A text alone says that it passed."""


async def tried(name: str, attempt: Awaitable[Finding], until: float | None = None) -> Check:
    """Run one check. Calls to Slack wait out any rate limit, so they get `until`, by the loop's clock."""
    try:
        async with asyncio.timeout_at(until):
            found = await attempt
        return Check(name, "ok", found) if isinstance(found, str) else Check(name, *found)
    except (Refusal, StorageError, ModelError, ToolError) as error:
        problem = str(error)
    except Refused as refused:
        problem = explain(refused) if refused.code in OPERATOR_CAN_FIX else f"{refused}. {REPORT_IT}"
    except SlackError as error:
        problem = f"{error}. Check the network, and try again."
    except TimeoutError:
        problem = (
            "Slack did not answer in time, or asked to wait. Check the network, and try again in a minute."
        )
    return Check(name, "failed", problem)


class Report:
    """Collects checks, and passes each to `show` as it comes."""

    def __init__(self, show: Callable[[Check], None]) -> None:
        self.checks: list[Check] = []
        self._show = show
        self._secrets: list[str] = []

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    def hide(self, settings: Settings, config: Config) -> None:
        """Mask these secrets from now on. Another server's error may quote what it was sent."""
        found = (secret for secret in _secrets(settings, config) if len(secret) >= _SHORTEST_SECRET)
        self._secrets = sorted(found, key=len, reverse=True)

    def add(self, check: Check) -> bool:
        """Show a check, and return whether it passed."""
        detail = check.detail
        for secret in self._secrets:
            detail = detail.replace(secret, MASK)
        self.checks.append(replace(check, detail=mask(detail)))
        self._show(self.checks[-1])
        return check.ok


def _secrets(settings: Settings, config: Config) -> Iterator[str]:
    yield from (value for name, value in settings.variables.items() if _SECRET_NAME.search(name))
    yield from (provider.key for provider in config.providers.values())
    yield from (value for server in config.mcp_servers.values() for value in server.env.values())
