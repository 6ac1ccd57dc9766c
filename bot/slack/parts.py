"""Keeps a long post's continuations in the outbox.

Each is a post of its own, so it is sent once, edited and deleted like any other. It stores no words: it is
drawn by drawing the whole and splitting that, and is queued again whenever the whole is sent.
"""

from dataclasses import dataclass

from sqlalchemy import Connection

from bot.slack.posts import channel_lane
from bot.slack.render.parts import Form
from storage import posts
from storage.posts import PostRow


@dataclass(frozen=True)
class Parts:
    """A post's place among the messages that make up one whole. Most posts are the only one."""

    whole: PostRow
    index: int
    count: int
    """How many continuations the whole has had at most."""
    form: Form
    """The last that a continuation's `ref` names, so that all are split alike."""

    @classmethod
    def of(cls, post: PostRow, db: Connection) -> "Parts":
        whole, index = post, 0
        if post.what == posts.PART:
            whole_id, _, number = post.id.rpartition("+")
            found = posts.get(db, whole_id)
            assert found
            whole, index = found, int(number)
        rows = posts.parts(db, whole)
        return cls(whole, index, len(rows), Form(max((int(row.ref) for row in rows), default=Form.USUAL)))

    def queue(self, count: int, db: Connection) -> None:
        """Have the first `count` continuations created or edited, and any others deleted."""
        posts.queue_parts(db, self.whole, self._lane, count, str(self.form.value))

    def redo(self, form: Form, refused: PostRow, db: Connection) -> None:
        """Have the whole and its continuations sent again in another form, after Slack refused one."""
        posts.queue_parts(db, self.whole, self._lane, 1, str(form.value))
        posts.change(db, refused.id, attempted_at=None)
        posts.change(db, f"{self.whole.id}+1", ref=str(max(form, Parts.of(self.whole, db).form).value))
        posts.send_again(db, self.whole.id)

    @property
    def _lane(self) -> str:
        return posts.DIRECT if self.whole.recipient else channel_lane(self.whole.channel)
