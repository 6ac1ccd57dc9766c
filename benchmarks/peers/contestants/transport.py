"""The HTTP client that the asynchronous peers share among their debates."""

import httpx2
import openai


def http_client() -> httpx2.AsyncClient:
    """The SDK's aiohttp transport, which costs less CPU than its default. To aiohttp, 0 is no limit."""
    return openai.DefaultAioHttpClient(limits=httpx2.Limits(max_connections=0, keepalive_expiry=30))
