"""Starts the discussions that do a loop's steps, and finds the channels that they go in."""

import re
from dataclasses import replace
from functools import partial

from bot.clock import Clock
from bot.config.config import Config
from bot.debates import starts
from bot.debates.messages import is_root_deleted
from bot.debates.starts import Request
from bot.discussion.events import Located
from bot.discussion.kinds.loop_question import ASKED_AGAIN
from bot.discussion.request import find_persona
from bot.discussion.spec import MAX_TOPIC, LoopQuestion, Rules, Spec
from bot.discussion.state import State
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from bot.loops import events as e
from bot.loops.definition.loop import JUDGE, AskNode
from bot.loops.definition.templates import render
from bot.loops.moves import StartDebate, StartTask
from bot.loops.posts import human_decider
from bot.loops.state import LoopState
from bot.server.prepare import retry_slack
from bot.slack.errors import Refused, Unclear
from bot.slack.incoming import thread_of
from bot.slack.markup import clip
from bot.slack.workspace import Workspace
from bot.team import team_settings
from bot.text.flags import join_list
from bot.text.masking import mask
from storage import messages, preferences

_TS = re.compile(r"p?([0-9]{10})\.?([0-9]{6})")
_LINK = re.compile(r"<?https?://[^/\s]+/archives/(\w+)/p([0-9]{10})([0-9]{6})(?![0-9]).*")

MAX_TASK = 20_000
MAX_BACKGROUND = 200_000


async def locate(workspace: Workspace, clock: Clock, run_id: str, ask: AskNode) -> e.Located | e.Ended:
    """Find in Slack the channel and the message that a question names. Return the event to store."""
    try:
        return await retry_slack(clock, run_id, partial(_locate, workspace, ask))
    except Refusal as refusal:
        return e.Ended(type="blocked", error=str(refusal))
    except Unclear as error:
        return e.Ended(type="failed", error=str(error))


def start_debate(
    tx: Transaction, run: LoopState, move: StartDebate, config: Config, tokens: int | None
) -> State | None:
    """Start the debate for a question node. Return None while its thread is taken."""
    node, place = move.node, run.places[move.node.id]
    earlier = tx.load(run.asked[node.id]) if node.id in run.asked else None
    host = earlier or _named_thread(tx, node, place.channel, place.thread_ts)
    thread_ts = host.thread_ts if host else place.thread_ts
    if (host and not thread_ts) or _is_taken(tx, place.channel, thread_ts):
        return None
    objections = _objections(run, node) if earlier else ""
    topic = clip(move.question, MAX_TOPIC - len(objections)) + objections
    request = replace(
        _request(tx, run, topic, place.channel, thread_ts),
        flags={"pattern": "panel"} | ({"panelists": join_list(node.panelists)} if node.panelists else {}),
        context="" if move.question in topic else clip(move.question, MAX_BACKGROUND),
        channel_name=place.name,
        cleared=("options", "wait", "ask"),
    )
    spec = starts.resolve(tx, request, config)
    # The judge never displaces a person's decision, so there it only advises.
    decided = earlier and earlier.current_verdict and earlier.current_verdict.by
    asking = LoopQuestion(
        demand=node.demand,
        window=node.window,
        judge="alone" if node.responder == JUDGE else "advises" if decided else "rules",
    )
    fields = {
        "asking": asking,
        "options": node.demand.options,
        "panelists": () if node.panelists == () else spec.panelists,
        "decider": None if node.responder == JUDGE else node.responder or spec.decider,
    }
    state = _create(tx, run, request, spec.model_copy(update=fields), config, tokens)
    if node.thread_id and not thread_ts:
        preferences.put(tx.db, "thread", f"{place.channel}/{node.thread_id}", state.id, "", tx.now)
    return state


