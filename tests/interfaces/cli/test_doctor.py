"""`moot doctor --channel`: a sound install passes, and each line fails when its behaviour is spoiled."""

import signal
from dataclasses import replace

import aiohttp
import pytest

from bot.config.config import Config
from bot.config.settings import Settings
from bot.slack.render import home
from handlers.app import MANIFEST, connected_to
from handlers.cli.doctor import check_install
from handlers.doctor import slack as slack_checks
from handlers.doctor.checks import Report
from handlers.playground.api.methods import METHODS
from handlers.playground.errors import ApiError
from handlers.playground.server import Playground
from handlers.slack.manifest import OPTIONAL_SCOPES
from tests.support.clock import SkippingClock
from tests.support.model_server import error
from tests.support.office import ALEX, GENERAL, LAUNCH, LEADS, Office
from tests.support.shell import finished

IN_THE_CHANNEL = [
    *("channel", "members", "socket", "post", "event", "persona", "read back", "metadata", "edit"),
    *("permalink", "delete", "messages", "forms", "Home tab"),
]


@pytest.fixture
def doctor(tmp_path, monkeypatch):
    """It skips the waits between calls. The tests of the real command keep them, and Slack's limits."""
    monkeypatch.setattr(slack_checks, "Clock", SkippingClock)

    async def run(slack, channel="general", config=None, **changed):
        slack.gateway.rate_limits = False
        report = Report(lambda check: None)
        settings = replace(connected_to(slack, Settings(), tmp_path), **changed)
        await check_install(settings, config or Config(), report, channel)
        return {check.name: check for check in report.checks}

    return run


@pytest.fixture
async def install():
    """Starts a playground whose app lacks these scopes and events."""
    started = []

    async def start(*lacking):
        kept = {
            part: tuple(name for name in getattr(MANIFEST, part) if name not in lacking)
            for part in ("scopes", "events")
        }
        started.append(Playground(replace(MANIFEST, **kept)))
        await started[-1].start()
        return started[-1]

    yield start
    for playground in started:
        await playground.stop()


@pytest.fixture
def spoil(monkeypatch):
    """Puts `instead(request, run)` in the place of one of Slack's methods."""

    def patch(name, instead):
        method = METHODS[name]
        monkeypatch.setitem(METHODS, name, replace(method, run=lambda request: instead(request, method.run)))

    return patch


def failed(checks):
    return {name: check.detail for name, check in checks.items() if not check.ok}


def still_up(slack, channel=GENERAL):
    messages = slack.slack.workspace.channel(channel).messages.values()
    return [message for message in messages if message.get("bot_id") == slack.bot_id]


def without(argument):
    def instead(request, run):
        request.args.pop(argument, None)
        return run(request)

    return instead


def lets_personas_go(request, run):
    request.slack.timeline.delete(request.channel(), request.text("ts"))
    return {}


async def test_a_sound_install_passes_and_keeps_nothing(moot, slack, model):
    moot.use_slack(slack)
    model.script = lambda request: "Hello."
    done = await moot.run("doctor", "--channel", "#launch", "--json")
    checks = {check["name"]: check for check in done.json["checks"]}
    assert done.code == 0 and done.err == "" and [*checks][5:-1] == IN_THE_CHANNEL
    assert {name for name, check in checks.items() if check["status"] != "ok"} == {"delete"}
    (left,) = still_up(slack, LAUNCH)
    assert left["username"] == "Skeptic" and f"/p{left['ts'].replace('.', '')}?" in checks["delete"]["detail"]
    assert not slack.pings and not slack.slack.delivery.sockets.connected.is_set()
    assert (await moot.run("discussion", "list", "--json")).json["runs"] == []
    assert (await moot.run("decisions", "export", "--json")).json["decisions"] == []


async def test_where_slack_deletes_a_personas_post_nothing_is_left(slack, doctor, spoil):
    spoil("chat.delete", lets_personas_go)
    checks = await doctor(slack, LEADS)
    assert {check.status for check in checks.values()} == {"ok"} and not slack.messages(LEADS)


async def test_an_app_from_an_older_manifest_passes_and_is_told_what_it_lacks(install, doctor):
    checks = await doctor(await install(*OPTIONAL_SCOPES, "app_mention"))
    assert not failed(checks) and checks["event"].status == "ok" and checks["scopes"].status == "note"
    assert all(words in checks["scopes"].detail for words in (*OPTIONAL_SCOPES, "moot manifest"))


