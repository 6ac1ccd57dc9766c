"""The request that starts a debate, shared by HTTP, the dashboard's form and MCP."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from bot.debates.starts import Request
from bot.discussion.patterns import PATTERNS
from bot.discussion.request import FLAGS, new_persona
from bot.discussion.spec import MAX_OPTIONS, MAX_PANELISTS, MAX_ROUNDS, MAX_TOPIC, MIN_PANELISTS
from bot.errors import BadField, Refusal
from bot.text.flags import join_list


class StrictModel(BaseModel):
    """Input that allows no unknown field and no coercion."""

    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class OneOff(StrictModel):
    """A persona for this debate only."""

    name: str
    lens: str = Field(description="What it looks at in a question.")


_Words = Annotated[list[str], Field(max_length=MAX_OPTIONS), Field(fail_fast=True)]
_Panel = Annotated[list[str | OneOff], Field(max_length=MAX_PANELISTS), Field(fail_fast=True)]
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
    context: str | None = Field(None, description="Background for the panel, which cannot see anything else.")
    channel: str | None = Field(
        None, max_length=100, description="A Slack channel's name or id, to debate there with the team."
    )

    def request(self, *, served: bool, key: str | None = None) -> Request:
        channel = (self.channel or "").strip() or None
        return Request(self.topic, self.flags(), self.context or "", channel=channel, key=key, served=served)
