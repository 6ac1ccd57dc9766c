"""Where a briefing from Slack may be used. Only its author chooses: nobody else has been shown it."""

from hashlib import sha256

from bot.discussion.persona import Persona
from bot.discussion.spec import Person
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.slack.render.briefing import briefing_notice
from bot.team.team_settings import stored_persona
from storage import preferences


def version_of(persona: Persona) -> str:
    """Return what a button carries, so that it can never publish a later briefing."""
    return sha256(persona.briefing.encode(errors="replace")).hexdigest()[:16]


def own_briefing(snapshot: Snapshot, name: str, by: Person, version: str | None = None) -> Persona:
    """Return the persona to which this person gave a briefing, or refuse."""
    data = preferences.get(snapshot.db, "persona", name)
    if not (data and data["briefing"]):
        raise Refusal(
            f"No persona called `{name[:40]}` has a briefing from Slack. `/moot persona list` shows them."
        )
    persona, author = stored_persona(data), preferences.author(snapshot.db, "persona", name)
    if author != by.id:
        raise Refusal(f"<@{author}> gave {persona.name} its briefing, so only they can say where it is used.")
    if version not in (None, version_of(persona)):
        raise Refusal(f"{persona.name} has another briefing now. Type `/moot persona where {name}`.")
    return persona


def place(tx: Transaction, name: str, version: str, channel: str | None, by: Person) -> Persona:
    """Keep a briefing to one channel, or with None, give it to the workspace."""
    persona = own_briefing(tx, name, by, version).model_copy(update={"briefing_channel": channel})
    preferences.put(tx.db, "persona", name, persona.model_dump(), by.id, tx.now)
    return persona


def unasked(snapshot: Snapshot) -> list[Persona]:
    """List the personas whose briefing an earlier release stored, and whose author is yet to be asked."""
    stored = preferences.every(snapshot.db, "persona").values()
    return [stored_persona(data) for data in stored if data["briefing"] and "briefing_channel" not in data]


def ask_authors(tx: Transaction) -> None:
    """Ask each of those authors, once and by direct message."""
    for persona in unasked(tx):
        author = preferences.author(tx.db, "persona", persona.id) or ""
        preferences.put(tx.db, "persona", persona.id, persona.model_dump(), author, tx.now)
        opening = f"You gave the persona {persona.name} this briefing:\n“{persona.briefing}”"
        tx.notify_user(author, None, briefing_notice(opening, persona, version_of(persona)))
