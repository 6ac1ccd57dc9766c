"""An answer from the record, as JSON and in words. A model writes the claims, and code all the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, get_args

from pydantic import Field
from typing_extensions import TypedDict

from bot.calendar.dates import DayWriter, utc_day
from bot.decisions import phrases
from bot.decisions.entries import EntryJson
from bot.decisions.filters import ME, Filter, Kind
from bot.decisions.records import DecisionJson
from bot.discussion.report import usage_report
from bot.discussion.run_json import Moment, UsageJson
from bot.discussion.usage import Usage
from bot.discussion.verdicts import standing
from bot.text.sentences import clip, one_line

NOTHING = "Nothing is on record about that."
NO_MATCH = "Nothing on record matches that, but no model could check what else it might be called."
NOT_ALL_READ = "I found nothing about that, but read only part of the record. Try naming dates or a channel."
UNCHECKED = "No model could check these, so they are only matches, and may not answer your question."
PARTIAL = "This list may be partial. Narrow it by dates, channel or person to see the rest."

_PLURALS = {"debate": "open debates", "step": "next steps", "blocker": "open blockers"}


class UpdateJson(TypedDict):
    """Someone's standup update, or a blocker in one."""

    text: str
    name: str
    standup: str
    at: Moment
    is_blocker: Annotated[bool, Field(description="It is a blocker that is still open.")]
    run: str
    channel: str
    link: str | None


class ClaimJson(TypedDict):
    """A sentence or two by a model, and what they rest on."""

    text: str
    entries: Annotated[list[str], Field(description="Ids in the answer's `entries`. There is at least one.")]


class AnswerJson(TypedDict):
    """What the record says to a question."""

    answer: Annotated[str, Field(description="In plain words, with links. Its dates are in `tz`, or UTC.")]
    claims: Annotated[list[ClaimJson], Field(description="Empty if nothing answers it, or unless `checked`.")]
    entries: Annotated[list[EntryJson], Field(description="Those cited, and what has replaced any of them.")]
    decisions: Annotated[list[DecisionJson], Field(description="The decisions among them, in full.")]
    updates: Annotated[list[UpdateJson], Field(description="The updates and blockers among them.")]
    checked: Annotated[bool, Field(description="A model read them. Otherwise they are the best matches.")]
    partial: Annotated[bool, Field(description="More may belong on this list, even if it is empty.")]
    shallow: Annotated[list[Kind], Field(description="The kinds of which only the newest were searched.")]
    searched: Annotated[list[str], Field(description="Each lookup, in words.")]
    usage: UsageJson


@dataclass(frozen=True)
class Passage:
    """A claim with the entries to show under it, or a match with none."""

    text: str
    entries: Sequence[EntryJson]


def answer_of(
    claims: Sequence[ClaimJson],
    entries: Sequence[EntryJson],
    decisions: Sequence[DecisionJson],
    searched: Sequence[str],
    *,
    checked: bool,
    partial: bool = False,
    shallow: Sequence[Kind] = (),
    usage: Usage | None = None,
    day: DayWriter = utc_day,
) -> AnswerJson:
    """Put what was found into words."""
    reasons = {record["id"]: _reason(record) for record in decisions}
    found: AnswerJson = {
        "answer": "",
        "claims": [*claims],
        "entries": [{**one, "why": reasons.get(one["id"], one["why"])} for one in entries],
        "decisions": [*decisions],
        "updates": [_update(one) for one in entries if one["kind"] in ("update", "blocker")],
        "checked": checked,
        "partial": partial,
        "shallow": [*shallow],
        "searched": [*searched],
        "usage": usage_report(usage or Usage()),
    }

    def cited(one: EntryJson) -> str:
        rows = title(one), about(one, day, whole=not checked), one["link"] or f"id {one['run']}"
        return "\n".join(f"{'  ' * checked}{row}" for row in rows)

    told = ["\n".join(filter(None, (one.text, *map(cited, one.entries)))) for one in passages(found)]
    found["answer"] = "\n\n".join(filter(None, (opening(found), *told, closing(found))))
    return found


def passages(found: AnswerJson) -> list[Passage]:
    """Lay an answer out. A decision that no claim cites goes under the one that it has replaced."""
    if not found["checked"]:
        return [Passage("", [one]) for one in found["entries"]]
    entries = {one["id"]: one for one in found["entries"]}
    placed, laid_out = {one for claim in found["claims"] for one in claim["entries"]}, []
    for claim in found["claims"]:
        own = [entries[one] for one in claim["entries"]]
        for one in own:
            if (later := one["superseded_by"]) and later in entries.keys() - placed:
                placed.add(later)
                own.append(entries[later])
        laid_out.append(Passage(claim["text"], own))
    return laid_out


