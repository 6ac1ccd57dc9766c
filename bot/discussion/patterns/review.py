"""Maker and checker: the proposer proposes, any specialists comment, and the critic approves or objects."""

from functools import partial

from bot.discussion.patterns.cue import Cue, Next
from bot.discussion.spec import CONDITIONAL, NO_CONSENSUS
from bot.discussion.state import State
from bot.discussion.talk.state import Turn
from bot.discussion.verdicts.tally import missing
from bot.discussion.verdicts.verdict import Verdict

APPROVED = "approved"
"""The decision, where the approved proposal named no option."""


def review(state: State) -> Next:
    check = _latest(state)[1]
    if (check and check.approves) or state.floor != "unopened":
        return None
    proposer, *specialists, critic = state.spec.panelists
    for number in range(max(state.round, 1), state.spec.rounds + 1):
        for stage in ([proposer], specialists, [critic]):
            if due := [p for p in stage if p in state.usable_panelists and (number, p.id) not in state.cued]:
                return Cue(number, due)
    return None


def review_verdict(state: State) -> Verdict:
    """No model is asked: the result is what was approved."""
    (proposal, check), critic = _latest(state), state.spec.panelists[-1]
    verdict = partial(Verdict, source="judge", decided_by=critic.id, missing=missing(state))
    undecided = partial(verdict, decision=NO_CONSENSUS, summary=proposal.text if proposal else "")
    if not (proposal and check):
        return undecided(
            recommendation=f"{critic.name} has not reviewed the proposal.", conditions=("A review.",)
        )
    if not check.approves:
        return undecided(
            recommendation=f"{critic.name} did not approve the proposal.", conditions=(check.text,)
        )
    if proposal.ballot is None and state.spec.options:
        return undecided(
            recommendation="The approved proposal backs no option.", conditions=("A choice of one.",)
        )
    return verdict(
        decision=proposal.ballot or APPROVED,
        recommendation=proposal.text,
        summary=f"{critic.name} approved this in round {check.call.round}.",
        reasoning=check.text,
        conditions=("Those in the proposal.",) * (proposal.ballot == CONDITIONAL),
    )


def with_judges_work(settled: Verdict, judged: Verdict) -> Verdict:
    """Keep the result that the critic settled, and add the judge's facts, next steps and brief to it."""
    own = {name: getattr(settled, name) for name in ("decided_by", "recommendation", "summary", "tally")}
    conditions = (settled.decision == CONDITIONAL and judged.conditions) or settled.conditions
    reasoning = settled.reasoning or judged.reasoning
    return judged.model_copy(update={**own, "conditions": conditions, "reasoning": reasoning})


def _latest(state: State) -> tuple[Turn | None, Turn | None]:
    """The last proposal, and the critic's last word since. Only that turn's typed field approves."""
    proposer, *_, critic = (persona.id for persona in state.spec.panelists)
    proposal = next(
        (t for t in reversed(state.turns) if t.call.speaker.id == proposer and not t.call.extra), None
    )
    since = (t for t in reversed(state.turns) if proposal and t.call.id > proposal.seq)
    return proposal, next((turn for turn in since if turn.call.speaker.id == critic), None)
