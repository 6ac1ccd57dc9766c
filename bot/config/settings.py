"""Settings from the environment and `.env`. No message from here shows a value, which may be a secret."""

import io
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
from dotenv.parser import parse_stream

from bot.errors import Refusal
from bot.text.files import read_text
from bot.text.typos import intended

SLACK_API = "https://slack.com/api/"

_SECRETS = ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET", "OPENAI_API_KEY", "MOOT_API_TOKEN")
_NAMES = (
    *_SECRETS,
    "SLACK_API_URL",
    "OPENAI_BASE_URL",
    "MOOT_MODEL",
    "MOOT_DATABASE_URL",
    "MOOT_CONFIG",
    "MOOT_HOST",
    "MOOT_PORT",
    "MOOT_URL",
)
_QUOTES = "\"'“”„‘’"
_NAME = re.compile(r"[A-Za-z_][\w.-]*+")
_REFERENCE = re.compile(r"\$\{(\w++)(?::-([^${}]*+))?+\}")
_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_MAX_EXPANSION = 1_000_000


def _default_database() -> str:
    return f"sqlite:///{platformdirs.user_data_path('moot') / 'moot.db'}"


@dataclass(frozen=True)
class Settings:
    """The values of Moot's environment variables."""

    slack_bot_token: str | None = field(default=None, repr=False)
    slack_app_token: str | None = field(default=None, repr=False)
    slack_signing_secret: str | None = field(default=None, repr=False)
    slack_api_url: str = SLACK_API
    openai_api_key: str | None = field(default=None, repr=False)
    openai_base_url: str | None = field(default=None, repr=False)
    """Kept out of the repr, like the database's, because a URL can hold a password."""
    model: str | None = None
    database_url: str = field(default_factory=_default_database, repr=False)
    config_path: Path | None = None
    host: str = "127.0.0.1"
    port: int = 3000
    api_token: str | None = field(default=None, repr=False)
    url: str | None = None
    """A server whose API the command line and `moot mcp` use, instead of the database."""
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The environment over `.env`, without what is empty. Providers' keys are looked up here."""

    def slack_problem(self) -> str | None:
        missing = []
        if not self.slack_bot_token:
            missing.append(
                "`SLACK_BOT_TOKEN` is not set. Install the app, then copy its Bot User OAuth Token "
                "(`xoxb-…`) from OAuth & Permissions."
            )
        if not (self.slack_app_token or self.slack_signing_secret):
            missing.append(
                "`SLACK_APP_TOKEN` is not set. Under Basic Information, generate an App-Level Token "
                "(`xapp-…`) with the scope `connections:write`. For HTTP mode, set `SLACK_SIGNING_SECRET` "
                "from the same page instead."
            )
        where = "Your app's pages are at https://api.slack.com/apps. Put the values in `.env`."
        return "\n".join([*missing, where]) if missing else None


def load_settings(environ: Mapping[str, str] | None = None, dotenv: Path = Path(".env")) -> Settings:
    """Read and check the settings. The environment wins over `.env`, and an empty value is unset."""
    given = {name: _bare(value) for name, value in (os.environ if environ is None else environ).items()}
    given = {name: value for name, value in given.items() if value}
    # A folder of that name is a virtual environment.
    saved, lines = _read_dotenv(dotenv, given) if dotenv.exists() and not dotenv.is_dir() else ({}, {})
    variables = saved | given
    for name, number in lines.items():
        if (meant := _misspelt(name)) and meant not in variables:
            raise Refusal(f"{dotenv}:{number}: `{name}` is not a setting. Did you mean `{meant}`?")
    for name in _NAMES:
        if name in variables and (problem := _problem(name, variables[name])):
            where = "In the environment," if name in given else f"{dotenv}:{lines[name]}:"
            raise Refusal(f"{where} `{name}` {problem}")
    get = variables.get
    database, config, model = get("MOOT_DATABASE_URL"), get("MOOT_CONFIG"), get("MOOT_MODEL")
    if model and unicodedata.normalize("NFKC", model).lower() in ("local", "local."):
        model = "local"
    return Settings(
        slack_bot_token=get("SLACK_BOT_TOKEN"),
        slack_app_token=get("SLACK_APP_TOKEN"),
        slack_signing_secret=get("SLACK_SIGNING_SECRET"),
        slack_api_url=get("SLACK_API_URL", SLACK_API).rstrip("/") + "/",
        openai_api_key=get("OPENAI_API_KEY"),
        openai_base_url=get("OPENAI_BASE_URL"),
        model=model,
        database_url=_database(database) if database else _default_database(),
        config_path=Path(expand_home(config)) if config else None,
        host=get("MOOT_HOST", Settings.host),
        port=int(get("MOOT_PORT", Settings.port)),
        api_token=get("MOOT_API_TOKEN"),
        url=get("MOOT_URL", "").rstrip("/") or None,
        variables=variables,
    )


