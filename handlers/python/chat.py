"""Runs a chat between agents: a run like any other, with plain turns and no verdict."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from bot.agents.hooks import Speaker
from bot.debates import starts
from bot.debates.starts import MAX_CONTEXT, Request
from bot.discussion import events as e
from bot.discussion.persona import Persona
from bot.discussion.report import full_report
from bot.discussion.request import build_spec
from bot.discussion.rules import check_applies
from bot.discussion.spec import Person, Spec
from bot.discussion.state import State
from bot.discussion.talk.state import Turn
from bot.engine.terminal_input import on_standard_input
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from bot.flags import MAX_PANELISTS, MIN_PANELISTS, TUNING
from bot.text.masking import mask
from bot.text.sentences import clip
from bot.tools.functions import Function, invoke
from handlers.python.arguments import add_python_rules, as_flags
from handlers.python.results import ChatResult, MootError, as_run
from handlers.python.session import Session, session

Ends = Callable[[dict[str, str]], bool]
Summary = str | Callable[[list[dict[str, str]]], Any] | None

_REFLECT = "reflection_with_llm"
_GROUP_PATTERNS = ("manager", "round_robin", "random", "manual", "swarm", "pair")


class Member(Protocol):
    """What a chat needs of an `Agent`."""

    name: str
    system_message: str | None
    _llm_config: Any
    _hooks: list[tuple[str, Function]]
    _ends: Ends | None

    def _persona(self, session: Session, *, also_ends: Ends | None = None) -> Persona: ...


async def chat(
    sender: Member,
    agents: Sequence[Member],
    pattern: str | Function,
    rules: Mapping[str, Any],
    message: str | None,
    carryover: str | Sequence[str] | None,
    summary: Summary,
) -> ChatResult:
    """Run a chat to its end. Raises MootError if it does not complete."""
    if not ((callable(summary) and _takes_one(summary)) or summary in ("last_msg", _REFLECT, None)):
        raise MootError(
            f"`summary_method` takes `last_msg`, `{_REFLECT}` or a function of the chat's history."
        )
    if not (callable(pattern) or pattern in _GROUP_PATTERNS):
        raise MootError(f"A group's pattern is a function, or one of {', '.join(_GROUP_PATTERNS)}.")
    opening = await _opening(sender, agents[0] if agents else sender, message, carryover)
    async with session() as shared:
        spec = _spec(shared, sender, agents, pattern, rules, opening, reflect=summary == _REFLECT)
        await shared.runtime.models.prepare(
            spec.models if any(a._llm_config is not False for a in agents) else ()
        )
        author = Person(id=sender.name.lower(), name=sender.name, kind="bot")

        def create(tx: Transaction, *, owner: str | None) -> State:
            state = starts.create(tx, Request(spec.topic), spec, shared.runtime.config, owner)
            tx.append(state, e.Message(key=f"{state.id}/opening", author=author, text=opening))
            return state

        state = await shared.wait_for_end(await shared.runtime.launch(create, served=False))
    if state.end and state.end.type != "completed":
        raise MootError(
            f"The chat ended {state.end.type}. {state.end.error or ''}".strip(), as_run(full_report(state))
        )
    own = {persona.id for persona, agent in zip(spec.panelists, agents, strict=False) if agent is sender}
    history = _history(state, own - ({spec.panelists[0].id} if pattern == "pair" else set()))
    text = (
        await invoke(summary, history)
        if callable(summary)
        else summary and (state.summary or history[-1]["content"])
    )
    run = as_run(full_report(state))
    return ChatResult(history, str(text or ""), run.usage, dict(state.variables), run)


def _takes_one(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return False
    except ValueError:
        pass
    return True


async def _opening(
    sender: Member, to: Member, message: str | None, carryover: str | Sequence[str] | None
) -> str:
    if message is None:
        message = await on_standard_input(f"{sender.name}'s message:")
    if not (isinstance(message, str) and message.strip()):
        raise MootError("There is no message to begin with. Pass one as `message`.")
    if carryover:
        message += "\nContext:\n" + "\n".join([carryover] if isinstance(carryover, str) else carryover)
    for kind, hook in sender._hooks:
        if kind == "process_message_before_send":
            speakers = (Speaker(agent.name, agent.system_message or "", {}) for agent in (sender, to))
            message = str(await invoke(hook, next(speakers), message, next(speakers), False))
    if len(data := message.encode(errors="replace")) > MAX_CONTEXT:
        raise MootError("The message is over 1 MB. Shorten it.")
    return mask(data.decode())


def _spec(
    shared: Session,
    sender: Member,
    agents: Sequence[Member],
    pattern: str | Function,
    rules: Mapping[str, Any],
    opening: str,
    *,
    reflect: bool,
) -> Spec:
    if not MIN_PANELISTS <= len(agents) <= MAX_PANELISTS:
        raise Refusal(f"A group has {MIN_PANELISTS} to {MAX_PANELISTS} agents, not {len(agents)}.")
    personas: dict[str, Persona] = {}
    for agent in agents:
        # A sender that is not in the group has no turn at which to end the chat.
        persona = agent._persona(shared, also_ends=None if sender in agents else sender._ends)
        # An agent may chat with itself.
        key = f"{persona.id} again" if persona.id in personas and pattern == "pair" else persona.id
        if key in personas:
            raise Refusal(f"Two agents of the group are called {agent.name}. Rename one.")
        personas[key] = persona.model_copy(update={"id": key})
    # The sender's model picks speakers and sums up, or the first agent's if the sender has none.
    chair = (sender if sender._llm_config is not False else agents[0])._persona(shared)
    judge = Persona(id="the chair", name="Manager", lens="", provider=chair.provider)
    flags = as_flags(pattern, rules)
    if unknown := flags.keys() - {*TUNING, "pattern", "round-timeout"}:
        raise Refusal(f"A group takes no `{min(unknown)}`. It takes: {', '.join(TUNING).replace('-', '_')}.")
    flags |= as_flags(None, {"panelists": list(personas), "judge": judge.id})
    spec = build_spec(clip(opening.strip(), 1000), flags, {**personas, judge.id: judge})
    check_applies(flags, spec.pattern)
    limits = shared.runtime.config.limits
    spec = spec.model_copy(update={"max_tokens": limits.run_tokens, "max_usd": limits.run_usd})
    return add_python_rules(spec, shared, pattern, rules, chat=True, reflect=reflect)


def _history(state: State, own: set[str]) -> list[dict[str, str]]:
    """Return the messages as the sender saw them, so its own have the role `assistant`."""
    history: list[dict[str, str]] = []
    for entry in state.talk():
        if isinstance(entry, Turn):
            name, text, is_own = entry.call.speaker.name, entry.text, entry.call.speaker.id in own
        else:
            name, text, is_own = entry.message.author.name, entry.message.text, not history
        history.append({"role": "assistant" if is_own else "user", "name": name, "content": text})
    return history
