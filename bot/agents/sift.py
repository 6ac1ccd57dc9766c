"""Has a model read long sources once, in pieces side by side, and point at the passages that matter."""

import asyncio
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.agents import transcript
from bot.agents.output import Form, Loose, Many, Output
from bot.agents.prompt_parts import Priority, PromptPart, compose
from bot.agents.room import room_for
from bot.agents.templates import Templates
from bot.discussion import events as e
from bot.discussion.budget import affords_whole, fact_size, sheet_size, source_tokens
from bot.discussion.facts.sheet import fact_sheet
from bot.discussion.facts.sifting import by_words, heaviest, numbered
from bot.discussion.facts.sources import Excerpt, Source
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.models.call import Meter, ModelError, Outage, Prompt
from bot.models.client import Models
from bot.models.window import likely_tokens
from bot.text.sentences import one_line

logger = logging.getLogger(__name__)

PIECE_SHARE = 0.6
"""Of the model's context. The rest is for the question, its reasoning and its answer."""
_ATTEMPTS = 2
_MOST_AROUND = 6000
"""Characters of the question and of what people have said about it."""
_LINE_TOKENS = 5
_BYTES_PER_TOKEN = 3.3
"""As a model's window reckons when it cuts a prompt."""
_INSTRUCTION_TOKENS, _TURN_TOKENS = 2000, 1000


class _Pointed(Output):
    under_review: bool = False
    passages: Many[Loose]


@dataclass(frozen=True)
class _Piece:
    """What one call read, and what it said of it."""

    read: Sequence[int] = ()
    picked: Sequence[int] = ()
    is_under_review: bool = False


