import asyncio
import json
import sys
import textwrap
from dataclasses import fields, replace

import pytest

from bot.config.file import load_config
from bot.config.settings import Settings
from bot.errors import Refusal
from tests.support.model_server import calling, error
from tests.support.office import ALEX, LEADS, SAM, TOPIC
from tests.support.panel import amended
from tests.support.shell import ROOT

PLUGIN = '''
    from moot import tool

    @tool(read_only=True)
    def rows(table: str, exact: bool = False) -> dict:
        """How many rows a table has."""
        return {"rows": {"orders": 9000}[table]}

    def deploy(service: str) -> str:
        """Ships it."""
        return "deployed"

    def untyped(table): ...

    def note(agent, messages):
        agent.update_system_message(f"You have read {len(messages)}.")
        agent.context_variables["seen"] = True

    def shout(text):
        return text.upper()

    def redact(messages):
        return [m | {"content": m["content"].replace("Operator speaks", "[hidden]")} for m in messages]

    def sign(sender, message, recipient, silent):
        return f"{message} -- {sender.name}"

    def canned(agent, messages, sender, config):
        return True, "No model needed."

    def broken(*args):
        raise SystemExit("password hunter2")
'''


def configured(folder, skeptic, more=""):
    (folder / "team.py").write_text(textwrap.dedent(PLUGIN))
    (folder / "moot.yml").write_text(f"plugins: team.py\npersonas:\n  skeptic: {skeptic}\n{more}")
    variables = {"TICKETS_TOKEN": "t0", "OPENAI_API_KEY": "k0"}
    return load_config(Settings(config_path=folder / "moot.yml", variables=variables))


async def equip(office, skeptic, *wanted, more="", **functions):
    """Skeptic answers with each of `wanted` in turn, and after those like anyone."""
    config, remaining = configured(office.folder, skeptic, more), list(wanted)
    config = replace(config, functions={**config.functions, **functions})
    office.script = amended(lambda who, request: remaining.pop(0) if who == "skeptic" and remaining else None)
    await office.restart(**{field.name: getattr(config, field.name) for field in fields(config)})


async def one_round(office):
    return await office.debate(f"{TOPIC} --rounds 1")


async def test_a_read_only_tool_runs_at_once_and_the_thread_says_so(office):
    await equip(office, "{tools: rows}", calling("rows", table="orders"))
    thread = await one_round(office)
    await thread.verdict()
    [offer] = next(request for request in office.model.requests if "tools" in request.body).body["tools"]
    assert offer["function"]["parameters"]["required"] == ["table"]
    assert '{"rows":9000}' in office.prompts("skeptic")[1] and "9000" in office.prompts("judge")[0]
    assert len(thread.having(":mag: rows: orders")) == 1


async def test_bad_calls_are_results_and_there_is_a_limit_to_them(office):
    bad = [calling("rows", table="nope"), calling("rows", table=3), calling("deploy", service="x")]
    await equip(
        office, "{tools: rows}", *bad, calling("rows", table="x" * 10_001), calling("rows", table="orders")
    )
    await (await one_round(office)).verdict()
    last = office.prompts("skeptic")[-1]
    for result in (
        "KeyError",
        "table: Input should be a valid string",
        "no such tool",
        "over 10,000 characters",
    ):
        assert result in last
    offered = [
        "tools" in request.body for request in office.model.requests if "You are Skeptic" in request.user
    ]
    assert offered == [True] * 5 + [False]


@pytest.fixture
def deploys():
    return []


@pytest.fixture
async def asked(office, deploys):
    async def deploy(service: str) -> str:
        deploys.append(service)
        await asyncio.sleep(0 if len(deploys) > 1 or office.finishes else 3600)
        return "deployed"

    office.finishes = True
    await equip(office, "{tools: deploy}", calling("deploy", service="<!here> api"), deploy=deploy)
    thread = await one_round(office)
    assert '{"service": "<!here> api"}' in await thread.shows("wants to run `deploy`")
    await office.idle()
    return thread


