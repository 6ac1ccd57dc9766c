"""What a run has been told that could go against a decision: its question, replies, facts, and a record."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.discussion.blockers.events import checksum
from bot.discussion.facts.sheet import fact_sheet, message_link
from bot.discussion.state import State
from bot.discussion.talk.replies import is_no_fact
from bot.text.passages import pack
from bot.tools.tool import SEARCH
from storage.decisions import WORKSPACE

WIDTH = 1000
"""A longer text is several pieces of news."""


@dataclass(frozen=True)
class News:
    """Something that was said, in its own words."""

    text: str
    name: str
    link: str | None
    at: float
    about: str = ""
    """The question that it answers."""

    @property
    def checksum(self) -> int:
        return checksum(f"{self.name}\n{self.text}")


def channel_of(state: State) -> str | None:
    """Return the channel whose readers may see a run. With None, only the operator may."""
    return state.place.channel if state.place else WORKSPACE if state.spec.is_record else None


def news_in(state: State) -> list[News]:
    """Return the run's own news as it now reads. What Moot told it, such as a briefing, is none."""
    whole = (*_question(state), *_replies(state), *_facts(state), *_record(state))
    return [replace(one, text=piece) for one in whole for piece in pack(one.text, WIDTH)]


def unchecked_news(state: State) -> list[News]:
    found = {one.checksum: one for one in news_in(state)}
    return [one for key, one in found.items() if key not in state.checked_news]


def _question(state: State) -> Iterator[News]:
    is_there = bool(state.verdicts and not state.is_imported) if state.spec.is_record else True
    if is_there and state.has_own_question:
        name = f"the question of a {'record' if state.spec.is_record else 'debate'}"
        yield News(state.spec.topic, name, state.link, state.created_at)


def _replies(state: State) -> Iterator[News]:
    is_sealed = state.status == "cancelled" or (state.asks_people and not state.is_released)
    for key, reply in state.replies.items():
        said = reply.message
        # A late update passes through a follow-up on its way to its standup.
        is_passing = said.update and state.origin.card
        if not (is_no_fact(said, state.spec.topic) or is_passing or (said.private and is_sealed)):
            link = None if said.private and state.spec.anonymous else message_link(state, key) or state.link
            yield News(said.text, said.author.name, link, reply.sent, said.prompt)


def _facts(state: State) -> Iterator[News]:
    context = () if state.spec.standup else state.fact_numbers.get("context", ())
    for fact in fact_sheet(state):
        is_from_tool = fact.kind == "tool" and fact.name != SEARCH
        if fact.kind in ("file", "link", "message") or is_from_tool or fact.number in context:
            # A source may have come with an anonymous answer.
            link = None if state.spec.anonymous else fact.url or state.link
            yield News(fact.text, fact.source, link, state.created_at)


def _record(state: State) -> Iterator[News]:
    for ruling in state.verdicts if state.spec.is_record and not state.is_imported else ():
        verdict, name = ruling.verdict, ruling.by.name if ruling.by else ""
        for text in (verdict.decision, verdict.reasoning):
            yield News(text, name, state.link, ruling.at, state.spec.topic)
