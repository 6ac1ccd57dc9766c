"""Adds owners to a standup's verdict, and keeps accounts of people out of it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from bot.agents.answer import Schema, list_of, one_of, record, text_of
from bot.discussion.state import State
from bot.discussion.verdicts.verdict import Verdict
from bot.text.sentences import all_sentences

NOBODY = "nobody"

MOST_NAMES = 6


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
        self._spellings = {one for name in names for one in (name, *name.split()[:1], name.capitalize())}
        self._panelists = {persona.name for run in runs for persona in run.spec.panelists}

    def fields(self, text: Schema, most: int) -> dict[str, Schema]:
        step = record({"text": text, "owner": one_of([*self.owners, NOBODY])})
        name = record({"name": text_of(60), "is": one_of(["a person", "something else"])})
        return {"actions": list_of(step, most), "names": list_of(name, MOST_NAMES)}

    def take_owners(self, payload: dict[str, Any]) -> list[str | None]:
        """Leaves the actions as plain texts, like any verdict's."""
        if not isinstance(actions := payload.get("actions"), list):
            return []
        steps = [step if isinstance(step, dict) else {"text": step} for step in actions]
        payload["actions"] = [step.get("text") for step in steps]
        return [self.owners.get(str(step.get("owner"))) for step in steps]

    def finish(self, verdict: Verdict, owners: dict[str, str | None], found: Mapping[str, Any]) -> Verdict:
        """The digest says who said what, so the judge's accounts of people are dropped, true or not."""
        people = "|".join(map(re.escape, self._people(found.get("names")))) or "(?!)"
        named = re.compile(rf"(?<![A-Za-z])(?:{people})(?![a-z])|@(?i:{people})")

        def impersonal(text: str) -> str:
            return "".join(said for said in all_sentences(text) if not named.search(said)).strip()

        return verdict.model_copy(
            update={
                "summary": impersonal(verdict.summary),
                "reasoning": impersonal(verdict.reasoning),
                "caveats": tuple(filter(None, map(impersonal, verdict.caveats))),
                "dissent": tuple(filter(None, map(impersonal, verdict.dissent))),
                "owners": tuple(owners.get(text) for text in verdict.actions),
            }
        )

    def _people(self, names: object) -> set[str]:
        """Those whom the judge calls people, and the team's names unless it means another thing, like May."""
        given = [one for one in names if isinstance(one, dict)] if isinstance(names, list) else []
        people, others = (
            {
                one["name"].strip()
                for one in given
                if one.get("is") == kind and isinstance(one.get("name"), str)
            }
            for kind in ("a person", "something else")
        )
        return ((people - self._panelists) | (self._spellings - others)) - {""}
