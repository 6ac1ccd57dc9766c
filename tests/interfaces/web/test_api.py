import asyncio
import json
from datetime import UTC, datetime
from io import BytesIO

from bot.discussion.patterns import PATTERNS
from bot.flags import FLAGS
from storage import runs
from tests.support.office import ALEX, LAUNCH, SAM
from tests.support.panel import scripted
from tests.support.site import RUNS, events


async def test_a_start_blocks_until_the_verdict_and_takes_one_off_personas(office, api):
    legal = {"name": "Legal", "lens": "Contracts, fines and the “GDPR”"}
    run = await api.start(
        panelists=["skeptic", legal], options=["ship, now", "hold"], rounds=1, context="QA is out."
    )
    assert (run["status"], run["panelists"]) == ("completed", ["skeptic", "legal"])
    assert run["verdict"]["decision"] == "ship, now" and [run] == await office.runs()
    assert legal["lens"] in office.prompts("legal")[0] and "QA is out." in office.prompts("legal")[0]
    assert await api.get(f"{RUNS}/{run['id'][:7]}") == run


async def test_every_flag_is_a_field(api):
    schemas = (await api.get("/api/openapi.json"))["components"]["schemas"]
    assert {flag.replace("-", "_") for flag in FLAGS} <= set(schemas["Start"]["properties"])


async def test_patterns_that_need_no_picker_can_be_streamed_and_shown(api):
    for pattern in sorted(PATTERNS.keys() - {"manual"}):
        run = await api.start(pattern=pattern, rounds=1)
        async with api.request("GET", f"{RUNS}/{run['id']}/events") as response:
            seen = [event async for event in events(response)]
        said = [data["text"] for _, name, data in seen if name == "discussion.turn_completed"]
        assert said == [turn["text"] for turn in run["turns"]]
        assert seen[-1][2]["status"] == run["status"] == "completed", pattern
        assert said[-1] in await api.get(f"/runs/{run['id']}")


async def test_one_key_starts_one_run(office, api):
    async def post(topic):
        async with api.request(
            "POST", RUNS, json={"topic": topic}, headers={"Idempotency-Key": "a1"}
        ) as answer:
            return answer.status, await answer.json()

    answers = await asyncio.gather(*(post("Ship?") for _ in range(5)))
    assert len({run["id"] for _, run in answers}) == len(await office.runs()) == 1
    assert (await post("Ship?"))[0] == 200
    status, error = await post("Another?")
    assert (status, error["field"]) == (409, "Idempotency-Key")


async def test_bad_input_is_refused_with_the_field(office, api):
    bodies = [
        ({}, 422, "topic", "required"),
        ({"topik": "Ship?"}, 422, "topik", "Did you mean `topic`"),
        ({"topic": "x" * 4001}, 422, "topic", "4,000"),
        ({"topic": "Ship?", "rounds": 11}, 422, "rounds", "1 to 10"),
        ({"topic": "Ship?", "rounds": True}, 422, "rounds", "integer"),
        ({"topic": "Ship?", "round_timeout": -1}, 422, "round_timeout", "time"),
        ({"topic": "Ship?", "panelists": ["skeptik", "critic"]}, 422, "panelists", "`skeptic`"),
        ({"topic": "Ship?", "decider": SAM}, 422, "decider", "channel"),
        ({"topic": "Ship?", "context": "x" * 1_000_000}, 413, "body", "1 MB"),
        ([], 400, "body", "object"),
        (b'{"topic": "\\ud800"}', 400, "body", "JSON"),
        (b'{"topic": "\xff"}', 400, "body", "UTF-8"),
        (b'{"topic": ' + b"[" * 49 + b"]" * 49 + b"}", 422, "topic", "string"),
        (b'{"topic": ' + b"[" * 50 + b"]" * 50 + b"}", 400, "body", "50 levels"),
        (b"[" * 100_000, 400, "body", "50 levels"),
    ]
    for body, status, field, words in bodies:
        data = BytesIO(body if isinstance(body, bytes) else json.dumps(body).encode())
        error = await api.call("POST", RUNS, status, data=data)
        assert error["field"] == field and words in error["error"]
    for name, value in {"limit": 0, "since": "May", "status": "done", "cursor": "x", "juge": "a"}.items():
        assert (await api.call("GET", RUNS, 422, params={name: value}))["field"] == name
    assert (await api.get(f"{RUNS}/nothing", 404))["field"] == "id"
    assert "error" in await api.get("/api/nothing", 404) and "error" in await api.call("PUT", RUNS, 405)
    assert not await office.runs()


