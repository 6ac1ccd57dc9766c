"""Draws a decision's doubts: under the decision, and in the message to whoever made it. Also its form."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.discussion.facts.sheet import Fact
from bot.discussion.premises.doubts import Doubt, open_doubts, watched_premises
from bot.discussion.state import State
from bot.slack.render import inputs, words
from bot.slack.render.blocks import Block, Draft, actions, button, context, link, section, small_print
from bot.text.sentences import one_line


@dataclass(frozen=True)
class Item:
    """One premise in a message. With no `state`, its reader may no longer see the decision."""

    state: State | None
    premise: int
    doubt: Doubt | None = None
    """While it is open, and its reader may see the news."""
    fact: Fact | None = None
    """The first that the premise rests on."""
    is_current: bool = True
    """The verdict is still the one that the message was about."""
    is_reopened: bool = False


def in_doubt(doubt: Doubt) -> str:
    """Say in one line that a decision is in doubt, and why."""
    premise = _quoted(doubt.premise.text, 240)
    return f":warning: *In doubt.* It rests on {premise}, but since then: {_news(doubt)}"


def under_decision(state: State) -> list[Block]:
    """Draw each doubt with its answers. *Reopen* is among the decision's own buttons."""
    rows = [(section(in_doubt(one)), actions(*_answers(state, one))) for one in open_doubts(state)]
    return [block for row in rows for block in row]


def notice(items: Sequence[Item]) -> Draft:
    """Draw a person's message of the day. A premise that is settled leaves one line."""
    doubted = {item.state.id: item.state for item in items if item.state and item.doubt}
    blocks = [block for item in items for block in _item(item)]
    if not doubted:
        return Draft("Nothing here waits for you any longer.", blocks, only_as_edit=True)
    many = len(doubted) > 1
    opening = f"{len(doubted)} decisions of yours" if many else "A decision of yours"
    topics = "; ".join(words.inline(state.spec.topic, 100) for state in doubted.values())
    heading = section(f":warning: *{opening} may no longer hold*")
    return Draft(f"{opening} may no longer hold: {topics}", [heading, *blocks])


def premises_form(state: State, ref: str) -> Block:
    """Draw the form in which a person changes what a decision rests on."""
    ruling = state.verdicts[-1]
    given = "\n".join(one_line(one.text) for one in ruling.verdict.premises)
    hint = "One a line, each something that news could disprove."
    hint += " This decision is not being watched. Saving ends that." * state.is_unwatched
    example = inputs.text(given, "Traffic stays under 200 messages a second", lines=True)
    blocks = [
        context(f"{words.headline(ruling)} — {words.inline(state.spec.topic, 200)}"),
        inputs.field("premises", "It holds as long as", example, hint=hint),
    ]
    return inputs.modal(
        "premises", "Premises", "Save", blocks, run=state.id, ref=ref, seen=len(state.history)
    )


def _item(item: Item) -> list[Block]:
    if (state := item.state) is None:
        return [context("This was about a decision that you can no longer read.")]
    if state.removed:
        return [context(words.removal(state.removed))]
    topic = link(state.link, words.inline(state.spec.topic, 150) or "?")
    if (doubt := item.doubt) is None:
        return [context(f"{topic}: {_outcome(state, item)}")]
    premise, fact = _quoted(doubt.premise.text, 240), item.fact
    source = link(fact.url or state.link, words.inline(fact.source, 80)) if fact else ""
    if fact and doubt.premise.text not in fact.text:
        source = f"from {_quoted(fact.text, 200)} — {source}"
    rows = [
        f"*{topic}* You decided: {words.option(state.verdicts[-1].verdict.decision)}",
        f"*It rests on:* {premise} — {source or link(state.link, 'the decision')}",
        f"*Since then:* {_news(doubt)}",
    ]
    reopen = (
        [button("Reopen", "reopen_doubted", f"{state.id}|{item.premise}", "primary")] if state.place else []
    )
    notes = (
        "Reopened. It stays in doubt until it is replaced, or you say that it holds." * item.is_reopened,
        "That news is from a private channel, so I do not show it with the decision, or to its panel."
        * (
            doubt.news.origin == "private" and not (state.place and state.place.channel == doubt.news.channel)
        ),
        f"To replace it: `/moot record … --supersedes {state.id}`" * (not state.place),
    )
    return [section("\n".join(rows)), *small_print(*notes), actions(*reopen, *_answers(state, doubt))]


def _outcome(state: State, item: Item) -> str:
    if not item.is_current or state.verdicts[-1].superseded:
        return "The decision has been replaced since."
    if state.is_unwatched:
        return "I have stopped watching it. To undo that, save its *Premises*."
    if item.premise in state.held_premises:
        return "It still holds. I raise that premise no more, unless it is reworded under *Premises*."
    if item.premise not in watched_premises(state):
        return "Its premises have been changed since."
    return "The news has been withdrawn, or you can no longer read it."


def _answers(state: State, doubt: Doubt) -> list[Block]:
    value = f"{state.id}|{doubt.news.premise}"
    return [button("Still holds", "premise_held", value), button("Stop watching", "unwatch", value)]


def _news(doubt: Doubt) -> str:
    return f"{_quoted(doubt.news.text, 500)} — {link(doubt.news.link, words.inline(doubt.news.name, 80))}"


def _quoted(text: str, width: int) -> str:
    return f"“{words.inline(text, width)}”"
