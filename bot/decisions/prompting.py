"""Asks a model which entries of the log answer a question, and what a thread decided."""

from collections.abc import Mapping, Sequence
from typing import Any

from bot.agents.answer import Schema, json_object, list_of, one_of, record, text_of
from bot.agents.prompt_parts import Priority, PromptPart, compose
from bot.agents.templates import Templates
from bot.discussion.persona import Persona
from bot.discussion.verdicts.verdict import ThreadDraft
from bot.models.call import Meter, ModelError, Prompt
from bot.models.client import Models
from bot.text.masking import mask
from bot.text.sentences import clip, is_question, one_line

ATTEMPTS = 2
MOST_CITED = 3
_PROMPT = 40_000


async def pick_entries(
    models: Models, judge: Persona, question: str, entries: Sequence[str], meter: Meter
) -> list[int]:
    """Return the positions of the entries that answer the question, the best first."""
    ids = [f"E{number}" for number in range(1, len(entries) + 1)]
    parts = [
        PromptPart("precedent", text, Priority.REPLY, {"id": one})
        for one, text in zip(ids, entries, strict=True)
    ]
    parts.append(PromptPart("topic", question, Priority.VITAL, {"kind": "question"}))
    fields = {
        "about": text_of(80),
        "best": one_of(["none", *ids]),
        "also": list_of(one_of(ids), 2 * MOST_CITED),
    }
    found = await _ask(models, judge, "ask", parts, fields, meter)
    also = found["also"] if isinstance(found.get("also"), list) and found.get("best") in ids else []
    return [*dict.fromkeys(ids.index(one) for one in (found.get("best"), *also) if one in ids)]


async def draft_decision(
    models: Models, judge: Persona, passages: Mapping[str, tuple[str, str]], meter: Meter, asked: str = ""
) -> ThreadDraft:
    """Draft a record from passages, given by id with their authors. It may have no decision.

    `asked` is what came with the request for the draft, which may say what was decided.
    """
    ids = {f"P{number}": one for number, one in enumerate(passages, 1)}
    parts = [
        PromptPart("reply", passages[ids[n]][1], Priority.REPLY, {"id": n, "by": passages[ids[n]][0]})
        for n in ids
    ]
    parts += [PromptPart("reply", asked, Priority.REPLY, {"kind": "request to record"})] * bool(asked)
    pointers = list_of(one_of([*ids] or ["none"]), MOST_CITED)
    fields = {"question": text_of(200), "outcome": one_of(["decided", "open"]), "decision": text_of(150)}
    fields |= {"reasons": pointers, "against": pointers, "steps": list_of(text_of(120), MOST_CITED)}
    found = await _ask(models, judge, "draft", parts, fields, meter)

    def text(given: object, width: int) -> str:
        return clip(one_line(mask(given)), width) if isinstance(given, str) else ""

    def items(name: str) -> list[str]:
        given = found[name] if isinstance(found.get(name), list) else []
        return [*dict.fromkeys(one for one in given if isinstance(one, str) and one.strip())]

    pointed = [ids[one] for one in items("reasons") if one in ids]
    reasons = tuple(one for one in pointed if not is_question(passages[one][1]))[:MOST_CITED]
    names = {*ids, *(author for author, _ in passages.values())}
    return ThreadDraft(
        topic=text(found.get("question"), 200),
        decision=text(found.get("decision"), 150) if found.get("outcome") == "decided" else "",
        reasons=reasons,
        against=tuple(ids[one] for one in items("against") if one in ids and ids[one] not in reasons)[
            :MOST_CITED
        ],
        steps=tuple(text(step, 120) for step in items("steps") if step not in names)[:MOST_CITED],
    )


async def _ask(
    models: Models,
    judge: Persona,
    task: str,
    parts: Sequence[PromptPart],
    fields: dict[str, Schema],
    meter: Meter,
) -> dict[str, Any]:
    template = Templates("decisions")

    def build(budget: int) -> Prompt:
        user = compose([*parts, template(task)], min(budget, _PROMPT) - len(template("system")))
        return Prompt(template("system"), user, 500, record(fields), task)

    for _ in range(ATTEMPTS):
        answer = await models.complete(build, meter, provider=judge.provider, model=judge.model)
        if found := json_object(answer.text):
            return found
    raise ModelError(
        f"{models.name(judge.provider, judge.model)} did not answer in the form that was asked for."
    )
