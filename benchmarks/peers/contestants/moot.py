"""Moot without Slack, storing everything in a SQLite file."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.peers.workload import KEY, MODEL, PANEL, ROUNDS, TOPIC, TURNS, Debate, Style
from bot.config.config import Config, Limits
from bot.debates.starts import Request
from bot.engine.runtime import Runtime
from bot.models.provider import DEFAULT, Provider

PATTERNS = {"panel": "panel", "fixed": "round_robin", "picked": "manager"}
# Still checked on every call, but out of reach.
LIMITS = Limits(day_tokens=10**12, day_usd=10**6)


@asynccontextmanager
async def ready(style: Style, url: str, folder: Path) -> AsyncIterator[Debate]:
    config = Config(providers={DEFAULT: Provider(base_url=url, api_key=KEY, model=MODEL)}, limits=LIMITS)
    request = Request(
        TOPIC, {"pattern": PATTERNS[style], "panelists": ",".join(PANEL), "rounds": str(ROUNDS)}
    )
    async with Runtime.open(f"sqlite:///{folder}/moot.db", config) as runtime:

        async def debate() -> str:
            state = await runtime.start(request)
            async for now in runtime.follow(state.id):
                state = now
            assert state.status == "completed" and len(state.turns) == TURNS, (state.end, state.skips)
            return state.verdicts[-1].verdict.recommendation

        yield debate
