"""Cuts the body of a verdict down to a screen, however wordy its author was."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.discussion.facts.sheet import OUTDATED, Fact, cited
from bot.discussion.premises.doubts import MOST_PREMISES
from bot.discussion.spec import NO_CONSENSUS
from bot.discussion.verdicts.state import ActionItem, Ruling
from bot.discussion.verdicts.verdict import Verdict
from bot.slack.markup import mrkdwn
from bot.slack.render.blocks import Block, mention, section, sections
from bot.slack.render.details import quotation
from bot.slack.render.words import day, prose

ROOM = 1500
"""Characters for all of a verdict's prose together, the facts that it quotes aside."""
EXTRA_ROOM = 500
"""Where the rest is in a brief, lists are shortened first, and what is left has this much more."""
PARAGRAPH = 3
"""A paragraph may be this many times as long as a list's item."""
LONGEST_ITEM = 240
MAX_STEPS = 12


@dataclass(frozen=True)
class VerdictBody:
    """A verdict's prose as blocks, and whether any of it was cut."""

    lead: str
    """What follows the decision at once: the recommendation, or a person's rationale."""
    blocks: list[Block]
    shortened: bool


def verdict_body(ruling: Ruling, facts: Sequence[Fact] | None, outdated: Collection[str] = ()) -> VerdictBody:
    """Draw a verdict's prose and lists within `ROOM` characters. `outdated` is from `outdated_sums`."""
    verdict = ruling.verdict
    paragraphs = [verdict.recommendation, verdict.reasoning, verdict.would_change]
    settling = "What would settle it" if verdict.decision == NO_CONSENSUS else "Conditions"
    lists = {
        settling: _first(verdict.conditions, 5),
        "Caveats": _first(verdict.caveats, 3),
        "Holds as long as": _first(tuple(premise.text for premise in verdict.premises), MOST_PREMISES),
        "Dissent": _first(verdict.dissent, 3),
        "Next steps": _steps(ruling),
    }
    if verdict.brief:
        _leave_to_the_brief(lists, ROOM - sum(map(len, paragraphs)), settling)
    items = [item.text for shown, _ in lists.values() for item in shown]
    limit = _item_limit(paragraphs, items, ROOM + EXTRA_ROOM * bool(verdict.brief))
    lead, reasoning, would_change = (prose(text, limit * PARAGRAPH) for text in paragraphs)
    shortened = any(len(text) > limit * PARAGRAPH for text in paragraphs)
    if verdict.source != "judge" and not (lead or verdict.summary or items or verdict.rests_on):
        # A person's own words keep their lines, and have the room to themselves.
        return VerdictBody(mrkdwn(verdict.reasoning, ROOM), [], len(verdict.reasoning) > ROOM)
    grounds = (
        reasoning and f"*Why*\n{reasoning}",
        "" if facts is None else _rests_on(verdict, facts, outdated),
        would_change and f"*What would change it:* {would_change}",
    )
    blocks = [block for text in grounds if text for block in sections(text)]
    for heading, (shown, hidden) in lists.items():
        rows = [_row(item, limit) for item in shown]
        if rows:
            blocks.append(
                section("\n".join([f"*{heading}*", *rows]) + (f"\n+{hidden} more" if hidden else ""))
            )
        shortened |= bool(hidden) or any(len(item.text) > limit for item in shown)
    return VerdictBody(lead, blocks, shortened)


def _leave_to_the_brief(lists: dict[str, tuple[list[ActionItem], int]], room: int, settling: str) -> None:
    """A few whole items read better than many cut ones. Each list keeps its first, and every owned step."""
    while sum(len(item.text) for shown, _ in lists.values() for item in shown) > room:
        spare = [name for name, (shown, _) in lists.items() if shown[1:] and not shown[-1].owner]
        if not (spare := [name for name in spare if name != settling]):
            return
        name = max(spare, key=lambda name: len(lists[name][0]))
        lists[name] = lists[name][0][:-1], lists[name][1] + 1


def _rests_on(verdict: Verdict, facts: Sequence[Fact], outdated: Collection[str]) -> str:
    found = cited(facts, verdict.rests_on)
    rows = [f"• {quotation(fact)}" for fact in found]
    changed = [one for one in verdict.rests_on if one in outdated]
    if changed:
        rows.append(f"• _{OUTDATED}_")
    if len(found) + len(changed) < len(verdict.rests_on):
        rows.append("• _Words that have since been deleted._")
    if rows:
        return "\n".join(["*Rests on*", *rows])
    return "_This is the panel’s opinion, and cites no fact._" if verdict.source == "judge" else ""


def _row(item: ActionItem, limit: int) -> str:
    owner = f" — {mention(item.owner)}" if item.owner else ""
    state = " (done)" if item.done else f" (due {day(item.due)})" if item.due else ""
    return f"• {prose(item.text, limit)}{owner}{state}"


def _first(texts: tuple[str, ...], most: int) -> tuple[list[ActionItem], int]:
    """The items to show, and how many are left out."""
    return [ActionItem(text) for text in texts[:most]], len(texts[most:])


def _steps(ruling: Ruling) -> tuple[list[ActionItem], int]:
    """A step that someone owns is shown wherever it comes in the list."""
    steps = [step for step in ruling.steps if step.text]
    shown = [step for index, step in enumerate(steps) if index < 4 or step.owner][:MAX_STEPS]
    return shown, len(steps) - len(shown)


def _item_limit(paragraphs: list[str], items: list[str], room: int) -> int:
    """The longest that an item may be, so that short texts stay whole and long ones share the rest."""

    def total(limit: int) -> int:
        return sum(min(len(p), limit * PARAGRAPH) for p in paragraphs) + sum(
            min(len(i), limit) for i in items
        )

    return next(limit for limit in range(LONGEST_ITEM, 0, -10) if total(limit) <= room)
