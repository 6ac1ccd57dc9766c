"""Separates flags from the topic in text that was typed into a chat box, not a shell."""

import re
from collections.abc import Collection, Iterable
from typing import get_args

from bot.errors import Refusal
from bot.flags import FLAGS, ListKind
from bot.text.durations import leading_duration
from bot.text.keyboard import COLONS, COMMAS, without_invisible
from bot.text.typos import intended

# The shape of a value decides where it ends. Any other flag may hold a list.
_DURATIONS = {flag.name for flag in FLAGS.values() if flag.kind == "time"}
_SINGLE = {flag.name for flag in FLAGS.values() if flag.kind not in get_args(ListKind)}
_PEOPLE = {flag.name for flag in FLAGS.values() if flag.kind == "people"}
# These stand alone for yes. A word after one is its value only after `=`, or where no topic goes on.
_YES_OR_NO = {flag.name for flag in FLAGS.values() if flag.kind == "switch"}
_OWN_YES_OR_NO = re.compile(
    rf"[^\S\n]*+[=＝]\s*+(\S++)|(?:[{COLONS}]\s*+|\s++)(yes|no|true|false|on|off)(?=\s*+\Z|\s++[-–—−])", re.I
)
_UNCLEAR_YES_OR_NO = re.compile(r":?\s++(yes|no|true|false|on|off)\s")

# After a lone dash these words show a sentence, not a flag: "Ship —judge for yourselves".
_PROSE = frozenset(
    {"a", "an", "and", "are", "as", "by", "for", "if", "in", "is", "it", "me", "of", "on", "or", "that"}
    | {"the", "them", "this", "to", "until", "us", "was", "we", "were", "what", "with", "you"}
)

_FLAG = re.compile(
    rf"(?<![^\s？。！\u3040-\u30ff\u4e00-\u9fff])([-–—−－]{{1,3}}+)([A-Za-z][A-Za-z0-9_-]*+)(?=[\s=＝{COLONS}]|\Z)"
)
_CODE_OR_FLAG = re.compile(r"```(?:[^`]|`(?!``))*+```|``[^`]++``|`[^`]++`|" + _FLAG.pattern)
_BEFORE_VALUE = re.compile(rf"(?:[{COLONS}]|[^\S\n]*+[=＝])?+\s*+")
_WORD = re.compile(r"\s*+(\S{0,20}+)")
_NEXT_ITEM = re.compile(rf"[^\S\n]*+[{COMMAS}](?:[{COMMAS}]|[^\S\n])*+")
_SPACED_LISTS = ("options", "panelists")
_ASKING = r"(?:(?i:wh(?:at|ich|ere|en|o|y)|should|how)|Is|Are|Do|Does|Can|Will)\b"
# After a list that comes before its topic: words that go on listing, or a name and then a question.
_MORE_OF_LIST = re.compile(
    rf"(?:[^\S\n]++[^\s{COMMAS}]++){{1,2}}[{COMMAS}][^\s\d]"
    rf"|[^\S\n]++(?!{_ASKING})[A-Z]\w*+[^\S\n]++{_ASKING}"
)
_REST_OF_LINE = re.compile(r"[^\n]*+")
# Slack puts a space after each mention that is picked from its list.
_MENTIONS = re.compile(
    rf"(<[@!][^<>]*+>(?:(?:[^\S\n]|[{COMMAS};&]|\band\b)*+(?:<[@!][^<>]*+>|@[\w.-]++))*+)[{COMMAS}]?+(?!\S)"
)

_DOUBLE = re.compile(r"[\"“”](?!\w)")
_SINGLE_QUOTE = re.compile(r"['‘’](?!\w)")
_CLOSERS = (
    dict.fromkeys('"“”„', _DOUBLE)
    | dict.fromkeys("'‘’‚", _SINGLE_QUOTE)
    | {"«": re.compile("»"), "「": re.compile("」")}
)
_APOSTROPHE = re.compile(r"['‘’]")


