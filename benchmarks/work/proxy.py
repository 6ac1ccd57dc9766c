"""A recording proxy between one case and the model.

It keeps each answer on disk, so a case that is run again pays only for the prompts that are new.
"""

import asyncio
import hashlib
import json
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp
from aiohttp import web

HELD = "held-by-the-benchmark"
"""A call for a model of this name is recorded and never answered, and sets `Proxy.stop`."""
_KEEP_ALIVE_SECONDS = 120


@dataclass(frozen=True)
class Model:
    """An OpenAI-compatible server, and the seconds that one call may take."""

    url: str
    name: str
    seconds: float
    key: str = field(default="", repr=False)


@dataclass
class Call:
    """One request. Its wave is one more than that of the latest call answered before it came."""

    prompt: str
    wave: int
    input_tokens: int = 0
    is_answered: bool = False


class Proxy:
    """Passes chat completions on to `model`, each after `delay` seconds, and keeps them in `folder`."""

    url: str

    def __init__(self, model: Model, folder: Path, delay: float = 0) -> None:
        self.calls: list[Call] = []
        self.asked, self.stop = asyncio.Event(), asyncio.Event()
        self.timed_out = False
        self.error = ""
        """Why the latest call got no answer."""
        self._model, self._folder, self._delay = model, folder, delay
        self._seen: Counter[str] = Counter()

    @asynccontextmanager
    async def serving(self) -> AsyncIterator["Proxy"]:
        self._folder.mkdir(parents=True, exist_ok=True)
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/v1/chat/completions", self._complete)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        try:
            yield self
        finally:
            await runner.cleanup()

    async def answer(self, body: dict) -> tuple[int, bytes]:
        """Record a request, and return the status and body of its answer."""
        wave = 1 + max((call.wave for call in self.calls if call.is_answered), default=0)
        self.calls.append(call := Call("\n".join(map(_text, body["messages"])), wave))
        self.asked.set()
        if body["model"] == HELD:
            self.stop.set()
            await asyncio.Future()
        # A prompt that is sent twice in one run gets two answers.
        digest = hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()[:16]
        self._seen[digest] += 1
        file = self._folder / f"{digest}-{self._seen[digest]}.json"
        if not file.exists():
            await asyncio.sleep(self._delay)
            status, content = await self._send(body)
            self.error = "" if status == 200 else f"{status} {content.decode(errors='replace')[:300]}"
            if self.error:
                return status, content
            file.write_text(json.dumps({"request": body, "response": json.loads(content)}, indent=1))
        response = json.loads(file.read_text())["response"]
        call.input_tokens = (response.get("usage") or {}).get("prompt_tokens", 0)
        call.is_answered = True
        return 200, json.dumps(response).encode()

    async def _send(self, body: dict) -> tuple[int, bytes]:
        model = self._model
        headers = {"Authorization": f"Bearer {model.key}"} if model.key else {}
        try:
            async with (
                aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=model.seconds)) as http,
                http.post(
                    f"{model.url.rstrip('/')}/chat/completions", json=body, headers=headers
                ) as response,
            ):
                return response.status, await response.read()
        except TimeoutError:
            self.timed_out = True
            self.stop.set()
            return 504, b'{"error": {"message": "The model took too long."}}'
        except aiohttp.ClientError as error:
            return 502, json.dumps({"error": {"message": str(error)}}).encode()

    async def _complete(self, request: web.Request) -> web.StreamResponse:
        answer = asyncio.create_task(self.answer(await request.json()))
        response = web.StreamResponse(headers={"Content-Type": "application/json"})
        try:
            # Moot drops a connection that is silent for ten minutes, and JSON may begin with spaces.
            while not (await asyncio.wait([answer], timeout=_KEEP_ALIVE_SECONDS))[0]:
                await response.prepare(request)
                await response.write(b" ")
        finally:
            answer.cancel()
        status, content = answer.result()
        if not response.prepared:
            response.set_status(status)
            await response.prepare(request)
        await response.write(content)
        return response


def _text(message: dict) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
