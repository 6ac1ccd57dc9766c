"""Adds to a verdict the best reason of the minority among those who were asked."""

from collections.abc import Sequence

from bot.discussion.facts.sheet import Fact
from bot.discussion.state import State
from bot.discussion.verdicts import votes
from bot.discussion.verdicts.results import match_option
from bot.discussion.verdicts.verdict import Verdict


class PeopleVerdict:
    """The field that the judge fills in only after `--ask`."""

    def __init__(self, state: State, facts: Sequence[Fact]) -> None:
        places = votes.result(state)
        winner = places[0][0] if places and len(places[0]) == 1 else None
        is_split = state.asks_people and votes.is_split(state)
        self.reasons = {
            fact.id: fact.backs
            for fact in facts
            if is_split
            and fact.backs
            and winner not in fact.backs
            and not match_option(fact.text, fact.backs)
        }
        self._is_tied = winner is None

    def finish(self, verdict: Verdict, pointed: str) -> Verdict:
        """Where the judge points at none of the minority's reasons, their first one is shown."""
        # In a tie, the minority are those whom the verdict goes against.
        reasons = [
            one for one, backs in self.reasons.items() if not self._is_tied or verdict.decision not in backs
        ]
        return verdict.model_copy(
            update={"minority": pointed if pointed in reasons else next(iter(reasons), None)}
        )
