"""What `/moot persona list` shows. A briefing is only ever said to exist."""

from collections.abc import Mapping

from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.persona import Persona
from bot.slack.render import words
from bot.slack.render.blocks import Draft, context, mention, sections

MAX_BLOCKS = 45
_HINT = "Seat them with `/debate … --panelists a,b`. Add one with `/moot persona add legal cares about GDPR`."


def persona_list(personas: Mapping[str, Persona], authors: Mapping[str, str]) -> Draft:
    """`authors` says who added each persona that came from Slack."""
    groups: dict[str, list[str]] = {"Added from Slack": [], "From moot.yml": [], "Built in": []}
    for key, persona in sorted(personas.items()):
        group = "Added from Slack" if key in authors else "Built in" if key in BUILT_IN else "From moot.yml"
        groups[group].append(_entry(persona, authors.get(key)))
    texts = ["\n".join([f"*{title}*", *rows]) for title, rows in groups.items() if rows]
    blocks = [block for text in texts for block in sections(text)]
    return Draft(words.count(len(personas), "persona"), [*blocks[:MAX_BLOCKS], context(_HINT)])


def _entry(persona: Persona, author: str | None) -> str:
    notes = (
        "" if persona.id == persona.name.lower() else f"`{words.name(persona.id)}`",
        f"on {words.inline(persona.model, 60)}" if persona.model else "",
        "has a briefing" if persona.briefing else "",
        f"by {mention(author)}" if author else "",
    )
    gist = persona.lens.partition(". ")[0].rstrip(".")
    about = f" ({', '.join(filter(None, notes))})" if any(notes) else ""
    return f"*{words.badge(persona)}*{about}: {words.inline(gist, 140)}"
