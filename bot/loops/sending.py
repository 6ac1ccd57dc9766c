"""Decides a webhook's steps. Each try is recorded first, and one that may act twice needs a person."""

from bot.loops import events as e
from bot.loops.definition.graph import graph_of
from bot.loops.definition.loop import Webhook
from bot.loops.definition.templates import render_json
from bot.loops.state import LoopState
from bot.text.durations import DAY
from bot.webhook import Delivered, Outcome, Retry, WebhookRefused, WebhookUnclear

PAUSES = (5, 30, 120, 600)
"""Seconds before each further attempt."""
DOUBT_SECONDS = DAY
CUT_OFF = "Moot stopped while the request was under way. Check whether the receiver acted on it."
RESTORED = "This run was restored from a backup, and may have sent it after that was taken."


def idempotency_key(run: LoopState, node: str) -> str:
    """Return the key that every attempt at this webhook carries."""
    return f"moot_{run.id}_{node}"


def begin(run: LoopState, node: Webhook, now: float) -> list[e.Event]:
    """Return the event that sends a webhook or blocks the run, or none while a retry is not yet due."""
    if not (node.unattended or run.human_approved & graph_of(run.loop).upstream(node.id)):
        error = (
            f"The webhook `{node.id}` needs a person's result or approval, and the result was an app's. "
            "Name a person as the responder, add a human gate, or say `unattended: true`."
        )
        return [e.Ended(type="blocked", error=error)]
    # A body that cannot be built fails the run before anything is on record as sent.
    render_json(node.body, run.values)
    return [] if run.retry_at and now < run.retry_at else [e.Sending(node=node.id)]


def after_attempt(run: LoopState, node: str, outcome: Outcome, now: float) -> list[e.Event]:
    """Turn an attempt's outcome into events: finish, retry later, fail or ask a person."""
    if isinstance(outcome, Delivered):
        return [e.Finished(node=node, output={"status": outcome.status})]
    if isinstance(outcome, WebhookUnclear) and outcome.status is None:
        return ask_if_arrived(run, node, outcome.reason)
    attempts = run.attempts[node]
    if isinstance(outcome, WebhookRefused) or attempts > len(PAUSES):
        tries = f" after {attempts} attempts" if attempts > 1 else ""
        return [e.Ended(type="failed", error=f"The webhook `{node}` failed{tries}. {outcome.reason}")]
    pause = max(PAUSES[attempts - 1], (outcome.after or 0) if isinstance(outcome, Retry) else 0)
    return [e.Postponed(node=node, reason=outcome.reason, until=now + pause)]


def ask_if_arrived(run: LoopState, node: str, why: str) -> list[e.Event]:
    """Ask people whether a webhook arrived. With no thread to ask in, block the run."""
    text = (
        f"The webhook `{node}` may or may not have arrived. {why} Its key is `{idempotency_key(run, node)}`."
    )
    if run.where(node) is None:
        return [e.Ended(type="blocked", error=text)]
    choices: tuple[e.Answer, ...] = ("approve", "arrived", "reject")
    return [e.Asked(node=node, matter="webhook", text=text, choices=choices, window=DOUBT_SECONDS)]
