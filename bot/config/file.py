"""Reads `moot.yml`. Every error names the line and the fix."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from bot.config.config import ChannelConfig, Config, Limits
from bot.config.extensions import PERSONA_KEYS, Extensions, list_items, read_extensions
from bot.config.links import read_links
from bot.config.notify import read_notify
from bot.config.settings import Settings, expand_home, is_web_address
from bot.config.tokens import read_tokens
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.persona import Persona
from bot.discussion.request import read_flag
from bot.errors import Refusal, refusal_as
from bot.flags import FLAGS
from bot.models.provider import DEFAULT, Provider
from bot.text.files import read_text
from bot.text.flags import join_list
from bot.text.masking import mask
from bot.text.typos import suggestion
from bot.text.yaml import Node, parse_yaml

MAX_BRIEFING = 20_000

_SECTIONS = (
    "personas",
    "providers",
    "plugins",
    "mcp_servers",
    "defaults",
    "channels",
    "allowed_channels",
    "admins",
    "approvers",
    "keep_transcripts_days",
    "watch",
    "limits",
    "links",
    "notify",
    "tokens",
)
_PERSONA = ("name", "lens", "icon", "model", "provider", "briefing", "briefing_files", *PERSONA_KEYS)
_PROVIDER = ("base_url", "api_key_env", "model", "context_tokens", "temperature", "max_concurrent")
_LIMITS = ("run_tokens", "run_usd", "day_tokens", "day_usd", "runs_per_person", "follow_ups")

_ID = re.compile(r"\w[\w-]{0,39}+")
_USER_ID = re.compile(r"(?:<?+@)?+([UW][A-Z0-9_]++)>?+")
_CHANNEL_ID = re.compile(r"[CGD](?:[A-Z]*+[0-9][A-Z0-9]*+|[A-Z]{8,}+)")
_EMOJI = re.compile(r":?+([a-z0-9_+'-]++(?:::skin-tone-\d)?+):?+")
# YAML would take the last colon of `icon: :owl:` for the start of a mapping.
_BARE_EMOJI = re.compile(r"(\bicon:[ \t]++)(:[\w+-]++:)(?=[\s,}]|\Z)")
_HASH_KEY = re.compile(r" ++(#[\w-]++):\s*+")


def load_config(settings: Settings) -> Config:
    """Read the file that MOOT_CONFIG names, else `moot.yml` in this folder if there is one."""
    path = settings.config_path or Path("moot.yml")
    if settings.config_path and not path.exists():
        raise Refusal(f"`MOOT_CONFIG` names `{path}`, which does not exist. Correct the path, or unset it.")
    text = read_text(path) if path.exists() else ""
    _check_channel_keys(text, str(path))
    sections = parse_yaml(_BARE_EMOJI.sub(r'\1"\2"', text), str(path)).fields(_SECTIONS)

    def section(name: str) -> Node:
        return sections.get(name, Node(None, str(path), 1))

    providers = _providers(section("providers"), settings)
    extensions = read_extensions(section("plugins"), _named(section("mcp_servers")), settings, path.parent)
    personas = dict(BUILT_IN)
    for name, node in _named(section("personas")).items():
        personas[name] = _persona(name, node, providers, extensions, path.parent)
    days = sections.get("keep_transcripts_days")
    return Config(
        personas=personas,
        providers=providers,
        functions=extensions.functions,
        mcp_servers=extensions.servers,
        defaults=_defaults(section("defaults").fields(FLAGS), personas),
        channels=_channels(section("channels"), personas),
        allowed_channels=tuple(_channel_key(*entry) for entry in list_items(section("allowed_channels"))),
        admins=tuple(_user_id(*entry) for entry in list_items(section("admins"))),
        approvers=tuple(_user_id(*entry) for entry in list_items(section("approvers"))),
        retention_days=days.count(1, 36_500) if days else None,
        watch=sections["watch"].switch() if "watch" in sections else True,
        limits=_limits(section("limits")),
        links=read_links(section("links"), settings),
        notify=read_notify(section("notify"), settings, _channel_key),
        tokens=read_tokens(_named(section("tokens")), settings, _channel_key),
    )


def _named(section: Node) -> dict[str, Node]:
    named: dict[str, Node] = {}
    for key, node in section.entries().items():
        if not _ID.fullmatch(key):
            raise node.refusal(f"{node.label} cannot be an id. Use up to 40 letters, digits, `-` and `_`.")
        if key.lower() in named:
            raise node.refusal(
                f"{node.label} is given twice, first on line {named[key.lower()].line}. Keep one."
            )
        named[key.lower()] = node
    return named


def _providers(section: Node, settings: Settings) -> dict[str, Provider]:
    providers = {
        DEFAULT: Provider(
            base_url=settings.openai_base_url, api_key=settings.openai_api_key, model=settings.model
        )
    }
    for name, node in _named(section).items():
        given = _provider_fields(node, settings)
        if name != DEFAULT and "base_url" not in given:
            raise node.refusal(
                f"{node.label} has no `base_url`. Add one, such as `http://localhost:11434/v1`."
            )
        base = providers.get(name, Provider(key_name=f"providers.{name}.api_key_env"))
        providers[name] = replace(base, **given)
    return providers


def _provider_fields(provider: Node, settings: Settings) -> dict[str, Any]:
    no_keys = "a key does not belong here. Put it in `.env`, and name the variable in `api_key_env`."
    for key, node in provider.entries().items():
        if key.lower().replace("-", "_") in ("api_key", "apikey", "key", "token", "secret"):
            raise node.refusal(no_keys)
    given: dict[str, Any] = {}
    for key, node in provider.fields(_PROVIDER).items():
        text = node.text()
        match key:
            case "base_url" | "api_key_env" if mask(text) != text:
                raise node.refusal(no_keys)
            case "base_url" if not is_web_address(text):
                raise node.refusal("`base_url` is not a URL. Write it like `http://localhost:11434/v1`.")
            case "api_key_env":
                variable = text.lstrip("$").strip("{}")
                if not (re.fullmatch(r"[A-Z_][A-Z0-9_]*+", variable) or variable in settings.variables):
                    raise node.refusal(
                        "`api_key_env` takes a variable's name, like `GROQ_API_KEY`. Put the key in `.env`."
                    )
                given |= {"key_name": variable, "api_key": settings.variables.get(variable)}
            case "temperature":
                given[key] = node.number(0, 2)
            case "context_tokens" | "max_concurrent":
                given[key] = node.count(1)
            case _:
                given[key] = text
    return given


def _persona(
    name: str, node: Node, providers: Mapping[str, Provider], extensions: Extensions, folder: Path
) -> Persona:
    fields = node.fields(_PERSONA)
    given: dict[str, str] = {key: fields[key].text() for key in ("name", "lens", "model") if key in fields}
    if name not in BUILT_IN and "lens" not in given:
        raise node.refusal(f"{node.label} has no `lens`. Add what it looks at: `lens: You look at …`.")
    if len(given.get("name", "")) > 80:
        raise fields["name"].refusal("`name` is over 80 characters. Shorten it.")
    if "icon" in fields:
        given["icon"] = _icon(fields["icon"])
    if choice := fields.get("provider"):
        provider = given["provider"] = choice.text().lower()
        if provider not in providers:
            raise choice.refusal(f"there is no provider `{provider[:60]}`. {suggestion(provider, providers)}")
        if provider != DEFAULT and "model" not in given and not providers[provider].model:
            raise choice.refusal(
                f"neither `{name}` nor `{provider}` names a model. Add `model` to one of them."
            )
    given["briefing"] = _briefing(fields, folder)
    title = " ".join(word.capitalize() for word in re.split("[-_]", name))
    return (BUILT_IN.get(name) or Persona(id=name, name=title, lens="")).model_copy(
        update=given | extensions.of_persona(fields)
    )


def _icon(node: Node) -> str:
    text = node.text()
    if text.startswith("https://") and is_web_address(text):
        return text
    if emoji := _EMOJI.fullmatch(text.lower()):
        return f":{emoji[1]}:"
    raise node.refusal("`icon` is not an emoji's name or an https URL. Write it like `icon: owl`.")


def _briefing(fields: Mapping[str, Node], folder: Path) -> str:
    briefing = ""
    for node, text in _briefing_parts(fields, folder):
        briefing = f"{briefing}\n\n{text.strip()}".strip()
        if len(briefing) > MAX_BRIEFING:
            raise node.refusal(
                f"the briefing is over {MAX_BRIEFING:,} characters with its files. Shorten it."
            )
    return briefing


def _briefing_parts(fields: Mapping[str, Node], folder: Path) -> Iterator[tuple[Node, str]]:
    if (inline := fields.get("briefing")) and inline.value:
        yield inline, inline.text()
    for node in fields["briefing_files"].items() if "briefing_files" in fields else ():
        path = folder / expand_home(node.text().replace("\\", "/"))
        with refusal_as(node.refusal):
            text = read_text(path)
        yield node, text


def _defaults(fields: Mapping[str, Node], personas: Mapping[str, Persona]) -> dict[str, str]:
    flags = {}
    for name, node in fields.items():
        kind = FLAGS[name].kind
        is_list = isinstance(node.value, list) and kind in ("panel", "options", "people")
        values = [item.text() for item in node.items()] if is_list else [node.text()]
        if kind == "person" and values[0].lower() != "anyone":
            values = [f"<@{_user_id(values[0], node)}>"]
        with refusal_as(node.refusal):
            flags[name] = join_list(values) if is_list else values[0]
            value = read_flag(name, flags[name], personas)
            if kind == "switch":
                flags[name] = "yes" if value else "no"
    return flags


def _channels(section: Node, personas: Mapping[str, Persona]) -> dict[str, ChannelConfig]:
    channels: dict[str, ChannelConfig] = {}
    for written, node in section.entries().items():
        key = _channel_key(written, node)
        if key in channels:
            raise node.refusal(f"the channel `{key}` is given twice. Merge the two entries.")
        fields = node.fields((*FLAGS, "defaults", "context"))
        context, nested = fields.pop("context", None), fields.pop("defaults", None)
        for name, flag in nested.fields(FLAGS).items() if nested else ():
            if fields.setdefault(name, flag) is not flag:
                raise flag.refusal(f"`{name}` is also given on line {fields[name].line}. Keep one.")
        channels[key] = ChannelConfig(
            _defaults(fields, personas), context.text() if context and context.value else ""
        )
    return channels


def _channel_key(text: str, node: Node) -> str:
    if _CHANNEL_ID.fullmatch(text):
        return text
    name = text.removeprefix("#").lower()
    if not re.fullmatch(r"[^\s#@<>/:,]{1,80}+", name):
        raise node.refusal(f"`{text[:60]}` is not a channel. Write its name, like `launch`, or its id.")
    return name


def _user_id(text: str, node: Node) -> str:
    if found := _USER_ID.fullmatch(text):
        return found[1]
    raise node.refusal(
        f"`{text[:60]}` is not a Slack user id such as `U012AB3CD`. "
        "In the person's profile, choose More, then Copy member ID."
    )


def _limits(section: Node) -> Limits:
    given: dict[str, Any] = {
        key: node.number(0.000001) if key.endswith("_usd") else node.count(0 if key == "follow_ups" else 1)
        for key, node in section.fields(_LIMITS).items()
    }
    return Limits(**given)


def _check_channel_keys(text: str, file: str) -> None:
    """An unquoted `#launch:` is a comment, and its settings would pass to the channel above it."""
    in_channels, level = False, 0
    suspect: Refusal | None = None
    for number, row in enumerate(text.split("\n"), 1):
        indent = len(row) - len(row.lstrip())
        hashed = _HASH_KEY.fullmatch(row)
        if in_channels and hashed and level in (0, indent):
            level = indent
            suspect = Node(None, file, number).refusal(
                f"YAML reads `{hashed[1][:80]}:` as a comment. Put it in quotes, or leave out the `#`."
            )
        elif row.strip() and not row.lstrip().startswith("#"):
            if suspect and indent > level:
                raise suspect
            suspect, level = None, level or indent
            if not indent:
                in_channels, level = row.lower().startswith("channels:"), 0
