"""Takes away what models wrote with a private answer before them, once its writer has withdrawn it.

No search finds a paraphrase, so all of it goes. Ballots and the decision stay.
"""

import re
from collections import Counter

from bot.discussion.events import LookedUp
from bot.discussion.state import State
from bot.discussion.stored import Holds
from bot.discussion.verdicts.verdict import Verdict
from bot.erasure.rewriting import (
    Json,
    class_of,
    field_types,
    reload,
    reworded,
    reworded_event,
    rewrite_events,
)
from bot.eventlog.codec import text_key
from bot.eventlog.transaction import Transaction
from bot.slack.posts import Post
from bot.text.copies import REMOVED, RUN
from storage import events, posts, runs
from storage.events import EventRow

WITHDRAWN = "Removed, since it drew on a private answer that was taken back."
_WORD = re.compile(r"\w+")


def takes_back(before: str, after: str) -> bool:
    """Tell whether an edit drops so much that it is more than a correction."""
    had, has = (Counter(_WORD.findall(text.casefold())) for text in (before, after))
    lost, whole = (len("".join(words.elements())) for words in (had - has, had))
    return not after or lost >= RUN or 2 * lost > whole


def remove_paraphrases(tx: Transaction, thread: str, since: float) -> str:
    """Remove the thread's turns and the judge's words since then, and return them."""
    gone: list[str] = []
    steps: set[str] = set()

    def erased(row: EventRow, data: Json) -> Json:
        verdict = data.get("verdict", {})
        if row.at >= since and verdict.get("source") == "judge":
            gone.extend(_empty(verdict, steps))
        # Whoever has taken up a step keeps it, without the judge's wording.
        return reworded_event(row, data, without_step)

    def without_step(holds: Holds, text: str) -> str:
        return REMOVED if holds is Holds.PROSE and text in steps else text

    for run_id in [row.id for row in runs.in_thread(tx.db, thread)]:
        gone += _erase_turns(tx, tx.load(run_id), since)
        rewrite_events(tx, run_id, erased)
        reload(tx, run_id)
    if words := "\n".join(text for text in gone if text not in ("", WITHDRAWN, REMOVED)):
        tx.redraw(tx.load(thread), ["answers", "assignment", "floor", "request"])
    return words


def _erase_turns(tx: Transaction, state: State, since: float) -> list[str]:
    rows = [row for row in events.after(tx.db, state.id, 0) if row.at >= since]
    later = {row.seq for row in rows}
    turns = [turn for turn in state.turns if turn.seq in later and turn.text not in ("", WITHDRAWN)]
    for seq in later & state.calculations.keys() | {row.seq for row in rows if class_of(row) is LookedUp}:
        events.erase_text(tx.db, text_key(state.id, seq))
    for turn in turns:
        events.rewrite_text(tx.db, text_key(state.id, turn.seq), WITHDRAWN)
        for use in state.tool_calls_in(turn.call.id):
            events.rewrite_text(tx.db, text_key(state.id, use.id), "{}")
        posts.send_again(tx.db, Post("turn", str(turn.seq)).id(state))
    return [turn.text for turn in turns]


def _empty(verdict: Json, steps: set[str]) -> list[str]:
    """Take the prose out of a stored verdict, and return it. Its steps are added to `steps`."""
    actions, question, gone = verdict.get("actions", []), verdict.get("question", ""), list[str]()

    def take(holds: Holds, text: str) -> str:
        if holds not in (Holds.PROSE, Holds.REASON):
            return text
        gone.append(text)
        return ""

    # An earlier decision's words are not the judge's.
    for name in [name for name in verdict if name not in ("relies_on", "contradicts")]:
        if (left := reworded(field_types(Verdict).get(name), verdict[name], take)) != verdict[name]:
            verdict[name] = [] if isinstance(left, list) else left
    steps.update(filter(None, actions))
    # Later events name a step by its place.
    verdict.update(recommendation=WITHDRAWN, actions=[""] * len(actions), question=question and REMOVED)
    verdict.pop("brief", None)
    return gone
