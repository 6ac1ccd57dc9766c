"""A team with Moot installed: the playground, the real server, a scripted model and a movable clock."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace

from bot.config.config import Config
from bot.config.settings import Settings
from bot.discussion.report import full_report
from bot.discussion.state import World
from bot.discussion.steps import next_deadline, next_events
from bot.models.provider import DEFAULT, Provider
from bot.runs import listing
from handlers.app import MANIFEST, connected_to, running
from handlers.playground.server import Playground
from handlers.playground.text import visible
from storage import inbox, posts, runs, schedules
from tests.support.clock import SkippingClock
from tests.support.databases import create_if_missing, database_url
from tests.support.model_server import ModelServer
from tests.support.panel import scripted, speaker

ALEX, SAM, KIM = "U0ALEX", "U0SAM", "U0KIM"
GENERAL, LAUNCH, LEADS = "C0GENERAL", "C0LAUNCH", "C0LEADS"
TOPIC = "Should we move to Postgres?"
PATIENCE = 15
"""Seconds, in place of Slack's 3 for an acknowledgement. No story is timed, and a busy machine can stall."""


class PatientPlayground(Playground):
    seconds = 60
    """Set by `--patience`."""

    def until(self, predicate, seconds=None):
        return super().until(predicate, seconds or self.seconds)


class Office:
    def __init__(self, folder, transport="socket", clock=None):
        self.folder, self.transport = folder, transport
        self.database_url = database_url(folder)
        self.clock = clock or SkippingClock()
        self.slack = PatientPlayground(MANIFEST, self.clock.now)
        self.slack.slack.delivery.ack_seconds = PATIENCE
        self.model = ModelServer(self._answer)
        self.script = scripted()
        # The watch calls the model in its own time, which would unsettle stories that count calls.
        self.config = Config(watch=False)
        self.variables = {}
        self.default_provider = {"model": "gpt-4o-mini"}
        self.process = None
        self._stack = AsyncExitStack()
        self._gates = {}

    async def open(self):
        create_if_missing(self.database_url)
        await self.slack.start()
        await self.model.start()
        await self.start()
        return self

    async def close(self):
        await self.stop()
        await self.model.stop()
        await self.slack.stop()

    def running(self):
        """A server on the office's database."""
        settings = connected_to(self.slack, Settings(variables=self.variables), self.folder)
        settings = replace(settings, database_url=self.database_url)
        if self.transport == "http":
            settings = replace(settings, slack_app_token=None, slack_signing_secret=self.slack.signing_secret)
        providers = {**self.config.providers, DEFAULT: Provider(self.model.url, **self.default_provider)}
        config = replace(self.config, providers=providers)
        return running(settings, config, self.clock)

    async def another(self):
        """A second server, until `stop`."""
        process = await self._stack.enter_async_context(self.running())
        await self.until(lambda: process.server.runtime.connected)
        return process

    async def start(self):
        self.process = await self._stack.enter_async_context(self.running())
        if self.transport == "http":
            self.slack.request_url = f"{self.process.url}/slack/events"
        await self.until(lambda: self.runtime.connected and self.runtime.slack.prepare)

    async def stop(self):
        await self._stack.aclose()

    async def restart(self, **config):
        """With these fields of Config changed."""
        await self.stop()
        self.config = replace(self.config, **config)
        await self.start()

    @property
    def runtime(self):
        return self.process.server.runtime

    def until(self, predicate):
        return self.slack.until(predicate)

    def hold(self, *speakers):
        """Their calls hang until `release`. "judge" and "triage" are speakers too."""
        self._gates.update((name, asyncio.Event()) for name in speakers)

    def release(self, *speakers):
        for name in speakers or list(self._gates):
            self._gates.pop(name).set()

    def prompts(self, name):
        return [request.user for request in self.model.requests if speaker(request) == name]

    async def command(self, line, user=ALEX, channel=GENERAL):
        """What the person is shown at once."""
        ack = await self.slack.command(user, channel, line)
        assert ack.ok
        return visible(ack.body)

    async def debate(self, text=TOPIC, user=ALEX, channel=GENERAL):
        before = {message["ts"] for message in self.slack.messages(channel)}
        assert await self.command(f"/debate {text}", user, channel) == ""
        return await self.new_thread(channel, before)

    async def new_thread(self, channel=GENERAL, before=()):
        def roots():
            return [m for m in self.slack.messages(channel) if m["ts"] not in before and is_root(m)]

        ts = (await self.until(roots))[0]["ts"]
        # People are not so quick as to reply before the bot has noted its own post.
        while not await self.runtime.log.db.read(lambda db: runs.thread_at(db, channel, ts)):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        return Thread(self, channel, ts)

    async def told(self, user, words):
        """The private notice that holds these words, once it has come."""
        return await self.until(
            lambda: next((m for m in self.slack.ephemerals(user) if words in visible(m)), None)
        )

    async def dm(self, user, words):
        return await self.until(lambda: next((m for m in self.slack.dms(user) if words in visible(m)), None))

    async def write(self, user, text, thread_ts=None):
        """A direct message to the bot."""
        return await self.slack.say(user, self.slack.slack.workspace.dm(user).id, text, thread_ts)

    async def press(self, user, words, label):
        """Presses a button of the direct message that holds these words."""
        message = await self.dm(user, words)
        assert (await self.slack.click(user, message["channel"], message["ts"], label)).ok

    async def answer(self, user, words, **fields):
        """Fills in the form of the request that holds these words. `why` and `knows` are its text fields."""
        await self.press(user, words, "answer_form")
        names = {"why": "text:0", "knows": "text:1"}
        ack = await self.slack.submit(user, {names.get(name, name): value for name, value in fields.items()})
        return ack.body.get("errors")

    async def runs(self):
        """Each listed run as JSON, oldest first."""

        def read(snapshot):
            listed = listing.page(snapshot, listing.Filters(limit=1000))["runs"]
            return [full_report(snapshot.load(run["id"])) for run in reversed(listed)]

        return await self.runtime.log.read(read)

    async def idle(self):
        """Until nothing is due, or left to post or to read, and every run has ended or waits for people."""

        def is_busy(snapshot):
            db, now = snapshot.db, snapshot.now

            def works(state):
                is_waiting = not state.calls and state.waiting and next_deadline(state, now)
                return not is_waiting or next_events(state, World(now))

            return (
                posts.lanes(db)
                or any(works(snapshot.load(row.id)) for row in runs.live(db) if row.kind == "discussion")
                or runs.to_wake(db, now)[0]
                or schedules.due(db, "standup", now, 1)
                or inbox.waiting(db)
                or runs.next_behind(db, ())
            )

        for _ in range(int(self.slack.seconds / 0.02)):
            await asyncio.sleep(0.02)
            if not await self.runtime.log.read(is_busy):
                return
        raise AssertionError(f"Still busy. The workspace:\n{self.slack.dump()}")

    async def _answer(self, request):
        if gate := self._gates.get(speaker(request)):
            await gate.wait()
        return await self.script(request)


