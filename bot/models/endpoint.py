"""A model server as Moot uses it: the limit on concurrent calls, and the cost of each."""

import asyncio
import threading
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from bot.clock import Clock
from bot.discussion.usage import Usage
from bot.models import prices
from bot.models.call import Meter, ModelError, Progress
from bot.models.failure import Failure
from bot.models.provider import Provider
from bot.models.quirks import Quirk
from bot.models.request import Request
from bot.models.response import Response, Tokens
from bot.models.window import estimate

if TYPE_CHECKING:
    from bot.models.connection import Connection

# Two threads that import one package can each see it half made.
_IMPORTING = threading.Lock()


class Endpoint:
    """One provider's server, connected to at the first call."""

    quirks: frozenset[Quirk] = frozenset()
    """Those that every model here has."""

    def __init__(self, provider: Provider, clock: Clock) -> None:
        self.provider = provider
        self._clock = clock
        self._connection: Connection | None = None
        self._closed = False
        self._opening = asyncio.Lock()
        self._slots: AbstractAsyncContextManager[None] = (
            asyncio.Semaphore(provider.max_concurrent) if provider.max_concurrent else nullcontext()
        )

    def problem(self) -> str | None:
        return self.provider.problem()

    def explain(self, failure: Failure, model: str) -> ModelError:
        return failure.error(self.provider, model)

    async def open(self, progress: Progress | None = None) -> "Connection":
        async with self._opening:
            self._check_not_closed()
            if self._connection is None:
                self._connection = await asyncio.to_thread(self._connect)
            return self._connection

    async def send(self, request: Request, meter: Meter) -> Response:
        """Send one request when a slot is free, and add its usage to `meter`."""
        async with self._slots:
            connection = await self.open()
            try:
                response = await connection.send(request.body(), request.api)
            except asyncio.CancelledError:
                meter.usage += self._usage(request, Response())
                raise
        if not response.failure or response.failure.billed or response.tokens.output or response.content:
            meter.usage += self._usage(request, response)
        return response

    def input_price(self, model: str) -> float:
        """Return the dollars for a token of a prompt, or 0 if that is unknown. Call it off the event loop."""
        with _IMPORTING:
            prices.load()
        return (self._price(model, Response(tokens=Tokens(input=1000))) or 0) / 1000

    async def close(self) -> None:
        self._closed = True
        await self._disconnect()

    def _check_not_closed(self) -> None:
        # Otherwise a call that closing cut off would retry, and open everything again.
        if self._closed:
            raise ModelError("Moot is shutting down. Try again once it is back.")

    async def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()

    def _connect(self) -> "Connection":
        with _IMPORTING:
            from bot.models.connection import Connection

            prices.load()
        return Connection(self.provider, self._clock)

    def _usage(self, request: Request, response: Response) -> Usage:
        tokens = replace(
            response.tokens,
            input=response.tokens.input or request.estimated_tokens,
            output=response.tokens.output or estimate(response.content + response.reasoning),
        )
        cost = self._price(request.model, replace(response, tokens=tokens))
        return Usage(
            calls=1,
            input_tokens=tokens.input,
            input_characters=len(request.system) + len(request.user),
            output_tokens=tokens.output,
            priced_usd=cost or 0.0,
            unpriced=cost is None,
            estimated=tokens != response.tokens,
        )

    def _price(self, asked: str, response: Response) -> float | None:
        # A server may answer with another model than was asked for; OpenAI's is a dated name for the same.
        model = asked if self.provider.is_openai else response.model or asked
        return prices.price(self.provider.url, model, response.tokens)
