"""Sends one request to one server, through the openai SDK. Slow to import and to construct."""

import json
from base64 import b64encode
from typing import Any, get_args
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
import openai

from bot.clock import Clock
from bot.models.call import ModelError
from bot.models.failure import Failure
from bot.models.provider import DEPLOYMENT, Provider
from bot.models.request import Api
from bot.models.response import Response, read

_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_TIMEOUT = httpx2.Timeout(600, connect=10, pool=None)
# To aiohttp, 0 is no limit. Idle connections are dropped before the five seconds after which most
# self-hosted servers close them.
_LIMITS = httpx2.Limits(max_connections=0, keepalive_expiry=4)
_NOT_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)


class _Sdk(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # The SDK's own take an organisation, a project and custom headers from the environment,
        # and would send them to every provider.
        kind = "application/json"
        return {"Accept": kind, "Content-Type": kind, "User-Agent": self.user_agent}


class Connection:
    """The SDK's client for one provider."""

    def __init__(self, provider: Provider, clock: Clock) -> None:
        self._clock = clock
        url = httpx2.URL(provider.url)
        # aiohttp refuses a login in the address beside the header that httpx makes of it.
        login = b64encode(f"{url.username}:{url.password}".encode()).decode()
        bearer = f"Bearer {provider.key}" if provider.key else openai.omit
        self._headers = {"Authorization": f"Basic {login}" if url.userinfo else bearer}
        if "api-version" in url.params and provider.key:
            self._headers["api-key"] = provider.key  # Azure's dated addresses want it there.
        # The SDK would append its path to the whole address, query and all.
        path = url.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")
        base = url.copy_with(userinfo=b"", path=f"{path}/", query=None)
        self._urls = {api: base.join(api).copy_with(params=url.params or None) for api in get_args(Api)}
        if provider.deployment:
            # No deployment's path has the Responses API, and older values of `api-version` refuse it.
            self._urls["responses"] = base.copy_with(path=DEPLOYMENT.sub("/openai/v1/responses", path))
        self._sdk = _Sdk(
            base_url=base,
            # Empty, because None makes the SDK look in the environment.
            api_key=provider.key,
            admin_api_key="",
            max_retries=0,
            timeout=_TIMEOUT,
            http_client=openai.DefaultAioHttpClient(
                limits=_LIMITS, proxy=_proxy_for(url), trust_env=False, verify=httpx2.create_ssl_context()
            ),
        )

    async def send(self, body: dict[str, Any], api: Api = "chat/completions") -> Response:
        """Post a request. A failure is returned in the response, not raised."""
        content = _JSON(body).encode(errors="replace")
        try:
            # The SDK's `create` methods would spend CPU on typed models that odd servers do not fit.
            response = await self._sdk.post(
                str(self._urls[api]),
                content=content,
                cast_to=httpx2.Response,
                options={"headers": self._headers},
            )
        except openai.APIStatusError as error:
            response = error.response
        except (openai.APIConnectionError, httpx2.HTTPError, aiohttp.ClientError, OSError) as error:
            return Response(failure=_lost(error))
        return read(
            response.status_code,
            response.headers,
            response.content.decode(errors="replace"),
            self._clock.now(),
        )

    async def close(self) -> None:
        await self._sdk.close()


def _proxy_for(url: httpx2.URL) -> httpx2.Proxy | None:
    """Return the environment's proxy for `url`. Left to itself, httpx would use it for loopback too."""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or url.host in ("localhost", "127.0.0.1", "::1") or proxy_bypass(url.netloc.decode()):
        return None
    try:
        return httpx2.Proxy(proxy if "://" in proxy else f"http://{proxy}")
    except (ValueError, httpx2.InvalidURL):
        raise ModelError(
            f"The proxy cannot be used. Set {url.scheme.upper()}_PROXY to one like `http://host:3128`."
        ) from None


def _lost(error: BaseException) -> Failure:
    while error.__cause__ and not isinstance(error, aiohttp.ClientError):
        error = error.__cause__
    if isinstance(error, aiohttp.ClientSSLError):
        return Failure(None, "no secure connection could be made")
    if isinstance(error, _NOT_SENT):
        return Failure(None, "could not connect")
    return Failure(None, "timed out" if isinstance(error, TimeoutError) else "connection lost", billed=True)
