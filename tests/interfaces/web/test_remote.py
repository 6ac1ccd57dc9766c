import asyncio
import signal
import socket
import sys
from dataclasses import replace

import pytest

from handlers.app import connected_to
from tests.support.documents import openpyxl_file
from tests.support.office import ALEX, LAUNCH, SAM
from tests.support.shell import ROOT, finished, until
from tests.support.site import RUNS, Api, remotely


@pytest.fixture
def remote(office, moot):
    moot.env |= remotely(office)
    yield moot
    assert not (office.folder / "unused.db").exists()


async def test_the_command_line_shows_what_the_api_holds(office, api, remote):
    live = await remote.run(
        "discussion", "start", "--topic", "Ship?", "--options", "ship,hold", "--rounds", "1"
    )
    assert live.code == 0 and live.out.count("Skeptic speaks") == 1 and "Recommended: ship" in live.out
    [run] = await office.runs()
    listed, described, verdict, missing, refused = await asyncio.gather(
        remote.run("discussion", "list", "--json"),
        remote.run("discussion", "describe", run["id"][:6], "--json"),
        remote.run("discussion", "verdict", run["id"], "--json", "--expect", "hold"),
        remote.run("discussion", "cancel", "nothing"),
        remote.run("discussion", "list", MOOT_API_TOKEN="wrong"),
    )
    assert (listed.json, described.json) == (await api.get(RUNS), run)
    assert (verdict.code, verdict.json) == (3, run["verdict"])
    assert missing.code == refused.code == 2 and "no run" in missing.err and "MOOT_API_TOKEN" in refused.err


async def test_ctrl_c_cancels_a_remote_run(office, api, remote):
    office.hold("skeptic")
    process = await remote.start("discussion", "start", "--topic", "Ship?")
    await process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert (await finished(process)).code == 1
    office.release()
    [run] = await office.runs()
    assert (await api.get(f"{RUNS}/{run['id']}", block=60))["status"] == "cancelled"


async def test_a_command_waits_through_a_restart_and_says_when_nobody_answers(office, remote, monkeypatch):
    port = int(office.process.url.rpartition(":")[2])
    monkeypatch.setattr("tests.support.office.connected_to", lambda *a: replace(connected_to(*a), port=port))
    office.hold("judge")
    process = await remote.start("discussion", "start", "--topic", "Ship?", "--rounds", "1", "--json")
    await until(lambda: office.prompts("judge"))
    await office.stop()
    office.release()
    await office.start()
    done = await finished(process)
    assert (done.code, done.json["status"]) == (0, "completed") and done.err.count("Skeptic speaks") == 1

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = await remote.run("discussion", "list", MOOT_URL=f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert done.code == 1 and "Check MOOT_URL" in done.err


@pytest.mark.parametrize(("answer", "code"), [("ship", 0), ("hold", 3), (None, 1)])
async def test_the_ci_example_passes_only_when_the_decider_says_ship(office, remote, answer, code):
    command = remote.folder / "moot"
    command.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m handlers.cli.main "$@"\n')
    command.chmod(0o700)
    (remote.folder / "report.txt").write_text("412 passed, 1 flaky")
    remote.command = [str(ROOT / "examples/ci/go-no-go.sh")]
    variables = {"RELEASE_CHANNEL": "launch", "RELEASE_DECIDER": SAM}
    job = await remote.start("2.4", "report.txt", PATH=f"{remote.folder}:{remote.env['PATH']}", **variables)
    await until(lambda: office.prompts("judge"))
    thread = await office.new_thread(LAUNCH)
    await thread.say(ALEX, "RESULT: ship")
    await office.idle()
    assert "1 flaky" in office.prompts("skeptic")[0] and job.returncode is None
    await thread.say(SAM, f"RESULT: {answer}") if answer else office.clock.advance(31 * 60)
    done = await finished(job)
    assert done.code == code and (
        f"Decided by Sam: {answer}" in done.out if answer else "stalled" in done.err
    )


async def test_a_job_shows_its_report_and_cancels_its_debate_when_it_is_interrupted(office, remote):
    (remote.folder / "report.xlsx").write_bytes(openpyxl_file({"Tests": [["Passed", "Flaky"], [412, 1]]}))
    flags = ("--attach", "report.xlsx", "--channel", "launch", "--decider", SAM, "--cancel-on-interrupt")
    job = await remote.start("discussion", "start", "--topic", "Ship?", *flags)
    thread = await office.new_thread(LAUNCH)
    await thread.shows("Advice")
    assert "report.xlsx: read" in thread.root and "412 | 1" in office.prompts("judge")[0]
    job.send_signal(signal.SIGTERM)
    assert (await finished(job)).code == 1
    [run], api = await office.runs(), Api(office)
    async with api.http:
        assert run["status"] == "cancelled" and "<b>report.xlsx</b>" in await api.get(f"/runs/{run['id']}")
