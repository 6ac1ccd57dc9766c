import json
import logging
import signal

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from handlers.cli.serve import LogFormatter
from tests.support.shell import finished
from tests.support.site import RUNS


async def test_metrics_count_runs_calls_and_tokens(office, api):
    usage = (await api.start(rounds=1))["usage"]
    office.hold("skeptic", "operator", "strategist")
    await api.start(block=0)
    await office.until(lambda: len(office.prompts("skeptic")) == 2)
    await api.get("/metrics")
    families = text_string_to_metric_families(await api.get("/metrics"))
    value = {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}
    assert (
        value["moot_runs_ended_total", "completed"] == value["moot_runs_live", "discussion", "running"] == 1
    )
    assert value["moot_model_calls_total", "gpt-4o-mini", "turn"] == 3
    assert value["moot_model_tokens_total", "gpt-4o-mini", "input"] == usage["input_tokens"]
    assert value["moot_slack_connected",] == value["moot_run_seconds_count",] == 1


async def test_serve_prints_a_link_and_logs_runs_without_their_words(moot, slack):
    moot.use_slack(slack)
    server = await moot.start("serve")
    link = (await server.stdout.readline()).decode().split()[-1]
    url, token = link.partition("/signin")[0], next(moot.folder.rglob("*.token")).read_text().strip()
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
        assert (await http.get(link)).status == 200
        body, headers = {"topic": "Buy Initech?", "rounds": 1}, {"Authorization": f"Bearer {token}"}
        run = await (await http.post(f"{url}{RUNS}?block=60", json=body, headers=headers)).json()
    server.send_signal(signal.SIGTERM)
    done = await finished(server)
    lines = [json.loads(line) for line in done.err.splitlines()]
    assert [line["status"] for line in lines if line.get("run") == run["id"]] == [
        "queued",
        "running",
        "completed",
    ]
    assert not any(text in done.err + done.out for text in (token, slack.bot_token, "Initech", "speaks"))


def test_a_log_line_drops_secrets_and_what_errors_and_libraries_quote():
    def line(name, message, error=None):
        record = logging.makeLogRecord(
            {"name": name, "msg": message, "exc_info": error and (None, error, None)}
        )
        return json.loads(LogFormatter(["hunter2-hunter2"], as_json=True).format(record))

    own = line("bot.engine", "Run 0123456789ab was refused for hunter2-hunter2.", KeyError("Buy Initech?"))
    assert (own["run"], own["error"]) == ("0123456789ab", "KeyError")
    assert "hunter2" not in str(own) and "Initech" not in str(own)
    assert (
        line("slack_bolt", "Unhandled request ({'text': 'Buy Initech?'})")["message"] == "Unhandled request"
    )
