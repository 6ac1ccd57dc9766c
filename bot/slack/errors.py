"""The ways in which a call to Slack fails."""

from collections.abc import Sequence

from bot.errors import Refusal

BAD_TOKEN = frozenset(
    {
        "invalid_auth",
        "not_authed",
        "not_allowed_token_type",
        "token_revoked",
        "token_expired",
        "account_inactive",
    }
)
UPDATE_THE_APP = "Paste what `moot manifest` prints into the app's App Manifest page, and reinstall it."
OPERATOR_CAN_FIX = BAD_TOKEN | {
    "missing_scope",
    "message_limit_exceeded",
    "team_access_not_granted",
    "accesslimited",
}
"""The work waits, since the operator can put these right."""
ARCHIVED = frozenset({"is_archived", "is_inactive"})
THREAD_CLOSED = frozenset({"restricted_action_thread_locked", "cannot_reply_to_message"})
"""One thread takes no replies. Its channel may well take others."""
TOO_LONG = frozenset({"msg_too_long", "msg_blocks_too_long"})
MALFORMED = frozenset({"invalid_blocks", "invalid_blocks_format"})
LINKS_BLOCKED = frozenset(
    f"slack_connect_{kind}_sharing_blocked" for kind in ("file_link", "canvas", "lists")
)
"""An admin keeps links to Slack's files out of channels that are shared with another organisation."""


class SlackError(Exception):
    """A call to Slack that failed."""


class Refused(SlackError):
    """Slack said no, and did nothing."""

    def __init__(
        self, method: str, code: str, needed: str | None = None, reasons: Sequence[str] = ()
    ) -> None:
        super().__init__(f"Slack refused {method}: {code}" + (f" (needs {needed})" if needed else ""))
        self.code = code
        self.needed = needed
        self.reasons = reasons
        """Slack's own words. They may quote a message, so they are kept out of the server's log."""


class AppMisconfigured(Refusal):
    """The fault is with the app's token or scopes, not with the channel."""


class Unclear(SlackError):
    """No usable answer came, so Slack may or may not have done it."""


class NotLeading(Unclear):
    """A post was held back, since another server may have taken the lead."""


def explain(refused: Refused, channel: str = "that channel") -> str:
    """Put the cause of a refusal and its fix into words for a person."""
    if refused.code in BAD_TOKEN:
        return (
            f"Slack does not accept the bot's token ({refused.code}). Copy the Bot User OAuth Token from the "
            "app's OAuth & Permissions page into SLACK_BOT_TOKEN."
        )
    match refused.code:
        case "missing_scope":
            return f"The app lacks the scope `{refused.needed}`. {UPDATE_THE_APP}"
        case "channel_not_found" | "not_in_channel":
            return (
                f"I'm not in {channel}. Type `/invite @Moot` there, then try again. "
                "I can't join a direct message between people, so use a channel for that."
            )
        case "is_archived" | "is_inactive":
            return f"{channel[0].upper()}{channel[1:]} is archived. Unarchive it, or use another channel."
        case "restricted_action_thread_locked" | "cannot_reply_to_message":
            return f"That thread in {channel} takes no replies. Start again with `/debate` in the channel."
        case (
            "restricted_action"
            | "restricted_action_read_only_channel"
            | "restricted_action_thread_only_channel"
        ):
            return f"Only some may post in {channel}. Ask an admin to let me, or use another channel."
        case "restricted_action_non_threadable_channel":
            return f"Threads are switched off in {channel}, and I need one. Use another channel."
        case "messages_tab_disabled":
            return f"The app's Messages tab is switched off. {UPDATE_THE_APP}"
        case "accesslimited":
            return (
                "Slack does not accept calls from this server's network. Add its address to the allowed "
                "IP ranges of the app or the workspace."
            )
        case "message_limit_exceeded":
            return "The workspace has reached Slack's limit on messages. Ask an admin about its plan."
        case _:
            return f"Slack does not let me post in {channel} ({refused.code}). Ask an admin why."
