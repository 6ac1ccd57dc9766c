import pytest

from bot.models.call import Meter, Prompt
from bot.models.client import Models
from bot.models.provider import DEFAULT, Provider
from tests.support.clock import SkippingClock
from tests.support.model_server import ModelServer


@pytest.fixture
async def server():
    server = await ModelServer().start()
    yield server
    await server.stop()


@pytest.fixture
def clock():
    return SkippingClock()


@pytest.fixture
def meter():
    return Meter()


@pytest.fixture
async def connect(server, clock, tmp_path):
    """Makes a client for the scripted server, with any settings of a Provider."""
    made = []

    def connect(cache_dir=tmp_path / "cache", **settings):
        provider = Provider(**{"base_url": server.url, "model": "house-model", **settings})
        made.append(Models({DEFAULT: provider}, clock, cache_dir))
        return made[-1]

    yield connect
    for models in made:
        await models.close()


@pytest.fixture
def models(connect):
    return connect()


@pytest.fixture
def ask(models, meter):
    async def ask(client=models, *, schema=None, model=None):
        prompt = Prompt("Be brief.", "Ship it?", 200, schema, "turn")
        return await client.complete(lambda budget: prompt, meter, model=model)

    return ask
