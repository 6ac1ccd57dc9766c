"""Words what a loop's question adds to a debate's messages."""

import json

from bot.discussion.kinds.loop_question import takes_text
from bot.discussion.spec import NO_CONSENSUS, LoopQuestion
from bot.discussion.state import State
from bot.discussion.verdicts.state import Ruling
from bot.slack.render import words

_USUAL = {"decision", "rationale"}


def invitation(state: State, asking: LoopQuestion) -> str:
    until = words.until(state)
    if asking.judge == "alone":
        return f"Open{until}. Only the judge’s result counts, and it reads your replies."
    return f"Open{until}. {words.sentence(words.deciders(state))} can decide with {_how(asking)}."


def no_result(state: State, asking: LoopQuestion, ruling: Ruling) -> str:
    """Explain why the loop cannot use the judge's verdict."""
    split = ruling.verdict.decision == NO_CONSENSUS
    why = "The panel is split" if split else "This is not in the form that the loop needs"
    return f"{why}, so there is no result. " + ("" if state.end else invitation(state, asking))


def metadata(state: State, asking: LoopQuestion) -> dict[str, str]:
    """Return the metadata that another bot needs in order to answer."""
    about = {"run": state.origin.parent or "", "discussion": state.id, "loop": state.spec.loop or ""}
    return about | {"responder": state.spec.named_decider or "", "content_rule": asking.demand.rule}


def _how(asking: LoopQuestion) -> str:
    demand = asking.demand
    if takes_text(demand):
        return "`RESULT: your answer`"
    needed = (demand.produces or {}).get("required", [])
    if demand.rule.startswith("json_path:"):
        needed = [*needed, demand.rule.partition(":")[2].partition(".")[0]]
    if set(needed) <= _USUAL:
        return words.HOW_TO_DECIDE
    return f"`RESULT: {words.inline(json.dumps(dict.fromkeys(needed, '…'), ensure_ascii=False), 300)}`"
