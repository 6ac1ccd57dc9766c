"""Fetches an address that a person gave, if it is public or allowed.

A name is resolved once, here, and the request goes to the address that was checked: through a proxy too, and
afresh at each redirect. So no later answer from DNS can turn it inward.
"""

import asyncio
import ipaddress
import re
import socket
from collections.abc import Mapping
from datetime import UTC, datetime
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from bot.config.config import Links
from bot.sources.document import MAX_BYTES, SIGN_IN, TOO_LARGE, Download, Unreadable

MAX_REDIRECTS = 5
MAX_HEADER = 2**18
"""Bytes in a header, as browsers allow. A site's content policy often passes aiohttp's 8 kB."""
_REDIRECTS = (301, 302, 303, 307, 308)
_HEADERS = {"User-Agent": "Moot (a Slack bot that reads the links its users give it)"}
_NAT64, _COMPATIBLE = ipaddress.ip_network("64:ff9b::/96"), ipaddress.ip_network("::/96")
_LOCAL_NAT64 = ipaddress.ip_network("64:ff9b:1::/48")
_SIGN_IN = re.compile(
    r"(?:^|[./])(?:log-?in|sign[-_]?in|sso|saml2?|oauth2?|authorize|accounts)(?:$|[./])", re.I
)
_PRIVATE = "It is not a public address. Whoever runs Moot can list it under `links.allow` in moot.yml."
_NO_ADDRESS = "That is no address that Moot can open. Check the link."


class NotGiven(Unreadable):
    """A server answered with an error."""

    def __init__(self, status: int, why: str) -> None:
        super().__init__(why)
        self.status = status


class RateLimited(NotGiven):
    """A server takes no more requests for now. `when` says when it will, as far as its headers tell."""

    def __init__(self, status: int, headers: Mapping[str, str]) -> None:
        wait, reset = headers.get("Retry-After", ""), headers.get("X-RateLimit-Reset", "")
        self.when = "in a few minutes"
        if re.fullmatch("[0-9]{1,6}", wait):
            self.when = f"in {max(-(-int(wait) // 60), 1)} min"
        elif re.fullmatch("[0-9]{10}", reset) and headers.get("X-RateLimit-Remaining") == "0":
            self.when = f"after {datetime.fromtimestamp(int(reset) + 59, UTC):%H:%M} UTC"
        super().__init__(status, f"Its server’s rate limit is used up. Share it again {self.when}.")


def is_public(address: str) -> bool:
    """Tell whether an IP address is on the open internet, and no IPv4 address inside it is otherwise."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        if (
            inner := ip.ipv4_mapped
            or ip.sixtofour
            or (ip in _NAT64 and ipaddress.IPv4Address(ip.packed[-4:]))
        ):
            return is_public(str(inner))
        if ip.is_site_local or ip.teredo or ip in _COMPATIBLE or ip in _LOCAL_NAT64:
            return False
    return ip.is_global and not ip.is_multicast


def is_allowed(url: URL, prefixes: tuple[str, ...]) -> bool:
    """Tell whether an address is under one of the prefixes: the same origin, and whole parts of the path."""

    def is_under(prefix: URL) -> bool:
        same = (url.scheme, url.host, url.port) == (prefix.scheme, prefix.host, prefix.port)
        return same and f"{url.path}/".startswith(f"{prefix.path.rstrip('/')}/")

    return ".." not in url.path and any(is_under(URL(prefix)) for prefix in prefixes)


def token_for(url: URL, links: Links) -> str | None:
    """Return the token of an address's own host and port."""
    usual = links.credentials.get(url.raw_host or "") if url.is_default_port() else None
    return links.credentials.get(f"{url.raw_host}:{url.port}") or usual


