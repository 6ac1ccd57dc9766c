"""An office's web server, as a program with the token sees it."""

import json

import aiohttp

RUNS = "/api/discussions/runs"


class Api:
    def __init__(self, office):
        self.office = office
        self.http = aiohttp.ClientSession(headers={"Authorization": f"Bearer {office.process.token.value}"})

    def request(self, method, path, **how):
        return self.http.request(method, self.office.process.url + path, **how)

    async def call(self, method, path, status=200, **how):
        async with self.request(method, path, **how) as response:
            assert response.status == status, await response.text()
            return await (response.json() if "json" in response.content_type else response.text())

    async def get(self, path, status=200, /, **query):
        return await self.call("GET", path, status, params=query)

    async def start(self, topic="Ship on Friday?", block=60, **fields):
        return await self.call("POST", RUNS, 201, params={"block": block}, json={"topic": topic, **fields})

    async def topics(self, **filters):
        return [run["topic"] for run in (await self.get(RUNS, **filters))["runs"]]


async def events(response):
    """Each as (id, name, data)."""
    while frame := (await response.content.readuntil(b"\n\n")).decode().strip():
        if not frame.startswith(":"):
            fields = dict(line.split(": ", 1) for line in frame.split("\n"))
            yield int(fields["id"]), fields["event"], json.loads(fields["data"])


def remotely(office):
    """The variables that point a command at the office, and at no model or database of its own."""
    where = {"MOOT_URL": office.process.url, "MOOT_API_TOKEN": office.process.token.value}
    return where | {"OPENAI_BASE_URL": "", "MOOT_DATABASE_URL": f"sqlite:///{office.folder}/unused.db"}
