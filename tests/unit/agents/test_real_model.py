import re

import pytest

from bot.config.config import Config
from bot.debates.starts import Request
from bot.engine.runtime import Runtime
from bot.models.call import ModelError
from bot.models.provider import DEFAULT, Provider
from tests.unit.models.test_local import SMALL, needs_extra


@needs_extra
@pytest.mark.usefixtures("one_core")
@pytest.mark.timeout(900)
@pytest.mark.slow
async def test_a_real_model_takes_a_topic_to_a_verdict(tmp_path):
    """A model this small talks nonsense, so only what the schema and the code ensure is asserted."""
    config = Config(providers={DEFAULT: Provider(model=SMALL, temperature=0)})
    flags = {"panelists": "operator,skeptic", "rounds": "1", "round-timeout": "10m"}
    async with Runtime.open(f"sqlite:///{tmp_path}/moot.db", config) as runtime:
        try:
            await runtime.models.prepare()
        except ModelError as error:
            pytest.skip(f"the model is not available: {error}")
        started = await runtime.start(Request("Should we move from MySQL to Postgres?", flags))
        *_, state = [state async for state in runtime.follow(started.id)]

    assert (state.status, state.end.error) == ("completed", None)
    assert state.have_spoken == set(state.ballots) == {"operator", "skeptic"}
    verdict = state.current_verdict.verdict
    assert verdict.decision in state.decisions
    assert sum(verdict.tally.values()) == 2
    for text in (*(turn.text for turn in state.turns), verdict.reasoning, verdict.recommendation):
        assert text
        assert not re.search(r"Panelist [AB]|</?turn", text)
    assert state.usage.calls >= 3
    assert state.usage.cost_usd == 0
