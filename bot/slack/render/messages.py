"""Picks the function that draws each kind of post."""

from collections.abc import Callable
from typing import assert_never

from bot.discussion.facts.pages import linked_pages
from bot.discussion.facts.sheet import fact_sheet, thread_sources, with_late_ones_marked
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.slack.posts import What
from bot.slack.render.answers import answers
from bot.slack.render.assignment import assignment
from bot.slack.render.blocks import Draft
from bot.slack.render.brief import brief
from bot.slack.render.card import card
from bot.slack.render.ending import ending, reopening
from bot.slack.render.question import proposal, question, review
from bot.slack.render.requests import request
from bot.slack.render.standup import digest_alone
from bot.slack.render.turn import turn
from bot.slack.render.verdict import announcement, record_card, upheld, verdict
from bot.slack.render.votes import floor


def render(
    what: What, ref: str, state: State, thread: Thread, history: Callable[[], list[State]]
) -> Draft | None:
    """Draw a post as it should look now, however long ago it was queued. None means no message."""
    match what:
        case "card" if (shown := thread.listed_on_card(state)[-1]).spec.is_record:
            return record_card(shown, thread, fact_sheet(state, history()))
        case "card":
            earlier, debate = history(), Thread(thread.listed_on_card(state))
            sources = with_late_ones_marked(thread_sources(state, earlier), debate, [*earlier, state])
            return card(state, thread, sources, linked_pages(state, earlier))
        case "turn":
            return turn(state, ref)
        case "floor":
            return floor(state)
        case "verdict":
            return verdict(state, ref, thread, fact_sheet(state, history()))
        case "upheld":
            return upheld(state, thread, fact_sheet(state, history()))
        case "brief":
            return brief(state, thread, history())
        case "announcement":
            return announcement(state, ref)
        case "proposal":
            return proposal(state, ref, thread)
        case "reopening":
            return reopening(state)
        case "ending":
            return ending(state, thread)
        case "digest":
            return digest_alone(state, thread)
        case "review":
            return review(state, ref)
        case "request":
            return request(state, ref, thread)
        case "answers" if ref and state.removed:
            # They answer a question that was part of the verdict.
            return None
        case "answers":
            return answers(state, ref)
        case "assignment":
            return assignment(state, ref, thread)
        case "question":
            return question(state, ref)
        case "note" | "nudge" | "step" | "doubt" | "brief_file":
            raise ValueError(f"A {what} is not drawn from a discussion.")
        case _:
            assert_never(what)
