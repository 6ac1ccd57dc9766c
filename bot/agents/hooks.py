"""The operator's functions around a turn. Their signatures are AG2's."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bot.discussion.events import Message
from bot.discussion.facts.state import Reply
from bot.discussion.persona import Hook
from bot.discussion.run import Call
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.talk.state import Turn
from bot.models.call import ModelError
from bot.tools.functions import described, invoke
from bot.tools.registry import ToolRegistry
from bot.tools.tool import ToolError

logger = logging.getLogger(__name__)

Said = dict[str, Any]
"""A message as hooks see it: `role`, `name`, `content`, and an `id` by which it is known again."""

TOPIC = "topic"


class HookError(ModelError):
    """The operator's function failed, not the model."""


@dataclass
class Speaker:
    """The agent as a hook gets it. Its system message lasts for this turn; variables are kept."""

    name: str
    system_message: str
    context_variables: dict[str, Any]

    def update_system_message(self, system_message: str) -> None:
        self.system_message = system_message


class Hooks:
    """Runs one speaker's hooks and reply functions for one turn."""

    def __init__(self, registry: ToolRegistry, state: State, call: Call, history: Sequence[State]) -> None:
        self._registry, self._runs, self._call, self._persona = (
            registry,
            [*history, state],
            call,
            call.speaker,
        )
        self._speaker = Speaker(call.speaker.name, call.speaker.lens, json.loads(json.dumps(state.variables)))
        self._messages = messages_of(self._runs, call)

    async def prepare(self) -> tuple[State, Call, list[State]]:
        """The run as this speaker is to see it. The record is not changed."""
        before, messages = [dict(message) for message in self._messages], self._messages
        for name in self._named("update_agent_state"):
            await self._run(name, self._speaker, messages)
        for name in self._named("process_last_received_message") if messages else ():
            messages[-1]["content"] = _text(name, await self._run(name, messages[-1]["content"]))
        for name in self._named("process_all_messages_before_reply"):
            messages = self._messages = await self._run(name, messages)
            if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
                raise HookError(f"The hook {name} did not return a list of messages.")
        *history, state = self._runs if messages == before else _rewritten(self._runs, messages)
        persona = self._persona.model_copy(update={"lens": str(self._speaker.system_message)})
        state = replace(state, variables=state.variables | self.variables)
        return state, replace(self._call, speaker=persona), history

    async def own_reply(self) -> tuple[bool, str | None]:
        """Whether a reply function has answered in the model's place, and with what."""
        for name in self._persona.replies:
            given = await self._run(name, self._speaker, self._messages, self._sender, None)
            if not (isinstance(given, tuple) and len(given) == 2):
                raise HookError(f"The reply function {name} did not return (final, reply).")
            if given[0]:
                return True, None if given[1] is None else _text(name, given[1])
        return False, None

    async def before_send(self, text: str) -> str:
        for name in self._named("process_message_before_send"):
            text = _text(name, await self._run(name, self._speaker, text, self._sender, False))
        return text

    @property
    def variables(self) -> dict[str, Any]:
        """Those that a hook set."""
        known = self._runs[-1].variables
        try:
            now = json.loads(json.dumps(self._speaker.context_variables, allow_nan=False))
        except (TypeError, ValueError) as error:
            raise HookError(f"A hook set a context variable that is not JSON ({error}).") from None
        return {name: value for name, value in now.items() if name not in known or known[name] != value}

    @property
    def _sender(self) -> Speaker:
        others = (str(m.get("name", "")) for m in reversed(self._messages) if m.get("role") == "user")
        return Speaker(next(others, ""), "", self._speaker.context_variables)

    def _named(self, hook: Hook) -> list[str]:
        return [name for kind, name in self._persona.hooks if kind == hook]

    async def _run(self, name: str, *args: object) -> Any:
        return await run_function(self._registry, name, *args)


async def run_function(registry: ToolRegistry, name: str, *args: object) -> Any:
    """What it raises goes to the log, and only its kind to the thread."""
    try:
        return await invoke(registry.function(name), *args)
    except ToolError as error:
        raise HookError(str(error)) from None
    except Exception as error:
        logger.warning("The function %s failed. %s", name, described(error))
        raise HookError(f"The function {name} raised {type(error).__name__}. Moot's log has more.") from None


def messages_of(runs: Sequence[State], call: Call) -> list[Said]:
    state = runs[-1]
    messages = [] if state.spec.rules.chat else [_said(TOPIC, "user", TOPIC, state.spec.topic)]
    for run in runs:
        for entry in run.talk():
            if isinstance(entry, Reply):
                messages.append(_said(_id(run, entry), "user", entry.message.author.name, entry.message.text))
            elif run is not state or entry.seq < call.id:
                speaker = entry.call.speaker
                role = "assistant" if speaker.id == call.speaker.id else "user"
                messages.append(_said(_id(run, entry), role, speaker.name, entry.text))
    return messages


def _said(key: str, role: str, name: str, content: str) -> Said:
    return {"id": key, "role": role, "name": name, "content": content}


def _id(run: State, entry: Turn | Reply) -> str:
    return f"{run.id}:{entry.seq}"


def _text(name: str, value: object) -> str:
    text = value.get("content") if isinstance(value, dict) else value
    if not isinstance(text, str):
        raise HookError(f"The function {name} did not return text.")
    return text


def _rewritten(runs: Sequence[State], messages: Sequence[Said]) -> list[State]:
    """Messages that are known keep their places. A new one follows the message before it."""
    texts = {
        str(message.get("id", f"new:{n}")): str(message.get("content") or "")
        for n, message in enumerate(messages)
    }
    copies = [run.copy() for run in runs]
    for run in copies:
        run.turns = [
            replace(turn, text=texts.pop(_id(run, turn))) for turn in run.turns if _id(run, turn) in texts
        ]
        run.replies = {
            key: replace(reply, message=reply.message.model_copy(update={"text": texts.pop(_id(run, reply))}))
            for key, reply in run.replies.items()
            if _id(run, reply) in texts
        }
    state, places = copies[-1], {_id(runs[-1], entry): entry.seq for entry in runs[-1].talk()}
    state.spec, seq = state.spec.model_copy(update={"topic": texts.pop(TOPIC, "")}), 0
    for number, message in enumerate(messages):
        key = str(message.get("id", f"new:{number}"))
        seq = places.get(key, seq)
        if key in texts:
            author = Person(
                id=key, name=str(message.get("name") or message.get("role") or "note"), kind="bot"
            )
            state.replies[key] = Reply(seq, 0, state.round, Message(key=key, author=author, text=texts[key]))
    return copies
