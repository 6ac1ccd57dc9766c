"""The mock OpenAI-compatible server. It prints its address, and serves until its input is closed."""

import asyncio
import gc
import itertools
import sys
from collections import Counter

from aiohttp import web

from benchmarks.peers.answers import answer, kind_of, turns_in
from benchmarks.peers.resources import allow_open_files


class Model:
    def __init__(self) -> None:
        self._latency = 0.0
        self._counts: Counter[str] = Counter()
        self._numbers = itertools.count(1)

    async def reset(self, request: web.Request) -> web.Response:
        self._latency = float(request.query["latency"])
        self._counts.clear()
        return web.json_response({})

    async def counts(self, _: web.Request) -> web.Response:
        return web.json_response(self._counts)

    async def complete(self, request: web.Request) -> web.Response:
        clock = asyncio.get_running_loop().time
        due, body, number = clock() + self._latency, await request.json(), next(self._numbers)
        prompt = "".join(message.get("content") or "" for message in body["messages"])
        kind = kind_of(body, prompt)
        self._counts.update({kind: 1, "calls": 1, "characters": len(prompt)})
        if kind == "verdict":
            self._counts["turns judged"] += turns_in(prompt)
        text = answer(body, prompt, kind, number)
        read, written = len(prompt) // 4, len(text) // 4
        message = {"role": "assistant", "content": text}
        response = web.json_response(
            {
                "id": f"chatcmpl-{number}",
                "object": "chat.completion",
                "created": 0,
                "model": f"{body['model']}-2024-07-18",
                "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
                "usage": {
                    "prompt_tokens": read,
                    "completion_tokens": written,
                    "total_tokens": read + written,
                },
            }
        )
        await asyncio.sleep(due - clock())
        return response


async def serve() -> None:
    model, app = Model(), web.Application(client_max_size=2**24)
    app.router.add_post("/v1/chat/completions", model.complete)
    app.router.add_post("/reset", model.reset)
    app.router.add_post("/counts", model.counts)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=8192).start()
    # A long collection here would be charged to whichever contestant was waiting.
    gc.freeze()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}", flush=True)
    await asyncio.to_thread(sys.stdin.read)
    await runner.cleanup()


if __name__ == "__main__":
    allow_open_files()
    asyncio.run(serve())
