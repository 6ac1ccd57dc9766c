import asyncio
import base64
import hmac
import json
import socket
from email.utils import formatdate

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bot.webhook import Delivered, Retry, WebhookRefused, WebhookUnclear, deliver, signature

NOW = 1_800_000_000


class Receiver:
    def __init__(self):
        self.requests = []
        self.reply = {}
        self.then = None

    async def handle(self, request):
        self.requests.append((request.headers, await request.read()))
        return await self.then(request) if self.then else web.Response(**self.reply)

    async def send(self, body=None, secret="hunter2", **more):
        return await deliver(self.url, body or {}, secret=secret, key="run-1-deploy", now=NOW, **more)


@pytest.fixture
async def receiver():
    receiver = Receiver()
    async with RawTestServer(receiver.handle) as server:
        receiver.url = str(server.make_url("/hook"))
        yield receiver


async def test_the_receiver_can_verify_what_it_gets(receiver):
    assert await receiver.send({"why": 'é "quoted"'}) == Delivered(200)
    [(headers, body)] = receiver.requests
    assert json.loads(body) == {"why": 'é "quoted"'}
    assert headers["Idempotency-Key"] == headers["webhook-id"] == "run-1-deploy"
    signed = f"run-1-deploy.{headers['webhook-timestamp']}.".encode() + body
    assert base64.b64decode(headers["webhook-signature"][3:]) == hmac.digest(b"hunter2", signed, "sha256")


def test_a_whsec_secret_is_base64():
    assert signature("whsec_aHVudGVyMg", "id", 1, b"{}") == signature("hunter2", "id", 1, b"{}")


@pytest.mark.parametrize(
    ("status", "outcome"),
    [
        (204, Delivered),
        (307, WebhookRefused),
        (401, WebhookRefused),
        (429, Retry),
        (503, Retry),
        (500, WebhookUnclear),
        (504, WebhookUnclear),
    ],
)
async def test_one_attempt_and_no_redirect(receiver, status, outcome):
    receiver.reply = {"status": status, "headers": {"Location": "/elsewhere"}}
    found = await receiver.send()
    assert (type(found), found.status, len(receiver.requests)) == (outcome, status, 1)


@pytest.mark.parametrize(
    ("header", "after"),
    [("7", 7), (formatdate(NOW + 90, usegmt=True), 90), ("9" * 400, 3600), ("soon", None)],
)
async def test_retry_after(receiver, header, after):
    receiver.reply = {"status": 429, "headers": {"Retry-After": header}}
    assert (await receiver.send()).after == after


async def test_only_the_start_of_a_long_refusal_is_kept(receiver):
    receiver.reply = {"status": 400, "text": "no such version " * 200_000}
    reason = (await receiver.send()).reason
    assert "no such version" in reason
    assert len(reason) < 400


async def test_a_dropped_connection_is_unclear(receiver):
    async def drop(request):
        request.transport.abort()
        return web.Response()

    receiver.then = drop
    assert isinstance(await receiver.send(), WebhookUnclear)
    assert len(receiver.requests) == 1


async def test_silence_is_unclear(receiver):
    released = asyncio.Event()

    async def hang(_):
        await released.wait()
        return web.Response()

    receiver.then = hang
    outcome = await receiver.send(limit=1)
    released.set()
    assert isinstance(outcome, WebhookUnclear)


async def test_a_receiver_that_is_down_is_worth_retrying(receiver):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        receiver.url = f"http://127.0.0.1:{unheard.getsockname()[1]}/"
        assert isinstance(await receiver.send(), Retry)


async def test_nothing_is_sent_unsigned_or_oversized(receiver):
    for more in ({"secret": ""}, {"secret": "whsec_!"}, {"body": {"a": "x" * 1_000_000}}):
        assert isinstance(await receiver.send(**more), WebhookRefused)
    assert receiver.requests == []
