"""Reads a saved e-mail as a mail program shows it, and its attachments by their own formats."""

import email
import email.errors
import email.policy
import re
from collections.abc import Callable
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from typing import cast

from bot.errors import Refusal
from bot.sources.document import Download, Heading, Layout, Paragraph, Unreadable
from bot.sources.formats.marks import PICTURES
from bot.sources.formats.page import read_html
from bot.sources.formats.table import joined
from bot.sources.formats.text import decoded, read_text

LARGEST_LOGO = 30_000
"""Bytes. A smaller picture within the text is not worth a remark."""

_SHOWN = ("From", "To", "Cc", "Date", "Subject")
_SEALED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_ENCRYPTED = "It is encrypted or sealed. Open it, and paste what matters."
_NEXT_IN_MAILBOX = re.compile(rb"(?:\A|\r?\n\r?\n)From \S++ ++\w{3} \w{3} [^\n]*+\n")
_AS_TEXT = HeaderRegistry(use_default_map=False)
"""Decodes a header and does not parse it, since many a sender's address is malformed."""


def read_mail(data: bytes, read_file: Callable[[Download], Layout]) -> Layout:
    """Read one e-mail, or each in a mailbox. `read_file` reads an attachment."""
    mail, data = _Mail(read_file), data.removeprefix(b"\xef\xbb\xbf").lstrip()
    messages = _NEXT_IN_MAILBOX.split(data)[1:] if _NEXT_IN_MAILBOX.match(data) else [data]
    for number, one in enumerate(messages, 1):
        mail.add_message(_parsed(one), f"e-mail {number}" * (len(messages) > 1))
    unread = len(mail.unread)
    told = [f"Of its attachments, {unread} {'was' if unread == 1 else 'were'} not read."] * bool(unread)
    mail.layout.lacks = " ".join(dict.fromkeys([*mail.lacks, *told, *mail.unread]))
    return mail.layout


def _parsed(data: bytes) -> EmailMessage:
    return email.message_from_bytes(data, policy=email.policy.default)


class _Mail:
    """What has been read so far. The reasons name no attachment, since they are never erased."""

    def __init__(self, read_file: Callable[[Download], Layout]) -> None:
        self.layout, self.unread, self.lacks = Layout(), list[str](), list[str]()
        self._read_file = read_file

    def add_message(self, message: EmailMessage, place: str) -> None:
        given = {name.title(): "".join(value.splitlines()) for name, value in message.raw_items()}
        lines = [f"{name}: {_AS_TEXT(name, given[name])}" for name in _SHOWN if given.get(name)]
        self._add(Layout([Paragraph("\n".join(lines), "headers", keeps_lines=True)]), place)
        self._add_part(message, place)

    def _add_part(self, part: EmailMessage, place: str) -> None:
        kind, inner = part.get_content_type(), cast(list[EmailMessage], part.get_payload())
        is_text = kind in ("text/plain", "text/html")
        if kind in _SEALED:
            raise Unreadable(_ENCRYPTED)
        if kind in ("message/rfc822", "message/global"):
            self._attempt(lambda: self.add_message(_attached(part), joined(place, "attached e-mail")))
        elif not part.is_multipart() and part.get_content_maintype() == "multipart":
            raise Unreadable("It is cut short or damaged. Save it again, and attach that.")
        elif kind == "multipart/alternative":
            self._add_best(inner, place)
        elif part.is_multipart():
            for one in inner[: 1 if kind == "multipart/signed" else None]:
                self._add_part(one, place)
        elif is_text and not (part.is_attachment() or part.get_filename()):
            self._add(_body(part), place)
        elif not part.is_attachment() and (part.get_content_maintype() == "image" or kind == "text/css"):
            self.layout.left_out.update(
                [PICTURES] * (kind != "text/css" and len(_bytes(part)) > LARGEST_LOGO)
            )
        else:
            self._attempt(lambda: self._add_attachment(part, place))

    def _add_best(self, versions: list[EmailMessage], place: str) -> None:
        """The last version is the richest: only HTML says what is struck out, or in which column."""
        shown = [
            one for one in versions if one.is_multipart() or one.get_content_subtype() in ("plain", "html")
        ]
        before = len(self.layout.blocks)
        for one in reversed(shown or versions):
            if len(self.layout.blocks) == before:
                self._add_part(one, place)

    def _add_attachment(self, part: EmailMessage, place: str) -> None:
        name, kind = " ".join((part.get_filename() or "").split()), part.get_content_type()
        if kind.startswith("image/"):
            raise Unreadable("Share a picture by itself to have it looked at.")
        is_decoded = kind.startswith("text/") and part.get_content_charset() and kind != "text/rtf"
        file = Download(_text(part).encode() if is_decoded else _bytes(part), name, kind)
        self._add(self._read_file(file), joined(place, f"attachment “{name[:80]}”" if name else "attachment"))

    def _attempt(self, read: Callable[[], None]) -> None:
        """One attachment that cannot be read does not cost the rest."""
        try:
            read()
        except Unreadable as error:
            self.unread.append(str(error))
        except MemoryError:
            raise
        except Exception:
            self.unread.append("It is damaged.")

    def _add(self, found: Layout, place: str) -> None:
        placed = [block._replace(place=joined(place, block.place)) for block in found.blocks]
        self.layout.blocks += [*placed, Heading("", 0)] if placed else []
        self.layout.left_out |= found.left_out
        self.lacks += [f"In an attachment: {found.lacks}"] * bool(found.lacks)


def _attached(part: EmailMessage) -> EmailMessage:
    """Some programs encode an attached e-mail as they would a file, which the standard forbids."""
    [inner] = cast(list[EmailMessage], part.get_payload())
    if (encoding := str(part.get("Content-Transfer-Encoding", "")).lower()) != "base64":
        return inner
    return _parsed(
        _bytes(_parsed(f"Content-Transfer-Encoding: {encoding}\n\n{inner.get_payload()}".encode()))
    )


def _body(part: EmailMessage) -> Layout:
    text = _text(part)
    if text.lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
        raise Unreadable(_ENCRYPTED)
    if part.get_content_subtype() == "html":
        return read_html(text)
    if str(part.get_param("format", "")).lower() == "flowed":
        # A line that ends in a space was only wrapped for the journey.
        gap = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        text = re.sub(r"(?<!\n--) \n(?:>+ ?| )?(?=[^\n])", gap, text)
    return Layout([block._replace(place="") for block in read_text(text).blocks])


def _text(part: EmailMessage) -> str:
    try:
        return decoded(_bytes(part), part.get_content_charset() or "utf-8")
    except Refusal:
        raise Unreadable("Its text is in an encoding that Moot cannot read. Paste what matters.") from None


def _bytes(part: EmailMessage) -> bytes:
    """Python hands back base64 that is cut short as it is."""
    data = cast(bytes, part.get_payload(decode=True) or b"")
    if any(isinstance(defect, email.errors.InvalidBase64LengthDefect) for defect in part.defects):
        raise Unreadable("It is cut short or damaged. Save it again, and attach that.")
    return data
