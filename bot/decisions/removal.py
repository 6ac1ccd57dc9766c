"""Takes a decision off the log, and erases its words wherever Moot has copied them.

The talk of a debate is not its decision, and stays. A record is nothing else, so all of it goes.
"""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from bot.debates.actions import check_decider
from bot.debates.citations import forget_decisions
from bot.decisions.recording import SHORTEST_ID
from bot.discussion import events as e
from bot.discussion.asking.collection import CollectionClosed
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.stored import Holds
from bot.erasure.rewriting import Json, class_of, recalling, reload, reworded_event, rewrite_events
from bot.erasure.words import follow_news, follow_sheet, mark_erased, withdraw_doubts
from bot.errors import Missing, Refusal
from bot.eventlog.codec import KIND
from bot.eventlog.transaction import Transaction
from bot.runs import listing
from bot.text.copies import REMOVED
from storage import decisions, events, posts, preferences, runs
from storage.events import EventRow


class RemovalJson(TypedDict):
    """What the removal of a decision changed."""

    removed: Annotated[list[str], Field(description="Its id, then those of its debate's earlier verdicts.")]
    restored: Annotated[
        list[str], Field(description="The decisions that it had replaced, which stand again.")
    ]


def remove(tx: Transaction, given: str, by: Person | None) -> RemovalJson:
    """Remove the decision whose id starts with `given`. With nobody given, it is the operator."""
    state = _removable(tx, given, by)
    on_card = [
        run for row in runs.in_thread(tx.db, state.thread) if (run := tx.load(row.id)).card == state.card
    ]
    if not on_card[-1].end:
        tx.append(on_card[-1], e.Ended(type="no-op"))
    gone = _with_its_history(state, on_card)
    ids, was_on_log = [run.id for run in gone], [run.id for run in gone if run.current_verdict]
    own_words = {ruling.verdict.decision for run in gone for ruling in run.verdicts} - (
        {*on_card[0].options} - on_card[0].plans
    )
    restored = _release_replaced(tx, gone, by)
    _forget_elsewhere(tx, gone)
    for run in map(tx.load, ids):
        closing = [CollectionClosed(collection=one.id) for one in run.open_collections]
        was_announced = any(ruling.by for ruling in run.verdicts) and not run.is_imported
        tx.append(run, *closing, e.Removed(by=by, was_announced=was_announced))
    tx.flush()
    decisions.remove(tx.db, ids)
    tx.redraw(state, ["answers"])
    for run_id in ids:
        rewrite_events(tx, run_id, _without_verdict)
    if state.spec.is_record and not any(run.listed for run in on_card if run.id != state.id):
        _erase_record(tx, state, on_card)
    for run in on_card:
        rewrite_events(tx, run.id, partial(_without_options, own_words))
        reload(tx, run.id)
    withdraw_doubts(tx, ids, lambda doubt: True)
    follow_news(tx, state.thread)
    if told := by.id if by else state.origin.starter:
        tx.flush()
        posts.mark_erasing(tx.db, state.thread, told)
    mark_erased(tx, indexed=True)
    return {"removed": was_on_log, "restored": restored}


def _removable(tx: Transaction, given: str, by: Person | None) -> State:
    if len(given.strip()) < SHORTEST_ID:
        raise Missing(f"Give at least {SHORTEST_ID} characters of the decision's id.")
    state = tx.load(listing.whole_id(tx, KIND, given, "decision", "A search of the log"))
    if state.current_verdict is None:
        raise Missing(
            "That decision has been removed already." if state.removed else "That run has no decision."
        )
    if by:
        check_decider(state, by)
    thread, loop = tx.thread(state.thread), state.origin.parent if state.spec.loop else None
    if thread.busy and thread.about(state).live:
        raise Refusal("That decision is being debated again. Stop the debate, then remove it.")
    if loop and tx.row(loop).status in runs.LIVE:
        raise Refusal("A loop that is still running acts on that decision. Cancel the loop, then remove it.")
    return state


