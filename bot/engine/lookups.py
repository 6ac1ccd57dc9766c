"""Carries out what a panelist wants looked up. Each lookup only reads, and is stored with what it found."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial

from bot.agents.room import room_for
from bot.agents.templates import Templates
from bot.agents.turn_lookups import Lookup, may_look_up
from bot.calendar.dates import whole_day
from bot.discussion import events as e
from bot.discussion.facts.search import may_search
from bot.discussion.facts.sheet import read_sources
from bot.discussion.premises.doubts import in_words, is_public
from bot.discussion.report import moment
from bot.discussion.run import Call
from bot.discussion.spec import Place, Precedent
from bot.discussion.state import State
from bot.engine.host import Host
from bot.lookups import passages
from bot.lookups.calculator import Calculator
from bot.lookups.sql import BadFormula
from bot.premises.doubts import doubts_on
from bot.slack.markup import clip
from bot.text.masking import mask
from bot.text.sentences import one_line
from storage import citations, search
from storage.decisions import DecisionRow

MOST_DECISIONS = 3
MAX_TEXT = 600


async def places(host: Host, state: State, call: Call, history: Sequence[State]) -> list[str]:
    """List where this turn could find something."""
    if not may_look_up(state, call, room := room_for(host.models, call.speaker)):
        return []
    has = {
        "sources": passages.unquoted(state, history),
        "decisions": state.place
        and not state.spec.standup
        and await host.log.db.read(citations.has_any_to_cite),
        "channel": may_search(state, history),
        "calculation": room.sums and read_sources(state, history),
    }
    return [place for place, something in has.items() if something]


async def look_up(
    host: Host, state: State, call: Call, history: Sequence[State], wanted: Sequence[Lookup]
) -> list[e.Event]:
    """Return the events of one step. The turn stays open, and so is made again with what was found."""
    template, events = Templates("lookups"), list[e.Event]()
    step = 1 + max((one.step for one in state.lookups if one.call == call.id), default=0)
    for lookup in wanted:
        query = one_line(mask(lookup.query))
        looked_up = partial(e.LookedUp, call=call.id, step=step, where=lookup.where, text=query)
        if lookup.where == "sources":
            found = await asyncio.to_thread(passages.search, passages.unquoted(state, history), query)
            events.append(looked_up(picked=found, problem=template("nothing") * (not found)))
        elif lookup.where == "channel":
            # Storing this adds the search as a source, which the turn waits for.
            events.append(looked_up())
        elif lookup.where == "decisions":
            assert state.place
            known = {one.run for one in state.precedents}
            rows = await find_decisions(host, state, state.place, query, 4 * MOST_DECISIONS)
            rows = [row for row in rows if row.standing == "decided" and row.thread != state.thread]
            rows = await cite(host, state, [row for row in rows if row.run_id not in known][:MOST_DECISIONS])
            doubts = await doubts_for(host, state, state.place, rows)
            told = tuple(precedent(row, doubts) for row in rows)
            events.append(looked_up(precedents=told, problem=template("nothing") * (not rows)))
        else:
            try:
                found_sum = await Calculator(state, history).calculate(
                    call.id, lookup.name, query, lookup.uses
                )
                # Its figures are stored only with its result, and go when that does.
                events += [looked_up(text=""), found_sum]
            except BadFormula as error:
                events.append(looked_up(text=f"{query}\n{template('failed', reason=error)}"))
    return events


async def find_decisions(
    host: Host, state: State, place: Place | None, words: str, limit: int
) -> list[DecisionRow]:
    """Search the decisions that all who read the run may be told. With no place, that is the operator."""
    own, others = await _channels_to_tell_of(host, state, place)
    channels = None if place is None else {*own, *others}
    return await host.log.db.read(lambda db: search.find(db, words, limit, channels))


async def doubts_for(
    host: Host, state: State, place: Place | None, rows: Sequence[DecisionRow]
) -> dict[str, str]:
    """Say, by run, why these decisions are in doubt, as far as all who read the run may be told."""
    ids = [row.run_id for row in rows]
    if not ids or await host.log.read(lambda snapshot: not doubts_on(snapshot, ids, lambda news: True)):
        return {}
    own, others = await _channels_to_tell_of(host, state, place)

    def may_read(news: e.Doubted) -> bool:
        return news.channel in own or (is_public(news) and (place is None or news.channel in others))

    found = await host.log.read(lambda snapshot: doubts_on(snapshot, ids, may_read))
    # The words are stored, and outlast an answer to the doubt.
    return {
        run_id: in_words(doubts, "It was in doubt when this debate began.")
        for run_id, doubts in found.items()
    }


async def _channels_to_tell_of(
    host: Host, state: State, place: Place | None
) -> tuple[list[str], Sequence[str]]:
    """Return the run's own channel and the other ones, as far as all who read the run may be told of them."""
    others = await host.slack.other_channels(place) if place and host.slack else []
    # Whoever has a scoped token reads the run too, and is no member of a private channel.
    own = [place.channel] if place and (place.public or not state.origin.token) else []
    return own, others


async def cite(host: Host, state: State, rows: list[DecisionRow]) -> list[DecisionRow]:
    """Note that the run holds these decisions' words, so that it follows their removal."""
    if rows:
        await host.log.db.write(partial(citations.add_decisions, run_id=state.id, rows=rows))
    return rows


def precedent(row: DecisionRow, doubts: Mapping[str, str]) -> Precedent:
    """Return a decision as a run is told of it."""
    return Precedent(
        run=row.run_id,
        topic=clip(row.topic, MAX_TEXT),
        decision=row.decision,
        why=clip(row.why, MAX_TEXT),
        date=whole_day(moment(row.at)),
        link=row.link,
        at=moment(row.at),
        doubt=doubts.get(row.run_id, ""),
    )
