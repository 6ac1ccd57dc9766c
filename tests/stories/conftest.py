import asyncio
import logging
import sys
from pathlib import Path

import pytest

from tests.support.forkserver import WORKER, Forked
from tests.support.office import Office


@pytest.fixture(autouse=True)
def forked_workers(monkeypatch):
    """A worker takes longer to start than most stories to run. Other tests start it as Moot does."""
    start = asyncio.create_subprocess_exec

    def fork_or_start(*command, **how):
        if command[-1] == WORKER and sys.platform == "linux":
            return Forked.start(WORKER, [], Path.cwd(), how["env"])
        return start(*command, **how)

    monkeypatch.setattr(asyncio, "create_subprocess_exec", fork_or_start)


@pytest.fixture
def transport():
    return "socket"


@pytest.fixture
async def office(tmp_path, transport, caplog):
    """No story may log an error, or send Slack something malformed."""
    office = await Office(tmp_path, transport).open()
    yield office
    await office.close()
    records = [*caplog.get_records("call"), *caplog.records]
    assert not [r.getMessage() for r in records if r.levelno >= logging.ERROR or r.exc_info]
    malformed = ("invalid_blocks", "invalid_arg", "unknown_method", "msg_", "missing_scope")
    assert not [call for call in office.slack.calls if str(call.error).startswith(malformed)]
