import asyncio
import signal

from tests.support.model_server import error
from tests.support.panel import amended, scripted
from tests.support.shell import finished, until

START = ("discussion", "start", "--topic", "Ship on Friday?")


async def test_a_debate_is_shown_live_and_can_be_looked_up(moot):
    live = await moot.run(*START, "--options", "ship,hold")
    assert live.code == 0 and live.out.count("Skeptic speaks") == 2 and "Recommended: ship" in live.out

    listed = (await moot.run("discussion", "list", "--json")).json
    [row] = listed["runs"]
    assert listed["next"] is None and "turns" not in row
    described = (await moot.run("discussion", "describe", row["id"][:6], "--json")).json
    assert described.pop("brief")["text"].startswith("# ship\n")
    assert described == row | {"turns": described["turns"], "facts": [], "sources": [], "blockers": []}
    assert len(described["turns"]) == 6
    verdict = await moot.run("discussion", "verdict", row["id"], "--json", "--expect", "HOLD")
    assert (verdict.code, verdict.json) == (3, row["verdict"])


async def test_json_is_alone_on_standard_output_and_has_the_public_fields(moot, model):
    (moot.folder / "notes.txt").write_bytes("Café opens\r\nat nine".encode("utf-16"))
    words = (
        "--topic",
        "Öffnen wir früher?",
        "—rounds",
        "1",
        "--context-file",
        "notes.txt",
        "--expect",
        "yes",
    )
    done = await moot.run("discussion", "start", *words, "--json", LC_ALL="C", PYTHONUTF8="0")
    run = done.json
    assert done.code == 0 and (run["topic"], run["rounds"]) == ("Öffnen wir früher?", 1)
    assert "Café opens\nat nine" in model.requests[0].user
    fields = "id status topic pattern panelists judge channel thread_ts follows created_at ended_at error"
    assert set(run) >= set(fields.split())
    fields = (
        "decision recommendation summary reasoning caveats dissent tally missing actions source decided_by"
    )
    assert set(run["verdict"]) >= {*fields.split(), "accepted_by"}
    assert set(run["turns"][0]) >= {"round", "speaker", "kind", "text", "ballot"}
    assert set(run["usage"]) >= {"calls", "input_tokens", "output_tokens", "cost_usd"}


async def test_bad_input_exits_2_with_the_fix(moot, model):
    refusals = {
        (*START, "--panelists", "skeptik,operator"): "Did you mean `skeptic`?",
        (*START, "--context-file", "missing.txt"): "There is no file",
        (*START, "--channel", "general"): "needs a running server",
        (*START, "--options", "ship,hold", "--expect", "shipp"): "not among the options",
        ("discussion", "describe", "nothing"): "There is no run",
    }
    for words, fix in refusals.items():
        done = await moot.run(*words, "--json")
        assert (done.code, done.out) == (2, "") and fix in done.err
    assert not model.requests


async def test_a_bad_key_exits_1_with_the_cause(moot, model):
    model.script = lambda request: error(401, "Incorrect API key provided", "invalid_api_key")
    done = await moot.run(*START, "--json")
    assert (done.code, done.json["status"]) == (1, "failed") and "OPENAI_API_KEY" in done.err


async def test_a_models_escape_codes_do_not_reach_the_terminal(moot, model):
    panel = scripted()

    async def script(request):
        return await panel(request) | {"text": "Look \x1b]0;owned\x07 [red]here[/red]."}

    model.script = script
    done = await moot.run(*START, "--rounds", "1")
    assert "\x1b" not in done.out and "[red]here[/red]" in done.out


async def test_ctrl_c_cancels_the_run(moot, model):
    model.script = scripted(delay=600)
    process = await moot.start(*START, "--json")
    await until(lambda: len(model.requests) == 3)
    process.send_signal(signal.SIGINT)
    done = await finished(process)
    assert (done.code, done.json["status"]) == (1, "cancelled")


async def test_another_process_cancels_though_the_calls_hang(moot, model):
    panel, answer = scripted(), asyncio.Event()

    async def script(request):
        await answer.wait()
        return await panel(request)

    model.script = script
    process = await moot.start(*START, "--json")
    await until(lambda: len(model.requests) == 3)
    [row] = (await moot.run("discussion", "list", "--json")).json["runs"]
    assert "is cancelled" in (await moot.run("discussion", "cancel", row["id"])).out
    run = (await finished(process)).json
    assert (run["status"], len(run["turns"]), len(model.requests)) == ("cancelled", 0, 3)


async def test_the_run_of_a_killed_command_does_not_stay_running(moot, model):
    model.script = scripted(delay=600)
    process = await moot.start(*START)
    await until(lambda: model.requests)
    process.kill()
    await process.wait()
    [row] = (await moot.run("discussion", "list", "--json")).json["runs"]
    assert row["status"] == "failed" and "killed" in row["error"]


async def test_quiet_prints_only_the_verdict_and_can_be_a_default(moot):
    (moot.folder / "notes.txt").write_text("QA is out \x1b[31muntil Monday.")
    (moot.folder / "moot.yml").write_text("defaults:\n  quiet: true\n")
    quiet = await moot.run(*START, "--rounds", "1", "--context-file", "notes.txt")
    assert quiet.out.startswith("Recommended: yes") and "speaks" not in quiet.out
    assert "Rests on\n- F1 “QA is out" in quiet.out and "\x1b" not in quiet.out
    assert "Skeptic speaks" in (await moot.run(*START, "--rounds", "1", "--no-quiet")).out
    assert (await moot.run("eval", "--file", "x", "--quiet")).code == 2


async def test_a_repeat_is_not_printed_again_and_describe_has_every_fact(moot, model):
    same = "We should ship it, since the trial went well and nobody has objected."
    model.script = amended(lambda name, request: None if name == "judge" else {"text": same})
    (moot.folder / "notes.txt").write_text("\n\n".join(f"Site {n} has {n} desks. " * 20 for n in range(30)))
    live = await moot.run(*START, "--rounds", "1", "--context-file", "notes.txt")
    assert live.out.count(same) == 1 and live.out.count("Repeats an earlier turn") == 2
    command = live.out.partition("For every fact: moot ")[2].splitlines()[0].split()
    described = (await moot.run(*command)).out
    assert live.out.count("\n- F") == 15 and all(f"Site {n} has" in described for n in range(30))
