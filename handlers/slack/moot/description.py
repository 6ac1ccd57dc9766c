"""A persona as someone describes it after `/moot persona add`.

Unlike `/debate`'s, these flags take all the words up to the next flag. Were an unquoted briefing to end at
its first word, the rest would land in the lens, which everyone can read.
"""

import re

import emoji

from bot.config.settings import is_web_address
from bot.discussion.persona import Persona
from bot.discussion.request import new_persona
from bot.errors import Refusal
from bot.text.flags import Quotes, unquote
from bot.text.masking import mask
from bot.text.typos import intended, nearest

MAX_BRIEFING = 3000
EXAMPLE = (
    "Give a name and a lens: `/moot persona add legal cares about GDPR`. "
    "You may add `--icon :scales:`, `--model NAME` and `--briefing TEXT`."
)
ONLY_SERVED = (
    "`--model` takes the name of a model that the default provider serves, such as `gpt-4o-mini`. "
    "Local models and files can be set only in moot.yml."
)

_FIELDS = ("name", "lens", "icon", "model", "briefing")
_FILE_ONLY = ("provider", "briefing-file", "briefing-files", "file", "files", "base-url")
_CODE_OR_FLAG = re.compile(r"`[^`]*+`|(?<!\S)([-–—−]{1,3}+)([A-Za-z][\w-]*+)(?:[=:](?=\s)|=|(?=[\s:]|\Z))")
_NAME = re.compile(
    r"""(?: ["“”„«](?P<a>[^"“”»]++)["“”»] | ['‘](?P<b>[^'’]++)['’] | (?P<c>[^\s=:,]++) )
        \s*+ (?: [=:,] | [-–—]++(?=\s) )?+""",
    re.VERBOSE,
)
_EMOJI = re.compile(r":?+([a-z0-9_+'-]{1,100}+(?:::skin-tone-\d)?+):?+")
_MODEL = re.compile(r"(?!local(?::|\Z))(?!.*(?:\.\.|\.gguf\Z))[a-z0-9][\w.:/@+-]{0,99}", re.I | re.ASCII)


def read_persona(text: str) -> Persona:
    """Parse the text after `/moot persona add`, or raise `Refusal`."""
    head, given = _fields(text)
    # `'legal=cares about GDPR'` is how `/debate` takes one.
    head = unquote(head) if "=" in head else head
    name, lens = given.get("name", ""), head
    if not name and (found := _NAME.match(head)):
        name, lens = found["a"] or found["b"] or found["c"], head[found.end() :]
    if "lens" in given:
        name, lens = f"{name} {lens}", given["lens"]
    if not (name.strip() and lens.strip()):
        raise Refusal(EXAMPLE)
    if len(briefing := given.get("briefing", "")) > MAX_BRIEFING:
        raise Refusal(
            f"The briefing has {len(briefing):,} characters, and the limit is {MAX_BRIEFING:,}. "
            "Shorten it, or define the persona in moot.yml."
        )
    if mask(name) != name:
        raise Refusal("That name looks like a secret. Give the persona another.")
    extras = {"briefing": mask(briefing)}
    if "icon" in given:
        extras["icon"] = _icon(given["icon"])
    if "model" in given:
        extras["model"] = _model(given["model"].strip("`"))
    return new_persona(name, unquote(lens)).model_copy(update=extras)


def _fields(text: str) -> tuple[str, dict[str, str]]:
    values, current, start, only_at = {}, "", 0, None
    for found in _CODE_OR_FLAG.finditer(text):
        in_quotes = only_at not in (None, found.start())
        if found[1] and not in_quotes and (field := _field(found, in_briefing=current == "briefing")):
            values[current], current, start = text[start : found.start()].strip(), field, found.end()
            only_at = _after_quotation(text, start) if field == "briefing" else None
            if field in values:
                raise Refusal(f"`--{field}` is given twice. Keep one of them.")
    values[current] = text[start:].strip()
    head, given = values.pop(""), {field: unquote(value) for field, value in values.items()}
    if empty := [field for field, value in given.items() if not value]:
        raise Refusal(f"`--{empty[0]}` needs a value. Add one, or leave the flag out.")
    return head, given


def _after_quotation(text: str, start: int) -> int | None:
    """The one place where a flag can follow a briefing that opens with a quote, or None for any other."""
    briefing = text[start:].lstrip()
    if not briefing.startswith(tuple("\"“'‘")):
        return None
    end = Quotes(briefing).end(0) or len(briefing)
    return len(text) - len(briefing[end:].lstrip())


def _field(found: re.Match[str], *, in_briefing: bool) -> str | None:
    word = found[2].lower().replace("_", "-")
    if word in _FIELDS:
        return word
    if word in _FILE_ONLY:
        raise Refusal(f"`--{word}` cannot be set from Slack. Whoever runs Moot can set it in moot.yml.")
    if intended(word, _FIELDS) or (len(found[1]) > 1 and not in_briefing) or word.startswith("brief"):
        guess = nearest(f"--{word}", (f"--{field}" for field in _FIELDS))
        raise Refusal(
            f"There is no flag `--{word[:40]}`.{guess} If it is part of the text, put it in backticks."
        )
    return None


def _icon(text: str) -> str:
    if text.startswith("https://") and is_web_address(text) and len(text) <= 255 and mask(text) == text:
        return text
    if named := _EMOJI.fullmatch(emoji.demojize(text, language="alias").lower()):
        return f":{named[1]}:"
    raise Refusal("`--icon` takes one emoji, such as `:scales:`, or a picture's https address.")


def _model(text: str) -> str:
    if not _MODEL.fullmatch(text) or mask(text) != text:
        raise Refusal(ONLY_SERVED)
    return text