async def fetch(address: str, links: Links, headers: Mapping[str, str] | None = None) -> Download:
    """Return what is at an address, or raise Unreadable. A token goes only to its own host."""
    try:
        async with aiohttp.ClientSession(
            headers={**_HEADERS, **(headers or {})},
            cookie_jar=aiohttp.DummyCookieJar(),
            max_line_size=MAX_HEADER,
            max_field_size=MAX_HEADER,
        ) as http:
            first = url = URL(address)
            for _ in range(MAX_REDIRECTS + 1):
                async with await _get(http, url, links) as response:
                    if response.status not in _REDIRECTS or "Location" not in response.headers:
                        return await _download(response, url)
                    url = url.join(URL(response.headers["Location"]))
                if _SIGN_IN.search(f"{url.host}{url.path}") and not _SIGN_IN.search(
                    f"{first.host}{first.path}"
                ):
                    raise Unreadable(SIGN_IN)
    except aiohttp.ClientSSLError:
        raise Unreadable("Its certificate is not trusted. Attach a copy instead.") from None
    except (aiohttp.ClientError, OSError):
        raise Unreadable("Its server did not answer. Check the link, or attach a copy.") from None
    except ValueError:
        raise Unreadable(_NO_ADDRESS) from None
    raise Unreadable(f"It redirects more than {MAX_REDIRECTS} times. Give the address that it ends at.")


async def read_body(response: aiohttp.ClientResponse) -> bytes:
    """Read a body, unpacked, up to the limit."""
    if (response.content_length or 0) > MAX_BYTES:
        raise Unreadable(TOO_LARGE)
    data = bytearray()
    async for chunk in response.content.iter_chunked(2**16):
        data += chunk
        if len(data) > MAX_BYTES:
            raise Unreadable(TOO_LARGE)
    return bytes(data)


async def _get(http: aiohttp.ClientSession, url: URL, links: Links) -> aiohttp.ClientResponse:
    if url.scheme not in ("http", "https") or not url.raw_host or url.user or url.password:
        raise Unreadable(_NO_ADDRESS)
    host, allowed = url.raw_host, is_allowed(url, links.allow)
    is_loopback = host == "localhost" or re.fullmatch(r"127(?:\.\d+){3}|::1", host)
    proxy = None if is_loopback or proxy_bypass(host) else getproxies().get(url.scheme)
    headers = {"Host": url.host_port_subcomponent or host}
    if (token := token_for(url, links)) and (url.scheme == "https" or allowed):
        headers["Authorization"] = f"Bearer {token}"
    *others, last = (
        [url] if allowed else [url.with_host(ip) for ip in await _public_addresses(host, url.port)]
    )

    async def get(target: URL, seconds: float | None) -> aiohttp.ClientResponse:
        return await http.get(
            target,
            headers=headers,
            proxy=proxy,
            allow_redirects=False,
            server_hostname=host if url.scheme == "https" else None,
            timeout=aiohttp.ClientTimeout(sock_connect=seconds),
        )

    for target in others:
        try:
            return await get(target, 3)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            continue
    return await get(last, None)


async def _public_addresses(host: str, port: int | None) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except socket.gaierror:
        raise Unreadable("There is no such host. Check the link.") from None
    ips = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not all(map(is_public, ips)):
        raise Unreadable(_PRIVATE)
    return ips[:3]


async def _download(response: aiohttp.ClientResponse, url: URL) -> Download:
    if response.status == 429 or (response.status == 403 and await _names_rate_limit(response)):
        raise RateLimited(response.status, response.headers)
    if response.status in (401, 403):
        raise NotGiven(
            response.status,
            f"Its server did not let Moot in (HTTP {response.status}). Attach a copy, or have a token for "
            "that host set under `links.credentials` in moot.yml.",
        )
    if response.status != 200:
        gone = response.status in (404, 410)
        what = "It is not there, or is private" if gone else "Its server failed"
        raise NotGiven(response.status, f"{what} (HTTP {response.status}). Check the link, or attach a copy.")
    given = response.content_disposition
    return Download(await read_body(response), (given and given.filename) or url.name, response.content_type)


async def _names_rate_limit(response: aiohttp.ClientResponse) -> bool:
    """GitHub may answer 403 for a limit, and names its secondary one only in the body."""
    if response.headers.get("X-RateLimit-Remaining") == "0" or "Retry-After" in response.headers:
        return True
    return response.content_type == "application/json" and b"rate limit" in await read_body(response)
