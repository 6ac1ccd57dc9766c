"""The entry point for every model call."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from bot.clock import Clock
from bot.models.call import Answer, Meter, ModelError, Progress, Prompt
from bot.models.endpoint import Endpoint
from bot.models.local.endpoint import LocalEndpoint
from bot.models.local.source import BUILT_IN, source_of
from bot.models.model import Model
from bot.models.provider import DEFAULT, DEFAULT_MODEL, Provider

AT_A_TIME = 8
"""Calls that begin in one pass of the event loop."""


class Models:
    """Routes each call to its provider, and caches one client for each model.

    A provider or model of None means the default one.
    """

    def __init__(self, providers: Mapping[str, Provider], clock: Clock, cache_dir: Path) -> None:
        self._providers = dict(providers)
        self._clock = clock
        self._cache_dir = cache_dir
        self._endpoints = {name: Endpoint(provider, clock) for name, provider in providers.items()}
        self._starting = asyncio.Semaphore(AT_A_TIME)
        self._local: dict[str, LocalEndpoint] = {}
        self._models: dict[tuple[str, str], Model] = {}

    def add(self, provider: Provider) -> str:
        """Register a provider, and return its name."""
        known = (name for name, other in self._providers.items() if other == provider)
        name = next(known, f"llm_config {len(self._providers)}")
        if name not in self._providers:
            self._providers[name], self._endpoints[name] = provider, Endpoint(provider, self._clock)
        return name

    async def prepare(
        self,
        wanted: Iterable[tuple[str | None, str | None]] = ((None, None),),
        progress: Progress | None = None,
    ) -> None:
        """Does the slow part of a first call now. Sends nothing to a model server.

        A model that `problem` already objects to is passed over. Raises ModelError if the built-in model
        cannot be fetched or started.
        """
        for provider, name in wanted:
            if self.problem(provider, name):
                continue
            model = self._model(provider, name)
            try:
                await model.endpoint.open(progress)
            except ModelError as error:
                model.remember(error)
                raise

    async def complete(
        self,
        build: Callable[[int], Prompt],
        meter: Meter,
        *,
        provider: str | None = None,
        model: str | None = None,
    ) -> Answer:
        """Ask a model, and count what that uses on `meter`.

        `build(budget)` makes a prompt of at most `budget` characters, and may be called several times.
        """
        # In a burst, the first requests are on their way, and Slack is answered, while the rest are built.
        async with self._starting:
            await asyncio.sleep(0)
        return await self._model(provider, model).ask(build, meter)

    def problem(self, provider: str | None = None, model: str | None = None) -> str | None:
        """Say why a call would fail, and the fix, as far as that is known without making one."""
        try:
            return self._model(provider, model).problem()
        except ModelError as error:
            return str(error)

    def name(self, provider: str | None = None, model: str | None = None) -> str:
        settings = self._providers.get(provider or DEFAULT)
        return model or (settings and settings.model) or DEFAULT_MODEL

    def full_name(self, provider: str | None = None, model: str | None = None) -> str:
        """Return a model's name for the record, where `local` would not say which one that was."""
        name = self.name(provider, model)
        return f"local:{BUILT_IN}" if name in ("local", "local:") else name

    def is_built_in(self, provider: str | None = None, model: str | None = None) -> bool:
        known = (provider or DEFAULT) in self._providers
        return known and isinstance(self._model(provider, model).endpoint, LocalEndpoint)

    def context_tokens(self, provider: str | None = None, model: str | None = None) -> int:
        """Return the size of a model's context, as far as it is known."""
        return self._model(provider, model).context_tokens

    async def input_price(self, provider: str | None = None, model: str | None = None) -> float:
        """Return the dollars for a token of a model's prompt, or 0 if that is unknown."""
        known = self._model(provider, model)
        return await asyncio.to_thread(known.endpoint.input_price, known.name)

    def calls_tools(self, provider: str | None = None, model: str | None = None) -> bool:
        """Tell whether a model can call functions, as far as that is known."""
        return self._model(provider, model).calls_tools

    async def close(self) -> None:
        for endpoint in (*self._local.values(), *self._endpoints.values()):
            await endpoint.close()

    def _model(self, provider: str | None, model: str | None) -> Model:
        key = provider or DEFAULT, self.name(provider, model)
        if key not in self._models:
            self._models[key] = Model(key[1], self._endpoint(*key), self._clock)
        return self._models[key]

    def _endpoint(self, provider: str, model: str) -> Endpoint:
        if provider not in self._providers:
            raise ModelError(
                f"There is no provider named {provider}. Add it under providers in moot.yml, "
                f"or use one of: {', '.join(self._providers)}.",
                permanent=True,
            )
        settings = self._providers[provider]
        # vLLM and llama.cpp name their models by path, so with a server of one's own a path is only a name.
        source = source_of(model, bare_paths=settings.is_openai)
        if source is None:
            return self._endpoints[provider]
        if source not in self._local:
            self._local[source] = LocalEndpoint(source, settings.temperature, self._clock, self._cache_dir)
        return self._local[source]
