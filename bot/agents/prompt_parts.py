"""Quotes others' text in a prompt as delimited data, and cuts a prompt to fit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Literal, get_args

from bot.models.call import Prompt, SharedStart
from bot.text.sentences import clip, one_line

Tag = Literal[
    "topic",
    "fact",
    "background",
    "precedent",
    "turn",
    "reply",
    "reading",
    "verdict",
    "votes",
    "briefing",
    "lookup",
]

# `<|im_end|>` and its kin end a message on servers that read a chat template's tokens out of plain text.
_OURS = re.compile(rf"<(?=[\s/\u200b]*+(?:{'|'.join(get_args(Tag))})(?![\w-])|\|\w{{1,40}}\|>)", re.I)
_IN_ATTRIBUTE = str.maketrans('"<>', "'‹›")
_LONGEST_ATTRIBUTE = 80
_EVIDENCE = ("fact", "background", "precedent", "reply", "verdict")
_GAP = "[Some of the thread is left out for length.]"


class Priority(Enum):
    """The rank of a quoted part, which says how soon it is cut."""

    OLD_TURN = auto()
    PASSAGE = auto()
    PRECEDENT = auto()
    BACKGROUND = auto()
    REPLY = auto()
    TURN = auto()
    VITAL = auto()


@dataclass(frozen=True)
class PromptPart:
    """A quoted part of a prompt, in a tag that its text cannot close."""

    tag: Tag
    text: str
    priority: Priority
    about: Mapping[str, object] = field(default_factory=dict)
    rank: float = 0
    """Among parts of one priority, the lowest is dropped first."""

    @property
    def opening(self) -> str:
        about = [f' {key}="{label(str(value))}"' for key, value in self.about.items() if value]
        return f"<{self.tag}{''.join(about)}>"

    def show(self, opening: str, size: int) -> str:
        return f"{opening}{inert(clip(self.text, size))}</{self.tag}>"


def inert(text: str) -> str:
    """The text, unable to open or close one of our tags. Every other `<` is left alone."""
    return _OURS.sub("‹", text)


def label(name: str) -> str:
    """A name that somebody chose, fit to stand in an attribute or an instruction."""
    return one_line(name[:_LONGEST_ATTRIBUTE]).translate(_IN_ATTRIBUTE)


def compose(parts: Sequence[str | PromptPart], room: int) -> str:
    """Join the parts, a line each, with quoted ones cut to fit `room`. Instructions and the topic stay."""
    return compose_counting(parts, room)[0]


def compose_counting(parts: Sequence[str | PromptPart], room: int) -> tuple[str, int]:
    """Return what `compose` does, and how many percent of the evidence in the parts it holds."""
    quoted = {index: part for index, part in enumerate(parts) if isinstance(part, PromptPart)}
    sizes = {index: len(part.text) for index, part in quoted.items()}
    openings = {index: part.opening for index, part in quoted.items()}
    frames = {index: len(f"{openings[index]}</{part.tag}>\n") for index, part in quoted.items()}
    fixed = sum(len(part) + 1 for part in parts if isinstance(part, str))
    over = fixed + sum(sizes.values()) + sum(frames.values()) - room
    if over > 0:
        over += len(_GAP) + 1
    for priority, floor in _cuts(room - fixed):
        if over <= 0:
            break
        group = [index for index in sizes if quoted[index].priority is priority]
        if floor is not None:
            over -= _level(sizes, group, floor, over)
            continue
        for index in sorted(group, key=lambda index: quoted[index].rank):
            if over > 0 and quoted[index].tag != "topic":
                over -= sizes.pop(index) + frames[index]
    gap = min(quoted.keys() - sizes.keys(), default=None)
    lines = (
        part
        if isinstance(part, str)
        else part.show(openings[index], sizes[index])
        if index in sizes
        else _GAP * (index == gap)
        for index, part in enumerate(parts)
    )
    given = {index: len(part.text) for index, part in quoted.items() if part.tag in _EVIDENCE}
    kept, total = sum(sizes.get(index, 0) for index in given), sum(given.values())
    return "\n".join(line for line in lines if line), max(100 * kept // total, 1) if total else 100


def sharing(prompt: Prompt, parts: Sequence[PromptPart], schema: dict[str, Any] | None) -> Prompt:
    """Mark the prompt as beginning with `parts`, as other calls do, and `schema` as one that suits them all.

    Parts that were cut to fit are cut differently each time, so caching them would only cost more.
    """
    start = "".join(f"{part.show(part.opening, len(part.text))}\n" for part in parts)
    is_whole = start and prompt.user.startswith(start)
    return replace(prompt, shared=SharedStart(len(start), schema)) if is_whole else prompt


def _cuts(room: int) -> list[tuple[Priority, int | None]]:
    """What gives way, in order: down to so many characters each, or with None dropped, the oldest first."""
    return [
        # One huge paste should not cost everything else its place.
        (Priority.BACKGROUND, room // 2),
        (Priority.REPLY, room // 2),
        (Priority.VITAL, room // 2),
        (Priority.OLD_TURN, 160),
        (Priority.PRECEDENT, 200),
        (Priority.OLD_TURN, None),
        (Priority.BACKGROUND, room // 4),
        (Priority.TURN, max(room // 30, 160)),
        (Priority.PASSAGE, None),
        (Priority.PRECEDENT, None),
        (Priority.BACKGROUND, room // 8),
        (Priority.VITAL, room // 4),
        (Priority.REPLY, 240),
        (Priority.REPLY, None),
        (Priority.TURN, 80),
        (Priority.BACKGROUND, None),
        (Priority.VITAL, 200),
        (Priority.TURN, None),
        (Priority.VITAL, None),
        (Priority.VITAL, 80),
    ]


def _level(sizes: dict[int, int], group: list[int], floor: int, wanted: int) -> int:
    """Cuts the longest of the group to one size, no further than needed, and returns what that saves."""
    low, high = max(floor, 0), max((sizes[index] for index in group), default=0)
    while low < high:
        middle = (low + high + 1) // 2
        if sum(max(sizes[index] - middle, 0) for index in group) >= wanted:
            low = middle
        else:
            high = middle - 1
    saved = sum(max(sizes[index] - low, 0) for index in group)
    sizes.update((index, min(sizes[index], low)) for index in group)
    return saved
