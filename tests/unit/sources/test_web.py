"""The guards on addresses. Every request here goes to a server that the test has started."""

import asyncio
import gzip
import socket

import pytest
from yarl import URL

from bot.config.config import Links
from bot.discussion.facts.sources import addresses
from bot.sources import web
from bot.sources.document import Unreadable
from bot.sources.web import fetch, is_allowed, is_public
from tests.support.documents import Site, answering, redirect


@pytest.fixture
async def site():
    site = await Site().start()
    yield site
    await site.stop()


@pytest.fixture
async def other():
    site = await Site().start()
    yield site
    await site.stop()


@pytest.fixture
async def lookups(monkeypatch):
    """Every name is this machine's."""
    asked = []

    async def resolve(host, port, **_):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

    monkeypatch.setattr(asyncio.get_running_loop(), "getaddrinfo", resolve)
    for name in ("http_proxy", "HTTP_PROXY", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    return asked


def test_only_the_open_internet_is_public():
    inward = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ff02::1"
    wrapped = "::1 :: fe80::1%eth0 fd00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1"
    assert [ip for ip in f"{inward} {wrapped}".split() if is_public(ip)] == []
    assert all(map(is_public, ("93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34")))


def test_a_prefix_allows_its_own_origin_and_whole_parts_of_its_path():
    def allows(url):
        return is_allowed(URL(url), ("https://wiki.test/eng",))

    assert allows("https://WIKI.test:443/eng") and allows("https://wiki.test/eng/db?x=1")
    others = (
        "wiki.test.evil.test/eng",
        "wiki.test:8443/eng",
        "wiki.test/engine",
        "wiki.test/eng/../hr",
        "wiki.test/eng/..%2Fhr",
    )
    assert not any(allows(f"https://{url}") for url in others) and not allows("http://wiki.test/eng")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
async def test_a_private_address_is_not_asked(site, host):
    with pytest.raises(Unreadable, match="not a public address"):
        await fetch(f"http://{host}:{site.port}/", Links())
    assert not site.requests


async def test_each_redirect_is_checked_and_a_token_stays_with_its_host(site, other):
    site.pages["/docs"], other.pages["/there"] = redirect(f"{other.url}/there"), "Here."
    tokens = {f"127.0.0.1:{site.port}": "open-sesame"}
    with pytest.raises(Unreadable, match="not a public address"):
        await fetch(f"{site.url}/docs", Links(allow=(site.url,), credentials=tokens))
    assert not other.requests
    assert (
        await fetch(f"{site.url}/docs", Links(allow=(site.url, other.url), credentials=tokens))
    ).data == b"Here."
    assert [one.requests[-1].headers.get("Authorization") for one in (site, other)] == [
        "Bearer open-sesame",
        None,
    ]


async def test_the_request_goes_to_the_address_that_was_checked_and_no_token_in_the_clear(
    site, lookups, monkeypatch
):
    site.pages["/"] = "Here."
    with pytest.raises(Unreadable, match="not a public address"):
        await fetch(f"http://docs.test:{site.port}/", Links())
    monkeypatch.setattr(web, "is_public", lambda ip: True)
    await fetch(
        f"http://docs.test:{site.port}/", Links(credentials={f"docs.test:{site.port}": "open-sesame"})
    )
    [request] = site.requests
    assert lookups == ["docs.test"] * 2 and request.host == f"docs.test:{site.port}"
    assert "Authorization" not in request.headers


async def test_a_proxy_is_given_the_checked_address_and_never_a_private_one(
    site, other, lookups, monkeypatch
):
    monkeypatch.setenv("http_proxy", other.url)
    other.pages["/"] = "By proxy."
    with pytest.raises(Unreadable, match="not a public address"):
        await fetch(f"http://docs.test:{site.port}/", Links())
    monkeypatch.setattr(web, "is_public", lambda ip: True)
    assert (await fetch(f"http://docs.test:{site.port}/", Links())).data == b"By proxy."
    assert [request.raw_path for request in other.requests] == [f"{site.url}/"] and not site.requests


@pytest.mark.parametrize(
    ("page", "why"),
    [
        (
            lambda: answering(body=gzip.compress(bytes(21_000_000)), headers={"Content-Encoding": "gzip"}),
            "over 20 MB",
        ),
        (lambda: answering(body=bytes(21_000_000)), "over 20 MB"),
        (lambda: redirect("/page"), "redirects more than"),
        (lambda: redirect("/login?next=/page"), "sign-in page"),
        (lambda: redirect("gopher://127.0.0.1/"), "no address that Moot can open"),
        (lambda: answering(status=403), "links.credentials"),
        (lambda: answering(status=429, headers={"Retry-After": "90"}), "rate limit.*in 2 min"),
        (lambda: answering(status=503), "HTTP 503"),
    ],
)
async def test_what_cannot_be_had_is_explained(site, page, why):
    site.pages["/page"] = page()
    with pytest.raises(Unreadable, match=why):
        await fetch(f"{site.url}/page", Links(allow=(site.url,)))


async def test_a_page_with_long_headers_is_read(site):
    site.pages["/"] = answering(text="Here.", headers={"Content-Security-Policy": "a.test " * 9000})
    assert (await fetch(site.url, Links(allow=(site.url,)))).data == b"Here."


def test_addresses_are_found_as_people_type_them():
    typed = "See https://a.test/x, (https://b.test/y_(z)) and “https://c.test/?q=1&r=2”. 请看https://d.test/文档。```https://e.test```"
    assert addresses(typed) == [
        "https://a.test/x",
        "https://b.test/y_(z)",
        "https://c.test/?q=1&r=2",
        "https://d.test/文档",
    ]
