"""`/moot search`, `list`, `cancel` and `usage`."""

from bot.debates import actions
from bot.debates.visible_runs import VisibleRuns
from bot.discussion.harvest import may_stop
from bot.discussion.usage import Usage
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.server.server import Server
from bot.slack.markup import clip
from bot.slack.render import log
from bot.text.durations import DAY
from bot.text.flags import unquote
from bot.text.masking import mask
from handlers.slack.answers import Answer
from handlers.slack.payloads import Command
from storage import spend
from storage.search import find

USAGE_DAYS = 30
_FETCHED = log.SHOWN + 1


async def search(server: Server, command: Command, rest: str) -> Answer:
    if not rest:
        raise Refusal("Say what to look for, such as `/moot search postgres migration`.")
    viewer = await server.workspace.directory.viewer(command.user)
    query = await server.workspace.reader.named(rest)
    rows = await server.runtime.log.db.read(lambda db: find(db, query, _FETCHED, viewer.channels))
    return log.matches(mask(unquote(query)), rows, viewer)


async def list_debates(server: Server, command: Command, rest: str) -> Answer:
    viewer = await server.workspace.directory.viewer(command.user)

    def read(snapshot: Snapshot) -> Answer:
        agenda = VisibleRuns(snapshot, viewer)
        # One's own come first, since the limit on debates at once sends people here to stop one.
        both = (*agenda.running(_FETCHED, command.user), *agenda.running(_FETCHED))
        running, ended = list({state.id: state for state in both}.values()), agenda.ended(log.SHOWN)
        if not (running or ended):
            return "No debates yet. Start one with `/debate Should we move to Postgres this quarter?`"
        return log.debates(running, ended, viewer)

    return await server.runtime.log.read(read)


async def cancel(server: Server, command: Command, rest: str) -> Answer:
    viewer = await server.workspace.directory.viewer(command.user)

    def stop(tx: Transaction) -> Answer:
        agenda = VisibleRuns(tx, viewer)
        meant = [agenda.find(rest)] if rest else agenda.running(_FETCHED, command.user)
        if len(meant) != 1:
            meant = meant or [state for state in agenda.running(_FETCHED) if may_stop(state, viewer.person)]
            return log.choice(meant, viewer) if meant else "You have no debate running."
        state = actions.stop(tx, meant[0].id, viewer.person)
        topic = clip(" ".join(state.spec.topic.split()), 150)
        return f"That debate has ended already: {topic}" if state.end else f"Stopping: {topic}"

    return await server.runtime.log.write(stop)


async def usage(server: Server, command: Command, rest: str) -> Answer:
    viewer, limits = await server.workspace.directory.viewer(command.user), server.runtime.config.limits

    def read(snapshot: Snapshot) -> Answer:
        rows = spend.by_channel(snapshot.db, list(viewer.channels), snapshot.now - USAGE_DAYS * DAY)
        channels = {row.channel: (row.debates, Usage.model_validate(row._asdict())) for row in rows}
        today = log.day_so_far(*spend.on_day(snapshot.db, snapshot.now), limits.day_tokens, limits.day_usd)
        is_member = not (viewer.person.guest or viewer.person.outsider)
        return log.spending(today if is_member else "", USAGE_DAYS, channels, viewer)

    return await server.runtime.log.read(read)
