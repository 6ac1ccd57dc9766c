"""Finds a debate's newest brief, shows it in its thread, and makes a file of it."""

from dataclasses import dataclass
from hashlib import sha256

from bot.discussion.report import brief_report
from bot.discussion.run_json import BriefJson
from bot.discussion.state import State
from bot.discussion.verdicts.memo import brief_markdown, newest_briefed
from bot.errors import Missing, Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.slack.posts import Post
from bot.slack.render.notices import brief_is_posted
from bot.text.word import word_file
from storage import posts

FORMATS = ("md", "docx")
NO_BRIEF = "A brief comes with the judge's verdict in a debate, and goes when that is removed or erased."
SAME_FILE_SECONDS = 60


@dataclass(frozen=True)
class FileRequest:
    """Who asked for a brief as a file, and when. It is the `ref` of the file's post."""

    form: str
    digest: str
    """Of the brief as it read then. The file goes once an erasure finds it changed."""
    user: str
    at: str

    @classmethod
    def of(cls, ref: str) -> "FileRequest":
        return cls(*ref.split("."))

    @property
    def ref(self) -> str:
        return f"{self.form}.{self.digest}.{self.user}.{self.at}"


def digest(markdown: str) -> str:
    return sha256(markdown.encode(errors="replace")).hexdigest()[:8]


def show_brief(tx: Transaction, state: State, user: str) -> bool:
    """Post the newest brief of the run's debate in its thread, or point `user` to it if it is there.

    Return False if there is none. No model is called.
    """
    if (run := newest_briefed(tx.thread(state.thread), state)) is None or run.place is None:
        return False
    if (posted := posts.get(tx.db, Post("brief").id(run))) and posted.ts:
        address = f"{run.place.link(posted.ts)}?thread_ts={run.thread_ts}&cid={run.place.channel}"
        tx.notify_user(user, run.place.channel, brief_is_posted(address), thread_ts=run.thread_ts)
    tx.queue_post(run, Post("brief"))
    tx.awaited.add(run.id)
    tx.touch(run)
    return True


def send_file(tx: Transaction, state: State, user: str, form: str) -> None:
    """Have the run's brief put into its thread as a file. A second click within a minute adds none."""
    if not (text := brief_markdown(state, tx.history(state))):
        raise Refusal(f"This has no brief any longer. {NO_BRIEF}")
    wanted = FileRequest(form, digest(text), user, str(int(tx.now)))
    earlier = (FileRequest.of(ref) for _, ref in posts.of_kind(tx.db, state.thread, "brief_file"))
    recent = {(one.form, one.digest) for one in earlier if tx.now - int(one.at) < SAME_FILE_SECONDS}
    if (wanted.form, wanted.digest) not in recent:
        tx.queue_post(state, Post("brief_file", wanted.ref))


def newest_brief(snapshot: Snapshot, state: State) -> BriefJson:
    """Return the brief of the run's debate, which a follow-up may have written anew, or raise `Missing`."""
    run = newest_briefed(snapshot.thread(state.thread), state)
    if run is None or (brief := brief_report(run, snapshot.history(run))) is None:
        raise Missing(f"Run {state.id} has no brief. {NO_BRIEF}")
    return brief


def brief_file(markdown: str, form: str) -> bytes:
    """Return a brief in one of `FORMATS`. Making a Word file takes long enough to need a thread."""
    return word_file(markdown) if form == "docx" else markdown.encode(errors="replace")
