import logging

import pytest

from tests.support.office import Office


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
