import asyncio
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import aiohttp
import jsonschema
import platformdirs
import pytest

from bot.models.call import ModelError, Prompt
from bot.models.local import weights
from bot.models.local.endpoint import missing_packages
from bot.models.local.source import BUILT_IN, source_of

SMALL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
CACHE = platformdirs.user_cache_path("moot")
needs_extra = pytest.mark.skipif(
    bool(missing_packages()), reason=f"the `local` extra is not installed: {', '.join(missing_packages())}"
)


def quiet(*step):
    pass


def test_which_names_mean_the_built_in_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.gguf").touch()
    (tmp_path / "mistral").mkdir()
    assert source_of("local", False) == BUILT_IN
    assert source_of("local:org/name", False) == "org/name"
    assert source_of("local:models/typo.gguf", False) == str(tmp_path / "models/typo.gguf")
    assert source_of("a.gguf", True) == source_of("local:a.gguf", False) == str(tmp_path / "a.gguf")
    assert source_of(str(tmp_path), True) == str(tmp_path)
    assert source_of("a.gguf", False) is None
    assert [source_of(name, True) for name in ("mistral", "org/name", "x" * 5000)] == [None] * 3


async def test_a_missing_extra_is_named(connect, ask, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    models = connect(model="local")
    assert models.is_built_in()
    assert "`local` extra" in models.problem()
    with pytest.raises(ModelError, match="xllamacpp") as raised:
        await ask(models)
    assert raised.value.permanent


@pytest.fixture
def hub(monkeypatch):
    """Repositories, as {repo: {file: text}}."""
    repos = {}

    def files(repo):
        if repo not in repos:
            raise ModelError(f"The hub does not offer {repo}.", permanent=True)
        return list(repos[repo])

    def download(repo, file, folder, progress):
        (folder / file).write_text(repos[repo].pop(file))
        return folder / file

    monkeypatch.setattr("bot.models.local.hub.files", files)
    monkeypatch.setattr("bot.models.local.hub.download", download)
    return repos


@needs_extra
def test_the_publishers_file_is_fetched_once_however_many_want_it(hub, tmp_path):
    hub["org/name-GGUF"] = {"name-f16.gguf": "large", "name-q4_k_m.gguf": "small", "mmproj-q4_0.gguf": ""}
    with ThreadPoolExecutor(4) as pool:
        paths = set(pool.map(lambda _: weights.gguf_file("org/name", tmp_path, quiet), range(4)))
    hub.clear()
    assert paths == {weights.gguf_file("org/name", tmp_path, quiet)}
    assert paths.pop().read_text() == "small"


@needs_extra
def test_another_architecture_is_refused_before_its_weights_are_fetched(hub, tmp_path):
    hub["org/name"] = {"config.json": '{"model_type": "qwen3"}', "model.safetensors": "huge"}
    with pytest.raises(ModelError, match=r"qwen3.*GGUF"):
        weights.gguf_file("org/name", tmp_path, quiet)
    assert "model.safetensors" in hub["org/name"]
    assert not list(tmp_path.rglob("*.gguf"))


@needs_extra
@pytest.mark.parametrize(
    ("name", "said"), [("absent.gguf", "no model at"), ("broken.gguf", "could not load")]
)
async def test_a_bad_file_fails_with_the_fix(connect, tmp_path, name, said):
    (tmp_path / "broken.gguf").write_text("Not a model.")
    models = connect(model=f"local:{tmp_path / name}")
    with pytest.raises(ModelError, match=said):
        await models.prepare()
    assert said in models.problem()


@needs_extra
@pytest.mark.timeout(900)
@pytest.mark.usefixtures("one_core")
async def test_a_real_model_answers_to_a_schema(connect, meter, capfd):
    schema = {
        "type": "object",
        "properties": {"ballot": {"enum": ["yes", "no"]}, "text": {"type": "string", "maxLength": 60}},
        "required": ["ballot", "text"],
        "additionalProperties": False,
    }
    models, steps = connect(model=SMALL, cache_dir=CACHE, temperature=0), []
    await models.prepare(progress=lambda *step: steps.append(step))
    assert steps[-1] == ("Starting the model", 1, 1)

    vote = Prompt("Answer in JSON, with a ballot and a text.", "Should we use Postgres?", 100, schema)
    fact = Prompt("Answer briefly.", "What is the capital of France?", 12)
    first, *others = await asyncio.gather(
        *(models.complete(lambda budget, prompt=prompt: prompt, meter) for prompt in (vote, fact, fact, fact))
    )
    jsonschema.validate(json.loads(first.text), schema)
    assert list(json.loads(first.text)) == ["ballot", "text"]
    assert all("Paris" in answer.text for answer in others)
    assert (meter.usage.calls, meter.usage.cost_usd, meter.usage.estimated) == (4, 0, False)
    assert capfd.readouterr() == ("", "")

    local = models._model(None, None).endpoint
    async with aiohttp.ClientSession() as web, web.post(f"{local.provider.url}/chat/completions") as keyless:
        assert keyless.status == 401

    local._process.kill()
    assert "Paris" in (await models.complete(lambda budget: fact, meter)).text


PARENT = """
import asyncio, pathlib, sys
from bot.clock import Clock
from bot.models.local.endpoint import LocalEndpoint

async def main():
    server = LocalEndpoint(sys.argv[1], None, Clock(), pathlib.Path(sys.argv[2]))
    await server.open()
    print(server.provider.url, flush=True)
    await asyncio.Event().wait()

asyncio.run(main())
"""


@needs_extra
@pytest.mark.timeout(900)
async def test_the_model_ends_with_a_parent_that_is_killed():
    parent = await asyncio.create_subprocess_exec(
        sys.executable, "-c", PARENT, source_of(SMALL, False), CACHE, stdout=asyncio.subprocess.PIPE
    )
    try:
        url = urlsplit((await parent.stdout.readline()).decode())
        assert url.hostname == "127.0.0.1"
        _, writer = await asyncio.open_connection(url.hostname, url.port)
        writer.close()
    finally:
        parent.kill()
        await parent.wait()
    with pytest.raises(ConnectionError):
        async with asyncio.timeout(60):
            while True:
                _, writer = await asyncio.open_connection(url.hostname, url.port)
                writer.close()
                await asyncio.sleep(0.05)
