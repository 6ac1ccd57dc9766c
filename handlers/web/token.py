"""The server's API token, and the sessions and sign-in links that are signed with it."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bot.errors import Refusal

LINK_SECONDS = 3600


@dataclass(frozen=True)
class Token:
    """The API token, which is also the key of every signature."""

    value: str = field(repr=False)
    file: Path | None = None
    """Where it is kept, if it was generated."""

    def matches(self, given: str) -> bool:
        return constant_time_equal(given, self.value)

    def sign(self, text: str) -> str:
        return hmac.new(self.value.encode(), text.encode(errors="replace"), "sha256").hexdigest()[:32]

    def issue(self, purpose: str, until: float) -> str:
        """Return a signed code that is good for one purpose until a time."""
        claim = f"{int(until)}-{secrets.token_hex(4)}"
        return f"{claim}-{self.sign(f'{purpose} {claim}')}"

    def verifies(self, purpose: str, given: str, now: float) -> bool:
        """Say whether `given` was issued for this purpose and has not expired."""
        claim, _, signature = given.rpartition("-")
        is_ours = constant_time_equal(signature, self.sign(f"{purpose} {claim}"))
        return is_ours and now < int(claim.partition("-")[0])

    def link(self, url: str, now: float) -> str:
        """Return a sign-in link. It ends up in browser history, so it holds a code that expires."""
        return f"{url}/signin?code={self.issue('link', now + LINK_SECONDS)}"


def constant_time_equal(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), wanted.encode())


def load_token(given: str | None, database: Path) -> Token:
    """Return the configured token, or the one beside the database, which is generated at first use."""
    if given:
        return Token(given)
    file = database.with_name(f"{database.name}.token")
    try:
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            _generate(file)
        if file.stat().st_mode & 0o077:
            file.chmod(0o600)
        value = file.read_text("ascii").strip()
    except (OSError, UnicodeError) as error:
        raise Refusal(
            f"The API token cannot be kept in {file}: {getattr(error, 'strerror', 'it is not text')}. "
            "Delete that file, or set MOOT_API_TOKEN."
        ) from None
    if not value:
        raise Refusal(f"{file} is empty. Delete it to have a new token made, or set MOOT_API_TOKEN.")
    return Token(value, file)


def _generate(file: Path) -> None:
    """The file appears whole, and of two servers that start together the first one's stays."""
    with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft, suppress(FileExistsError):
        draft.write(f"{secrets.token_urlsafe(32)}\n")
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, file)
