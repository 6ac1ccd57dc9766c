"""The stored description of a run: its question, panel and settings, and where it came from."""

from typing import Annotated, Any, Final, Literal

from pydantic import Field, JsonValue

from bot.discussion.persona import Persona, models_of
from bot.discussion.stored import Holds, Kept, Original, Prose, Reason, Stored
from bot.discussion.verdicts.result_schema import ResultSchema
from bot.flags import FLAGS

ANYONE = "anyone"
CONDITIONAL = "conditional"
NO_CONSENSUS = "no_consensus"
USUAL_OPTIONS = ("yes", "no", CONDITIONAL)

MAX_TOPIC = 4000
MAX_OPTIONS = 20
MAX_OPTION = 60
MAX_PEOPLE = 100
MIN_ANONYMOUS = 3

# What a speaker may hand off to, and a person answer, besides a panelist. No persona's id has a comma.
END, PERSON = ",end", ",person"
SKIP, REPLIED = "skip", "replied"
APPROVE: Final = "approve"
DENY = "deny"

VoteMethod = Literal["single", "multiple", "ranked"]
AfterWork = Literal["next", "terminate", "stay", "person", "manager"]


class Rules(Stored):
    """The settings that tune a pattern. None leaves the choice to the pattern."""

    max_turns: int | None = None
    lookahead: int | None = None
    transitions: dict[str, tuple[Kept, ...]] = {}  # noqa: RUF012
    """Who may follow whom. Anyone may follow a speaker that is not listed."""
    repeat: bool | None = None
    seed: int | None = None
    after_work: AfterWork = "next"
    """What follows a swarm's turn that hands off to nobody."""
    variables: Annotated[dict[str, JsonValue], Holds.DATA] = {}  # noqa: RUF012
    """A swarm's shared context at the start."""
    function: Kept | None = None
    """The name of the function that picks speakers."""
    chat: bool = False
    """Plain talk: no ballots, no limit of 80 words, no verdict."""
    reflect: bool = False
    """A chat ends with the judge's summary of it."""


class Recap(Stored):
    """The decision of the standup before this one."""

    decision: Kept
    why: Reason
    by: Kept | None
    link: Kept | None
    steps: tuple[tuple[Prose, Kept | None], ...]
    """Those still open, each with its owner's name."""


class Standup(Stored):
    """The settings of a run that collects people's updates first."""

    name: Kept
    prompts: tuple[Kept, ...]
    participants: tuple[Kept, ...]
    """Ids of people and of user groups."""
    collect: float
    show_debate: bool
    decide_anyway: bool
    digest_only: bool = False
    dm: bool = False
    local_time: Kept | None = None
    """The date and time, in no zone, at which each participant is asked in their own."""
    last: Recap | None = None


class LoopQuestion(Stored):
    """The settings of a run that answers a loop's question."""

    demand: ResultSchema
    window: float
    """Seconds from when the question is posted. Nothing extends it."""
    judge: Literal["rules", "advises", "alone"] = "rules"
    """With `alone`, no result counts but the judge's."""


