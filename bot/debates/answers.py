"""Records what people answer to a collection: by direct message, in its form, or with a button."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.config.config import Limits
from bot.debates import actions, own_words
from bot.debates.erasure import mark_erased
from bot.debates.followups import start_follow_up
from bot.debates.messages import erase_message, redraw_quotes, rewrite_message
from bot.discussion import events as e
from bot.discussion.collecting import as_message
from bot.discussion.collection import (
    AnswerRemoved,
    AnswerWritten,
    ChoiceMade,
    Collection,
    Declined,
    Excuse,
)
from bot.discussion.kinds import kind_of
from bot.discussion.results import NearMiss
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.slack.posts import request_ref
from storage import events, posts

LATE_SECONDS = 12 * 3600
"""For so long after a standup closes, a direct message from someone who was absent is their update."""
JUST_CLOSED_SECONDS = 2 * 3600
"""For so long a message may well have been meant for a request that has closed."""
MOST_REQUESTS = 30
MAX_PARTS = 30

_EXCUSES: dict[Excuse, re.Pattern[str]] = {
    "pass": re.compile(
        r"(?:i(?: will|['’]?ll)? )?(?:pass|skip)(?: (?:on )?this(?: one)?| today)?"
        r"(?:, (?:no opinion|thanks))?|(?:i have )?no opinion"
    ),
    "away": re.compile(
        r"(?:i(?: am|['’]?m) )?(?:away|ooo|out of (?:the )?office|(?:out|off) sick"
        r"|on (?:vacation|holiday|leave|pto))(?: today| this week)?"
    ),
}


@dataclass(frozen=True)
class Request:
    """A collection, as one of the things that a person has been asked."""

    state: State
    collection: Collection

    @classmethod
    def of(cls, snapshot: Snapshot, run_id: str, collection: int) -> "Request":
        state = snapshot.load(run_id)
        return cls(state, state.collections[collection])

    @property
    def takes_late_updates(self) -> bool:
        return self.collection.purpose == "update" and self.state.status != "cancelled"

    def is_in_digest(self, user: str) -> bool:
        """Tell whether a person's update came in time. They may still add to it, but not replace it."""
        return any(
            r.message.update and r.message.author.id == user and r.seq < self.state.collected
            for r in self.state.replies.values()
        )

    def is_settled_for(self, user: str) -> bool:
        """Tell whether it has closed with a person's update or excuse, so that no more is expected."""
        return not self.collection.is_open and (self.is_in_digest(user) or user in self.collection.excuses)

    def has_just_closed(self, now: float) -> bool:
        return not self.collection.is_open and now < (self.collection.closed_at or 0) + JUST_CLOSED_SECONDS

    def check_open(self, user: str, *, adding: bool = False) -> None:
        """Refuse someone who was not asked, or who comes too late."""
        if self.collection.invitee(user) is None:
            raise Refusal("That question was put to someone else.")
        may_be_late = self.takes_late_updates and (adding or not self.is_in_digest(user))
        if not (self.collection.is_open or may_be_late):
            where = f" You can still reply in the thread: {self.state.link}" if self.state.link else ""
            raise Refusal(f"That has closed, so this was not recorded.{where}")


def requests_to(snapshot: Snapshot, user: str, ts: str, thread_ts: str) -> list[Request]:
    """List what a direct message may be the answer to: the request that it is under, or those open."""
    found: dict[tuple[str, int], Request] = {}
    for post in posts.requests_to(snapshot.db, user, MOST_REQUESTS):
        key = post.run_id, request_ref(post.ref)[0]
        if post.ts == thread_ts:
            return [Request.of(snapshot, *key)]
        ended_at = snapshot.row(post.run_id).ended_at
        is_recent = not ended_at or snapshot.row(post.run_id).wake_at or float(ts) < ended_at + LATE_SECONDS
        if ts == thread_ts and is_recent and float(post.ts or 0) < float(ts):
            found[key] = Request.of(snapshot, *key)
    current = [one for one in found.values() if one.collection.is_open]
    is_awaited = any(one.collection.takes_words for one in current)
    late = [
        one
        for one in found.values()
        if one.takes_late_updates
        and float(ts) < (one.collection.closed_at or 0) + LATE_SECONDS
        and (one.has_just_closed(float(ts)) or not (is_awaited or one.is_settled_for(user)))
    ]
    # An answer that just missed its debate, perhaps an anonymous one, must not land in a standup.
    missed = [
        one
        for one in found.values()
        if one.collection.purpose == "opinion"
        and one.has_just_closed(float(ts))
        and user not in one.collection.answered
    ]
    return [*current, *late[:1], *missed]


def excuse_in(text: str) -> Excuse | None:
    """Tell whether a message says only that its author passes, or is away."""
    said = text.lower().strip(" .!").removeprefix("sorry, ")
    return next((excuse for excuse, words in _EXCUSES.items() if words.fullmatch(said)), None)


