"""Who backs what: the panel's ballots, and people's votes apart from them."""

from collections.abc import Mapping

from bot.discussion.state import State
from bot.discussion.tally import tally, votable, voters
from bot.slack.render.blocks import Block, actions, button
from bot.slack.render.words import dotted, listing, name, option, option_name

MAX_NAMES = 18
MAX_BUTTONS = 25
MAX_COUNTED = 8


def backers(state: State) -> dict[str, list[str]]:
    """The names behind each option that has a ballot, the most backed first."""
    speakers = {turn.call.speaker.id: turn.call.speaker for turn in state.turns}
    cast = {persona.id: persona for persona in state.spec.panelists} | speakers
    return {
        backed: [name(persona.name) for key, persona in cast.items() if state.ballots.get(key) == backed]
        for backed in tally(state)
    }


def panel_votes(state: State, counted: Mapping[str, int]) -> str:
    """`counted` is the tally that a verdict was given on. Names are left out if ballots moved since."""
    names = backers(state) if tally(state) == counted else {}
    return _counts("Panel", counted, names)


def people_votes(state: State) -> str:
    names = {voted: [name(person.name) for person in people] for voted, people in voters(state).items()}
    return _counts("People", {voted: len(people) for voted, people in names.items()}, names)


def vote_buttons(state: State, ref: str = "") -> Block:
    value = f"{state.id}|{ref}"
    return actions(
        *(
            button(f"Vote: {option_name(offered)}", f"vote:{state.options.index(offered)}", value)
            for offered in votable(state)[:MAX_BUTTONS]
        )
    )


def _counts(who: str, counted: Mapping[str, int], names: Mapping[str, list[str]]) -> str:
    if not counted:
        return ""
    shown = list(counted)[:MAX_COUNTED]
    parts = [
        f"{option(key)} {counted[key]}"
        + (f" ({listing(names[key], MAX_NAMES // len(shown))})" if key in names else "")
        for key in shown
    ]
    rest = sum(counted.values()) - sum(counted[key] for key in shown)
    return f"*{who}:* " + dotted(*parts, f"{rest} for other options" if rest else "")
