"""YAML as a tree in which each value knows its line.

Scalars stay text, so `no` is never false and `9:30` never 570: whoever reads a key says what it holds.
"""

import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from bot.errors import Refusal
from bot.text.flags import unquote
from bot.text.masking import mask
from bot.text.typos import suggestion

MAX_BYTES = 1_000_000
MAX_DEPTH = 50
MAX_VALUES = 10_000
"""With aliases expanded."""

_FENCE = re.compile(r"^```\w*+ *+$", re.MULTILINE)
_HASH_VALUE = re.compile(r"(?:[:-][ \t]++|[\[,][ \t]*+)(#[\w-]{1,80}+)(?=[,\]]|[ \t]*+$)")
_NUMBER = re.compile(
    r"\$?+ ?+([1-9]\d{0,2}+(?:[,_ '’]\d{3}+){1,4}+|\d{0,15}+)(\.\d{1,9}+)?+"
    r" ?+(k|million|m|)(?: ?+(?:\$|usd))?+"
)
_SCALES = {"": 1, "k": 1000, "m": 1_000_000, "million": 1_000_000}


class BadLine(Refusal):
    """A refusal whose parts can be listed with others."""

    def __init__(self, file: str, line: int, reason: str) -> None:
        super().__init__(f"{file}:{line}: {reason}")
        self.line = line
        self.reason = reason


@dataclass(frozen=True)
class Node:
    """A YAML value, with the file and line that it came from."""

    value: "str | list[Node] | dict[str, Node] | None"
    file: str
    line: int
    """For a value in a mapping, its key's line."""
    key: str = ""
    quoted: bool = False
    """Written so that it can only be text, which matters where any JSON value may stand."""

    def refusal(self, message: str) -> Refusal:
        return BadLine(self.file, self.line, mask(message))

    @property
    def label(self) -> str:
        return f"`{self.key[:60]}`" if self.key else "the file"

    def entries(self) -> "dict[str, Node]":
        """Read a mapping whose keys the author chooses."""
        if self.value is None:
            return {}
        if not isinstance(self.value, dict):
            raise self.refusal(
                f"{self.label} must hold keys. Write each as `key: value` on a line of its own, "
                "with a space after the colon."
            )
        return self.value

    def fields(self, known: Collection[str]) -> "dict[str, Node]":
        """Read a mapping with these keys, in any case and with `-` or `_`. Empty keys are left out."""
        names = {plain_key(name): name for name in known}
        found: dict[str, Node] = {}
        for key, node in self.entries().items():
            name = names.get(plain_key(key))
            if name is None:
                raise node.refusal(f"{node.label} is not a key here. {suggestion(key, known)}")
            if name in found:
                raise node.refusal(f"`{name}` is given twice, first on line {found[name].line}. Keep one.")
            found[name] = node
        return {name: node for name, node in found.items() if node.value is not None}

    def items(self) -> "list[Node]":
        """Read a list. A single value is a list of one."""
        if isinstance(self.value, list):
            return [replace(item, key=self.key) for item in self.value]
        return [] if self.value is None else [self]

    def text(self) -> str:
        if isinstance(self.value, list | dict):
            raise self.refusal(
                f"{self.label} must be text here. Put quotes around text that holds a colon or a bracket."
            )
        if not (text := (self.value or "").strip()):
            raise self.refusal(f"{self.label} has an empty value. Fill it in, or remove the line.")
        return text

    def switch(self) -> bool:
        if (word := self.text().lower()) not in ("true", "yes", "on", "false", "no", "off"):
            raise self.refusal(f"{self.label} takes `true` or `false`.")
        return word in ("true", "yes", "on")

    def number(self, least: float = 0, most: float = 1e15) -> float:
        """Read a number like `2.5`, `200,000`, `200k` or `$2`."""
        found = _NUMBER.fullmatch(" ".join(self.text().lower().split()))
        if not found or not (found[1] or found[2]):
            raise self.refusal(f"{self.label} is not a number. Write it like `3`, `2.50` or `200,000`.")
        number = float(Decimal(re.sub(r"\D", "", found[1]) + (found[2] or "")) * _SCALES[found[3]])
        if not least <= number <= most:
            bound = f"at least {least:,.10g}" if number < least else f"at most {most:,.0f}"
            raise self.refusal(f"{self.label} is out of range. Make it {bound}.")
        return number

    def count(self, least: int = 0, most: float = 1e15) -> int:
        number = self.number(least, most)
        # 200.000 is two hundred thousand in much of the world.
        if not number.is_integer() or re.search(r"\.\d{3}$", self.text()):
            raise self.refusal(f"{self.label} must be a whole number. Write it without a decimal point.")
        return int(number)


def parse_yaml(text: str, file: str) -> Node:
    """Parse the one document in `text`. `file` is what errors call it."""
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise Node(None, file, 1).refusal("the file is over 1 MB. Shorten it.")
    # Text copied from a web page or a chat comes with non-breaking spaces and code fences.
    text = _FENCE.sub("", text.replace("\xa0", " "))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _Builder(text, file).document()


def plain_key(key: str) -> str:
    return key.lower().replace("-", "_").replace(" ", "_")


def _is_quoted(event: Any) -> bool:
    return bool(event.style or event.tag or event.value.startswith(("“", "„", "‘")))


