"""Draws messages that only one person sees: notices, help and the list of personas."""

import re
from collections.abc import Iterable, Mapping, Sequence

from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.patterns import PATTERNS
from bot.discussion.persona import UNPLACED, Persona
from bot.flags import FLAGS
from bot.slack.markup import clip, escape, fallback
from bot.slack.posts import NoteButton
from bot.slack.render import words
from bot.slack.render.blocks import Draft, actions, button, context, link, mention, section, sections

MAX_NOTE = 6000

_ESCAPED_MENTION = re.compile(r"&lt;(@[UW][A-Z0-9_]+|!subteam\^S[A-Z0-9_]+)&gt;")
_BOT_MENTION = re.compile(r"<@(B[A-Z0-9_]+)>")


_START = """*Start a debate*
`/debate Should we move to Postgres this quarter?`
Bare `/debate` opens a form. In a thread, write `@Moot debate`, or pick *Debate this* on a message."""

_THREAD = f"""*In the thread*
Reply, and the panel answers. Ask one panelist by name: `Skeptic, why?`
Decide it yourself with {words.HOW_TO_DECIDE}."""


MAX_BLOCKS = 45
_BRIEFINGS = {None: "has a briefing", UNPLACED: "has a briefing that waits for its author"}
_HINT = "Seat them with `/debate … --panelists a,b`. Add one with `/moot persona add legal cares about GDPR`."


def note(text: str, buttons: Sequence[NoteButton] = ()) -> Draft:
    """Draw plain text, with code in backticks. Its mentions stay live: a private message pings nobody."""
    text = _BOT_MENTION.sub(r"the bot `\1`", clip(text, MAX_NOTE))
    blocks = sections(_ESCAPED_MENTION.sub(r"<\1>", escape(text)))
    if buttons:
        blocks.append(actions(*(button(*one) for one in buttons)))
    shown = fallback(text)
    return Draft(_ESCAPED_MENTION.sub(r"<\1>", shown), blocks)


def brief_is_posted(address: str) -> Draft:
    """Draw a pointer to the brief. In a note, the address could not be clicked."""
    said = "is in this thread already."
    return Draft(f"The brief {said}", [section(f"{link(address, 'The brief')} {said}")])


def debate_help(personas: Iterable[str]) -> Draft:
    """Draw `/debate help`."""
    names = ", ".join(words.name(name) for name in sorted(personas))
    flags = [f"`{f'--{f.name} {f.example}'.strip()}` {f.help}" for f in FLAGS.values() if not f.patterns]
    blocks = [section(_START), *sections("\n".join(["*Flags*", *flags])), section(_THREAD)]
    more = f"Personas: {names}\nPatterns: {', '.join(PATTERNS)}\nFor the rest, see `/moot help`."
    return Draft("How to use /debate", [*blocks, context(more)])


def persona_list(personas: Mapping[str, Persona], authors: Mapping[str, str]) -> Draft:
    """Draw `/moot persona list`, never showing a briefing. `authors` says who added each from Slack."""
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
        _BRIEFINGS.get(persona.briefing_channel, "has a briefing for one channel")
        if persona.briefing
        else "",
        f"by {mention(author)}" if author else "",
    )
    gist = persona.lens.partition(". ")[0].rstrip(".")
    about = f" ({', '.join(filter(None, notes))})" if any(notes) else ""
    return f"*{words.badge(persona)}*{about}: {words.inline(gist, 140)}"
