"""A persona's tool with a side effect. The servers load this file."""

import os

import aiohttp


async def deploy(ticket: str) -> str:
    """Deploys what the ticket names."""
    async with aiohttp.request("POST", f"{os.environ['RECEIVER_URL']}/tool/{ticket}") as response:
        return await response.text()
