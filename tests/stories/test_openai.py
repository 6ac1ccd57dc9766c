"""Debates on OpenAI's own API."""

import json

import pytest

from bot.config.config import ChannelConfig
from bot.models import provider
from bot.models.provider import DEFAULT_MODEL
from tests.stories.test_tools import equip, one_round
from tests.support.office import ALEX, GENERAL, SAM, TOPIC
from tests.support.panel import speaker
from tests.support.responses_api import function_call, reasoning, response

CONTEXT = " ".join(f"Shard {number} holds orders and is nearly full." for number in range(90))


@pytest.fixture
async def office(office, monkeypatch):
    monkeypatch.setattr(provider, "OPENAI_URL", office.model.url)
    office.default_provider = {"api_key": "key", "model": DEFAULT_MODEL}
    await office.restart()
    return office


def requests_of(office, name):
    return [request for request in office.model.requests if speaker(request) == name]


@pytest.mark.parametrize("topic", [TOPIC, "Which database for orders?", f"{TOPIC} --options now,later"])
async def test_the_facts_are_cached_once_for_all_turns_and_the_cost_says_so(office, topic):
    await office.restart(channels={GENERAL: ChannelConfig(context=CONTEXT)})
    office.hold("skeptic")
    thread = await office.debate(topic)
    await office.until(lambda: office.prompts("skeptic"))
    await thread.say(SAM, "The licence ends in May.")
    office.release()
    await thread.verdict()
    usages = office.model.usages
    writes, reads = (
        [count for usage in usages if (count := usage["input_tokens_details"][name])]
        for name in ("cache_write_tokens", "cached_tokens")
    )
    turns = [request for request in office.model.requests if request.schema_name == "turn"]
    assert "licence" in turns[-1].user and len(writes) == 1 and reads == writes * (len(turns) - 1)
    read, written = (sum(usage[name] for usage in usages) for name in ("input_tokens", "output_tokens"))
    [run] = await office.runs()
    tokens = read + 0.25 * sum(writes) - 0.9 * sum(reads) + 5 * written
    assert run["usage"]["cost_usd"] == pytest.approx(tokens * 1e-7, abs=1e-6)


async def test_a_panelist_keeps_its_reasoning_while_its_tool_runs_and_the_run_stores_none(office):
    steps = [reasoning("gAAAA-thought"), function_call("rows", table="orders")]
    await equip(office, "{tools: rows}", response(*steps))
    await (await one_round(office)).verdict()
    last = requests_of(office, "skeptic")[-1]
    assert last.body["input"][2:4] == steps
    assert "9000" in last.body["input"][4]["output"] and "9000" not in last.user
    assert "9000" in office.prompts("judge")[-1]
    assert not any(
        b"gAAAA-thought" in file.read_bytes() for file in office.folder.glob("moot.db*") if file.is_file()
    )


async def test_reasoning_that_may_hold_deleted_words_is_not_handed_back(office):
    steps = [reasoning("gAAAA-thought"), function_call("deploy", service="api")]
    await equip(office, "{tools: deploy}", response(*steps))
    thread = await one_round(office)
    await thread.shows("wants to run `deploy`")
    ts = await thread.say(SAM, "Dana is leaving in March.")
    await office.idle()
    await office.slack.delete(thread.channel, ts)
    await office.idle()
    await thread.click(ALEX, "Approve")
    await thread.verdict()
    later = requests_of(office, "skeptic")[1:]
    assert "deployed" in later[0].user and "gAAAA" not in json.dumps([request.body for request in later])
