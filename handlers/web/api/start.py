"""The request that starts a debate, shared by HTTP, the dashboard's form and MCP."""

from base64 import b64decode
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from bot.debates.starts import Request
from bot.discussion.facts.sources import MAX_IN_MESSAGE
from bot.discussion.patterns import PATTERNS
from bot.discussion.request import new_persona
from bot.discussion.spec import MAX_OPTIONS, MAX_PEOPLE, MAX_TOPIC
from bot.errors import BadField, Refusal
from bot.flags import FLAGS, MAX_PANELISTS, Flag, Kind
from bot.sources.document import MAX_BYTES, Download
from bot.sources.given import Attachment, is_address
from bot.text.flags import join_list


class StrictModel(BaseModel):
    """Input that allows no unknown field and no coercion."""

    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class OneOff(StrictModel):
    """A persona for this debate only."""

    name: str
    lens: str = Field(description="What it looks at in a question.")


class File(StrictModel):
    """A file for the panel to read, as `text` or as `base64`."""

    name: str = Field(max_length=255, description="With its ending, such as `quote.pdf`.")
    text: str | None = None
    base64: str | None = None

    def download(self) -> Download:
        try:
            if (self.text is None) == (self.base64 is None):
                raise ValueError
            data = (
                b64decode("".join(self.base64.split()), validate=True)
                if self.base64
                else (self.text or "").encode()
            )
        except ValueError:
            raise BadField(
                "attach", "A file takes either `text` or `base64`, which must be well formed."
            ) from None
        if len(data) > MAX_BYTES:
            raise BadField("attach", "A file is over 20 MB, which is the limit. Give the part that matters.")
        return Download(data, self.name or "a file")


_Words = Annotated[list[str], Field(max_length=MAX_OPTIONS), Field(fail_fast=True)]
_Panel = Annotated[list[str | OneOff], Field(max_length=MAX_PANELISTS), Field(fail_fast=True)]
_People = Annotated[list[str], Field(max_length=MAX_PEOPLE), Field(fail_fast=True)]

# Every flag of `/debate` is a field, and takes its text as typed there. These kinds have a JSON form as well.
_TYPES: dict[Kind, Any] = {
    "switch": bool | str,
    "yes_or_no": bool | str,
    "number": int | str,
    "time": float | str,
    "persona": str | OneOff,
    "panel": _Panel | str,
    "options": _Words | str,
    "people": _People | str,
    "transitions": _Words | str,
}


def field_of(flag: str) -> str:
    return flag.replace("-", "_")


def _typed(value: object) -> str:
    match value:
        case list():
            return join_list(map(_typed, value))
        case OneOff():
            persona = new_persona(value.name, value.lens)
            return f"{persona.name}={persona.lens}"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.3f}".removesuffix(".000")
    return str(value)


def _field(flag: Flag) -> Any:
    about = flag.api.format(patterns=", ".join(PATTERNS)) or flag.help
    return _TYPES.get(flag.kind, str) | None, Field(None, description=about)


if TYPE_CHECKING:
    _Flags = StrictModel
else:
    _Flags = create_model(
        "Flags", __base__=StrictModel, **{flag.field: _field(flag) for flag in FLAGS.values()}
    )


class Flagged(_Flags):
    """Input with a field for each flag of `/debate`."""

    def flags(self, names: Iterable[str] = FLAGS) -> dict[str, str]:
        """Return the flags that were given, as they would be typed."""
        flags = {}
        for flag in names:
            if (value := getattr(self, field_of(flag))) is not None:
                try:
                    flags[flag] = _typed(value)
                except Refusal as refusal:
                    raise BadField(flag, str(refusal)) from None
        return flags


class Start(Flagged):
    """A request to start a debate."""

    topic: str = Field(description=f"The question, in at most {MAX_TOPIC:,} characters.")
    context: str | None = Field(None, description="Background for the panel. Links in it are not opened.")
    attach: Annotated[list[str | File], Field(max_length=MAX_IN_MESSAGE), Field(fail_fast=True)] | None = (
        Field(None, description="Sources to read: web addresses, or files.")
    )
    channel: str | None = Field(
        None, max_length=100, description="A Slack channel's name or id, to debate there with the team."
    )

    def request(self, *, served: bool, key: str | None = None) -> Request:
        channel = (self.channel or "").strip() or None
        attach = tuple(
            one.download() if isinstance(one, File) else self.locate(one) for one in self.attach or ()
        )
        return Request(
            self.topic,
            self.flags(),
            self.context or "",
            channel=channel,
            key=key,
            served=served,
            attach=attach,
        )

    def locate(self, given: str) -> Attachment:
        """A caller over HTTP may name no file of the server's."""
        if not is_address(given):
            raise BadField("attach", 'Give a web address, or a file as {"name": …, "base64": …}.')
        return given.strip()
