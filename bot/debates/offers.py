"""The buttons that have a debate read more: a page that a source links to, or its channel."""

from bot.config.config import Limits
from bot.debates.actions import check_decider, current_ruling
from bot.debates.followups import follow_up_on
from bot.debates.sources import add_sources
from bot.discussion import events as e
from bot.discussion.facts.pages import linked_pages, page_id
from bot.discussion.facts.search import OPENING_SEARCH, can_search, channel_search
from bot.discussion.facts.sheet import thread_sources
from bot.discussion.spec import Person
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from storage import runs

MOST_QUESTIONS = 3


def open_page(tx: Transaction, run_id: str, wanted: str, by: Person, limits: Limits) -> None:
    """Read a page as if this person had shared its link. A second click does nothing."""
    given = tx.load(run_id)
    last = tx.load(runs.last_in(tx.db, given.thread))
    history = tx.history(last)
    if any(page_id(source.ref.url) == wanted for source in thread_sources(last, history)):
        return
    if (page := linked_pages(last, history).get(wanted)) is None:
        raise Refusal("That link has been edited or deleted since. To have it read, share it in the thread.")
    state, rights = follow_up_on(tx, given, limits), {"trusted": not (by.guest or by.outsider)}
    add_sources(tx, state, [page.ref.model_copy(update={"is_clicked": True, **rights})], page.message)
    if state.closed and not state.started:
        text = "I am reading it, but the panel has finished here. Reopen the debate to have it weighed."
        buttons = [("Reopen", "reopen", f"{state.id}|")]
        tx.notify_user(by.id, state.origin.channel, text, thread_ts=state.thread_ts, buttons=buttons)


def search_channel(tx: Transaction, run_id: str, ref: str, by: Person, limits: Limits) -> None:
    """Look in the channel for what a verdict says is missing. The panel may then search it too."""
    given = tx.load(run_id)
    check_decider(given, by, or_starter=True)
    brief = current_ruling(given, ref).verdict.brief
    if not can_search(given, tx.history(given)):
        raise Refusal("This debate cannot search its channel. Link the messages that matter.")
    state = follow_up_on(tx, given, limits)
    if any(source.ref.search for source in state.sources.values()):
        return
    missing = [channel_search(one.question) for one in (brief.unknowns if brief else ())[:MOST_QUESTIONS]]
    add_sources(
        tx, state, [one.model_copy(update={"is_clicked": True}) for one in (OPENING_SEARCH, *missing)]
    )
    if state.closed and not state.started:
        tx.append(state, e.Reopened(by=by))
    tx.redraw(given, ["verdict"])
    text = "I am searching this channel. The thread’s first message will say what I find."
    tx.notify_user(by.id, state.origin.channel, text, thread_ts=state.thread_ts)
