"""The judge's answer. Its prose is declared on `Verdict`, and asked for in `prompts/judgement.toml`."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, create_model

from bot.agents.output import Loose, Many, Output, or_bare
from bot.agents.templates import Templates
from bot.discussion.verdicts.verdict import Verdict
from bot.text.limit import Limit, Sentences

MOST_CITED = 3
QUESTION_WIDTH = 200

FactId = Annotated[str, BeforeValidator(lambda given: f"F{str(given).strip().lstrip('Ff')}")]


def _from_verdict(*names: str) -> Any:
    """Return an output with these fields of `Verdict`."""
    fields: Any = {
        name: (Verdict.model_fields[name].annotation, Verdict.model_fields[name]) for name in names
    }
    return create_model("Written", __base__=Output, **fields)


JUDGEMENT = Templates("judgement")
_Reasoning, _Judgement = _from_verdict("reasoning"), _from_verdict(*JUDGEMENT)


class _Decision(Output):
    rests_on: Annotated[tuple[FactId, ...], Limit(8, items=MOST_CITED)] = ()
    overturned_by: Annotated[FactId, Limit(8)] = ""
    decision: str


class JudgeOutput(_Judgement, _Decision, _Reasoning):  # type: ignore[misc, valid-type]
    """The fields of the last base come first, and these last."""

    contradicts: str = ""
    minority: str = ""
    question_for: Loose = ""
    question: Annotated[str, Sentences(QUESTION_WIDTH)] = ""


LIMITS = {
    name: mark
    for name in ("reasoning", *JUDGEMENT)
    for mark in Verdict.model_fields[name].metadata
    if isinstance(mark, Limit)
}
"""They keep a verdict to a screen, whatever the model writes."""


class Step(Output):
    text: Annotated[str, LIMITS["actions"]]
    owner: Loose = ""


class Name(Output):
    name: Annotated[str, Limit(60)]
    kind: Literal["a person", "something else"] = Field(alias="is")


class StandupOutput(JudgeOutput):
    actions: Annotated[tuple[Annotated[Step, or_bare("text")], ...], LIMITS["actions"]] = ()
    names: Annotated[Many[Name], Limit(items=6)] = ()
