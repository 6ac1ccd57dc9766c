"""Reads and changes a team's personas and channel defaults: moot.yml, and over it what Slack set."""

from collections.abc import Collection, Mapping
from contextlib import closing, suppress

from sqlalchemy import Connection

from bot.config.config import ChannelConfig, Config
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.persona import UNPLACED, Persona
from bot.discussion.request import MAX_NAME, build_spec, read_flag
from bot.discussion.spec import Person, Place
from bot.discussion.state import State
from bot.discussion.talk.replies import addressee
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.flags import FLAGS
from bot.text.masking import mask
from bot.text.typos import nearest
from storage import database, preferences, schema


def personas(
    snapshot: Snapshot, config: Config, channel: str | None = None, name: str = ""
) -> dict[str, Persona]:
    """Return every persona by id, less each briefing that is kept to another channel than this."""
    where = identify(snapshot, channel, name)[0] if channel else None
    return {key: persona.seated_in(where) for key, persona in as_defined(snapshot, config).items()}


def as_defined(snapshot: Snapshot, config: Config) -> dict[str, Persona]:
    """Return every persona with its briefing. Slack cannot replace one that is built in or in moot.yml."""
    return _personas(snapshot.db, config)


def peek_personas(database_url: str, config: Config) -> Mapping[str, Persona]:
    """Return the personas without creating or migrating the database."""
    with closing(database.backend_for(database_url)) as backend:
        if backend.exists():
            with database.snapshot(backend) as db:
                if schema.revision_of(db, backend.name):
                    return _personas(db, config)
    return config.personas


def _personas(db: Connection, config: Config) -> dict[str, Persona]:
    added = {name: stored_persona(data) for name, data in preferences.every(db, "persona").items()}
    return {**added, **config.personas}


def stored_persona(data: Mapping[str, object]) -> Persona:
    """Read a persona from Slack. Earlier releases did not note where its briefing was given."""
    return Persona.model_validate({"briefing_channel": UNPLACED, **data})


def check_writable(db: Connection) -> None:
    """Take the write lock and change nothing, since no persona has an empty name."""
    preferences.remove(db, "persona", "")


def addressed(snapshot: Snapshot, config: Config, state: State, text: str) -> Persona | None:
    """Return the persona that a reply calls on, which may be any but the judge."""
    spec, known = state.spec, personas(snapshot, config, state.place.channel if state.place else None)
    others = [persona for persona in known.values() if persona.id != spec.judge.id]
    return addressee(text, spec.panelists, others)


def defaults(snapshot: Snapshot, config: Config, channel: str | None, name: str = "") -> dict[str, str]:
    """Return a channel's flag values, the more specific winning."""
    if channel is None:
        return dict(config.defaults)
    channel, name = identify(snapshot, channel, name)
    stored = preferences.get(snapshot.db, "defaults", channel)
    # A persona may have left moot.yml since, and that must not stop every debate in the channel.
    stored = usable(stored, personas(snapshot, config)) if stored else {}
    return {**config.defaults, **configured(config, channel, name).defaults, **stored}


def usable(flags: Mapping[str, str], known: Mapping[str, Persona]) -> dict[str, str]:
    """Those flags that still pass their check."""
    kept = {}
    for flag, value in flags.items():
        with suppress(Refusal):
            read_flag(flag, value, known)
            kept[flag] = value
    return kept


def background(snapshot: Snapshot, config: Config, channel: str, name: str) -> str:
    """Return the context that every debate in a channel reads."""
    parts = (configured(config, channel, name).context, preferences.get(snapshot.db, "context", channel))
    return mask("\n\n".join(part for part in parts if part))


def configured(config: Config, channel: str, name: str) -> ChannelConfig:
    return config.channels.get(channel) or config.channels.get(name) or ChannelConfig()


def identify(snapshot: Snapshot, channel: str, name: str = "") -> tuple[str, str]:
    """Return a channel's id and name, as far as they are known without asking Slack."""
    if name:
        return channel, name
    names, bare = preferences.every(snapshot.db, "channel"), channel.strip().lstrip("#").lower()
    if channel in names:
        return channel, names[channel]
    return next((known for known in names if names[known] == bare), channel), bare


MAX_PERSONAS = 50
"""With the others, they must fit the 100 options of the form's menu."""
MAX_BACKGROUND = 4000


def check_member(by: Person) -> None:
    if by.guest or by.outsider:
        raise Refusal("Only full members of this workspace can change Moot's settings. Ask one of them.")


