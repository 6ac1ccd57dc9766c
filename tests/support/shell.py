"""The `moot` command in a real process, with a home and a database of its own."""

import asyncio
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.databases import database_url
from tests.support.forkserver import COMMAND, Forked

ROOT = Path(__file__).parents[2]
MOOT = (sys.executable, "-m", COMMAND)


@dataclass(frozen=True)
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Shell:
    def __init__(self, folder, *, forks=False, **variables):
        self.folder, self._forks = folder, forks and sys.platform == "linux"
        self.command = MOOT
        self.env = {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(ROOT),
            "HOME": str(folder),
            "XDG_DATA_HOME": f"{folder}/d",
            "MOOT_DATABASE_URL": database_url(folder),
            "MOOT_PORT": "0",
            **variables,
        }
        self._started = []

    def use_model(self, server):
        self.env |= {"OPENAI_BASE_URL": server.url, "MOOT_MODEL": "gpt-4o-mini"}

    def use_slack(self, slack):
        self.env |= {
            "SLACK_BOT_TOKEN": slack.bot_token,
            "SLACK_APP_TOKEN": slack.app_token,
            "SLACK_API_URL": slack.api_url,
        }

    async def start(self, *words, **variables):
        pipe, env = asyncio.subprocess.PIPE, self.env | variables
        # Python reads these as it starts.
        is_usual = self.command == MOOT and not any(name.startswith(("LC_", "PYTHON")) for name in variables)
        if self._forks and is_usual:
            process = await Forked.start(COMMAND, list(map(str, words)), self.folder, env)
        else:
            process = await asyncio.create_subprocess_exec(
                *self.command, *words, cwd=self.folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe
            )
        self._started.append(process)
        return process

    async def run(self, *words, **variables):
        return await finished(await self.start(*words, **variables))

    async def close(self):
        for process in self._started:
            if process.returncode is None:
                process.kill()
                await process.communicate()


async def finished(process):
    out, err = await process.communicate()
    done = Done(process.returncode, out.decode(), err.decode())
    assert "Traceback" not in done.err, done.err
    return done


async def until(predicate):
    async with asyncio.timeout(60):
        while not predicate():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def eventually(check, is_true=True):
    async with asyncio.timeout(60):
        while bool(await check()) != is_true:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
