"""Chooses and draws a loop's posts: a line for each step, its approvals, and its end."""

from typing import Literal

from bot.discussion.spec import ANYONE
from bot.discussion.state import State
from bot.loops import events as e
from bot.loops.definition.loop import Branch, RunAgent, Webhook
from bot.loops.report import LABELS, node_states, phrase
from bot.loops.state import ApprovalRequest, LoopState
from bot.slack.markup import clip, escape, line
from bot.slack.posts import Post
from bot.slack.render import words
from bot.slack.render.blocks import Draft, actions, button, context, section, small_print, when

ACTION = "loop_answer"

_STYLES: dict[str, Literal["primary", "danger"]] = {"approve": "primary", "reject": "danger"}
_ICONS = {"done": ":white_check_mark:", "cancelled": ":octagonal_sign:", "stalled": ":hourglass:"}


def called_for(run: LoopState, before: ApprovalRequest | None) -> list[tuple[str, Post]]:
    """Return the posts to create or edit after the last event, each with the discussion it goes in."""
    event = run.entries[run.seq].event
    match event:
        case e.Finished():
            shown = isinstance(run.loop.node(event.node), Branch | RunAgent | Webhook)
        case e.Passed():
            shown = event.by is None
        case _:
            shown = isinstance(event, e.Objected | e.Corrected | e.Asked | e.Postponed | e.Ended)
    changed = [before.id] if before and not before.answered else []
    wanted = ((run.entries[seq].where, seq) for seq in (*changed, *([run.seq] if shown else [])))
    return [(where, Post("step", str(seq))) for where, seq in wanted if where]


def draw(run: LoopState, seq: int, discussion: State) -> Draft:
    """Draw the post for the run's event number `seq`."""
    entry = run.entries[seq]
    if isinstance(entry.event, e.Asked):
        return _question(run, run.questions[seq], discussion)
    text = line(phrase(run, entry) or "", 2500)
    if not isinstance(entry.event, e.Ended):
        return Draft(text, [context(f":gear: {text}")])
    title = f"{_ICONS.get(run.status, ':warning:')} *The loop `{run.loop.name}` ended: {run.status}.*"
    nodes = words.dotted(*(f"`{name}` {state}" for name, state in node_states(run).items()))
    footer = f"Version {run.queued.version}{words.DOT}In full: `moot loop describe {run.id}`"
    return Draft(
        text, [section(f"{title} {line(entry.event.error or '', 2000)}"), *small_print(nodes, footer)]
    )


def approvers(question: ApprovalRequest, discussion: State) -> tuple[str | None, ...]:
    """List who may answer, each given like a debate's decider: an id, `anyone`, or None for the default."""
    decider = ANYONE if discussion.spec.decider == ANYONE else human_decider(discussion)
    return question.asked.approvers or (decider,)


def who_may_answer(question: ApprovalRequest, discussion: State) -> str:
    """Say in words who may answer."""
    named = approvers(question, discussion)
    shown = (ANYONE,) if ANYONE in named else named
    return " or ".join(words.authority(one, discussion.origin.starter) for one in shown)


def human_decider(discussion: State) -> str | None:
    """Return the decider, unless an app answered the question: it cannot press a button."""
    ruling = discussion.current_verdict
    return None if ruling and ruling.by and ruling.by.through_app else discussion.spec.deciding_user


def _question(run: LoopState, question: ApprovalRequest, discussion: State) -> Draft:
    asked, labels = question.asked, LABELS[question.asked.matter]
    text = escape(clip(asked.text, 2500))
    if given := question.answered:
        outcome = f"{words.name(given.by.name)} chose *{labels[given.answer]}*."
    elif run.question is None or run.question.id != question.id:
        outcome = "This closed without an answer."
    else:
        buttons = [
            button(labels[choice], f"{ACTION}:{choice}", f"{run.id}|{question.id}", _STYLES.get(choice))
            for choice in asked.choices
        ]
        who = f"{words.sentence(who_may_answer(question, discussion))} can answer."
        until = f"With no answer by {when(question.until)}, the loop ends." if question.until else ""
        blocks = [section(f":raised_hand: {text}\n{who}"), actions(*buttons), *small_print(until)]
        return Draft(f"{line(asked.text, 300)} {who}", blocks)
    return Draft(f"{line(asked.text, 300)} {outcome}", [context(f"{text}\n{outcome}")])
