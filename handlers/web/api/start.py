"""The request that starts a debate, shared by HTTP, the dashboard's form and MCP."""

from base64 import b64decode
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from bot.debates.starts import Request
from bot.discussion.facts.sources import MAX_IN_MESSAGE
from bot.discussion.patterns import PATTERNS
from bot.discussion.request import FLAGS, new_persona
from bot.discussion.spec import MAX_OPTIONS, MAX_PANELISTS, MAX_PEOPLE, MAX_ROUNDS, MAX_TOPIC, MIN_PANELISTS
from bot.errors import BadField, Refusal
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
_TIME = "Seconds, or a time such as `10m`."

# Every flag of `/debate` is a field, and takes its text as typed there. These have a JSON form as well.
_TYPED: dict[str, tuple[Any, str]] = {
    "panelists": (_Panel | str, f"{MIN_PANELISTS} to {MAX_PANELISTS} persona ids, or one-off personas."),
    "judge": (str | OneOff, "The persona that rules."),
    "rounds": (int | str, f"1 to {MAX_ROUNDS}."),
    "pattern": (str, f"Who speaks when: {', '.join(PATTERNS)}."),
    "options": (_Words | str, "What there is to choose from. By default yes, no and conditional."),
    "round-timeout": (float | str, f"For each turn. {_TIME}"),
    "wait": (float | str, f"How long the thread stays open for people; needs `channel`. {_TIME}"),
    "decider": (str, "The id of the Slack member who decides, or `anyone`; needs `channel`."),
    "quiet": (bool | str, "In Slack, post only the verdict. The run still has its turns."),
    "vote": (str, "How people vote in Slack: `single`, `multiple` or `ranked`."),
    "ask": (_People | str, "Ids of Slack members or user groups to ask in private first; needs `channel`."),
    "anonymous": (bool | str, "Tie no name to an answer or a vote; needs `channel`."),
    "max-turns": (int | str, "Ends the talk after so many turns."),
    "lookahead": (int | str, "How many speakers the manager picks at once."),
    "transitions": (_Words | str, "Who may follow whom, such as `proposer:critic`."),
    "repeat": (bool | str, "Whether one may speak twice running: `yes` or `no`."),
    "seed": (int | str, "Makes a random order repeatable."),
    "after-work": (str, "What follows a swarm's turn that hands off to nobody."),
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


def _field(flag: str) -> Any:
    kind, about = _TYPED.get(flag, (str | bool | float | _Words, f"As `--{flag}` of `/debate`."))
    return kind | None, Field(None, description=about)


if TYPE_CHECKING:
    _Flags = StrictModel
else:
    _Flags = create_model("Flags", __base__=StrictModel, **{field_of(flag): _field(flag) for flag in FLAGS})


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
