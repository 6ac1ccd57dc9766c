"""Lets the judge of an open question name a plan of its own, and say which labels are one plan."""

from collections import Counter
from collections.abc import Iterable, Sequence

from bot.discussion.spec import USUAL_OPTIONS
from bot.discussion.state import State
from bot.discussion.verdicts.results import match_option
from bot.discussion.verdicts.verdict import Verdict

PLAN = "the headline"
"""The decision by which the judge says that its headline is the decision."""


def labels(state: State) -> list[str]:
    """List the options that panelists and people have written in."""
    return [option for option in state.options if option not in USUAL_OPTIONS and option not in state.same_as]


def same_as(state: State, groups: Iterable[Sequence[str]], chosen: str, decision: str) -> dict[str, str]:
    """Map each label to the option that it is another name for. `chosen` is PLAN, or else the decision."""
    known, found = labels(state), dict[str, str]()
    for group in groups:
        names = [name for one in group if (name := match_option(one, [*known, PLAN]))]
        if chosen in names or decision in names:
            target = decision
        else:
            target = next((found.get(name, name) for name in names if name != PLAN), "")
        found |= {name: target for name in names if name not in (target, PLAN, *found, *found.values())}
    return found


def with_plan(state: State, verdict: Verdict, merged: dict[str, str]) -> Verdict:
    """Count the ballots with each plan under one name."""
    tally = Counter(merged.get(ballot, ballot) for ballot in state.ballots.values())
    is_plan = verdict.decision not in state.decisions
    return verdict.model_copy(
        update={"same_as": merged, "is_plan": is_plan, "tally": dict(tally.most_common())}
    )
