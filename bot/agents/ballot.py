"""Lists the options that a speaker may back, and reads its ballot."""

import re
from dataclasses import dataclass

from bot.discussion.results import match_option
from bot.discussion.spec import MAX_OPTION, MAX_OPTIONS, NO_CONSENSUS
from bot.discussion.state import State
from bot.discussion.talk import Call
from bot.text.masking import mask
from bot.text.sentences import one_line

_WRAPPING = "*_`\"'“”‘’ "
_CLAUSE = r"(?:^|[.:;!?\n,]\s{1,3})[\W_]{0,3}"
_OPEN = re.compile(
    r"(?:^|[.:;!?\n]\s{1,3})[\W_]{0,3}(?:which|what|who|where|how|pick|choose)\b|,\s(?:which|what)\b[^.,]*\?"
    r"|^when\s(?:should|do|can|will|is)\b|\s(?:or(?!\snot\b)|vs\.?|versus)\s",
    re.IGNORECASE,
)
_CLOSED = re.compile(
    rf"{_CLAUSE}(?:should|shall|is|are|do|does|did|can|could|will|would|must|may|has|have)\b", re.IGNORECASE
)
_NOT_AN_OPTION = re.compile(
    r"(?:yes|no|conditional)\s?[,;:(—–].*|yes\s.*|none|null|n/?a|maybe|abstain|undecided|unsure|unknown"
    r"|(?:it\s)?depends|[\W_]*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class BallotOptions:
    """The options that one turn may back."""

    options: list[str]
    write_in: bool
    """The speaker may name an option of its own."""


def ballot_options(state: State, call: Call) -> BallotOptions | None:
    """Return what this call may back. None for a guest, and for those who only check a proposal."""
    checks = state.spec.pattern == "review" and call.speaker.id != state.spec.panelists[0].id
    if checks or not state.on_panel(call.speaker):
        return None
    topic = state.spec.topic
    # Where the wording does not tell, as in other languages, the model sees the kind of question.
    is_open = bool(_OPEN.search(topic)) or not _CLOSED.search(topic)
    if state.spec.options or call.round > 1 or not is_open:
        return BallotOptions(list(state.options), write_in=False)
    # After a restart the options may hold what others wrote in, which a blind round must not show.
    unseen = {turn.ballot for turn in state.turns if turn.seq > call.id}
    known = [option for index, option in enumerate(state.options) if index < 3 or option not in unseen]
    # Every call under way may bring an option.
    return BallotOptions(known, write_in=len(state.options) + len(state.calls) <= MAX_OPTIONS)


def read_ballot(value: object, state: State, given: BallotOptions | None) -> str | None:
    """Return the option that an answer backs, or None."""
    if given is None or not isinstance(value, str):
        return None
    if known := match_option(value, state.options):
        return known
    option = one_line(value).lstrip(_WRAPPING).rstrip(f"{_WRAPPING}.!。")
    fits = len(option) <= MAX_OPTION and option.isprintable() and mask(option) == option
    if not (given.write_in and fits) or _NOT_AN_OPTION.fullmatch(option):
        return None
    return None if match_option(option, [NO_CONSENSUS]) else option
