"""A question to people in the middle of the talk."""

import json

from bot.discussion.spec import APPROVE, DENY, END, REPLIED, SKIP
from bot.discussion.state import Ask, State, ToolCall
from bot.slack.render import words
from bot.slack.render.blocks import (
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
    ask = state.asks[int(ref)]
    name = words.name(ask.speaker.name) if ask.speaker else ""
    if ask.closed or state.end:
        text = _outcome(state, ask, name)
        return Draft(text, [context(text)]) if text else None
    names = {persona.id: persona.name for persona in state.spec.panelists}
    buttons = [
        button(
            names[choice] if ask.kind == "pick" and choice != END else _LABELS[choice],
            f"answer:{index}",
            f"{state.id}|{ref}",
        )
        for index, choice in enumerate(ask.choices)
    ]
    text, shown = _asked(state, ask, name)
    unanswered = "it is not run" if ask.kind == "approval" else "the talk goes on without one"
    until = f"With no answer by {when(ask.until)}, {unanswered}." if ask.until else ""
    return Draft(text, [section(text), *shown, actions(*buttons), *small_print(until)])


def _asked(state: State, ask: Ask, name: str) -> tuple[str, list[Block]]:
    who = " or ".join(map(mention, state.spec.approvers)) or words.sentence(words.deciders(state))
    match ask.kind:
        case "approval":
            use = state.tool_calls[ask.use]
            again = " Moot stopped while it was running, so it may have worked already." * ask.again
            tool = words.inline(use.name, 80)
            text = f":raised_hand: {name} wants to run `{tool}`.{again} {who} can approve it."
            return text, [
                {"type": "section", "text": plain(_arguments(use)) | {"emoji": False}, "expand": True}
            ]
        case "pick":
            return ":point_right: Who speaks next?", []
        case "input":
            return f":writing_hand: It is {name}’s turn. Reply here to speak in its place.", []
        case "handoff":
            return f":writing_hand: {name} needs a person’s answer. Reply here.", []
        case "last_word":
            return f":writing_hand: The talk is about to end. Reply here if you have more for {name}.", []


def _outcome(state: State, ask: Ask, name: str) -> str:
    """A question that was answered in words, or with the next turn, has nothing left to say."""
    by = words.name(ask.by.name) if ask.by else ""
    if ask.kind == "approval":
        use = state.tool_calls[ask.use]
        what = f"{name}’s `{words.inline(use.name, 80)}` {words.inline(use.arguments, 200)}"
        if ask.answer != APPROVE:
            return f"{by} denied {what}" if by else f"Nobody approved {what}"
        return f"{by} approved {what} {_OUTCOMES.get(use.status, '')}".strip()
    if ask.answer == END:
        return f"{by} ended the talk."
    if ask.answer in (REPLIED, SKIP) or (ask.answer and ask.kind == "pick"):
        return ""
    return "Nobody answered, so the talk went on." if ask.closed else ""


def _arguments(use: ToolCall) -> str:
    """All of them, as the tool will get them, with nothing that does not print left unseen."""
    try:
        text = json.dumps(json.loads(use.arguments), ensure_ascii=False)
    except ValueError:
        text = use.arguments
    return "".join(char if char.isprintable() else f"\\u{ord(char):04x}" for char in text)
