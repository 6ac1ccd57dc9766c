"""Makes what the judge wrote fit to be shown: names put back, secrets masked, and citations checked."""

import re
from collections.abc import Container, Iterable

from bot.agents.aliases import Aliases
from bot.agents.evidence import Evidence
from bot.discussion.verdicts.brief import CITATION
from bot.discussion.verdicts.citations import ids_in
from bot.text.masking import mask
from bot.text.sentences import one_line, whole, without_repeats

_IDS = r"\[F\d{1,5}(?:\s?[,;–-]\s?F\d{1,5})*+\]"
_CITED = re.compile(rf" ?{_IDS}(?:,? ?{_IDS})*+")
_ID_OR_RANGE = re.compile(r"F(\d+)(?:\s?[–-]\s?F(\d+))?")
_CODE_OR_BOLD = re.compile(r"(`[^`]++`)|(?<![A-Za-z\d)*])\*\*(?!\s)([^*]++)(?<!\s)\*\*")


class JudgeText:
    """The clean-up of one answer. `shown` has the ids of the facts that the judge could read."""

    def __init__(
        self, aliases: Aliases, evidence: Evidence, shown: Container[str], *, is_limited: bool
    ) -> None:
        self._aliases, self._evidence, self._shown, self._is_limited = aliases, evidence, shown, is_limited

    def markdown(self, text: str, width: int = 0) -> str:
        """Return a text of the brief, with its citations. `width` is its limit in the schema."""
        # A server that holds a model to the schema stops it in the middle of a sentence.
        ran_out = self._is_limited and width > 0 and len(text) == width + 1
        text = whole(mask(without_repeats(text) if self._is_limited else text), 4 * len(text), broken=ran_out)
        # After the space, a leading "B:" is not taken for a panelist's letter.
        pieces = CITATION.split(_CITED.sub(self._checked, self._aliases.restore(f" {text}")))
        written = (f" [{one}]" if n % 2 else self._evidence.without_ids(one) for n, one in enumerate(pieces))
        return mask("".join(written)).strip()

    def line(self, text: str, width: int = 0) -> str:
        """Return a text of the verdict: one line, without citations."""
        return mask(one_line(CITATION.sub("", self.markdown(text, width))))

    def paragraph(self, text: str, width: int = 0) -> str:
        """Return a line without the marks of bold, which the dashboard and the terminal would print."""
        return mask(_CODE_OR_BOLD.sub(lambda found: found[1] or found[2], self.line(text, width)))

    def facts(self, ids: Iterable[str], *texts: str) -> tuple[str, ...]:
        """Return those of `ids` that were shown, and then those that the texts cite."""
        every = (*ids, *(one for text in texts for one in ids_in(self.markdown(text))))
        return tuple(dict.fromkeys(one for one in every if one in self._shown))

    def _checked(self, found: re.Match[str]) -> str:
        ranges = (range(int(first), int(last or first) + 1) for first, last in _ID_OR_RANGE.findall(found[0]))
        ids = self.facts(f"F{number}" for numbers in ranges for number in numbers)
        return f" [{', '.join(ids)}]" if ids else ""