class Quotes:
    """Finds where quotations end. It remembers which searches failed, so none is made twice."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._absent: set[re.Pattern[str]] = set()

    def end(self, start: int) -> int | None:
        """The position after the quotation that opens at `start`, if one does."""
        text = self._text
        closer = _CLOSERS.get(text[start : start + 1])
        if closer is None or closer in self._absent:
            return None
        found = closer.search(text, start + 1)
        if found is None:
            self._absent.add(closer)
            return None
        # In 'the users' privacy' the second mark is an apostrophe, since the third opens nothing.
        while (
            closer is _SINGLE_QUOTE and text[found.start() - 1] == "s" and text.startswith(" ", found.end())
        ):
            following = _APOSTROPHE.search(text, found.end())
            if not following or not closer.match(text, following.start()):
                break
            if _FLAG.search(text, found.end(), following.start()):
                break
            found = following
        return found.end()


def split_flags(
    text: str, known: Collection[str], switches: Collection[str] = (), *, needs_topic: bool = True
) -> tuple[str, dict[str, str]]:
    """Return the topic, and each flag's value as typed. Read a value with `unquote` or `split_list`."""
    names, text = {*known, *switches}, without_invisible(text)
    quotes = Quotes(text)
    flags: dict[str, str] = {}
    pieces: list[str] = []
    taken = 0
    position = _past_quoted_topic(text, 0, quotes)
    topic = ""
    while found := _CODE_OR_FLAG.search(text, position):
        position = found.end()
        name = _flag_name(found, names) if found[1] else None
        if name is None:
            continue
        if name in flags:
            raise Refusal(f"`--{name}` is given twice. Keep one of them.")
        if name in _YES_OR_NO:
            given = _OWN_YES_OR_NO.match(text, position)
            if not given and (unclear := _UNCLEAR_YES_OR_NO.match(text, position)):
                raise Refusal(
                    f"I can't tell whether `{unclear[1]}` belongs to `--{name}` or to the topic. "
                    f"Write `--{name}={unclear[1]}`, or put `--{name}` last."
                )
            flags[name], position = (given[1] or given[2], given.end()) if given else ("yes", position)
        elif name not in switches:
            flags[name], position = _value(text, position, name, names, quotes)
            if name in _SPACED_LISTS:
                before = text[taken : found.start()].strip() or topic
                rest = _rest_of_list(text, position, name, flags[name], before, needs_topic)
                flags[name], position = flags[name] + rest, position + len(rest)
        elif text.startswith("=", position):
            raise Refusal(f"`--{name}` takes no value. Write just `--{name}`.")
        else:
            flags[name] = ""
        pieces.append(text[taken : found.start()])
        taken = position
        if not (topic := pieces[-1].strip() or topic):
            position = _past_quoted_topic(text, position, quotes)
    return unquote(_joined([*pieces, text[taken:]])), flags


def split_settings(
    text: str, known: Collection[str], switches: Collection[str]
) -> tuple[str, dict[str, str]]:
    """Split like `split_flags` where no topic follows, so a value runs to the next flag without quotes."""
    names, quotes = {*known, *switches}, Quotes(text := without_invisible(text))
    marks: list[tuple[str, int, int]] = []
    position = 0
    while found := _CODE_OR_FLAG.search(text, position):
        position = found.end()
        if found[1] and (name := _flag_name(found, names)):
            before = _BEFORE_VALUE.match(text, position)
            marks.append((name, found.start(), before.end() if before else position))
            position = quotes.end(marks[-1][2]) or position
        elif found[1] == "--":
            raise Refusal(
                f"There is no flag `{found[0][:40]}`. If it is part of a value, put that in quotes."
            )
    flags: dict[str, str] = {}
    for (name, _, start), (_, end, _) in zip(marks, [*marks[1:], ("", len(text), 0)], strict=False):
        if name in flags:
            raise Refusal(f"`--{name}` is given twice. Keep one of them.")
        flags[name] = text[start:end].strip()
        if name in _YES_OR_NO:
            flags[name] = flags[name] or "yes"
        elif not flags[name] and name not in switches:
            raise Refusal(f"`--{name}` needs a value. Add one.")
    return unquote(text[: marks[0][1]] if marks else text), flags


def split_list(value: str) -> list[str]:
    """Split at the commas that are outside quotes, and remove the items' quotes."""
    quotes = Quotes(value)
    items: list[list[str]] = [[]]
    position, may_open = 0, True
    while position < len(value):
        char = value[position]
        if may_open and (end := quotes.end(position)):
            items[-1].append(value[position + 1 : end - 1])
            position, may_open = end, False
            continue
        if char in COMMAS:
            items.append([])
        else:
            items[-1].append(char)
        may_open = char in COMMAS or char == "=" or (may_open and char.isspace())
        position += 1
    return [item for parts in items if (item := "".join(parts).strip())]


def join_list(items: Iterable[str]) -> str:
    """Write a value that `split_list` reads back as these items."""

    def quoted(item: str) -> str:
        spellings = [f'"{item}"', f"'{item}'", f"«{item}»"]
        if not any(char in _CLOSERS for char in item):
            spellings.insert(0, item)
        for spelling in spellings:
            if split_list(spelling) == [item.strip()]:
                return spelling
        raise Refusal(f"`{item[:40]}` cannot be an item of a list. Write it without quotes.")

    return ",".join(quoted(item) for item in items)


def unquote(value: str) -> str:
    """Remove the quotes around a single value, or around the lens in `legal="cares about GDPR"`."""
    value = value.strip()
    quotes = Quotes(value)
    if quotes.end(0) == len(value):
        return value[1:-1].strip()
    name, equals, rest = value.partition("=")
    if equals and name.replace("-", "_").isidentifier() and quotes.end(len(name) + 1) == len(value):
        return f"{name}={rest[1:-1].strip()}"
    return value


def _spelling(flag: re.Match[str]) -> str:
    return flag[2].lower().replace("_", "-")


