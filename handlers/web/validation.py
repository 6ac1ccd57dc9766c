"""Validate input against a model, with an error that names the field."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from bot.errors import BadField
from bot.text.typos import nearest

M = TypeVar("M", bound=BaseModel)


def checked(model: type[M], given: Any) -> M:
    """Validate `given`, or raise `BadField` for its first fault."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        found = error.errors(include_url=False, include_input=False)
    # A misspelt name explains a missing one.
    first = next((one for one in found if one["type"] == "extra_forbidden"), found[0])
    field = str(first["loc"][0])[:60] if first["loc"] else "body"
    if first["type"] == "extra_forbidden" and len(first["loc"]) == 1:
        known, guess = ", ".join(model.model_fields), nearest(field, model.model_fields)
        message = f"There is no field called `{field}`.{guess} There are {known}."
    elif first["type"] == "missing" and len(first["loc"]) == 1:
        message = f"`{field}` is required."
    else:
        # A field of several types gives a reason for each.
        reasons = dict.fromkeys(
            f"`{one['loc'][-1]}` is required" if one["type"] == "missing" else one["msg"]
            for one in found
            if one["loc"][:1] == first["loc"][:1]
        )
        message = f"`{field}` is not valid. {'. Or: '.join(list(reasons)[:3])}."
    raise BadField(field, message)
