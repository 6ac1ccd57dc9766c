"""The leader's job that checks each run's news against the likely decisions, and stores what it finds."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.discussion import events as e
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.premises import reasons
from bot.discussion.premises.doubts import every_doubt, is_watched, watched_premises
from bot.discussion.state import State
from bot.engine.runtime import Runtime
from bot.eventlog.codec import text_key
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import NEWS_DELAY, Transaction
from bot.models.call import Meter, ModelError
from bot.models.provider import DEFAULT
from bot.premises.news import channel_of, news_in, unchecked_news
from bot.retry import backoff
from bot.runs.caps import day_cap
from bot.slack.errors import SlackError
from bot.slack.posts import CARD
from bot.text.durations import DAY
from bot.watch.likely import is_news_to, likely_decisions
from bot.watch.prompt import CallBudget, Compared, Comparison, Finding
from storage import citations, events, posts, preferences, runs
from storage.decisions import WORKSPACE

logger = logging.getLogger(__name__)

AT_ONCE = 8
CALL_SECONDS = 300
MOST_TRIES, FIRST_WAIT, LONGEST_WAIT = 16, 60, DAY / 4
"""A check that fails is tried again for about two days."""
MOST_KEPT = 3
"""Doubts on one premise from one channel. The later ones stand in if the first is deleted."""
WATCHER = BUILT_IN["judge"]
"""It has the default model. A call holds other channels' decisions, so a run's own judge must not get it."""

PublicChannels = Callable[[Collection[str]], Awaitable[set[str]]]
"""Returns those of the channels that are public."""


@dataclass(frozen=True)
class Check:
    """One call that is about to be made."""

    run: State
    comparison: Comparison
    context_tokens: int


class Checks:
    """Works off the queue of runs with news. A run leaves it with the commit that stores the findings."""

    def __init__(self, runtime: Runtime, public: PublicChannels, call_seconds: float = CALL_SECONDS) -> None:
        self._log, self._clock, self._models = runtime.log, runtime.clock, runtime.models
        self._config, self._public, self._call_seconds = runtime.config, public, call_seconds
        self._one_at_a_time = asyncio.Lock()

    async def work(self) -> float | None:
        """Make the checks that are due, and return when the next one is."""
        while waiting := await self._log.db.read(partial(preferences.earliest, kind="news", limit=AT_ONCE)):
            due = [
                run_id for run_id, at in waiting.items() if at <= self._clock.now() or not self._config.watch
            ]
            if not due:
                return min(waiting.values())
            for outcome in await asyncio.gather(*map(self.check, due), return_exceptions=True):
                if isinstance(outcome, BaseException):
                    raise outcome
        return None

    async def check(self, run_id: str) -> None:
        """Make one call for a run's news, unless it has none or has to wait."""
        if not await self._log.write(partial(self._begin, run_id)):
            return None
        if (check := await self._log.read(partial(self._prepare, run_id))) is None:
            return await self._log.write(partial(_finish, run_id, ()))
        meter, began = Meter(), self._clock.now()
        try:
            answer = await self._compare_with_model(check, meter)
            channel = str(channel_of(check.run))
            is_public = channel == WORKSPACE or bool(
                answer and answer.doubts and channel in await self._public([channel])
            )
        except (ModelError, SlackError, TimeoutError) as error:
            return logger.warning(
                "The news of run %s is checked later. %s", run_id, str(error) or "Time-out."
            )
        finally:
            if meter.usage.calls:
                model, seconds = self._models.name(), self._clock.now() - began
                await self._log.write(
                    lambda tx: tx.spend(run_id, "watch", WATCHER.id, model, seconds, meter.usage)
                )
        await self._log.write(
            partial(_store, check, answer, is_public=is_public) if answer else partial(_put_off, run_id)
        )

    def _begin(self, run_id: str, tx: Transaction) -> bool:
        """Count the try before it is made, so that no failure, not even a crash, repeats without a pause."""
        tries = preferences.get(tx.db, "news", run_id) or 0
        state = tx.load(run_id) if self._config.watch else None
        if not (state and self._can_check(tx, state) and tries < MOST_TRIES):
            if tries >= MOST_TRIES:
                logger.warning("The news of run %s is left unchecked, after %d tries.", run_id, tries)
            preferences.remove(tx.db, "news", run_id)
            return False
        if day_cap(tx, self._config.limits):
            preferences.put(tx.db, "news", run_id, tries, "", (tx.now // DAY + 1) * DAY)
            return False
        if state.place and (state.thread_ts is None or runs.is_behind(tx.db, state.thread)):
            # Private updates are sealed until their digest is posted, and a gap may hide a deletion.
            _put_off(run_id, tx)
            return False
        wait = backoff(tries, first=FIRST_WAIT, longest=LONGEST_WAIT)
        preferences.put(tx.db, "news", run_id, tries + 1, "", tx.now + wait)
        return True

    def _can_check(self, snapshot: Snapshot, state: State) -> bool:
        """A run that is still talking is queued again by its end. One that is never posted told nobody."""
        card = posts.get(snapshot.db, CARD.id(state))
        is_seen = (state.thread_ts or (card and card.lane)) if state.place else state.spec.is_record
        is_ready = is_seen and (state.end or state.advice)
        provider = self._config.providers.get(DEFAULT)
        has_model = provider and not provider.problem()
        return bool(is_ready and has_model and not self._models.is_built_in(WATCHER.provider, WATCHER.model))

    def _prepare(self, run_id: str, snapshot: Snapshot) -> Check | None:
        run = snapshot.load(run_id)
        tokens = self._models.context_tokens(WATCHER.provider, WATCHER.model)
        budget = CallBudget(tokens)
        if not (news := budget.take_news(unchecked_news(run))):
            return None
        likely = likely_decisions(snapshot, run, news, self._config.allowed_channels)
        return Check(run, Comparison(news, budget.take_decisions(likely)), tokens)

    async def _compare_with_model(self, check: Check, meter: Meter) -> Compared | None:
        """Return the model's answer, or None if the call has to be made afresh."""
        if not check.comparison.decisions:
            return Compared(doubts=())
        task, form = check.comparison.request()

        async def call() -> Compared | None:
            async with asyncio.timeout(self._call_seconds):
                answer = await task.fill(self._models, WATCHER, meter, form)
            if self._models.context_tokens(WATCHER.provider, WATCHER.model) < check.context_tokens:
                # The server turned out to take less, so the prompt may have been cut.
                return None
            if answer is None:
                name = self._models.name()
                raise ModelError(f"{name} did not answer in the form that was asked for.")
            return answer

        return await (self._giving_way(call) if self._is_scarce() else call())

    def _is_scarce(self) -> bool:
        provider = self._config.providers.get(DEFAULT)
        return bool(provider and provider.max_concurrent)

    async def _giving_way(self, call: Callable[[], Coroutine[Any, Any, Compared | None]]) -> Compared | None:
        """With a provider that takes few calls at once, call only while no run does, and stop for one."""
        async with self._one_at_a_time:
            with self._log.subscribe(lambda tx: any(run.calls for run in tx.touched.values())) as wanted:
                if await self._log.db.read(runs.any_running):
                    return None
                calling, waiting = asyncio.create_task(call()), asyncio.create_task(wanted.wait())
                try:
                    await asyncio.wait([calling, waiting], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    waiting.cancel()
                    calling.cancel()
                    await asyncio.wait([calling])
        with suppress(asyncio.CancelledError):
            return calling.result()
        return None


def _put_off(run_id: str, tx: Transaction) -> None:
    tx.queue_for_watch("news", run_id, tx.now + NEWS_DELAY)


def _store(check: Check, answer: Compared, tx: Transaction, *, is_public: bool) -> None:
    """The decisions and the news may have changed during the call, so each finding is checked again."""
    read, findings = check.comparison.read(answer)
    for state, premises in ((tx.load(run_id), one) for run_id, one in read.items()):
        if is_watched(state) and reasons.version(reasons.unread(state)) == premises.version:
            tx.append(state, reasons.keeping_earlier(state, premises))
    for finding in findings:
        _doubt(tx, tx.load(check.run.id), finding, is_public=is_public)
    _finish(check.run.id, [one.checksum for one in check.comparison.news], tx)


def _doubt(tx: Transaction, run: State, finding: Finding, *, is_public: bool) -> None:
    state, channel, words = tx.load(finding.decision), str(channel_of(run)), finding.quotation
    premises = watched_premises(state)
    meant = [
        key for key, one in premises.items() if one.text in finding.premise or finding.premise in one.text
    ]
    key = min(meant, key=lambda key: premises[key].text != finding.premise, default=None)
    if key is None or not (is_news_to(state, run, finding.news) and finding.news in news_in(run)):
        return
    known = [one.news for one in every_doubt(state) if (one.news.premise, one.news.channel) == (key, channel)]
    if len(known) >= MOST_KEPT or any((one.run, one.text) == (run.id, words) for one in known):
        return
    is_own = channel == channel_of(state) and (is_public or not state.origin.token)
    doubted = e.Doubted(
        premise=key,
        run=run.id,
        channel=channel,
        origin="own" if is_own else "public" if is_public else "private",
        name=finding.news.name,
        link=finding.news.link,
        text=words,
    )
    tx.append(state, doubted)
    tx.flush()
    # The words are the news's, so they must outlive the retention of an older decision.
    events.put_texts(tx.db, [{"key": text_key(state.id, state.seq), "run_id": run.id, "body": words}])
    citations.add(tx.db, state.id, "news", run.thread)
    if doubted.origin == "public" and channel != WORKSPACE:
        citations.add(tx.db, state.id, "public_news", channel, channel)
    tx.queue_for_watch("doubt", state.id, tx.now)


def _finish(run_id: str, checksums: Collection[int], tx: Transaction) -> None:
    """What did not fit the call, or came during it, is next."""
    run = tx.load(run_id)
    if new := tuple(one for one in checksums if one not in run.checked_news):
        tx.append(run, e.NewsChecked(checksums=new))
    if unchecked_news(run):
        tx.queue_for_watch("news", run_id, tx.now)
    else:
        preferences.remove(tx.db, "news", run_id)
