"""Draws the direct message that gives someone a next step. It is edited once the step is settled."""

from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.slack.render import words
from bot.slack.render.blocks import Draft, actions, button, section, small_print
from bot.slack.render.verdict import verdict_at

MAX_TOPIC = 300


def assignment(state: State, ref: str, thread: Thread) -> Draft | None:
    """Tell a person that they own a next step. With a date in `ref`, it is the reminder."""
    index, number, owner, *due = ref.split(".")
    if (given := verdict_at(state, index)) is None or not given.steps[int(number) :]:
        return None
    step = given.steps[int(number)].text
    # A later verdict in the thread may have kept the step.
    thread = thread.about(state)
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
    opening = "Reminder: your next step is due" if due else opening
    by = f"\nDue on {words.day(kept.due)}." if kept.due else ""
    about = f"{words.headline(ruling)} — {words.inline(state.spec.topic, MAX_TOPIC)}"
    blocks = [
        section(f"*{opening}*\n{words.prose(step, 1000)}{by}"),
        actions(button("Done", "step_done", f"{state.id}|{index}.{number}", "primary")),
        *small_print(about, words.thread_link(state)),
    ]
    return Draft(f"{opening}: {words.prose(step, 300)}", blocks)
