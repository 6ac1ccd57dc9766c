"""Draws a nudge: its offer to a blocker's owner, the message that it sends, and the news that it is done."""

from collections.abc import Sequence

from bot.discussion.blockers.nudges import teammate
from bot.discussion.blockers.updates import OpenBlocker
from bot.discussion.state import State
from bot.slack.posts import nudge_ref
from bot.slack.render import inputs, words
from bot.slack.render.blocks import Block, Draft, actions, button, context, mention, section, small_print
from bot.slack.render.inputs import field, modal

MAX_BLOCKER = 600
_ONCE = "They get one message from me, with your name, this blocker and a Done button."


def nudge(standup: State, ref: str, one: OpenBlocker | None, *, is_open: bool) -> Draft:
    """Draw one of the direct messages about a blocker. `one` is None once its words are gone."""
    role, user, name = nudge_ref(ref)
    if one is None:
        return words.settled(standup, "That blocker has been withdrawn.")
    assert standup.place and standup.spec.standup
    said, done_by = words.inline(one.text, MAX_BLOCKER), standup.nudges_done.get(name)
    where = f"From the standup {words.inline(standup.spec.standup.name, 60)} in <#{standup.place.channel}>"
    footer, value = small_print(words.dotted(where, words.thread_link(standup))), f"{standup.id}|{name}"
    if role == "done" and done_by:
        text = f"{words.name(done_by.name)} says that this is done, so I cleared your blocker."
        return Draft(text, [section(f"{text} If it is not, say so in your next update.\n>{said}"), *footer])
    if not is_open:
        by = "" if done_by is None else " by you" if done_by.id == user else f" by {words.name(done_by.name)}"
        return words.settled(standup, f"Cleared{by}: {said}")
    if role == "ask":
        owner = one.blocker.owner
        blocks = [
            section(f"{mention(owner.id)} is blocked, and asks if you can help:\n>{said}"),
            actions(button("Done", "nudge_done", value, "primary")),
            context("Done clears the blocker, and tells them."),
        ]
        return Draft(f"{words.name(owner.name)} is blocked, and asks if you can help", [*blocks, *footer])
    if nudged := [words.name(sent.to.name) for sent in standup.nudges.values() if sent.blocker == name]:
        text, buttons = f"You nudged {words.listing(nudged)}.", [button("Someone else…", "ask_nudge", value)]
    elif likely := teammate(standup, one):
        text = f"Your blocker seems to wait on {mention(likely.id)}. Shall I nudge them?"
        buttons = [
            button("Nudge", f"nudge:{likely.id}", value, "primary"),
            button("Someone else…", "ask_nudge", value),
        ]
    else:
        text = f"Your blocker seems to wait on {words.name(one.waits_on)}. Shall I nudge them?"
        buttons = [button("Nudge…", "ask_nudge", value, "primary")]
    hint = small_print("" if nudged else _ONCE)
    return Draft(text, [section(f"{text}\n>{said}"), actions(*buttons), *hint, *footer])


def nudge_form(standup: State, own: Sequence[OpenBlocker], likely: str | None) -> Block:
    """Draw the form in which someone picks one of their blockers, and whom to nudge about it."""
    labels = {one.blocker.id: one.text for one in own}
    menu = inputs.choice(labels, own[0].blocker.id if len(own) == 1 else None)
    blocks = [
        field("blocker", "Blocker", menu, optional=False),
        field("to", "Who can clear it", inputs.person(likely), hint=_ONCE, optional=False),
    ]
    return modal("nudge", "Nudge someone", "Nudge", blocks, run=standup.id)