def opening(found: AnswerJson) -> str:
    """Say so if what follows is no answer."""
    if found["partial"] and not found["entries"]:
        return NOT_ALL_READ
    if found["checked"]:
        return "" if found["claims"] else NOTHING
    return UNCHECKED if found["entries"] else NO_MATCH


def closing(found: AnswerJson) -> str:
    """Say that a list is partial and what was left unread, or else what was searched in vain."""
    if not found["entries"]:
        return f"I searched {'; '.join(found['searched'])}."
    unread = f"I searched only the newest {_plurals(found['shallow'], ' and ')}." * bool(found["shallow"])
    return f"{PARTIAL * found['partial']} {unread}".strip()


def title(entry: EntryJson) -> str:
    name = entry["title"]
    if entry["kind"] in ("update", "blocker"):
        name = f"Standup {name.removeprefix('standup ')}" if name != "standup" else "Standup"
    return clip(one_line(name), 200) or "?"


def about(entry: EntryJson, day: DayWriter, shown: Callable[[str], str] = str, *, whole: bool = False) -> str:
    """Say who, what and when, and whether it stands. `shown` escapes people's words. `whole` adds why."""
    who, owner, on = shown(entry["by_name"] or ""), shown(entry["owner"] or ""), day(entry["at"])
    text = shown(clip(one_line(entry["text"]), 400 if whole else 200))
    match entry["kind"]:
        case "decision":
            made = f"{f'{who} decided' if who else 'It was recommended'} on {on}: {text.rstrip('.')}."
            why = f" Why: {shown(clip(entry['why'], 400))}\n" if whole and entry["why"] else " "
            return made + why + standing.sentence(entry, day, shown)
        case "debate":
            state = "It has stalled" if entry["standing"] == "stalled" else "It is still open"
            state += f", for {owner} to decide." if owner else "."
            advice = f" The judge advises: {text.rstrip('.')}." if text else ""
            return f"{f'{who} started this debate' if who else 'This debate began'} on {on}. {state}{advice}"
        case "step":
            due = f", due {entry['due']}" if entry["due"] else ""
            state = "It is done." if entry["standing"] == "done" else "It is open."
            return f"Next step for {owner or 'nobody yet'}{due}: “{text}” {state}"
    return f"{who} {'has been blocked since' if entry['kind'] == 'blocker' else 'wrote on'} {on}: “{text}”"


def described(kinds: Sequence[Kind], wanted: Filter, *, shallow: bool = False) -> str:
    """Put a lookup into words, such as: decisions for “billing”, since 2027-01-01, in #finance."""
    names = {ME: wanted.asker.name} if wanted.asker else {}
    conditions: Mapping[str, object] = {
        "since {}": wanted.since,
        "until {}": wanted.until,
        "in #{}": wanted.channel.lstrip("#"),
        "by {}": names.get(wanted.person.lower(), wanted.person),
        "owned by {}": names.get(wanted.owner.lower(), wanted.owner),
        "that are {}": wanted.standing,
        "though only the newest of some kinds" if kinds[1:] else "though only the newest": shallow,
    }
    start = "the whole record" if len(kinds) == len(get_args(Kind)) else _plurals(kinds, ", ")
    start += f" for “{clip(wanted.words, 100)}”" if wanted.words else ""
    return ", ".join([start, *(words.format(value) for words, value in conditions.items() if value)])


def _plurals(kinds: Sequence[Kind], between: str) -> str:
    return between.join(_PLURALS.get(kind, f"{kind}s") for kind in kinds)


def _reason(record: DecisionJson) -> str:
    """A record that was drafted from a thread may have only quotations."""
    cited = phrases.rests_on(record["rests_on"], record.get("facts", []))
    why = one_line(record["why"]) or " ".join(f"“{fact['text']}” — {phrases.source(fact)}" for fact in cited)
    return why if why.rstrip(".") != record["decision"].rstrip(".") else record["summary"]


def _update(entry: EntryJson) -> UpdateJson:
    return {
        "text": entry["text"],
        "name": entry["by_name"] or "",
        "standup": entry["title"],
        "at": entry["at"],
        "is_blocker": entry["kind"] == "blocker",
        "run": entry["run"],
        "channel": entry["channel"] or "",
        "link": entry["link"],
    }
