"""Takes in direct messages, as they happen or after a gap, and finds what each is an answer to."""

import asyncio
import re
from collections.abc import Sequence
from functools import partial

from bot.debates import answers
from bot.debates.answers import Request
from bot.debates.messages import message_key
from bot.discussion.replies import is_courtesy, is_greeting, only_asks
from bot.discussion.results import MARKER
from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.eventlog.inbox import InboxItem, Where
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.server.inbox import Reply
from bot.server.log_desk import LogDesk
from bot.slack.api import Json
from bot.slack.errors import OPERATOR_CAN_FIX, Refused
from bot.slack.incoming import Incoming, version_of
from bot.slack.posts import request_ref
from bot.slack.render.log_answers import log_answer, welcome, with_offers
from bot.slack.render.requests import subject
from bot.slack.workspace import Workspace
from bot.text.sentences import is_question
from storage import messages, posts
from storage.runs import RunRow

MOST_CHOICES = 10
_NOT_YET = re.compile(r"ok(?:ay)?|thanks|thank you|will do|on it|later|(?:one|1) sec|:\+1:|👍", re.IGNORECASE)


class DirectMessages:
    """Hands each message to the collection that it answers, asks which that is, or passes it on."""

    def __init__(self, runtime: Runtime, workspace: Workspace, desk: LogDesk) -> None:
        self._runtime, self._log, self._workspace = runtime, runtime.log, workspace
        self._desk = desk

    @property
    def _team(self) -> str:
        return self._workspace.api.me.team

    async def take(self, said: Incoming) -> None:
        """Take in a new or edited message."""
        if said.author.kind == "person":
            await self._log.write(partial(self._record, said))

    async def answer(self, item: InboxItem) -> Reply:
        """Answer a message that is for no collection."""
        intent = await self._desk.intent(item.text) if item.text else "greeting"
        if intent in ("greeting", "thanks"):
            return welcome() if intent == "greeting" else None
        found = await self._desk.look_up(item)
        is_answered = intent == "question" or found["decisions"]
        return with_offers(log_answer(found) if is_answered else None, item.text)

    async def deleted(self, channel: str, ts: str, thread_ts: str) -> None:
        def work(tx: Transaction) -> None:
            messages.put(tx.db, self._team, channel, ts, thread_ts, ts, deleted=True)
            if request := answers.holding(tx, key := message_key(channel, ts)):
                answers.remove(tx, request, key)

        await self._log.write(work)

    async def postpone(self, user: str, ts: str, thread_ts: str) -> bool:
        """Have a message read again from Slack, if it may be an answer. Return whether it may."""

        def work(tx: Transaction) -> bool:
            requests = answers.requests_to(tx, user, ts, thread_ts)
            for request in requests:
                tx.mark_unread(request.state.id)
            return bool(requests)

        return await self._log.write(work)

    async def assign(self, channel: str, ts: str, run_id: str, collection: int) -> None:
        """Give a message to the collection that its author picked. With no run, it is for none."""
        where: Json = {"channel": channel, "oldest": ts, "latest": ts, "inclusive": True}
        found = (await self._workspace.api.call("conversations.history", **where))["messages"]
        if (message := next(filter(self._workspace.reader.is_talk, found), None)) is None:
            raise Refusal("That message has been deleted. Write it again.")
        said = await self._workspace.reader.read(channel, message)

        def work(tx: Transaction) -> None:
            if known := answers.holding(tx, message_key(channel, ts)):
                raise Refusal(
                    f"That is your answer to {subject(known.state)} already. Delete it to take it back."
                )
            self._answer(tx, said, Request.of(tx, run_id, collection))

        await self._log.write(work if run_id else partial(_pass_on, said))

    async def catch_up(self, run: RunRow) -> None:
        """Read what those whom a thread's runs have asked wrote, edited or deleted unseen."""
        conversations = await self._log.read(partial(_conversations, run))
        await asyncio.gather(*(self._read(channel, *rest) for channel, rest in conversations.items()))

    async def _read(self, channel: str, since: str, held: Sequence[str]) -> None:
        api, reader = self._workspace.api, self._workspace.reader
        try:
            pages = api.pages(
                "conversations.history", "messages", channel=channel, oldest=since, inclusive=True
            )
            found = {message["ts"]: message async for message in pages}
            for root in [message for message in found.values() if message.get("reply_count")]:
                found |= {message["ts"]: message for message in await reader.thread(channel, root["ts"])}
        except Refused as refused:
            if refused.code in OPERATOR_CAN_FIX:
                raise
            return
        talk: dict[str, Json] = {ts: message for ts, message in found.items() if reader.is_talk(message)}
        for ts in set(held) - talk.keys():
            await self.deleted(channel, ts, ts)
        for ts in sorted(talk, key=float):
            known = await self._log.db.read(partial(messages.get, team=self._team, channel=channel, ts=ts))
            if not (known and known.version == version_of(talk[ts])):
                await self.take(await reader.read(channel, talk[ts]))

    def _record(self, said: Incoming, tx: Transaction) -> None:
        key, user = message_key(said.channel, said.ts), said.author.id
        known = messages.get(tx.db, self._team, said.channel, said.ts)
        if known and (known.deleted or float(known.version) >= float(said.version)):
            return
        requests = [] if known else _candidates(tx, said)
        messages.put(tx.db, self._team, said.channel, said.ts, said.thread_ts, said.version, deleted=False)
        is_under = said.ts != said.thread_ts
        if known:
            if holder := answers.holding(tx, key):
                answers.edit(tx, holder, key, said.text)
        elif not requests:
            _pass_on(said, tx)
        elif len(requests) > 1 or (not is_under and _is_doubtful(said, requests[0])):
            _ask_which(tx, said, requests)
        else:
            try:
                self._answer(tx, said, requests[0])
            except Refusal as refusal:
                tx.notify_user(
                    user, said.channel, str(refusal), thread_ts=said.thread_ts if is_under else None
                )

    def _answer(self, tx: Transaction, said: Incoming, request: Request) -> None:
        """Each step refuses before it appends anything."""
        by, limits, about = said.author, self._runtime.config.limits, subject(request.state)
        # After two answers, "skip" is for the third question.
        has_begun = by.id in request.collection.answered and not request.is_in_digest(by.id)
        is_part_of_update = request.collection.purpose == "update" and has_begun
        if request.collection.purpose == "approval":
            raise Refusal("Words approve nothing. Press one of the buttons above.")
        if request.collection.purpose == "decision":
            answers.decide(tx, request, by, said.typed, float(said.version), limits)
            told = f"Your decision on {about} is recorded."
        elif (excuse := answers.excuse_in(said.typed)) and not is_part_of_update:
            answers.decline(tx, request, by.id, excuse)
            told = f"I will not wait for you on {about}."
        elif said.is_wordless:
            raise Refusal("A private answer is only words, so that was not read. Write what it shows.")
        else:
            answers.write(tx, request, message_key(said.channel, said.ts), by, said.text, limits)
            told = f"That is in your answer to {about}. Edit or delete your message to change it."
            told += " Its files and links are not opened." * bool(said.sources)
        tx.notify_user(
            by.id, said.channel, told, thread_ts=None if said.ts == said.thread_ts else said.thread_ts
        )


