"""Queries on the outbox."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, case, func, select, text, update

from storage.tables import posts

EDITS = "edit"
"""The lane of messages that a channel has, in an older form."""
WEBHOOKS = "webhook"
"""The lane of the webhooks that tell of decisions."""
DIRECT = "post:direct"
"""The lane of direct messages and their edits."""
PART = "part"
"""The kind of post that continues a long one. Its id is that post's, a plus sign and its number from 1."""
RECAP = "recap"
"""The kind of post that belongs to no run. Its `ref` lists the threads that it shows words of."""
PostRow = Row[*tuple[Any, ...]]

_c = posts.c
_was_sent = _c.ts.is_not(None) | _c.attempted_at.is_not(None)
_QUEUE = text(
    "INSERT INTO posts (id, run_id, thread, what, ref, channel, recipient, note, lane, revision, not_before) "
    "VALUES (:id, :run_id, :thread, :what, :ref, :channel, :recipient, :note, :lane, 1, :not_before) "
    "ON CONFLICT (id) DO UPDATE SET revision = posts.revision + 1, run_id = excluded.run_id, "
    "note = coalesce(excluded.note, posts.note), "
    f"lane = CASE WHEN posts.ts IS NULL OR posts.recipient IS NOT NULL THEN excluded.lane ELSE '{EDITS}' END"
)
_FIRST = func.coalesce(func.min(case((_c.what == PART, _c.number))), func.min(_c.number))
_FIRSTS = select(_FIRST).where(_c.lane == bindparam("lane")).group_by(_c.thread, _c.recipient)
_HEADS = select(posts).where(_c.number.in_(_FIRSTS)).order_by(_c.number)
_LANES = select(_c.lane).where(_c.lane.is_not(None)).distinct()
_GET = select(posts).where(_c.id == bindparam("post"))
_PARTS = select(posts).where(_c.thread == bindparam("thread"), _c.what == PART)
_UPDATE = update(posts).where(_c.id == bindparam("post"))
_AGAIN = update(posts).values(
    revision=_c.revision + 1,
    lane=case((_c.ts.is_(None), _c.lane), (_c.recipient.is_(None), EDITS), else_=DIRECT),
)


def queue(db: Connection, rows: list[dict[str, Any]]) -> None:
    """Put posts in the outbox. Queuing one again asks for an edit, and any number of edits coalesce."""
    db.execute(_QUEUE, rows)


def redraw(db: Connection, thread: str, kinds: Collection[str]) -> bool:
    """Ask for an edit of the thread's posts of these kinds, if it has any. Return whether it has."""
    return bool(db.execute(_AGAIN.where(_c.thread == thread, _c.what.in_(kinds))).rowcount)


def recaps_of(channel: str) -> str:
    """Return what a channel's recaps have in place of a thread."""
    return f"{RECAP}:{channel}"


def redraw_recaps(db: Connection, channel: str, thread: str) -> bool:
    """Ask for an edit that may take words out of the recaps that draw on a thread. Return whether any do."""
    drawing = _c.thread == recaps_of(channel), _c.what == RECAP, _c.ref.contains(thread)
    return bool(db.execute(_AGAIN.where(*drawing).values(note=thread)).rowcount)


def send_again(db: Connection, post_id: str) -> None:
    db.execute(_AGAIN.where(_c.id == post_id))


def mark_erasing(db: Connection, thread: str, writer: str) -> None:
    """Note that the edits which a thread's posts wait for may take out someone's words."""
    waiting = update(posts).where(_c.thread == thread, _c.lane.is_not(None))
    db.execute(waiting.values(note=func.coalesce(_c.note, "") + f" {writer}"))


def get(db: Connection, post_id: str) -> PostRow | None:
    return db.execute(_GET, {"post": post_id}).first()


def lanes(db: Connection) -> Sequence[str]:
    return db.scalars(_LANES).all()


def count_waiting(db: Connection) -> int:
    return db.execute(select(func.count()).where(_c.lane > "")).scalar_one()


def heads(db: Connection, lane: str) -> Sequence[PostRow]:
    """Return the oldest post in the lane for each thread, or each person. The rest of a long one is first."""
    return db.execute(_HEADS, {"lane": lane}).all()


def parts(db: Connection, post: PostRow) -> Sequence[PostRow]:
    """Return the posts that continue this one, or once did."""
    return [row for row in db.execute(_PARTS, {"thread": post.thread}) if row.id.startswith(f"{post.id}+")]


