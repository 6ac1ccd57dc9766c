"""Adds to a run the sources that a request or a reply gives, and takes them away with that reply."""

from collections.abc import Sequence

from bot.config.config import Limits
from bot.debates.followups import start_follow_up
from bot.debates.searches import any_message
from bot.discussion import events as e
from bot.discussion.facts.search import MAX_SEARCHES, can_search, may_search
from bot.discussion.facts.sifting import quoted
from bot.discussion.facts.sources import (
    MAX_IN_MESSAGE,
    MAX_IN_THREAD,
    Content,
    Source,
    SourceRef,
    linked_message,
)
from bot.discussion.kinds import kind_of
from bot.discussion.state import State
from bot.eventlog.codec import text_key
from bot.eventlog.transaction import Transaction
from bot.slack.posts import CARD
from bot.sources.given import ReadFile
from storage import citations, events, runs


def add_sources(tx: Transaction, state: State, refs: Sequence[SourceRef], message: str | None = None) -> None:
    """Have a live run read those sources that it lacks. A later run of a thread reads a link afresh."""
    if not (refs and state.next_fact and state.spec.panelists):
        return
    _add_searches(tx, state, [ref for ref in refs if ref.search])
    refs = [ref for ref in refs if not ref.search]
    have = {s.ref.identity for s in state.sources.values() if not s.content or s.content.excerpts}
    new = list({ref.identity: ref for ref in refs if ref.identity not in have}.values())
    known = [source for run in (*tx.history(state), state) for source in run.sources.values()]
    known = [source for source in known if not source.ref.search]
    room = min(
        MAX_IN_MESSAGE - sum(bool(message) and s.message == message for s in known),
        MAX_IN_THREAD - len(known),
    )
    # Past a limit, the first that is left out stands for all, and a thread says so once.
    for index, ref in enumerate(new[: max(room + 1, 0)]):
        tx.append(state, e.SourceAdded(message=message, text=ref.model_dump_json()))
        _note_citation(tx, state, ref)
        if index == room:
            limit = f"{MAX_IN_MESSAGE} sources a message and {MAX_IN_THREAD} a thread"
            rest = f"It and {len(new) - room - 1} more are" if len(new) > room + 1 else "It is"
            why = f"{rest} past the limit of {limit}. Give only those that matter."
            tx.append(state, e.source_read(state.seq, Content(status="unread", why=why)))


def _add_searches(tx: Transaction, state: State, refs: Sequence[SourceRef]) -> None:
    """Add those that are allowed and new. They have a limit of their own."""
    for ref in refs:
        made = [source.ref.search for source in state.sources.values() if source.ref.search]
        is_allowed = (can_search if ref.is_clicked else may_search)(state, tx.history(state))
        if is_allowed and ref.search not in made and len(made) < MAX_SEARCHES:
            tx.append(state, e.SourceAdded(text=ref.model_dump_json()))
            channel = str(state.origin.channel)
            citations.add(tx.db, state.id, "message", any_message(channel), channel)


def add_from_reply(
    tx: Transaction, debate: State, key: str, refs: Sequence[SourceRef], limits: Limits
) -> None:
    """Add the sources that a reply, or its edit, newly gives. After a verdict, a follow-up reads them."""
    runs_so_far = map(tx.load, (row.id for row in runs.in_thread(tx.db, debate.thread)))
    given = {s.ref.identity for run in runs_so_far for s in run.sources.values() if s.message == key}
    thread, new = tx.thread(debate.thread), [ref for ref in refs if ref.identity not in given]
    if new and (thread.live or kind_of(debate).follows_up):
        add_sources(tx, thread.live or start_follow_up(tx, thread, limits), new, key)


def add_files(tx: Transaction, state: State, files: Sequence[ReadFile]) -> None:
    """Add files that a caller handed in, and that have been read."""
    for file in files:
        tx.append(state, e.SourceAdded(text=file.ref.model_dump_json()))
        tx.bill(state, state.calls[state.seq], file.model, 0, file.usage)
        tx.append(state, e.source_read(state.seq, file.content))


def withdraw_sources(tx: Transaction, thread: str, message: str, but: Sequence[SourceRef] = ()) -> str:
    """Erase the sources that a reply gave, but for those that it still has. Return the words that went."""
    tx.flush()
    kept, gone = {ref.identity for ref in but}, list[str]()
    for row in runs.in_thread(tx.db, thread):
        found = [
            s for s in tx.load(row.id).sources.values() if s.message == message and s.ref.identity not in kept
        ]
        gone += [erase_sources(tx, row.id, found)] if found else []
    return "\n".join(filter(None, gone))


def erase_sources(tx: Transaction, run_id: str, sources: Sequence[Source]) -> str:
    """Erase some of a run's sources, and return their words. States loaded before are out of date."""
    for seq in (seq for source in sources for seq in (source.id, source.read_at)):
        events.erase_text(tx.db, text_key(run_id, seq))
    state = tx.reload(run_id)
    tx.append(state, *([] if state.end else [e.FactsChanged()]))
    tx.queue_post(tx.load(runs.last_in(tx.db, state.thread)), CARD)
    return "\n".join(quoted_words(tx, state, source) for source in sources)


def quoted_words(tx: Transaction, state: State, source: Source) -> str:
    """Return what the thread had of a source on its sheet. Nobody can have copied the rest."""
    picked = {number for row in runs.in_thread(tx.db, state.thread) for number in tx.load(row.id).picked}
    return "\n".join(one.text for one in quoted(state, source, picked))


def _note_citation(tx: Transaction, state: State, ref: SourceRef) -> None:
    if ref.slack_file:
        citations.add(tx.db, state.id, "file" if ref.file_id else "linked_file", ref.slack_file)
    elif key := linked_message(ref.url):
        citations.add(tx.db, state.id, "message", key, key.partition("/")[0])