def _pass_on(said: Incoming, tx: Transaction) -> None:
    thread_ts = None if said.ts == said.thread_ts else said.thread_ts
    where = Where(user=said.author.id, channel=said.channel, thread_ts=thread_ts, is_public=True)
    item = InboxItem(kind="direct", where=where, text=said.typed.strip(), ts=said.ts)
    tx.add_to_inbox(item, message_key(said.channel, said.ts))


def _candidates(snapshot: Snapshot, said: Incoming) -> list[Request]:
    """Outside a request's own thread, a greeting is no answer, and only a result is a decision."""
    user, requests = said.author.id, answers.requests_to(snapshot, said.author.id, said.ts, said.thread_ts)
    if said.ts != said.thread_ts:
        return [one for one in requests if not (one.is_in_digest(user) and is_courtesy(said.typed))]
    if MARKER.match(said.typed) and (deciding := [r for r in requests if r.collection.purpose == "decision"]):
        return deciding
    is_thanks = is_courtesy(said.typed) and any(user in one.collection.answered for one in requests)
    is_hello = is_greeting(said.typed) and not said.sources
    asks_the_log = only_asks(said.typed) and not any(one.collection.is_open for one in requests)
    return [] if is_hello or is_thanks or asks_the_log else [r for r in requests if r.collection.takes_words]


def _is_doubtful(said: Incoming, request: Request) -> bool:
    """Tell whether a message may be meant for something else than the one request that could take it."""
    is_long_closed = not (request.collection.is_open or request.has_just_closed(float(said.ts)))
    is_settled = is_long_closed or request.is_settled_for(said.author.id)
    return is_settled or is_question(said.typed) or bool(_NOT_YET.fullmatch(said.typed.strip(" .!")))


def _ask_which(tx: Transaction, said: Incoming, requests: Sequence[Request]) -> None:
    buttons = [
        (subject(one.state), f"answer_to:{n}", f"{one.state.id}|{one.collection.id}|{said.ts}")
        for n, one in enumerate(requests[:MOST_CHOICES])
    ]
    buttons.append(("Something else", "answer_to:none", f"|0|{said.ts}"))
    text = "What is that message for? I do nothing with it until you say."
    tx.notify_user(said.author.id, None, text, buttons=buttons)


def _conversations(run: RunRow, snapshot: Snapshot) -> dict[str, tuple[str, list[str]]]:
    """Map each conversation that may hold news to its first request's ts, and to those of its answers."""
    found: dict[str, tuple[str, list[str]]] = {}
    for post in posts.requests_in(snapshot.db, run.thread):
        number, user, _ = request_ref(post.ref)
        collection = snapshot.load(post.run_id).collections[number]
        is_recent = snapshot.now < (collection.closed_at or snapshot.now) + answers.LATE_SECONDS
        if collection.purpose != "approval" and (
            collection.is_open or (is_recent and collection.takes_words)
        ):
            held = found.setdefault(post.channel, (post.ts, []))[1]
            held += [part.key.partition("/")[2] for part in collection.written_by(user) if not part.prompt]
    return found
