"""Hides the panelists' names from the judge."""

import random
import re
from collections.abc import Sequence
from itertools import groupby
from string import ascii_uppercase

from bot.discussion.facts.state import Reply
from bot.discussion.persona import Persona
from bot.discussion.state import State
from bot.discussion.talk.state import Turn

# Not \b, which finds no edge between a name and the Chinese around it.
_BEFORE, _AFTER = r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])"
_LETTER = re.compile(rf"{_BEFORE}[A-Z]\d*{_AFTER}")
_ALIAS = re.compile(
    rf"(?i:panell?ist(?:s|en|es|as)\s)(?P<many>{_LETTER.pattern}(?:(?:,?\s(?:[a-z]{{1,3}}|&)\s|,\s|/){_LETTER.pattern})*)"
    rf"|(?i:panell?ist(?:in|a|e)?[\s_-]?)(?P<one>[A-Z]\d*){_AFTER}"
    rf"|\A(?P<bare>[A-Z])(?=:)"
)


class Aliases:
    """A letter for each panelist.

    Seeded by the run's id, so that a judge who is asked again reads the same thing.
    """

    def __init__(self, state: State, history: Sequence[State]) -> None:
        spoke = (turn.call.speaker for run in (*history, state) for turn in run.turns)
        cast = list({persona.id: persona for persona in (*spoke, *state.spec.panelists)}.values())
        cast.sort(key=lambda persona: persona.id)
        random.Random(state.id).shuffle(cast)
        letters = [f"{ascii_uppercase[n % 26]}{n // 26 or ''}" for n in range(len(cast))]
        self._letters = {persona.id: letter for persona, letter in zip(cast, letters, strict=True)}
        self._names = {letter: persona.name for persona, letter in zip(cast, letters, strict=True)}
        # Only as a name is written: "security" and "product" are ordinary words too.
        self._spellings = {
            spelling: persona.id
            for persona in cast
            for spelling in (persona.name, f"@{persona.name}", f"@{persona.id}")
        }
        longest_first = sorted(self._spellings, key=len, reverse=True)
        self._named = re.compile(f"{_BEFORE}(?:{'|'.join(map(re.escape, longest_first))}){_AFTER}")

    def of(self, persona_id: str) -> str:
        return f"Panelist {self._letters[persona_id]}"

    def hide(self, text: str, addressed: Persona | None = None) -> str:
        if addressed and addressed.id in self._letters:
            name = f"{_BEFORE}{re.escape(addressed.name)}{_AFTER}"
            text = re.sub(name, lambda _: addressed.name, text, count=1, flags=re.IGNORECASE)
        return self._named.sub(lambda found: self.of(self._spellings[found[0]]), text)

    def restore(self, text: str) -> str:
        def names(found: re.Match[str]) -> str:
            letters = found["many"] or found["one"] or found["bare"]
            if not any(letter in self._names for letter in _LETTER.findall(letters)):
                return found[0]
            return _LETTER.sub(lambda letter: self._names.get(letter[0], letter[0]), letters)

        return _ALIAS.sub(names, text)

    def shuffled(self, said: Sequence[Turn | Reply]) -> list[Turn | Reply]:
        """Turns change places within their round, but not across a reply that they may be answering."""

        def stretch(entry: Turn | Reply) -> int | None:
            return entry.call.round if isinstance(entry, Turn) else None

        def place(entry: Turn | Reply) -> str:
            return self._letters[entry.call.speaker.id] if isinstance(entry, Turn) else ""

        return [entry for _, entries in groupby(said, stretch) for entry in sorted(entries, key=place)]