@pytest.mark.parametrize(
    ("lacking", "channel", "line"),
    [
        ("chat:write", "general", "post"),
        ("chat:write.customize", "general", "persona"),
        ("channels:history", "general", "read back"),
        ("channels:join", "launch", "channel"),
        ("users:read", "general", "members"),
        ("message.channels", "general", "event"),
        ("message.groups", "leads", "event"),
    ],
)
async def test_a_missing_scope_or_event_fails_the_line_that_needs_it(
    install, doctor, monkeypatch, lacking, channel, line
):
    if line == "event":
        monkeypatch.setattr(slack_checks, "EVENT_SECONDS", 0.1)
    fix = failed(await doctor(await install(lacking), channel))[line]
    assert lacking in fix and "moot manifest" in fix


@pytest.mark.parametrize(
    ("channel", "fix"),
    [
        ("genral", "Did you mean `general`?"),
        ("secret", "/invite @Moot"),
        ("C0SECRET", "/invite @Moot"),
        (LAUNCH, "Unarchive it"),
        ("leads", "allowed_channels"),
        ("D0ALEX", "direct message"),
    ],
)
async def test_a_channel_that_cannot_be_used_is_not_posted_in(slack, doctor, channel, fix):
    slack.add_channel("C0SECRET", "secret", private=True, bot=False)
    slack.archive(LAUNCH)
    slack.dms(ALEX)
    config = Config(allowed_channels=("general", "launch", "secret", "D0ALEX"))
    assert fix in failed(await doctor(slack, channel, config))["channel"]
    assert "chat.postMessage" not in [call.method for call in slack.calls]


@pytest.mark.parametrize(
    ("method", "how", "line", "fix"),
    [
        ("chat.postMessage", "restricted_action", "post", "Ask an admin"),
        ("chat.update", "edit_window_closed", "edit", "allow editing"),
        ("chat.getPermalink", "500", "permalink", "Check the network"),
        ("conversations.replies", "ekm_access_denied", "read back", "ekm_access_denied"),
        ("apps.connections.open", "invalid_auth", "app token", "connections:write"),
        ("blocks.validate", "unknown_method", "messages", "unknown_method"),
    ],
)
async def test_a_refusal_fails_its_line_and_the_posts_still_go(slack, doctor, spoil, method, how, line, fix):
    spoil("chat.delete", lets_personas_go)
    slack.fail(method, how, times=20 if method == "blocks.validate" else 1)
    assert fix in failed(await doctor(slack))[line] and not still_up(slack)


@pytest.mark.parametrize(
    ("method", "instead", "line", "fix"),
    [
        ("chat.postMessage", without("metadata"), "metadata", "lost its metadata"),
        ("conversations.history", without("include_all_metadata"), "metadata", "lost its metadata"),
        ("chat.postMessage", without("thread_ts"), "post", "allows threads"),
        ("chat.update", lambda request, run: {}, "edit", "does not show it"),
        ("chat.getPermalink", lambda request, run: {"permalink": "https://a.slack.com/x"}, "permalink", "/x"),
        ("conversations.members", lambda request, run: {"members": [ALEX]}, "members", "/invite"),
        (
            "auth.test",
            lambda request, run: run(request) | {"bot_id": "B0OTHER"},
            "read back",
            "its own posts",
        ),
        ("auth.test", lambda request, run: run(request) | {"team_id": "T0OTHER"}, "members", "outsiders"),
        (
            "conversations.replies",
            lambda request, run: {"messages": run(request)["messages"][:1]},
            "read back",
            "without 2 of its posts",
        ),
    ],
)
async def test_a_call_that_succeeds_without_doing_its_work_fails_too(
    slack, doctor, spoil, method, instead, line, fix
):
    spoil(method, instead)
    spoil("chat.delete", lets_personas_go)
    assert fix in failed(await doctor(slack, slack_app_token=None, slack_signing_secret="s"))[line]
    assert not still_up(slack)


async def test_a_socket_that_does_not_open_fails(slack, doctor, spoil, monkeypatch):
    monkeypatch.setattr(slack_checks, "CONNECT_SECONDS", 0.1)
    spoil("apps.connections.open", lambda request, run: {"url": f"{slack.url}/socket?ticket=spent"})
    checks = await doctor(slack)
    assert [*failed(checks)] == ["socket"] and "WebSockets" in checks["socket"].detail
    assert checks["event"].status == "skipped"


async def test_each_post_that_stays_is_linked(slack, doctor):
    slack.fail("chat.delete", "cant_delete_message", times=3)
    said = failed(await doctor(slack))["delete"]
    assert len(still_up(slack)) == 3 and all(one["ts"].replace(".", "") in said for one in still_up(slack))


