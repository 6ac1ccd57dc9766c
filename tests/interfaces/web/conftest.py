import logging

import pytest
from aiohttp.http_exceptions import BadHttpMessage

from tests.support.office import Office
from tests.support.site import Api


@pytest.fixture
async def office(tmp_path, caplog):
    office = await Office(tmp_path).open()
    yield office
    office.release()
    await office.close()
    records = [*caplog.get_records("call"), *caplog.records]
    errors = [record for record in records if record.levelno >= logging.ERROR]
    # aiohttp answers what is not HTTP with 400, and logs that as an error.
    assert not [
        r.getMessage() for r in errors if not (r.exc_info and isinstance(r.exc_info[1], BadHttpMessage))
    ]


@pytest.fixture
async def api(office):
    api = Api(office)
    yield api
    await api.http.close()
