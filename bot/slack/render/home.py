"""Draws the Home tab."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bot.discussion.premises.doubts import Doubt
from bot.discussion.state import State
from bot.discussion.verdicts.state import ActionItem
from bot.slack.render import entries, words
from bot.slack.render.blocks import Block, button, context, plain, section, when
from storage.decisions import DecisionRow

SHOWN = 8
"""Of each kind."""

_WELCOME = """Moot helps your team decide. A panel debates your question in a thread, you join in, \
and the decision is kept here.

*To start,* write this in a channel that Moot is in, or type `/debate`:
`@Moot should we move to Postgres this quarter?`"""
_HINTS = words.dotted(
    "`/debate` starts a debate",
    "`/moot ask QUESTION` asks the log",
    "`/moot record` adds to it",
    "`/moot help`",
)


@dataclass(frozen=True)
class Home:
    """The debates and decisions on one person's Home tab."""

    to_decide: Sequence[State]
    to_accept: Sequence[State]
    steps: Sequence[tuple[State, ActionItem]]
    running: Sequence[State]
    recent: Sequence[DecisionRow]
    doubts: Mapping[str, Sequence[Doubt]] = field(default_factory=dict)


def home_view(home: Home) -> Block:
    """Draw what waits for the viewer, what is running and what was decided lately."""
    waiting = [
        *_some([entries.debate(state, _to_decide(state)) for state in home.to_decide]),
        *_some([entries.debate(state, _to_accept(state)) for state in home.to_accept]),
        *_some([_step(*one) for one in sorted(home.steps, key=lambda one: (not one[1].due, one[1].due))]),
    ]
    running = _some([entries.debate(state) for state in home.running])
    recent = _some([entries.decision(row, home.doubts.get(row.run_id, ())) for row in home.recent])
    if not (waiting or running or recent):
        return _view(_header("No debates yet"), section(_WELCOME), context("`/moot help` lists the rest."))
    return _view(
        _header("Waiting for you"),
        *(waiting or [context("Nothing waits for you.")]),
        *_part("Running", running),
        *_part("Recent decisions", recent),
        {"type": "divider"},
        context(_HINTS),
    )


def unavailable_view() -> Block:
    return _view(section("I can't check what you may see just now. Open this tab again in a moment."))


def _to_decide(state: State) -> str:
    if state.advice is None:
        return f":hourglass: You will decide. {entries.progress(state)}."
    advice = f":point_right: You decide. The judge advises *{words.option(state.advice.verdict.decision)}*."
    if state.end:
        return f"{advice} The wait is over, but a late result still counts."
    return f"{advice} Open until {when(state.window[1])}." if state.window else advice


def _to_accept(state: State) -> str:
    return f"{entries.progress(state)}. Accept or override it in the thread."


def _step(state: State, step: ActionItem) -> Block:
    due = f"\nDue on {words.day(step.due)}." if step.due else ""
    ref = f"{state.id}|{len(state.verdicts) - 1}.{state.verdicts[-1].steps.index(step)}"
    entry = entries.debate(state, f":pushpin: Your next step: {words.inline(step.text, 300)}{due}")
    return entry | {"accessory": button("Done", "home_step_done", ref)}


def _some(items: list[Block]) -> list[Block]:
    return [*items[:SHOWN], context("Older ones are not shown.")] if len(items) > SHOWN else items


def _part(title: str, blocks: list[Block]) -> list[Block]:
    return [{"type": "divider"}, _header(title), *blocks] if blocks else []


def _header(title: str) -> Block:
    return {"type": "header", "text": plain(title)}


def _view(*blocks: Block) -> Block:
    return {"type": "home", "blocks": list(blocks)}
