"""Adds owners to a standup's verdict, and keeps accounts of people out of it."""

import re
from collections.abc import Callable, Sequence

from bot.agents.judge_output import Name, StandupOutput
from bot.discussion.state import State
from bot.discussion.verdicts.verdict import Verdict
from bot.text.sentences import all_sentences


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

    def finish(self, verdict: Verdict, found: StandupOutput, tidy: Callable[[str], str]) -> Verdict:
        """The digest says who said what, so the judge's accounts of people are dropped, true or not."""
        owners = {tidy(step.text): self.owners.get(step.owner) for step in found.actions}
        people = "|".join(map(re.escape, self._people(found.names))) or "(?!)"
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

    def _people(self, names: Sequence[Name]) -> set[str]:
        """Those whom the judge calls people, and the team's names unless it means another thing, like May."""
        people = {one.name.strip() for one in names if one.kind == "a person"}
        others = {one.name.strip() for one in names if one.kind != "a person"}
        return ((people - self._panelists) | (self._spellings - others)) - {""}
