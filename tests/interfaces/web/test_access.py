import re

import aiohttp
import pytest

from bot.config.config import ScopedToken
from bot.errors import Refusal
from handlers.web.app import OPERATIONS, PAGES
from handlers.web.token import load_token
from tests.support.office import ALEX, LAUNCH, Thread
from tests.support.site import RUNS


@pytest.fixture
async def browser(office):
    async with aiohttp.ClientSession(office.process.url, cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
        yield http


def link(office):
    return office.process.sign_in_link().removeprefix(office.process.url)


async def test_everything_but_health_needs_the_token(office, browser):
    routes = [(route.method, re.sub(r"\{\w+\}", "x", route.path)) for route in (*OPERATIONS, *PAGES)]
    routes += [("GET", path) for path in ("/metrics", "/api/openapi.json", "/static/theme.css", "/nothing")]
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer "}):
        for method, path in routes:
            async with browser.request(method, path, headers=headers) as response:
                assert response.status == 401, path
    assert (await browser.get("/healthz")).status == 200


async def test_a_link_signs_in_for_the_pages_only_and_expires(office, browser):
    old = link(office)
    assert office.process.token.value not in old
    office.clock.advance(3601)
    assert "expired" in await (await browser.get(old)).text()
    page = await browser.get(link(office))
    assert page.status == 200 and "script-src 'self'" in page.headers["Content-Security-Policy"]
    assert "HttpOnly" in page.history[0].headers["Set-Cookie"]
    assert (await browser.get(RUNS)).status == 401
    office.clock.advance(31 * 86_400)
    assert (await browser.get("/")).status == 401


async def test_the_form_takes_the_token_and_leads_only_to_moots_own_pages(office, browser):
    for after, led_to in {"/runs?topic=a": "/runs?topic=a", "//elsewhere.invalid": "/", "/\\x": "/"}.items():
        form = {"token": office.process.token.value, "after": after}
        assert (await browser.post("/signin", data=form, allow_redirects=False)).headers["Location"] == led_to


async def test_a_form_needs_its_csrf_value_and_counts_once(office, browser):
    await browser.get(link(office))
    hidden = dict(re.findall(r'name="(csrf|once)" value="(\w+)"', await (await browser.get("/new")).text()))
    assert (await browser.post("/new", data={"topic": "Ship?"})).status == 403
    form = {"topic": "Ship?", **hidden}
    assert (await browser.post("/new", data=form, headers={"Sec-Fetch-Site": "cross-site"})).status == 403
    assert not await office.runs()
    assert (
        len({(await browser.post("/new", data=form)).url for _ in range(2)}) == len(await office.runs()) == 1
    )
    assert (await browser.post("/signout", data=hidden)).status == (await browser.get("/")).status == 401


async def test_signing_out_ends_that_session_for_good_and_no_other(office, browser):
    async def status(cookies):
        async with aiohttp.ClientSession(office.process.url, cookies=cookies) as other:
            return (await other.get("/")).status

    sessions = []
    for _ in range(2):
        await browser.get(link(office))
        sessions.append({cookie.key: cookie.value for cookie in browser.cookie_jar})
    csrf = re.search(r'name="csrf" value="(\w+)"', await (await browser.get("/new")).text())[1]
    await browser.post("/signout", data={"csrf": csrf})
    await office.restart()
    assert [await status(cookies) for cookies in sessions] == [200, 401]


def test_a_generated_token_is_kept_for_its_owner_alone(tmp_path):
    database = tmp_path / "moot.db"
    assert load_token("given", database).value == "given" and not list(tmp_path.iterdir())
    token = load_token(None, database)
    assert list(tmp_path.iterdir()) == [token.file] and token.file.stat().st_mode & 0o777 == 0o600
    assert load_token(None, database) == token and len(token.value) > 40
    token.file.write_text("\n")
    with pytest.raises(Refusal, match="is empty"):
        load_token(None, database)


async def test_a_scoped_token_starts_debates_in_its_channels_and_reads_only_those(office, api):
    await office.restart(tokens=(ScopedToken("ci", "s" * 20, ("launch",)),))
    other, ci = await api.start(channel="launch"), {"headers": {"Authorization": f"Bearer {'s' * 20}"}}
    own = await api.call("POST", RUNS, 201, json={"topic": "Ship?", "channel": "#Launch"}, **ci)
    assert (await api.call("GET", f"{RUNS}/{own['id']}?block=60&current=true", **ci))["verdict"]
    await api.call("POST", f"{RUNS}/{own['id']}/cancel", **ci)
    linked = {
        "topic": "Ship?",
        "channel": "launch",
        "attach": ["https://acme.slack.com/archives/C0LEADS/p1894006800750000"],
    }
    assert (await api.call("POST", RUNS, 422, json=linked, **ci))["field"] == "attach"
    await office.idle()
    thread = Thread(office, LAUNCH, (await api.get(f"{RUNS}/{own['id']}"))["thread_ts"])
    await thread.say(ALEX, "@Moot debate Buy them out? --rounds 1")
    await office.until(lambda: len(thread.having("Recommended:")) == 2)
    assert (await api.call("GET", f"{RUNS}/{own['id']}?current=true", **ci))["id"] == own["id"]
    for channel in ("general", None):
        refused = await api.call("POST", RUNS, 403, json={"topic": "Ship?", "channel": channel}, **ci)
        assert "only in: launch" in refused["error"] and "--" not in refused["error"]
    for method, path in (("GET", ""), ("GET", "/events"), ("POST", "/cancel")):
        await api.call(method, f"{RUNS}/{other['id']}{path}", 404, **ci)
    for path in (RUNS, "/api/decisions", "/api/standups", "/metrics", "/", f"/runs/{own['id']}"):
        await api.call("GET", path, 403, **ci)