def _with_its_history(state: State, on_card: Sequence[State]) -> list[State]:
    """Return the run, and those of its debate that it replaced or that upheld it."""
    gone = [state]
    for run in gone:
        drawn = (one for one in on_card if run.id in (one.superseded_by, one.upheld and one.upheld.run))
        gone.extend([one for one in drawn if all(one.id != known.id for known in gone)])
    return gone


def _release_replaced(tx: Transaction, gone: Sequence[State], by: Person | None) -> list[str]:
    """Have what these runs replaced stand again, or pass it on to whatever has replaced them in turn."""
    ids, state = {run.id for run in gone}, gone[0]
    others = {
        *(run.id for run in tx.thread(state.thread).runs),
        *(one for run in gone for one in run.supersedes),
    }
    replaced = [run for run in map(tx.load, sorted(others - ids)) if run.superseded_by in ids]
    if state.verdicts[-1].superseded:
        for run in replaced:
            link = tx.load(state.superseded_by).link if state.superseded_by else None
            tx.append(run, e.Superseded(by_run=state.superseded_by or "", decision="", link=link))
        return []
    for run in replaced:
        tx.append(run, e.Restored(by=by))
    return [run.id for run in replaced if run.current_verdict]


def _forget_elsewhere(tx: Transaction, gone: Sequence[State]) -> None:
    """Take the decisions out of the debates that recalled them, and the standups that recapped them."""
    ids, since = {run.id for run in gone}, min(run.created_at for run in gone)
    made = {(run.link, ruling.verdict.decision) for run in gone for ruling in run.verdicts if run.link}
    found = {one for run_id in ids for one in events.runs_holding(tx.db, run_id, since)}
    for run_id in sorted((found | recalling(tx, gone, since)) - ids):
        if tx.row(run_id).kind != KIND:
            continue
        forget_decisions(tx, tx.load(run_id), ids)
        if rewrite_events(tx, run_id, partial(_without_recap, tx, made)):
            follow_sheet(tx, tx.row(run_id).thread)


def _without_recap(tx: Transaction, made: Collection[tuple[str, str]], row: EventRow, data: Json) -> Json:
    standup = data.get("spec", {}).get("standup") or {}
    if (last := standup.get("last")) and (last["link"], last["decision"]) in made:
        standup["last"] = None
        # The panel's background is the same recap in words.
        events.erase_text(tx.db, row.text_key)
    return data


def _without_verdict(row: EventRow, data: Json) -> Json:
    """Later events name a next step by its place, so each keeps one."""
    if not issubclass(class_of(row), e.VerdictEvent | e.PremiseEvent):
        return data
    data = reworded_event(row, data, lambda holds, text: text if holds is Holds.KEPT else "")
    for holder in (data, data.get("recorded", {})):
        if old := holder.get("verdict"):
            author = {"source": old["source"], "decided_by": old["decided_by"]}
            holder["verdict"] = {**author, "decision": REMOVED, "actions": old.get("actions", [])}
    return data


def _without_options(gone: Collection[str], row: EventRow, data: Json) -> Json:
    """A decision in someone's own words is an option in the follow-ups after it."""
    return (
        data | {"options": [REMOVED if one in gone else one for one in data["options"]]}
        if "options" in data
        else data
    )


def _erase_record(tx: Transaction, state: State, on_card: Sequence[State]) -> None:
    """Erase its question, which talk under it has copied too, and the quotations that only it holds."""

    def untitled(row: EventRow, data: Json) -> Json:
        return data | {"spec": data["spec"] | {"topic": REMOVED}, "options": []} if "spec" in data else data

    for run in on_card:
        rewrite_events(tx, run.id, untitled)
    others = [run for run in tx.thread(state.thread).listed if run.card != state.card]
    needed = {key for run in others for past in (*tx.history(run), run) for key in past.replies}
    for key in state.replies.keys() - needed:
        events.erase_text(tx.db, key)
    for name, run_id in preferences.every(tx.db, "imported").items():
        if run_id == state.id:
            preferences.remove(tx.db, "imported", name)
