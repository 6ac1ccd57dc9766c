"""What a person has asked for outside any run, as it is stored until they have their answer."""

from typing import Literal

from bot.discussion.stored import Stored

InboxKind = Literal["question", "draft", "direct", "mention", "debate", "recap"]
"""A question from `/moot ask` or a button; a draft of a record; and a direct message, a mention or the words
after `@Moot debate`; and `/moot recap`."""
UNREAD = "unread"
"""The intent of a message that no model could read."""


class Where(Stored):
    """Whom to answer, and where. With no channel, it is a direct message."""

    user: str
    channel: str | None = None
    thread_ts: str | None = None
    url: str | None = None
    is_public: bool = False


class InboxItem(Stored):
    """One thing that was asked for. It needs a model, which takes longer than Slack waits."""

    kind: InboxKind
    where: Where
    text: str = ""
    ts: str = ""
    """The message that it came in, if any. For a draft, the thread's."""
    intent: str = ""
    """The kind of request that it is, once that has been read."""
    is_read_twice: bool = False
    """A thread or a collection had it read first, and found only that it is for Moot."""
    may_be_answer: bool = True
    """For a direct message: its writer has not said that it is for no collection."""
