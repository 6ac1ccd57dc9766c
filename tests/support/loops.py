"""Loops for stories: a definition in the reference's shape, and a receiver for webhooks."""

import asyncio
from copy import deepcopy
from itertools import pairwise

import yaml
from aiohttp import web

from bot.loops import registry, starts, store
from bot.loops.definition.file import parse_loop
from tests.support.office import ALEX, GENERAL

ASK = {
    "id": "ask",
    "kind": "agh__network_send",
    "params": {
        "workspace_id": "{{ .inputs.workspace_id }}",
        "channel": "{{ .inputs.channel }}",
        "thread_id": "{{ .inputs.thread_id }}",
        "body": {"text": "{{ .inputs.question }}"},
    },
    "harvest": {"kind": "channel_result", "window": "15m", "content_rule": "json"},
    "produces": {
        "type": "object",
        "required": ["decision"],
        "properties": {"decision": {"enum": ["ship", "hold"]}, "rationale": {"type": "string"}},
    },
}
RUBRIC = "Is {{ .nodes.ask.output.decision }} sound, given: {{ .nodes.ask.output.rationale }}"
CHECK = {
    "id": "check",
    "kind": "gate",
    "criteria": [{"id": "sound", "type": "agent-judge", "agent": "reviewer", "rubric": RUBRIC}],
}
SIGN = {
    "id": "sign",
    "kind": "gate",
    "criteria": [{"id": "owner", "type": "human", "prompt": "Go ahead?", "window": "1h"}],
}
ROUTE = {"id": "route", "kind": "branch", "condition": "nodes.ask.output.decision == 'ship'"}
SHIP = {"id": "ship", "kind": "run-agent", "params": {"agent": "architect", "prompt": "Ship it."}}


def ask(panel=True, produces=ASK["produces"], **harvest):
    node = deepcopy(ASK)
    node["harvest"] |= harvest
    node["params"] |= {} if panel else {"panelists": []}
    del node["produces"]
    return node | ({"produces": deepcopy(produces)} if produces else {})


def hook(url, **fields):
    body = {"decision": "{{ .nodes.ask.output.decision }}"}
    params = {"url": url, "secret_env": "HOOK_SECRET", "body": body}
    return {"id": "hook", "kind": "webhook", "params": params, **fields}


def definition(*nodes, **top):
    """The nodes in a row."""
    nodes = nodes or (ASK, CHECK, ROUTE, SHIP)
    edges = [{"from": one["id"], "to": other["id"]} for one, other in pairwise(nodes)]
    inputs = {
        "question": {"default": "Ship the release?"},
        "channel": {"default": "general"},
        "thread_id": {"type": "string"},
        "workspace_id": {"type": "string"},
    }
    file = {
        "apiVersion": "agh.loop/v1",
        "kind": "Loop",
        "meta": {"name": "release", "description": "Decide on a release."},
        "inputs": inputs,
        "contract": {"goal": "Decide in {{ .inputs.channel }}.", "no_progress": {"window": 1}},
        "graph": {"nodes": [deepcopy(node) for node in nodes], "edges": edges},
        "start": [{"kind": kind} for kind in ("manual", "cli", "http", "uds", "native_tool")],
    }
    return yaml.safe_dump(file | top, sort_keys=False)


async def publish(office, *nodes, **top):
    loop = parse_loop(definition(*nodes, **top), "release.yaml", office.config.personas)
    return (await office.runtime.log.write(lambda tx: registry.publish(tx, loop)))[0]


async def start(office, **inputs):
    request = starts.LoopRequest("release", "manual", inputs, ALEX, GENERAL)
    run = await office.runtime.log.write(lambda tx: starts.start(tx, request, office.config))
    return run.id


async def begin(office, *nodes, **top):
    """Publishes and starts it. Returns the run's id and its thread."""
    await publish(office, *nodes, **top)
    before = {message["ts"] for message in office.slack.messages(GENERAL)}
    return await start(office), await office.new_thread(before=before)


async def reaches(office, run_id, predicate):
    for _ in range(2000):
        run = await office.runtime.log.read(lambda snapshot: store.described(snapshot, run_id))
        if predicate(run):
            return run
        await asyncio.sleep(0.015)
    raise AssertionError(f"{run}\n{office.slack.dump()}")


async def ended(office, run_id):
    return await reaches(office, run_id, lambda run: run["ended_at"])


async def latest(office):
    return (await office.runtime.log.read(store.page))["runs"]


def states(run):
    return {name: node["status"] for name, node in run["nodes"].items()}


class Receiver:
    """Answers with `statuses` in turn, then with 200. None never answers."""

    def __init__(self):
        self.requests, self.statuses = [], []
        self._closing = asyncio.Event()

    async def start(self):
        app = web.Application()
        app.router.add_post("/hook", self._receive)
        self._runner = web.AppRunner(app)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/hook"
        return self

    async def stop(self):
        self._closing.set()
        await self._runner.cleanup()

    async def _receive(self, request):
        self.requests.append((request.headers, await request.json()))
        if (status := self.statuses.pop(0) if self.statuses else 200) is None:
            await self._closing.wait()
        return web.Response(status=status or 200)
