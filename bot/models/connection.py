"""One request to one server, through the openai SDK. Slow to import and to construct."""

import json
from typing import Any

import aiohttp
import httpx2
import openai

from bot.clock import Clock
from bot.models.failure import Failure
from bot.models.provider import Provider
from bot.models.response import Response, read
from bot.models.transport import Transport

_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_PATH = "/chat/completions"
_NOT_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)


class _Sdk(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # The SDK's own take an organisation, a project and custom headers from the environment,
        # and would send them to every provider.
        kind = "application/json"
        return {"Accept": kind, "Content-Type": kind, "User-Agent": self.user_agent}


class Connection:
    def __init__(self, provider: Provider, clock: Clock) -> None:
        self._clock = clock
        self._headers: dict[str, str | openai.Omit] = {
            "Authorization": f"Bearer {provider.key}" if provider.key else openai.omit
        }
        self._sdk = _Sdk(
            base_url=provider.url,
            # Empty, because None makes the SDK look in the environment.
            api_key=provider.key,
            admin_api_key="",
            max_retries=0,
            http_client=Transport(provider.url),
        )
        # Given a whole address, the SDK need not build one for each request.
        self._url = _PATH if "?" in provider.url else f"{provider.url.rstrip('/')}{_PATH}"

    async def send(self, body: dict[str, Any]) -> Response:
        content = _JSON(body).encode(errors="replace")
        try:
            # `chat.completions.create` would spend CPU on typed models that odd servers do not fit.
            response = await self._sdk.post(
                self._url, content=content, cast_to=httpx2.Response, options={"headers": self._headers}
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


def _lost(error: BaseException) -> Failure:
    while error.__cause__ and not isinstance(error, aiohttp.ClientError):
        error = error.__cause__
    if isinstance(error, aiohttp.ClientSSLError):
        return Failure(None, "no secure connection could be made")
    if isinstance(error, _NOT_SENT):
        return Failure(None, "could not connect")
    return Failure(None, "timed out" if isinstance(error, TimeoutError) else "connection lost", billed=True)
