"""The service on the server in MOOT_URL, through its HTTP API."""

import asyncio
import json
import secrets
from base64 import b64encode
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

import aiohttp

from bot.errors import Refusal
from bot.flags import STANDUP_SWITCHES
from bot.models.call import Progress
from bot.retry import backoff
from bot.text.files import read_text
from bot.text.flags import split_list, unquote
from handlers.service import STOP_SECONDS, Debate, Json, NewDebate, StandupAction, check_expectation
from storage.errors import Unavailable

RUNS, DECISIONS, STANDUPS = "/api/discussions/runs", "/api/decisions", "/api/standups"
POLL_SECONDS = 2
LOOPS, LOOP_RUNS = "/api/loops", "/api/loop-runs"
ATTEMPTS = 3
FOLLOW_ATTEMPTS = 40
"""Attempts, about ten minutes' worth, while a run is followed: it outlives a restart of its server."""
_TIMEOUT = aiohttp.ClientTimeout(connect=15, sock_read=150)
_TRANSIENT = (502, 503, 504)


@asynccontextmanager
async def open_remote(url: str, token: str | None) -> AsyncIterator["RemoteService"]:
    """Open an HTTP session with a server. Nothing is sent yet."""
    if not token:
        raise Refusal(
            "MOOT_URL needs MOOT_API_TOKEN. Set it to the server's, which is in the `.token` file beside "
            "its database unless it was given one."
        )
    # With the second, errors name flags, as those of the local service do.
    headers = {"Authorization": f"Bearer {token}", "Moot-Flags": "1"}
    async with aiohttp.ClientSession(headers=headers, timeout=_TIMEOUT, trust_env=True) as http:
        yield RemoteService(url, http)


