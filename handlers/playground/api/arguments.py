"""Each method's arguments. Slack may pass over any other in silence, so here it is refused."""

from handlers.playground.errors import ApiError
from handlers.playground.workspace import Json

_CONTENT = "text blocks attachments markdown_text metadata parse link_names as_user"
_PERSONA = "username icon_emoji icon_url"
_PAGE = "cursor limit"
_RANGE = f"{_PAGE} oldest latest inclusive include_all_metadata"
_LIST = f"{_PAGE} types exclude_archived"

ARGUMENTS = {
    "apps.connections.open": ("", ""),
    "assistant.threads.setStatus": ("channel_id thread_ts", f"status loading_messages {_PERSONA}"),
    "auth.test": ("", ""),
    "blocks.validate": ("", "blocks message view"),
    "canvases.getContent": ("canvas_id", "content_type"),
    "chat.delete": ("channel ts", "as_user"),
    "chat.getPermalink": ("channel message_ts", ""),
    "chat.postEphemeral": ("channel user", f"{_CONTENT} {_PERSONA} thread_ts"),
    "chat.postMessage": (
        "channel",
        f"{_CONTENT} {_PERSONA} thread_ts reply_broadcast mrkdwn unfurl_links unfurl_media "
        "current_draft_last_updated_ts",
    ),
    "chat.update": ("channel ts", f"{_CONTENT} reply_broadcast file_ids unfurled_attachments"),
    "conversations.history": ("channel", _RANGE),
    "conversations.info": ("channel", "include_locale include_num_members"),
    "conversations.join": ("channel", ""),
    "conversations.list": ("", _LIST),
    "conversations.members": ("channel", _PAGE),
    "conversations.open": ("", "users channel return_im prevent_creation"),
    "conversations.replies": ("channel ts", _RANGE),
    "files.completeUploadExternal": (
        "files",
        f"channel_id thread_ts channels initial_comment blocks {_PERSONA}",
    ),
    "files.delete": ("file", ""),
    "files.getUploadURLExternal": ("filename length", "snippet_type alt_txt"),
    "files.info": ("file", _PAGE),
    "reactions.add": ("channel name timestamp", ""),
    "usergroups.list": ("", "include_count include_disabled include_users"),
    "usergroups.users.list": ("usergroup", "include_disabled"),
    "users.conversations": ("", f"{_LIST} exclude_muted user"),
    "users.info": ("user", "include_locale"),
    "users.list": ("", f"{_PAGE} include_locale"),
    "views.open": ("view", "trigger_id interactivity_pointer"),
    "views.publish": ("user_id view", "hash interactivity_pointer"),
    "views.push": ("view", "trigger_id interactivity_pointer"),
    "views.update": ("view", "view_id external_id hash"),
}
"""Those that are required, and the rest."""


def check_arguments(method: str, args: Json) -> None:
    required, optional = (names.split() for names in ARGUMENTS[method])
    faults = [f"missing required field: {name}" for name in required if args.get(name) in (None, "")]
    # Bolt's client adds `team_id` to every call.
    faults += [f"unknown field: {name}" for name in args if name not in (*required, *optional, "team_id")]
    if faults:
        raise ApiError("invalid_arguments", *(f"[ERROR] {fault}" for fault in faults))
