"""Draws what a standup adds to a debate's messages."""

from bot.discussion.asking.collecting import attendance
from bot.discussion.blockers.updates import blockers, updates
from bot.discussion.spec import Recap, Standup
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.slack.render import words
from bot.slack.render.blocks import Block, Draft, context, link, section, small_print
from bot.slack.render.digest import digest

MOST_STEPS = 8


def title(standup: Standup) -> str:
    return f"Standup: {words.inline(standup.name, 60)}"


def agenda(run: State, standup: Standup) -> list[Block]:
    """Draw the top of the card: the prompts or, where they were asked in private, the digest."""
    question = "" if standup.digest_only else f"\n{words.inline(run.spec.topic, 2000)}"
    blocks = [section(f":sunrise: *{title(standup)}*{question}")]
    if run.collects_in_private:
        blocks += digest(run)
    elif standup.collect and standup.prompts:
        asked = (f"{number}. {words.inline(prompt, 200)}" for number, prompt in enumerate(standup.prompts, 1))
        blocks.append(section("\n".join(asked)))
    return blocks + (_recap(standup.last) if standup.last else [])


def collecting(run: State) -> str:
    present = attendance(run)
    missing = [words.name(person.name) for person in present.absent]
    count = f"Waiting for {words.listing(missing)}." if missing else f"{len(present.answered)} so far."
    if run.participants and present.answered and not missing:
        return ":writing_hand: Everyone has answered. It closes after a quiet minute."
    return f":writing_hand: Reply in the thread with your update{words.until(run)}. {count}"


def collected(run: State) -> list[Block]:
    """Say how a standup with no debate ended."""
    hint = "To decide something, write `@Moot debate QUESTION`"
    if run.collects_in_private:
        return [context(f"{hint} in the thread.")]
    given = words.count(len(attendance(run).answered), "update")
    return [section(f":white_check_mark: {given} in the thread. {hint}.")]


def no_replies(run: State, standup: Standup) -> Draft:
    """Draw the card of a standup that nobody answered in time. Updates that the thread lacks are on it."""
    late = [words.name(update.person.name) for update in updates(run)]
    text = f"{title(standup)}. Nobody replied" + (
        f" in time; {words.listing(late)} did later." if late else "."
    )
    has_more = blockers(run) or any(reply.message.private for reply in run.replies.values())
    return Draft(text, [context(text), *(digest(run) if has_more else ())])


def digest_alone(run: State, thread: Thread) -> Draft | None:
    """Draw the updates of a standup that has no verdict to carry them. A verdict takes its place."""
    if not run.spec.standup or any(later.verdicts for later in thread.runs if later.card == run.card):
        return None
    blocks = digest(thread.first_on_card(run))
    return Draft(f"{title(run.spec.standup)}. Everyone’s updates", blocks) if blocks else None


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
