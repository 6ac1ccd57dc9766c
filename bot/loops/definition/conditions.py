"""Checks and evaluates a branch's condition, which is written in CEL."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import cel

from bot.errors import Refusal
from bot.loops.definition.templates import Path, Scope
from bot.text.typos import suggestion

MAX_LENGTH = 1000
MAX_NESTING = 20

_EXAMPLE = "`nodes.ask.output.decision == 'ship'`"
_FUNCTIONS = (
    *("size", "contains", "startsWith", "endsWith", "matches", "type", "dyn"),
    *("int", "uint", "double", "string", "bytes", "timestamp", "duration"),
    *("getFullYear", "getMonth", "getDate", "getDayOfMonth", "getDayOfWeek", "getDayOfYear"),
    *("getHours", "getMinutes", "getSeconds", "getMilliseconds"),
)
_TYPES = {"bool", "int", "uint", "double", "string", "bytes", "list", "map", "null_type", "type"}

_STRING = r"""'''.*?'''|\"\"\".*?\"\"\"|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|//[^\n]*+"""
_STEP = re.compile(r"""\s*+(?:\.\s*+(\w++)(?!\s*+\()|\[\s*+['"]([^'"\\]*+)['"]\s*+\])""")
_REFERENCE = re.compile(rf"{_STRING}|(?<![\w.])(?P<root>inputs|nodes)\b", re.DOTALL)
_COMPARED = re.compile(r"""\s*+[=!]=\s*+(['"])([^'"\\]*+)\1\s*+(?:$|//|[&|)?])""")
_BOUND = re.compile(r"\.\s*+(?:all|exists|exists_one|existsOne|map|filter)\s*+\(\s*+(\w++)")


class Reference(NamedTuple):
    """A path that a condition reads."""

    path: Path
    compared_to: str | None
    """The text on the other side of `==` or `!=`."""


def check_condition(source: str) -> None:
    """Refuse bad syntax, and names that nothing defines."""
    program = _compiled(source)
    for name in program.variables():
        if name.isidentifier() and name not in {"inputs", "nodes", *_TYPES, *_BOUND.findall(source)}:
            raise Refusal(
                f"The condition cannot read `{name}`. Start a path with `inputs.` or `nodes.`, "
                f"and put quotes around text: {_EXAMPLE}."
            )
    for name in program.functions():
        if name[0].isalpha() and name not in _FUNCTIONS:
            raise Refusal(f"CEL has no function `{name}`. {suggestion(name, _FUNCTIONS)}")


def references(source: str) -> Iterator[Reference]:
    for found in _REFERENCE.finditer(source):
        if found["root"]:
            path, end = [found["root"]], found.end()
            while step := _STEP.match(source, end):
                path.append(step[1] or step[2])
                end = step.end()
            compared = _COMPARED.match(source, end)
            yield Reference(tuple(path), compared[2] if compared else None)


def holds(source: str, values: Scope) -> bool:
    """Evaluate a condition. Only a real bool counts: `"no"` is not true, and an absent field is not false."""
    program = _compiled(source)
    try:
        result = program.execute(dict(values))
    except KeyError as error:
        raise Refusal(
            f"The condition reads `{str(error.args[0])[:60]}`, which is absent. "
            "Test for it first with `has(…) && …`, or make it required."
        ) from None
    except Exception as error:
        # The library raises whichever built-in exception is nearest.
        cause = str(error).partition(". ")[0][:200]
        raise Refusal(f"The condition cannot be worked out ({cause}). Check its values' types.") from None
    if not isinstance(result, bool):
        raise Refusal(f"The condition is neither true nor false. Compare its value, as in {_EXAMPLE}.")
    return result


def check_type(source: str, samples: list[Scope], *, typed: bool) -> None:
    """Refuse a condition that gives no bool on made-up values. `typed`: their types are all known."""
    program, other_values, mismatches = _compiled(source), 0, 0
    for sample in samples:
        try:
            if isinstance(program.execute(dict(sample)), bool):
                return
            other_values += 1
        except TypeError:
            mismatches += 1
        except Exception:
            # Real values may not divide by zero, or may be a date where the sample is not.
            continue
    if other_values:
        raise Refusal(f"The condition is never true or false. Compare its value, as in {_EXAMPLE}.")
    if typed and mismatches == len(samples):
        raise Refusal(
            "The condition mixes types, so it is never true or false. "
            "Compare like with like, or convert with `int(…)`, `double(…)` or `string(…)`."
        )


def _compiled(source: str) -> cel.Program:
    code = re.sub(_STRING, "", source[:MAX_LENGTH], flags=re.DOTALL)
    # The parser recurses in native code, where too much depth would end the process.
    depth = max(accumulate((char in "([{") - (char in ")]}") for char in code), default=0)
    if len(source) > MAX_LENGTH or depth > MAX_NESTING:
        raise Refusal(
            f"The condition is over {MAX_LENGTH:,} characters or {MAX_NESTING} brackets deep. "
            "Split it into two branches."
        )
    try:
        return cel.compile(source)
    except ValueError as error:
        place = re.search(r"<input>:1:(\d+)", str(error))
        where = f" at character {place[1]}" if place else ""
        if "{{" in code:
            fix = "Leave out the braces and the first dot"
        elif re.search("[“”‘’]", code):
            fix = "Use straight quotes"
        elif re.search(r"(?<![=!<>])=(?!=)|\b(?:and|or|not)\b", code):
            fix = "Use `==`, `&&`, `||` and `!`"
        else:
            fix = "Check its quotes, brackets and operators"
        raise Refusal(f"The condition is not valid CEL{where}. {fix}, as in {_EXAMPLE}.") from None
