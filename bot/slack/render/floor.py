"""The open floor: the panel's invitation to reply and vote before the judge rules."""

from bot.discussion.state import State
from bot.slack.render import words
from bot.slack.render.blocks import Draft, section, small_print, when
from bot.slack.render.votes import backers, people_votes, vote_buttons
from bot.text.durations import spoken


def floor(state: State) -> Draft:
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
    return Draft(text, [*blocks, *small_print(people_votes(state))])


def _questions(state: State) -> list[str]:
    """Each speaker's latest question, and each question once."""
    latest = {turn.call.speaker.id: turn for turn in state.turns if turn.question}
    askers = {turn.question: turn.call.speaker for turn in latest.values()}
    return [f"• {words.prose(asked, 240)} ({words.name(by.name)})" for asked, by in askers.items()]
