"""What a team changes from Slack: its personas, and a channel's defaults and background."""

from collections.abc import Collection, Mapping

from bot.config.config import Config
from bot.discussion.cast import BUILT_IN
from bot.discussion.errors import Refusal
from bot.discussion.persona import Persona
from bot.discussion.request import FLAGS, MAX_NAME, build_spec
from bot.discussion.secrets import mask
from bot.discussion.spec import Person, Place
from bot.discussion.typos import nearest
from bot.runtime import team
from bot.runtime.view import View
from storage import preferences

MAX_PERSONAS = 50
"""With the others, they must fit the 100 options of the form's menu."""
MAX_BACKGROUND = 4000


def check_member(by: Person) -> None:
    if by.guest or by.outsider:
        raise Refusal("Only full members of this workspace can change Moot's settings. Ask one of them.")


def add_persona(view: View, config: Config, persona: Persona, by: Person) -> bool:
    """Whether it replaced one."""
    _check_not_fixed(config, persona.id, "Give yours another name.")
    added = preferences.every(view.db, "persona")
    if persona.id in added:
        _check_author(view, persona, by, "replace")
    elif len(added) >= MAX_PERSONAS:
        raise Refusal(
            f"{MAX_PERSONAS} personas have been added from Slack, which is the limit. "
            "Remove one with `/moot persona remove NAME`."
        )
    preferences.put(view.db, "persona", persona.id, persona.model_dump(), by.id, view.now)
    return persona.id in added


def remove_persona(view: View, config: Config, name: str, by: Person) -> tuple[Persona, int]:
    """The persona, and how many channels lost a default that named it."""
    wanted, added = " ".join(name.lower().lstrip("@").split()), preferences.every(view.db, "persona")
    if wanted not in added:
        _check_not_fixed(config, wanted, "To debate without it, name others in `--panelists`.")
        raise Refusal(
            f"There is no persona called `{name[:MAX_NAME]}`.{nearest(wanted, added)} "
            "`/moot persona list` shows them."
        )
    persona = Persona.model_validate(added[wanted])
    _check_author(view, persona, by, "remove")
    preferences.remove(view.db, "persona", wanted)
    left, losses = team.personas(view, config), 0
    # Left in place, such a default would pass to whoever next adds a persona of that name.
    for channel, flags in preferences.every(view.db, "defaults").items():
        if (kept := team.usable(flags, left)) != flags:
            _store_defaults(view, channel, kept, by)
            losses += 1
    return persona, losses


def stored_defaults(view: View, config: Config, channel: str) -> dict[str, str]:
    return team.usable(preferences.get(view.db, "defaults", channel) or {}, team.personas(view, config))


def change_defaults(
    view: View,
    config: Config,
    place: Place,
    by: Person,
    given: Mapping[str, str],
    cleared: Collection[str] = (),
) -> None:
    """Refuses what would leave the channel unable to start a debate."""
    stored = stored_defaults(view, config, place.channel)
    flags = {flag: mask(value) for flag, value in {**stored, **given}.items() if flag not in cleared}
    beneath = {**config.defaults, **team.configured(config, place.channel, place.name).defaults}
    if flags:
        build_spec("?", {**beneath, **flags}, team.personas(view, config))
    _store_defaults(view, place.channel, {flag: flags[flag] for flag in FLAGS if flag in flags}, by)


def set_background(view: View, channel: str, text: str, by: Person) -> None:
    if len(text) > MAX_BACKGROUND:
        raise Refusal(
            f"The context has {len(text):,} characters, and the limit is {MAX_BACKGROUND:,}. "
            "Keep what bears on most debates here, and give the rest in a debate's thread."
        )
    preferences.put(view.db, "context", channel, mask(text), by.id, view.now)


def _store_defaults(view: View, channel: str, flags: Mapping[str, str], by: Person) -> None:
    if flags:
        preferences.put(view.db, "defaults", channel, flags, by.id, view.now)
    else:
        preferences.remove(view.db, "defaults", channel)


def _check_not_fixed(config: Config, name: str, fix: str) -> None:
    for persona in config.personas.values():
        if name in (persona.id, persona.name.lower()):
            origin = "built in" if persona.id in BUILT_IN else "defined in moot.yml"
            raise Refusal(f"{persona.name} is {origin}, and cannot be changed from Slack. {fix}")


def _check_author(view: View, persona: Persona, by: Person, verb: str) -> None:
    author = preferences.author(view.db, "persona", persona.id)
    if by.id != author and not by.admin:
        raise Refusal(f"<@{author}> added {persona.name}, so only they or an admin can {verb} it.")
