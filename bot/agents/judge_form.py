"""Says which fields the judge is asked for, in what order and in what words."""

from collections.abc import Container, Sequence

from bot.agents import judge_plan
from bot.agents.answer import listed
from bot.agents.judge_output import JUDGEMENT, JudgeOutput, StandupOutput
from bot.agents.judge_plan import PLAN
from bot.agents.judge_question import NOBODY, OpenQuestions
from bot.agents.output import Form, Offers
from bot.agents.people_verdict import PeopleVerdict
from bot.agents.reading import answer_of
from bot.agents.room import SMALL, Room
from bot.agents.standup_verdict import StandupVerdict
from bot.agents.templates import Templates
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.facts.sheet import Fact, under_review
from bot.discussion.run import Call
from bot.discussion.spec import CONDITIONAL, NO_CONSENSUS, USUAL_OPTIONS
from bot.discussion.state import State
from bot.models.schemas import Schema, object_of

_MOST_LISTED = 250
"""Ids in a schema. Some servers refuse a longer list, so past it any text is taken and checked later."""
_NONE = "none"


def asks_brief(state: State) -> bool:
    """Tell whether the run's judge is to write a brief. One that ran out of time is asked again without."""
    return state.spec.kind in ("debate", "loop_question") and not state.judge_was_slow


class JudgeForm:
    """The form of one judge's answer. Evidence comes before the decision, and the rest of the work after."""

    def __init__(
        self,
        state: State,
        call: Call,
        history: Sequence[State],
        facts: Sequence[Fact],
        room: Room,
        settled: str | None,
    ) -> None:
        self._state, self._room, self._has_facts, self.settled = state, room, bool(facts), settled
        self._follows = any(run.verdicts for run in history)
        self._is_review = state.spec.pattern == "review" or under_review(state, history)
        self.standup = StandupVerdict(state, history) if state.spec.standup else None
        self.people, self.questions = PeopleVerdict(state, facts), OpenQuestions(state, history)
        self.output = StandupOutput if self.standup else JudgeOutput
        self.precedents = {fact.id: fact.precedent for fact in facts if fact.precedent}
        self.asks_brief = asks_brief(state)
        self._has_room = room.whole_brief and not self.standup
        self.may_plan = self._has_room and state.spec.kind == "debate" and not (state.spec.options or settled)
        # People's votes, and what only this judge was told to weigh, are not in the reading and have no id.
        knows_more = state.votes or call.speaker.briefing or call.speaker.lens != BUILT_IN["judge"].lens
        self.first_answer = None if knows_more or settled else answer_of(state.reading or "", state.options)
        options = [one for one in state.decisions if one not in state.same_as]
        self.possible = [settled] if settled else [*options, *[PLAN] * self.may_plan]
        self.decisions = self.possible
        """Narrowed to `first_answer` once the judge has left that with no fact to show."""

    @property
    def is_full(self) -> bool:
        """The judge writes a whole brief."""
        return self._has_room and self.asks_brief

    @property
    def tokens(self) -> int:
        return (self._room if self.is_full else SMALL).verdict_tokens

    def may_decide(self, output: JudgeOutput, shown: Container[str]) -> bool:
        """Only a cited fact overturns the first reading. Opinion may add conditions, or leave it open."""
        refines = output.decision == PLAN and self.first_answer not in USUAL_OPTIONS
        is_kept = refines or output.decision in (self.first_answer, CONDITIONAL, NO_CONSENSUS)
        return is_kept or output.overturned_by in shown

    def lines(self) -> list[str]:
        """Return the end of the prompt."""
        verdict, brief = Templates("verdict"), Templates("brief")
        return [
            verdict("follow_up") if self._follows else "",
            brief("task") if self.is_full else "",
            brief("review") if self.is_full and self._is_review else "",
            brief("settled", decision=self.settled) if self.settled else "",
            verdict("form"),
            *self._fields().values(),
        ]

    def schema(self, shown: Sequence[str]) -> Schema:
        """Return the answer's schema. `shown` has the ids of the facts in the prompt."""
        ids = shown if len(shown) <= _MOST_LISTED else True
        offers: Offers = {
            "rests_on": ids,
            "overturned_by": ids is True or [_NONE, *shown],
            "decision": self.decisions,
            "contradicts": [_NONE, *self.precedents],
            "minority": [*self.people.reasons],
            "question_for": [NOBODY, *self.questions.answered],
            "owner": [*self.standup.owners, NOBODY] if self.standup else False,
            "facts": self._has_room or ids,
            "option": self._has_room or [Templates("brief")("small_column")],
        }
        every = Form("verdict", self.output, offers).schema["properties"]
        return object_of({name: every[name] for name in self._fields() if name in every})

    def _fields(self) -> dict[str, str]:
        """Return each field's line of the prompt, by name."""
        state, is_full, has_room = self._state, self.is_full, self._has_room
        asks_people = bool(self.questions.answered) and not has_room
        wanted = {
            "comparison": is_full,
            "unknowns": has_room,
            "reasoning": True,
            "rests_on": self._has_facts,
            "overturned_by": bool(self.first_answer),
            "decision": True,
            "headline": has_room,
            "body": is_full,
            "same_plan": self.may_plan and bool(judge_plan.labels(state)),
            **dict.fromkeys(JUDGEMENT, True),
            "caveats": not is_full,
            "conditions": CONDITIONAL in state.options,
            "risks": is_full,
            "arithmetic": is_full and self._has_facts,
            "contradicts": bool(self.precedents),
            "names": bool(self.standup),
            "minority": bool(self.people.reasons),
            "question_for": asks_people,
            "question": asks_people,
            "premises": has_room or (self._has_facts and not self.standup),
        }
        fields = {name: self._line(name) for name, is_wanted in wanted.items() if is_wanted}
        if self.asks_brief and self._has_facts and not has_room:
            # A small model decides no better for a table, so that comes last. Given a column for each
            # option, it makes up findings for those that no fact speaks of.
            fields["comparison"] = Templates("brief")("small_comparison")
        return fields

    def _line(self, name: str) -> str:
        verdict = Templates("verdict")
        files = [*[Templates("brief")] * self.is_full, JUDGEMENT, verdict]
        line = next(file for file in files if name in file)(
            name,
            decisions=listed(self.decisions),
            answer=listed([self.first_answer or ""]),
            earlier=listed([*self.precedents, _NONE]),
            reasons=listed([*self.people.reasons]),
            people=listed(self.questions.answered),
            owners=listed([*(self.standup.owners if self.standup else ()), NOBODY]),
            labels=listed(judge_plan.labels(self._state)),
            nobody=NOBODY,
            plan=PLAN,
        )
        more = {
            "unknowns": [self.questions.line()],
            "decision": [
                verdict("undecided", open=CONDITIONAL if CONDITIONAL in self.decisions else NO_CONSENSUS)
                if self._has_room and self.decisions[1:]
                else "",
                verdict("plan", plan=PLAN) if PLAN in self.decisions else "",
            ],
            "premises": [verdict("more_premises") if self.is_full else ""],
        }
        return " ".join(filter(None, [line, *more.get(name, ())]))
