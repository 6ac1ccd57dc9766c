"""The judge's answer. Its verdict's prose is declared on `Verdict`, and asked for in `judgement.toml`."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, create_model

from bot.agents.output import Loose, Many, Output, or_bare
from bot.agents.templates import Templates
from bot.discussion.spec import MAX_OPTION
from bot.discussion.verdicts.brief import CellStatus
from bot.discussion.verdicts.verdict import Verdict
from bot.text.limit import Limit, Sentences

MOST_CHECKED = 40
MOST_CITED = 3
QUESTION_WIDTH = 200

FactId = Annotated[str, BeforeValidator(lambda given: f"F{str(given).strip(' []').lstrip('Ff')}")]

JUDGEMENT = Templates("judgement")
LIMITS = {
    name: mark
    for name in ("reasoning", *JUDGEMENT)
    for mark in Verdict.model_fields[name].metadata
    if isinstance(mark, Limit)
}
"""Like every limit here, they bind only the built-in model, which a grammar holds to the schema."""

_fields: Any = {name: (Verdict.model_fields[name].annotation, Verdict.model_fields[name]) for name in LIMITS}
_Judgement: Any = create_model("Judgement", __base__=Output, **_fields)
_Text = Annotated[str, BeforeValidator(lambda given: "" if given is None else str(given))]
_LOWER = BeforeValidator(lambda given: str(given).lower())
_Facts = Annotated[Many[FactId], Limit(8, items=1)]


class ClaimOutput(Output):
    text: Annotated[str, Sentences(100)]
    facts: _Facts = ()


_Claims = Annotated[Many[Annotated[ClaimOutput, or_bare("text")]], Limit(items=1)]


class CellOutput(Output):
    option: Annotated[Loose, Limit(MAX_OPTION)]
    finding: Annotated[_Text, Sentences(50)] = ""
    facts: _Facts = ()
    status: Annotated[CellStatus, _LOWER] = "unknown"


class RowOutput(Output):
    criterion: Annotated[str, Sentences(40)]
    cells: Annotated[Many[CellOutput], Limit(items=1)]


class UnknownOutput(Output):
    question: Annotated[str, Sentences(QUESTION_WIDTH)]
    matters: Annotated[str, Sentences(QUESTION_WIDTH)] = ""
    who: Annotated[str, Limit(60)] = ""
    decides: bool = False


class JudgeOutput(_Judgement):
    """Every field that a judge may be asked for. `JudgePrompt` says which, and in what order."""

    rests_on: Annotated[tuple[FactId, ...], Limit(8, items=MOST_CITED)] = ()
    overturned_by: Annotated[FactId, Limit(8)] = ""
    decision: str
    contradicts: str = ""
    minority: str = ""
    question_for: Loose = ""
    question: Annotated[str, Sentences(QUESTION_WIDTH)] = ""
    unknowns: Annotated[Many[Annotated[UnknownOutput, or_bare("question")]], Limit(items=1)] = ()
    premises: _Claims = ()
    headline: Annotated[str, Sentences(100)] = ""
    same_plan: Many[Many[str]] = ()
    comparison: Annotated[Many[RowOutput], Limit(items=2)] = ()
    body: str = ""
    risks: _Claims = ()
    arithmetic: Annotated[Many[Loose], Limit(200, items=MOST_CHECKED)] = ()


class Step(Output):
    text: Annotated[str, LIMITS["actions"]]
    owner: Loose = ""


class Name(Output):
    name: Annotated[str, Limit(60)]
    kind: Literal["a person", "something else"] = Field(alias="is")


class StandupOutput(JudgeOutput):
    actions: Annotated[tuple[Annotated[Step, or_bare("text")], ...], LIMITS["actions"]] = ()
    names: Annotated[Many[Name], Limit(items=6)] = ()
