"""Answers a question from the decision log and recent standups. Search finds, and a model only picks."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from bot.debates.caps import day_cap
from bot.decisions import finding
from bot.decisions.answer import AnswerJson, UpdateJson, answer_of, update_line
from bot.decisions.prompting import MOST_CITED, pick_entries
from bot.decisions.records import DecisionJson
from bot.discussion.blockers import updates
from bot.discussion.persona import Persona
from bot.discussion.report import moment
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.engine.runtime import Runtime
from bot.errors import BadField
from bot.eventlog.snapshot import Snapshot
from bot.models.call import Meter, ModelError
from bot.models.client import Models
from bot.text.durations import DAY
from bot.text.masking import mask
from bot.text.passages import passages
from bot.text.relevance import match_scores
from bot.text.sentences import clip, one_line
from storage import decisions, schedules, search, terms

logger = logging.getLogger(__name__)

T = TypeVar("T")

MAX_QUESTION = 1000
DECISIONS, UPDATES = 6, 6
"""How many of each the model is shown."""
STANDUP_DAYS, STANDUP_RUNS = 14, 40
SECONDS = 120


@dataclass(frozen=True)
class Matches:
    """What search found for a question, and the decisions that have replaced any of it."""

    decisions: Sequence[DecisionJson]
    updates: Sequence[UpdateJson]
    successors: Sequence[DecisionJson]


def check_question(question: str) -> str:
    """Return the question masked and on one line, or refuse it."""
    if not 0 < len(question := one_line(question)) <= MAX_QUESTION:
        raise BadField(
            "question", f"Ask in 1 to {MAX_QUESTION:,} characters, such as: Why did we choose SQS?"
        )
    return mask(question)


def matches(snapshot: Snapshot, question: str, channels: Collection[str] | None) -> Matches:
    """Search the decisions and standups of these channels, or with None of all."""
    found = finding.as_records(snapshot, search.find(snapshot.db, question, DECISIONS, channels), facts=True)
    later = decisions.of_runs(snapshot.db, [one["superseded_by"] or "" for one in found])
    later = [row for row in later if channels is None or row.channel in channels]
    return Matches(
        found, _updates(snapshot, question, channels), finding.as_records(snapshot, later, facts=True)
    )


async def answer(runtime: Runtime, question: str, found: Matches) -> AnswerJson:
    """Return those of the matches that answer the question. With no model, they are all listed."""
    if not (found.decisions or found.updates):
        return answer_of((), (), checked=True)
    entries = [*(_entry(one, question) for one in found.decisions), *map(update_line, found.updates)]
    picked = await call_alone(
        runtime, "ask", lambda models, judge, meter: pick_entries(models, judge, question, entries, meter)
    )
    chosen, count = range(len(entries)) if picked is None else picked, len(found.decisions)
    cited = {one["id"]: one for one in [found.decisions[at] for at in chosen if at < count][:MOST_CITED]}
    wanted = {one["superseded_by"] for one in cited.values()}
    cited |= {one["id"]: one for one in found.successors if one["id"] in wanted}
    cited = {run_id: one for run_id, one in cited.items() if not _is_made_again(one, cited)}
    quoted = [found.updates[at - count] for at in chosen if at >= count]
    return answer_of([*cited.values()], quoted, checked=picked is not None)


async def ask(runtime: Runtime, question: str) -> AnswerJson:
    """Answer the operator, who may see every channel."""
    question = check_question(question)
    return await answer(
        runtime, question, await runtime.log.read(lambda snapshot: matches(snapshot, question, None))
    )


async def call_alone(
    runtime: Runtime, kind: str, ask: Callable[[Models, Persona, Meter], Awaitable[T]]
) -> T | None:
    """Make a call that belongs to no run, on the judge's model, within the day's caps. It may give None."""
    judge, meter, began = runtime.config.personas["judge"], Meter(), runtime.clock.now()
    is_capped = await runtime.log.read(lambda snapshot: day_cap(snapshot, runtime.config.limits))
    if is_capped or runtime.models.problem(judge.provider, judge.model):
        return None
    try:
        async with asyncio.timeout(SECONDS):
            return await ask(runtime.models, judge, meter)
    except (ModelError, TimeoutError) as error:
        logger.warning("The log goes without a model. %s", error)
        return None
    finally:
        model = runtime.models.name(judge.provider, judge.model)
        await runtime.log.write(lambda tx: tx.spend("", kind, judge.id, model, tx.now - began, meter.usage))


def _is_made_again(record: DecisionJson, cited: Mapping[str, DecisionJson]) -> bool:
    """A decision that was replaced by the same one has not ceased to stand."""
    later = cited.get(record["superseded_by"] or "")
    return bool(later and (later["topic"], later["decision"]) == (record["topic"], record["decision"]))


def _entry(record: DecisionJson, question: str) -> str:
    """A record may have been found by a fact, so the model sees the passage most like the question."""
    document = record.get("document", "")
    texts = [*(fact["text"] for fact in record["facts"]), *(document[a:b] for a, b in passages(document))]
    score, best = max(zip(_scores(texts, question), texts, strict=True), default=(0, ""))
    rows = (record["topic"], f"Decision: {record['decision']}", record["why"], best if score else "")
    return "\n".join(clip(one_line(row), 300) for row in rows if row)


def _updates(snapshot: Snapshot, question: str, channels: Collection[str] | None) -> list[UpdateJson]:
    found: list[UpdateJson] = []
    latest: set[int] = set()
    for schedule, run_id in schedules.recent_runs(
        snapshot.db, snapshot.now - STANDUP_DAYS * DAY, channels, STANDUP_RUNS
    ):
        state = snapshot.load(run_id)
        if not (state.collects and state.place):
            continue
        # Only the last standup knows which blockers are still open.
        blockers = [] if schedule in latest else updates.blockers(state)
        latest.add(schedule)
        found += [_update(state, one.blocker.owner, one.text, one.blocker.since, True) for one in blockers]
        for reply in (reply for own in updates.replies_by_author(state).values() for reply in own):
            said = reply.message
            texts = (said.text[start:end] for start, end in passages(said.text))
            found += [_update(state, said.author, text, reply.sent, False) for text in texts]
    is_open = [one["text"] for one in found if one["is_blocker"]]
    found = [one for one in found if one["is_blocker"] or one["text"] not in is_open]
    labels = [f"{one['name']} {one['text']}{' blocker blocking stuck' * one['is_blocker']}" for one in found]
    ranked = sorted(zip(_scores(labels, question), found, strict=True), key=lambda pair: -pair[0])
    return [one for score, one in ranked[:UPDATES] if score]


def _update(state: State, author: Person, text: str, at: float, is_blocker: bool) -> UpdateJson:
    assert state.spec.standup and state.place
    return {
        "text": text,
        "name": author.name,
        "standup": state.spec.standup.name,
        "at": moment(at),
        "is_blocker": is_blocker,
        "run": state.id,
        "channel": state.place.channel,
        "link": state.link,
    }


def _scores(texts: Sequence[str], question: str) -> list[float]:
    """The start of a long word stands for its stem."""
    return match_scores(texts, {term[:5]: 1 for term in terms.of_question(question)})
