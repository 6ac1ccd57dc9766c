"""Draws direct messages. Each is dropped if what it asks for is settled by the time it would be sent."""

from bot.discussion.state import State
from bot.discussion.verdict import Verdict
from bot.slack.render import words
from bot.slack.render.blocks import Block, Draft, mention, section, small_print, when
from bot.slack.render.verdict import verdict_at

MAX_TOPIC = 300


def invitation(state: State) -> Draft | None:
    """Ask the decider for their decision."""
    if (advice := _awaiting(state)) is None:
        return None
    starter = state.origin.starter
    asker = mention(starter) if starter and starter != state.spec.named_decider else None
    opening = f"{asker} needs your decision" if asker else "Your decision is needed"
    gist = words.prose(advice.recommendation, 400)
    blocks = [
        section(f"{opening}{_by(state)}.\n{words.bold(state.spec.topic, MAX_TOPIC)}"),
        section(f":scales: The judge advises *{words.option(advice.decision)}*" + (gist and f" — {gist}")),
        *_thread_link(state),
    ]
    return Draft(f"{opening}: {words.inline(state.spec.topic, MAX_TOPIC)}", blocks)


def reminder(state: State) -> Draft | None:
    """Remind the decider. It only links to the debate, since they may have lost access to its channel."""
    if _awaiting(state) is None:
        return None
    opening = "Reminder: your decision is still needed"
    return Draft(opening, [section(f"{opening}{_by(state)}."), *_thread_link(state)])


def assignment(state: State, ref: str) -> Draft | None:
    """Tell a person that they own a next step."""
    index, number, owner = ref.split(".", 2)
    ruling = verdict_at(state, index)
    steps = ruling.steps[int(number) :] if ruling and not ruling.superseded else ()
    if ruling is None or not steps or steps[0].owner != owner:
        return None
    step = steps[0].text
    givers = [
        act.by for act in state.history if act.action == "assigned" and act.detail == f"{owner}: {step}"
    ]
    giver = givers[-1] if givers else None
    by_other = giver and giver.id != owner
    opening = (
        f"{words.name(giver.name)} gave you a next step" if giver and by_other else "You have a next step"
    )
    about = f"{words.headline(ruling)} — {words.inline(state.spec.topic, MAX_TOPIC)}"
    blocks = [
        section(f"*{opening}*\n{words.prose(step, 1000)}"),
        *small_print(about, words.thread_link(state)),
    ]
    return Draft(f"{opening}: {words.prose(step, 300)}", blocks)


def _awaiting(state: State) -> Verdict | None:
    """The advice that the decider has yet to answer."""
    return state.advice.verdict if state.advice and not (state.end or state.advice.superseded) else None


def _by(state: State) -> str:
    return f" by {when(state.window[1])}" if state.window else ""


def _thread_link(state: State) -> list[Block]:
    thread = words.thread_link(state)
    return [section(f"{thread} to accept the advice or decide otherwise.")] if thread else []
