"""Draws answers from the log, what a direct message is offered, and a record's draft and form."""

from collections.abc import Mapping, Sequence
from typing import Any

from bot.discussion.verdicts.verdict import ThreadDraft
from bot.slack.render import inputs, words
from bot.slack.render.blocks import (
    MAX_TEXT,
    Block,
    Draft,
    actions,
    button,
    context,
    pieces,
    section,
    small_print,
)
from bot.slack.render.inputs import field, modal


def answer(opening: str, passages: Sequence[tuple[str, Sequence[str]]], closing: str) -> Draft:
    """Draw the answer to a question, from mrkdwn. A passage is a claim and its entries, or only a match."""
    blocks = [section(opening)] if opening else []
    for claim, entries in passages:
        cited = [*map(context, pieces("\n".join(entries), MAX_TEXT))]
        blocks += [section(claim), *cited] if claim else [*map(section, entries)]
    return Draft(opening or passages[0][0], [*blocks, *small_print(closing)])


def draft_notice(
    draft: ThreadDraft, passages: Mapping[str, tuple[str, str]], thread_ts: str, *, has_model: bool
) -> Draft:
    """Draw the private draft of a record. Its button carries it to the form."""
    if draft.decision:
        text = "Here is a draft. Nothing is on record until you confirm it."
        rows = [text, words.bold(draft.topic, 200), f"*Decision:* {words.inline(draft.decision, 200)}"]
        for heading, ids in (("Reasons", draft.reasons), ("Disagreed", draft.against)):
            quoted = [
                f"• “{words.inline(passages[one][1], 250)}” — {words.name(passages[one][0])}" for one in ids
            ]
            rows += [f"*{heading}*", *quoted] if quoted else []
        rows += (
            ["*Next steps*", *(f"• {words.inline(step, 150)}" for step in draft.steps)] if draft.steps else []
        )
    else:
        text = (
            "This thread has decided nothing that I can find."
            if has_model
            else "No model answered, so I have no draft."
        )
        rows = [f"{text} If you have a decision, fill it in."]
    value = f"{thread_ts}|{draft.model_dump_json()}"
    label = "Review and record" if draft.decision else "Fill it in"
    return Draft(
        text,
        [section("\n".join(filter(None, rows))), actions(button(label, "review_draft", value, "primary"))],
    )


def record_form(given: Mapping[str, Any], passages: Mapping[str, tuple[str, str]], **about: object) -> Block:
    """Draw the form that records a decision. In a thread, `passages` are what its people said."""
    labels = {one: f"{by}: {' '.join(text.split())}" for one, (by, text) in passages.items()}
    blocks = [
        field("topic", "Question", inputs.text(given.get("topic", ""), "Which queue should we use?")),
        field("decision", "Decision", inputs.text(given.get("decision", ""), "SQS"), optional=False),
        field("why", "Why", inputs.text(given.get("why", ""), lines=True)),
    ]
    if old := given.get("supersedes"):
        blocks.append(field("supersedes", "Replaces", inputs.text(old), hint="A decision’s id."))
    if labels:
        blocks += [
            field("reasons", "Reasons to quote", inputs.choices(labels, given.get("reasons", ()))),
            field("against", "Disagreement to quote", inputs.choices(labels, given.get("against", ()))),
        ]
    blocks.append(
        field(
            "steps",
            "Next steps",
            inputs.text("\n".join(given.get("steps", ())), lines=True),
            hint="One a line.",
        )
    )
    if not about.get("channel"):
        hint = "It is posted there. With none, everyone in the workspace can find it."
        blocks.append(field("channel", "Channel", inputs.channel(), hint=hint))
    return modal("record", "Record a decision", "Record", blocks, **about)
