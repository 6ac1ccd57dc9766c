"""Checks a topic and flags, as typed anywhere, and builds a `Spec` from them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, assert_never

from bot.discussion.patterns import PATTERNS
from bot.discussion.persona import Persona
from bot.discussion.rules import read_transitions, rules_for
from bot.discussion.spec import ANYONE, MAX_OPTION, MAX_OPTIONS, MAX_PEOPLE, MAX_TOPIC, MIN_ANONYMOUS, Spec
from bot.errors import BadField, Refusal, refusal_as
from bot.flags import FLAGS, MAX_PANELISTS, MIN_PANELISTS, Flag
from bot.text.durations import parse_duration, spoken
from bot.text.flags import split_list, unquote
from bot.text.keyboard import COMMAS, without_invisible
from bot.text.masking import mask
from bot.text.typos import nearest

DEFAULT_PANEL = "strategist,operator,skeptic"
REVIEW_PANEL = "proposer,critic"
MANAGER = {"id": "manager", "name": "Manager"}
"""With no judge named, the manager rules, as the usual judge would."""
MAX_NAME = 40
MAX_LENS = 1000
MAX_LIST = 20_000

_SLACK_ID = re.compile(r"<@([UWB][A-Z0-9]+)(?:\|[^>]*)?>|@?([UWB][A-Z0-9]{2,})")
_MEMBER = re.compile(r"<(?:@|!subteam\^)([UWS][A-Z0-9]+)(?:\|[^>]*)?>|@?([UWS][A-Z0-9]{2,})")
_BETWEEN_MEMBERS = re.compile(rf"(?:<[^<>]*>|[^\s{COMMAS};&<])+")


def build_spec(topic: str, flags: Mapping[str, str], personas: Mapping[str, Persona]) -> Spec:
    """Return the spec for a topic and its flags, or raise a `BadField` that names the fix."""
    pattern = read_flag("pattern", flags.get("pattern", "panel"), personas)
    usual = {"panelists": REVIEW_PANEL if pattern == "review" else DEFAULT_PANEL, "judge": "judge"}
    values = {name: read_flag(name, value, personas) for name, value in {**usual, **flags}.items()}
    used = [FLAGS[name] for name in values if FLAGS[name].applies_to(pattern)]
    fields = {flag.field: values[flag.name] for flag in used}
    if pattern == "manager" and "judge" not in flags:
        fields["judge"] = fields["judge"].model_copy(update=MANAGER)
    fields["panelists"] = seated(pattern, fields["panelists"])
    on = [flag for flag in used if flag.kind == "switch" and values[flag.name]]
    fields["switches"] = sorted(flag.name for flag in on if flag.field not in Spec.model_fields)
    spec = Spec(topic=check_topic(topic), rules=rules_for(fields, fields["panelists"]), **fields)
    if spec.judge.hooks or spec.judge.replies:
        raise BadField(
            "judge",
            f"{spec.judge.name} has hooks or reply functions, which a judge does not run. Name another.",
        )
    if any(panelist.id == spec.judge.id for panelist in spec.panelists):
        raise BadField(
            "panelists",
            f"{spec.judge.name} can't both argue and judge. "
            "Take it off the panel, or name another judge with `--judge`.",
        )
    if spec.anonymous and spec.ask and not any(member.startswith("S") for member in spec.ask):
        check_crowd(len(spec.ask))
    return spec


def check_crowd(people: int) -> None:
    """Refuse to promise anonymity among too few."""
    if people < MIN_ANONYMOUS:
        raise BadField(
            "anonymous",
            f"`--anonymous` needs at least {MIN_ANONYMOUS} people, and this has {people}: each could tell "
            "what the other said. Bring in more people, or leave it out.",
        )


def seated(pattern: str, panel: Sequence[Persona]) -> tuple[Persona, ...]:
    """Put the panel in its pattern's order.

    In a review the proposer sits first and the critic last. Unless so named, they are the first two.
    """
    if pattern != "review":
        return tuple(panel[:2] if pattern == "pair" else panel)
    rest = sorted(panel, key=lambda persona: {"proposer": 0, "critic": 2}.get(persona.id, 1))
    critic = rest.pop(-1 if rest[-1].id == "critic" else 1)
    return (*rest, critic)


def check_topic(topic: str) -> str:
    """Return the topic trimmed and masked, or refuse it."""
    topic = topic.strip()
    if len(topic) > MAX_TOPIC:
        raise BadField(
            "topic",
            f"The topic has {len(topic):,} characters, and the limit is {MAX_TOPIC:,}. "
            "Ask the question briefly, and give the details as a reply or a file.",
        )
    if not any(char.isprintable() and not char.isspace() for char in topic):
        raise BadField(
            "topic", "There is no topic. Ask a question, such as `Should we move to Postgres this quarter?`"
        )
    return mask(topic)


def new_persona(name: str, lens: str) -> Persona:
    name, lens = " ".join(name.split()), lens.strip()
    if not name or not lens:
        raise Refusal("A persona needs a name and a lens, such as `'legal=cares about GDPR'`.")
    if len(name) > MAX_NAME or re.search(r"[,=<>@`]", name):
        raise Refusal(f"A persona's name has at most {MAX_NAME} characters, and none of `, = < > @`.")
    if len(lens) > MAX_LENS:
        raise Refusal(f"The lens of {name} has {len(lens):,} characters. Shorten it to {MAX_LENS:,}.")
    return Persona(id=name.lower(), name=name[0].upper() + name[1:], lens=mask(lens))


def find_persona(text: str, personas: Mapping[str, Persona]) -> Persona:
    """A known persona by id or name, or a one-off written as `name=lens`."""
    name, equals, lens = text.partition("=")
    if equals:
        return new_persona(name, unquote(lens.strip()))
    wanted = name.strip().lstrip("@").lower()
    found = personas.get(wanted) or next((p for p in personas.values() if p.name.lower() == wanted), None)
    if found is None:
        raise Refusal(
            f"There is no persona called `{name[:MAX_NAME]}`.{nearest(wanted, personas)} "
            f"The personas are {', '.join(sorted(personas))}. "
            "For a new one, write `'legal=cares about GDPR'`."
        )
    return found


def slack_id(text: str) -> str | None:
    match = _SLACK_ID.fullmatch(text.strip())
    return (match[1] or match[2]) if match else None


def member_ids(flag: str, value: str) -> tuple[str, ...]:
    """Return the ids of the people and user groups in a list of mentions or ids."""
    ids: dict[str, None] = {}
    for word in _BETWEEN_MEMBERS.findall(unquote(value).replace("><", "> <")):
        if found := _MEMBER.fullmatch(word):
            ids[found[1] or found[2]] = None
        elif word.lower() != "and":
            raise Refusal(
                f"I can't tell who `{word[:MAX_NAME]}` is. Give `--{flag}` people or groups "
                "picked from Slack's list, or ids such as `U012AB3CD`."
            )
    if len(ids) > MAX_PEOPLE:
        raise Refusal(f"`--{flag}` takes up to {MAX_PEOPLE} people and groups, not {len(ids)}.")
    return tuple(ids)


def read_flag(name: str, value: str, personas: Mapping[str, Persona]) -> Any:
    """Return what a flag's text stands for, or refuse what is wrong whatever the topic."""
    with refusal_as(partial(BadField, name)):
        if name not in FLAGS:
            raise Refusal(f"There is no setting called `{name[:MAX_NAME]}`.{nearest(name, FLAGS)}")
        return _read(FLAGS[name], without_invisible(value), personas)


