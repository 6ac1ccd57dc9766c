"""Draws a verdict's one question: who has been asked, or who could be."""

from bot.discussion.state import State
from bot.discussion.verdicts.verdict import Verdict
from bot.slack.render import inputs, words
from bot.slack.render.blocks import Block, actions, button, mention, section
from bot.slack.render.inputs import field, modal

WIDTH, NAME_WIDTH = 500, 24


def open_question(state: State, given: Verdict, ref: str | None) -> list[Block]:
    """Draw the question. `ref` is the verdict's number, if people may still pass its question on."""
    if not (question := words.prose(given.question, WIDTH)):
        return []
    if asked := None if ref is None else state.asked_of(int(ref)):
        who = words.name(state.people[asked].name) if asked in state.people else mention(asked)
        return [section(f":grey_question: *This could change it.* I asked {who}: {question}")]
    hint = f"{words.sentence(words.inline(given.question_who, 80))} may know. " * bool(given.question_who)
    text = section(f":grey_question: *This could change it:* {question}\n{hint}Anyone can answer here.")
    if ref is None or not state.may_pass_on_question:
        return [text]
    is_known = given.question_for and given.question_who
    whom = given.question_who if is_known or 0 < len(given.question_who) <= NAME_WIDTH else "someone"
    label = f"Ask {whom}" + "…" * (not is_known)
    return [text, actions(button(label, "ask_known" if is_known else "ask_someone", f"{state.id}|{ref}"))]


def whom_form(state: State, ref: str, likely: str | None) -> Block:
    """Draw the form that picks whom to ask."""
    question = words.prose(state.verdicts[int(ref)].verdict.question, WIDTH)
    hint = "They get a direct message, and their answer goes into the thread."
    blocks = [
        section(f">{question}"),
        field("whom", "Who would know?", inputs.person(likely), hint=hint, optional=False),
    ]
    return modal("ask_someone", "Ask someone", "Ask", blocks, run=state.id, ref=ref)
