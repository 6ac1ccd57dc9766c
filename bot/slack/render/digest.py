"""Draws a standup's digest: blockers first, then each person's update, then who gave none."""

from collections.abc import Mapping, Sequence

from bot.discussion.asking.collecting import without_answer
from bot.discussion.blockers import updates
from bot.discussion.blockers.updates import OpenBlocker, Update
from bot.discussion.state import State
from bot.slack.markup import clip, escape
from bot.slack.render import inputs, words
from bot.slack.render.blocks import Block, actions, button, context, sections, small_print
from bot.slack.render.details import fits_window, window
from bot.slack.render.inputs import field, modal
from bot.text.durations import DAY

ROOM = 6000
"""Characters for all updates together, though each gets at least 100."""
MAX_UPDATE = 400
WINDOW_ROOM = 60_000


def digest(standup: State) -> list[Block]:
    """Draw the digest of the run that collected the updates."""
    given, blockers = updates.updates(standup), updates.blockers(standup)
    room = min(max(ROOM // max(len(given), 1), 100), MAX_UPDATE)
    labels, legend = _labels(standup, given, is_crowded=room < MAX_UPDATE)
    said = [f"• *{words.name(u.person.name)}*{' (late)' * u.late}: {_said(u, labels, room)}" for u in given]
    said = [*legend, *said]
    stuck = [
        f"• *{words.name(b.blocker.owner.name)}*: {words.inline(b.text, 200)} ({blocker_age(standup, b)})"
        for b in blockers
    ]
    blocks = []
    for heading, rows in (("Blockers", stuck), ("Updates", said)):
        blocks += sections("\n".join([f"*{heading}*", *rows])) if rows else []
    groups = without_answer(standup, "Absent")
    names = (
        f"*{h}:* {words.listing([words.name(p.name) for p in ps], 25)}" for h, ps in groups.items() if ps
    )
    has_failed = any(reading.failed for reading in standup.update_readings.values())
    blocks += small_print(words.dotted(*names), "No model answered, so blockers may be missing." * has_failed)
    is_cut = any(_said(u, labels, room) != _said(u, labels, WINDOW_ROOM) for u in given)
    buttons = [button("Show updates", "show_updates", f"{standup.id}|")] * is_cut
    buttons += [button("Clear a blocker", "blockers", f"{standup.id}|")] * bool(blockers)
    buttons += [button("Nudge…", "ask_nudge", f"{standup.id}|")] * bool(blockers)
    return [*blocks, actions(*buttons)] if buttons else blocks


def _labels(standup: State, given: Sequence[Update], *, is_crowded: bool) -> tuple[dict[str, str], list[str]]:
    """Return what stands before a form's answer, by its question. In a crowd that is a number, with a key."""
    prompts = standup.spec.standup.prompts if standup.spec.standup else ()
    if not (is_crowded and any(prompt for one in given for prompt, _ in one.parts)):
        return {prompt: f"_{words.inline(prompt, 60)}_" for prompt in prompts}, []
    numbers = {prompt: f"({number})" for number, prompt in enumerate(prompts, 1)}
    return numbers, [" ".join(f"{numbers[prompt]} _{words.inline(prompt, 60)}_" for prompt in numbers)]


def _said(update: Update, labels: Mapping[str, str], room: int) -> str:
    """Fit an update into a line. A form's answers share the room, so that the last is not lost."""
    answers = [(labels[prompt], _one_line(text)) for prompt, text in update.parts if prompt]
    if typed := _one_line("\n".join(text for prompt, text in update.parts if not prompt)):
        answers.append(("", typed))
    widths: dict[int, int] = {}
    for index in sorted(range(len(answers)), key=lambda index: len(answers[index][1])):
        share = (room - sum(widths.values())) // (len(answers) - len(widths))
        widths[index] = min(max(share, 20), len(escape(answers[index][1])))
    shown = (f"{label} {words.inline(text, widths[n])}".lstrip() for n, (label, text) in enumerate(answers))
    return " / ".join(shown)


def blocker_age(standup: State, one: OpenBlocker) -> str:
    """Say how old a blocker is at this standup."""
    if one.blocker.id not in standup.carried and one.blocker.since >= standup.created_at:
        return "new"
    gathering = standup.gathering
    own = gathering.invitee(one.blocker.owner.id) if gathering else None
    days = round((((own and own.ask_at) or standup.created_at) - one.blocker.since) / DAY)
    return words.count(days, "day") if days > 0 else "since earlier today"


def all_updates(standup: State) -> Block:
    """Draw the window that has the blockers and updates uncut, as far as a window can."""
    room = WINDOW_ROOM
    # A character may take several bytes, or grow when it is escaped.
    while not fits_window(blocks := _in_full(standup, room)) and room:
        room = room * 3 // 4
    return window("Updates", blocks or [context("There are no updates.")])


def _in_full(standup: State, room: int) -> list[Block]:
    """The blockers share `room` characters, and so do the updates."""
    given, blockers = updates.updates(standup), updates.blockers(standup)[:100]
    width = min(room // max(len(blockers), 1), 400)
    rows = [
        f":construction: *{words.name(one.blocker.owner.name)}*: {words.inline(one.text, width)}"
        for one in blockers
    ]
    rows += [
        f"*{words.name(u.person.name)}*\n{escape(clip(u.with_questions, room // len(given)))}\n"
        for u in given
    ]
    return sections("\n".join(rows))


def clear_form(standup: State, blockers: Sequence[OpenBlocker]) -> Block:
    """Draw the form in which people say which blockers are gone."""
    labels = {one.blocker.id: f"{one.blocker.owner.name}: {one.text}" for one in blockers}
    menu = inputs.choices(labels, [*labels] if len(labels) == 1 else [])
    blocks = [field("blockers", "No longer in the way", menu, optional=False)]
    return modal("blockers", "Clear a blocker", "Clear", blocks, run=standup.id)


def _one_line(text: str) -> str:
    return " / ".join(filter(None, (line.strip(" •") for line in text[:2000].splitlines())))