def start_task(
    tx: Transaction, run: LoopState, move: StartTask, config: Config, tokens: int | None
) -> State | None:
    """Start an agent's task in the last question's thread, if any. Return None while that is taken."""
    host = tx.load(where) if (where := run.where(move.node)) else None
    place, thread_ts = (host.place, host.thread_ts) if host else (None, None)
    if place and _is_taken(tx, place.channel, thread_ts):
        return None
    personas = team_settings.personas(tx, config, place.channel if place else None)
    agent = find_persona(move.agent, personas)
    usual = host.spec if host else starts.default_spec(tx, Request(""), config)
    spec = Spec(
        topic=clip(mask(move.text), MAX_TASK),
        panelists=(agent.model_copy(update={"human_input": "never"}),),
        judge=personas[JUDGE],
        pattern="round_robin",
        rounds=1,
        round_timeout=usual.round_timeout,
        decider=human_decider(host) if host else None,
        max_tokens=config.limits.run_tokens,
        max_usd=config.limits.run_usd,
        approvers=config.approvers,
        rules=Rules(chat=True),
        task=move.task,
    )
    request = _request(tx, run, spec.topic, place.channel if place else None, thread_ts)
    state = _create(tx, run, replace(request, context=_brief(run, move)), spec, config, tokens)
    if place:
        tx.append(state, Located(place=place))
    return state


async def _locate(workspace: Workspace, ask: AskNode) -> e.Located:
    place, given, ts = await workspace.channels.enter(ask.channel), ask.thread_id or "", None
    if link := _LINK.fullmatch(given):
        if link[1] != place.channel:
            raise Refusal("`thread_id` links to a message in another channel. Give that one as `channel`.")
        ts = f"{link[2]}.{link[3]}"
    elif found := _TS.fullmatch(given):
        ts = f"{found[1]}.{found[2]}"
    if ts:
        try:
            # A reply stands for its thread.
            ts = thread_of(await workspace.reader.root(place.channel, ts))
        except Refused as refused:
            if refused.code != "thread_not_found":
                raise
            raise Refusal(
                f"There is no message `{ts}` in that channel. Copy its link again, or give a thread's name."
            ) from None
    return e.Located(node=ask.id, channel=place.channel, name=place.name, thread_ts=ts)


def _request(
    tx: Transaction, run: LoopState, topic: str, channel: str | None, thread_ts: str | None
) -> Request:
    heard = messages.versions(tx.db, channel, thread_ts) if channel and thread_ts else {}
    return Request(
        topic,
        starter=run.queued.starter,
        channel=channel,
        thread_ts=thread_ts,
        since=max([f"{tx.now:.6f}", *heard], key=float) if thread_ts else None,
        key=f"{run.id}/{run.seq}",
        served=True,
        parent=run.id,
        depth=run.queued.depth,
    )


def _create(
    tx: Transaction, run: LoopState, request: Request, spec: Spec, config: Config, tokens: int | None
) -> State:
    fields = {"loop": run.loop.name, "max_tokens": min(spec.max_tokens, tokens or spec.max_tokens)}
    return starts.create(tx, request, spec.model_copy(update=fields), config, None)


def _is_taken(tx: Transaction, channel: str, thread_ts: str | None) -> bool:
    thread = tx.thread_at(channel, thread_ts) if thread_ts else None
    return bool(thread and thread.busy)


def _named_thread(tx: Transaction, node: AskNode, channel: str, thread_ts: str | None) -> State | None:
    """Return the run that opened a named thread, unless it left no thread behind."""
    first = None if thread_ts else preferences.get(tx.db, "thread", f"{channel}/{node.thread_id}")
    if not (node.thread_id and first):
        return None
    state = tx.load(first)
    if not (state.place and state.thread_ts):
        return None if state.end else state
    return None if is_root_deleted(tx, state.place.team, channel, state.thread_ts) else state


def _objections(run: LoopState, node: AskNode) -> str:
    if not (run.revisions and run.revisions[-1].ask == node.id):
        return ""
    issues = "\n".join(f"• {note}" for note in run.objections[-1].issues.values())
    return ASKED_AGAIN + issues


def _brief(run: LoopState, move: StartTask) -> str:
    if move.task != "check":
        return ""
    contract = run.loop.contract
    raised = {
        name: note for one in run.objections if one.node == move.node for name, note in one.issues.items()
    }
    lines = {
        "The goal": render(contract.goal, run.values),
        "It is done when": render(contract.definition_of_done, run.values),
        **{f"Raised before, with the id {name}": note for name, note in raised.items()},
    }
    return clip("\n".join(f"{label}: {text}" for label, text in lines.items() if text), MAX_BACKGROUND)
