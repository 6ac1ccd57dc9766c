"""Puts a decision on record that no debate made, and lets one decision replace another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.config.config import Config
from bot.debates import starts
from bot.debates.actions import check_decider
from bot.debates.followups import replace_earlier
from bot.debates.starts import Request
from bot.discussion import events as e
from bot.discussion.request import check_topic
from bot.discussion.spec import Person
from bot.discussion.state import State, World
from bot.discussion.steps import next_events
from bot.discussion.verdicts.harvest import MAX_PROSE
from bot.discussion.verdicts.results import check_decision
from bot.discussion.verdicts.verdict import Verdict
from bot.errors import BadField, Refusal
from bot.eventlog.transaction import Transaction
from bot.runs import listing
from bot.slack.incoming import Incoming
from bot.text.masking import mask
from bot.text.sentences import one_line
from storage import messages, runs

MAX_STEPS = 10
_GAP = r"[\s,;:—–-]"
_BECAUSE = re.compile(rf"(?<!{_GAP}){_GAP}++(?:because|weil|porque|parce que)\b[\s:,]*+|\n", re.IGNORECASE)
_DASH = re.compile(r"(?<!\d)\s(?:—|--)\s(?!\W?\d)")
"""A shorter dash, or one beside a figure, is as likely to be part of the decision."""
_LAST_COMMA = re.compile(r",\s(?=\w++(?: \w++)?\Z)")
_QUESTION = re.compile(r"([^\n]*?[?？؟])(?:\s++|(?<=？))(?=\S)")
SHORTEST_ID = 6
"""A shorter one, such as a record's number, could be the start of any."""


@dataclass(frozen=True)
class Quotation:
    """A passage of a message in the thread, given as a reason or as disagreement."""

    said: Incoming
    passage: int
    disagrees: bool = False


@dataclass(frozen=True)
class NewDecision:
    """A decision to record. With no topic, the decision is its own."""

    decision: str
    by: Person
    topic: str = ""
    why: str = ""
    steps: Sequence[str] = ()
    quotations: Sequence[Quotation] = ()
    supersedes: str = ""
    """The id of the decision that it replaces."""
    version: str = ""
    """Of the `@Moot record:` message that gave it, if one did."""


def split_typed(text: str) -> tuple[str, str, str]:
    """Read `QUESTION? ANSWER because REASON`. All but the answer may be left out, and come back empty."""
    text = text.strip()
    gap = _before_reason(text)
    head, why = (text[: gap.start()], text[gap.end() :]) if gap else (text, "")
    if head.endswith(("?", "？")) and why:
        gap = _before_reason(why)
        return (head, why[: gap.start()], why[gap.end() :]) if gap else (head, why, "")
    asked = _QUESTION.match(head)
    return (asked[1], head[asked.end() :], why) if asked else ("", head, why)


def _before_reason(text: str) -> re.Match[str] | None:
    """In "SQS, not because … but because …", the reason begins at the comma."""
    gaps = [*_BECAUSE.finditer(text[:MAX_PROSE])][:2]
    if len(gaps) > 1 and "\n" not in gaps[0][0] + gaps[1][0]:
        return _LAST_COMMA.search(text[: gaps[0].start()]) or gaps[0]
    return gaps[0] if gaps else _DASH.search(text[:MAX_PROSE])


def operator(name: str | None) -> Person:
    """Return the author of a decision from outside Slack. The id is none that Slack gives out."""
    name = mask(one_line(name or ""))[:80] or "The operator"
    return Person(id=f"web:{name.lower()}", name=name)


def record(tx: Transaction, new: NewDecision, where: Request, config: Config, team: str = "") -> State:
    """Store the decision. With a channel, the server then posts it there; with none, it is complete."""
    if where.key and (earlier := runs.by_request(tx.db, where.key)):
        return tx.load(earlier)
    decision = check_decision(new.decision)
    if len(new.why) > MAX_PROSE or len(new.steps) > MAX_STEPS:
        raise BadField(
            "why", f"A record has a reason of up to {MAX_PROSE:,} characters, and {MAX_STEPS} steps."
        )
    old = _to_replace(tx, new.supersedes, new.by if where.starter else None) if new.supersedes else None
    verdict = Verdict(
        decision=decision,
        source="person",
        decided_by=new.by.id,
        reasoning=mask(new.why.strip()),
        actions=tuple(mask(one_line(step))[:500] for step in new.steps),
    )
    spec = starts.default_spec(tx, where, config).model_copy(
        update={
            "topic": check_topic(new.topic.strip() or decision),
            "is_record": True,
            "options": (),
            "ask": (),
        }
        | {"decider": None, "wait": 0, "anonymous": False}
    )
    state = starts.create(tx, replace(where, served=True), spec, config, None)
    if new.version and where.channel and where.thread_ts and where.since:
        # So that its edit or deletion is noticed after a gap too.
        messages.put(tx.db, team, where.channel, where.since, where.thread_ts, new.version, deleted=False)
    verdict = verdict.model_copy(update=_quote(tx, state, new.quotations, team))
    tx.append(state, e.Recorded(verdict=verdict, by=new.by, supersedes=old.id if old else None))
    if where.channel is None:
        complete(tx, state)
    return state


def complete(tx: Transaction, state: State) -> None:
    """Take a record that has no channel to its end, which needs no server."""
    while new := next_events(state, World(tx.now)):
        tx.append(state, *new)
    if state.recorded and state.recorded.supersedes:
        replace_earlier(tx, state, tx.load(state.recorded.supersedes), state.recorded.by)


def supersede(tx: Transaction, run_id: str, earlier_id: str, by: Person) -> None:
    """Have a decision replace one on another question. That takes the right to decide in both."""
    state = tx.load(run_id)
    check_decider(state, by)
    if not (state.current_verdict and state.current_verdict.by) or state.current_verdict.superseded:
        raise Refusal("Only a decision that stands can replace another.")
    if earlier_id not in state.supersedes:
        replace_earlier(tx, state, _to_replace(tx, earlier_id, by), by)


def _to_replace(tx: Transaction, given: str, by: Person | None) -> State:
    """With nobody given, it is the operator."""
    try:
        if len(given.strip()) < SHORTEST_ID:
            raise Refusal(
                f"Give at least {SHORTEST_ID} characters of the id of the decision that it replaces."
            )
        old = listing.current(tx, listing.find(tx, given))
        if old.current_verdict is None or old.current_verdict.superseded:
            raise Refusal("That decision does not stand, so there is nothing to replace.")
        if by:
            check_decider(old, by)
    except Refusal as refusal:
        raise BadField("supersedes", str(refusal)) from None
    return old


def _quote(tx: Transaction, state: State, quotations: Sequence[Quotation], team: str) -> dict[str, object]:
    """Record the quoted messages, and return the verdict's fields that point at them."""
    ids: dict[bool, list[str]] = {False: [], True: []}
    for one in sorted(quotations, key=lambda one: (one.said.ts, one.passage)):
        said, key = one.said, f"{one.said.channel}/{one.said.ts}"
        if key not in state.replies:
            messages.put(tx.db, team, said.channel, said.ts, said.thread_ts, said.version, deleted=False)
            tx.append(state, e.Message(key=key, author=said.author, text=said.text, is_quoted=True))
        ids[one.disagrees] += [f"F{number}" for number in state.fact_numbers[key][one.passage :][:1]]
    against = dict.fromkeys(one.said.author.name for one in quotations if one.disagrees)
    return {
        "rests_on": tuple(ids[False]),
        "minority": next(iter(ids[True]), None),
        "dissent": tuple(f"{name} disagreed." for name in against),
    }
