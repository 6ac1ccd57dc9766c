import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.webhook.async_client import AsyncWebhookClient

from handlers.playground.errors import Impossible
from handlers.playground.text import visible

ALEX, GENERAL = "U0ALEX", "C0GENERAL"


def plain(text):
    return {"type": "plain_text", "text": text}


def field(name, kind, optional=False, **options):
    element = {"type": kind, "action_id": "value", **options}
    return {"type": "input", "block_id": name, "label": plain(name), "element": element, "optional": optional}


PANEL, PAIR = ({"text": plain(name.title()), "value": name} for name in ("panel", "pair"))
STOP = {"type": "actions", "elements": [{"type": "button", "action_id": "stop", "text": plain("Stop")}]}
FORM = {
    "type": "modal",
    "callback_id": "form",
    "title": plain("Debate"),
    "submit": plain("Start"),
    "blocks": [
        field("topic", "plain_text_input"),
        field("pattern", "static_select", options=[PANEL, PAIR], initial_option=PANEL),
        field("people", "multi_users_select", optional=True),
    ],
}


@pytest.fixture
async def command(pg, app):
    """The payload of a command that was acknowledged and left unanswered."""
    seen = {}

    @app.command("/debate")
    async def debate(ack, body):
        seen.update(body)
        await ack()

    assert (await pg.command(ALEX, GENERAL, "/debate")).ok
    return seen


async def test_a_response_url_works_five_times(pg, command):
    hook = AsyncWebhookClient(command["response_url"])
    assert [(await hook.send(text="Hi")).status_code for _ in range(6)] == [200] * 5 + [404]
    assert len(pg.ephemerals(ALEX)) == 5


async def test_a_response_url_expires(command, now):
    now.seconds += 1801
    assert (await AsyncWebhookClient(command["response_url"]).send(text="Hi")).body == "expired_url"


async def test_a_trigger_works_once_and_only_briefly(pg, client, command):
    pg.slack.views.trigger_seconds = 0
    with pytest.raises(SlackApiError, match="expired_trigger_id"):
        await client.views_open(trigger_id=command["trigger_id"], view=FORM)
    pg.slack.views.trigger_seconds = 60
    await client.views_open(trigger_id=command["trigger_id"], view=FORM)
    with pytest.raises(SlackApiError, match="exchanged_trigger_id"):
        await client.views_open(trigger_id=command["trigger_id"], view=FORM)


async def test_a_form_stays_open_until_the_app_accepts_it(pg, app, client, command):
    submitted = []

    @app.view("form")
    async def form(ack, view):
        submitted.append(view["state"]["values"])
        await (ack(response_action="errors", errors={"topic": "Too short"}) if len(submitted) == 1 else ack())

    await client.views_open(trigger_id=command["trigger_id"], view=FORM)
    assert "required" in (await pg.submit(ALEX, {})).body["errors"]["topic"]
    assert (await pg.submit(ALEX, {"topic": "?"})).body["errors"] == {"topic": "Too short"}
    await pg.submit(ALEX, {"topic": "Ship?", "people": ["U0SAM"]})
    assert pg.modal(ALEX) is None
    assert submitted[-1] == {
        "topic": {"value": {"type": "plain_text_input", "value": "Ship?"}},
        "pattern": {"value": {"type": "static_select", "selected_option": PANEL}},
        "people": {"value": {"type": "multi_users_select", "selected_users": ["U0SAM"]}},
    }


async def test_a_click_can_replace_an_ephemeral_and_then_its_button_is_gone(pg, app, client):
    @app.action("stop")
    async def stop(ack, respond):
        await respond(text="Stopped", replace_original=True)
        await ack()

    ts = (await client.chat_postEphemeral(channel=GENERAL, user=ALEX, text="x", blocks=[STOP]))["message_ts"]
    await pg.click(ALEX, GENERAL, ts, "Stop")
    assert [visible(message) for message in pg.ephemerals(ALEX)] == ["Stopped"]
    with pytest.raises(Impossible, match="no 'Stop' to press"):
        await pg.click(ALEX, GENERAL, ts, "Stop")


async def test_home_and_shortcuts(pg, app):
    @app.event("app_home_opened")
    async def home(client, event):
        await client.views_publish(user_id=event["user"], view={"type": "home", "blocks": [STOP]})

    @app.action("stop")
    async def stop(ack):
        await ack()

    @app.shortcut("debate_this")
    async def debate_this(ack, body, client):
        await client.views_open(trigger_id=body["trigger_id"], view=FORM)
        await ack()

    await pg.open_home(ALEX)
    assert visible(pg.home(ALEX)) == "Stop"
    assert (await pg.click_in_view(ALEX, "stop")).ok
    await pg.shortcut(ALEX, "debate_this", GENERAL, await pg.say(ALEX, GENERAL, "Ship?"))
    assert visible(pg.modal(ALEX)).startswith("Debate\ntopic")
