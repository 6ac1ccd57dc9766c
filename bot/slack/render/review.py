"""On its review date, the thread is asked whether a decision still holds."""

from bot.discussion.state import State, VerdictRecord
from bot.slack.render import words
from bot.slack.render.blocks import Draft, actions, button, context, mention, section


def review(state: State, ref: str) -> Draft | None:
    """`ref` is the review date, since a decision may be reviewed more than once."""
    if state.current_verdict is None:
        return None
    if not (state.review_open and ref == (state.review_date or "")):
        text = _outcome(state, ref)
        return Draft(text, [context(f":calendar: {text}")])
    decision, topic = (
        words.option(state.current_verdict.verdict.decision),
        words.inline(state.spec.topic, 150),
    )
    asked, value = _whom_to_ask(state, state.current_verdict), f"{state.id}|{len(state.verdicts) - 1}"
    question = f"{mention(asked)}, does this still hold?" if asked else "Does this still hold?"
    blocks = [
        section(f":calendar: *Time to review.* {words.sentence(question)}\n*{decision}* — {topic}"),
        actions(button("Still holds", "reaffirm", value, "primary"), button("Reopen", "reopen", value)),
    ]
    return Draft(f"Does this still hold? {decision} — {topic}", blocks)


def _whom_to_ask(state: State, ruling: VerdictRecord) -> str | None:
    if ruling.by and ruling.by.kind == "person":
        return ruling.by.id
    return state.spec.named_decider or state.origin.starter


def _outcome(state: State, ref: str) -> str:
    """What closed this review: the first thing done to the decision after its date was set."""
    set_at = [i for i, act in enumerate(state.history) if act.action == "review_set" and act.detail == ref]
    since = state.history[set_at[-1] + 1 :] if set_at else []
    for act in since:
        if act.action == "reaffirmed" and act.by:
            return f"{words.name(act.by.name)} confirmed that the decision still holds."
        if act.action == "reopened" and act.by:
            return f"{words.name(act.by.name)} reopened the decision at its review."
        if act.action in ("overridden", "superseded"):
            return "The decision that was up for review has been replaced."
        if act.action == "review_set":
            return f"The review was moved to {words.day(act.detail)}." if act.detail else "No review is due."
    return "No review is due."
