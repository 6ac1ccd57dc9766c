"""The app's own files: an upload in three steps, and deletion."""

from aiohttp import web

from handlers.playground.api.request import ApiRequest
from handlers.playground.content import structured
from handlers.playground.errors import ApiError
from handlers.playground.files import share
from handlers.playground.slack import Slack
from handlers.playground.timeline import AS_BOT
from handlers.playground.workspace import BOT_USER_ID, Json


def upload_url(request: ApiRequest) -> Json:
    file_id = request.slack.workspace.new_id("F")
    request.slack.workspace.uploads[file_id] = (request.text("filename"), None)
    return {"file_id": file_id, "upload_url": f"{request.slack.url}/upload/{file_id}"}


async def receive(slack: Slack, http: web.Request) -> web.Response:
    if (file_id := http.match_info["id"]) not in (uploads := slack.workspace.uploads):
        raise web.HTTPNotFound
    uploads[file_id] = (uploads[file_id][0], await http.read())
    return web.Response(text="OK")


def complete(request: ApiRequest) -> Json:
    """Share what was uploaded. That can be done only once."""
    slack, room, shared = request.slack, request.writable("channel_id"), []
    for given in structured(request.args, "files", "invalid_arguments"):
        name, content = slack.workspace.uploads.pop(given["id"], ("", None))
        if content is None:
            raise ApiError("file_not_found")
        shared.append(share(slack, BOT_USER_ID, room, name, content, given["id"]))
    message = {**AS_BOT, "subtype": "file_share", "text": request.args.get("initial_comment", "")}
    slack.timeline.post(room, {**message, "files": shared}, request.args.get("thread_ts"))
    return {"files": [{"id": one["id"], "title": one["title"]} for one in shared]}


def delete(request: ApiRequest) -> Json:
    """Delete a file of the app's own. Its message stays, with a tombstone."""
    slack, file_id = request.slack, request.text("file")
    if (file := slack.workspace.files.get(file_id)) is None:
        raise ApiError("file_not_found")
    if file.info["user"] != BOT_USER_ID:
        raise ApiError("cant_delete_file")
    del slack.workspace.files[file_id]
    room, tombstone = slack.workspace.channels[file.channel], {"id": file_id, "mode": "tombstone"}
    for message in [one for one in room.messages.values() if file.info in one.get("files", ())]:
        files = [tombstone if one == file.info else one for one in message["files"]]
        slack.timeline.replace(room, message | {"files": files})
    slack.delivery.emit("file_deleted", {"type": "file_deleted", "file_id": file_id}, room)
    return {}
