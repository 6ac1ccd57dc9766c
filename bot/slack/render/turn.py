"""Draws a panelist's turn."""

import json

from bot.discussion.facts.calculations import Calculation
from bot.discussion.facts.sheet import fact_sheet
from bot.discussion.spec import END, PERSON
from bot.discussion.state import State
from bot.discussion.talk.state import ToolCall, Turn
from bot.slack.markup import fallback, mrkdwn
from bot.slack.render import words
from bot.slack.render.blocks import Draft, sections, small_print
from bot.text.copies import REMOVED

MOST_QUOTED = 3


def turn(state: State, ref: str) -> Draft | None:
    """Draw a turn under its speaker's own name and icon."""
    said = next((turn for turn in state.turns if str(turn.seq) == ref), None)
    if said is None:
        return None
    text, footer = mrkdwn(said.text), words.dotted(_footer(said), _passing(state, said))
    # Slack folds a section of more than a few lines behind "See more" unless told not to.
    body = [block | {"expand": True} for block in sections(text)]
    blocks = [
        *small_print(_answering(state, said)),
        *body,
        *small_print(_tools(state, said), *_looked_up(state, said), *_shared(state, said)),
        *small_print(footer),
    ]
    return Draft(fallback(said.text) if text else footer, blocks, words.identity(said.call.speaker))


def edited_turn(draft: Draft | None) -> Draft:
    """Draw a turn, or a part of one, for an edit. That may cost it its speaker's name, so it says who."""
    if draft is None:
        return Draft(REMOVED, small_print(REMOVED))
    name = f"*{words.name(draft.identity['username'])}*"
    return Draft(f"{name}: {draft.text}", [*small_print(name), *draft.blocks] if draft.blocks else [])


def _answering(state: State, said: Turn) -> str:
    authors = (state.replies[key].message.author for key in said.call.answers if key in state.replies)
    names = list({author.id: words.name(author.name) for author in authors}.values())
    return f"Answering {words.listing(names, 3)}" if names else ""


def _tools(state: State, said: Turn) -> str:
    without = ["Spoke without the tools that need approval: its model cannot call functions."] * said.toolless
    return "\n".join([*map(_use, state.tool_calls_in(said.call.id)), *without])


def _looked_up(state: State, said: Turn) -> list[str]:
    """What the turn searched for, and the single figures that it had worked out."""
    asked = (one for one in state.lookups if one.call == said.call.id and one.where != "calculation")
    searched = words.inline("; ".join(f"{one.where}: {one.text}" for one in asked if one.text), 200)
    own = [seq for seq, event in state.calculations.items() if event.call == said.call.id and event.text]
    results = dict.fromkeys(Calculation.of(state.calculations[seq].text).result for seq in own)
    sums = [f":abacus: {words.inline(result, 120)}" for result in results if "\n" not in result]
    more = len(results) - len(sums[:MOST_QUOTED])
    rest = f":abacus: {'+' * bool(sums)}{more} worked out on the fact sheet" * bool(more)
    return [searched and f":mag: {searched}", *sums[:MOST_QUOTED], rest]


def _shared(state: State, said: Turn) -> list[str]:
    """What the turn brought from its speaker's briefing. A tool's result is left to the sheet."""
    numbers = {quote.number for quote in state.quotes if quote.seq == said.seq and not quote.quote.use}
    facts = [fact for fact in fact_sheet(state) if fact.number in numbers] if numbers else []
    rows = [f":page_facing_up: “{words.inline(fact.text, 200)}”" for fact in facts[:MOST_QUOTED]]
    return rows + [f"+{len(facts) - MOST_QUOTED} more on the fact sheet"] * (len(facts) > MOST_QUOTED)


def _use(use: ToolCall) -> str:
    try:
        given = ", ".join(str(value) for value in json.loads(use.arguments).values())
    except (ValueError, AttributeError, RecursionError):
        given = ""
    outcome = f" (run `{use.child}`)" if use.child else "" if use.status == "done" else f" ({use.status})"
    return f":mag: {words.inline(use.name, 80)}{given and ': '}{words.inline(given, 100)}{outcome}"


def _passing(state: State, said: Turn) -> str:
    if said.approves is not None:
        return "*Approves*" if said.approves else "*Does not approve*"
    names = {persona.id: words.name(persona.name) for persona in state.spec.panelists} | {PERSON: "a person"}
    return (
        "Ends the talk" if said.handoff == END else f"Over to {names[said.handoff]}" if said.handoff else ""
    )


def _footer(said: Turn) -> str:
    stage = f"Round {said.call.round}" if said.call.round else ""
    if said.ballot is None:
        return stage
    moved = f" (was {words.option(said.before)})" if said.before and said.before != said.ballot else ""
    return words.dotted(stage, f"Backs *{words.option(said.ballot)}*{moved}")
