"""Labelled questions, from JSON Lines or a JSON list such as StrategyQA's."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from bot.discussion.request import check_options, check_topic
from bot.discussion.spec import MAX_OPTION, MAX_OPTIONS
from bot.discussion.stored import Stored
from bot.errors import Refusal
from bot.text.files import read_text
from bot.text.flags import split_list

MAX_BYTES = 20_000_000
_SHAPE = 'Write each like {"question": "Is ice lighter than water?", "answer": "yes"}.'
_YES_NO = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
_ASIDE = re.compile(r"^[ \t]*+(?:#|//|```).*+", re.MULTILINE)
"""A comment, or the fence around what was copied from a chat."""
_SPACE = re.compile(r"[\s,]*+")


class Case(Stored):
    """One labelled question, with the facts that settle it."""

    text: str
    options: tuple[str, ...]
    answer: str
    facts: tuple[str, ...] = ()
    context: str = ""
    pair: str = ""
    """The name that it shares with its twin: the same question, with a fact and the answer changed."""

    @property
    def content(self) -> str:
        """Return all but `pair` as JSON. Naming its pair does not make it another question."""
        return self.model_dump_json(exclude={"pair"})

    @property
    def is_yes_no(self) -> bool:
        return {option.casefold() for option in self.options} == {"yes", "no"}


def read_questions(path: Path) -> list[Case]:
    """In the file's order, each once."""
    questions: dict[str, Case] = {}
    for line, fields in _objects(read_text(path, MAX_BYTES), path):
        try:
            question = _question(fields)
        except Refusal as refusal:
            raise Refusal(f"{path}:{line}: {refusal}") from None
        questions.setdefault(question.content, question)
    if not questions:
        raise Refusal(f"`{path}` holds no questions. {_SHAPE}")
    return list(questions.values())


def sample(questions: list[Case], limit: int | None, seed: int) -> list[Case]:
    """Draw `limit` questions, and the rest of the last one's pair.

    A larger sample holds every smaller one of the same seed, so raising the limit wastes nothing.
    """
    groups = group_by_pair(questions)
    drawn: list[Case] = []
    for group in random.Random(seed).sample(groups, len(groups)):
        if limit is not None and len(drawn) >= limit:
            break
        drawn += group
    return drawn


def group_by_pair(questions: Iterable[Case]) -> list[list[Case]]:
    """Put twins together. A question without a `pair` is a group of one."""
    groups: dict[str | int, list[Case]] = {}
    for position, question in enumerate(questions):
        groups.setdefault(question.pair or position, []).append(question)
    return list(groups.values())


def _objects(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """Each with the line that it starts on."""
    body = _ASIDE.sub("", text).rstrip()
    at = len(body) - len(body.lstrip())
    if body.startswith("[", at) and body.endswith("]"):
        body, at = body[:-1], at + 1
    line, counted, decoder = 1, 0, json.JSONDecoder(strict=False)
    while (space := _SPACE.match(body, at)) and (at := space.end()) < len(body):
        line, counted = line + body.count("\n", counted, at), at
        try:
            fields, at = decoder.raw_decode(body, at)
        except json.JSONDecodeError as error:
            raise Refusal(f"{path}:{error.lineno}: This is not JSON ({error.msg}). {_SHAPE}") from None
        except (RecursionError, ValueError):
            raise Refusal(f"{path}:{line}: This is too deep or too long to read. {_SHAPE}") from None
        yield line, fields


def _question(fields: Any) -> Case:
    if not isinstance(fields, dict):
        raise Refusal(f"A question is a JSON object. {_SHAPE}")
    fields = {key.strip().lower(): value for key, value in fields.items()}
    if not isinstance(fields.get("question"), str) or not isinstance(fields.get("answer"), str | int | float):
        raise Refusal(f"It needs a `question` and an `answer`. {_SHAPE}")
    given = _texts(fields, "options") or ("yes", "no")
    try:
        options = check_options(split_list(given[0]) if len(given) == 1 else given)
    except Refusal:
        most = f"2 to {MAX_OPTIONS} different answers, each of at most {MAX_OPTION} characters"
        raise Refusal(f"`options` must list {most}.") from None
    answer = " ".join(str(fields["answer"]).split()).casefold()
    known = {option.casefold(): option for option in options}
    if (right := known.get(answer) or known.get(_YES_NO.get(answer, ""))) is None:
        raise Refusal(f"The answer `{answer[:60]}` is not one of {', '.join(options)}. List it in `options`.")
    return Case(
        text=check_topic(_whole(fields["question"])),
        options=options,
        answer=right,
        facts=_texts(fields, "facts"),
        context="\n".join(_texts(fields, "context")),
        pair=_pair(fields.get("pair")),
    )


def _pair(given: Any) -> str:
    if not isinstance(given, str | int | float | None):
        raise Refusal("`pair` must be a name or a number, the same in both twins.")
    return "" if given is None else _whole(str(given)).strip()


def _texts(fields: dict[str, Any], name: str) -> tuple[str, ...]:
    given = fields.get(name) or []
    items = given if isinstance(given, list) else [given]
    if not all(isinstance(item, str | int | float) for item in items):
        raise Refusal(f"`{name}` must be text, or a list of texts.")
    return tuple(text for item in items if (text := _whole(str(item)).strip()))


def _whole(text: str) -> str:
    """JSON can spell half a character, which cannot be stored or sent."""
    return text.encode(errors="replace").decode()
