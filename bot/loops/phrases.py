"""A loop's events in words. Plain text, with code in backticks."""

from bot.discussion.payloads import headline
from bot.loops import events as e
from bot.loops.definition.loop import AskNode, Branch, Gate, RunAgent, Webhook
from bot.loops.state import LoggedEvent, LoopState
from bot.text.durations import spoken

LABELS: dict[e.Matter, dict[e.Answer, str]] = {
    "gate": {"approve": "Approve", "revise": "Ask again", "reject": "Reject"},
    "budget": {"approve": "Go on", "reject": "Stop here"},
    "webhook": {"approve": "Send again", "arrived": "It arrived", "reject": "Stop here"},
}


def phrase(run: LoopState, entry: LoggedEvent) -> str | None:
    """None for an event that is not worth a line."""
    match event := entry.event:
        case e.Delegated():
            return _delegated(run, event)
        case e.Passed(by=None):
            return f"`{event.node}`: the check `{event.criterion}` passed. {event.text}".strip()
        case e.Passed() if event.by:
            return f"`{event.node}`: {event.by.name} approved."
        case e.Objected():
            return f"`{event.node}`: `{event.criterion}` objects. {' '.join(event.issues.values())}"
        case e.Revised():
            return f"`{event.node}`: the question in `{event.ask}` is asked again."
        case e.Corrected():
            who = event.by.name if event.by else "Someone"
            return f"`{event.node}`: {who} overrode the result. It is now {headline(event.output)}."
        case e.Asked():
            return f"`{event.node}`: waiting for a person. {event.text}".strip()
        case e.Granted():
            return "The budget was granted again."
        case e.Sending():
            return f"`{event.node}`: sending the webhook."
        case e.Postponed():
            pause = spoken(event.until - entry.at)
            return f"`{event.node}`: {event.reason} It is sent again in {pause}, with the same key."
        case e.Finished():
            return _finished(run, event)
        case e.Ended():
            return f"The loop `{run.loop.name}` ended: {event.type}. {event.error or ''}".strip()
    return None


def _delegated(run: LoopState, event: e.Delegated) -> str:
    match node := run.loop.node(event.node):
        case AskNode():
            place = run.places[node.id]
            return f"`{node.id}`: asking in {f'#{place.name}' if place.name else place.channel}."
        case RunAgent():
            return f"`{node.id}`: {node.agent} is at work."
    return f"`{node.id}`: checking the result."


def _finished(run: LoopState, event: e.Finished) -> str | None:
    match node := run.loop.node(event.node):
        case AskNode():
            who = event.by.name if event.by else "the judge"
            return f"`{node.id}`: the result is {headline(event.output)}, from {who}."
        case Gate():
            return f"`{node.id}`: the gate is passed."
        case Branch():
            return f"`{node.id}`: `{node.condition}` is {'true' if event.output['result'] else 'false'}."
        case RunAgent():
            called = ", ".join(f"`{name}`" for name in dict.fromkeys(event.output["tools"]))
            did = f"called {called}" if called else "called no tool, so no action taken"
            return f"`{node.id}`: {node.agent} {did}."
        case Webhook():
            how = (
                f"{event.by.name} says that it arrived"
                if event.by
                else f"delivered ({event.output['status']})"
            )
            return f"`{node.id}`: {how}."
    return None
