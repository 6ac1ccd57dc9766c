"""Finds a debate's newest brief, and makes a file of it."""

from bot.discussion.report import brief_report
from bot.discussion.run_json import BriefJson
from bot.discussion.state import State
from bot.discussion.verdicts.memo import newest_briefed
from bot.errors import Missing
from bot.eventlog.snapshot import Snapshot
from bot.text.word import word_file

FORMATS = ("md", "docx")
NO_BRIEF = "A brief comes with the judge's verdict in a debate, and goes when that is removed or erased."


def newest_brief(snapshot: Snapshot, state: State) -> BriefJson:
    """Return the brief of the run's debate, which a follow-up may have written anew, or raise `Missing`."""
    run = newest_briefed(snapshot.thread(state.thread), state)
    if run is None or (brief := brief_report(run, snapshot.history(run))) is None:
        raise Missing(f"Run {state.id} has no brief. {NO_BRIEF}")
    return brief


def brief_file(markdown: str, form: str) -> bytes:
    """Return a brief in one of `FORMATS`. Making a Word file takes long enough to need a thread."""
    return word_file(markdown) if form == "docx" else markdown.encode(errors="replace")
