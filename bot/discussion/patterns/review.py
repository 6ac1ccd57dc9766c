"""Maker and checker: the proposer proposes, any specialists comment, and the critic approves or objects."""

from bot.discussion.patterns.cue import Cue, Next
from bot.discussion.spec import CONDITIONAL, NO_CONSENSUS
from bot.discussion.state import State, Turn
from bot.discussion.tally import missing
from bot.discussion.verdict import Verdict

APPROVED = "approved"
"""The decision, where the approved proposal named no option."""


def review(state: State) -> Next:
    if _approved(state):
        return None
    proposer, *specialists, critic = state.spec.panelists
    for number in range(max(state.round, 1), state.spec.rounds + 1):
        for stage in ([proposer], specialists, [critic]):
            if due := [p for p in stage if p in state.able and (number, p.id) not in state.asked]:
                return Cue(number, due)
    return None


def review_verdict(state: State) -> Verdict:
    """No model is asked: the result is what was approved."""
    proposer, *_, critic = state.spec.panelists
    proposal, check = _last(state, proposer.id), _last(state, critic.id)
    verdict = Verdict(
        decision=NO_CONSENSUS,
        source="judge",
        decided_by=critic.id,
        recommendation=f"{critic.name} did not approve the proposal. Its objections are still open.",
        summary=proposal.text if proposal else "",
        conditions=(check.text,) if check else (),
        missing=missing(state),
    )
    if not (proposal and check and _approved(state)):
        return verdict
    decision = proposal.ballot or APPROVED
    return verdict.model_copy(
        update={
            "decision": decision,
            "recommendation": proposal.text,
            "summary": f"{critic.name} approved this in round {check.call.round}.",
            "reasoning": check.text,
            "conditions": ("Those in the proposal.",) * (decision == CONDITIONAL),
        }
    )


def _approved(state: State) -> bool:
    """Only the critic's typed field approves, and only a proposal that it has read."""
    proposal, check = (_last(state, state.spec.panelists[seat].id) for seat in (0, -1))
    return bool(proposal and check and check.approves and check.call.id > proposal.seq)


def _last(state: State, speaker: str) -> Turn | None:
    return next((t for t in reversed(state.turns) if t.call.speaker.id == speaker and not t.call.extra), None)
