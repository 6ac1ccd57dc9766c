"""Finds where a message from Slack belongs, from its own fields and the database. It asks Slack nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bot.debates.messages import message_key
from bot.decisions.record_messages import record_made_by
from bot.discussion.kinds import kind_of
from bot.discussion.verdicts.results import MARKER
from bot.eventlog.snapshot import Snapshot
from bot.server.mentions import LONE_VERB, command_verb
from bot.slack.api import Json
from bot.slack.incoming import thread_of, version_of
from bot.slack.posts import channel_lane
from bot.slack.workspace import Workspace
from storage import messages, posts, runs


@dataclass(frozen=True)
class Route:
    """Who takes a message. An `opening` is a run whose first message is only just being posted."""

    to: Literal["nobody", "record", "command", "mention", "thread", "opening", "direct"]
    runs: Sequence[str] = ()
    """Those that would find it by reading their thread."""


def route(workspace: Workspace, channel: str, message: Json, snapshot: Snapshot, after: float = 0) -> Route:
    """Return where a new or edited message belongs. A command from before `after` is only history."""
    db, reader, ts, version = snapshot.db, workspace.reader, message["ts"], version_of(message)
    known = messages.get(db, workspace.api.me.team, channel, ts)
    if known and known.version == version:
        return Route("nobody")
    if version != ts and record_made_by(snapshot, channel, ts):
        return Route("record")
    words = None if message.get("bot_id") else reader.after_mention(message.get("text") or "")
    if words and float(ts) >= after and _is_new_command(snapshot, words, message_key(channel, ts)):
        return Route("command")
    if thread := runs.thread_at(db, channel, thread_of(message)):
        if reader.is_mention(message) and _has_no_panel(snapshot, thread, words or "", float(ts)):
            return Route("mention")
        return Route("thread", [runs.last_in(db, thread)])
    if message.get("thread_ts") and (opening := posts.roots_in_flight(db, channel_lane(channel))):
        return Route("opening", opening)
    if message.get("user") and channel.startswith("D"):
        return Route("direct")
    return Route("mention" if reader.is_mention(message) else "nobody")


def _is_new_command(snapshot: Snapshot, words: str, key: str) -> bool:
    """A command that has started its run is from then on a message of that thread."""
    return bool(LONE_VERB.fullmatch(words) or (command_verb(words) and not runs.by_request(snapshot.db, key)))


def _has_no_panel(snapshot: Snapshot, thread: str, words: str, at: float) -> bool:
    """Tell whether words for the bot come under a record, a digest or the like, which no panel answers."""
    last = snapshot.thread(thread).latest
    if MARKER.match(words) or not (
        last and (last.spec.is_record or (last.end and not kind_of(last).follows_up))
    ):
        return False
    return at > max(last.ended_at or last.created_at, float(last.since or 0))
