"""Deals with what people bring to the decision log in Slack: questions, drafts and decisions to record."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from bot.debates.starts import Request
from bot.decisions import answer as told
from bot.decisions import conversations, questions, recording
from bot.decisions.answer import AnswerJson
from bot.decisions.entries import EntryJson, FixedView, View
from bot.decisions.inquiry import Question
from bot.decisions.prompting import draft_decision
from bot.decisions.recall import other_channels
from bot.decisions.recording import NewDecision
from bot.discussion.events import quotable
from bot.discussion.state import State
from bot.discussion.verdicts.verdict import ThreadDraft
from bot.discussion.windows import zone
from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.eventlog.inbox import InboxItem, Where
from bot.runs import listing
from bot.runs.visible_runs import read_visible
from bot.slack.incoming import Incoming
from bot.slack.render import records, words
from bot.slack.render.blocks import Draft, link
from bot.slack.render.records import draft_notice
from bot.slack.workspace import Workspace

T = TypeVar("T")

MOST_PASSAGES = 100
"""As many as a menu holds. Of a longer thread, its start and its end are read."""
_ELSEWHERE = (
    "Here I use only what everyone in this channel may read. `/moot ask` also reads your other channels."
)


@dataclass(frozen=True)
class Passage:
    """A quotable part of a message in a thread."""

    said: Incoming
    index: int
    text: str


class DecisionDesk:
    """The Slack side of asking the log and of recording in it."""

    def __init__(self, runtime: Runtime, workspace: Workspace) -> None:
        self._runtime, self._log, self._workspace = runtime, runtime.log, workspace

    async def answer(self, item: InboxItem, subject: str = "") -> tuple[Draft, bool]:
        """Answer a question, from what all who will read the answer may see. Say too whether it is one."""
        found = await self.look_up(item, subject)
        is_found = bool(found["claims"])
        return in_slack(found, _ELSEWHERE * (_is_shared(item.where) and not is_found)), is_found

    async def look_up(self, item: InboxItem, subject: str = "") -> AnswerJson:
        where, asker = item.where, await self._workspace.people.named(item.where.user)
        text, spent = item.text[: questions.MAX_QUESTION], int(item.is_read_twice)
        question = Question(
            text, zone(asker.zone), asker, where.channel, _conversation(where), spent, subject
        )
        return await questions.answer(self._runtime, question, partial(self._read, where))

    async def last_question(self, where: Where) -> str:
        """Return the question that a message there may follow on from, if there is one."""
        return await self._log.read(partial(conversations.last_question, name=_conversation(where)))

    async def forget(self, channel: str, thread_ts: str) -> None:
        """Forget a conversation's questions, since one of its messages was deleted."""
        start = f"{channel}/" if channel.startswith("D") else f"{channel}/{thread_ts}"
        if names := await self._log.read(partial(conversations.starting_with, start=start)):
            await self._log.write(partial(conversations.forget, names=names))

    async def draft(self, item: InboxItem) -> Draft:
        """Draft a record of what a thread decided, for one person to correct. They may have said what."""
        assert item.where.channel
        await self._workspace.channels.enter(item.where.channel)
        shown = by_author(await self.passages(item.where.channel, item.ts))
        if not (shown or item.text):
            raise Refusal("Nobody has said anything here yet. Write `@Moot record: ANSWER because REASON`.")
        draft = await questions.call_alone(
            self._runtime,
            "draft",
            lambda models, judge, meter: draft_decision(models, judge, shown, meter, item.text),
        )
        return draft_notice(draft or ThreadDraft(), shown, item.ts, has_model=draft is not None)

    async def passages(self, channel: str, thread_ts: str) -> dict[str, Passage]:
        """Return what people said in a thread. An id holds its message's version, so an edit voids it."""
        reader = self._workspace.reader
        found = [one for one in await reader.thread(channel, thread_ts) if reader.is_talk(one)]
        found = [one for one in found if reader.after_mention(one.get("text") or "") is None]
        found[1 : max(len(found) - MOST_PASSAGES, 1)] = []
        await self._workspace.people.strangers({one["user"] for one in found if one.get("user")})
        passages = [
            Passage(said, index, said.text[start:end])
            for said in await asyncio.gather(*(reader.read(channel, one) for one in found))
            for index, (start, end) in enumerate(quotable(said.text, is_message=True))
            if said.text.strip() and not said.is_wordless
        ]
        passages[1 : max(len(passages) - MOST_PASSAGES + 1, 1)] = []
        return {f"{one.said.version}/{one.index}": one for one in passages}

    async def record(self, new: NewDecision, where: Request) -> State:
        """Store a decision that someone gave in Slack."""
        if new.by.outsider or (new.by.guest and where.channel is None):
            raise Refusal("Only members of this workspace can record a decision.")
        if len(new.supersedes) >= recording.SHORTEST_ID:
            place = await self._log.read(lambda snapshot: listing.find(snapshot, new.supersedes).place)
            if place and not await self._workspace.may_read(new.by.id, place.channel):
                raise Refusal("No decision that you can see has that id.")
        config, team = self._runtime.config, self._workspace.api.me.team
        return await self._log.write(lambda tx: recording.record(tx, new, where, config, team))

    async def _read(self, where: Where, query: Callable[[View], T]) -> T:
        """Run a query on what all who will read an answer there may see now."""
        if not _is_shared(where):
            return await read_visible(self._log, self._workspace, where.user, query)
        place = await self._workspace.channels.enter(str(where.channel))
        channels = [place.channel, *await other_channels(self._workspace, place)]
        return await self._log.read(lambda snapshot: query(FixedView(snapshot, channels)))


def _conversation(where: Where) -> str:
    """A thread is one conversation, and so is all that one person asks in private in one place."""
    return f"{where.channel}/{where.thread_ts if _is_shared(where) else where.user}"


def _is_shared(where: Where) -> bool:
    """Say whether others than the asker will read the answer."""
    return bool(where.is_public and where.channel and not where.channel.startswith("D"))


def by_author(passages: Mapping[str, Passage]) -> dict[str, tuple[str, str]]:
    """Return each passage's author and text."""
    return {one: (passage.said.author.name, passage.text) for one, passage in passages.items()}


def in_slack(found: AnswerJson, advice: str = "") -> Draft:
    """Word an answer for Slack, with its dates in each reader's zone. `advice` is mrkdwn for its end."""
    shown = partial(words.inline, limit=700)

    def cited(entry: EntryJson) -> str:
        said = told.about(entry, words.readers_day, shown, whole=not found["checked"])
        # An imported record, or one with no channel, has no message to link to.
        name = f"*{link(entry['link'], shown(told.title(entry)))}*" + f" `{entry['run']}`" * (
            not entry["link"]
        )
        said = words.dotted(said, *(link(one["link"], "The news") for one in entry["doubts"] if one["link"]))
        return words.dotted(name, said) if found["checked"] else f"{name}\n{said}"

    passages = [(shown(one.text), [*map(cited, one.entries)]) for one in told.passages(found)]
    closing = f"{words.inline(told.closing(found), 2000)} {advice}".strip()
    return records.answer(told.opening(found), passages, closing)
