"""The API from the other side, for the command line and `moot mcp` with MOOT_URL."""

import asyncio
import json
import secrets
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import asynccontextmanager
from itertools import count
from typing import Any
from urllib.parse import quote

import aiohttp

from bot.config.settings import Settings
from bot.errors import Refusal
from storage.errors import Unavailable

Json = dict[str, Any]

RUNS = "/api/discussions/runs"
LOOPS, LOOP_RUNS = "/api/loops", "/api/loop-runs"
ATTEMPTS = 3
PATIENCE = 40
"""Attempts, about ten minutes' worth, while a run is followed: it outlives a restart of its server."""
_TIMEOUT = aiohttp.ClientTimeout(connect=15, sock_read=60)
_PASSING = (502, 503, 504)


class Client:
    """Raises Refusal for what the server refuses, and Unavailable when it cannot be reached."""

    def __init__(self, url: str, http: aiohttp.ClientSession) -> None:
        self._url, self._http = url, http

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings) -> AsyncIterator["Client"]:
        assert settings.url
        if not settings.api_token:
            raise Refusal(
                "MOOT_URL needs MOOT_API_TOKEN. Set it to the server's, which is in the `.token` file beside "
                "its database unless it was given one."
            )
        headers = {"Authorization": f"Bearer {settings.api_token}"}
        async with aiohttp.ClientSession(headers=headers, timeout=_TIMEOUT, trust_env=True) as http:
            yield cls(settings.url, http)

    async def call(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | None = None,
        attempts: int = ATTEMPTS,
    ) -> Json:
        """It is sent again after a lost answer, so it must be safe to repeat under one Idempotency-Key."""
        params = {name: str(value) for name, value in (query or {}).items() if value is not None}
        data = None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace")
        headers = {"Idempotency-Key": secrets.token_hex(16), "Content-Type": "application/json"}
        for attempt in count(1):
            try:
                async with self._http.request(
                    method, self._url + path, params=params, data=data, headers=headers, allow_redirects=False
                ) as response:
                    return await self._answer(response)
            except (aiohttp.ClientError, TimeoutError) as error:
                await self._pause(error, attempt, attempts)
        raise AssertionError

    async def follow(self, run: Json) -> AsyncGenerator[Json, None]:
        """The run as it is, then as it changes, to its end."""
        path, last, failures = run_path(run["id"]), b"0", 0
        yield run
        while not run["ended_at"]:
            try:
                async with self._http.get(
                    f"{self._url}{path}/events",
                    headers={"Last-Event-ID": last.decode()},
                    allow_redirects=False,
                ) as response:
                    if response.status not in (200, 204):
                        await self._answer(response)
                    # The events only say when to look, so a burst of them costs one look.
                    async for chunk in response.content.iter_any():
                        ids = [line[4:] for line in chunk.split(b"\n")[:-1] if line.startswith(b"id: ")]
                        last, failures = next(filter(bytes.isdigit, reversed(ids)), last), 0
                        yield (run := await self.call("GET", path, attempts=PATIENCE))
                        if run["ended_at"]:
                            return
            except (aiohttp.ClientError, TimeoutError) as error:
                failures += 1
                await self._pause(error, failures, PATIENCE)
            else:
                # A stream that ends before its run was cut by a proxy, or the run ended while it was down.
                await asyncio.sleep(0.2)
                yield (run := await self.call("GET", path, attempts=PATIENCE))

    async def _answer(self, response: aiohttp.ClientResponse) -> Json:
        if response.status in _PASSING:
            raise aiohttp.ClientConnectionError(f"it answers {response.status} {response.reason}")
        try:
            answer = json.loads(await response.read())
        except ValueError:
            answer = None
        if not isinstance(answer, dict) or (response.status >= 300 and "error" not in answer):
            moved = f", pointing to {response.headers['Location']}" if "Location" in response.headers else ""
            raise Refusal(
                f"{self._url} does not answer like Moot ({response.status} {response.reason}{moved}). "
                "Set MOOT_URL to the address of its dashboard."
            )
        if response.status == 401:
            raise Refusal(f"{self._url} does not accept MOOT_API_TOKEN. Copy the server's token again.")
        if response.status >= 300:
            raise (Unavailable if response.status >= 500 else Refusal)(str(answer["error"]))
        return answer

    async def _pause(self, error: Exception, attempt: int, attempts: int) -> None:
        if attempt >= attempts:
            raise Unavailable(
                f"Moot cannot be reached at {self._url}: {str(error) or 'it did not answer in time'}. "
                "Check MOOT_URL, and that `moot serve` is running there."
            ) from None
        await asyncio.sleep(min(0.25 * 2 ** (attempt - 1), 20))


def run_path(run_id: str) -> str:
    return path_to(RUNS, run_id, "The run's id is empty. The list of runs shows the ids.")


def path_to(base: str, typed: str, if_empty: str) -> str:
    if not (bare := typed.strip().strip("`'\".")):
        raise Refusal(if_empty)
    return f"{base}/{quote(bare[:100], safe='', errors='replace')}"
