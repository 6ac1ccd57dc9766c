"""Deals with what people bring to the log in Slack: questions, decisions to record, and first messages.

A model's answer takes longer than Slack waits, so these are answered in tasks of their own. A crash loses
such an answer, and nothing else.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial

from bot.agents.log import draft_decision
from bot.debates import listing, recording
from bot.debates.recording import NewDecision
from bot.debates.starts import Request
from bot.debates.visible_runs import VisibleRuns, read_visible
from bot.discussion.events import quotable
from bot.discussion.replies import is_courtesy, is_greeting, seems_to_ask
from bot.discussion.state import State
from bot.discussion.verdict import ThreadDraft
from bot.engine import log_questions
from bot.engine.log_questions import Matches
from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.server.recall import other_channels
from bot.slack.errors import SlackError
from bot.slack.incoming import Incoming
from bot.slack.pacing import Priority, priority
from bot.slack.render.blocks import Draft
from bot.slack.render.log_answers import draft_notice, log_answer, welcome, with_offers
from bot.slack.workspace import Workspace
from storage.decisions import WORKSPACE
from storage.errors import StorageError

logger = logging.getLogger(__name__)

MOST_PASSAGES = 100
"""As many as a menu holds. Of a longer thread, its start and its end are read."""


@dataclass(frozen=True)
class Where:
    """Whom to answer, and where. With no channel, it is a direct message."""

    user: str
    channel: str | None = None
    thread_ts: str | None = None
    url: str | None = None
    is_public: bool = False


@dataclass(frozen=True)
class Passage:
    """A quotable part of a message in a thread."""

    said: Incoming
    index: int
    text: str


class LogDesk:
    """The Slack side of asking the log and of recording in it."""

    def __init__(self, runtime: Runtime, workspace: Workspace) -> None:
        self._runtime, self._log, self._workspace = runtime, runtime.log, workspace
        self._tasks: set[asyncio.Task[None]] = set()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def ask(self, question: str, where: Where) -> None:
        """Answer a question, from what all who will read the answer may see."""
        self._reply(where, partial(self._answer, log_questions.check_question(question), where))

    def greet(self, said: Incoming) -> None:
        """Answer a direct message that is for no collection."""

        async def reply() -> Draft | None:
            if is_greeting(said.typed) or said.is_wordless:
                return welcome()
            if is_courtesy(said.typed):
                return None
            if not seems_to_ask(said.typed):
                found = await self._matches(said.typed[: log_questions.MAX_QUESTION], where)
                answer = await log_questions.answer(self._runtime, said.typed, found)
                return with_offers(log_answer(answer) if answer["decisions"] else None, said.typed)
            return with_offers(
                await self._answer(said.typed[: log_questions.MAX_QUESTION], where), said.typed
            )

        where = Where(
            said.author.id, said.channel, None if said.ts == said.thread_ts else said.thread_ts, None, True
        )
        self._reply(where, reply)

    def draft(self, where: Where, thread_ts: str) -> None:
        """Draft a record of what a thread decided, for one person to correct."""

        async def drafted() -> Draft:
            assert where.channel
            await self._workspace.channels.enter(where.channel)
            shown = by_author(await self.passages(where.channel, thread_ts))
            if not shown:
                raise Refusal(
                    "Nobody has said anything here yet. Write `@Moot record: ANSWER because REASON`."
                )
            draft = await log_questions.ask_alone(
                self._runtime,
                "draft",
                lambda models, judge, meter: draft_decision(models, judge, shown, meter),
            )
            return draft_notice(draft or ThreadDraft(), shown, thread_ts, has_model=draft is not None)

        self._reply(where, drafted)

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

    async def _answer(self, question: str, where: Where) -> Draft:
        return log_answer(
            await log_questions.answer(self._runtime, question, await self._matches(question, where))
        )

    async def _matches(self, question: str, where: Where) -> Matches:
        if where.is_public and where.channel and not where.channel.startswith("D"):
            place = await self._workspace.channels.enter(where.channel)
            channels = [place.channel, *await other_channels(self._workspace, place)]
            return await self._log.read(partial(log_questions.matches, question=question, channels=channels))

        def query(visible: VisibleRuns) -> Matches:
            found = log_questions.matches(visible.snapshot, question, visible.channels)
            visible.drawn_on.update(
                one["channel"] or WORKSPACE for one in (*found.decisions, *found.successors)
            )
            visible.drawn_on.update(one["channel"] for one in found.updates)
            return found

        return await read_visible(self._log, self._workspace, where.user, query)

    def _reply(self, where: Where, work: Callable[[], Awaitable[Draft | None]]) -> None:
        async def reply() -> None:
            try:
                told: Draft | str | None = await work()
            except Refusal as refusal:
                told = str(refusal)
            except (SlackError, StorageError) as error:
                logger.warning("%s", error)
                told = "I could not look that up just now. Try again in a moment."
            if told:
                is_public = where.is_public and isinstance(told, Draft)
                await self._log.write(
                    lambda tx: tx.notify_user(
                        where.user,
                        where.channel,
                        told,
                        thread_ts=where.thread_ts,
                        url=where.url,
                        stays=is_public,
                    )
                )

        with priority(Priority.PERSON):
            task = asyncio.create_task(reply())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def by_author(passages: Mapping[str, Passage]) -> dict[str, tuple[str, str]]:
    """Return each passage's author and text."""
    return {one: (passage.said.author.name, passage.text) for one, passage in passages.items()}
