"""Stores the names of those whom the log knows only by id, for lookups that cannot ask Slack."""

from collections.abc import Iterator

from bot.discussion.state import State
from bot.engine.runtime import Runtime
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.slack.pacing import Priority, priority
from bot.slack.workspace import Workspace
from storage import decisions, listing, preferences

REFRESH_SECONDS = 3600


class Names:
    """A job of the leader. It covers whoever owns a next step, or starts or is to decide a debate."""

    def __init__(self, runtime: Runtime, workspace: Workspace) -> None:
        self._log, self._clock, self._people = runtime.log, runtime.clock, workspace.people
        self._seen: set[str] = set()
        self._new: set[str] = set()
        self._next_look = 0.0

    def notice(self, tx: Transaction) -> bool:
        """Note whom a commit names. Return whether any of them is new."""
        self._new.update({user for state in tx.touched.values() for user in _named_in(state)} - self._seen)
        return bool(self._new)

    async def store(self) -> float:
        """Store the new names, and every hour all of them. Return when to look again."""
        now, wanted = self._clock.now(), set(self._new)
        if is_due := now >= self._next_look:
            wanted |= await self._log.read(_awaited)
        with priority(Priority.BULK):
            people = await self._people.several([user for user in wanted if user.startswith(("U", "W"))])
        stored = await self._log.db.read(lambda db: preferences.every(db, "person")) if people else {}
        changed = [person for person in people if person.name not in (person.id, stored.get(person.id))]

        def work(tx: Transaction) -> None:
            for person in changed:
                preferences.put(tx.db, "person", person.id, person.name, "", now)

        if changed:
            await self._log.write(work)
        self._seen |= wanted
        self._new -= wanted
        self._next_look = now + REFRESH_SECONDS if is_due else self._next_look
        return self._next_look


def _named_in(state: State) -> Iterator[str]:
    owners = (step.owner for ruling in state.verdicts[-1:] for step in ruling.steps)
    return filter(None, (state.origin.starter, state.spec.deciding_user, *owners))


def _awaited(snapshot: Snapshot) -> set[str]:
    return decisions.owners(snapshot.db) | listing.people_of_open(snapshot.db)
