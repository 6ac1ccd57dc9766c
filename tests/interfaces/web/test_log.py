import re
from datetime import date, timedelta

import pytest

from tests.support.office import GENERAL, LEADS, SAM

DECISIONS = "/api/decisions"


async def test_a_decision_is_recorded_once_replaced_and_asked_about(office, api):
    body, key = {"topic": "Which queue?", "decision": "SQS", "why": "It is hosted."}, {"Idempotency-Key": "k"}
    first, again = [await api.call("POST", DECISIONS, 201, json=body, headers=key) for _ in range(2)]
    assert first == again and (first["standing"], first["channel"], first["public"]) == (
        "decided",
        None,
        True,
    )
    body = {"decision": "Kafka", "by": "Kim", "channel": "#general", "supersedes": first["id"]}
    second = await api.call("POST", DECISIONS, 201, json=body)
    assert (second["channel"], second["supersedes"]) == (GENERAL, [first["id"]])
    found = await api.call("POST", f"{DECISIONS}/ask", json={"question": "Why SQS?"})
    assert [one["decision"] for one in found["decisions"]] == ["SQS", "Kafka"] and second["link"] in found[
        "answer"
    ]


async def test_bad_records_name_their_field(api):
    for body, field in (
        ({"decision": " "}, "decision"),
        ({"decision": "SQS", "supersedes": "abc"}, "supersedes"),
        ({"decision": "SQS", "channel": "nowhere"}, "channel"),
    ):
        assert (await api.call("POST", DECISIONS, 422, json=body))["field"] == field
    assert (await api.get(DECISIONS))["decisions"] == []


async def recorded(api, decision, **fields):
    return await api.call("POST", DECISIONS, 201, json={"decision": decision, **fields})


@pytest.mark.parametrize("channel", [GENERAL, LEADS])
async def test_replace_it_keeps_the_channel(office, api, channel):
    old = await recorded(api, "Buy Acme", channel=channel)
    address = re.search(r'href="([^"]+)">Replace it', await api.get(f"/runs/{old['id']}"))[1]
    page = await api.call("GET", address)
    form = dict(re.findall(r'name="(channel|supersedes)"[^>]*?value="([^"]*)"', page))
    assert f"That is #{old['channel_name']}." in page
    await api.call("POST", "/decisions/new", data={**form, "decision": "Buy Bolt"})
    new = (await api.get(DECISIONS))["decisions"][0]
    assert (new["decision"], new["channel"], new["supersedes"]) == ("Buy Bolt", channel, [old["id"]])


async def test_a_private_decisions_successor_stays_private_unless_a_channel_is_named(office, api):
    old = await recorded(api, "Buy Acme", channel="leads")
    body, key = {"decision": "Buy Bolt", "supersedes": old["id"]}, {"Idempotency-Key": "k"}
    new, again = [await api.call("POST", DECISIONS, 201, json=body, headers=key) for _ in range(2)]
    assert (new["channel"], new["public"], again["id"]) == (LEADS, False, new["id"])
    assert "No decision" in await office.command("/moot search Bolt", SAM)
    await office.idle()
    office.slack.archive(LEADS)
    body = {"decision": "Buy nobody", "supersedes": new["id"]}
    assert "one that you name" in (await api.call("POST", DECISIONS, 422, json=body))["error"]
    assert (await recorded(api, channel="general", **body))["public"]


async def test_a_decision_is_removed_once_and_what_it_replaced_stands_again(office, api):
    old, key = await recorded(api, "SQS"), {"Idempotency-Key": "k"}
    body = {"decision": "Kafka", "supersedes": old["id"]}
    new = await api.call("POST", DECISIONS, 201, json=body, headers=key)
    await api.call("DELETE", f"{DECISIONS}/{new['id'][:3]}", 404)
    assert await api.call("DELETE", f"{DECISIONS}/{new['id']}") == {
        "removed": [new["id"]],
        "restored": [old["id"]],
    }
    await api.call("DELETE", f"{DECISIONS}/{new['id']}", 404)
    await api.call("POST", DECISIONS, 409, json=body, headers=key)
    assert [(one["id"], one["standing"]) for one in (await api.get(DECISIONS))["decisions"]] == [
        (old["id"], "decided")
    ]
    assert "Kafka" not in await api.get(f"/runs/{new['id']}")


async def test_the_dashboard_removes_a_decision(office, api):
    made = await recorded(api, "SQS", channel=GENERAL)
    address = re.search(r'id="remove" method="post" action="([^"]+)"', await api.get(f"/runs/{made['id']}"))[
        1
    ]
    await api.call("POST", address)
    assert (await api.get(DECISIONS))["decisions"] == []
    assert "removed this decision" in await api.get(f"/runs/{made['id']}")
    await office.until(lambda: "removed this decision" in office.slack.messages(GENERAL)[0]["text"])


async def test_the_api_and_the_dashboard_take_the_same_filters(office, api):
    office.clock.advance(-office.clock.now() % 86_400 + 23 * 3600)
    old = await recorded(api, "SQS", by="Kim Lee")
    office.clock.advance(10 * 86_400)
    new = await recorded(api, "Kafka", channel="general", supersedes=old["id"])
    day = old["decided_at"][:10]
    for filters, wanted in (
        ({"since": "7d"}, [new]),
        ({"until": day}, [old]),
        ({"until": day, "tz": "Asia/Tokyo"}, []),
        ({"standing": "superseded"}, [old]),
        ({"person": "kim", "query": "sqs"}, [old]),
        ({"channel": "#general", "standing": "decided"}, [new]),
        ({"owner": "Sam"}, []),
    ):
        ids = [one["id"] for one in wanted]
        assert [one["id"] for one in (await api.get(DECISIONS, **filters))["decisions"]] == ids
        assert re.findall(r'topic cover" href="/runs/(\w+)', await api.get("/decisions", **filters)) == ids
    for field, value in (("since", "soon"), ("standing", "fine"), ("tz", "Mars")):
        assert (await api.call("GET", DECISIONS, 422, params={field: value}))["field"] == field
    assert 'value="soon"' in await api.call("GET", "/decisions", 422, params={"since": "soon"})
    for path in ("/decisions", f"/runs/{old['id']}"):
        assert f'href="/runs/{new["id"]}">a later decision' in await api.get(path)
    answer = await api.call("POST", f"{DECISIONS}/ask", json={"question": "Why SQS?", "tz": "Asia/Tokyo"})
    assert f"Kim Lee decided on {date.fromisoformat(day) + timedelta(1)}: SQS" in answer["answer"]
    page = await api.call("POST", "/decisions/ask", data={"question": "Why SQS?"})
    assert f"Kim Lee decided on {day} (UTC)" in page and "Ask a follow-up" in page


@pytest.mark.parametrize(("path", "field"), [("/decisions/new", "decision"), ("/new", "topic")])
async def test_a_mistyped_channel_keeps_the_form_and_makes_no_run(office, api, path, field):
    page = await api.call("POST", path, 422, data={field: "Buy Acme", "channel": "#genral"})
    assert "Buy Acme" in page and "Did you mean <code>general</code>" in page
    assert await office.runs() == []
