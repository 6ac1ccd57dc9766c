"""A route of the API, and the OpenAPI document that a table of them makes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from aiohttp.typedefs import Handler
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from handlers.web.api.shapes import Error

_REF = "#/components/schemas/{model}"
_ERRORS = {
    400: "The body is not a JSON object, or is over 50 levels deep.",
    401: "The token is missing or wrong.",
    404: "There is no such thing.",
    409: "It cannot be done as things stand.",
    413: "The body is over 1 MB.",
    422: "A field is not valid.",
    503: "The database is unavailable. Nothing was changed, so try again.",
}


@dataclass(frozen=True)
class Operation:
    """The handler's name is the operation's id, and its docstring the description."""

    method: str
    path: str
    handler: Handler
    answer: type[BaseModel] | None
    """None for a stream of events."""
    query: type[BaseModel] | None = None
    body: type[BaseModel] | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    statuses: Mapping[int, str] = field(default_factory=lambda: {200: "Done."})


def openapi(operations: Sequence[Operation]) -> dict[str, Any]:
    models: set[type[BaseModel]] = {
        Error,
        *(model for op in operations for model in (op.body, op.answer) if model),
    }
    _, schemas = models_json_schema([(model, "validation") for model in models], ref_template=_REF)
    paths: dict[str, dict[str, Any]] = {}
    for operation in operations:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _described(operation)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Moot", "version": version("moot")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _described(op: Operation) -> dict[str, Any]:
    text = {"type": "string"}
    in_path = re.findall(r"\{(\w+)\}", op.path)
    in_query = op.query.model_json_schema()["properties"] if op.query else {}
    parameters = [
        *({"name": name, "in": "path", "required": True, "schema": text} for name in in_path),
        *({"name": name, "in": "query", "schema": schema} for name, schema in in_query.items()),
        *(
            {"name": name, "in": "header", "description": op.headers[name], "schema": text}
            for name in op.headers
        ),
    ]
    content = _json(op.answer) if op.answer else {"content": {"text/event-stream": {}}}
    responses = {
        str(status): {"description": about, **({} if status == 204 else content)}
        for status, about in op.statuses.items()
    }
    absent = {400: not op.body, 413: not op.body, 404: not in_path, 409: op.method == "GET"}
    for status, about in _ERRORS.items():
        if not absent.get(status):
            responses[str(status)] = {"description": about, **_json(Error)}
    return {
        "operationId": op.handler.__name__,
        "summary": op.handler.__doc__,
        "parameters": parameters,
        **({"requestBody": {"required": True, **_json(op.body)}} if op.body else {}),
        "responses": responses,
    }


def _json(model: type[BaseModel]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": _REF.format(model=model.__name__)}}}}
