"""Simulate people's commands, clicks, shortcuts, forms and visits to Home."""

import asyncio
from typing import Any

from handlers.playground import forms, markup
from handlers.playground.delivery import Ack
from handlers.playground.errors import ApiError, Impossible
from handlers.playground.messaging import Messaging
from handlers.playground.workspace import APP_ID, TEAM_ID, Conversation, Json


class Interactions(Messaging):
    """The half of `Playground` that acts as a person."""

    async def command(self, user: str, channel: str, line: str) -> Ack:
        slack, room = self.slack, self._room(user, channel)
        name, text = (*line.strip().split(maxsplit=1), "", "")[:2]
        if name == "/invite":
            return self._invite(room, text)
        if name not in slack.manifest.commands:
            raise Impossible(f"{name} is not a valid command.")
        payload = {
            "team_id": TEAM_ID,
            "team_domain": "playground",
            "api_app_id": APP_ID,
            "is_enterprise_install": "false",
            "channel_id": room.id,
            "channel_name": _named(room)["name"],
            "user_id": user,
            "user_name": slack.workspace.user(user).handle,
            "command": name,
            "text": markup.encode(text, slack.workspace, labels=True),
            "response_url": slack.url + slack.responses.issue(user, room),
            "trigger_id": slack.views.trigger(user),
        }
        ack = await slack.delivery.send("slash_commands", payload)
        error = None if ack.ok else "operation_timeout"
        if ack.body.get("response_type") == "in_channel":
            slack.timeline.post(room, {"user": user, "text": markup.encode(line, slack.workspace)})
        if ack.body.get("text") or ack.body.get("blocks"):
            try:
                slack.responses.say(user, room, ack.body)
            except ApiError as refusal:
                error = str(refusal)
        if error:
            notice = {"user": "USLACKBOT", "text": f'{name} failed with the error "{error}"'}
            slack.timeline.post_ephemeral(user, room.id, notice)
        return ack

    async def click(
        self, user: str, channel: str, ts: str, label: str, value: Any = None, block_id: str | None = None
    ) -> Ack:
        """Use the element with this label or action_id. `value` or `block_id` picks among twins."""
        room = self._room(user, channel)
        whisper = self.slack.timeline.ephemerals.get(user, {}).get(ts)
        message = whisper or self.message(channel, ts)
        container = {
            "type": "message",
            "message_ts": ts,
            "channel_id": room.id,
            "is_ephemeral": bool(whisper),
        }
        if "thread_ts" in message:
            container["thread_ts"] = message["thread_ts"]
        payload = {
            "actions": [self._action(message, label, value, block_id)],
            "container": container,
            "channel": _named(room),
            "state": {"values": {}},
            "response_url": self.slack.url + self.slack.responses.issue(user, room, ts),
        }
        # Slack does not keep an ephemeral message, so it cannot send it back.
        return await self._interact(
            user, "block_actions", payload | ({} if whisper else {"message": message})
        )

    async def click_in_view(
        self,
        user: str,
        label: str,
        value: Any = None,
        block_id: str | None = None,
        values: Json | None = None,
    ) -> Ack:
        view = self.slack.views.modal(user) or self.slack.views.homes.get(user)
        if view is None:
            raise Impossible(f"{user} has no modal open and no Home tab.")
        action = self._action(view, label, value, block_id)
        state = forms.state(view["blocks"], values or {})
        if chosen := state["values"].get(action["block_id"], {}).get(action["action_id"]):
            chosen.update({key: action[key] for key in chosen})
        payload = {"actions": [action], "container": {"type": "view", "view_id": view["id"]}}
        return await self._interact(user, "block_actions", payload | {"view": view | {"state": state}})

    async def shortcut(self, user: str, callback_id: str, channel: str, ts: str) -> Ack:
        if callback_id not in self.slack.manifest.shortcuts:
            raise Impossible(f"The manifest has no shortcut {callback_id!r}.")
        room = self._room(user, channel)
        payload = {
            "callback_id": callback_id,
            "channel": _named(room),
            "message": self.message(channel, ts),
            "message_ts": ts,
            "action_ts": self.slack.workspace.new_ts(),
            "response_url": self.slack.url + self.slack.responses.issue(user, room),
        }
        return await self._interact(user, "message_action", payload)

    async def submit(self, user: str, values: Json | None = None) -> Ack:
        """Submit the open modal. Errors of Slack's client come back with `ok` false, unsent."""
        views, view = self.slack.views, self._open_modal(user)
        if not view.get("submit"):
            raise Impossible("The modal has no submit button.")
        state = forms.state(view["blocks"], values or {})
        if errors := forms.client_errors(view["blocks"], state["values"]):
            return Ack(False, 0, {"response_action": "errors", "errors": errors})
        ack = await self._interact(
            user, "view_submission", {"view": view | {"state": state}, "response_urls": []}
        )
        match ack.body.get("response_action"):
            case "update":
                views.update(ack.body.get("view"), "id", view["id"])
            case "push":
                views.push(user, ack.body.get("view"))
            case "clear":
                views.close(user)
            case "errors":
                inputs = [block["block_id"] for block in view["blocks"] if block["type"] == "input"]
                if stray := ack.body.get("errors", {}).keys() - inputs:
                    raise ApiError("invalid_arguments", f"the error for {min(stray)!r} names no input block")
            case None if ack.ok:
                views.close(user, view["id"])
        return ack

    async def close_modal(self, user: str) -> None:
        view = self._open_modal(user)
        cleared = bool(view.get("clear_on_close"))
        self.slack.views.close(user, None if cleared else view["id"])
        if view.get("notify_on_close"):
            await self._interact(user, "view_closed", {"view": view, "is_cleared": cleared})

    async def open_home(self, user: str, tab: str = "home") -> None:
        workspace = self.slack.workspace
        event: Json = {"type": "app_home_opened", "user": workspace.user(user).id, "tab": tab}
        event |= {"channel": workspace.dm(user).id, "event_ts": workspace.new_ts()}
        if tab == "home" and user in self.slack.views.homes:
            event["view"] = self.slack.views.homes[user]
        await asyncio.gather(*self.slack.delivery.emit("app_home_opened", event, by_person=True))

    def _invite(self, room: Conversation, text: str) -> Ack:
        name = text.strip().removeprefix("@").lower()
        found = [user for user in self.slack.workspace.users.values() if user.name.lower() == name]
        if room.direct or not found:
            raise Impossible(f"In a channel, type /invite and a name: /invite @{self.slack.manifest.name}")
        self.slack.timeline.add_member(room, found[0].id)
        return Ack(True, 0, {})

    def _open_modal(self, user: str) -> Json:
        view = self.slack.views.modal(user)
        if view is None:
            raise Impossible(f"{user} has no modal open.")
        return view

    def _action(self, surface: Json, label: str, value: Any, block_id: str | None) -> Json:
        action = forms.action(surface.get("blocks", []), label, value, block_id)
        return action | {"action_ts": self.slack.workspace.new_ts()}

    async def _interact(self, user_id: str, kind: str, fields: Json) -> Ack:
        user = self.slack.workspace.user(user_id)
        payload = {
            "type": kind,
            "api_app_id": APP_ID,
            "team": {"id": TEAM_ID, "domain": "playground"},
            "user": {"id": user.id, "username": user.handle, "name": user.handle, "team_id": user.team_id},
            "enterprise": None,
            "is_enterprise_install": False,
            "trigger_id": self.slack.views.trigger(user.id),
        }
        return await self.slack.delivery.send("interactive", payload | fields)


def _named(room: Conversation) -> Json:
    hidden = "directmessage" if room.direct else "privategroup"
    return {"id": room.id, "name": room.name if room.kind == "channel" else hidden}
