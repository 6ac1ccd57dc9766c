"""Makes one attempt to deliver a webhook, signed as the Standard Webhooks specification describes."""

import asyncio
import base64
import hmac
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import aiohttp

from bot.text.masking import mask

TIMEOUT = 15.0
MAX_BODY = 1_000_000
MAX_REPLY = 4096
MAX_RETRY_AFTER = 3600.0


@dataclass(frozen=True)
class Delivered:
    """The receiver took the request."""

    status: int


@dataclass(frozen=True)
class WebhookRefused:
    """A failure that another attempt would only repeat."""

    reason: str
    status: int | None = None


@dataclass(frozen=True)
class Retry:
    """The request never left, or the receiver says that it did not take it."""

    reason: str
    status: int | None = None
    after: float | None = None
    """Seconds, from `Retry-After`."""


@dataclass(frozen=True)
class WebhookUnclear:
    """The receiver may have acted. Only the same key makes another attempt safe."""

    reason: str
    status: int | None = None


Outcome = Delivered | WebhookRefused | Retry | WebhookUnclear


async def deliver(
    url: str, body: Any, *, secret: str, key: str, now: float, limit: float = TIMEOUT
) -> Outcome:
    """Sign and post `body` once. `key` is the same for every attempt, and `limit` is in seconds."""
    data = json.dumps(body, separators=(",", ":"), allow_nan=False).encode()
    if len(data) > MAX_BODY:
        return WebhookRefused("The body is over 1 MB. Send fewer or shorter values.")
    try:
        signed = signature(secret, key, int(now), data)
    except ValueError:
        return WebhookRefused("The secret is empty, or is not base64 after `whsec_`. Correct it in `.env`.")
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Moot",
        "Idempotency-Key": key,
        "webhook-id": key,
        "webhook-timestamp": str(int(now)),
        "webhook-signature": signed,
    }
    sent = False

    async def on_sent(*_: object) -> None:
        nonlocal sent
        sent = True

    trace = aiohttp.TraceConfig()
    trace.on_request_headers_sent.append(on_sent)
    deadline = asyncio.get_running_loop().time() + limit
    try:
        # A session of its own: on a reused connection, a stale socket would make the attempt unclear.
        async with aiohttp.ClientSession(trace_configs=[trace], auto_decompress=False) as session:
            async with asyncio.timeout_at(deadline):
                response = await session.post(
                    url,
                    data=data,
                    headers=headers,
                    allow_redirects=False,
                    skip_auto_headers=["Accept-Encoding"],
                )
            async with response:
                return await _outcome(response, now, deadline)
    except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError, UnicodeError):
        return WebhookRefused("The URL is not valid. Correct it where it is set.")
    except aiohttp.ClientSSLError:
        return WebhookRefused(
            "No secure connection could be made. Check the URL and the receiver's certificate."
        )
    except (aiohttp.ClientError, OSError):
        if sent:
            return WebhookUnclear(
                "The request was sent, but no answer came. Check whether the receiver acted on it."
            )
        return Retry("The receiver could not be reached. Check the URL, and that it is running.")


def signature(secret: str, key: str, timestamp: int, data: bytes) -> str:
    """Sign a request. A `whsec_` secret is base64, as the specification says; any other is used as it is."""
    encoded = secret.removeprefix("whsec_")
    padded = encoded + "=" * (-len(encoded) % 4)
    raw = secret.encode() if encoded == secret else base64.b64decode(padded, validate=True)
    if not raw:
        raise ValueError("empty secret")
    digest = hmac.digest(raw, f"{key}.{timestamp}.".encode() + data, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


async def _outcome(response: aiohttp.ClientResponse, now: float, deadline: float) -> Outcome:
    status = response.status
    if 200 <= status < 300:
        return Delivered(status)
    if 300 <= status < 400:
        return WebhookRefused(
            f"The receiver redirects ({status}), which is not followed. Use the final URL.", status
        )
    said = f"The receiver answered {status}{await _excerpt(response, deadline)}."
    if status in (408, 425, 429, 503):
        return Retry(said, status, _retry_after(response.headers.get("Retry-After", ""), now))
    if status >= 500 and status not in (501, 505):
        # A handler can crash, and a gateway give up, after the work is done.
        return WebhookUnclear(f"{said} Check whether it acted on the request.", status)
    return WebhookRefused(f"{said} Check the URL, the secret and the body.", status)


async def _excerpt(response: aiohttp.ClientResponse, deadline: float) -> str:
    start = b""
    with suppress(aiohttp.ClientError, OSError):
        async with asyncio.timeout_at(deadline):
            start = await response.content.read(MAX_REPLY)
    text = " ".join(re.sub(r"[`\x00-\x1f\x7f]", " ", mask(start.decode(errors="replace"))).split())
    return f": `{text[:200]}`" if text else ""


def _retry_after(text: str, now: float) -> float | None:
    if re.fullmatch(r"[0-9]++(?:\.[0-9]++)?+", text.strip()):
        return min(float(text), MAX_RETRY_AFTER)
    with suppress(ValueError, OverflowError):
        if moment := parsedate_tz(text):
            return min(max(0.0, mktime_tz(moment) - now), MAX_RETRY_AFTER)
    return None
