"""`/moot search`, `list`, `cancel` and `usage`."""

from bot.debates import actions, ledger
from bot.debates.visible_runs import VisibleRuns
from bot.discussion.harvest import may_stop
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

USAGE_DAYS = 30
_FETCHED = log.SHOWN + 1


async def search(server: Server, command: Command, rest: str) -> Answer:
    """Search the decisions that the person may see."""
    if not rest:
        raise Refusal("Say what to look for, such as `/moot search postgres migration`.")
    viewer = await server.workspace.directory.viewer(command.user)
    query = await server.workspace.reader.named(rest)
    rows = await server.runtime.log.read(
        lambda snapshot: VisibleRuns(snapshot, viewer).search(query, _FETCHED)
    )
    return log.matches(mask(unquote(query)), rows, viewer)


async def list_debates(server: Server, command: Command, rest: str) -> Answer:
    """List the running and recent debates that the person may see."""
    viewer = await server.workspace.directory.viewer(command.user)

    def read(snapshot: Snapshot) -> Answer:
        visible = VisibleRuns(snapshot, viewer)
        # One's own come first, since the limit on debates at once sends people here to stop one.
        both = (*visible.running(_FETCHED, command.user), *visible.running(_FETCHED))
        running, ended = list({state.id: state for state in both}.values()), visible.ended(log.SHOWN)
        if not (running or ended):
            return "No debates yet. Start one with `/debate Should we move to Postgres this quarter?`"
        return log.debates(running, ended, viewer)

    return await server.runtime.log.read(read)


async def cancel(server: Server, command: Command, rest: str) -> Answer:
    """Stop the named debate or the person's only one, or else offer a choice."""
    viewer = await server.workspace.directory.viewer(command.user)

    def stop(tx: Transaction) -> Answer:
        visible = VisibleRuns(tx, viewer)
        meant = [visible.find(rest)] if rest else visible.running(_FETCHED, command.user)
        if len(meant) != 1:
            meant = meant or [state for state in visible.running(_FETCHED) if may_stop(state, viewer.person)]
            return log.choice(meant, viewer) if meant else "You have no debate running."
        state = actions.stop(tx, meant[0].id, viewer.person)
        topic = clip(" ".join(state.spec.topic.split()), 150)
        return f"That debate has ended already: {topic}" if state.end else f"Stopping: {topic}"

    return await server.runtime.log.write(stop)


async def usage(server: Server, command: Command, rest: str) -> Answer:
    """Show tokens and cost, for today and by channel."""
    viewer, limits = await server.workspace.directory.viewer(command.user), server.runtime.config.limits

    def read(snapshot: Snapshot) -> Answer:
        channels = ledger.by_channel(snapshot, viewer.channels, snapshot.now - USAGE_DAYS * DAY)
        today = log.day_so_far(*ledger.today(snapshot), limits.day_tokens, limits.day_usd)
        is_member = not (viewer.person.guest or viewer.person.outsider)
        return log.spending(today if is_member else "", USAGE_DAYS, channels, viewer)

    return await server.runtime.log.read(read)