def write(tx: Transaction, request: Request, key: str, by: Person, text: str, limits: Limits) -> None:
    """Add a direct message to a person's answer."""
    request.check_open(by.id, adding=True)
    if len(request.collection.written_by(by.id)) >= MAX_PARTS:
        raise Refusal(f"An answer has up to {MAX_PARTS} messages, so this was not added. Edit one of them.")
    _add(
        tx, request, [AnswerWritten(collection=request.collection.id, key=key, author=by, text=text)], limits
    )


def submit(
    tx: Transaction,
    request: Request,
    by: Person,
    fields: Mapping[str, str],
    choices: Sequence[str],
    limits: Limits,
) -> None:
    """Replace a person's whole answer with their form. `fields` has each text by its prompt."""
    request.check_open(by.id)
    state, number = request.state, request.collection.id
    if not (choices or any(fields.values())):
        raise Refusal("Fill in at least one field, or close this and press Pass.")
    # A key is used once, so that the old words can be erased like a deleted message.
    parts = [
        AnswerWritten(
            collection=number, key=f"form/{state.id}/{state.seq}/{n:02}", author=by, text=text, prompt=prompt
        )
        for n, (prompt, text) in enumerate(fields.items())
        if text
    ]
    request = _withdraw(tx, request, by.id)
    tx.append(request.state, ChoiceMade(collection=number, author=by, choices=tuple(choices)))
    _add(tx, request, parts, limits)


def decline(tx: Transaction, request: Request, user: str, excuse: Excuse) -> None:
    """Record that someone passes or is away, in place of any answer of theirs."""
    request.check_open(user)
    if request.collection.excuses.get(user) != excuse or user in request.collection.answered:
        state = _withdraw(tx, request, user).state
        tx.append(state, Declined(collection=request.collection.id, user=user, excuse=excuse))
        _redraw_digest(tx, state)


def decide(tx: Transaction, request: Request, by: Person, typed: str, at: float, limits: Limits) -> None:
    """Take a `RESULT:` that a decider sent by direct message, as if it were in the thread."""
    state = request.state
    actions.check_decider(state, by)
    if words := own_words.unconfirmed(state, by, typed):
        own_words.offer(tx, state, by, words, None, None)
        raise Refusal(f"The options are {', '.join(f'`{option}`' for option in state.decisions)}.")
    result = kind_of(state).read_result(typed, from_bot=False)
    if not isinstance(result, dict):
        how = "To decide, press a button above, or write `RESULT: option — reason`."
        raise Refusal(result.reason if isinstance(result, NearMiss) else f"That decided nothing. {how}")
    actions.decide(tx, actions.same_debate(tx, state), by, result, at, limits)


def holding(snapshot: Snapshot, key: str) -> Request | None:
    """Return the collection that has this direct message as part of an answer."""
    run_id = events.holder(snapshot.db, key)
    for state in snapshot.thread(snapshot.row(run_id).thread).runs if run_id else ():
        for collection in state.collections.values():
            if key in collection.parts:
                return Request(state, collection)
    return None


def edit(tx: Transaction, request: Request, key: str, text: str) -> None:
    """Follow an edit of a direct message, wherever its words have got to."""
    part = request.collection.parts[key]
    if text != part.text:
        tx.append(request.state, part.model_copy(update={"text": text}))
        rewrite_message(tx, tx.thread(request.state.thread), key, part.text, text)


def remove(tx: Transaction, request: Request, key: str) -> None:
    """Erase a part of an answer, wherever its words have got to. States loaded before are out of date."""
    state, user = request.state, request.collection.parts[key].author.id
    tx.append(state, AnswerRemoved(collection=request.collection.id, user=user, key=key))
    tx.flush()
    erase_message(tx, tx.thread(state.thread), key)
    mark_erased(tx, indexed=False)


def _withdraw(tx: Transaction, request: Request, user: str) -> Request:
    for key in [key for key, part in request.collection.parts.items() if part.author.id == user]:
        remove(tx, request, key)
        request = Request.of(tx, request.state.id, request.collection.id)
    return request


def _add(tx: Transaction, request: Request, parts: Sequence[AnswerWritten], limits: Limits) -> None:
    state, collection = request.state, request.collection
    tx.append(state, *parts)
    thread = tx.thread(state.thread)
    if collection.purpose == "question" and parts:
        heard = (as_message(state, part).model_copy(update={"wants_answer": True}) for part in parts)
        tx.append(thread.live or start_follow_up(tx, thread, limits), *heard)
    elif state.end:
        for part in parts:
            late = {"key": part.key, "author": part.author, "text": part.text, "prompt": part.prompt}
            tx.append(state, e.Amended(**late, private=True, is_fact=state is thread.runs[-1]))
    elif state.collected:
        tx.append(state, *(as_message(state, part) for part in parts))
    _redraw_digest(tx, state)


def _redraw_digest(tx: Transaction, state: State) -> None:
    if state.collects and state.collected:
        redraw_quotes(tx, tx.thread(state.thread))
