"""Draws the posts that ask people something: during the talk, on a proposal, and at a review."""

import json

from bot.discussion.facts.state import Reply
from bot.discussion.run import HistoryEntry
from bot.discussion.spec import APPROVE, DENY, END, REPLIED, SKIP
from bot.discussion.state import State
from bot.discussion.talk.state import Question, ToolCall
from bot.discussion.thread import Thread
from bot.discussion.verdicts import harvest
from bot.discussion.verdicts.state import Ruling
from bot.slack.render import words
from bot.slack.render.blocks import (
    MAX_TEXT,
    Block,
    Draft,
    actions,
    button,
    context,
    mention,
    plain,
    section,
    small_print,
    when,
)

_LABELS = {APPROVE: "Approve", DENY: "Deny", SKIP: "Go on without me", END: "End the talk"}
_OUTCOMES = {"done": "It ran.", "failed": "It failed.", "running": "It is running."}


def question(state: State, ref: str) -> Draft | None:
    """Draw a question to people in the middle of the talk, or its outcome once it is closed."""
    question = state.questions[int(ref)]
    name = words.name(question.speaker.name) if question.speaker else ""
    if question.closed or state.end:
        text = _outcome(state, question, name)
        return Draft(text, [context(text)]) if text else None
    names = {persona.id: persona.name for persona in state.spec.panelists}
    buttons = [
        button(
            names[choice] if question.kind == "pick" and choice != END else _LABELS[choice],
            f"answer:{index}",
            f"{state.id}|{ref}",
        )
        for index, choice in enumerate(question.choices)
    ]
    text, shown = _wording(state, question, name)
    unanswered = "it is not run" if question.kind == "approval" else "the talk goes on without one"
    until = f"With no answer by {when(question.until)}, {unanswered}." if question.until else ""
    return Draft(text, [section(text), *shown, actions(*buttons), *small_print(until)])


def proposal(state: State, ref: str, thread: Thread) -> Draft | None:
    """Offer a result that was typed by someone who may not decide to those who may."""
    reply = state.replies.get(ref)
    # An ended run takes no more events, so a reply deleted by then shows only as erased text.
    if reply is None or reply.message.proposal is None or not reply.message.text:
        return None
    # It may spell out the decision that was removed.
    acts = (act for run in (state, *thread.runs) if run.card == state.card for act in run.history)
    if any(act.action == "removed" and act.at >= reply.at for act in acts):
        return None
    if not reply.message.author.through_app and harvest.proposed(state, reply.message) is None:
        return None
    author, proposed = words.name(reply.message.author.name), words.option(reply.message.proposal)
    act, outcome = _decision_since(reply, thread.about(state)), ""
    if confirmer := state.confirmed.get(ref):
        outcome = f"{words.name(confirmer.name)} confirmed it."
    elif act and act.by and act.detail:
        outcome = f"{words.name(act.by.name)} then decided: {words.option(act.detail)}"
    if outcome:
        return Draft(f"{author} proposed {proposed}", [context(f"{author} proposed *{proposed}*. {outcome}")])
    proposal = f"{author} proposes *{proposed}*. {words.sentence(words.deciders(state))} can confirm it."
    confirm = button("Confirm", "confirm", f"{state.id}|{ref}")
    return Draft(f"{author} proposes {proposed}", [section(proposal), actions(confirm)])


def review(state: State, ref: str) -> Draft | None:
    """Ask whether a decision still holds. `ref` is the review date, since there may be several."""
    if state.current_verdict is None:
        return None
    if not (state.review_open and ref == (state.review_date or "")):
        text = _review_outcome(state, ref)
        return Draft(text, [context(f":calendar: {text}")])
    decision, topic = (
        words.option(state.current_verdict.verdict.decision),
        words.inline(state.spec.topic, 150),
    )
    asked, value = _whom_to_ask(state, state.current_verdict), f"{state.id}|{len(state.verdicts) - 1}"
    question = f"{mention(asked)}, does this still hold?" if asked else "Does this still hold?"
    blocks = [
        section(f":calendar: *Time to review.* {words.sentence(question)}\n*{decision}* — {topic}"),
        actions(
            button("Still holds", "reaffirm", value, "primary"),
            button("Did not hold", "ask_review", value),
            button("Reopen", "reopen", value),
        ),
    ]
    return Draft(f"Does this still hold? {decision} — {topic}", blocks)