class Spec(Stored):
    """A discussion with every default filled in, so that a later change of settings leaves it alone."""

    topic: Original
    panelists: tuple[Persona, ...]
    judge: Persona
    pattern: Kept = "panel"
    rounds: int = 2
    options: tuple[Kept, ...] = ()
    round_timeout: float = 180
    wait: float = 0
    decider: Kept | None = None
    """A Slack user or bot id, or ANYONE."""
    quiet: bool = False
    vote: VoteMethod = "single"
    ask: tuple[Kept, ...] = ()
    """Ids of the people and user groups who are asked in private first."""
    anonymous: bool = False
    max_tokens: int = 200_000
    max_usd: float = 2.0
    approvers: tuple[Kept, ...] = ()
    """Who may approve a tool, in place of those who may decide."""
    rules: Rules = Rules()
    standup: Standup | None = None
    loop: Kept | None = None
    """The name of the loop that it is a step of."""
    asking: LoopQuestion | None = None
    task: Literal["act", "check"] | None = None
    """A loop has the one panelist do what the topic says, or apply it as a gate's rubric."""
    is_record: bool = False
    """People have decided already, and no panel speaks."""
    switches: tuple[Kept, ...] = Field((), exclude_if=lambda names: not names)
    """The names of the switches that are on, of those that have no field above."""

    def flag(self, name: str) -> Any:
        """Return the value of a flag in `bot.flags`."""
        flag = FLAGS[name]
        return getattr(self.rules if flag.patterns else self, flag.field, name in self.switches)

    @property
    def kind(self) -> str:
        """The key of its rules in `kinds.KINDS`. It is derived, and not stored."""
        if self.is_record:
            return "record"
        if self.asking:
            return "loop_question"
        if self.task:
            return "loop_task"
        if self.standup:
            return "digest" if self.standup.digest_only else "standup"
        return "chat" if self.rules.chat else "debate"

    @property
    def models(self) -> list[tuple[str | None, str | None]]:
        return models_of((*self.panelists, self.judge))

    @property
    def named_decider(self) -> str | None:
        return None if self.decider == ANYONE else self.decider

    @property
    def deciding_user(self) -> str | None:
        """The named decider, unless that is a bot's id, which has no profile and takes no messages."""
        decider = self.named_decider
        return None if decider and decider.startswith("B") else decider


class Person(Stored):
    """Whoever sent a message or pressed a button, as Slack identified them."""

    id: Kept
    name: Kept
    kind: Literal["person", "bot"] = "person"
    bot_id: Kept | None = None
    admin: bool = False
    guest: bool = False
    outsider: bool = False
    """From another organisation."""
    zone: Kept | None = None
    deactivated: bool = False

    @property
    def through_app(self) -> bool:
        """An app sent it. Even in a member's name it may be a program's, so it has no person's authority."""
        return self.kind == "bot" or bool(self.bot_id)


ANONYMOUS = Person(id="anonymous", name="Someone")


class Origin(Stored):
    """The starter, channel and thread of a run, and the runs that it follows or is part of."""

    starter: Kept | None = None
    token: Kept | None = None
    """The name of the scoped token that started it."""
    channel: Kept | None = None
    """As it was given: an id or a name."""
    served: bool = False
    """It belongs to whichever server is running, as every run with a channel does."""
    thread_ts: Kept | None = None
    """Set when the thread was there before the run."""
    since: Kept | None = None
    """In such a thread, the ts up to which messages are only evidence."""
    follows: Kept | None = None
    parent: Kept | None = None
    depth: int = 0
    """How many runs it is inside."""
    thread: Kept | None = None
    """The first run in this thread, when that is another."""
    card: Kept | None = None
    """In a follow-up, the run whose card it carries on."""
    overheard: bool = False
    """Begun by talk after a verdict, and unlisted unless that talk earns another round."""
    closed: bool = False
    """Overheard talk can earn only an offer to reopen: the decision is made, or follow-ups are used up."""


class Place(Stored):
    """A channel that the bot can post to and hear."""

    team: Kept
    channel: Kept
    name: Kept = ""
    shared: bool = False
    public: bool = False
    url: Kept = ""
    """The workspace's address, for links."""

    def link(self, ts: str) -> str:
        return f"{self.url.rstrip('/')}/archives/{self.channel}/p{ts.replace('.', '')}"


class Precedent(Stored):
    """An earlier decision that a person made or accepted."""

    run: Kept
    topic: Original
    decision: Kept
    why: Reason
    date: Kept
    """In UTC, as models are told it."""
    link: Kept | None = None
    at: Kept | None = None
    """The moment, from which people are shown their own day."""
    doubt: Prose = ""
    """Says so, and why, if it was in doubt when it was recalled."""
