"""Lists the options that a speaker may back, and reads its ballot."""

from dataclasses import dataclass

from bot.agents.output import Offers
from bot.discussion.run import Call
from bot.discussion.spec import MAX_OPTION, MAX_OPTIONS, NO_CONSENSUS, USUAL_OPTIONS
from bot.discussion.state import State
from bot.discussion.verdicts.results import match_option
from bot.text.masking import mask
from bot.text.sentences import one_line

_WRAPPING = "*_`\"'“”‘’ "
NAMED, _NOTHING = "one option", "nothing"


@dataclass(frozen=True)
class BallotOptions:
    """The options that one turn may back."""

    options: list[str]
    write_in: bool
    """The speaker may name an option of its own."""

    @property
    def offers(self) -> Offers:
        """Only the model can tell whether the topic asks for a yes, and whether its words name an option."""
        if not self.write_in:
            return {"ballot": self.options}
        return {"backs": [NAMED, *USUAL_OPTIONS, _NOTHING], "ballot": True}


def ballot_options(state: State, call: Call) -> BallotOptions | None:
    """Return what this call may back. None for a guest, and for those who only check a proposal."""
    checks = state.spec.pattern == "review" and call.speaker.id != state.spec.panelists[0].id
    if checks or not state.on_panel(call.speaker):
        return None
    if state.spec.options or call.round > 1:
        return BallotOptions([one for one in state.options if one not in state.same_as], write_in=False)
    # After a restart the options may hold what others wrote in, which a blind round must not show.
    unseen = {turn.ballot for turn in state.turns if turn.seq > call.id}
    known = [option for index, option in enumerate(state.options) if index < 3 or option not in unseen]
    # Every call under way may bring an option.
    return BallotOptions(known, write_in=len(state.options) + len(state.calls) <= MAX_OPTIONS)


def read_ballot(value: str | None, backs: str, state: State, given: BallotOptions | None) -> str | None:
    """Return the option that an answer backs, or None."""
    if given is None or value is None:
        return None
    if known := match_option(value, state.options):
        return known
    if not given.write_in:
        return None
    if backs != NAMED:
        return match_option(backs, USUAL_OPTIONS)
    option = one_line(value).lstrip(_WRAPPING).rstrip(f"{_WRAPPING}.!。")
    fits = len(option) <= MAX_OPTION and option.isprintable() and mask(option) == option
    is_name = any(map(str.isalnum, option)) and not match_option(option, [NO_CONSENSUS])
    return option if fits and is_name else None
