"""What `/debate help` shows."""

from collections.abc import Iterable

from bot.discussion.patterns import PATTERNS
from bot.slack.render import words
from bot.slack.render.blocks import Draft, context, section

_START = """*Start a debate*
`/debate Should we move to Postgres this quarter?`
Bare `/debate` opens a form. In a thread, write `@Moot debate`, or pick *Debate this* on a message."""

_FLAGS = f"""*Flags*
`--options ship,hold` what there is to choose from
`--panelists finance,security` or a one-off: `'legal=cares about GDPR'`
`--judge NAME` who rules
`--rounds 3` from 1 to 10
`--pattern NAME` {", ".join(PATTERNS)}
`--wait 10m` keeps the floor open for replies and votes
`--decider @person` only they decide; the judge advises
`--round-timeout 180s` how long a panelist has"""

_THREAD = f"""*In the thread*
Reply, and the panel answers. Ask one panelist by name: `Skeptic, why?`
Decide it yourself with {words.HOW_TO_DECIDE}."""


def debate_help(personas: Iterable[str]) -> Draft:
    names = ", ".join(words.name(name) for name in sorted(personas))
    blocks = [section(_START), section(_FLAGS), section(_THREAD)]
    return Draft(
        "How to use /debate", [*blocks, context(f"Personas: {names}\nFor the rest, see `/moot help`.")]
    )
