"""A panelist's turn, under its own name and icon."""

from bot.discussion.state import State, Turn
from bot.slack.markup import fallback, mrkdwn
from bot.slack.render import words
from bot.slack.render.blocks import Draft, context, section, small_print


def turn(state: State, ref: str) -> Draft | None:
    said = next((turn for turn in state.turns if str(turn.seq) == ref), None)
    if said is None:
        return None
    text, footer = mrkdwn(said.text), _footer(said)
    # Slack folds a section of more than a few lines behind "See more" unless told not to.
    body = [section(text) | {"expand": True}] if text else []
    blocks = [*small_print(_answering(state, said)), *body, context(footer)]
    return Draft(fallback(said.text) if text else footer, blocks, words.identity(said.call.speaker))


def _answering(state: State, said: Turn) -> str:
    authors = (state.replies[key].message.author for key in said.call.answers if key in state.replies)
    names = list({author.id: words.name(author.name) for author in authors}.values())
    return f"Answering {words.listing(names, 3)}" if names else ""


def _footer(said: Turn) -> str:
    stage = f"Round {max(said.call.round, 1)}"
    if said.ballot is None:
        return stage
    moved = f" (was {words.option(said.before)})" if said.before and said.before != said.ballot else ""
    return words.dotted(stage, f"Backs *{words.option(said.ballot)}*{moved}")