async def sift(models: Models, state: State, call: Call, history: Sequence[State], meter: Meter) -> e.Sifted:
    """Return what goes on the sheet from the call's sources. Each has an equal claim on the budget."""
    sifter = _Sifter(models, state, call, history, meter)
    sources = [state.sources[one] for one in call.sources if one in state.sources]
    sizes = {one.id: await asyncio.to_thread(_sizes, state, one) for one in sources}
    left = source_tokens(state, await models.input_price(call.speaker.provider, call.speaker.model))
    left = min(left, sifter.room.source_tokens or left)
    shares = {}
    for done, source in enumerate(sorted(sizes, key=lambda source: sum(sizes[source]))):
        shares[source] = min(sum(sizes[source]), left // (len(sizes) - done))
        left -= shares[source]
    found = await asyncio.gather(*(sifter.read(one, sizes[one.id], shares[one.id]) for one in sources))
    if sifter.outage and not any(source.percent for source in found):
        raise sifter.outage
    spent = replace(state, usage=state.usage + meter.usage)
    return e.Sifted(call=call.id, sources=await asyncio.to_thread(sifter.with_whole_ones, spent, found))


class _Sifter:
    def __init__(self, models: Models, state: State, call: Call, history: Sequence[State], meter: Meter):
        self._models, self._state, self._judge, self._meter = models, state, call.speaker, meter
        self._history = history
        self.room = room_for(models, call.speaker)
        self.outage: Outage | None = None
        self._context = models.context_tokens(call.speaker.provider, call.speaker.model)
        self._form = Form("sift", _Pointed, items=self.room.passages)
        options = [PromptPart("topic", "\n".join(state.spec.options), Priority.VITAL, {"kind": "options"})]
        facts = [fact for fact in fact_sheet(state, history) if not fact.is_passage or fact.kind == "context"]
        said = [PromptPart("fact", fact.text, Priority.REPLY) for fact in facts]
        around = [*said, transcript.topic_part(state), *options * bool(state.spec.options)]
        self._around = compose(around, min(_MOST_AROUND, self._context // 4))

    async def read(self, source: Source, sizes: Sequence[int], tokens: int) -> e.SiftedSource:
        """Read as much of a source as `tokens` allows, its heaviest passages first."""
        passages = numbered(self._state, source)
        chosen = self._pieces(heaviest(passages, sizes, tokens), dict(zip(passages, sizes, strict=True)))
        pieces = await asyncio.gather(
            *(self._read_piece(source, {number: passages[number] for number in piece}) for piece in chosen)
        )
        if not (read := [number for piece in pieces for number in piece.read]):
            return by_words(self._state, source)
        is_under_review = any(piece.is_under_review for piece in pieces)
        picked = sorted(number for piece in pieces for number in piece.picked)
        if is_under_review and not picked:
            picked = [*by_words(self._state, source).picked]
        share = sum(len(passages[number].text) for number in read) / sum(
            len(p.text) for p in passages.values()
        )
        percent = max(int(100 * share), 1)
        return e.SiftedSource(
            id=source.id, picked=tuple(picked), percent=percent, is_under_review=is_under_review
        )

    def with_whole_ones(self, state: State, found: Sequence[e.SiftedSource]) -> tuple[e.SiftedSource, ...]:
        """Put documents under review on the sheet whole, the shortest first, while all of it still fits.

        A prompt that cannot hold the sheet would keep passages by their words alone.
        """
        sources = {one.id: one for one in found}
        passages = {one.id: numbered(state, state.sources[one.id]) for one in found}

        def fits(chosen: dict[int, e.SiftedSource]) -> bool:
            added = [
                (passages[key][number], state.sources[key].ref.name)
                for key, one in chosen.items()
                for number in one.picked
            ]
            size = sheet_size(state, self._history)
            size += sum(fact_size(one.text, f"{name}, {one.place}") for one, name in added)
            wide = sum(len(one.text.encode(errors="replace")) - len(one.text) for one, _ in added)
            return affords_whole(state, size, self.room.reading_tokens) and size + wide <= self._most_bytes()

        reviewed = (one for one in found if one.is_under_review)
        for one in sorted(reviewed, key=lambda one: len(passages[one.id])):
            whole = {**sources, one.id: one.model_copy(update={"picked": tuple(passages[one.id])})}
            sources = whole if fits(whole) else sources
        return tuple(sources.values())

    def _most_bytes(self) -> float:
        """Return how long a sheet every panelist's model can hold, and the judge's."""
        tokens = [self._context - self.room.reading_tokens - self.room.verdict_tokens]
        for one in self._state.usable_panelists:
            with suppress(ModelError):
                tokens.append(self._models.context_tokens(one.provider, one.model) - _TURN_TOKENS)
        return (min(tokens) - _INSTRUCTION_TOKENS) * _BYTES_PER_TOKEN

    def _pieces(self, numbers: Sequence[int], sizes: dict[int, int]) -> Iterator[list[int]]:
        piece, size = list[int](), 0
        for number in numbers:
            if (size := size + sizes[number]) > self._context * PIECE_SHARE and piece:
                yield piece
                piece, size = [], sizes[number]
            piece.append(number)
        yield from filter(None, [piece])

    async def _read_piece(self, source: Source, piece: dict[int, Excerpt]) -> _Piece:
        """A model whose context turns out smaller is given the rest in a further call."""
        template, lines, shown = Templates("sift"), list(_lines(piece)), 0
        after = f"{self._around}\n{template('task', most=self.room.passages)}"

        def build(budget: int) -> Prompt:
            nonlocal shown
            room = budget - len(template("system")) - len(after) - 200
            shown = max(sum((room := room - len(line) - 1) >= 0 for line in lines), 1)
            text = PromptPart("background", "\n".join(lines[:shown]), Priority.VITAL, {"by": source.ref.name})
            user = f"{text.show(text.opening, len(text.text))}\n{after}"
            return Prompt(template("system"), user, 40 + 6 * self.room.passages, self._form.schema, "sift")

        if (pointed := await self._ask(build)) is None:
            return _Piece()
        read = list(piece)[:shown]
        # It may well write "[12]" or "F12", or "12-15" for several.
        spans = (re.findall(r"\d{1,7}", given) for given in pointed.passages)
        wanted = (n for span in spans if span for n in read if int(span[0]) <= n <= int(span[-1]))
        found = _Piece(read, list(dict.fromkeys(wanted))[: self.room.passages], pointed.under_review)
        if not (rest := dict(list(piece.items())[shown:])):
            return found
        more = await self._read_piece(source, rest)
        return replace(found, read=[*read, *more.read], picked=[*found.picked, *more.picked])

    async def _ask(self, build: Callable[[int], Prompt]) -> _Pointed | None:
        judge = self._judge
        try:
            for _ in range(_ATTEMPTS):
                answer = await self._models.complete(
                    build, self._meter, provider=judge.provider, model=judge.model
                )
                if pointed := self._form.read(answer.text):
                    return pointed
        except ModelError as error:
            logger.warning("Run %s: a piece of a source was not read. %s", self._state.id, error)
            self.outage = error if isinstance(error, Outage) else self.outage
        return None


def _sizes(state: State, source: Source) -> list[int]:
    return [_tokens(passage) for passage in numbered(state, source).values()]


def _tokens(passage: Excerpt) -> int:
    return likely_tokens(passage.text.partition("\n")[2] if passage.rows else passage.text) + _LINE_TOKENS


def _lines(passages: dict[int, Excerpt]) -> Iterator[str]:
    """Number the passages. A place, and a table's headers, are given only where they change."""
    place = headers = ""
    for number, passage in passages.items():
        first, _, rest = passage.text.partition("\n")
        text = rest if passage.rows and first == headers else passage.text
        here = passage.rows.table if passage.rows else one_line(passage.place)
        yield f"[{number}] {f'({here}) ' * bool(here and here != place)}{text}"
        place, headers = here, first
