"""Decides the next step of a turn that waits for a tool or for a person's answer."""

from bot.discussion import events as e
from bot.discussion.blockers.events import UpdateRead
from bot.discussion.run import Call
from bot.discussion.spec import APPROVE, END, REPLIED, SKIP
from bot.discussion.state import State
from bot.discussion.talk.state import Question, ToolCall

ANSWER_SECONDS = 600
"""Unless `--wait` gives another time."""


def wait_events(state: State, now: float, caught_up: bool) -> list[e.Event]:
    """Return the events that move paused turns and open questions on."""
    for call in state.calls.values():
        wants_person = call.kind == "turn" and call.speaker.human_input == "always" and not call.extra
        if wants_person and not any(question.call == call.id for question in state.questions.values()):
            return [e.QuestionPut(kind="input", speaker=call.speaker.id, call=call.id)]
    for question in state.open_questions:
        if events := _await_answer(state, question, now, caught_up):
            return events
    for call in state.paused.values():
        if not any(question.call == call.id for question in state.open_questions) and (
            events := _resume(state, call)
        ):
            return events
    return []


def answer_deadline(state: State, now: float) -> float:
    return now + (state.spec.wait or ANSWER_SECONDS)


def abandon(call: Call) -> e.Event:
    """Return the event that closes a call whose answer is no longer wanted."""
    match call.kind:
        case "turn":
            return e.TurnSkipped(call=call.id, why="cut")
        case "judge":
            return e.JudgeDismissed(call=call.id)
        case "reading":
            return e.ReadingCompleted(call=call.id)
        case "triage":
            return e.RepliesRead(call=call.id, meanings=dict.fromkeys(call.answers, "unclear"))
        case "source":
            return e.SourceRead(
                call=call.id, status="unread", why="Reading it did not finish. Share it again."
            )
        case "sift":
            return e.Sifted(call=call.id)
        case "stance":
            return e.StanceRead(call=call.id)
        case "blockers":
            # No update has this version, so it is read again.
            return UpdateRead(call=call.id, user=call.user, version=-1)
        case "pick":
            return e.Picked(call=call.id)
        case "tool":
            return e.ToolInterrupted(call=call.id)


def _await_answer(state: State, question: Question, now: float, caught_up: bool) -> list[e.Event]:
    if question.takes_words:
        for reply in state.replies.values():
            author = reply.message.author
            in_time = question.until is None or not state.place or reply.sent <= question.until
            if (
                reply.seq > question.id
                and not (author.through_app or reply.message.is_for_moot)
                and not (author.outsider and state.place)
                and in_time
            ):
                if reply.message.meaning == "unread":
                    return []
                return [
                    e.Answered(
                        ask=question.id, by=author, answer=REPLIED if reply.message.wants_answer else SKIP
                    )
                ]
    # Over HTTP, with no channel, one can write to a run but there are no buttons.
    unattended = state.origin.served and not state.place and (state.origin.parent or not question.takes_words)
    if state.decide_now or unattended or (caught_up and question.until and now >= question.until):
        return [e.Answered(ask=question.id)]
    if question.until is None and state.place is None:
        return [e.QuestionOpened(ask=question.id, until=answer_deadline(state, now))]
    return []


def _resume(state: State, call: Call) -> list[e.Event]:
    """Tools run one at a time, in the order asked for."""
    uses = state.tool_calls_in(call.id)
    if use := next((use for use in uses if not use.is_over), None):
        return _advance(call, use)
    earlier = [
        question
        for question in state.questions.values()
        if question.call == call.id and question.kind == "input"
    ]
    if earlier and earlier[-1].answer in (REPLIED, END):
        return [e.TurnSkipped(call=call.id, why="stood_in")]
    return [e.TurnResumed(call=call.id)]


def _advance(call: Call, use: ToolCall) -> list[e.Event]:
    if use.status == "running":
        return []
    if use.read_only or use.status == APPROVE:
        return [e.ToolStarted(use=use.id)]
    return [e.QuestionPut(kind="approval", speaker=call.speaker.id, call=call.id, use=use.id)]
