"""Every flag in the table reaches the stored spec by every way in."""

import asyncio
import json
import re
import sys

import pytest
from mcp import Client, StdioServerParameters

from bot.config.file import load_config
from bot.config.settings import Settings
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.request import build_spec
from bot.discussion.spec import Spec
from bot.flags import FLAGS, IN_SLACK_FORM, Flag
from moot import discuss
from tests.support.office import ALEX, KIM, SAM, TOPIC, Office
from tests.support.shell import Shell, eventually, finished
from tests.support.site import Api, remotely

# As JSON, and as a spec holds it. No value is a default.
SAMPLES = {
    "switch": (True, True),
    "yes_or_no": (False, False),
    "number": (3, 3),
    "time": ("10m", 600),
    "persona": ("architect", BUILT_IN["architect"]),
    "person": (SAM, SAM),
    "panel": (["finance", "security"], (BUILT_IN["finance"], BUILT_IN["security"])),
    "options": (["ship", "hold"], ("ship", "hold")),
    "people": ([ALEX, SAM, KIM], (ALEX, SAM, KIM)),
    "transitions": ("finance:security", {"finance": ("security",)}),
}
PATTERNS = ("swarm", "random")


def sample(flag, pattern):
    if flag.kind in ("pattern", "choice"):
        return (pattern if flag.kind == "pattern" else [*flag.menu][-1],) * 2
    return SAMPLES[flag.kind]


def typed(value):
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ",".join(value) if isinstance(value, list) else str(value)


def words(values):
    return [f"--{name}" if value is True else f"--{name}={typed(value)}" for name, value in values.items()]


def fields(values):
    return {FLAGS[name].field: value for name, value in values.items()} | {"channel": "general"}


@pytest.fixture
async def office(tmp_path):
    office = await Office(tmp_path).open()
    yield office
    await office.close()


async def stored_spec(office):
    await eventually(office.runs)
    [run] = await office.runs()
    return await office.runtime.log.read(lambda snapshot: snapshot.load(run["id"]).spec)


async def slash_command(office, values, **_):
    await office.debate(" ".join([TOPIC, *words(values)]))


async def channel_defaults(office, values, **_):
    assert "Saved" in await office.command(" ".join(["/moot defaults", *words(values)]))
    await office.debate()


async def moot_yml(office, values, **_):
    (path := office.folder / "moot.yml").write_text(json.dumps({"defaults": values}))
    await office.restart(defaults=load_config(Settings(config_path=path)).defaults)
    await office.debate()


async def http(office, values, **_):
    api = Api(office)
    async with api.http:
        await api.start(block=0, **fields(values))


async def dashboard(office, values, **_):
    api = Api(office)
    async with api.http:
        page = await api.get("/new")
        assert fields(values).keys() <= set(re.findall(r' name="(\w+)"', page))
        form = {name: typed(value) for name, value in fields(values).items()}
        form |= dict(re.findall(r'name="(csrf|once)" value="(\w*)"', page))
        await api.call("POST", "/new", data=form | {"topic": TOPIC, "panelists": values["panelists"]})


async def command_line(office, values, moot, **_):
    start = ("discussion", "start", "--topic", TOPIC, "--channel", "general")
    await moot.start(*start, *words(values), **remotely(office))


async def mcp(office, values, moot, **_):
    command, *arguments = moot.command
    env = moot.env | remotely(office)
    async with Client(StdioServerParameters(command=command, args=[*arguments, "mcp"], env=env)) as client:
        result = await client.call_tool("discussion_run", {"topic": TOPIC, "block": 0, **fields(values)})
    assert not result.is_error, result.content


async def python(office, values, monkeypatch, **_):
    monkeypatch.chdir(office.folder)
    monkeypatch.setenv("MOOT_DATABASE_URL", office.database_url)
    monkeypatch.setenv("OPENAI_BASE_URL", office.model.url)
    waiting = asyncio.create_task(discuss(TOPIC, **fields(values)))
    await eventually(office.runs)
    waiting.cancel()
    await asyncio.wait([waiting])


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize(
    "way", [slash_command, channel_defaults, moot_yml, http, dashboard, command_line, mcp, python]
)
async def test_a_way_in_takes_every_flag(office, moot, monkeypatch, way, pattern):
    flags = [flag for flag in FLAGS.values() if flag.applies_to(pattern)]
    values = {flag.name: sample(flag, pattern)[0] for flag in flags}
    await way(office, values, moot=moot, monkeypatch=monkeypatch)
    spec = await stored_spec(office)
    assert {f.name: spec.flag(f.name) for f in flags} == {f.name: sample(f, pattern)[1] for f in flags}


@pytest.mark.parametrize("flag", FLAGS.values(), ids=FLAGS)
def test_each_flag_is_tried_with_a_value_that_is_not_its_default(flag):
    pattern = next(pattern for pattern in PATTERNS if flag.applies_to(pattern))
    assert build_spec(TOPIC, {}, BUILT_IN).flag(flag.name) != sample(flag, pattern)[1]


@pytest.mark.parametrize(
    "flag", [flag for flag in FLAGS.values() if flag.choices], ids=lambda flag: flag.name
)
def test_whatever_a_menu_offers_is_taken(flag):
    pattern = {"pattern": flag.patterns[0]} if flag.patterns else {}
    for choice in flag.choices:
        assert typed(build_spec(TOPIC, pattern | {flag.name: choice}, BUILT_IN).flag(flag.name)) == choice


async def test_slacks_form_takes_its_flags_and_help_lists_them(office):
    shown = await office.command("/debate help")
    assert all(f"--{flag.name}" in shown for flag in FLAGS.values() if not flag.patterns)
    values = {flag.name: sample(flag, "manager")[0] for flag in IN_SLACK_FORM}
    filled = {name: value if name in ("panelists", "ask") else typed(value) for name, value in values.items()}
    await office.command("/debate")
    await office.slack.submit(ALEX, {"topic": TOPIC, **filled})
    spec = await stored_spec(office)
    assert [spec.flag(name) for name in values] == [sample(flag, "manager")[1] for flag in IN_SLACK_FORM]


def test_a_switch_needs_no_field_and_is_stored_only_when_it_is_on(monkeypatch):
    monkeypatch.setitem(FLAGS, "all-hands", Flag("all-hands", "switch", "For this test."))
    on, off = (build_spec(TOPIC, {"all-hands": value}, BUILT_IN) for value in ("yes", "no"))
    assert Spec.model_validate_json(on.model_dump_json()).flag("all-hands") is True
    assert off.flag("all-hands") is False and "switches" not in off.model_dump()
    assert build_spec(TOPIC, {"quiet": "yes"}, BUILT_IN).switches == ()


async def test_the_command_line_reads_the_table_without_the_rest_of_moot(tmp_path):
    shell = Shell(tmp_path)
    shell.command = (sys.executable, "-c", "import sys, handlers.cli.main; print(*sys.modules)")
    loaded = (await finished(await shell.start())).out.split()
    assert [name for name in loaded if name.startswith(("bot.", "storage", "pydantic"))] == ["bot.flags"]
