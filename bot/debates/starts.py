"""Turns a request into a stored run."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.config.config import Config
from bot.debates.sources import add_files, add_sources
from bot.discussion import events as e
from bot.discussion.facts.search import OPENING_SEARCH
from bot.discussion.facts.sources import PERMALINK, SLACK_FILE, SourceRef, addresses, link_to
from bot.discussion.kinds import KINDS
from bot.discussion.request import build_spec, read_flag
from bot.discussion.rules import check_applies
from bot.discussion.spec import Origin, Person, Spec
from bot.discussion.state import State
from bot.discussion.thread import Thread, takes_up
from bot.discussion.verdicts.harvest import may_decide
from bot.errors import BadField, Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.flags import FLAGS
from bot.runs.caps import day_cap
from bot.sources.given import Attachment, ReadFile
from bot.team import team_settings
from bot.text.masking import mask
from storage import events, messages, runs

MAX_CONTEXT = 1_000_000


@dataclass(frozen=True)
class Request:
    """A request for a debate, from any way in. Its flags are still text."""

    topic: str
    flags: Mapping[str, str] = field(default_factory=dict)
    context: str = ""
    starter: str | None = None
    channel: str | None = None
    channel_name: str = ""
    thread_ts: str | None = None
    since: str | None = None
    key: str | None = None
    """The same key again is the same run."""
    reply_url: str | None = None
    served: bool = False
    """Without a channel too, it outlives this process."""
    by: Person | None = None
    """The starter as Slack knows them, where there is a thread already or a link to open."""
    parent: str | None = None
    depth: int = 0
    cleared: tuple[str, ...] = ()
    """Flags whose default is not wanted."""
    attach: tuple[Attachment, ...] = ()
    files: tuple[ReadFile, ...] = ()
    """Those attachments that are files, once they have been read."""
    token: str | None = None
    links: tuple[str, ...] | None = None
    """The topic's, as Slack marked them. With None they are looked for in its text."""
    tables: tuple[SourceRef, ...] = ()
    """Cells that were pasted into a slash command."""


def default_spec(snapshot: Snapshot, request: Request, config: Config) -> Spec:
    """Return the spec that the request's channel gets by default."""
    flags = team_settings.defaults(snapshot, config, request.channel, request.channel_name)
    personas = team_settings.personas(snapshot, config, request.channel, request.channel_name)
    return build_spec("?", flags, personas)


def resolve(snapshot: Snapshot, request: Request, config: Config) -> Spec:
    """Return the request's spec, with its channel's defaults filled in, or refuse it."""
    flags = team_settings.defaults(snapshot, config, request.channel, request.channel_name)
    flags = {flag: value for flag, value in flags.items() if flag not in request.cleared}
    if why := _why_no_search(request):
        if read_flag("search", request.flags.get("search", "no"), {}):
            raise BadField("search", why)
        flags.pop("search", None)
    if request.channel is None:
        for flag in (name for name in FLAGS if FLAGS[name].needs_channel):
            if request.flags.get(flag, "no") != "no":
                raise BadField(
                    flag, f"`--{flag}` needs people to ask. Name a Slack channel with `--channel`."
                )
            flags.pop(flag, None)
    personas = team_settings.personas(snapshot, config, request.channel, request.channel_name)
    spec = build_spec(request.topic, {**flags, **request.flags}, personas)
    check_applies(request.flags, spec.pattern)
    if spec.pattern == "manual" and request.served and not request.channel:
        raise BadField("pattern", "In `manual` a person picks each speaker, so it needs a Slack channel.")
    return spec.model_copy(
        update={
            "max_tokens": config.limits.run_tokens,
            "max_usd": config.limits.run_usd,
            "approvers": config.approvers,
        }
    )


def _why_no_search(request: Request) -> str | None:
    if request.token:
        return "A scoped token cannot have a channel searched. Attach what matters."
    if request.channel is None:
        return "`--search` looks in the debate's own channel. Name a Slack channel with `--channel`."
    if request.channel.startswith("D"):
        return "`--search` looks in a channel, and this is a direct message. Start the debate in the channel."
    return None


