"""Draws a check with people in the thread: its button, who consents, and what they wrote."""

from bot.discussion.asking import consent
from bot.discussion.asking.collecting import in_order
from bot.discussion.asking.collection import CONSENT, OBJECTION, Collection
from bot.discussion.spec import ANONYMOUS, MIN_ANONYMOUS
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.discussion.verdicts.verdict import Verdict
from bot.slack.render import words
from bot.slack.render.blocks import (
    Block,
    Draft,
    actions,
    button,
    confirmation,
    section,
    sections,
    small_print,
    when,
)

MAX_ANSWER = 2500
"""Characters of any answer in the thread. *Show facts* has the rest of a longer one."""
_VERBS: dict[tuple[str, ...], str] = {(CONSENT,): " can live with it", (OBJECTION,): " objects"}


def consent_view(state: State, verdict: Verdict, ref: str, thread: Thread) -> list[Block]:
    """Draw what a verdict shows of its debate's check, and the button that starts one."""
    first, last = thread.first_on_card(state), consent.latest(state, thread)
    blocks = _outcome(first, *last, verdict) if last else []
    if not consent.may_check(state, thread):
        return blocks
    whom = words.count(len(first.participants), "direct message")
    sure = confirmation(
        "Check with people?", f"This sends {whom}: can you live with the proposal?", "Ask them"
    )
    return [*blocks, actions(button("Check with people", "check_consent", f"{state.id}|{ref}", confirm=sure))]


def _outcome(first: State, state: State, check: Collection, verdict: Verdict) -> list[Block]:
    asked, sides = consent.proposal(state, check), consent.sides(state, check)
    is_same, count = consent.is_about(state, check, verdict), len(check.opened.invitees)
    if check.is_open and is_same:
        so_far = f"{len(check.answered)} of {count} have answered."
        return [section(f":envelope: Checking with people in private until {when(check.until)}. {so_far}")]
    if sides is None and is_same and not consent.has_enough(state, check):
        few = f"fewer than {MIN_ANONYMOUS} answers, too few to stay anonymous, so none is shown"
        return small_print(f"The check with people has {few if state.spec.anonymous else 'no answers'}.")
    if not (sides and asked):
        return []
    groups = {"Can live with it": sides.consent, "Object": sides.objection, "Did not say": sides.silent}

    def named(users: list[str]) -> str:
        if state.spec.anonymous:
            return f"{len(users)} of {count}"
        return words.listing([words.name(first.people[user].name) for user in users], 25)

    rows = [f"*{heading}:* {named(users)}" for heading, users in groups.items() if users]
    if is_same:
        return [*sections("\n".join(rows)), *small_print("Silence is not consent." * bool(sides.silent))]
    earlier = f"Nobody has been asked about this. Of the earlier proposal, *{words.option(asked.decision)}*:"
    return small_print(earlier, words.dotted(*rows))


def consent_answers(state: State, check: Collection) -> Draft | None:
    """Draw what people wrote, once their answers are out."""
    rows = []
    for person, answer in in_order(state, check) if consent.sides(state, check) else ():
        name = words.name((ANONYMOUS if state.spec.anonymous else person).name)
        if said := words.inline(" / ".join(part.text for part in answer.parts), MAX_ANSWER):
            rows.append(f"• *{name}*{_VERBS.get(answer.choices, '')}: {said}")
    heading = "What people said of the proposal"
    return Draft(heading, sections("\n".join([f"*{heading}*", *rows]))) if rows else None