async def test_a_tool_that_changes_things_waits_for_approval(office, asked, deploys):
    await asked.say(ALEX, "approve")
    await asked.click(SAM, "Approve")
    await office.restart()
    assert not deploys
    await asked.click(ALEX, "Approve")
    await asked.verdict()
    assert deploys == ["<!here> api"] and "Alex approved" in await asked.shows("It ran.")


async def test_denial_runs_nothing(office, asked, deploys):
    await asked.click(ALEX, "Deny")
    await asked.verdict()
    assert not deploys and "Nobody approved this" in office.prompts("skeptic")[1]


async def test_silence_is_no_approval(office, asked, deploys):
    office.clock.advance(600)
    await asked.verdict()
    assert not deploys and await asked.shows("Nobody approved")


async def test_a_tool_cut_off_by_a_crash_is_not_run_again_without_asking(office, asked, deploys):
    office.finishes = False
    await asked.click(ALEX, "Approve")
    await office.until(lambda: deploys)
    await office.restart()
    await asked.shows("may have worked already")
    await office.idle()
    assert len(deploys) == 1
    await asked.click(ALEX, "Approve")
    await asked.verdict()
    assert len(deploys) == 2


async def test_a_slow_tool_is_given_up(office, asked, deploys):
    office.finishes = False
    await asked.click(ALEX, "Approve")
    await office.until(lambda: deploys)
    office.clock.advance(30)
    await asked.verdict()
    assert "did not finish within 30 seconds" in office.prompts("skeptic")[1]


async def test_a_model_without_function_calling_uses_only_its_read_only_tools_and_says_so(office):
    asks = {"lookups": [{"where": "rows", "query": '{"table": "orders"}'}], "text": ""}
    await equip(office, "{tools: [rows, deploy]}", error(400, "llama does not support tools"), asks)
    said = await (await one_round(office)).shows("Spoke without the tools that need approval")
    assert "Skeptic speaks" in said and "rows: orders" in said and "9000" in office.prompts("judge")[0]


async def test_an_mcp_server_in_a_real_process_even_after_it_crashes(office):
    command = json.dumps([sys.executable, str(ROOT / "tests/support/mcp_server.py")])
    servers = f"mcp_servers:\n  tickets: {{command: {command}, env: TICKETS_TOKEN}}"
    calls = (calling("tickets_count", label="crash"), calling("tickets_count", label="db"))
    await equip(office, "{tools: tickets}", *calls, calling("tickets_close", ticket=7), more=servers)
    thread = await one_round(office)
    await office.slack.until(lambda: thread.having("wants to run `tickets.close`"), 90)
    assert not (office.folder / "closed.txt").exists()
    await thread.click(ALEX, "Approve")
    await thread.verdict()
    assert "db: 17, token t0, key None" in office.prompts("skeptic")[-1]
    assert (office.folder / "closed.txt").read_text() == "7"


async def test_code_runs_in_a_sandbox_and_only_where_allowed(office):
    secret = office.folder / "moot.yml"
    programs = [f"open({str(secret)!r}).read()", "import socket", "x = 'a' * 10**9", "while True: pass"]
    wanted = [calling("python", code=code) for code in programs]
    await equip(office, "{code: yes}", "```python\nimport math\nprint(math.comb(52, 5))\n```", *wanted)
    thread = await one_round(office)
    await office.slack.until(lambda: thread.having("Recommended"), 90)
    last = office.prompts("skeptic")[-1]
    assert "2598960" in last and last.count('outcome="failed"') == 4 and "plugins:" not in last
    assert all(
        "tools" not in request.body for request in office.model.requests if "You are Operator" in request.user
    )


async def test_search_finds_only_what_the_thread_may_hear(office):
    for channel, topic in ((LEADS, "Fire the vendor Acme?"), ("C0GENERAL", "Renew the vendor Bolt?")):
        await (await office.debate(topic, channel=channel)).verdict()
    await equip(office, "{tools: decisions.search}", calling("decisions_search", words="vendor"))
    await (await one_round(office)).verdict()
    assert "Bolt" in office.prompts("skeptic")[-1] and "Acme" not in office.prompts("skeptic")[-1]


