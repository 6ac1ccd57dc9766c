"""Adds owners to a standup's verdict, and keeps accounts of people out of it."""

import re
from collections.abc import Sequence
from typing import Any

from bot.agents.answer import Schema, list_of, one_of, record
from bot.discussion.state import State
from bot.discussion.verdict import Verdict
from bot.text.sentences import sentences

NOBODY = "nobody"

_REPORTED = re.compile(r"\b[A-Z]\w+ (?:said|says|reported|reports|mentioned|noted|stated|confirmed)\b|@\w")


class StandupVerdict:
    """The fields that only a standup's judge fills in."""

    def __init__(self, state: State, history: Sequence[State]) -> None:
        runs = [*history, state]
        people = {user: person for run in runs for user, person in run.people.items()}
        names = [person.name for person in people.values()]
        spoke = {reply.message.author.id for run in runs for reply in run.replies.values()}
        # A step goes only to someone who took part, and never to one of two with the same name.
        self.owners = {
            p.name: user for user, p in people.items() if user in spoke and names.count(p.name) == 1
        }
        spellings = {spelling for name in names for spelling in (name, *name.split()[:1], name.capitalize())}
        self._named = re.compile(
            rf"(?<![A-Za-z])(?:{'|'.join(map(re.escape, spellings)) or '(?!)'})(?![a-z])"
        )

    def fields(self, text: Schema, most: int) -> dict[str, Schema]:
        step = record({"text": text, "owner": one_of([*self.owners, NOBODY])})
        return {"actions": list_of(step, most)}

    def take_owners(self, payload: dict[str, Any]) -> list[str | None]:
        """Leaves the actions as plain texts, like any verdict's."""
        if not isinstance(actions := payload.get("actions"), list):
            return []
        steps = [step if isinstance(step, dict) else {"text": step} for step in actions]
        payload["actions"] = [step.get("text") for step in steps]
        return [self.owners.get(str(step.get("owner"))) for step in steps]

    def finish(self, verdict: Verdict, owners: dict[str, str | None]) -> Verdict:
        """The digest says who said what, so the judge's accounts of people are dropped, true or not."""

        def impersonal(text: str) -> str:
            said = sentences(text) or [text]
            return "".join(s for s in said if not (self._named.search(s) or _REPORTED.search(s))).strip()

        return verdict.model_copy(
            update={
                "summary": impersonal(verdict.summary),
                "reasoning": impersonal(verdict.reasoning),
                "caveats": tuple(filter(None, map(impersonal, verdict.caveats))),
                "dissent": tuple(filter(None, map(impersonal, verdict.dissent))),
                "owners": tuple(owners.get(text) for text in verdict.actions),
            }
        )
