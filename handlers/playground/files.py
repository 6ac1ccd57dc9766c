"""Describe a shared file as Slack does."""

import mimetypes
from pathlib import PurePosixPath
from urllib.parse import quote

from handlers.playground.slack import Slack
from handlers.playground.workspace import Conversation, File, Json


def share(slack: Slack, user: str, room: Conversation, name: str, content: bytes, file_id: str = "") -> Json:
    """Keep a file as shared in a conversation, and return what a message says of it."""
    file_id, suffix = file_id or slack.workspace.new_id("F"), PurePosixPath(name).suffix.lower()
    # Slack serves whatever is text as text/plain, which also keeps a browser from running it.
    binary = b"\0" in content or suffix in (".png", ".jpg", ".jpeg", ".gif", ".pdf", ".zip", ".canvas")
    mimetype = mimetypes.types_map.get(suffix, "application/octet-stream") if binary else "text/plain"
    url = f"{slack.url}/files/{file_id}/{quote(name, safe='')}"
    info = {
        "id": file_id,
        "name": name,
        "title": name,
        "user": user,
        "size": len(content),
        "mode": "hosted" if binary else "snippet",
        "mimetype": mimetype,
        "filetype": {"": "text", ".txt": "text", ".md": "markdown", ".canvas": "quip"}.get(
            suffix, suffix[1:]
        ),
        "permalink": f"{slack.url}/files/{user}/{file_id}/{quote(name, safe='')}",
        "url_private": url,
        "url_private_download": url,
    }
    if not binary:
        info["preview"] = "\n".join(content[:400].decode(errors="ignore").splitlines()[:5])
    slack.workspace.files[file_id] = File(info, content, room.id)
    return info