async def test_a_post_that_went_up_with_no_answer_is_found_and_deleted(slack, doctor):
    slack.fail("chat.postMessage", "drop_after")
    assert [*failed(await doctor(slack))] == ["post"] and not still_up(slack)


async def test_a_call_that_hangs_is_given_up_and_the_rest_go_on(slack, doctor, monkeypatch):
    monkeypatch.setattr(slack_checks, "STEP_SECONDS", 3)
    slack.fail("chat.update", "hang")
    checks = await doctor(slack)
    assert "in time" in checks["edit"].detail and len(still_up(slack)) == 1 and checks["forms"].ok


async def test_slack_that_limits_its_validator_does_not_hold_doctor_up(slack, doctor, spoil, monkeypatch):
    def only_one_form(request, run):
        if '"Start a debate"' not in request.args.get("view", ""):
            raise ApiError("ratelimited", retry_after="600")
        return run(request)

    monkeypatch.setattr(slack_checks, "ALL_ENDS", 3)
    spoil("blocks.validate", only_one_form)
    checks = await doctor(slack, "nowhere")
    assert "in time" in failed(checks)["Home tab"] and checks["forms"].status != "ok"


async def test_blocks_that_slack_refuses_are_named_with_its_reason(slack, doctor, monkeypatch):
    monkeypatch.setattr(home, "unavailable_view", lambda: {"type": "home", "blocks": [{"type": "marquee"}]})
    problems = failed(await doctor(slack))
    assert [*problems] == ["Home tab"] and "1 of 3: unavailable Home (" in problems["Home tab"]
    assert "/blocks/0" in problems["Home tab"]


async def test_ctrl_c_deletes_what_was_posted(moot, slack):
    moot.use_slack(slack)
    slack.fail("chat.update", "hang")
    process = await moot.start("doctor", "--channel", "general")
    await slack.until(lambda: any(call.method == "chat.update" for call in slack.calls), 60)
    process.send_signal(signal.SIGINT)
    done = await finished(process)
    assert done.code == 1 and "delete:" in done.out and len(still_up(slack)) == 1


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"slack_app_token": None, "slack_signing_secret": "s"}, "HTTP mode"),
        ({"url": "https://moot.example.com"}, "cannot be told"),
        ({"database_url": "sqlite:////dev/null/moot.db"}, "cannot be told"),
    ],
)
async def test_no_socket_is_opened_where_it_might_take_a_servers_events(slack, doctor, settings, why):
    checks = await doctor(slack, **settings)
    assert why in checks["socket"].detail and checks["event"].status == "skipped" and checks["edit"].ok


async def test_beside_a_server_it_opens_no_socket_and_sets_nothing_off(tmp_path, doctor, monkeypatch):
    monkeypatch.delattr(slack_checks, "Listener")
    office = await Office(tmp_path).open()
    try:
        checks = await doctor(office.slack, database_url=office.database_url)
        assert not failed(checks) and "A server is running" in checks["socket"].detail
        await office.idle()
        assert not await office.runs() and not office.model.requests
        assert [call.method for call in office.slack.calls].count("chat.postMessage") == 3
        assert "in your own words" in await office.command("/moot help")
    finally:
        await office.close()


async def test_it_leaves_at_once_when_slack_counts_another_connection(slack, doctor, spoil):
    sockets, open_while_posting = slack.slack.delivery.sockets, []
    spoil(
        "chat.postMessage", lambda request, run: open_while_posting.append(len(sockets._open)) or run(request)
    )
    address = f"{slack.url}/socket?ticket={await sockets.ticket()}"
    async with aiohttp.ClientSession() as http, http.ws_connect(address):
        await slack.connected()
        checks = await doctor(slack)
    assert "Another program" in checks["socket"].detail and open_while_posting[-1] == 1


async def test_the_output_holds_no_secret(moot, slack, model):
    moot.use_slack(slack)
    secrets = ("a-plain-house-phrase", slack.bot_token, slack.app_token)
    model.script = lambda request: error(400, f"Unknown: {' '.join(secrets)}")
    slack.fail("chat.update", f"rejected_{slack.bot_token}")
    for form in ((), ("--json",)):
        done = await moot.run("doctor", "--channel", "general", *form, OPENAI_API_KEY=secrets[0])
        assert done.code == 1 and "[secret]" in done.out
        assert not any(secret in done.out + done.err for secret in (*secrets, "ticket="))
