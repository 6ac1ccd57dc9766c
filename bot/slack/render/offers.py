"""Draws what a plain request gets: what Moot would do, the ways on from a miss, help and a summary."""

from collections.abc import Mapping, Sequence

from bot.discussion.state import State
from bot.slack.markup import line
from bot.slack.render import entries, words
from bot.slack.render.blocks import (
    Block,
    Draft,
    actions,
    button,
    context,
    link,
    mention,
    section,
    small_print,
)
from bot.slack.render.notices import note

EXAMPLES = """*Mention me or write to me,* in your own words and language:
• _Help us choose between SQS and Kafka. Ask the platform team first, by Friday._
• _Review this,_ with a file or a link
• _Please note that we went with SQS, because nobody wants to run Kafka._
• _Standup at 9:30 on weekdays for the design team_
• _Why did we choose SQS?_, _What do I owe?_ or _What did I miss?_
• _tl;dr,_ in any thread
Whatever would message others, set a schedule or make a decision, I show you first."""
_WAYS_ON = {
    "debate": "Debate it",
    "record": "Record a decision",
    "standup": "Set up a standup",
    "search": "Search the log",
}


def preview(
    heading: str, rows: Mapping[str, str], problems: Sequence[str], value: str, start: str, form: str = ""
) -> Draft:
    """Draw what Moot would do. `rows` are in markup. With problems, it can be edited and not started."""
    shown = "\n".join([f"*{heading}*", *(f"*{label}:* {text}" for label, text in rows.items() if text)])
    buttons = [] if problems else [button(start, "offer:start", value, "primary")]
    buttons += [button("Edit", f"offer:{form}", value)] if form else []
    warned = note("\n".join(f":warning: {problem}" for problem in problems)).blocks
    hint = "Only you see this, and nothing has happened yet. To change it, you can also tell me how."
    return Draft(
        heading,
        [section(shown), *warned, actions(*buttons, button("Cancel", "offer:cancel", value)), context(hint)],
    )


def ways_on(draft: Draft, ways: Sequence[str], value: str, reopen: State | None = None) -> Draft:
    """Put buttons under a miss. In a debate's thread, `reopen` is the run that could take the message up."""
    buttons = [button("Reopen the debate", "reopen", f"{reopen.id}|")] if reopen else []
    buttons += [button(_WAYS_ON[way], f"offer:{way}", value) for way in ways]
    return Draft(draft.text, [*draft.blocks, *[actions(*buttons)] * bool(buttons)])


def welcome() -> Draft:
    """Draw what a greeting gets."""
    buttons = actions(
        button("Start a debate", "offer_debate", "|"), button("Record a decision", "offer_record", "|")
    )
    more = context("`/moot help` lists the commands and settings, and `/debate help` the flags.")
    return Draft("What I can do", [section(EXAMPLES), buttons, more])


def stoppable(running: Sequence[State], opening: str = "") -> Draft:
    """Ask whether to stop a debate, or which."""
    text = opening + ("Shall I stop this debate?" if len(running) == 1 else "Which debate shall I stop?")
    blocks: list[Block] = [section(text)]
    for state in running:
        blocks += [entries.debate(state), actions(button("Stop", "stop", f"{state.id}|", "danger"))]
    return Draft(text, blocks)


def summary(state: State | None, points: Sequence[tuple[str, str | None]], remark: str) -> Draft:
    """Draw a thread's summary: where its debate stands, then each point with a link to its message."""
    rows = [f"• {words.prose(text, 400)} {link(url, '↗') if url else ''}".rstrip() for text, url in points]
    blocks = [entries.debate(state)] if state else []
    return Draft(
        "A summary of this thread",
        [*blocks, section("\n".join(["*In short*", *rows])), *small_print(line(remark, 300))],
    )


def people(ids: Sequence[str]) -> str:
    """Mention people and groups. In a private message that pings nobody."""
    return words.listing([f"<!subteam^{one}>" if one[0] == "S" else mention(one) for one in ids], 100)
