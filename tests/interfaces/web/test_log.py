from tests.support.office import GENERAL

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
