"""A check with people: those who were asked say whether they can live with the judge's proposal."""

from dataclasses import dataclass

from bot.discussion.asking.collection import CONSENT, OBJECTION, Collection
from bot.discussion.spec import MIN_ANONYMOUS, NO_CONSENSUS
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.discussion.verdicts import votes
from bot.discussion.verdicts.verdict import Verdict

CAN_YOU = "Can you live with the proposal?"
WHAT_CHANGE = "What would have to change?"


@dataclass(frozen=True)
class Sides:
    """The ids of those who were asked, by what they said."""

    consent: list[str]
    objection: list[str]
    silent: list[str]
    """They passed, did not answer, or said neither."""


def proposal(state: State, check: Collection) -> Verdict | None:
    """Return the verdict that people were asked about, unless it has been removed."""
    return state.verdicts[int(check.opened.ref)].verdict if state.verdicts else None


def is_about(state: State, check: Collection, verdict: Verdict) -> bool:
    """Tell whether a verdict decides what people were asked about. Conditions are part of that."""
    if (asked := proposal(state, check)) is None or asked.decision != verdict.decision:
        return False
    return verdict.source != "judge" or asked.conditions == verdict.conditions


def stands(state: State, check: Collection) -> bool:
    """Tell whether the proposal is still the one on the table."""
    if not state.verdicts or state.status == "cancelled" or state.is_taken_back:
        return False
    return not state.verdicts[-1].superseded and is_about(state, check, state.verdicts[-1].verdict)


def has_enough(state: State, check: Collection) -> bool:
    """Tell whether there are enough answers to show any."""
    return len(check.answered) >= (MIN_ANONYMOUS if state.spec.anonymous else 1)


def sides(state: State, check: Collection) -> Sides | None:
    """Sort those who were asked, once their answers are out and for as long as there are enough."""
    if not (check.is_released and has_enough(state, check)):
        return None
    users = [one.user for one in check.opened.invitees]

    def choosing(*choices: str) -> list[str]:
        return [user for user in users if check.answer(user).choices == choices]

    return Sides(choosing(CONSENT), choosing(OBJECTION), choosing())


def latest(state: State, thread: Thread) -> tuple[State, Collection] | None:
    """Return the debate's last check, and the run that holds it."""
    return next(((run, run.check) for run in reversed(thread.listed_on_card(state)) if run.check), None)


def may_check(state: State, thread: Thread) -> bool:
    """Tell whether the run's verdict can be checked: people split over it, and no check has been heard."""
    first, last = thread.first_on_card(state), latest(state, thread)
    if not (state.verdicts and first.asks_people and first.is_released and state.spec.kind == "debate"):
        return False
    ruling, verdict = state.verdicts[-1], state.verdicts[-1].verdict
    if ruling.by or ruling.superseded or verdict.decision == NO_CONSENSUS or state.status == "cancelled":
        return False
    is_split = votes.is_split(state) or votes.dissenters(state, verdict.decision) or verdict.is_plan
    return bool(is_split) and not (last and (last[1].is_open or last[1].is_released))
