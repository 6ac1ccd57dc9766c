"""Look-ups: the app itself, users, user groups and files."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from handlers.playground.api.request import ApiRequest
from handlers.playground.errors import ApiError
from handlers.playground.slack import Slack
from handlers.playground.workspace import BOT_ID, BOT_USER_ID, TEAM_ID, File, Json, User


def auth_test(request: ApiRequest) -> Json:
    return {
        "url": f"{request.slack.url}/",
        "team": "Playground",
        "team_id": TEAM_ID,
        "user": request.user(BOT_USER_ID).handle,
        "user_id": BOT_USER_ID,
        "bot_id": BOT_ID,
        "is_enterprise_install": False,
    }


def user_info(request: ApiRequest) -> Json:
    return {"user": described(request.slack, request.user(request.text("user")))}


def user_list(request: ApiRequest) -> Json:
    ours = [user for user in request.slack.workspace.users.values() if user.team_id == TEAM_ID]
    return request.page("members", [described(request.slack, user) for user in ours], default=1000)


def group_list(request: ApiRequest) -> Json:
    groups = [
        {"id": group.id, "team_id": TEAM_ID, "name": group.handle.title(), "handle": group.handle}
        | {"user_count": len(group.members)}
        | ({"users": group.members} if request.flag("include_users") else {})
        for group in request.slack.workspace.groups.values()
    ]
    return {"usergroups": groups}


def group_members(request: ApiRequest) -> Json:
    group = request.slack.workspace.groups.get(request.text("usergroup"))
    if group is None:
        raise ApiError("no_such_subteam")
    return {"users": group.members}


def file_info(request: ApiRequest) -> Json:
    file = shared_file(request.slack, request.text("file"))
    where = {"channel": "channels", "group": "groups"}.get(
        request.slack.workspace.channels[file.channel].kind, "ims"
    )
    return {"file": file.info | {where: [file.channel]}}


def canvas_content(request: ApiRequest) -> Json:
    canvas = shared_file(request.slack, request.text("canvas_id"), "canvas_not_found")
    return {"content": canvas.content.decode()}


def shared_file(slack: Slack, file_id: str, error: str = "file_not_found") -> File:
    file = slack.workspace.files.get(file_id)
    if file is None or not slack.workspace.channels[file.channel].has_bot:
        raise ApiError(error)
    return file


def described(slack: Slack, user: User) -> Json:
    """Describe a person, as look-ups and events do."""
    offset = datetime.fromtimestamp(slack.workspace.now(), ZoneInfo(user.tz)).utcoffset()
    return {
        "id": user.id,
        "team_id": user.team_id,
        "name": user.handle,
        "real_name": user.name,
        "profile": {"display_name": user.name, "real_name": user.name, "team": user.team_id},
        "tz": user.tz,
        "tz_offset": int((offset or timedelta()).total_seconds()),
        "deleted": user.deactivated,
        "is_admin": user.admin,
        "is_owner": False,
        "is_bot": user.id == BOT_USER_ID,
        "is_restricted": user.guest,
        "is_ultra_restricted": False,
        "is_stranger": user.team_id != TEAM_ID,
    }