def add_persona(snapshot: Snapshot, config: Config, persona: Persona, by: Person) -> bool:
    """Store a persona, and return whether it replaced one."""
    _check_not_fixed(config, persona.id, "Give yours another name.")
    added = preferences.every(snapshot.db, "persona")
    if persona.id in added:
        _check_author(snapshot, persona, by, "replace")
    elif len(added) >= MAX_PERSONAS:
        raise Refusal(
            f"{MAX_PERSONAS} personas have been added from Slack, which is the limit. "
            "Remove one with `/moot persona remove NAME`."
        )
    preferences.put(snapshot.db, "persona", persona.id, persona.model_dump(), by.id, snapshot.now)
    return persona.id in added


def remove_persona(snapshot: Snapshot, config: Config, name: str, by: Person) -> tuple[Persona, int]:
    """Remove a persona. Return it, and how many channels lost a default that named it."""
    wanted, added = " ".join(name.lower().lstrip("@").split()), preferences.every(snapshot.db, "persona")
    if wanted not in added:
        _check_not_fixed(config, wanted, "To debate without it, name others in `--panelists`.")
        raise Refusal(
            f"There is no persona called `{name[:MAX_NAME]}`.{nearest(wanted, added)} "
            "`/moot persona list` shows them."
        )
    persona = Persona.model_validate(added[wanted])
    _check_author(snapshot, persona, by, "remove")
    preferences.remove(snapshot.db, "persona", wanted)
    left, losses = personas(snapshot, config), 0
    # Left in place, such a default would pass to whoever next adds a persona of that name.
    for channel, flags in preferences.every(snapshot.db, "defaults").items():
        if (kept := usable(flags, left)) != flags:
            _store_defaults(snapshot, channel, kept, by)
            losses += 1
    return persona, losses


def stored_defaults(snapshot: Snapshot, config: Config, channel: str) -> dict[str, str]:
    return usable(preferences.get(snapshot.db, "defaults", channel) or {}, personas(snapshot, config))


def change_defaults(
    snapshot: Snapshot,
    config: Config,
    place: Place,
    by: Person,
    given: Mapping[str, str],
    cleared: Collection[str] = (),
) -> None:
    """Set and clear a channel's defaults. Refuses what would leave the channel unable to start a debate."""
    stored = stored_defaults(snapshot, config, place.channel)
    flags = {flag: mask(value) for flag, value in {**stored, **given}.items() if flag not in cleared}
    beneath = {**config.defaults, **configured(config, place.channel, place.name).defaults}
    if flags:
        build_spec("?", {**beneath, **flags}, personas(snapshot, config))
    _store_defaults(snapshot, place.channel, {flag: flags[flag] for flag in FLAGS if flag in flags}, by)


def set_background(snapshot: Snapshot, channel: str, text: str, by: Person) -> None:
    if len(text) > MAX_BACKGROUND:
        raise Refusal(
            f"The context has {len(text):,} characters, and the limit is {MAX_BACKGROUND:,}. "
            "Keep what bears on most debates here, and give the rest in a debate's thread."
        )
    preferences.put(snapshot.db, "context", channel, mask(text), by.id, snapshot.now)


def clear_background(snapshot: Snapshot, channel: str) -> None:
    """Remove the context that was set for a channel from Slack."""
    preferences.remove(snapshot.db, "context", channel)


def stored_background(snapshot: Snapshot, channel: str) -> str:
    """Return the context that was set for a channel from Slack."""
    return preferences.get(snapshot.db, "context", channel) or ""


def author(snapshot: Snapshot, kind: preferences.Kind, name: str) -> str | None:
    """Return the id of the person who last set a persona, or a channel's defaults or context."""
    return preferences.author(snapshot.db, kind, name)


def _store_defaults(snapshot: Snapshot, channel: str, flags: Mapping[str, str], by: Person) -> None:
    if flags:
        preferences.put(snapshot.db, "defaults", channel, flags, by.id, snapshot.now)
    else:
        preferences.remove(snapshot.db, "defaults", channel)


def _check_not_fixed(config: Config, name: str, fix: str) -> None:
    for persona in config.personas.values():
        if name in (persona.id, persona.name.lower()):
            origin = "built in" if persona.id in BUILT_IN else "defined in moot.yml"
            raise Refusal(f"{persona.name} is {origin}, and cannot be changed from Slack. {fix}")


def _check_author(snapshot: Snapshot, persona: Persona, by: Person, verb: str) -> None:
    author = preferences.author(snapshot.db, "persona", persona.id)
    if by.id != author and not by.admin:
        raise Refusal(f"<@{author}> added {persona.name}, so only they or an admin can {verb} it.")
