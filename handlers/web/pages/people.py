"""Turns Slack's ids into names for a page, and the names typed in a form back into ids."""

import re

from bot.errors import BadField
from bot.slack.people import People
from bot.text.flags import split_list

_ID = re.compile(r"<@([UW][A-Z0-9]++)(?:\|[^<>]*+)?+>|\b([UW][A-Z0-9]{3,}+)\b")
_IDS = re.compile(r"(?i:anyone)|(?:\s*+[<@]*+[UWSB][A-Z0-9]{2,}+>?+)++")


def with_names(people: People, text: str) -> str:
    return _ID.sub(lambda found: people.name(found[1] or found[2]) or found[0], text)


def for_form(people: People, users: tuple[str, ...]) -> str:
    """List people as `with_ids` reads them back. Whoever shares a name keeps their id."""
    names = ((user, people.name(user) or "") for user in users)
    return ", ".join(
        name if people.called(name) == [user] and split_list(name) == [name] else user for user, name in names
    )


def with_ids(people: People, field: str, text: str) -> str:
    ids = []
    for item in split_list(text):
        found = [item] if _IDS.fullmatch(item) else people.called(item.removeprefix("@"))
        if len(found) != 1:
            how = f"{len(found)} people are" if found else "Nobody in Slack is"
            raise BadField(field, f"{how} called `{item[:40]}`. Check the name, or give their member id.")
        ids += found
    return ",".join(ids)
