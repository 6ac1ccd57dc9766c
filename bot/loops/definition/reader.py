"""Reads values from a definition's YAML. A bad one is noted and defaulted, so that reading goes on."""

import math
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from bot.errors import Refusal
from bot.loops.definition.inputs import BOOLEANS
from bot.loops.definition.people import Personas
from bot.text.masking import mask
from bot.text.typos import suggestion
from bot.text.yaml import BadLine, plain_key
from bot.text.yaml import Node as Yaml

T = TypeVar("T")

MAX_PROBLEMS = 200

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}+")
_JSON_NUMBER = re.compile(r"-?+(?:0|[1-9][0-9]{0,17}+)(\.[0-9]++)?+([eE][+-]?+[0-9]++)?+")


class LineProblem(NamedTuple):
    """One mistake in a file."""

    line: int
    message: str
    """The cause, then the fix."""


class Invalid(Refusal):
    """A refusal that lists every problem of a definition, by line."""

    def __init__(self, file: str, problems: Collection[LineProblem]) -> None:
        self.problems = sorted(problems, key=lambda problem: problem.line)
        super().__init__("\n".join(f"{file}:{line}: {message}" for line, message in self.problems))


class DeferredText(NamedTuple):
    """Text whose references can be checked only once the graph is known."""

    at: Yaml
    node: str | None
    """None where only inputs may be read."""


@dataclass
class LoopReader:
    """The problems found so far in one file, and the checks that wait for its graph."""

    file: str
    lines: list[str]
    personas: Personas
    unattended: bool = False
    problems: list[LineProblem] = field(default_factory=list)
    templates: list[DeferredText] = field(default_factory=list)
    conditions: list[DeferredText] = field(default_factory=list)
    input_refs: list[Yaml] = field(default_factory=list)
    places: dict[str, Yaml] = field(default_factory=dict)
    """Every node by id, those that could not be read too."""
    unshaped: set[str] = field(default_factory=set)
    """Nodes whose output is unknown because of a problem that is already noted."""

    def note(self, at: Yaml, message: str, quoting: str = "") -> None:
        """Record a problem. `quoting` finds the line within a value that runs over several."""
        rows = enumerate(self.lines[at.line - 1 : at.line + 200], at.line) if quoting else ()
        line = next((number for number, row in rows if quoting in row), at.line)
        problem = LineProblem(line, mask(message[:1].upper() + message[1:]))
        if problem not in self.problems:
            self.problems.append(problem)
        if len(self.problems) >= MAX_PROBLEMS:
            more = LineProblem(
                len(self.lines), f"Checking stopped at {MAX_PROBLEMS} problems. Fix these first."
            )
            raise Invalid(self.file, [*self.problems, more])

    @contextmanager
    def noting(self, at: Yaml, quoting: str = "") -> Iterator[None]:
        try:
            yield
        except Invalid:
            raise
        except Refusal as refusal:
            self.note(at, refusal.reason if isinstance(refusal, BadLine) else str(refusal), quoting)


class Section:
    """A mapping in the file. Its keys may be in any case, with `-` or `_`."""

    def __init__(self, reader: LoopReader, at: Yaml, title: str, *, absent: bool = False) -> None:
        self.reader, self.at, self.title = reader, at, title
        self._given: dict[str, Yaml] = {}
        # What a missing or malformed section lacks is not worth saying again.
        self._quiet = True
        with reader.noting(at):
            for key, node in at.entries().items():
                if (first := self._given.setdefault(plain_key(key), node)) is not node:
                    reader.note(node, f"{node.label} is given twice, first on line {first.line}. Keep one.")
            self._quiet = absent

    def only(self, *known: str) -> "Section":
        for key, node in self._given.items():
            if key not in map(plain_key, known):
                self.reader.note(
                    node, f"{node.label} is not supported in {self.title}. {suggestion(key, known)}"
                )
        return self

    def get(self, key: str, example: str = "") -> Yaml | None:
        """Return a key's value, if it has one. With an `example` of its value, the key is required."""
        node = self._given.get(plain_key(key))
        if node is not None and node.value is not None:
            return node
        if example and not self._quiet:
            self.reader.note(node or self.at, f"{self.title} has no `{key}`. Add `{key}: {example}`.")
        return None

    def take(self, key: str) -> Yaml | None:
        """Removes a key, for a caller that has more to say about it than `only` would."""
        return self._given.pop(key, None)

    def read(self, key: str, convert: Callable[[Yaml], T], default: T, example: str = "") -> T:
        if node := self.get(key, example):
            with self.reader.noting(node):
                return convert(node)
        return default

    def each(self, key: str, convert: Callable[[Yaml], T], example: str = "") -> list[T]:
        found = []
        for item in node.items() if (node := self.get(key, example)) else ():
            with self.reader.noting(item):
                found.append(convert(item))
        return found

    def entries(self, key: str) -> dict[str, Yaml]:
        return self.read(key, Yaml.entries, {})

    def section(self, key: str, *known: str, example: str = "") -> "Section":
        node = self.get(key, example)
        at = node or Yaml(None, self.at.file, self.at.line)
        section = Section(self.reader, at, f"`{key}`", absent=node is None)
        return section.only(*known) if known else section

    def text(self, key: str, example: str = "") -> str:
        return self.read(
            key, lambda node: "" if node.value == "" and not example else node.text(), "", example
        )

    def count(self, key: str, default: int, most: float = 1e15) -> int:
        return self.read(key, lambda node: node.count(0, most), default)

    def flag(self, key: str) -> bool:
        return self.read(key, boolean, False)

    def choice(self, key: str, known: Collection[str], default: str = "", *, required: bool = False) -> Any:
        example = (next(iter(known)) if len(known) == 1 else "|".join(known)) if required else ""
        return self.read(key, lambda node: one_of(node, known), default, example)

    def template(self, key: str, node: str | None, example: str = "") -> str:
        if (text := self.text(key, example)) and (at := self.get(key)):
            self.reader.templates.append(DeferredText(at, node))
        return text


def one_of(node: Yaml, known: Collection[str]) -> str:
    text = node.text()
    for name in known:
        if plain_key(name) == plain_key(text):
            return name
    raise Refusal(f"`{node.key}: {text[:60]}` is not supported. {suggestion(text, known)}")


def boolean(node: Yaml) -> bool:
    if (value := BOOLEANS.get(node.text().lower())) is None:
        raise Refusal(f"{node.label} is neither true nor false. Write `true` or `false`.")
    return value


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise Refusal(
            f"`{name[:60]}` cannot be used in a condition's path. "
            "Use up to 64 letters, digits and `_`, starting with a letter."
        )


def json_value(node: Yaml) -> Any:
    """Convert YAML to JSON. Unquoted booleans and JSON's numbers get their types; `no` and `007` are text."""
    value = node.value
    if isinstance(value, dict):
        return {key: json_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [json_value(item) for item in value]
    if value is None or node.quoted:
        return value
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    if (number := _JSON_NUMBER.fullmatch(value)) and math.isfinite(float(value)):
        return float(value) if number[1] or number[2] else int(value)
    return value
