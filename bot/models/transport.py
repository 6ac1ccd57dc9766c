"""The HTTP client under the openai SDK.

The SDK's own aiohttp client puts httpx's cookies, auth flows, redirects and streams between the two, at a
tenth of a turn's CPU. This hands the SDK's request to aiohttp, which has all that is needed of those.
"""

from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2

_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10, sock_read=600)
_KEEP_SECONDS = 4
"""Idle connections are dropped before the five seconds after which most self-hosted servers close them."""


class Transport(httpx2.AsyncClient):
    def __init__(self, url: str) -> None:
        """Loads the certificates, which is slow."""
        super().__init__(transport=httpx2.AsyncBaseTransport())
        self._certificates, self._proxy = httpx2.create_ssl_context(), _proxy_for(url)
        self._session: aiohttp.ClientSession | None = None

    def build_request(self, method: str, url: httpx2.URL | str, **given: Any) -> httpx2.Request:
        return httpx2.Request(
            method, url, params=given["params"], headers=given["headers"], content=given["content"]
        )

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        if self._session is None:
            connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_SECONDS, ssl=self._certificates)
            self._session = aiohttp.ClientSession(
                connector=connector, timeout=_TIMEOUT, cookie_jar=aiohttp.DummyCookieJar(), proxy=self._proxy
            )
        url = request.url
        # aiohttp works out the host and the length itself, also after a redirect.
        headers = {
            name: value for name, value in request.headers.items() if name not in ("host", "content-length")
        }
        if url.userinfo:
            headers.pop("authorization", None)
        async with self._session.request(
            request.method, str(url), headers=headers, data=request.content
        ) as got:
            content = await got.read()
        # The body has been decompressed already.
        told = [(name, value) for name, value in got.raw_headers if name.lower() != b"content-encoding"]
        return httpx2.Response(got.status, headers=told, content=content, request=request)

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()


def _proxy_for(url: str) -> str | None:
    """aiohttp would read the environment, and `.netrc` with it, for every request."""
    parts, proxies = urlsplit(url), getproxies()
    if parts.hostname in ("localhost", "127.0.0.1", "::1") or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"
