"""chat.*, and the other methods that act on one message or thread."""

from handlers.playground.api.request import ApiRequest
from handlers.playground.content import content, metadata
from handlers.playground.errors import ApiError
from handlers.playground.timeline import AS_BOT
from handlers.playground.workspace import APP_ID, BOT_ID, BOT_USER_ID, Conversation, Json

_TEXT_LIMIT = 4000


def post_message(request: ApiRequest) -> Json:
    workspace, timeline, target = request.slack.workspace, request.slack.timeline, request.text("channel")
    channel = workspace.dm(target) if target in workspace.users else request.writable()
    body, (labelled, warnings) = content(request.args), metadata(request.args)
    thread_ts = request.args.get("thread_ts")
    if not isinstance(thread_ts, str | None):
        raise ApiError("invalid_thread_ts")
    if channel.messages.get(thread_ts or "", {}).get("subtype", "").startswith("channel_"):
        raise ApiError("cannot_reply_to_message")
    text = body["text"]
    # Long plain text becomes several messages, and the answer names only the last.
    pieces = [text[at : at + _TEXT_LIMIT] for at in range(0, len(text), _TEXT_LIMIT)]
    for piece in pieces if pieces and "blocks" not in body else [text]:
        fields = _sender(request) | body | labelled | {"text": piece}
        message, _ = timeline.post(channel, fields, thread_ts, broadcast=request.flag("reply_broadcast"))
        timeline.note_pings(channel, message, link_names=request.flag("link_names"))
    return {"channel": channel.id, "ts": message["ts"], "message": message, **warnings}


def update(request: ApiRequest) -> Json:
    channel = request.writable(archived="is_inactive")
    old = _own(request, channel, "cant_update_message")
    body, (labelled, warnings) = content(request.args, too_long="msg_too_long"), metadata(request.args)
    if len(body["text"].encode()) > _TEXT_LIMIT:
        raise ApiError("msg_too_long")
    if request.flag("reply_broadcast"):
        raise ApiError("no_dual_broadcast_content_update")
    if request.args.get("parse") != "none":
        # Unlike a post's, an edit's `text` is by default taken as typed, so links and mentions die.
        body["text"] = body["text"].replace("<", "&lt;").replace(">", "&gt;")
    message = request.slack.timeline.rewrite(channel, old["ts"], body | labelled)
    return {"channel": channel.id, "ts": old["ts"], "text": message["text"], "message": message, **warnings}


def delete(request: ApiRequest) -> Json:
    channel = request.writable(archived="cant_delete_message")
    message = _own(request, channel, "cant_delete_message")
    if "username" in message:
        raise ApiError("cant_delete_message")
    request.slack.timeline.delete(channel, message["ts"])
    return {"channel": channel.id, "ts": message["ts"]}


def post_ephemeral(request: ApiRequest) -> Json:
    channel, user = request.writable(), request.user(request.text("user"))
    if user.id not in channel.members:
        raise ApiError("user_not_in_channel")
    body = _sender(request) | content(request.args, too_long="msg_too_long")
    if (thread_ts := request.args.get("thread_ts")) and not channel.replies(thread_ts):
        # In a thread that has no replies it is shown to nobody, and that is no error.
        return {"message_ts": request.slack.workspace.new_ts()}
    message = request.slack.timeline.post_ephemeral(user.id, channel.id, body, thread_ts)
    return {"message_ts": message["ts"]}


def get_permalink(request: ApiRequest) -> Json:
    channel = request.channel()
    message = request.message(channel, "message_ts")
    link = f"{request.slack.url}/archives/{channel.id}/p{message['ts'].replace('.', '')}"
    if "thread_ts" in message:
        link += f"?thread_ts={message['thread_ts']}&cid={channel.id}"
    return {"channel": channel.id, "permalink": link}


def add_reaction(request: ApiRequest) -> Json:
    channel, name = request.writable(), request.text("name")
    message = request.message(channel, "timestamp")
    reactions = message.get("reactions", [])
    if ":" in name or not name.isascii():
        raise ApiError("invalid_name")
    if any(reaction["name"] == name for reaction in reactions):
        raise ApiError("already_reacted")
    added = {"name": name, "users": [BOT_USER_ID], "count": 1}
    channel.messages[message["ts"]] = message | {"reactions": [*reactions, added]}
    item = {"type": "message", "channel": channel.id, "ts": message["ts"]}
    event = {"type": "reaction_added", "user": BOT_USER_ID, "reaction": name, "item": item}
    request.slack.delivery.emit("reaction_added", event, channel)
    return {}


def set_status(request: ApiRequest) -> Json:
    channel, ts = request.writable("channel_id"), request.text("thread_ts")
    if ts not in channel.messages:
        raise ApiError("invalid_thread_ts")
    if isinstance(loading := request.args.get("loading_messages"), list) and len(loading) > 10:
        raise ApiError("invalid_arguments", "[ERROR] no more than 10 items allowed: loading_messages")
    name, status = _sender(request).get("username", request.slack.manifest.name), request.args.get("status")
    request.slack.timeline.set_status(channel.id, ts, f"{name} {status}" if status else "")
    return {}


def _sender(request: ApiRequest) -> Json:
    name, emoji, url = (request.args.get(key) for key in ("username", "icon_emoji", "icon_url"))
    if not (name or emoji or url) or "chat:write.customize" not in request.slack.manifest.scopes:
        return dict(AS_BOT)
    persona: Json = {"subtype": "bot_message", "bot_id": BOT_ID, "app_id": APP_ID}
    persona["username"] = str(name or request.slack.manifest.name)[:80]
    if emoji or url:
        persona["icons"] = {"emoji": emoji} if emoji else {"image_48": url}
    return persona


def _own(request: ApiRequest, channel: Conversation, refusal: str) -> Json:
    message = request.message(channel)
    if message.get("subtype") == "tombstone":
        raise ApiError("message_not_found")
    if message.get("bot_id") != BOT_ID:
        raise ApiError(refusal)
    return message
