"""What a person has asked for outside any run, as it is stored until they have their answer."""

from typing import Literal

from bot.discussion.stored import Stored

InboxKind = Literal["question", "draft", "direct", "mention", "debate"]
"""A question to the log; a draft of a record; and a direct message, a mention or the words after `@Moot
debate` that are yet to be read."""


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
    is_question: bool = False
    """It has been read already, and is one."""
    files_in: str = ""
    """If it came with files or cells, the ts of its thread. A debate that starts there reads them."""
