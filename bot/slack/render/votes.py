"""Draws the panel's ballots, people's votes, and the open floor on which people vote."""

from collections.abc import Mapping

from bot.discussion.state import State
from bot.discussion.verdicts import votes
from bot.discussion.verdicts.tally import tally
from bot.slack.render import words
from bot.slack.render.blocks import Block, Draft, actions, bar_chart, button, section, small_print, when
from bot.slack.render.words import dotted, listing, name, option, option_name
from bot.text.durations import spoken

MAX_NAMES = 18
MAX_BUTTONS = 25
MAX_COUNTED = 8
RANKS = ("First choice", "Second choice", "Third choice")


def backers(state: State) -> dict[str, list[str]]:
    """List the names behind each option that has a ballot, the most backed first."""
    speakers = {turn.call.speaker.id: turn.call.speaker for turn in state.turns}
    cast = {persona.id: persona for persona in state.spec.panelists} | speakers
    return {
        backed: [name(persona.name) for key, persona in cast.items() if state.ballots.get(key) == backed]
        for backed in tally(state)
    }


def panel_votes(state: State, counted: Mapping[str, int]) -> str:
    """Show `counted`, the tally that a verdict was given on. Names are left out if ballots moved since."""
    names = backers(state) if tally(state) == counted else {}
    return _counts("Panel", counted, names)


def people_votes(state: State) -> str:
    if state.spec.vote == "ranked" and state.votes:
        places = votes.in_words([[*map(option, place)] for place in votes.result(state)])
        who = listing([name(vote.by.name) for vote in state.votes.values()], MAX_NAMES)
        return f"*People:* {dotted(*places)}\nRanked by {len(state.votes) if state.spec.anonymous else who}."
    names = {voted: [name(person.name) for person in people] for voted, people in votes.voters(state).items()}
    counted = {voted: len(people) for voted, people in names.items()}
    return _counts("People", counted, {} if state.spec.anonymous else names)


def vote_chart(state: State) -> list[Block]:
    """Chart a vote on several options, the winner first. `people_votes` says the result in words."""
    if state.spec.vote == "single" or not state.votes:
        return []
    order = [chosen for place in votes.result(state) for chosen in place]
    cast = [vote.choices for vote in state.votes.values()]
    if state.spec.vote == "multiple":
        series = {"Votes": [sum(chosen in one for one in cast) for chosen in order]}
    else:
        series = {
            label: [sum(one[rank : rank + 1] == (chosen,) for one in cast) for chosen in order]
            for rank, label in enumerate(RANKS[: max(map(len, cast))])
        }
    return bar_chart("People’s votes", [*map(option_name, order)], series)


def vote_buttons(state: State, ref: str = "") -> Block:
    """Draw a button for each option, or one that opens the form where a vote may name several."""
    value = f"{state.id}|{ref}"
    if state.spec.vote != "single":
        return actions(button("Vote…", "ask_vote", value))
    return actions(
        *(
            button(f"Vote: {option_name(offered)}", f"vote:{state.options.index(offered)}", value)
            for offered in votes.votable(state)[:MAX_BUTTONS]
        )
    )


def floor(state: State) -> Draft:
    """Draw the panel's invitation to reply and vote before the judge rules."""
    is_open = state.floor == "open" and not state.end
    until = f"until {when(state.window[1])}" if state.window else f"for {spoken(state.spec.wait)}"
    if is_open:
        text = f"The floor is open {until}"
        opening = (
            f":ballot_box_with_ballot: *The floor is open* {until}. Reply or vote; then the judge rules."
        )
    else:
        text, opening = "The floor is closed", ":ballot_box_with_ballot: *The floor is closed.*"
    stands = [f"• *{words.option(key)}*: {words.listing(names)}" for key, names in backers(state).items()]
    parts = {
        f"Where the panel {'stands' if is_open else 'stood'}": stands,
        f"What it {'needs' if is_open else 'wanted'} to know": _questions(state),
    }
    blocks = [section(opening)]
    blocks += [section("\n".join([f"*{heading}*", *rows])) for heading, rows in parts.items() if rows]
    if is_open:
        blocks.append(vote_buttons(state))
    return Draft(text, [*blocks, *vote_chart(state), *small_print(people_votes(state))])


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


def _questions(state: State) -> list[str]:
    """Each speaker's latest question, and each question once."""
    latest = {turn.call.speaker.id: turn for turn in state.turns if turn.question}
    askers = {turn.question: turn.call.speaker for turn in latest.values()}
    return [f"• {words.prose(asked, 240)} ({words.name(by.name)})" for asked, by in askers.items()]
