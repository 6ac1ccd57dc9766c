"""Samples of a message that is too long for Slack, in each form that it may be sent in."""

from bot.slack.errors import LINKS_BLOCKED
from bot.slack.render.blocks import Draft, actions, button, sections
from bot.slack.render.parts import Form, in_order, with_continuations, without_cause
from handlers.doctor.samples.scene import Sample, sample


def samples() -> list[Sample]:
    """Return the samples. A part that is plain text has no blocks to check."""
    rows = "\n".join(
        f"• *Person {n}*: see <https://example.com/{n}|the notes>, all is well." for n in range(200)
    )
    long = Draft("Updates", [*sections(rows), actions(button("Show updates", "show_updates", "run|"))])
    parts = [part for form in Form for part in with_continuations(long, form, is_root=True)]
    parts += [*in_order(long), without_cause(parts[0], min(LINKS_BLOCKED))]
    return [sample("part of a long message", part) for part in parts if part.blocks]
