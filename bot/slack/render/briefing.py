"""Draws what a briefing's author is told of it, and the form that keeps it to a channel."""

from dataclasses import replace

from bot.discussion.persona import UNPLACED, Persona
from bot.slack.render import inputs, words
from bot.slack.render.blocks import Block, Draft, actions, button, section
from bot.slack.render.notices import note

EVERYWHERE, PICK = "briefing_everywhere", "briefing_channel"
_USE = (
    "Where it is used, it is sent to the model and quoted to all who read the debate: a short one whole, "
    "a long one in part. The name and lens are shown everywhere."
)


def briefing_notice(opening: str, persona: Persona, version: str) -> Draft:
    """Say where a briefing is used and who sees it, and offer to change that. `opening` is plain text."""
    name, channel, value = words.name(persona.name), persona.briefing_channel, f"{version}|{persona.id}"
    if channel is None:
        where = f"{name}’s briefing is used in *any channel* where anyone seats it, and outside Slack."
    elif channel == UNPLACED:
        where = (
            f"Where may it be used? I do not know where you gave it, so {name} goes without until you choose."
        )
    else:
        place = "your direct messages with me" if channel.startswith("D") else f"<#{channel}>"
        where = f"{name}’s briefing is used *only in* {place}. Elsewhere it debates without."
    buttons = [button("Use it everywhere", EVERYWHERE, value)] * (channel is not None)
    said = note(opening)
    choices = actions(*buttons, button("Keep it to a channel…", PICK, value))
    return replace(said, blocks=[*said.blocks, section(f"{where} {_USE}"), choices])


def channel_form(persona: Persona, version: str) -> Block:
    """Draw the form that picks a briefing's one channel."""
    label = f"Use {persona.name}’s briefing only in"
    blocks = [inputs.field("channel", label, inputs.channel(), optional=False)]
    return inputs.modal(PICK, "Where it is used", "Save", blocks, name=persona.id, version=version)