class _Builder:
    """Builds from the parser's events, so that a limit stops it before the rest is read."""

    def __init__(self, text: str, file: str) -> None:
        self._text = text
        self._lines = text.split("\n")
        self._file = file
        self._events: Iterator[Any] = YAML(typ="safe", pure=True).parse(text)
        self._anchors: dict[str, tuple[Node, int, int, int]] = {}
        self._values = self._characters = self._deepest = 0
        self._line = 1

    def document(self) -> Node:
        root = Node(None, self._file, 1)
        while not isinstance(event := self._next(), events.StreamEndEvent):
            if isinstance(event, events.NodeEvent):
                if (node := self._node(event, 0)).value is None:
                    continue
                if root.value is not None:
                    raise node.refusal("a second document starts here. Remove the `---` above it.")
                root = node
        return root

    def _next(self) -> Any:
        try:
            event = next(self._events)
        except MarkedYAMLError as error:
            raise self._syntax(error) from None
        except ReaderError as error:
            line = self._text.count("\n", 0, error.position) + 1
            raise self._at(line).refusal(
                "there is an invisible control character. Retype the line."
            ) from None
        except (YAMLError, ValueError, OverflowError, AssertionError):
            # The scanner lets these out for an impossible `\U` escape or `%YAML` version.
            raise self._at(self._line).refusal("this is not valid YAML. Check the line's escapes.") from None
        self._line = event.start_mark.line + 1
        return event

    def _at(self, line: int) -> Node:
        return Node(None, self._file, line)

    def _node(self, event: Any, depth: int) -> Node:
        here = self._at(event.start_mark.line + 1)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise here.refusal(
                    "`*` refers to no finished anchor. Put quotes around text that starts with it."
                )
            node, values, characters, levels = self._anchors[event.anchor]
            self._spend(here, values, characters, depth + levels)
            return node
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise here.refusal("YAML tags are not read. Put quotes around text that starts with `!`.")
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = depth
        if isinstance(event, events.ScalarEvent):
            self._spend(here, 1, len(event.value), depth)
            node = replace(here, value=self._scalar(event, here), quoted=_is_quoted(event))
        else:
            self._spend(here, 1, 0, depth + 1)
            is_list = isinstance(event, events.SequenceStartEvent)
            node = replace(here, value=self._list(depth + 1) if is_list else self._mapping(depth + 1))
        if event.anchor:
            size = (self._values - values, self._characters - characters, self._deepest - depth)
            self._anchors[event.anchor] = (node, *size)
        self._deepest = max(deepest, self._deepest)
        return node

    def _spend(self, here: Node, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise here.refusal(f"the file is more than {MAX_DEPTH} levels deep. Flatten it.")
        if self._values > MAX_VALUES or self._characters > MAX_BYTES:
            raise here.refusal(
                f"the file is over {MAX_VALUES:,} values or 1 MB, counting aliases. Shorten it."
            )

    def _scalar(self, event: Any, here: Node) -> str | None:
        text: str = event.value
        if event.style or event.tag:
            # JSON writes an emoji as two escapes, which the parser does not join.
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if text in ("", "~", "null", "Null", "NULL"):
            return None
        return unquote(text) if text[0] in "“„‘" else text

    def _list(self, depth: int) -> list[Node]:
        items = []
        while not isinstance(event := self._next(), events.SequenceEndEvent):
            items.append(self._node(event, depth))
            self._check_not_commented_out(items[-1])
        return items

    def _mapping(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        while not isinstance(event := self._next(), events.MappingEndEvent):
            key = self._node(event, depth)
            if isinstance(key.value, dict) and "{{" in self._source(key.line):
                raise key.refusal("YAML reads `{{` as a mapping. Put quotes around the whole value.")
            if not isinstance(key.value, str):
                raise key.refusal("a key must be text. Put quotes around it.")
            node = replace(self._node(self._next(), depth), line=key.line, key=key.value)
            self._check_not_commented_out(node)
            if node.key == "<<":
                for source in node.items():
                    merged = source.entries() | merged
            elif node.key in entries:
                raise node.refusal(
                    f"{node.label} is given twice, first on line {entries[node.key].line}. Keep one."
                )
            else:
                entries[node.key] = node
        return merged | entries

    def _check_not_commented_out(self, node: Node) -> None:
        if node.value is None and (fix := _hash_fix(self._source(node.line))):
            raise node.refusal(fix)

    def _source(self, line: int) -> str:
        return self._lines[min(line, len(self._lines)) - 1][:500]

    def _syntax(self, error: MarkedYAMLError) -> Refusal:
        problem, context = str(error.problem or ""), str(error.context or "")
        # What was left open shows only further down, so name the line on which it opened.
        left_open = any(word in context for word in ("quoted", "flow", "simple key"))
        mark = error.context_mark if left_open and error.context_mark else error.problem_mark
        line = min(mark.line + 1 if mark else self._line, len(self._lines))
        if "flow" in context and _hash_fix(self._source(self._line)):
            line = self._line
        source = self._source(line)
        if "\\t" in problem or "\t" in source[: len(source) - len(source.lstrip())]:
            message = "YAML does not allow a tab here. Use spaces."
        elif "escape" in problem:
            message = "a backslash in double quotes starts an escape. Use single quotes."
        elif "quoted" in context:
            message = "a quote is never closed. Add the closing quote."
        elif fix := _hash_fix(source):
            message = fix
        elif "flow" in context:
            message = "a bracket is never closed, or a comma is missing. Check the list that starts here."
        elif "cannot start any token" in problem:
            message = "a value starts with a character that YAML reserves. Put quotes around the value."
        elif "mapping values" in problem:
            message = (
                "a colon is out of place. Put quotes around text that holds one, "
                "or check the indentation and the colon of the key above."
            )
        else:
            message = "this is not valid YAML. Write `key: value`, lined up with the keys beside it."
        return self._at(line).refusal(message)


def _hash_fix(source: str) -> str | None:
    found = _HASH_VALUE.search(source)
    return found and f'YAML reads `{found[1]}` as a comment. Write `"{found[1]}"`, or leave out the `#`.'
