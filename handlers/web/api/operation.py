"""Describe the API's routes, and build the OpenAPI document from them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Annotated, Any

from aiohttp.typedefs import Handler
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import TypedDictSchema
from typing_extensions import TypedDict

_REF = "#/components/schemas/{model}"
_ERRORS = {
    400: "The body is not a JSON object, or is over 50 levels deep.",
    401: "The token is missing or wrong.",
    403: "The token is a scoped one, which may not do this.",
    404: "There is no such thing.",
    409: "It cannot be done as things stand.",
    413: "The body is over 1 MB.",
    422: "A field is not valid.",
    503: "The database is unavailable. Nothing was changed, so try again.",
}


class Query(BaseModel):
    """The base of a query string's model, which refuses unknown parameters."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


class ErrorJson(TypedDict):
    """The answer to a request that failed."""

    error: Annotated[str, Field(description="The cause and the fix.")]
    field: Annotated[str | None, Field(description="The field, parameter or header at fault.")]


@dataclass(frozen=True)
class Operation:
    """A route of the API. The handler's name is published as its id, and the docstring as its summary."""

    method: str
    path: str
    handler: Handler
    answer: type | None
    """A TypedDict, or None for a stream of events."""
    query: type[BaseModel] | None = None
    body: type[BaseModel] | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    statuses: Mapping[int, str] = field(default_factory=lambda: {200: "Done."})


class _Schemas(GenerateJsonSchema):
    def normalize_name(self, name: str) -> str:
        return _published(super().normalize_name(name))

    def typed_dict_schema(self, schema: TypedDictSchema) -> JsonSchemaValue:
        # A later version may add fields to an answer.
        return super().typed_dict_schema(schema) | {"additionalProperties": True}


def openapi(operations: Sequence[Operation]) -> dict[str, Any]:
    """Build the OpenAPI document."""
    models = {ErrorJson, *(model for op in operations for model in (op.body, op.answer) if model)}
    _, schemas = TypeAdapter.json_schemas(
        [(model, "validation", TypeAdapter(model)) for model in models],
        ref_template=_REF,
        schema_generator=_Schemas,
    )
    paths: dict[str, dict[str, Any]] = {}
    for operation in operations:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _described(operation)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Moot", "version": version("moot")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": {name: schema | {"title": name} for name, schema in schemas["$defs"].items()},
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
            responses[str(status)] = {"description": about, **_json(ErrorJson)}
    return {
        "operationId": op.handler.__name__,
        "summary": op.handler.__doc__,
        "parameters": parameters,
        **({"requestBody": {"required": True, **_json(op.body)}} if op.body else {}),
        "responses": responses,
    }


def _json(model: type) -> dict[str, Any]:
    schema = {"$ref": _REF.format(model=_published(model.__name__))}
    return {"content": {"application/json": {"schema": schema}}}


def _published(name: str) -> str:
    """Drop the suffix that tells an answer or a body from the class of the same name in `bot`."""
    return name.removesuffix("Json").removesuffix("Body")
