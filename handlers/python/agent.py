"""Agents, and chats between them, under AG2's names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from bot.discussion.persona import Hook, HumanInput, Persona
from bot.discussion.request import MAX_NAME
from bot.tools.functions import Function, function_tool
from handlers.python.chat import Ends, Summary, chat
from handlers.python.results import ChatResult, MootError
from handlers.python.session import Session, public_errors

HELPFUL = "You are a helpful assistant."


class Agent:
    """A speaker in a chat or a debate, with its own model, tools and hooks."""

    def __init__(
        self,
        name: str,
        system_message: str | None = None,
        *,
        llm_config: Mapping[str, Any] | Literal[False] | None = None,
        tools: Sequence[Function | str] = (),
        code: bool = False,
        human_input_mode: str = "NEVER",
        is_termination_msg: Ends | None = None,
    ) -> None:
        """With no `llm_config` the model comes from the environment, and with False there is none."""
        if not 0 < len(name.strip()) <= MAX_NAME or set(name) & set(",=<>@`"):
            raise MootError(f"An agent's name has 1 to {MAX_NAME} characters, and none of `, = < > @`.")
        if human_input_mode.lower() not in get_args(HumanInput):
            raise MootError("`human_input_mode` takes NEVER, TERMINATE or ALWAYS.")
        if llm_config is False and (tools or code):
            raise MootError(
                "An agent's own model calls its tools and writes its code. Give them to one with a model."
            )
        tools = [tools] if isinstance(tools, str) or callable(tools) else tools
        with public_errors():
            for function in tools:
                if not isinstance(function, str):
                    function_tool(getattr(function, "__name__", "tool"), function)
        self.name, self.system_message = name.strip(), system_message
        self._llm_config, self._tools, self._code = llm_config, tuple(tools), code
        self._human_input, self._ends = human_input_mode.lower(), is_termination_msg
        self._hooks: list[tuple[str, Function]] = []
        self._replies: list[Function] = []

    def __repr__(self) -> str:
        return f"Agent({self.name!r})"

    def register_hook(self, hookable_method: str, hook: Function) -> None:
        """Add a function to be called at one of AG2's hook points."""
        if hookable_method not in get_args(Hook):
            raise MootError(f"There is no hook `{hookable_method}`. There are: {', '.join(get_args(Hook))}.")
        self._hooks.append((hookable_method, hook))

    def register_reply(self, trigger: Any, reply_func: Function | None = None) -> None:
        """Add a function that may reply in place of the model. The last one added is asked first.

        `function(agent, messages, sender, config)` returns `(final, reply)`. AG2's form, with a trigger
        first, is taken where the trigger is any agent.
        """
        if reply_func and Agent not in (trigger if isinstance(trigger, list) else [trigger]):
            raise MootError("A reply function is asked whoever the sender is. Check `sender.name` inside it.")
        self._replies.insert(0, reply_func or trigger)

    async def initiate_chat(
        self,
        recipient: "Agent | Group",
        message: str | None = None,
        *,
        max_turns: int | None = None,
        carryover: str | Sequence[str] | None = None,
        summary_method: Summary = "last_msg",
    ) -> ChatResult:
        """Send `message` to an agent or a group, and run the chat to its end."""
        if isinstance(recipient, Agent):
            agents, pattern, turns = [recipient, self], "pair", 10 if max_turns is None else max_turns
            return await chat(self, agents, pattern, {"max_turns": turns}, message, carryover, summary_method)
        if not isinstance(recipient, Group):
            raise MootError("The recipient of a chat is an Agent or a Group.")
        rules = {"max_turns": 10, **recipient.rules} | ({} if max_turns is None else {"max_turns": max_turns})
        return await chat(
            self, recipient.agents, recipient.pattern, rules, message, carryover, summary_method
        )

    async def run(
        self, message: str | None = None, *, max_turns: int = 1, summary_method: Summary = "last_msg"
    ) -> ChatResult:
        """Chat with the user, whose replies after the first turn are read from standard input."""
        you = Agent("user", llm_config=False, human_input_mode="ALWAYS")
        return await chat(you, [self, you], "pair", {"max_turns": max_turns}, message, None, summary_method)

    def _persona(
        self, session: Session, known: Persona | None = None, also_ends: Ends | None = None
    ) -> Persona:
        checks, replies = [ends for ends in (self._ends, also_ends) if ends], list(self._replies)

        def is_termination_msg(_: object, messages: list[dict[str, str]], *rest: object) -> tuple[bool, None]:
            return bool(messages) and any(ends(messages[-1]) for ends in checks), None

        replies += [is_termination_msg] if checks else []
        if self._llm_config is False:
            replies.append(_no_reply)
        base = known or Persona(id=self.name.lower(), name=self.name, lens=HELPFUL)
        given = {
            "lens": self.system_message,
            "provider": self._llm_config and session.provider(self._llm_config),
            "tools": tuple(name if isinstance(name, str) else session.name_of(name) for name in self._tools),
            "code": self._code,
            "hooks": tuple((kind, session.name_of(hook)) for kind, hook in self._hooks),
            "replies": tuple(map(session.name_of, replies)),
            "human_input": self._human_input,
        }
        return base.model_copy(update={key: value for key, value in given.items() if value})


@dataclass(init=False)
class Group:
    """Agents that chat together, and the pattern that picks who speaks next."""

    agents: Sequence[Agent]
    pattern: str | Function
    rules: dict[str, Any]

    def __init__(self, agents: Sequence[Agent], pattern: str | Function = "manager", **rules: Any) -> None:
        """`rules` are the flags that tune a pattern, such as `max_turns`, `transitions` and `seed`."""
        self.agents, self.pattern, self.rules = tuple(agents), pattern, rules


async def initiate_swarm_chat(
    initial_agent: Agent,
    messages: str | Sequence[Mapping[str, str]],
    agents: Sequence[Agent],
    *,
    context_variables: Mapping[str, Any] | None = None,
    max_rounds: int = 20,
    after_work: str = "terminate",
    transitions: Mapping[Agent | str, Sequence[Agent | str]] | None = None,
) -> ChatResult:
    """Run a chat in which each agent may hand off to another."""
    if not isinstance(messages, str):
        messages = "\n\n".join(message["content"] for message in messages)
    rest = [agent for agent in agents if agent is not initial_agent]
    rules = {"after_work": after_work, "transitions": transitions, "context_variables": context_variables}
    group = Group([initial_agent, *rest], "swarm", **rules)
    return await Agent("user", llm_config=False).initiate_chat(group, messages, max_turns=max_rounds)


def _no_reply(*_: object) -> tuple[bool, None]:
    return True, None