class RemoteService:
    """A `Service` that asks a server, and tries again while that cannot be reached."""

    database_path: Path | None = None

    def __init__(self, url: str, http: aiohttp.ClientSession) -> None:
        self._url, self._http = url, http

    async def start_debate(self, new: NewDebate, progress: Progress | None = None) -> Debate:
        check_expectation(new.expect, split_list(unquote(new.flags.get("options", ""))))
        body = _fields(new.flags) | {"topic": new.topic, "context": new.context, "channel": new.channel}
        if new.attach:
            body["attach"] = [
                one if isinstance(one, str) else {"name": one.name, "base64": b64encode(one.data).decode()}
                for one in new.attach
            ]
        return Debate(await self._call("POST", RUNS, body=body))

    async def get_debate(self, run_id: str, *, current: bool = False) -> Debate:
        return Debate(await self._call("GET", _debate_path(run_id), {"current": current or None}))

    async def get_brief(self, run_id: str) -> Json:
        return await self._call("GET", f"{_debate_path(run_id)}/brief")

    async def list_debates(self, query: Json) -> Json:
        return await self._call("GET", RUNS, query)

    async def follow_debate(self, debate: Debate) -> AsyncGenerator[Debate, None]:
        run = debate.json
        path, last, failures = _debate_path(run["id"]), b"0", 0
        yield debate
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
                        yield Debate(run := await self._call("GET", path, attempts=FOLLOW_ATTEMPTS))
                        if run["ended_at"]:
                            return
            except (aiohttp.ClientError, TimeoutError) as error:
                failures += 1
                await self._pause(error, failures, FOLLOW_ATTEMPTS)
            else:
                # A stream that ends before its run was cut by a proxy, or the run ended while it was down.
                await asyncio.sleep(0.2)
                yield Debate(run := await self._call("GET", path, attempts=FOLLOW_ATTEMPTS))

    async def cancel_debate(self, run_id: str, *, wait: bool = False) -> Debate:
        query = {"block": STOP_SECONDS if wait else None}
        return Debate(await self._call("POST", f"{_debate_path(run_id)}/cancel", query))

    async def leave_debate(self, debate: Debate) -> Debate:
        if debate.json["channel"]:
            return debate
        path = f"{_debate_path(debate.json['id'])}/cancel"
        return Debate(await self._call("POST", path, {"block": 1}, attempts=1))

    async def search_decisions(self, query: Json) -> Json:
        return await self._call("GET", DECISIONS, query)

    async def record_decision(self, fields: Json) -> Json:
        return await self._call("POST", DECISIONS, body=fields)

    async def remove_decision(self, run_id: str) -> Json:
        return await self._call("DELETE", f"{DECISIONS}/{run_id}")

    async def ask_decisions(self, fields: Json) -> Json:
        return await self._call("POST", f"{DECISIONS}/ask", body=fields)

    async def recap_decisions(self, fields: Json) -> Json:
        return await self._call("POST", f"{DECISIONS}/recap", body=fields)

    async def import_decisions(self, path: Path) -> Json:
        raise Refusal("An import needs the database itself. Run it where the server is, without MOOT_URL.")

    async def all_decisions(self) -> AsyncIterator[Any]:
        query = {"limit": 100, "facts": True}
        pages = [await self.search_decisions(query)]
        while cursor := pages[-1]["next"]:
            pages.append(await self.search_decisions(query | {"cursor": cursor}))
        # The server lists the newest first.
        for page in reversed(pages):
            for record in reversed(page["decisions"]):
                yield record

    async def list_standups(self, channel: str | None) -> Json:
        return await self._call("GET", STANDUPS, {"channel": channel})

    async def add_standup(self, channel: str, flags: Mapping[str, str]) -> Json:
        # No change to a standup is safe to send twice.
        return await self._call("POST", STANDUPS, body=_fields(flags) | {"channel": channel}, attempts=1)

    async def act_on_standup(
        self, action: StandupAction, name: str, channel: str | None, flags: Mapping[str, str]
    ) -> Json:
        path, which = f"{STANDUPS}/{quote(name, safe='')}", {"channel": channel}
        if action == "edit":
            return await self._call("PATCH", path, which, _fields(flags), attempts=1)
        if action == "remove":
            return await self._call("DELETE", path, which, attempts=1)
        return await self._call("POST", f"{path}/{action}", {**which, **flags}, attempts=1)

    async def publish_loop(self, file: str, workspace: str | None) -> Json:
        return await self._call("POST", LOOPS, body={"source": read_text(file)})

    async def list_loops(self) -> Json:
        return await self._call("GET", LOOPS)

    async def get_loop(self, name: str) -> Json:
        return await self._call("GET", _path(LOOPS, name))

    async def start_loop(self, name: str, kind: str, inputs: Json, workspace: str | None = None) -> Json:
        return await self._call("POST", f"{_path(LOOPS, name)}/runs", body={"inputs": inputs})

    async def list_loop_runs(self, name: str, limit: int, cursor: int | None) -> Json:
        return await self._call("GET", LOOP_RUNS, {"name": name, "limit": limit, "cursor": cursor})

    async def get_loop_run(self, run_id: str) -> Json:
        return await self._call("GET", _path(LOOP_RUNS, run_id))

    async def follow_loop_run(self, run: Json) -> AsyncGenerator[Json, None]:
        yield run
        while not run["ended_at"]:
            path = _path(LOOP_RUNS, run["id"])
            yield (run := await self._call("GET", path, {"block": POLL_SECONDS}, attempts=FOLLOW_ATTEMPTS))

    async def cancel_loop_run(self, run_id: str) -> Json:
        return await self._call("POST", f"{_path(LOOP_RUNS, run_id)}/cancel")

    async def _call(
        self,
        method: str,
        path: str,
        query: Json | None = None,
        body: Json | None = None,
        attempts: int = ATTEMPTS,
    ) -> Json:
        """Send a request. It is sent again after a lost answer, under the same Idempotency-Key."""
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

    async def _answer(self, response: aiohttp.ClientResponse) -> Json:
        if response.status in _TRANSIENT:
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
        await asyncio.sleep(backoff(attempt - 1, first=0.25, longest=20))


def _fields(flags: Mapping[str, str]) -> dict[str, Any]:
    """Turn flags into the fields of a request's body."""
    body: dict[str, Any] = {
        flag.replace("-", "_"): value == "yes" if flag in STANDUP_SWITCHES else value
        for flag, value in flags.items()
    }
    body |= {"channel": body.pop("move_to")} if "move_to" in body else {}
    return body


def _debate_path(run_id: str) -> str:
    return _path(RUNS, run_id, "The run's id is empty. The list of runs shows the ids.")


def _path(
    base: str, typed: str, if_empty: str = "The name or id is empty. `moot loop list` shows them."
) -> str:
    if not (bare := typed.strip().strip("`'\".")):
        raise Refusal(if_empty)
    return f"{base}/{quote(bare[:100], safe='', errors='replace')}"
