"""Derives from one typed model both the JSON Schema that a model is sent and the checks on its answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any, Generic, Literal, Self, TypeVar, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    OnErrorOmit,
    ValidationError,
    ValidationInfo,
    create_model,
    model_validator,
)

from bot.agents.answer import json_object
from bot.models.schemas import Schema, object_of
from bot.text.limit import Limit, Sentences


class Output(BaseModel, frozen=True, defer_build=True):
    """A model's answer, with its fields in the order in which the model writes them.

    A field with a wrong value takes its default. If it has none, the whole answer is refused.
    """

    _wrong: dict[str, object]

    @model_validator(mode="wrap")
    @classmethod
    def _without_wrong_fields(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        try:
            output, wrong = validate(given), {}
        except ValidationError as error:
            names = {fault["loc"][0] for fault in error.errors() if fault["loc"]}
            if not names:
                raise
            output = validate({name: value for name, value in given.items() if name not in names})
            wrong = {name: value for name, value in given.items() if name in names}
        output._wrong = wrong
        return output

    @property
    def wrong(self) -> Mapping[str, object]:
        """What the model wrote in the fields that took their default instead."""
        return self._wrong


def _offered(given: object, info: ValidationInfo) -> object:
    if not info.context or given not in info.context[info.field_name]:
        raise ValueError("it was not on offer")
    return given


def or_bare(name: str) -> BeforeValidator:
    """Take a bare value in an object's place for that object's field `name`."""
    return BeforeValidator(lambda given: given if isinstance(given, dict) else {name: given})


T = TypeVar("T")
OutputT = TypeVar("OutputT", bound=Output)

Choice = Annotated[str, BeforeValidator(_offered)]
"""Exactly one of the values on offer."""
Loose = Annotated[str, BeforeValidator(lambda given: str(given))]
"""Any value, as text: a weak model writes 2 for "2"."""
Many = tuple[OnErrorOmit[T], ...]
"""A list, less its wrong items."""
Offers = Mapping[str, Sequence[str] | bool]


@dataclass(frozen=True)
class Form(Generic[OutputT]):
    """An output as one call asks for it."""

    name: str
    output: type[OutputT]
    offers: Offers = field(default_factory=dict)
    """By field, the values to choose from. With none, or False, the field is neither asked for nor read."""
    items: int | None = None
    """The limit on a list that declares none."""
    limits: Mapping[str, Limit] = field(default_factory=dict)
    """By field, in place of the limit that it declares."""

    @property
    def schema(self) -> Schema:
        return self._schema(self.output, "", ())

    def read(self, text: str) -> OutputT | None:
        """Return the answer in a text, or None. Broken JSON is never mended."""
        found = json_object(text)
        try:
            return self.check(found) if found else None
        except ValidationError:
            return None

    def check(self, found: Mapping[str, object]) -> OutputT:
        """Return the answer in a JSON object. Raises ValidationError if a field with no default is wrong."""
        wanted = {name: value for name, value in found.items() if self.offers.get(name, True)}
        return self.output.model_validate(wanted, context=self.offers)

    def _schema(self, kind: Any, name: str, notes: Sequence[object]) -> Schema:
        """Pydantic's own schemas have titles, references and optional fields, which strict servers refuse."""
        if get_origin(kind) is Annotated:
            return self._schema(get_args(kind)[0], name, [*notes, *get_args(kind)[1:]])
        limit = self.limits.get(name) or next((note for note in notes if isinstance(note, Limit)), Limit())
        if get_origin(kind) is tuple:
            array = {"type": "array", "items": self._schema(get_args(kind)[0], name, [limit])}
            most = limit.items or self.items
            return array if most is None else array | {"maxItems": most}
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            fields = {one.alias or key: one for key, one in kind.model_fields.items()}
            wanted = {key: one for key, one in fields.items() if self.offers.get(key, True)}
            return object_of({key: self._schema(f.annotation, key, f.metadata) for key, f in wanted.items()})
        values = get_args(kind) if get_origin(kind) is Literal else self.offers.get(name)
        if isinstance(values, Sequence):
            return {"type": "string", "enum": list(values)}
        if limit.width:
            return {"type": "string", "maxLength": limit.width + isinstance(limit, Sentences)}
        return {"type": "boolean" if kind is bool else "string"}


def labels(name: str, offers: Offers) -> Form[Output]:
    """Return a form whose fields only the call knows, such as one for each sentence. Read it as a dict."""
    return Form(name, _labels(*offers), offers)


@lru_cache
def _labels(*names: str) -> type[Output]:
    fields: dict[str, Any] = dict.fromkeys(names, (Loose, ""))
    return create_model("Labels", __base__=Output, **fields)