def create(tx: Transaction, request: Request, spec: Spec, config: Config, owner: str | None) -> State:
    """Store the run, unless its request key has one already or a cap is reached."""
    if request.key and (earlier := runs.by_request(tx.db, request.key)):
        return tx.load(earlier)
    if len(request.context.encode(errors="replace")) > MAX_CONTEXT:
        raise BadField(
            "context", "The background is over 1 MB. Give only the part that bears on the question."
        )
    if KINDS[spec.kind].calls_models and (cap := day_cap(tx, config.limits)):
        raise Refusal(cap)
    most = config.limits.runs_per_person
    if request.starter and not spec.loop and runs.count_live(tx.db, request.starter) >= most:
        raise Refusal(
            f"You have {most} debates running, which is the limit. "
            "Wait for one to end, or stop one: `/moot list` shows them."
        )
    origin = _origin(tx, request, spec)
    queued = e.Queued(spec=spec, origin=origin, text=mask(request.context))
    state = tx.create(queued, owner=owner, request_key=request.key, reply_url=request.reply_url)
    if request.thread_ts and not spec.is_record:
        _forget_mentions(tx, state)
        tx.mark_unread(state.id)
    add_files(tx, state, request.files)
    add_sources(tx, state, [*request.tables, *_links(request, spec)])
    add_sources(tx, state, [OPENING_SEARCH] * spec.flag("search"))
    return state


def _forget_mentions(tx: Transaction, state: State) -> None:
    """Have the thread's earlier mentions of Moot read as evidence. They were answered, and not stored."""
    channel, held = str(state.origin.channel), {key for run in tx.history(state) for key in run.replies}
    for ts in messages.versions(tx.db, channel, str(state.origin.thread_ts)):
        key = f"{channel}/{ts}"
        is_stored = key in held or events.holder(tx.db, key)
        has_other_run = runs.by_request(tx.db, key) not in (None, state.id)
        if float(ts) <= float(state.origin.since or 0) and not (is_stored or has_other_run):
            messages.forget(tx.db, channel, ts)


def _links(request: Request, spec: Spec) -> list[SourceRef]:
    """Nothing is opened for a model or a loop, nor from background unless it was typed in a form."""
    if request.parent or spec.rules.chat or spec.is_record:
        return []
    urls = [given for given in request.attach if isinstance(given, str)]
    urls += addresses(spec.topic) if request.links is None else request.links
    urls += addresses(request.context) if request.starter else []
    if request.token and any(PERMALINK.search(url) or SLACK_FILE.search(url) for url in urls):
        raise BadField("attach", "A scoped token cannot have Slack's messages or files read. Attach a copy.")
    by = request.by
    # A guest may have written a standup's question.
    trusted = not (by.guest or by.outsider) if by else not (request.starter or request.token or spec.standup)
    return [link_to(mask(url), trusted=trusted) for url in urls]


def _origin(tx: Transaction, request: Request, spec: Spec) -> Origin:
    origin = Origin(
        served=request.served,
        parent=request.parent,
        depth=request.depth,
        starter=request.starter,
        token=request.token,
        channel=request.channel,
        thread_ts=request.thread_ts,
        since=request.since,
    )
    if not (request.channel and request.thread_ts):
        return origin
    if (thread := tx.thread_at(request.channel, request.thread_ts)) is None:
        return origin
    if thread.busy:
        raise Refusal("A debate is running in this thread. Reply to join it, or stop it first.")
    by = request.by or Person(id=request.starter or "", name="", outsider=not request.parent)
    owned = _owner_of_question(thread, spec)
    goes_on = request.parent and any(
        run.spec.loop and run.origin.starter == request.starter for run in thread.listed
    )
    if owned and request.starter and not goes_on and not may_decide(owned, by):
        raise Refusal(
            "This thread's decision is not yours to replace. "
            "Press Reopen to have it debated again, or write out a question of your own."
        )
    if thread.live:
        tx.append(thread.live, e.Ended(type="no-op"))
    follows = thread.latest.id if thread.latest else None
    return origin.model_copy(update={"thread": thread.runs[-1].thread, "follows": follows})


def _owner_of_question(thread: Thread, spec: Spec) -> State | None:
    """Return the run whose deciders alone may begin `spec` in this thread, if there is one."""
    taken_up = [run for run in thread.standing if takes_up(run, spec)]
    named = (run for run in thread.listed if takes_up(run, spec) or run.spec.topic == spec.topic)
    return Thread(taken_up).decided or next((run for run in named if run.spec.named_decider), None)
