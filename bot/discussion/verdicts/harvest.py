"""Turns a checked result into a verdict, and says who may give one."""

from collections.abc import Mapping
from typing import Any

from bot.discussion import events as e
from bot.discussion import unread
from bot.discussion.kinds import kind_of
from bot.discussion.kinds.debate import Payload
from bot.discussion.kinds.loop_question import headline
from bot.discussion.run import Call
from bot.discussion.spec import ANYONE, Person
from bot.discussion.state import State
from bot.discussion.steps import is_stale
from bot.discussion.verdicts.tally import missing, tally
from bot.discussion.verdicts.verdict import Verdict
from bot.text.masking import mask

MAX_ITEMS = 10
MAX_PROSE = 10_000
ONLY_JUDGE_DECIDES = "This loop takes only the judge's result. Reply with your reasons, and it reads them."


def may_decide(state: State, person: Person) -> bool:
    """Tell whether this person's result counts."""
    return not only_judge_decides(state) and is_in_charge(state, person)


def only_judge_decides(state: State) -> bool:
    """Tell whether a loop takes only the judge's result."""
    return state.spec.asking is not None and state.spec.asking.judge == "alone"


def is_in_charge(state: State, person: Person) -> bool:
    """Tell whether this is the decider or, with none named, the starter or an admin."""
    return has_authority(person, state.spec.decider, state.origin.starter)


def has_authority(person: Person, decider: str | None, starter: str | None) -> bool:
    """Say whether `person` may decide. Authority comes from the sender's id, never from anything written."""
    if decider and decider != ANYONE:
        return decider in (person.id, person.bot_id)
    if person.through_app or person.outsider:
        return False
    return decider == ANYONE or starter is None or person.id == starter or person.admin


def may_stop(state: State, person: Person) -> bool:
    """Tell whether this person may cancel the run."""
    return person.id == state.origin.starter or is_in_charge(state, person)


def verdict_of(state: State, payload: Mapping[str, Any], by: Person | None) -> Verdict:
    """Build a verdict from a payload that has passed `check_result`. With nobody given, it is the judge's."""

    def prose(*names: str) -> str:
        found = (payload[name] for name in names if isinstance(payload.get(name), str))
        return mask(next(found, "")[:MAX_PROSE]).strip()

    def items(name: str) -> tuple[str, ...]:
        value = payload.get(name)
        listed = value if isinstance(value, list) else [value]
        texts = [mask(item[:MAX_PROSE]).strip() for item in listed[:MAX_ITEMS] if isinstance(item, str)]
        return tuple(dict.fromkeys(text for text in texts if text))

    return Verdict(
        **(kind_of(state).result_fields(dict(payload)) if by else {"decision": payload["decision"]}),
        source=by.kind if by else "judge",
        decided_by=by.id if by else state.spec.judge.id,
        recommendation=prose("recommendation"),
        summary=prose("summary"),
        reasoning=prose("rationale", "reasoning", "reason", "text"),
        conditions=items("conditions"),
        caveats=items("caveats"),
        dissent=items("dissent"),
        actions=items("actions"),
        tally=tally(state),
        missing=() if by else missing(state),
    )


def judged(state: State, call: Call, outcome: Verdict | e.Summarised | str) -> list[e.Event]:
    """Return the events for the judge's verdict, or for why there is none, given the run as it is by now."""
    if call.id not in state.calls:
        return []
    # A reply that is still being read may be news.
    is_early = not state.judge_restarts and any(one.wants_answer for one in unread.replies(state))
    if state.stop or is_early or is_stale(state, call) or (state.advice and isinstance(outcome, str)):
        return [e.JudgeDismissed(call=call.id)]
    if isinstance(outcome, str):
        return [e.Ended(type="failed", error=f"The judge could not rule. {outcome}")]
    if isinstance(outcome, e.Summarised):
        return [outcome]
    if kind_of(state).only_advises(outcome):
        return [e.Advised(verdict=outcome)]
    return [e.Ruled(verdict=outcome), e.Ended(type="completed")]


def proposed(state: State, message: e.Message) -> Payload | None:
    """Return what a proposal would decide, unless its message has been edited to say something else."""
    kind = kind_of(state)
    typed = kind.read_result(message.text.removeprefix("@Moot"), from_bot=True)
    if not isinstance(typed, dict) and message.author.through_app:
        # It may have come as metadata.
        typed = kind.check_result({"decision": message.proposal})
    return typed if isinstance(typed, dict) and headline(typed) == message.proposal else None
