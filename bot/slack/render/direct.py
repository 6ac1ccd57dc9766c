"""Direct messages. Each is dropped if what it asks for is settled by the time it would be sent."""

from bot.discussion.state import State
from bot.slack.render import words
from bot.slack.render.blocks import Draft, mention, section, small_print, when
from bot.slack.render.verdict import ruling_at

MAX_TOPIC = 300


def invitation(state: State) -> Draft | None:
    starter = state.origin.starter
    asker = mention(starter) if starter and starter != state.spec.named_decider else None
    return _to_decider(state, f"{asker} needs your decision" if asker else "Your decision is needed")


def reminder(state: State) -> Draft | None:
    return _to_decider(state, "Reminder: your decision is still needed")


def assignment(state: State, ref: str) -> Draft | None:
    index, number, owner = ref.split(".", 2)
    ruling = ruling_at(state, index)
    steps = ruling.steps[int(number) :] if ruling and not ruling.superseded else ()
    if ruling is None or not steps or steps[0].owner != owner:
        return None
    step = steps[0].text
    givers = [act.by for act in state.acts if act.action == "assigned" and act.detail == f"{owner}: {step}"]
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


def _to_decider(state: State, opening: str) -> Draft | None:
    if state.end or state.advice is None or state.advice.superseded:
        return None
    advice = state.advice.verdict
    until = f" by {when(state.window[1])}" if state.window else ""
    gist = words.prose(advice.recommendation, 400)
    blocks = [
        section(f"{opening}{until}.\n{words.bold(state.spec.topic, MAX_TOPIC)}"),
        section(f":scales: The judge advises *{words.option(advice.decision)}*" + (gist and f" — {gist}")),
    ]
    if thread := words.thread_link(state):
        blocks.append(section(f"{thread} to accept that or decide otherwise."))
    return Draft(f"{opening}: {words.inline(state.spec.topic, MAX_TOPIC)}", blocks)