def is_root(message):
    return (
        message.get("bot_id") == Playground.bot_id
        and message.get("thread_ts", message["ts"]) == message["ts"]
    )


class Thread:
    def __init__(self, office, channel, ts):
        self.office, self.slack, self.channel, self.ts = office, office.slack, channel, ts

    @property
    def messages(self):
        return self.slack.thread(self.channel, self.ts)

    @property
    def root(self):
        return visible(self.messages[0])

    @property
    def speakers(self):
        """The personas that have posted, in order."""
        return [message["username"] for message in self.messages if "username" in message]

    def having(self, words):
        """The bot's replies that hold these words."""
        own = [message for message in self.messages[1:] if message.get("bot_id") == Playground.bot_id]
        return [message for message in own if words in visible(message)]

    async def shows(self, words):
        """The text of the last such reply, once there is one."""
        return visible((await self.office.until(lambda: self.having(words)))[-1])

    async def root_shows(self, words):
        await self.office.until(lambda: words in self.root)

    async def verdict(self):
        return await self.shows("Recommended:")

    async def say(self, user, text, **how):
        return await self.slack.say(user, self.channel, text, thread_ts=self.ts, **how)

    async def click(self, user, label):
        """Presses the lowest button with this label, once there is one."""

        def has_button(message):
            rows = [block["elements"] for block in message.get("blocks", ()) if block["type"] == "actions"]
            return any(button["text"]["text"] == label for row in rows for button in row)

        found = await self.office.until(lambda: [message for message in self.messages if has_button(message)])
        assert (await self.slack.click(user, self.channel, found[-1]["ts"], label)).ok

    async def window(self, user, label):
        """The text of the window that this button opens."""
        await self.click(user, label)
        return visible(await self.office.until(lambda: self.slack.modal(user)))

    async def vote(self, user, option):
        await self.window(user, "Vote…")
        assert (await self.slack.submit(user, {"option": option})).ok