def _flag_name(found: re.Match[str], names: Collection[str]) -> str | None:
    """The flag that this word is, or None when it is part of the topic."""
    word = _spelling(found)
    name = word if word in names else intended(word, names)
    if name is None and len(word) >= 5:
        name = next((name for name in sorted(names) if name.startswith(word)), None)
    if name is None or (len(found[1]) == 1 and _reads_as_prose(found, name, exact=name == word)):
        return None
    if name != word or found[1] == "-":
        raise Refusal(
            f"There is no flag `{found[0]}`. Did you mean `--{name}`? "
            "If it is part of the topic, put it in backticks."
        )
    return name


def _reads_as_prose(found: re.Match[str], name: str, *, exact: bool) -> bool:
    """Keyboards turn `--` into one dash, but a sentence has those too."""
    after = _WORD.match(found.string, found.end())
    following = after[1].lower() if after else ""
    if following.startswith("="):
        return False
    if not following:
        return not exact
    if name in _PEOPLE:
        return not following.startswith(("<", "@"))
    if name in _DURATIONS or (name == "rounds" and not exact):
        return not any(char.isdigit() for char in following) and not _FLAG.match(following)
    return following in _PROSE or following.startswith(":")


def _value(text: str, position: int, name: str, names: Collection[str], quotes: Quotes) -> tuple[str, int]:
    def at_flag(at: int) -> bool:
        found = _FLAG.match(text, at)
        return found is not None and _spelling(found) in names

    before = _BEFORE_VALUE.match(text, position)
    start = end = before.end() if before else position
    if name in _PEOPLE and (people := _MENTIONS.match(text, start)):
        return people[1], people.end()
    if name in _DURATIONS:
        end = leading_duration(text, start)[1]
    if not at_flag(start):
        end = _item_end(text, end, name, quotes)
    value_end = end
    while end > start and (comma := _NEXT_ITEM.match(text, end)):
        end = comma.end()
        # `--rounds 3, should we ship?` is no list, but `--rounds 3,4` must reach its check whole.
        if at_flag(end) or (name in _SINGLE and text[end - 1].isspace()):
            break
        if (item_end := _item_end(text, end, name, quotes)) == end:
            break
        end = value_end = item_end
    value = text[start:value_end]
    if not unquote(value):
        raise Refusal(f"`--{name}` needs a value. Add one. If it is part of the topic, put it in backticks.")
    return value, end


def _rest_of_list(text: str, position: int, name: str, value: str, topic: str, needs_topic: bool) -> str:
    """After a topic, the words that follow `--options AWS,Google` are the list's, up to the next flag."""
    line = _REST_OF_LINE.match(text, position)
    rest = line[0] if line else ""
    rest = (rest[: flag.start()] if (flag := _FLAG.search(rest)) else rest).rstrip()
    is_closed = value[-1] in _CLOSERS or value[-1] in "»」" or text[position - 1] in COMMAS
    # Whoever quotes one item in mid-sentence would have quoted the last one too, unless that is a name.
    is_mid_sentence = not topic.endswith(("?", "？", "؟", ".", "。")) and value[0] in _CLOSERS
    is_mid_sentence = is_mid_sentence and not "".join(split_list(value)[-1:])[:1].isupper()
    if not (topic or is_closed) and _ends_in_a_name(value, rest, needs_topic):
        return rest
    if is_closed or is_mid_sentence or not (topic or _MORE_OF_LIST.match(rest)):
        return ""
    if not topic or re.search("[?？؟]", rest):
        raise Refusal(
            f"I can't tell whether `{rest.split()[0][:40]}` belongs to `--{name}` or to the topic. "
            f"Put the whole topic first and `--{name}` last, or put the list in quotes."
        )
    return rest


def _ends_in_a_name(value: str, rest: str, needs_topic: bool) -> bool:
    """In `--options Datadog,Grafana Cloud,New Relic`, nothing could be a topic."""
    last = "".join(split_list(value + rest)[-1:]).split()
    is_name = len(last) == 1 or (len(last) <= 3 and not any(word.islower() for word in last))
    goes_on = _MORE_OF_LIST.match(rest) if needs_topic or set(rest) & set(COMMAS) else rest
    return bool(goes_on and is_name and not re.search("[?？؟]", rest))


def _item_end(text: str, position: int, name: str, quotes: Quotes) -> int:
    may_open = True
    while position < len(text) and not text[position].isspace() and text[position] not in COMMAS:
        char = text[position]
        end = quotes.end(position) if may_open else None
        if may_open and end is None and _CLOSERS.get(char) is _DOUBLE:
            raise Refusal(f"A quote after `--{name}` is never closed. Add the closing quote.")
        position, may_open = end or position + 1, char == "="
    return position


def _past_quoted_topic(text: str, position: int, quotes: Quotes) -> int:
    word = _WORD.match(text, position)
    return (word and quotes.end(word.start(1))) or position


def _joined(pieces: list[str]) -> str:
    """Closes the gaps that flags leave, keeping a line break where there was one."""
    parts: list[str] = []
    breaks = 0
    for piece in pieces:
        breaks = max(breaks, piece.count("\n", 0, len(piece) - len(piece.lstrip())))
        if piece.strip():
            parts += ["\n" * breaks or " ", piece.strip()]
            breaks = piece.count("\n", len(piece.rstrip()))
    return "".join(parts[1:])
