"""Finds the people and groups that a request names: by its own mentions first, then in Slack's directory."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import SequenceMatcher

from bot.agents.intent import EVERYONE, ME
from bot.intents.plain_request import PlainRequest
from bot.slack.markup import mentioned

CLOSE = 0.8
"""How alike a name and its misspelling are at least."""

_GROUP = re.compile(r"<!subteam\^(S[A-Z0-9]+)(?:\|([^<>]*))?>")

Words = tuple[str, ...]


async def find_people(
    request: PlainRequest, names: Sequence[str], channel: str | None
) -> tuple[list[str], list[str]]:
    """Return the ids that `names` stand for, and a problem for each name that is not clear."""
    if not (names := [name for name in names if _words(name)]):
        return [], []
    workspace, found, problems = request.server.workspace, list[str](), list[str]()
    members = await workspace.channels.members(channel) if channel else set()
    marked, directory = await _marked(request), await _directory(request, members)
    for name in names:
        if same := [one for one, known in marked.items() if _words(name) in map(_words, known)]:
            found += same
        elif name == ME:
            found.append(request.by.id)
        elif name == EVERYONE and channel:
            found += sorted(members & directory.keys())
        elif name != EVERYONE:
            fitting = matching(name, marked) or matching(name, directory, members)
            found += fitting if len(fitting) == 1 else []
            problems += [] if len(fitting) == 1 else [_unclear(name, len(fitting))]
    return [*dict.fromkeys(found)], problems


def matching(name: str, directory: Mapping[str, Sequence[str]], members: Collection[str] = ()) -> list[str]:
    """List the ids whose names fit best. Of several people, those in the channel are meant."""
    given = _words(name)
    tests: list[Callable[[Words], bool]] = [
        lambda known: known == given,
        lambda known: set(given) <= set(known),
        # "the platform team" is @platform, but "the legal team" is not @team.
        lambda known: set(known) <= set(given) and 2 * len("".join(known)) > len("".join(given)),
        lambda known: SequenceMatcher(None, " ".join(known), " ".join(given)).ratio() >= CLOSE,
    ]
    known = {one: [words for words in map(_words, names) if words] for one, names in directory.items()}
    exact, wider, *loose = ([one for one in known if any(map(test, known[one]))] for test in tests)
    # A Sam elsewhere in the workspace is less likely than the Sam Lee who is here.
    for fitting in (exact + wider, *loose):
        near = [one for one in fitting if one in members or one.startswith("S")] or fitting
        if near:
            return [*dict.fromkeys([one for one in near if one in exact] or near)]
    return []


async def _marked(request: PlainRequest) -> dict[str, Sequence[str]]:
    """Map those whom the message mentions to the names that a model was shown for them."""
    workspace, text = request.server.workspace, request.offer.text
    people = await workspace.people.several([one for one in mentioned(text) if one != workspace.api.me.user])
    groups: dict[str, Sequence[str]] = {group: [label or group] for group, label in _GROUP.findall(text)}
    return {**{person.id: [person.name] for person in people}, **groups}


async def _directory(request: PlainRequest, members: Collection[str]) -> dict[str, Sequence[str]]:
    """Guests and outsiders may know only of those who are in the channel."""
    people, is_member = request.server.workspace.people, not (request.by.guest or request.by.outsider)
    known = [*await people.several(members), *(await people.colleagues() if is_member else ())]
    found = {one.id: people.names(one.id) for one in known if one.kind == "person" and not one.deactivated}
    groups = await people.groups() if is_member else {}
    return {**found, **{one: group.names for one, group in groups.items()}}


def _words(name: str) -> Words:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return tuple(re.findall(r"[^\W_]+", "".join(char for char in letters if not unicodedata.combining(char))))


def _unclear(name: str, fitting: int) -> str:
    found = f"{fitting} people or groups" if fitting else "nobody"
    return f"I found {found} called “{name}”. Mention whom you mean, or pick them under Edit."
