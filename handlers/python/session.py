"""The runtime behind the Python API. Calls that overlap share one, and the last to finish closes it."""

import asyncio
import warnings
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, contextmanager
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from bot.config.file import load_config
from bot.config.settings import load_settings
from bot.discussion.state import State
from bot.engine.runtime import Runtime
from bot.engine.terminal_input import on_standard_input
from bot.errors import Refusal, with_field_names
from bot.models.call import ModelError
from bot.models.provider import DEFAULT, Provider
from bot.tools.functions import Function
from handlers.python.results import MootError
from storage.errors import StorageError

_LLM_KEYS = ("model", "api_key", "base_url", "temperature", "max_tokens", "api_type", "config_list")
_LLM_IGNORED = ("cache_seed", "seed", "stream", "tags", "timeout")
_sessions: WeakKeyDictionary[asyncio.AbstractEventLoop, "Session"] = WeakKeyDictionary()


class Session:
    """An open runtime, shared by the calls under way in one event loop."""

    runtime: Runtime

    def __init__(self) -> None:
        self.users = 0
        self.stack = AsyncExitStack()
        self.opened = asyncio.create_task(self._open())

    def name_of(self, function: Function) -> str:
        """Register a function and return its name, since a stored run cannot hold the function itself."""
        return self.runtime.tools.add(function)

    def provider(self, llm_config: Mapping[str, Any]) -> str:
        """Register an `llm_config` as a provider, and return its name."""
        given = {**llm_config, **next(iter(llm_config.get("config_list") or [{}]))}
        if unknown := next((key for key in given if key not in (*_LLM_KEYS, *_LLM_IGNORED)), None):
            raise Refusal(f"`llm_config` cannot have `{unknown}`. It takes {', '.join(_LLM_KEYS)}.")
        # They have been taken without a word since the first release, so they cannot be refused.
        unheeded = [key for key in _LLM_IGNORED if given.get(key) not in (None, False, [])]
        unheeded += ["config_list[1:]"] * (len(llm_config.get("config_list") or ()) > 1)
        for key in unheeded:
            warnings.warn(f"Moot ignores `{key}` in `llm_config`. Leave it out.", stacklevel=1)
        if given.get("api_type", "openai") != "openai" and not given.get("base_url"):
            raise Refusal(
                "Moot speaks only OpenAI's API. Give `llm_config` the `base_url` of a compatible server."
            )
        usual = self.runtime.config.providers[DEFAULT]
        # The environment's key is not sent to another server.
        is_other = given.get("base_url") and str(given["base_url"]).rstrip("/") != usual.url.rstrip("/")
        base = (
            Provider(base_url=str(given["base_url"]), model=usual.model, key_name="`api_key`")
            if is_other
            else usual
        )
        chosen = {
            key: given[key]
            for key in ("model", "api_key", "temperature", "max_tokens")
            if given.get(key) is not None
        }
        return self.runtime.models.add(replace(base, **chosen))

    async def wait_for_end(self, state: State) -> State:
        """Return the run at its end. Cancelling the wait cancels the run, if this process drives it."""
        try:
            async with aclosing(self.runtime.follow(state.id)) as states:
                async for now in states:
                    state = now
        except asyncio.CancelledError:
            await self.runtime.break_off(state.id)
            raise
        return state

    async def _open(self) -> None:
        settings = load_settings()
        self.runtime = await self.stack.enter_async_context(
            Runtime.open(settings.database_url, load_config(settings))
        )
        self.runtime.terminal_input.prompter = on_standard_input


@asynccontextmanager
async def session() -> AsyncIterator[Session]:
    """Join this event loop's session, or open one."""
    loop = asyncio.get_running_loop()
    shared = _sessions[loop] = _sessions.get(loop) or Session()
    shared.users += 1
    try:
        with public_errors():
            await asyncio.shield(shared.opened)
            yield shared
    finally:
        shared.users -= 1
        if not shared.users:
            del _sessions[loop]
            await asyncio.wait([shared.opened])
            await shared.stack.aclose()


@contextmanager
def public_errors() -> Iterator[None]:
    """Turn Moot's private errors into MootError."""
    try:
        yield
    except (Refusal, ModelError, StorageError) as error:
        raise MootError(with_field_names(str(error))) from None
