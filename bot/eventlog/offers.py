"""What Moot has shown a person that it would do, kept until they press a button or a day has passed."""

from bot.discussion.stored import Stored
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.slack.render.blocks import Draft
from bot.text.durations import DAY
from storage import preferences, runs

KEEP_SECONDS = DAY


class Offer(Stored):
    """A request as it was understood. With no `action` it was not, and only its words go into a form."""

    key: str
    """Its message's. A run that comes of it has this as its request key, so there is never a second."""
    at: float
    user: str
    channel: str
    thread_ts: str | None = None
    ts: str = ""
    version: str = ""
    """Tells its buttons from those of an offer that it has replaced."""
    text: str = ""
    """In Slack's markup."""
    parts: tuple[str, ...] = ()
    """The messages that `text` is made of, once it has been corrected."""
    action: str = ""
    to: str | None = None
    """The channel in which it is to happen, if that is known."""
    fields: dict[str, str] = {}  # noqa: RUF012
    flags: dict[str, str] = {}  # noqa: RUF012

    @property
    def value(self) -> str:
        """What its buttons carry."""
        return f"{self.key}|{self.version}"


def put(tx: Transaction, offer: Offer) -> None:
    preferences.put(tx.db, "offer", offer.key, offer.model_dump(), offer.user, tx.now)


def remove(tx: Transaction, key: str) -> bool:
    """Withdraw an offer. Return whether it was there."""
    return preferences.remove(tx.db, "offer", key)


def close(tx: Transaction, offer: Offer, told: Draft | str | None = None) -> None:
    """Withdraw an offer that has been taken up, and tell its asker once what came of it."""
    if remove(tx, offer.key) and told:
        thread_ts, is_direct = (
            None if offer.ts == offer.thread_ts else offer.thread_ts,
            offer.channel[0] == "D",
        )
        tx.notify_user(offer.user, offer.channel, told, thread_ts=thread_ts, stays=is_direct)


def is_open(snapshot: Snapshot, key: str) -> bool:
    return preferences.get(snapshot.db, "offer", key) is not None


def every(snapshot: Snapshot) -> list[Offer]:
    """List the offers, the oldest first."""
    found = map(Offer.model_validate, preferences.every(snapshot.db, "offer").values())
    return sorted(found, key=lambda offer: offer.at)


def clicked(snapshot: Snapshot, key: str, version: str, user: str) -> Offer:
    """Return the offer that a button was under, or refuse the click."""
    stored = preferences.get(snapshot.db, "offer", key)
    offer = Offer.model_validate(stored) if stored else None
    if offer is None or snapshot.now > offer.at + KEEP_SECONDS:
        raise Refusal(
            "That has been done or withdrawn, or is over a day old. If you still want it, ask again."
        )
    if offer.user != user:
        raise Refusal("Only the person who asked for that can press it. Mention me to ask for your own.")
    if offer.version != version:
        raise Refusal("You have changed that request since. Use the buttons under my newer answer.")
    return offer


def check_unused(snapshot: Snapshot, key: str | None) -> None:
    """Refuse a form whose offer was taken up while it was open."""
    if key and runs.by_request(snapshot.db, key):
        raise Refusal("That request has been carried out already, so this changed nothing. Close the form.")
