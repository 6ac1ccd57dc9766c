"""Adds to a verdict the best reason of the minority among those asked, and one question for one of them."""

from collections.abc import Callable, Sequence

from bot.agents.answer import listed
from bot.agents.judge_output import QUESTION_WIDTH, JudgeOutput
from bot.agents.output import Offers
from bot.agents.templates import Templates
from bot.discussion.asking.collecting import attendance
from bot.discussion.facts.sheet import Fact
from bot.discussion.state import State
from bot.discussion.verdicts import votes
from bot.discussion.verdicts.results import match_option
from bot.discussion.verdicts.verdict import Verdict

NOBODY = "nobody"
NO_PEOPLE: Offers = {"minority": False, "question_for": False, "question": False}


class PeopleVerdict:
    """The fields that the judge fills in only after `--ask`."""

    def __init__(self, state: State, facts: Sequence[Fact]) -> None:
        answered, places = attendance(state).answered, votes.result(state)
        winner = places[0][0] if places and len(places[0]) == 1 else None
        is_split = votes.is_split(state)
        self._reasons = {
            fact.id: fact.backs
            for fact in facts
            if is_split
            and fact.backs
            and winner not in fact.backs
            and not match_option(fact.text, fact.backs)
        }
        self._is_tied = winner is None
        # A question would tell its reader, and their answer everyone, who said what.
        may_ask = state.place and not (state.spec.anonymous or state.verdicts)
        people = [person for person in state.participants if may_ask and person.id in answered]
        names = [person.name for person in people]
        self._people = {person.name: person.id for person in people if names.count(person.name) == 1}

    @property
    def offers(self) -> Offers:
        may_ask = bool(self._people)
        people = may_ask and [NOBODY, *self._people]
        return {"minority": [*self._reasons], "question_for": people, "question": may_ask}

    def lines(self, template: Templates) -> list[str]:
        values = {"ids": listed([*self._reasons]), "people": listed([*self._people]), "nobody": NOBODY}
        return [template(name, **values) for name, offer in self.offers.items() if offer]

    def finish(self, verdict: Verdict, found: JudgeOutput, tidy: Callable[[str, int], str]) -> Verdict:
        """Where the judge points at none of the minority's reasons, their first one is shown."""
        # In a tie, the minority are those whom the verdict goes against.
        reasons = [
            one for one, backs in self._reasons.items() if not self._is_tied or verdict.decision not in backs
        ]
        minority = found.minority if found.minority in reasons else next(iter(reasons), None)
        text = tidy(found.question, QUESTION_WIDTH)
        asked = self._people.get(found.question_for) if text else None
        question = {"question_for": asked, "question": text if asked else ""}
        return verdict.model_copy(update={**question, "minority": minority})
