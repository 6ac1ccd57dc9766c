"""Draws what a person is told of their own message: what it was taken for, and how to change that."""

from collections.abc import Sequence

from bot.discussion.asking.collection import AnswerRead, AnswerWritten, Collection, Invitee, counts
from bot.discussion.state import State
from bot.slack.markup import escape
from bot.slack.render.blocks import Block, Draft, actions, button, mention, section, small_print, when
from bot.slack.render.requests import chosen, label, subject

MOST_BUTTONS = 10
_EXCUSED = {"pass": "I took that as a pass on {}.", "away": "I have you down as away for {}."}


def receipt(state: State, collection: Collection, part: AnswerWritten, read: AnswerRead) -> Draft:
    """Draw what became of a direct message that has been read."""
    about, ts = escape(subject(state)), part.key.partition("/")[2]
    noun, value = collection.traits.noun, f"{state.id}|{collection.id}"
    if not counts(part, read):
        text = f"I did not take that for your {noun} to {about}, so it is shown to nobody."
        if read.meaning == "unclear":
            text = f"Is that your {noun} to {about}? No model could read it, so it waits for you."
        buttons = [button(f"It is my {noun}", "answer_to:0", f"{value}|{ts}"), _something_else(ts)]
        if read.meaning in _EXCUSED:
            text, buttons = _EXCUSED[read.meaning].format(about), [button("Change", "answer_form", value)]
        return Draft(text, [section(text), actions(*buttons)])
    if not collection.traits.has_choice:
        text = f"That is in your {noun} to {about}. Edit or delete your message to change it."
        return Draft(text, [section(text)])
    if read.meaning != "unclear":
        return counted(state, collection, part.author.id)
    text = f"That is in your answer to {about}. No model could read what it chooses, so tell me."
    options = state.options_in(collection) if state.method_in(collection) == "single" else []
    options = options if len(options) <= MOST_BUTTONS else []
    buttons = [button(option, f"choose:{n}", f"{value}|{part.key}") for n, option in enumerate(options)]
    buttons += [button("Change", "answer_form", value)] * collection.is_open
    choices = collection.answer(part.author.id).choices
    so_far = small_print(f"Counted so far: {chosen(state, choices)}" if choices else "")
    return Draft(text, [section(text), *[actions(*buttons)] * bool(buttons), *so_far])


def counted(state: State, collection: Collection, user: str) -> Draft:
    """Draw what a person's whole answer chooses now."""
    answer, about = collection.answer(user), escape(subject(state))
    text = f"Counted: {chosen(state, answer.choices) or 'no choice'}. That is in your answer to {about}."
    if not answer.is_given:
        text = f"Counted: nothing. You have no answer to {about} now."
    if not collection.is_open:
        return Draft(
            text, [section(text), *small_print("Edit or delete your message to change it." * answer.is_given)]
        )
    return Draft(
        text, [section(text), actions(button("Change", "answer_form", f"{state.id}|{collection.id}"))]
    )


def which_request(requests: Sequence[tuple[State, Collection]], ts: str) -> Draft:
    """Ask what a loose message is for."""
    text = "What is that message for? I do nothing with it until you say."
    return Draft(text, [section(text), actions(*_request_buttons(requests, ts), _something_else(ts))])


def or_an_answer(requests: Sequence[tuple[State, Collection]], ts: str) -> list[Block]:
    """Offer the requests that a message could be for, under the answer that it got as a question."""
    return (
        [section("Or was that for one of these?"), actions(*_request_buttons(requests, ts))]
        if requests
        else []
    )


def no_update(state: State, key: str) -> Draft:
    """Tell someone that their message in a standup's thread is not their update."""
    text = "I did not take that for your update."
    return Draft(text, [section(text), actions(button("It is my update", "is_update", f"{state.id}|{key}"))])


def held(decider: Invitee) -> Draft:
    """Tell a debate's starter that its decider is not asked until their morning."""
    text = (
        f"It is night for {mention(decider.user)}, so I will ask for their decision at "
        f"{when(decider.ask_at or 0)}. They can decide sooner, here or by direct message."
    )
    return Draft("The decider is asked in their morning", [section(text)])


def _request_buttons(requests: Sequence[tuple[State, Collection]], ts: str) -> list[Block]:
    return [
        button(label(state, collection), f"answer_to:{n}", f"{state.id}|{collection.id}|{ts}")
        for n, (state, collection) in enumerate(requests[:MOST_BUTTONS])
    ]


def _something_else(ts: str) -> Block:
    return button("Something else", "answer_to:none", f"|0|{ts}")
