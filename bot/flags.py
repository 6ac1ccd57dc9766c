"""The flags of debates and standups. Every way in reads these tables, and so does `moot.yml`.

A new switch takes a row, and code that asks for `spec.flag(NAME)`. `moot --help` imports this: keep it light.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

MIN_PANELISTS, MAX_PANELISTS = 2, 8
MAX_ROUNDS = 10
MAX_WAIT = 30 * 24 * 3600

ListKind = Literal["panel", "options", "people", "transitions"]
Kind = Literal["switch", "yes_or_no", "number", "time", "choice", "pattern", "persona", "person", ListKind]
"""What a flag holds, which says how each way in takes it. A switch alone means yes."""


class Flag(NamedTuple):
    """One setting of a debate."""

    name: str
    kind: Kind
    help: str
    example: str = ""
    """A value, as typed in Slack."""
    api: str = ""
    """What HTTP and MCP publish, where that is not `help`."""
    label: str = ""
    hint: str = ""
    """With `label`, what a form calls it and says under it."""
    menu: Mapping[str, str] = {}
    """What a form offers, with a label for each value."""
    limits: tuple[float, float] = (0, 0)
    """The least and most of a number, or of a time in seconds."""
    patterns: tuple[str, ...] = ()
    """Those that it tunes. With none, it holds for any debate."""
    needs_channel: bool = False
    not_in: tuple[Literal["slack_form", "eval"], ...] = ()
    not_in_standups: str = ""
    """Why a standup refuses it."""

    @property
    def field(self) -> str:
        return self.name.replace("-", "_")

    @property
    def title(self) -> str:
        return self.label or self.name.replace("-", " ").capitalize()

    @property
    def choices(self) -> Mapping[str, str]:
        return self.menu or ({"no": "No", "yes": "Yes"} if self.kind == "switch" else {})

    def applies_to(self, pattern: str) -> bool:
        return not self.patterns or pattern in self.patterns


_ONE_AT_A_TIME = ("manager", "random", "manual", "swarm", "function")
_ROWS = (
    Flag(
        "panelists",
        "panel",
        f"{MIN_PANELISTS} to {MAX_PANELISTS} personas; `'legal=cares about GDPR'` is a one-off.",
        "finance,security",
        api=f"{MIN_PANELISTS} to {MAX_PANELISTS} persona ids, or one-off personas.",
    ),
    Flag("judge", "persona", "The persona that rules.", "NAME", hint="A persona, or a one-off."),
    Flag(
        "rounds",
        "number",
        f"1 to {MAX_ROUNDS}; 2 by default.",
        "3",
        api=f"1 to {MAX_ROUNDS}.",
        menu={str(n): f"{n} round{'s' * (n > 1)}" for n in range(1, MAX_ROUNDS + 1)},
        limits=(1, MAX_ROUNDS),
    ),
    Flag(
        "pattern",
        "pattern",
        "Who speaks when; panel by default.",
        "NAME",
        api="Who speaks when: {patterns}.",
        label="How they talk",
        menu={
            "panel": "Panel: everyone speaks at once, round by round",
            "manager": "Chaired: a manager calls on whoever is needed",
            "review": "Review: one proposes, one checks, until it is approved",
        },
    ),
    Flag(
        "options",
        "options",
        "What there is to choose from.",
        "ship,hold",
        api="What there is to choose from. By default yes, no and conditional.",
        hint="Left empty, they are yes, no and conditional, or what the panel comes up with.",
        not_in=("eval",),
    ),
    Flag(
        "round-timeout",
        "time",
        "How long a panelist has; 180s by default.",
        "180s",
        api="For each turn. Seconds, or a time such as `10m`.",
        label="Timeout for a turn",
        limits=(0.001, 3600),
        not_in=("slack_form",),
    ),
    Flag(
        "wait",
        "time",
        "Keep the Slack thread open for replies and votes.",
        "10m",
        api="How long the thread stays open for people; needs `channel`. Seconds, or a time such as `10m`.",
        label="Wait for people",
        hint="For replies and votes, or for those who are asked.",
        limits=(0, MAX_WAIT),
        needs_channel=True,
    ),
    Flag(
        "decider",
        "person",
        "The Slack member who decides, or `anyone`; the judge advises.",
        "@person",
        api="The id of the Slack member who decides, or `anyone`; needs `channel`.",
        hint="Only this person decides, and the judge only advises.",
        needs_channel=True,
    ),
    Flag(
        "quiet",
        "switch",
        "Show only the verdict, and not the turns.",
        api="In Slack, post only the verdict. The run still has its turns.",
        label="Post in Slack",
        menu={"no": "Every turn", "yes": "Only the verdict"},
        not_in=("eval",),
    ),
    Flag(
        "vote",
        "choice",
        "How people vote in Slack: `single`, `multiple` or `ranked`.",
        "ranked",
        label="People vote",
        menu={
            "single": "For one option",
            "multiple": "For any that they like",
            "ranked": "By ranking the options",
        },
        not_in=("eval",),
    ),
    Flag(
        "ask",
        "people",
        "Slack members or user groups to ask in private first.",
        "@sam @team",
        api="Ids of Slack members or user groups to ask in private first; needs `channel`.",
        label="Ask in private first",
        hint="Nobody sees an answer until all are in.",
        needs_channel=True,
        not_in_standups="A standup asks its `--participants`. To ask them in private, add `--dm`.",
    ),
    Flag(
        "anonymous",
        "switch",
        "Tie no name to an answer or a vote.",
        api="Tie no name to an answer or a vote; needs `channel`.",
        label="Answers and votes",
        menu={"no": "Show people’s names", "yes": "Are anonymous"},
        needs_channel=True,
        not_in_standups="A standup's updates carry their authors' names. Leave `--anonymous` out.",
    ),
    Flag(
        "search",
        "switch",
        "Also look in this channel's last 30 days.",
        api="Also look in the channel's last 30 days; needs `channel`, and is not for a scoped token.",
        label="Search this channel",
        hint="Messages of the last 30 days that bear on the question go to the model.",
        needs_channel=True,
        not_in_standups="A standup weighs its participants' updates. Leave `--search` out.",
    ),
    Flag(
        "max-turns",
        "number",
        "A cap on turns, in place of rounds; for pair, on exchanges.",
        api="Ends the talk after so many turns.",
        limits=(1, 100),
        patterns=(*_ONE_AT_A_TIME, "pair", "round_robin"),
    ),
    Flag(
        "lookahead",
        "number",
        "How many speakers the manager picks at once.",
        limits=(1, MAX_PANELISTS),
        patterns=("manager", "swarm"),
    ),
    Flag(
        "transitions",
        "transitions",
        "Who may follow whom, such as `proposer:critic`.",
        patterns=_ONE_AT_A_TIME,
    ),
    Flag(
        "repeat", "yes_or_no", "Whether one may speak twice running: `yes` or `no`.", patterns=_ONE_AT_A_TIME
    ),
    Flag("seed", "number", "Makes a random order repeatable.", limits=(0, 2**32), patterns=("random",)),
    Flag(
        "after-work",
        "choice",
        "In a swarm, with no handoff: next, terminate, stay, person or manager.",
        api="What follows a swarm's turn that hands off to nobody.",
        menu={rule: rule.capitalize() for rule in ("next", "terminate", "stay", "person", "manager")},
        patterns=("swarm",),
    ),
)
FLAGS = {flag.name: flag for flag in _ROWS}
TUNING = tuple(flag.name for flag in _ROWS if flag.patterns)
IN_SLACK_FORM = tuple(flag for flag in _ROWS if not flag.patterns and "slack_form" not in flag.not_in)
NOT_IN_EVAL = tuple(flag.name for flag in _ROWS if flag.needs_channel or "eval" in flag.not_in)
NOT_IN_STANDUPS = tuple(flag.name for flag in _ROWS if flag.not_in_standups)


class StandupFlag(NamedTuple):
    """One setting that only a standup has, beside the name, time and zone that it cannot do without."""

    name: str
    help: str
    is_switch: bool = False
    metavar: str | None = None
    """What `--help` calls its value."""
    api: str | None = ""
    """What HTTP publishes, where that is not `help`. With None, it publishes nothing."""

    @property
    def field(self) -> str:
        return self.name.replace("-", "_")


_STANDUP_ROWS = (
    StandupFlag("question", "What the panel decides."),
    StandupFlag(
        "collect",
        "How long to wait for updates; 30m, or 0.",
        metavar="TIME",
        api="How long to wait for updates, such as `30m`.",
    ),
    StandupFlag("prompts", "What everyone is asked.", metavar="A|B", api=None),
    StandupFlag("participants", "Slack member or user group ids.", metavar="IDS", api=None),
    StandupFlag(
        "holidays",
        "Skip public holidays, such as DE-BE's.",
        metavar="CODE",
        api="Whose public holidays to skip, such as `DE-BE`.",
    ),
    StandupFlag("skip", "Dates or ranges to skip.", metavar="DAYS", api=None),
    StandupFlag(
        "show-debate", "Post the panel's turns.", is_switch=True, api="Post the panel's turns in the thread."
    ),
    StandupFlag("decide-anyway", "Decide even if nobody replies.", is_switch=True),
    StandupFlag("digest-only", "Post the updates, with no debate.", is_switch=True),
    StandupFlag(
        "dm", "Ask each by direct message.", is_switch=True, api="Ask each participant by direct message."
    ),
    StandupFlag(
        "local",
        "Ask each at that time in their own zone.",
        is_switch=True,
        api="Ask each by direct message, at that time in their own zone.",
    ),
)
STANDUP_FLAGS = {flag.name: flag for flag in _STANDUP_ROWS}
STANDUP_SWITCHES = tuple(flag.name for flag in _STANDUP_ROWS if flag.is_switch)
STANDUP_VALUES = ("name", "when", "tz", *(flag.name for flag in _STANDUP_ROWS if not flag.is_switch))
