"""Draws the windows behind a verdict's buttons: the fact sheet, and the turns of a quiet debate.

They are windows so that reading them notifies nobody.
"""

import json
from collections.abc import Sequence

from bot.discussion.facts.sheet import Fact
from bot.discussion.facts.sources import addresses
from bot.discussion.state import State
from bot.discussion.verdicts.state import Ruling
from bot.slack.markup import mrkdwn
from bot.slack.render import words
from bot.slack.render.blocks import Block, context, link, plain, section, sections, small_print

MOST_BLOCKS = 100
MOST_BYTES = 240_000
"""Of a window's blocks, as JSON. Slack refuses a view of over 250 kB."""
SHEET_ROOM = 40_000
FACT_WIDTH = 400


def quotation(fact: Fact) -> str:
    """Quote a fact on one line, with who said it and a link."""
    source = link(fact.url, words.inline(fact.source, 140))
    if known := fact.precedent:
        source += f", {words.decided_on(known)}" + ", which was in doubt" * bool(known.doubt)
    text = words.inline(
        fact.text.replace("\n", " / ") if fact.place else fact.text, FACT_WIDTH * (2 if fact.place else 1)
    )
    said = words.clickable(text, addresses(fact.text)) if fact.kind == "person" else text
    return f"“{said}” — {source}" + " _(edited after the verdict)_" * fact.is_edited


def details(state: State, ruling: Ruling, facts: Sequence[Fact]) -> Block:
    """Draw the whole fact sheet, what the panel argued, and what the run cost."""
    rows, room = [], SHEET_ROOM
    # Where not all fit, what the verdict rests on and what people wrote come before a long text's passages.
    for fact in sorted(facts, key=lambda fact: (fact.id not in ruling.verdict.rests_on, fact.is_passage)):
        row = f"*{fact.id}*{' :pushpin:' * (fact.id in ruling.verdict.rests_on)} {quotation(fact)}"
        if (room := room - len(row)) < 0:
            break
        rows.append((fact.number, row))
    left_out = f"{len(facts) - len(rows):,} more: `moot discussion describe {state.id}`" * (
        len(rows) < len(facts)
    )
    summary = words.prose(ruling.verdict.summary, 2000)
    blocks = [
        *sections("\n".join(row for _, row in sorted(rows)) or "Nobody gave the panel any facts."),
        *small_print("Facts are quoted word for word, and may be wrong." * bool(facts), left_out),
        *([section(f"*What was argued*\n{summary}")] if summary else []),
        context(words.dotted(words.cost(state.usage), f"Run `{state.id}`")),
    ]
    return window("Facts" if facts else "Details", blocks)


def hidden_debate(run: State) -> Block:
    """Draw the turns that were kept out of the thread."""
    blocks = []
    for turn in (turn for turn in run.turns if turn.text):
        ballot = f"Backs *{words.option(turn.ballot)}*" if turn.ballot else ""
        about = words.dotted(words.badge(turn.call.speaker), f"Round {max(turn.call.round, 1)}", ballot)
        blocks += [context(about), section(mrkdwn(turn.text))]
    left_out: list[Block] = []
    while not fits_window([*left_out, *blocks]):
        left_out, blocks = [context("The first turns are left out for length.")], blocks[2:]
    return window("The debate", [*left_out, *blocks] or [section("There are no turns to show.")])


def fits_window(blocks: Sequence[Block]) -> bool:
    return len(blocks) <= MOST_BLOCKS and len(json.dumps(blocks, ensure_ascii=False).encode()) <= MOST_BYTES


def window(title: str, blocks: list[Block]) -> Block:
    return {"type": "modal", "title": plain(title), "close": plain("Close"), "blocks": blocks}