def _read(flag: Flag, value: str, personas: Mapping[str, Persona]) -> object:
    match flag.kind:
        case "switch":
            return yes_or_no(flag.name, value or "yes")
        case "yes_or_no":
            return yes_or_no(flag.name, value)
        case "number":
            return _whole_number(flag.name, unquote(value), *flag.limits)
        case "time":
            return duration_flag(flag.name, value, *flag.limits)
        case "choice":
            return _choice(flag, unquote(value))
        case "pattern":
            return _pattern(unquote(value))
        case "persona":
            return find_persona(unquote(value), personas)
        case "person":
            return _decider(unquote(value))
        case "panel":
            return _panel(value, personas)
        case "options":
            return check_options(split_list(_list(value)))
        case "people":
            return member_ids(flag.name, value)
        case "transitions":
            return read_transitions(unquote(value).lower())
    assert_never(flag.kind)


def yes_or_no(flag: str, value: str) -> bool:
    word = unquote(value).lower()
    if word not in ("yes", "true", "on", "no", "false", "off"):
        raise Refusal(f"`--{flag}` takes `yes` or `no`, not `{word[:MAX_NAME]}`.")
    return word in ("yes", "true", "on")


def _whole_number(flag: str, value: str, least: float, most: float) -> int:
    if not (value.isdecimal() and len(value) < 12 and least <= int(value) <= most):
        raise Refusal(f"`--{flag}` takes a whole number from {least} to {most}, not `{value[:MAX_NAME]}`.")
    return int(value)


