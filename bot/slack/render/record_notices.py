"""Draws the button that removes a decision, and the private notices that offer it."""

from bot.discussion.state import State
from bot.slack.render import words
from bot.slack.render.blocks import Block, Draft, actions, button, confirmation, context, section

_SURE = confirmation(
    "Remove this decision?",
    "It goes from the log for good, with its reasons, history and next steps. "
    "A decision that it replaced stands again. People’s messages stay.",
    "Remove",
    "Keep it",
)


def remove_button(state: State) -> Block:
    return button("Remove", "remove", f"{state.id}|", confirm=_SURE)


def on_record(state: State) -> Draft:
    """Draw the receipt for a record that has no channel, and so no other message."""
    text = f"On record: {words.inline(state.spec.topic, 300)}"
    who = "Every full member of the workspace can find it. To keep one to a channel, record it there."
    return Draft(text, [section(text), context(who), actions(remove_button(state))])


def still_on_record(state: State, act: str) -> Draft:
    """Say that `act`, done to the message that made a record, left it as it was."""
    ruling = state.verdicts[-1]
    text = (
        f"{act} your message did not change the record, which still says: "
        f"{words.option(ruling.verdict.decision)}."
    )
    how = "*Remove* takes it off the log and erases its words, and you can then record it anew."
    buttons = [remove_button(state)]
    if not ruling.superseded:
        how = f"*Override* changes it, and keeps the old words in its history. {how}"
        buttons.insert(0, button("Override", "override", f"{state.id}|{len(state.verdicts) - 1}"))
    return Draft(text, [section(f"{text}\n{how}"), actions(*buttons)])
