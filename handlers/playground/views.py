"""Each person's stack of modals and Home tab, and the triggers that may open a modal."""

import secrets
import time
from dataclasses import dataclass
from typing import Any

from handlers.playground.blocks import Surface, checked_view
from handlers.playground.errors import ApiError
from handlers.playground.workspace import APP_ID, BOT_ID, TEAM_ID, FakeWorkspace, Json

_DEEPEST_STACK = 3


@dataclass
class Trigger:
    """A `trigger_id`, which may open one modal."""

    user: str
    issued: float
    used: bool = False


class Views:
    """The open modals and the Home tab of each person."""

    def __init__(self, workspace: FakeWorkspace) -> None:
        self.trigger_seconds = 3.0
        self.stacks: dict[str, list[Json]] = {}
        self.homes: dict[str, Json] = {}
        self._triggers: dict[str, Trigger] = {}
        self._workspace = workspace

    def trigger(self, user: str) -> str:
        trigger_id = secrets.token_hex(12)
        # Real time: it is the app's own speed that is on trial.
        self._triggers[trigger_id] = Trigger(user, time.monotonic())
        return trigger_id

    def redeem(self, trigger_id: str) -> str:
        """The user for whom the trigger was issued."""
        trigger = self._triggers.get(trigger_id)
        if trigger is None:
            raise ApiError("invalid_trigger_id")
        if trigger.used:
            raise ApiError("exchanged_trigger_id")
        if time.monotonic() - trigger.issued >= self.trigger_seconds:
            raise ApiError("expired_trigger_id")
        trigger.used = True
        return trigger.user

    def modal(self, user: str) -> Json | None:
        stack = self.stacks.get(user)
        return stack[-1] if stack else None

    def open(self, user: str, view: Any) -> Json:
        self.stacks[user] = [stored := self._stored(view, "modal")]
        return stored

    def push(self, user: str, view: Any) -> Json:
        stack = self.stacks.get(user)
        if not stack:
            raise ApiError("not_found")
        if len(stack) >= _DEEPEST_STACK:
            raise ApiError("push_limit_reached")
        place = {"root_view_id": stack[0]["id"], "previous_view_id": stack[-1]["id"]}
        stack.append(self._stored(view, "modal", **place))
        return stack[-1]

    def update(self, view: Any, key: str, value: str, expected_hash: str | None = None) -> Json:
        for stack in self.stacks.values():
            for index, old in enumerate(stack):
                if old[key] == value:
                    _unchanged(old, expected_hash)
                    place = {name: old[name] for name in ("id", "root_view_id", "previous_view_id")}
                    stack[index] = self._stored(view, "modal", **place)
                    return stack[index]
        for user, home in self.homes.items():
            if home[key] == value:
                return self.publish(user, view, expected_hash)
        raise ApiError("not_found")

    def publish(self, user: str, view: Any, expected_hash: str | None) -> Json:
        old = self.homes.get(user)
        if old:
            _unchanged(old, expected_hash)
        self.homes[user] = self._stored(view, "home", **({"id": old["id"]} if old else {}))
        return self.homes[user]

    def close(self, user: str, view_id: str | None = None) -> None:
        """Close one modal, or with no id the whole stack."""
        self.stacks[user] = [view for view in self.stacks.get(user, []) if view_id and view["id"] != view_id]
        self._workspace.changed()

    def _stored(self, view: Any, surface: Surface, **place: str | None) -> Json:
        view_id = self._workspace.new_id("V")
        blank: Json = {"private_metadata": "", "callback_id": "", "external_id": "", "state": {"values": {}}}
        blank |= {"close": None, "submit": None, "clear_on_close": False, "notify_on_close": False}
        ids = {"id": view_id, "root_view_id": view_id, "previous_view_id": None, "hash": secrets.token_hex(8)}
        owner = {"team_id": TEAM_ID, "app_installed_team_id": TEAM_ID, "app_id": APP_ID, "bot_id": BOT_ID}
        self._workspace.changed()
        return {**blank, **checked_view(view, surface), **ids, **owner, **place}


def _unchanged(view: Json, expected_hash: str | None) -> None:
    if expected_hash and expected_hash != view["hash"]:
        raise ApiError("hash_conflict")
