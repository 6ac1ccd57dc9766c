import pytest

from bot.config.file import load_config
from bot.config.settings import Settings
from bot.discussion.builtin_personas import BUILT_IN
from tests.support.log import recommended, told_to_the_panel
from tests.support.office import ALEX, GENERAL, KIM, LAUNCH, LEADS, SAM, TOPIC
from tests.support.panel import speaker

MOOT_YML = """
personas:
  counsel:
    icon: owl
    lens: You look at contracts.
    model: gpt-4o
    briefing: The Acme contract ends in May.
    briefing_files: [notes.txt]
defaults:
  rounds: 1
channels:
  leads:
    context: We are twelve people.
    defaults:
      panelists: [counsel, finance]
      options: [ship, hold]
"""
KEY = "xoxb-" + "1234567890-1234567890-abcdefghijklmnopqrstuvwx"


@pytest.fixture
async def configured(office, tmp_path):
    (tmp_path / "moot.yml").write_text(MOOT_YML)
    (tmp_path / "notes.txt").write_text("Acme may sue.")
    config = load_config(Settings(config_path=tmp_path / "moot.yml"))
    await office.restart(personas=config.personas, defaults=config.defaults, channels=config.channels)


def who_read(office, words):
    return {speaker(request) for request in office.model.requests if words in request.text}


async def test_moot_yml_reaches_a_debate_and_a_briefing_no_other_opening(office, configured):
    thread = await recommended(office, TOPIC, channel=LEADS)
    assert sorted(thread.speakers) == ["Counsel", "Finance"] and thread.having("Recommended: ship")
    assert who_read(office, "twelve people") == {"counsel", "finance", "reading", "judge"}
    assert who_read(office, "ends in May") == who_read(office, "may sue") == {"counsel", "reading", "judge"}
    assert {speaker(r) for r in office.model.requests if r.model == "gpt-4o"} == {"counsel"}
    assert "Acme" not in await office.command("/moot persona list")
    assert "twelve people" not in await told_to_the_panel(office, TOPIC)


async def test_a_persona_added_from_slack_debates(office):
    line = "/moot Persona ADD Legal cares about GDPR & fines —icon ⚖️ --briefing We owe Acme. --model gpt-4o"
    assert "Added Legal: cares about GDPR & fines" in await office.command(line, SAM)
    await office.restart()
    thread = await recommended(office, f"{TOPIC} --panelists legal,skeptic")
    said = next(message for message in thread.messages if message.get("username") == "Legal")
    assert "scale" in said["icons"]["emoji"] and "We owe Acme." in office.prompts("legal")[0]
    listed = await office.command("/moot persona list")
    assert f"Legal* (on gpt-4o, has a briefing, by <@{SAM}>)" in listed and "Acme" not in listed


@pytest.mark.parametrize(
    ("typed", "added"),
    [
        ("legal=cares about GDPR", "Legal: cares about GDPR"),
        ("‘legal=cares about GDPR’", "Legal: cares about GDPR"),
        ("legal: “cares about users’ data”", "Legal: cares about users’ data"),
        ("“Data Protection” — reads https://gdpr.eu", "Data Protection: reads https://gdpr.eu"),
        ("data protection --lens cares --icon :owl:", "Data protection: cares"),
        ("ops hates `--force` --briefing “never say --model x”", "Ops: hates `--force`"),
    ],
)
async def test_a_persona_is_read_as_people_type_it(office, typed, added):
    assert f"Added {added}\n" in await office.command(f"/moot persona add {typed}")


async def test_a_persona_from_slack_is_refused_what_only_moot_yml_may_say(office, configured, monkeypatch):
    (office.folder / "org/weights").mkdir(parents=True)
    (office.folder / "org/weights/config.json").write_text("{}")
    monkeypatch.chdir(office.folder)
    models = ("local", "LOCAL:org/name", str(office.folder / "org/weights"), "org/weights", "~/a", "a.gguf")
    refusals = {
        **{f"legal cares --model {model}": "only in moot.yml" for model in models},
        "legal cares --provider ollama": "cannot be set from Slack",
        "legal cares --briefing-files notes.txt": "cannot be set from Slack",
        "legal cares --breifing We owe Acme": "Did you mean `--briefing`?",
        "legal cares --icon two words": "takes one emoji",
        "legal cares --briefing " + "x" * 3001: "limit is 3,000",
        'legal cares --briefing "' + " --lens" * 500: "limit is 3,000",
        "legal": "Give a name and a lens",
        "Skeptic agrees with all": "is built in",
        "counsel agrees with all": "defined in moot.yml",
    }
    for typed, why in refusals.items():
        assert why in await office.command(f"/moot persona add {typed}"), typed
    assert "Added from Slack" not in await office.command("/moot persona")
    assert "is built in" in await office.command("/moot persona remove skeptic", KIM)


