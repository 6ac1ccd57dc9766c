"""Keeps a scheduled recap in the outbox, and draws it from the log, so that it loses what is erased there."""

from functools import partial
from zoneinfo import ZoneInfo

from bot.blockers.open_blockers import written_in
from bot.debates.messages import message_key
from bot.decisions import recap, recap_words
from bot.decisions.entries import FixedView
from bot.decisions.recap import Recap
from bot.discussion.stored import Stored
from bot.erasure.words import mark_erased
from bot.eventlog.log import EventLog
from bot.eventlog.transaction import Transaction, new_id
from bot.server.post_source import NOT_ERASED
from bot.slack.delivery import Rendered
from bot.slack.errors import Refused, explain
from bot.slack.posts import channel_lane
from storage import citations, posts, preferences
from storage.posts import PostRow


class _Kept(Stored):
    recap: Recap
    zone: str
    owner: str


def queue(tx: Transaction, channel: str, made: Recap, zone: str, owner: str) -> None:
    """Have a recap posted. Its `ref` lists the threads whose words it shows."""
    post_id, run_ids = f"{new_id()}:{posts.RECAP}:", {one.partition("/")[0] for one in made.ids}
    threads = {tx.row(run_id).thread for run_id in run_ids}
    for standup in map(tx.load, {one.partition("/")[0] for one in made.shown["blockers"]}):
        threads.update(filter(None, (written_in(tx, one.key) for one in standup.carried.values())))
    _keep(tx, post_id, _Kept(recap=made, zone=zone, owner=owner))
    row = {"id": post_id, "run_id": "", "thread": posts.recaps_of(channel), "what": posts.RECAP}
    row |= {"ref": " ".join(sorted(threads)), "channel": channel, "lane": channel_lane(channel)}
    posts.queue(tx.db, [{**row, "recipient": None, "note": None, "not_before": tx.now}])
    tx.posted = True


class RecapPosts:
    """The outbox's `PostSource` for recaps, which belong to no run."""

    def __init__(self, log: EventLog) -> None:
        self._log = log

    async def render(self, post: PostRow) -> Rendered:
        return await self._log.write(partial(_render, post))

    async def delivered(self, post: PostRow, revision: int, ts: str, *, late: bool) -> None:
        await self._log.db.write(partial(posts.settle, post_id=post.id, revision=revision, ts=ts))

    async def root_gone(self, post: PostRow) -> None:
        await self._log.db.write(partial(posts.change, post_id=post.id, lane=None))

    async def undeliverable(self, post: PostRow, refused: Refused) -> None:
        def work(tx: Transaction) -> None:
            posts.change(tx.db, post.id, lane=None)
            if not post.ts and (kept := _kept(tx, post.id)):
                _keep(tx, post.id, None)
                tx.notify_user(kept.owner, None, f"I could not post your recap. {explain(refused)}")

        await self._log.write(work)

    async def erased(self, post: PostRow) -> None:
        """Slack tells the bot nothing of its own edits, so a debate that linked the recap reads it again."""

        def work(tx: Transaction) -> None:
            for run_id in citations.runs_citing(tx.db, ["message"], [message_key(post.channel, post.ts)]):
                tx.mark_unread(run_id)

        await self._log.write(work)

    async def not_erased(self, post: PostRow) -> None:
        """A recap draws on many people's words, so it is its owner who is told."""

        def work(tx: Transaction) -> None:
            whole = posts.get(tx.db, post.id.partition("+")[0])
            if whole and (kept := _kept(tx, whole.id)) and (place := tx.load(whole.ref.split()[0]).place):
                tx.notify_user(kept.owner, None, NOT_ERASED + place.link(post.ts), post_id=f"kept:{post.id}")
            posts.change(tx.db, post.id, note=None)

        await self._log.write(work)


def _render(post: PostRow, tx: Transaction) -> Rendered:
    """Draw a recap, and erase its summary if an update that it was made from has changed."""
    revision = (posts.get(tx.db, post.id) or post).revision
    if (kept := _kept(tx, post.id)) is None:
        return Rendered(revision, None, None)
    found = recap.report(kept.recap, FixedView(tx, [post.channel]))
    if kept.recap.lines and not found["summary"]:
        _keep(tx, post.id, kept.model_copy(update={"recap": kept.recap.model_copy(update={"lines": ()})}))
        mark_erased(tx, indexed=False)
    return Rendered(
        revision, None if recap.is_empty(found) else recap_words.in_slack(found, ZoneInfo(kept.zone)), None
    )


def _kept(tx: Transaction, post_id: str) -> _Kept | None:
    stored = preferences.get(tx.db, "recap", post_id)
    return _Kept.model_validate(stored) if stored else None


def _keep(tx: Transaction, post_id: str, kept: _Kept | None) -> None:
    if kept:
        preferences.put(tx.db, "recap", post_id, kept.model_dump(mode="json"), "", tx.now)
    else:
        preferences.remove(tx.db, "recap", post_id)
