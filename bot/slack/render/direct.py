"""Draws direct messages. Once what one asks for is settled, it is edited to say so, or is not sent."""

from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.discussion.verdict import Verdict
from bot.slack.render import words
from bot.slack.render.blocks import Block, Draft, mention, section, small_print, when
from bot.slack.render.verdict import verdict_at

MAX_TOPIC = 300


def invitation(state: State, thread: Thread) -> Draft:
    """Ask the decider for their decision."""
    if (advice := _awaiting(state)) is None:
        return _outcome(state, thread)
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


def reminder(state: State, thread: Thread) -> Draft:
    """Remind the decider."""
    if _awaiting(state) is None:
        return _outcome(state, thread)
    opening, topic = "Reminder: your decision is still needed", words.bold(state.spec.topic, MAX_TOPIC)
    return Draft(opening, [section(f"{opening}{_by(state)}.\n{topic}"), *_thread_link(state)])


def assignment(state: State, ref: str, thread: Thread) -> Draft | None:
    """Tell a person that they own a next step."""
    index, number, owner = ref.split(".", 2)
    if (given := verdict_at(state, index)) is None or not given.steps[int(number) :]:
        return None
    step = given.steps[int(number)].text
    # A later verdict in the thread may have kept the step.
    ruling = (thread.current and thread.current.current_verdict) if given.superseded else given
    kept = next((s for s in ruling.steps if (s.text, s.owner) == (step, owner)), None) if ruling else None
    if not (ruling and kept) or kept.done:
        return words.settled(
            state, f"{'Done' if kept else 'No longer your next step'}: {words.prose(step, 300)}"
        )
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


def _outcome(state: State, thread: Thread) -> Draft:
    topic = words.inline(state.spec.topic, MAX_TOPIC)
    if thread.current and (ruling := thread.current.current_verdict):
        return words.settled(state, f"{words.headline(ruling)} — {topic}")
    late = ", but a late result still counts" * (state.status == "stalled" and not state.spec.asking)
    return words.settled(state, f"The wait for your decision is over{late}: {topic}")


def _awaiting(state: State) -> Verdict | None:
    """The advice that the decider has yet to answer."""
    return state.advice.verdict if state.advice and not (state.end or state.advice.superseded) else None


def _by(state: State) -> str:
    return f" by {when(state.window[1])}" if state.window else ""


def _thread_link(state: State) -> list[Block]:
    thread = words.thread_link(state)
    return [section(f"{thread} to accept the advice or decide otherwise.")] if thread else []
