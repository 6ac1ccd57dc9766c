"""Finds whom a blocker waits on, and the blocker that a nudge is about.

A nudge belongs to the standup in which its blocker was first written, so that it goes with those words.
"""

from bot.discussion.blockers.updates import OpenBlocker, written
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.text.sentences import name_words


def name_of(standup: State, one: OpenBlocker) -> str:
    """Return what nudges call a blocker. It stays the same when its sentence is reworded."""
    return standup.first_marks.get(one.mark, one.mark)


def called(standup: State, name: str) -> OpenBlocker | None:
    """Return a blocker that was written in this standup, cleared or not, unless its words are gone."""
    return next((one for one in written(standup) if one.text and name_of(standup, one) == name), None)


def teammates(standup: State, one: OpenBlocker) -> list[Person]:
    """List those of the standup's people whom the blocker's name for someone may mean."""
    given = name_words(one.waits_on)
    others = [person for person in standup.people.values() if person.id != one.blocker.owner.id]
    fitting = [person for person in others if given and given <= name_words(person.name)]
    exact = [person for person in fitting if given == name_words(person.name)]
    return exact if one.waits_on.startswith("@") else fitting


def teammate(standup: State, one: OpenBlocker) -> Person | None:
    """Return whom the blocker waits on, if that can be only one person."""
    return found[0] if len(found := teammates(standup, one)) == 1 else None


def waits_on_teammate(standup: State, one: OpenBlocker) -> bool:
    """Whoever is mentioned is in the workspace, if not in the standup."""
    return one.waits_on.startswith("@") or bool(teammates(standup, one))