def _list(value: str) -> str:
    """Take off quotes that are around a whole list, since a list of one item is never meant."""
    if len(value) > MAX_LIST:
        raise Refusal(f"The list has {len(value):,} characters, and the limit is {MAX_LIST:,}. Shorten it.")
    items = split_list(value)
    return items[0] if len(items) == 1 else value


def _panel(value: str, personas: Mapping[str, Persona]) -> tuple[Persona, ...]:
    names: list[str] = []
    value = _list(value)
    after_space = {item.rstrip() for item in re.findall(r", ([^,，]*+)", value)}
    for item in split_list(value):
        # A shell has already taken the quotes off 'legal=cares about GDPR, and fines'.
        in_lens = names and "=" in names[-1] and "=" not in item and item.lower() not in personas
        if in_lens and item in after_space and not nearest(item.lower(), personas):
            names[-1] += f", {item}"
        elif "=" in item or item.lower() in personas:
            names.append(item)
        else:
            names += filter(None, re.split(r"(?:^|(?<!\s)\s++)(?:and|&)\s++", item))
    if len(names) > MAX_PANELISTS:
        raise Refusal(f"A panel has {MIN_PANELISTS} to {MAX_PANELISTS} panelists, not {len(names)}.")
    panel = tuple(find_persona(name, personas) for name in names)
    if len(panel) < MIN_PANELISTS:
        raise Refusal(
            f"A panel has {MIN_PANELISTS} to {MAX_PANELISTS} panelists, not {len(panel)}. "
            f"Separate them with commas: `--panelists {DEFAULT_PANEL}`."
        )
    for index, persona in enumerate(panel):
        if any(persona.id == earlier.id for earlier in panel[:index]):
            raise Refusal(f"{persona.name} is on the panel twice. Name each panelist once.")
    return panel


def _pattern(value: str) -> str:
    name = re.sub(r"[\s-]+", "_", value.strip().lower())
    if name not in PATTERNS:
        raise Refusal(
            f"There is no pattern called `{value[:MAX_NAME]}`.{nearest(name, PATTERNS)} "
            f"The patterns are {', '.join(PATTERNS)}."
        )
    return name


def _choice(flag: Flag, value: str) -> str:
    if (word := value.lower()) not in flag.menu:
        *most, last = (f"`{choice}`" for choice in flag.menu)
        raise Refusal(
            f"`--{flag.name}` takes {', '.join(most)} or {last}, not `{value[:MAX_NAME]}`."
            + nearest(word, flag.menu)
        )
    return word


def check_options(items: Iterable[str]) -> tuple[str, ...]:
    """Return the distinct options, or refuse them."""
    distinct: dict[str, str] = {}
    for item in items:
        option = mask(" ".join(item.split()))
        distinct.setdefault(option.casefold(), option)
    if not 2 <= len(distinct) <= MAX_OPTIONS:
        raise Refusal(
            f"`--options` takes 2 to {MAX_OPTIONS} different options, not {len(distinct)}. "
            "Separate them with commas: `--options ship,hold`."
        )
    for option in distinct.values():
        if len(option) > MAX_OPTION:
            raise Refusal(f"The option `{option[:MAX_NAME]}…` is over {MAX_OPTION} characters. Shorten it.")
    return tuple(distinct.values())


def duration_flag(flag: str, value: str, least: float, most: float) -> float:
    try:
        seconds = parse_duration(unquote(value))
    except Refusal as refusal:
        raise Refusal(f"`--{flag}`: {refusal}") from None
    if not least <= seconds <= most:
        raise Refusal(f"`--{flag}` takes a time above zero and up to {spoken(most)}, such as `10m`.")
    return seconds


def _decider(value: str) -> str:
    if value.strip().lower() == ANYONE:
        return ANYONE
    if found := slack_id(value):
        return found
    raise Refusal(
        f"I can't tell who `{value[:MAX_NAME]}` is. Give `--decider` an @mention picked from Slack's list, "
        "a member id such as `U012AB3CD`, or `anyone`."
    )
