import pytest

from bot.agents.judge import call_judge
from bot.agents.triage import triage
from bot.agents.turn import take_turn
from bot.discussion import events as e
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.fold import begin, fold
from bot.discussion.spec import Person, Spec
from bot.models.call import Meter
from bot.models.client import Models
from bot.models.provider import DEFAULT, Provider
from tests.support.clock import SkippingClock
from tests.support.model_server import ModelServer
from tests.support.panel import scripted

PANEL = tuple(BUILT_IN[name] for name in ("strategist", "operator", "skeptic"))


class Debate:
    """A run that a test moves by hand, one event or call at a time."""

    def __init__(self, models, topic, *, run="run-1", context="", history=(), found=(), **spec):
        spec = Spec(**{"topic": topic, "panelists": PANEL, "judge": BUILT_IN["judge"], **spec})
        self.state = begin(run, e.Queued(spec=spec, text=context, options=found, first_fact=1), 0)
        self.models, self.history, self.meter = models, history, Meter()
        self.add(e.Started(), e.RoundStarted(round=1))

    def add(self, *events):
        for event in events:
            fold(self.state, event, 0)
        return self.state.calls.get(self.state.seq)

    def next_round(self):
        self.add(e.RoundStarted(round=self.state.round + 1))

    def start(self, speaker, **how):
        return self.add(e.TurnStarted(speaker=speaker, **how))

    def said(self, speaker, text, ballot=None):
        self.add(e.TurnCompleted(call=self.start(speaker).id, text=text, ballot=ballot))

    def reply(self, name, text, kind="person", **how):
        key = f"m{self.state.seq}"
        author = Person(id=f"U{name}", name=name, kind=kind)
        self.add(e.Message(key=key, author=author, text=text, **{"wants_answer": True, **how}))
        return key

    async def finish(self, call):
        turn = await take_turn(self.models, self.state, call, self.history, self.meter)
        self.add(turn)
        return turn

    async def turn(self, speaker="skeptic", **how):
        return await self.finish(self.start(speaker, **how))

    async def verdict(self):
        return await call_judge(self.models, self.state, self.add(e.JudgeStarted()), self.history, self.meter)

    async def triage(self):
        call = self.add(e.TriageStarted(keys=tuple(self.state.replies)))
        return [*(await triage(self.models, self.state, call, self.history, self.meter)).meanings.values()]


@pytest.fixture
async def server():
    server = await ModelServer(scripted()).start()
    yield server
    await server.stop()


@pytest.fixture
async def debate(server, tmp_path):
    """Starts a run at round 1."""
    made = []

    def debate(topic="Should we move to Postgres?", *, context_tokens=None, **settings):
        provider = Provider(base_url=server.url, model="house-model", context_tokens=context_tokens)
        made.append(Models({DEFAULT: provider}, SkippingClock(), tmp_path))
        return Debate(made[-1], topic, **settings)

    yield debate
    for models in made:
        await models.close()
