"""Takes a blocker to whoever can clear it: offers its owner a nudge, sends that, and takes the answer."""

from dataclasses import dataclass

from bot.blockers import open_blockers
from bot.discussion.blockers import nudges, updates
from bot.discussion.blockers.events import Nudged, NudgeDone
from bot.discussion.blockers.updates import OpenBlocker
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.errors import BadField, Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.slack import posts
from bot.slack.render.blocks import Draft
from bot.slack.render.nudges import nudge
from storage import schedules

MOST_NUDGED = 5
"""People, for one blocker."""
GONE = "That blocker has been cleared or withdrawn."


@dataclass(frozen=True)
class Subject:
    """A blocker as a nudge knows it."""

    standup: State
    """The one in which it was written."""
    name: str
    said: OpenBlocker | None
    latest: list[State]
    """The standup's run whose digest people go by now, and any later one."""

    @classmethod
    def of(cls, snapshot: Snapshot, run_id: str, name: str) -> "Subject":
        ids, standup = [run_id], snapshot.load(run_id)
        while later := schedules.run_after(snapshot.db, ids[-1]):
            ids.append(later)
        latest = [snapshot.load(ids.pop())]
        while ids and not latest[0].collected:
            latest.insert(0, snapshot.load(ids.pop()))
        return cls(standup, name, nudges.called(standup, name), latest)

    @classmethod
    def shown_in(cls, snapshot: Snapshot, one: OpenBlocker) -> "Subject":
        """Trace an open blocker back to the standup in which it was written."""
        if (run_id := open_blockers.written_in(snapshot, one.blocker.key)) is None:
            raise Refusal(GONE)
        return cls.of(snapshot, run_id, nudges.name_of(snapshot.load(run_id), one))

    @property
    def is_open(self) -> bool:
        still = {one.blocker.id for one in updates.mentions(self.latest[-1])}
        return self.said is not None and self.said.blocker.id in still

    def own(self, by: Person) -> OpenBlocker:
        """Return the blocker if it is open and this person's, or refuse."""
        if not (self.said and self.is_open):
            raise Refusal(GONE)
        if self.said.blocker.owner.id != by.id:
            raise Refusal("Only its owner can nudge someone about a blocker.")
        return self.said


def draw(snapshot: Snapshot, standup: State, ref: str) -> Draft:
    """Draw one of a nudge's direct messages. Whether its blocker is open, only the latest standup knows."""
    subject = Subject.of(snapshot, standup.id, posts.nudge_ref(ref)[2])
    return nudge(standup, ref, subject.said, is_open=subject.is_open)


def after_reading(tx: Transaction, before: State, state: State) -> None:
    """Offer a nudge for each new blocker that waits on a teammate, and follow what became of old ones."""
    for user, reading in state.update_readings.items():
        if (earlier := before.update_readings.get(user)) == reading:
            continue
        settled = {*reading.settled} ^ {*(earlier.settled if earlier else ())}
        open_blockers.redraw_nudges(tx, [state.carried[one].key for one in settled if one in state.carried])
        if earlier:
            # While its edit was unread, a blocker had no words, and a nudge that was due was not sent.
            tx.redraw(state, ["nudge"])
            own = (one for one in state.nudges.values() if one.by.id == user)
            tx.queue_post(state, *(posts.nudge("ask", one.to.id, one.blocker) for one in own))
        for one in updates.blockers(state) if any(found.waits_on for found in reading.found) else ():
            if one.blocker in reading.found and nudges.waits_on_teammate(state, one):
                tx.queue_post(state, posts.nudge("offer", user, nudges.name_of(state, one)))


def send(tx: Transaction, subject: Subject, by: Person, to: Person) -> None:
    """Send someone the blocker, once. The caller has checked that they can read the standup."""
    subject.own(by)
    nudged = [user for name, user in subject.standup.nudges if name == subject.name]
    if to.id == by.id or to.kind != "person" or to.deactivated:
        raise BadField("to", "Pick a teammate who can clear it.")
    if to.id in nudged:
        raise BadField("to", f"You have nudged {to.name} about this already. I send it only once.")
    if len(nudged) >= MOST_NUDGED:
        raise BadField("to", f"You have nudged {MOST_NUDGED} people about this. Raise it in the channel.")
    tx.append(subject.standup, Nudged(blocker=subject.name, by=by, to=to))


def finish(tx: Transaction, subject: Subject, by: Person) -> None:
    """Clear a blocker on the word of someone who was nudged, and tell its owner."""
    if (subject.name, by.id) not in subject.standup.nudges:
        raise Refusal("That nudge was sent to someone else.")
    if not (subject.said and subject.is_open):
        return tx.redraw(subject.standup, ["nudge"])
    tx.append(subject.standup, NudgeDone(blocker=subject.name, by=by))
    for standup in subject.latest:
        open_blockers.strike_out(tx, standup, [subject.said])
    return None
