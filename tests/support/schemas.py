"""Pieces of JSON Schema, for tests of how a schema is sent."""

TEXT = {"type": "string"}


def text_of(width):
    return TEXT | {"maxLength": width}


def one_of(values):
    return TEXT | {"enum": list(values)}


def list_of(item, most):
    return {"type": "array", "items": item, "maxItems": most}
