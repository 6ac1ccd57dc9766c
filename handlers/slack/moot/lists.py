"""`/moot ask`, `search`, `list`, `cancel` and `usage`."""

from collections.abc import Callable
from typing import TypeVar

from bot.debates import actions
from bot.decisions.questions import check_question
from bot.discussion.state import State
from bot.discussion.verdicts.harvest import may_stop
from bot.errors import Refusal
from bot.eventlog.inbox import InboxItem, Where
from bot.runs import ledger
from bot.runs.visible_runs import VisibleRuns, read_visible
from bot.server.server import Server
from bot.slack.markup import clip
from bot.slack.render import entries, lists
from bot.text.durations import DAY
from bot.text.flags import unquote
from bot.text.masking import mask
from handlers.slack.answers import Answer
from handlers.slack.payloads import Command

T = TypeVar("T")

USAGE_DAYS = 30
_FETCHED = lists.SHOWN + 1


async def ask(server: Server, command: Command, rest: str) -> Answer:
    """Answer a question, in private, from what the person may see."""
    where = Where(user=command.user, channel=command.channel, url=command.reply_url)
    question = check_question(await server.workspace.reader.named(rest))
    await server.runtime.log.write(
        lambda tx: tx.add_to_inbox(InboxItem(kind="question", where=where, text=question))
    )
    return None


async def search(server: Server, command: Command, rest: str) -> Answer:
    """Search the decisions that the person may see."""
    if not rest:
        raise Refusal("Say what to look for, such as `/moot search postgres migration`.")
    query = await server.workspace.reader.named(rest)

    def read(visible: VisibleRuns) -> Answer:
        rows = visible.search(query, _FETCHED)
        return lists.matches(mask(unquote(query)), rows, visible.doubts(rows))

    return await _read(server, command, read)


async def list_debates(server: Server, command: Command, rest: str) -> Answer:
    """List the running and recent debates that the person may see."""

    def read(visible: VisibleRuns) -> Answer:
        # One's own come first, since the limit on debates at once sends people here to stop one.
        both = (*visible.running(_FETCHED, command.user), *visible.running(_FETCHED))
        running, ended = list({state.id: state for state in both}.values()), visible.ended(lists.SHOWN)
        if not (running or ended):
            return "No debates yet. Start one with `/debate Should we move to Postgres this quarter?`"
        return lists.debates(running, ended)

    return await _read(server, command, read)


async def cancel(server: Server, command: Command, rest: str) -> Answer:
    """Stop the named debate or the person's only one, or else offer a choice."""
    if rest:
        meant = [await _find(server, command, rest)]
    else:
        meant = await _read(server, command, lambda visible: visible.running(_FETCHED, command.user))
    by = await server.workspace.people.checked(command.user)
    if len(meant) != 1:
        running = meant or await _read(server, command, lambda visible: visible.running(_FETCHED))
        stoppable = [state for state in running if may_stop(state, by)]
        return lists.choice(stoppable) if stoppable else "You have no debate running."
    state = await server.runtime.log.write(lambda tx: actions.stop(tx, meant[0].id, by))
    topic = clip(" ".join(entries.title(state).split()), 150)
    return f"That debate has ended already: {topic}" if state.end else f"Stopping: {topic}"


async def usage(server: Server, command: Command, rest: str) -> Answer:
    """Show tokens and cost, for today and by channel."""
    limits = server.runtime.config.limits

    def read(visible: VisibleRuns) -> Answer:
        channels = visible.spending(visible.snapshot.now - USAGE_DAYS * DAY)
        today = lists.day_so_far(*ledger.today(visible.snapshot), limits.day_tokens, limits.day_usd)
        is_member = not (visible.person.guest or visible.person.outsider)
        return lists.spending(today if is_member else "", USAGE_DAYS, channels)

    return await _read(server, command, read)


async def _find(server: Server, command: Command, given: str) -> State:
    """Load a debate by the start of its id. One out of sight is refused as if it did not exist."""
    prefix = given.strip("`'\"“”‘’*_.,#<> ").lower()
    found = await _read(server, command, lambda visible: visible.starting_with(prefix)) if prefix else []
    if len(found) > 1:
        raise Refusal(f"Several debates have an id that starts with `{prefix}`. Give more of it.")
    if not found:
        raise Refusal(f"I can't find a debate with the id `{prefix[:40]}`. `/moot list` shows the ids.")
    return found[0]


async def _read(server: Server, command: Command, query: Callable[[VisibleRuns], T]) -> T:
    return await read_visible(server.runtime.log, server.workspace, command.user, query)
