import logging
import re
from datetime import datetime
from functools import cache

import pytest
from aiohttp.http_exceptions import BadHttpMessage
from jsonschema import Draft202012Validator, FormatChecker

from handlers.web.api.operation import openapi
from handlers.web.app import OPERATIONS
from tests.support.office import Office
from tests.support.site import Api

FORMATS = FormatChecker(["date"])
FORMATS.checks("date-time", ValueError)(
    lambda value: not isinstance(value, str) or datetime.fromisoformat(value)
)


@cache
def closed_document():
    """The OpenAPI document, changed to allow no field that it does not describe."""
    document = openapi(OPERATIONS)
    for schema in document["components"]["schemas"].values():
        if "properties" in schema:
            schema["additionalProperties"] = False
    return document


class CheckedApi(Api):
    """Holds each answer of an operation against the OpenAPI document."""

    async def call(self, method, path, status=200, **how):
        answer, document = await super().call(method, path, status, **how), closed_document()
        for route, methods in document["paths"].items():
            if method.lower() in methods and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", route), path):
                content = methods[method.lower()]["responses"][str(status)].get("content", {})
                if described := content.get("application/json"):
                    Draft202012Validator(document | described["schema"], format_checker=FORMATS).validate(
                        answer
                    )
        return answer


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
    api = CheckedApi(office)
    yield api
    await api.http.close()
