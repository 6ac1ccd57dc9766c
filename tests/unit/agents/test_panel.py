import jsonschema
import pytest

from tests.support.model_server import error
from tests.support.panel import scripted, speaker


async def test_a_scripted_panel_takes_a_topic_to_a_verdict(debate, server):
    server.script = scripted({"skeptic": "no", "operator": "yes"}, decision="conditional")
    run = debate()
    turns = [await run.turn(name) for name in ("strategist", "operator", "skeptic")]
    verdict = await run.verdict()
    run.reply("Ana", "We have no DBA.")

    assert await run.triage() == ["fact"]
    assert [(turn.text, turn.ballot) for turn in turns] == [
        ("Strategist speaks, call 1.", "yes"),
        ("Operator speaks, call 2.", "yes"),
        ("Skeptic speaks, call 3.", "no"),
    ]
    assert (verdict.decision, verdict.tally) == ("conditional", {"yes": 2, "no": 1})
    assert [speaker(r) for r in server.requests] == ["strategist", "operator", "skeptic", "judge", "triage"]
    assert run.meter.usage.calls == 5


async def test_a_server_that_takes_no_schema_finds_the_fields_in_the_text(debate, server):
    script = scripted()
    server.script = lambda r: error(400, "response_format is not supported") if r.format else script(r)
    run = debate(wait=600, rounds=1)
    turn = await run.turn()
    run.reply("Ana", "We have no DBA.")

    assert (turn.ballot, turn.asks) == ("yes", True)
    assert (await run.verdict()).decision == "yes"
    run.reply("Ana", "We have no DBA.")
    assert set(await run.triage()) == {"fact"}


@pytest.mark.parametrize("topic", ["Should we move?", "Which database?"])
async def test_schemas_suit_strict_mode_and_the_text_names_every_field(debate, server, topic):
    run = debate(topic, wait=600, rounds=1)
    await run.turn()
    await run.verdict()
    run.reply("Ana", "We have no DBA.")
    await run.triage()

    assert [request.schema_name for request in server.requests] == ["turn", "verdict", "triage"]
    for request in server.requests:
        schema = request.schema
        jsonschema.Draft202012Validator.check_schema(schema)
        assert [message["role"] for message in request.body["messages"]] == ["system", "user"]
        assert schema["required"] == list(schema["properties"])
        assert schema["additionalProperties"] is False
        assert "JSON" in request.user
        for name, field in schema["properties"].items():
            assert set(field) <= {"type", "enum", "items"}
            assert f'"{name}"' in request.user