def _wording(state: State, question: Question, name: str) -> tuple[str, list[Block]]:
    who = " or ".join(map(mention, state.spec.approvers)) or words.sentence(words.deciders(state))
    match question.kind:
        case "approval":
            use = state.tool_calls[question.use]
            again = " Moot stopped while it was running, so it may have worked already." * question.again
            tool = words.inline(use.name, 80)
            text = f":raised_hand: {name} wants to run `{tool}`.{again} {who} can approve it."
            given = _arguments(use)
            shown = (plain(given[at : at + MAX_TEXT]) for at in range(0, len(given), MAX_TEXT))
            return text, [
                {"type": "section", "text": piece | {"emoji": False}, "expand": True} for piece in shown
            ]
        case "pick":
            return ":point_right: Who speaks next?", []
        case "input":
            return f":writing_hand: It is {name}’s turn. Reply here to speak in its place.", []
        case "handoff":
            return f":writing_hand: {name} needs a person’s answer. Reply here.", []
        case "last_word":
            return f":writing_hand: The talk is about to end. Reply here if you have more for {name}.", []


def _outcome(state: State, question: Question, name: str) -> str:
    """A question that was answered in words, or with the next turn, has nothing left to say."""
    by = words.name(question.by.name) if question.by else ""
    if question.kind == "approval":
        use = state.tool_calls[question.use]
        what = f"{name}’s `{words.inline(use.name, 80)}` {words.inline(use.arguments, 200)}"
        if question.answer != APPROVE:
            return f"{by} denied {what}" if by else f"Nobody approved {what}"
        return f"{by} approved {what} {_OUTCOMES.get(use.status, '')}".strip()
    if question.answer == END:
        return f"{by} ended the talk."
    if question.answer in (REPLIED, SKIP) or (question.answer and question.kind == "pick"):
        return ""
    return "Nobody answered, so the talk went on." if question.closed else ""


def _arguments(use: ToolCall) -> str:
    """All of them, as the tool will get them, with nothing that does not print left unseen."""
    try:
        text = json.dumps(json.loads(use.arguments), ensure_ascii=False)
    except ValueError:
        text = use.arguments
    return "".join(char if char.isprintable() else f"\\u{ord(char):04x}" for char in text)


def _decision_since(reply: Reply, thread: Thread) -> HistoryEntry | None:
    """Runs share no sequence, so times are compared. At the very same time, only agreement settles it."""
    acts = thread.decisions
    later = [a for a in acts if a.at > reply.at or (a.at == reply.at and a.detail == reply.message.proposal)]
    return min(later, key=lambda act: act.at, default=None)


def _whom_to_ask(state: State, ruling: Ruling) -> str | None:
    if ruling.by and not ruling.by.through_app:
        return ruling.by.id
    return state.spec.named_decider or state.origin.starter


def _review_outcome(state: State, ref: str) -> str:
    """What closed this review: the first thing done to the decision after its date was set."""
    set_at = [i for i, act in enumerate(state.history) if act.action == "review_set" and act.detail == ref]
    since = state.history[set_at[-1] + 1 :] if set_at else []
    for act in since:
        if act.action == "reaffirmed" and act.by:
            return f"{words.name(act.by.name)} confirmed that the decision still holds."
        if act.action == "did_not_hold" and act.by:
            return (
                f"{words.name(act.by.name)} said that the decision did not hold. Reopen or override it above."
            )
        if act.action == "reopened" and act.by:
            return f"{words.name(act.by.name)} reopened the decision at its review."
        if act.action in ("overridden", "superseded"):
            return "The decision that was up for review has been replaced."
        if act.action == "review_set":
            return f"The review was moved to {words.day(act.detail)}." if act.detail else "No review is due."
    return "No review is due."