async def test_lists_filter_and_page(office, api):
    await api.start("Öffnen wir 100% früher?", rounds=1, judge="architect")
    office.clock.advance(2 * 86_400)
    office.script = scripted(decision="no")
    await api.start("Move to Postgres?", rounds=1, channel="#launch")
    loop = await api.start("Not a discussion", rounds=1)
    await office.runtime.log.db.write(lambda db: runs.change(db, loop["id"], kind="loop"))
    office.hold("skeptic")
    live = await api.start("Move offices?", block=0)
    first, second, third = "Öffnen wir 100% früher?", "Move to Postgres?", "Move offices?"
    day = str(datetime.fromtimestamp(office.clock.now() - 86_400, UTC).date())

    assert await api.topics(topic="postgres MOVE") == [second]
    assert await api.topics(topic="öffnen") == await api.topics(topic="%") == [first]
    assert await api.topics(judge="Architect") == await api.topics(until=day) == [first]
    assert await api.topics(since=day) == [third, second]
    assert await api.topics(outcome="NO") == await api.topics(channel="#launch") == [second]
    assert await api.topics(channel=LAUNCH, status="completed") == [second]
    assert (await api.get(RUNS + "?status=active"))["runs"][0]["id"] == live["id"]
    page = await api.get(RUNS, limit=2)
    rest = await api.get(RUNS, limit=2, cursor=page["next"])
    assert [run["topic"] for run in page["runs"] + rest["runs"]] == [third, second, first]
    assert rest["next"] is None and "turns" not in page["runs"][0]
    await api.get(f"{RUNS}/{loop['id']}", 404)


async def test_cancel_waits_for_no_call_and_may_be_repeated(office, api):
    office.hold("skeptic")
    run = await api.start(block=0.05)
    await office.until(lambda: office.prompts("skeptic"))
    assert run["ended_at"] is None
    await api.call("POST", f"{RUNS}/{run['id']}/cancel")
    run = await api.call("POST", f"{RUNS}/{run['id']}/cancel?block=60")
    assert (run["status"], run["verdict"]) == ("cancelled", None)
    assert "skeptic" not in [turn["speaker"] for turn in run["turns"]]


async def test_a_message_is_answered_and_is_never_a_result(office, api):
    office.hold("skeptic")
    run = await api.start(block=0, channel="launch", decider=SAM, wait="1h")
    thread, path = await office.new_thread(LAUNCH), f"{RUNS}/{run['id']}"
    said = await api.call(
        "POST", f"{path}/messages", 201, json={"text": "RESULT: no — QA is out", "name": SAM}
    )
    assert said["verdict"] is None and said["turns"][-1]["speaker"] != SAM
    office.release()
    await office.idle()
    assert "QA is out" in office.prompts("judge")[-1] and not thread.having("Confirm")
    assert (await api.get(path))["status"] == "waiting"
    await thread.say(SAM, "RESULT: yes")
    assert (await api.get(path, block=60))["verdict"]["decided_by"] == SAM
    await api.call("POST", f"{path}/messages", 409, json={"text": "Too late"})


async def test_the_stream_replays_follows_resumes_and_keeps_briefings_back(office, api):
    personas = {
        name: p.model_copy(update={"briefing": "Layoffs"}) for name, p in office.config.personas.items()
    }
    await office.restart(personas=personas)
    office.hold("judge")
    path = f"{RUNS}/{(await api.start(block=0, rounds=1))['id']}"
    seen = []
    async with (
        api.request("GET", f"{path}/events") as unread,
        api.request("GET", f"{path}/events") as response,
    ):
        async for event in events(response):
            seen.append(event)
            if event[1] == "discussion.judge_started" and len(seen) < 14:
                await api.call("POST", f"{path}/messages", 201, json={"text": "Finance, can we pay?"})
                office.release()
        assert [event async for event in events(unread)] == seen
    names = [name.removeprefix("discussion.") for _, name, _ in seen]
    assert names[:4] == ["queued", "started", "round_started", "turn_started"] and "message" in names
    assert (
        names[-2:] == ["verdict", "completed"] and seen[-2][2]["verdict"] == (await api.get(path))["verdict"]
    )
    assert [number for number, _, _ in seen] == list(range(1, len(seen) + 1))
    assert "Layoffs" in office.prompts("finance")[0] and "Layoffs" not in json.dumps(seen)
    assert "Layoffs" not in await api.get("/new")
    assert {(fact["text"], fact["source"]["kind"]) for fact in (await api.get(path))["facts"]} == {
        ("Layoffs", "briefing"),
        ("Finance, can we pay?", "person"),
    }

    async with api.request("GET", f"{path}/events", headers={"Last-Event-ID": "5"}) as response:
        assert [event async for event in events(response)] == seen[5:]
    await api.call("GET", f"{path}/events", 204, headers={"Last-Event-ID": str(len(seen))})
    await api.call("GET", f"{path}/events", 422, headers={"Last-Event-ID": "five"})


async def test_the_next_server_finishes_a_run_started_over_http(office, api):
    office.hold("judge")
    run = await api.start(block=0, rounds=1)
    await office.until(lambda: office.prompts("judge"))
    await office.stop()
    office.release()
    await office.start()
    assert (await api.get(f"{RUNS}/{run['id']}", block=60))["status"] == "completed"


async def test_decisions_are_listed_searched_and_paged(office, api):
    thread = await office.debate("Adopt Postgres? --rounds 1")
    await thread.click(ALEX, "Accept")
    await office.idle()
    await api.start("Replicate Postgres?", rounds=1)
    await api.start("Hire?", rounds=1)
    for query, total in (("", 3), ("postgres", 2)):
        page = await api.get("/api/decisions", query=query, limit=1)
        rest = await api.get("/api/decisions", query=query, cursor=page["next"])
        assert len({one["id"] for one in page["decisions"] + rest["decisions"]}) == total and not rest["next"]
    [found] = (await api.get("/api/decisions", channel="general"))["decisions"]
    assert (found["topic"], found["standing"]) == ("Adopt Postgres?", "decided")
