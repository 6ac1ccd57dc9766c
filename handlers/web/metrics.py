"""Prometheus metrics. No label holds anything that a person wrote."""

import asyncio
from functools import partial

from aiohttp import web
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from bot.discussion.state import State
from bot.engine.runtime import Runtime
from bot.engine.status_changes import StatusChanges
from bot.runs import ledger, listing

_RUN_BUCKETS = (5, 10, 20, 40, 80, 160, 600, 3600, 14_400, 86_400)
_CALL_BUCKETS = (0.5, 1, 2, 4, 8, 16, 32, 64, 180)
_FORMAT = "text/plain; version=0.0.4; charset=utf-8"


class Metrics:
    """The server's metrics, and the handler of `/metrics`."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._seen, self._scraping = runtime, 0, asyncio.Lock()
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        counter = partial(Counter, namespace="moot", registry=registry)
        gauge = partial(Gauge, namespace="moot", registry=registry)
        histogram = partial(Histogram, namespace="moot", registry=registry)
        self._live = gauge("runs_live", "Runs that have not ended.", ["kind", "status"])
        self._ended = counter("runs_ended", "Runs that this server ended.", ["status"])
        self._length = histogram("run_seconds", "From a start to its verdict.", buckets=_RUN_BUCKETS)
        self._calls = counter("model_calls", "Calls, retries included.", ["kind", "model"])
        self._seconds = histogram("model_seconds", "A turn or verdict.", ["kind"], buckets=_CALL_BUCKETS)
        self._tokens = counter("model_tokens", "Tokens.", ["model", "direction"])
        self._cost = counter("model_cost_usd", "The cost of calls whose price is known.", ["model"])
        self._posts = gauge("slack_posts_waiting", "Posts and edits that Slack does not have yet.")
        gauge("slack_connected", "1 while Slack's events arrive.").set_function(lambda: runtime.connected)
        runtime.log.listen(StatusChanges(self._reached))

    async def begin(self, _: web.Application) -> None:
        self._seen = await self._runtime.log.read(ledger.last_call)

    async def scrape(self, _: web.Request) -> web.Response:
        log = self._runtime.log
        # Counting from the ledger takes in other processes' calls, and costs a run nothing.
        async with self._scraping:
            while rows := await log.read(partial(ledger.calls_after, number=self._seen)):
                self._seen = rows[-1].number
                for row in (row for row in rows if row.kind != "tool"):
                    self._calls.labels(row.kind, row.model).inc(row.calls)
                    self._seconds.labels(row.kind).observe(row.seconds)
                    self._tokens.labels(row.model, "input").inc(row.input_tokens)
                    self._tokens.labels(row.model, "output").inc(row.output_tokens)
                    self._cost.labels(row.model).inc(row.priced_usd)
        live = await log.read(listing.live_counts)
        self._posts.set(await log.read(listing.waiting_posts))
        self._live.clear()
        for labels, count in live.items():
            self._live.labels(*labels).set(count)
        return web.Response(body=generate_latest(self._registry), headers={"Content-Type": _FORMAT})

    def _reached(self, state: State) -> None:
        if state.ended_at:
            self._ended.labels(state.status).inc()
            if state.current_verdict:
                self._length.observe(state.ended_at - state.created_at)