def _database(url: str) -> str:
    if postgres := _POSTGRES.match(url):
        return f"postgresql://{url[postgres.end() :]}"
    return f"sqlite:///{expand_home(url.removeprefix('sqlite:///'))}"


def expand_home(path: str) -> str:
    """Expand a leading `~` in the path."""
    return str(Path.home()) + path[1:] if path == "~" or path.startswith(("~/", "~\\")) else path


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and " " not in url
        )
    except ValueError:
        return False


def _bare(value: str) -> str:
    """Word processors curl quotes, and `docker --env-file` leaves straight ones in place."""
    value = value.replace("\u200b", "").strip()
    if len(value) > 1 and value[0] in _QUOTES and value[-1] in _QUOTES:
        return value[1:-1].strip()
    return value


def _read_dotenv(path: Path, given: Mapping[str, str]) -> tuple[dict[str, str], dict[str, int]]:
    values: dict[str, str] = {}
    lines: dict[str, int] = {}
    expanded = 0

    def referred(found: re.Match[str]) -> str:
        nonlocal expanded
        value = given.get(found[1]) or values.get(found[1]) or found[2] or ""
        expanded += len(value)
        if expanded > _MAX_EXPANSION:
            raise Refusal(f"{path}:{number}: the references expand to over 1 MB. Write the values out.")
        return value

    for number, name, written in _bindings(path):
        if value := _REFERENCE.sub(referred, _bare(written)):
            values[name], lines[name] = value, number
    return values, lines


def _bindings(path: Path) -> Iterator[tuple[int, str, str]]:
    # The parser takes quadratic time over a run of spaces.
    text = re.sub(r"[^\S\n]{100,}+", " ", read_text(path)).replace("\u200b", "")
    for binding in parse_stream(io.StringIO(text)):
        source = binding.original.string
        number = binding.original.line + source.count("\n", 0, len(source) - len(source.lstrip()))
        if binding.key is None and not binding.error:
            continue
        if binding.key is None or binding.value is None or not _NAME.fullmatch(binding.key):
            raise Refusal(
                f"{path}:{number}: this line cannot be read. Write `NAME=value` on one line, "
                "close any quote, and start a comment with `#`."
            )
        yield number, binding.key, binding.value


def _misspelt(name: str) -> str | None:
    upper = name.upper().replace("-", "_")
    # OPENAI_API_KEY_2 is a second key, not a slip.
    if name in _NAMES or upper[-1].isdigit() or upper.rpartition("_")[0] in _NAMES:
        return None
    meant = intended(upper, _NAMES)
    # MOTO_PORT is another program's.
    if meant and meant.startswith("MOOT_") and not upper.startswith(("MOOT", "MOT_")):
        return None
    return meant


def _problem(name: str, value: str) -> str | None:
    if any(char < " " for char in value):
        return "holds a line break or a tab. Put it on one line, with single quotes around any backslash."
    if name in _SECRETS and (not value.isascii() or any(char in value for char in " \"'<>")):
        return "holds a space or a character that no key has. Copy it again, whole and on its own."
    match name:
        case "SLACK_BOT_TOKEN" if value.startswith("xapp-"):
            return "holds an app token (`xapp-…`). It belongs in `SLACK_APP_TOKEN`; put `xoxb-…` here."
        case "SLACK_BOT_TOKEN" if value.startswith("xoxp-"):
            return "holds a user token (`xoxp-…`). Use the Bot User OAuth Token (`xoxb-…`)."
        case "SLACK_APP_TOKEN" if value.startswith(("xoxb-", "xoxp-")):
            return "holds a bot or user token. Put the App-Level Token (`xapp-…`) here."
        case "SLACK_SIGNING_SECRET" if value.startswith(("xoxb-", "xoxp-", "xapp-")):
            return "holds a token. Use the Signing Secret from the app's Basic Information page."
        case "SLACK_API_URL" if not (is_web_address(value) and value.rstrip("/").endswith("/api")):
            return f"is not a URL that ends in `/api/`. Write it like `{SLACK_API}`."
        case "OPENAI_BASE_URL" if not is_web_address(value):
            return "is not an http or https URL. Write it like `http://localhost:11434/v1`."
        case "MOOT_URL" if not is_web_address(value) or any(char in value for char in "@?#"):
            return "is not a server's address. Write it like `https://moot.example.com`, with no login."
        case "MOOT_DATABASE_URL" if not (_POSTGRES.match(value) or re.match("sqlite:///.", value)):
            return (
                "is not a database's URL. Write it like `sqlite:///moot.db`, `sqlite:////var/lib/moot.db` "
                "or `postgresql://user:password@host/moot`."
            )
        case "MOOT_PORT" if not (re.fullmatch(r"[0-9]{1,5}", value) and int(value) <= 65_535):
            return "is not a port. Write a whole number up to 65535, such as `3000`."
        case "MOOT_HOST" if not re.fullmatch(r"[\w.:%-]++", value) or value.count(":") == 1:
            return "is not a host. Write it like `127.0.0.1`, and put the port in `MOOT_PORT`."
    return None
