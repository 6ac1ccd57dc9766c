"""Draws what a standup adds to a debate's messages."""

from collections.abc import Sequence

from bot.discussion.kinds import standup as digest
from bot.discussion.spec import Recap, Standup
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.slack.render import words
from bot.slack.render.blocks import Block, Draft, context, link, section, sections, small_print, when

ROOM = 6000
"""Characters for all updates together."""
MOST_PEOPLE = 50
MOST_STEPS = 8


def title(standup: Standup) -> str:
    return f"Standup: {words.inline(standup.name, 60)}"


def agenda(run: State, standup: Standup) -> list[Block]:
    """Draw the top of the card."""
    question = "" if standup.digest_only else f"\n{words.inline(run.spec.topic, 2000)}"
    blocks = [section(f":sunrise: *{title(standup)}*{question}")]
    if standup.collect and standup.prompts:
        asked = (f"{number}. {words.inline(prompt, 200)}" for number, prompt in enumerate(standup.prompts, 1))
        blocks.append(section("\n".join(asked)))
    return blocks + (_recap(standup.last) if standup.last else [])


def collecting(run: State) -> str:
    until = words.until(run)
    missing = [words.name(person.name) for person in digest.absent(run)]
    count = (
        f"{len(digest.answered(run))} so far." if not missing else f"Waiting for {words.listing(missing)}."
    )
    if run.participants and digest.answered(run) and not missing:
        return ":writing_hand: Everyone has answered. It closes after a quiet minute."
    return f":writing_hand: Reply in the thread with your update{until}. {count}"


def collected(run: State) -> str:
    """Say how a standup with no debate ended."""
    given = words.count(len(digest.answered(run)), "update")
    return f":white_check_mark: {given} in the thread. To decide something, write `@Moot debate QUESTION`."


def no_replies(run: State, standup: Standup) -> Draft:
    late = [words.name(update.person.name) for update in digest.updates(run)]
    text = f"{title(standup)}. Nobody replied" + (
        f" in time; {words.listing(late)} did later." if late else "."
    )
    return Draft(text, [context(text)])


def digest_alone(run: State, thread: Thread) -> Draft | None:
    """Draw the updates of a standup that has no verdict to carry them. A verdict takes its place."""
    if not run.spec.standup or any(later.verdicts for later in thread.runs if later.card == run.card):
        return None
    blocks = updates(run, thread, ())
    return Draft(f"{title(run.spec.standup)}. Everyone’s updates", blocks) if blocks else None


def updates(run: State, thread: Thread, flagged: Sequence[str]) -> list[Block]:
    """Draw people's blockers, updates and absences. `flagged` are the blockers that the judge quoted."""
    standup = next((first for first in thread.runs if first.id == run.card), run)
    given = digest.updates(standup, flagged)
    room = min(max(ROOM // max(len(given), 1), 100), 400)
    said = [
        f"• *{words.name(u.person.name)}*{' (late)' * u.late}: {words.inline(_one_line(u.text), room)}"
        for u in given[:MOST_PEOPLE]
    ]
    said += [f"+{len(given) - MOST_PEOPLE} more in the thread"] * (len(given) > MOST_PEOPLE)
    blockers = [f"• *{words.name(u.person.name)}*: {words.inline(b, 200)}" for u in given for b in u.blockers]
    blockers[20:] = [f"+{len(blockers) - 20} more"] * (len(blockers) > 20)
    blocks = []
    for heading, rows in {"Blockers": blockers, "Updates": said}.items():
        blocks += sections("\n".join([f"*{heading}*", *rows])) if rows else []
    groups = {"Absent": digest.absent(standup), "Away": digest.away(standup)}
    names = (
        f"*{h}:* {words.listing([words.name(p.name) for p in ps], 25)}" for h, ps in groups.items() if ps
    )
    return blocks + small_print(words.dotted(*names))


def nudge(run: State, user: str) -> Draft | None:
    """Remind a participant whose update is still missing."""
    standup = run.spec.standup
    if standup is None:
        return None
    if not (run.collecting and run.window and any(p.id == user for p in digest.absent(run))):
        outcome = "has your update" if user in digest.answered(run) else "no longer waits for your update"
        return words.settled(run, f"The standup {words.inline(standup.name, 60)} {outcome}.")
    text = (
        f"The standup *{words.inline(standup.name, 60)}* waits for your update until {when(run.window[1])}."
    )
    off = "Not working today? `/moot away` stops these reminders."
    return Draft(
        f"{title(standup)} waits for your update", [section(f"{text} {words.thread_link(run)}"), context(off)]
    )


def _recap(last: Recap) -> list[Block]:
    by = f"decided by {words.name(last.by)}" if last.by else "recommended"
    why = f" — {words.prose(last.why, 200)}" if last.why else ""
    rows = [f"{link(last.link, 'Last time')}: *{words.option(last.decision)}* ({by}){why}"]
    rows += [
        f"• {words.prose(text, 160)}" + (f" — {words.name(owner)}" if owner else "")
        for text, owner in last.steps[:MOST_STEPS]
    ]
    rows += [f"+{len(last.steps) - MOST_STEPS} more"] * (len(last.steps) > MOST_STEPS)
    return small_print(rows[0], "Open next steps:" * bool(last.steps), *rows[1:])


def _one_line(text: str) -> str:
    return " / ".join(filter(None, (line.strip(" •") for line in text[:2000].splitlines())))
