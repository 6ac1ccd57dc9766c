"""Read a request's query, JSON or form, within the size limits."""

from typing import Any
from urllib.parse import parse_qsl

from aiohttp import web
from multidict import MultiDict
from pydantic_core import from_json

from handlers.web.site import Problem
from handlers.web.validation import M, checked

MAX_BODY, MAX_WITH_FILES = 1_000_000, 30_000_000
MAX_DEPTH = 50
MAX_FORM_FIELDS = 500

_TOO_LARGE = "The request is over 1 MB, which is the limit, or 30 MB with `attach`. Send less."
_TOO_DEEP = f"The body is nested more than {MAX_DEPTH} levels deep, which is the limit. Flatten it."


def read_query(request: web.Request, model: type[M], but: tuple[str, ...] = ()) -> M:
    """Validate the query string. An empty value is one that was not given, as a form sends it."""
    return checked(model, {name: value for name, value in request.query.items() if value and name not in but})


async def read_json(request: web.Request, model: type[M], large: str = "") -> M:
    """Parse the body as a JSON object and validate it. One with the field `large` may hold files."""
    body = await _read(request.clone(client_max_size=MAX_WITH_FILES) if large else request)
    if len(body) > MAX_BODY and f'"{large}"'.encode() not in body:
        raise Problem(413, _TOO_LARGE, "body")
    try:
        given = from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        broken = f"The body is not JSON in UTF-8: {error}. Send an object."
        raise Problem(400, _TOO_DEEP if "recursion" in str(error) else broken, "body") from None
    if _is_too_deep(given):
        raise Problem(400, _TOO_DEEP, "body")
    if not isinstance(given, dict):
        raise Problem(400, "The body must be a JSON object, in `{` and `}`.", "body")
    return checked(model, given)


async def read_form(request: web.Request) -> MultiDict[str]:
    """Parse the body as a URL-encoded form."""
    text = (await _read(request)).decode(errors="replace")
    try:
        pairs = parse_qsl(text, keep_blank_values=True, max_num_fields=MAX_FORM_FIELDS)
    except ValueError:
        raise Problem(400, f"The form has over {MAX_FORM_FIELDS} fields, which is the limit.") from None
    return MultiDict((name, value.replace("\r\n", "\n")) for name, value in pairs)


async def _read(request: web.Request) -> bytes:
    try:
        return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise Problem(413, _TOO_LARGE, "body") from None
    except (web.RequestPayloadError, ConnectionError):
        raise Problem(400, "The body was cut short, or is not encoded as its headers say.", "body") from None


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nests = [item for item in level if isinstance(item, dict | list)]
        if not nests:
            return False
        level = [inner for nest in nests for inner in (nest.values() if isinstance(nest, dict) else nest)]
    return True