def queue_parts(db: Connection, post: PostRow, lane: str, count: int, ref: str) -> None:
    """Put a post's continuations in the outbox: the first `count`, and any more that it has had."""
    same = {name: getattr(post, name) for name in ("run_id", "thread", "channel", "recipient")}
    same |= {"what": PART, "ref": ref, "note": post.note, "lane": lane, "not_before": 0}
    numbers = range(1, max(count, len(parts(db, post))) + 1)
    queue(db, [same | {"id": f"{post.id}+{number}"} for number in numbers])


def roots_in_flight(db: Connection, lane: str) -> Sequence[str]:
    """List the runs whose root may be in Slack although its ts is not yet stored."""
    query = select(_c.run_id).where(_c.lane == lane, _c.what == "card", _c.attempted_at.is_not(None))
    return db.scalars(query).all()


def of_kind(db: Connection, thread: str, what: str) -> list[tuple[str, str]]:
    """List the run and ref of each of the thread's posts of this kind."""
    query = select(_c.run_id, _c.ref).where(_c.thread == thread, _c.what == what).order_by(_c.number)
    return [(row.run_id, row.ref) for row in db.execute(query)]


def requests_to(db: Connection, user: str, limit: int) -> Sequence[PostRow]:
    """Return the requests and reminders that a person has been sent, or may have, the newest first."""
    query = select(posts).where(_c.recipient == user, _c.what == "request", _was_sent)
    return db.execute(query.order_by(_c.number.desc()).limit(limit)).all()


def is_sent_to(db: Connection, user: str, what: str, ts: str) -> bool:
    """Tell whether a message in a person's conversation is a post of this kind."""
    query = select(_c.id).where(_c.recipient == user, _c.what == what, _c.ts == ts)
    return db.execute(query).first() is not None


def last_to(db: Connection, user: str, what: str) -> PostRow | None:
    """Return the newest post of a kind that a person has been sent, or is about to be."""
    query = select(posts).where(
        _c.recipient == user, _c.what == what, _c.ts.is_not(None) | _c.lane.is_not(None)
    )
    return db.execute(query.order_by(_c.number.desc()).limit(1)).first()


def requests_in(db: Connection, thread: str) -> Sequence[PostRow]:
    """Return the requests and reminders that a thread's runs sent, or may have sent, the oldest first."""
    query = select(posts).where(_c.thread == thread, _c.what == "request", _was_sent)
    return db.execute(query.order_by(_c.number)).all()


def waiting_edits(db: Connection, run_id: str, thread: str, what: str) -> dict[str, int]:
    """Map the ids of a run's posts of this kind that wait to be edited to their revisions."""
    waiting = _c.thread == thread, _c.run_id == run_id, _c.what == what, _c.lane > "", _c.ts.is_not(None)
    return {row.id: row.revision for row in db.execute(select(_c.id, _c.revision).where(*waiting))}


def unsent(db: Connection, run_id: str, thread: str, what: str) -> Sequence[str]:
    """Return the refs of a run's posts of this kind that wait to be sent for the first time."""
    waiting = _c.thread == thread, _c.run_id == run_id, _c.what == what, _c.lane > "", _c.ts.is_(None)
    return db.scalars(select(_c.ref).where(*waiting)).all()


def change(db: Connection, post_id: str, **values: Any) -> None:
    db.execute(_UPDATE, {"post": post_id, **values})


def settle(db: Connection, post_id: str, revision: int, ts: str | None) -> None:
    """Record that Slack shows `revision` at `ts`, or nothing. A later revision stays in the outbox."""
    row = get(db, post_id)
    if row is None or row.lane is None or row.revision == revision:
        change(db, post_id, ts=ts, lane=None, note=None, attempted_at=None)
    else:
        change(db, post_id, ts=ts, lane=EDITS if ts and not row.recipient else row.lane, attempted_at=None)


def unsent_notes(db: Connection, lane: str) -> Sequence[PostRow]:
    return db.execute(select(_c.id, _c.note).where(_c.lane == lane)).all()


def drop_thread(db: Connection, thread: str) -> None:
    """Gives up all that waits to be shown in the thread. Messages to people and erasures still go."""
    waiting = _c.thread == thread, _c.recipient.is_(None), _c.note.is_(None) | _c.ts.is_(None)
    db.execute(update(posts).where(*waiting).values(lane=None))
