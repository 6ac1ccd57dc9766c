"""The `conversations.*` methods, and `users.conversations`."""

import math

from handlers.playground.api.request import ApiRequest
from handlers.playground.errors import ApiError
from handlers.playground.timeline import without
from handlers.playground.workspace import BOT_USER_ID, TEAM_ID, Conversation, Json

_TYPES = {"public_channel": "channels", "private_channel": "groups", "im": "im", "mpim": "mpim"}


def info(request: ApiRequest) -> Json:
    channel = request.channel()
    request.need(f"{channel.family}:read")
    counted = {"num_members": len(channel.members)} if request.flag("include_num_members") else {}
    return {"channel": _described(channel) | counted}


def members(request: ApiRequest) -> Json:
    channel = request.channel()
    request.need(f"{channel.family}:read")
    return request.page("members", channel.members)


def join(request: ApiRequest) -> Json:
    channel = request.channel()
    if channel.kind != "channel":
        raise ApiError("method_not_supported_for_channel_type")
    if channel.archived:
        raise ApiError("is_archived")
    warning = {"warning": "already_in_channel"} if channel.has_bot else {}
    request.slack.timeline.add_member(channel, BOT_USER_ID)
    return {"channel": _described(channel), **warning}


def open_(request: ApiRequest) -> Json:
    if not request.args.get("users"):
        raise ApiError("users_list_not_supplied")
    people = [request.user(one) for one in request.text("users").split(",")]
    request.need("im:write" if len(people) == 1 else "mpim:write")
    if any(person.deactivated for person in people):
        raise ApiError("user_disabled")
    channel = request.slack.workspace.dm(*(person.id for person in people))
    return {"channel": _described(channel) if request.flag("return_im") else {"id": channel.id}}


def history(request: ApiRequest) -> Json:
    """Each page has its newest message first. Given only `oldest`, the pages begin at that end."""
    found = _within(request, _readable(request).top_level())
    step = 1 if request.args.get("oldest") and not request.args.get("latest") else -1
    page = request.page("messages", found[::step])
    return _messages(request, page, page["messages"][::-step])


def replies(request: ApiRequest) -> Json:
    channel = _readable(request)
    root = channel.messages.get(request.text("ts"))
    if root is None:
        raise ApiError("thread_not_found")
    page = request.page("messages", _within(request, channel.replies(root["ts"])), default=1000)
    # The root heads every page, whatever the range.
    return _messages(request, page, [root, *page["messages"]])


def list_(request: ApiRequest) -> Json:
    return request.page("channels", [_described(channel) for channel in _listed(request)])


def of_user(request: ApiRequest) -> Json:
    """List a user's conversations. A private channel is listed only when the bot is in it too."""
    user = request.user(request.args.get("user") or BOT_USER_ID)
    theirs = [without(_described(one), "is_member") for one in _listed(request) if user.id in one.members]
    return request.page("channels", theirs)


def _messages(request: ApiRequest, page: Json, messages: list[Json]) -> Json:
    """Unlike other lists, the last page of messages has no `response_metadata`."""
    has_more = bool(page["response_metadata"]["next_cursor"])
    shown = {"messages": [_shown(request, message) for message in messages], "has_more": has_more}
    return (page if has_more else {}) | shown


def _listed(request: ApiRequest) -> list[Conversation]:
    given = request.args.get("types") or "public_channel"
    types = given if isinstance(given, list) else [name.strip() for name in given.split(",")]
    if not _TYPES.keys() >= set(types):
        raise ApiError("invalid_types")
    if request.number("limit", 100, "invalid_limit") > 999:
        raise ApiError("invalid_limit")
    families = [_TYPES[name] for name in types]
    for family in families:
        request.need(f"{family}:read")
    return [
        channel
        for channel in request.slack.workspace.channels.values()
        if channel.family in families
        and channel.visible_to(BOT_USER_ID)
        and not (channel.archived and request.flag("exclude_archived"))
    ]


def _readable(request: ApiRequest) -> Conversation:
    channel = request.channel()
    request.need(f"{channel.family}:history")
    if not channel.has_bot:
        raise ApiError("not_in_channel")
    return channel


def _within(request: ApiRequest, messages: list[Json]) -> list[Json]:
    oldest = request.number("oldest", -math.inf, "invalid_ts_oldest")
    latest = request.number("latest", math.inf, "invalid_ts_latest")
    if request.flag("inclusive"):
        return [message for message in messages if oldest <= float(message["ts"]) <= latest]
    return [message for message in messages if oldest < float(message["ts"]) < latest]


def _shown(request: ApiRequest, message: Json) -> Json:
    if "metadata" not in message or request.flag("include_all_metadata"):
        return message
    return message | {"metadata": {"event_type": message["metadata"].get("event_type")}}


def _described(channel: Conversation) -> Json:
    shared = {"id": channel.id, "is_archived": channel.archived, "context_team_id": TEAM_ID}
    if channel.kind == "im":
        return shared | {"is_im": True, "user": channel.members[0]}
    return shared | {
        "name": channel.name,
        "is_channel": not channel.direct,
        "is_im": False,
        "is_mpim": channel.kind == "mpim",
        "is_private": channel.kind != "channel",
        "is_member": channel.has_bot,
        "is_shared": channel.shared,
        "is_ext_shared": channel.shared,
    }