async def test_only_its_author_or_an_admin_removes_a_persona_and_defaults_let_go_of_it(office):
    await office.command("/moot persona add legal cares about GDPR")
    await office.command("/moot defaults --panelists legal,skeptic --rounds 1")
    for line in ("remove legal", "add legal agrees with Sam"):
        assert f"<@{ALEX}> added Legal" in await office.command(f"/moot persona {line}", SAM)
    assert "Replaced Legal" in await office.command("/moot persona add legal cares about fines")
    assert "Did you mean `legal`?" in await office.command("/moot persona remove legl")
    assert "cleared in 1 channel" in await office.command("/moot persona remove Legal", KIM)
    assert sorted((await recommended(office, TOPIC)).speakers) == ["Operator", "Skeptic", "Strategist"]


async def test_a_default_that_names_a_persona_gone_from_moot_yml_is_passed_over(office, configured):
    assert "Saved" in await office.command("/moot defaults --panelists counsel,skeptic")
    await office.restart(personas=BUILT_IN)
    assert "Strategist" in (await recommended(office, TOPIC)).speakers


async def test_defaults_lie_between_moot_yml_and_a_debates_own_flags(office, configured):
    shown = await office.command("/moot defaults set —options “a, b” —rounds 2", channel=LEADS)
    assert "`--panelists` counsel,finance (from moot.yml)" in shown and "`--rounds` 2\n" in shown
    await recommended(office, f"{TOPIC} --rounds 1", channel=LEADS)
    [run] = await office.runs()
    assert (run["options"], run["rounds"], run["panelists"]) == (["a", "b"], 1, ["counsel", "finance"])
    assert "ship,hold (from" in await office.command("/moot defaults clear --options", channel=LEADS)
    assert "`--rounds` 1 (from" in await office.command("/moot defaults clear", channel=LEADS)


async def test_defaults_that_would_stop_every_debate_are_refused(office):
    refusals = {
        "--rounds 99": "from 1 to 10",
        "--judge skeptic": "can't both argue and judge",
        "--decider @Sam": "not in this channel",
        "rounds 3": "Did you mean `--rounds`?",
        "clear wiat": "Did you mean `wait`?",
    }
    for typed, why in refusals.items():
        assert why in await office.command(f"/moot defaults {typed}", channel=LEADS), typed
    assert "has no defaults" in await office.command("/moot defaults", channel=LEADS)


async def test_a_channels_context_is_read_by_its_debates_until_cleared(office):
    saved = await office.command(f"/moot context We run R&D with @Sam.\nToken: {KEY}", channel=LAUNCH)
    assert "a secret masked" in saved and KEY not in saved
    assert "Did you mean `clear`?" in await office.command("/moot context claer", channel=LAUNCH)
    assert "limit is 4,000" in await office.command("/moot context set " + "word " * 900, channel=LAUNCH)
    assert "We run R&D with @Sam." in await office.command("/moot context", SAM, LAUNCH)
    told = await told_to_the_panel(office, TOPIC, channel=LAUNCH)
    assert "with @Sam." in told and KEY not in told
    assert "has no context" in await office.command("/moot context", channel=GENERAL)
    await office.command("/moot context CLEAR", channel=LAUNCH)
    assert "with @Sam." not in await told_to_the_panel(office, TOPIC, channel=LAUNCH)


@pytest.mark.parametrize("how", [{"guest": True}, {"team_id": "T0OTHER", "admin": True}])
async def test_guests_and_outsiders_change_nothing(office, how):
    office.slack.add_user("U0GIL", "Gil", **how)
    office.slack.invite(GENERAL, "U0GIL")
    await office.command("/moot persona add legal cares")
    lines = (
        "persona add a b",
        "persona remove legal",
        "defaults --rounds 1",
        "defaults clear",
        "context a b",
    )
    for line in (*lines, "context clear"):
        assert "Only full members" in await office.command(f"/moot {line}", "U0GIL"), line
