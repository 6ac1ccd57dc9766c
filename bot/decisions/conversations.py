"""Keeps a conversation's last questions for a day, so that a follow-up knows them.

Of an answer only the ids of its entries are kept. They are looked up afresh, for whoever reads the next one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.text.durations import DAY
from storage import preferences

KEPT_SECONDS = DAY
MOST_QUESTIONS = 3


@dataclass(frozen=True)
class Earlier:
    """The questions so far, oldest first, and the entries of the last answer."""

    questions: Sequence[str] = ()
    cited: Sequence[str] = ()


def add_question(tx: Transaction, name: str, question: str) -> Earlier:
    """Note a question, and return what came before it."""
    forget_old(tx)
    earlier = Earlier(**preferences.get(tx.db, "conversation", name) or {})
    questions = [*earlier.questions, question][-MOST_QUESTIONS:]
    preferences.put(tx.db, "conversation", name, {"questions": questions, "cited": earlier.cited}, "", tx.now)
    return earlier


def add_answer(tx: Transaction, name: str, cited: Sequence[str]) -> None:
    """Note what the answer cited, unless the conversation was forgotten meanwhile."""
    if known := preferences.get(tx.db, "conversation", name):
        preferences.put(tx.db, "conversation", name, known | {"cited": cited}, "", tx.now)


def last_question(snapshot: Snapshot, name: str) -> str:
    known = preferences.get(snapshot.db, "conversation", name)
    return str(known["questions"][-1]) if known else ""


def starting_with(snapshot: Snapshot, start: str) -> list[str]:
    return [name for name in preferences.every(snapshot.db, "conversation") if name.startswith(start)]


def forget(tx: Transaction, names: Sequence[str]) -> None:
    for name in names:
        preferences.remove(tx.db, "conversation", name)


def has_old(snapshot: Snapshot) -> bool:
    return bool(preferences.set_before(snapshot.db, "conversation", snapshot.now - KEPT_SECONDS))


def forget_old(tx: Transaction) -> None:
    forget(tx, preferences.set_before(tx.db, "conversation", tx.now - KEPT_SECONDS))