async def test_a_convened_panel_is_linked_limited_in_depth_and_paid_for_by_its_parent(office):
    await equip(
        office, "{tools: discussion.run}", *(calling("discussion_run", topic=f"Level {n}?") for n in (1, 2))
    )
    thread = await one_round(office)
    await thread.verdict()
    parent, child, grandchild = await office.runs()
    assert (child["parent"], grandchild["parent"]) == (parent["id"], child["id"])
    assert [run["usage"]["calls"] for run in (grandchild, child, parent)] == [7, 16, 22]
    assert len(office.model.requests) == 22 and thread.having(f"(run `{child['id']}`)")
    assert not any(
        "tools" in request.body for request in office.model.requests if "<topic>Level 2" in request.user
    )


async def test_the_four_hooks_change_what_one_persona_sees_and_says(office):
    hooks = (
        "update_agent_state: note, process_last_received_message: shout, "
        "process_all_messages_before_reply: redact, process_message_before_send: sign"
    )
    await equip(office, f"{{hooks: {{{hooks}}}}}")
    thread = await office.debate(f"{TOPIC} --pattern round_robin --panelists skeptic,operator,finance")
    await thread.verdict()
    first, second = office.prompts("skeptic")
    assert TOPIC.upper() in first and "You have read 1." in first
    assert "[hidden]" in second and "Operator speaks" not in second and "FINANCE SPEAKS" in second
    assert (
        '"seen": true' in office.prompts("operator")[0] and "Operator speaks" in office.prompts("finance")[0]
    )
    assert len(thread.having("-- Skeptic")) == 2


async def test_a_reply_function_answers_in_the_models_place(office):
    await equip(office, "{replies: canned}")
    await (await one_round(office)).shows("No model needed.")
    assert not office.prompts("skeptic")


async def test_a_hook_that_raises_costs_the_turn_and_not_the_run(office):
    await equip(office, "{hooks: {process_message_before_send: broken}}")
    said = await (await one_round(office)).verdict()
    assert "Skeptic did not answer. The function broken raised" in said and "hunter2" not in said


@pytest.mark.parametrize(
    ("skeptic", "fix"),
    [
        ("{tools: row}", "Did you mean `rows`"),
        ("{tools: untyped}", "`table` is not a named parameter with a type"),
        ("{hooks: {before_send: sign}}", "process_message_before_send"),
        ("{replies: caned}", "Did you mean `canned`"),
        ("{human_input: sometimes}", "never, terminate, always"),
    ],
)
def test_a_mistake_in_the_file_names_its_line_and_the_fix(tmp_path, skeptic, fix):
    with pytest.raises(Refusal, match=r"moot\.yml:3") as raised:
        configured(tmp_path, skeptic)
    assert fix in str(raised.value)


async def test_the_operator_can_name_who_approves(office):
    await equip(office, "{tools: deploy}", calling("deploy", service="api"), more=f"approvers: [{SAM}]")
    thread = await one_round(office)
    await thread.click(ALEX, "Approve")
    await office.told(ALEX, f"Only <@{SAM}> can approve")
    await thread.click(SAM, "Approve")
    await thread.shows("It ran.")


async def test_stop_reaches_a_convened_panel_which_has_only_a_share_of_the_cap(office):
    await equip(
        office,
        "{tools: discussion.run}",
        calling("discussion_run", topic="Inner?", panelists=["finance", "product"]),
    )
    office.hold("finance")
    thread = await one_round(office)
    await office.until(lambda: office.prompts("finance"))
    await thread.click(ALEX, "Stop")
    child = (await office.runs())[1]["id"]
    async for state in office.runtime.follow(child):
        if state.stop and not state.end and office._gates:
            office.release()
    await thread.shows("Stopped by Alex")
    assert state.status == "cancelled" and state.spec.max_tokens <= 200_000 // 4
