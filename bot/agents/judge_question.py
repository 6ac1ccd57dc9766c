"""Picks the verdict's one question out of what the judge does not know, and finds whom it is for."""

from collections.abc import Sequence

from bot.agents.answer import listed
from bot.agents.judge_output import QUESTION_WIDTH, JudgeOutput, UnknownOutput
from bot.agents.judge_text import JudgeText
from bot.agents.prompt_parts import label
from bot.agents.templates import Templates
from bot.discussion.asking.collecting import attendance
from bot.discussion.state import State
from bot.discussion.verdicts.brief import Unknown
from bot.discussion.verdicts.results import match_option
from bot.discussion.verdicts.verdict import Verdict

NOBODY, STARTER = "nobody", "whoever asked"


class OpenQuestions:
    """Who could be asked. In an anonymous debate nobody is, since an answer could tell who said what."""

    def __init__(self, state: State, history: Sequence[State]) -> None:
        may_ask = state.place and state.spec.kind == "debate" and not state.spec.anonymous
        known = {user: one for run in (*history, state) for user, one in run.people.items() if may_ask}
        people = [one for one in known.values() if one.id[0] in "UW" and not one.through_app]
        names = [label(person.name) for person in people]
        self._ids = {name: one.id for name, one in zip(names, people, strict=True) if names.count(name) == 1}
        if may_ask and state.origin.starter:
            self._ids[STARTER] = state.origin.starter
        # Only a debate's first verdict writes to anyone unasked, and only to someone who has joined in.
        is_first = not (state.verdicts or state.origin.card)
        answered = attendance(state).answered if is_first and state.asks_people else set()
        wrote = (reply.message.author for reply in state.replies.values() if is_first and reply.round)
        self._taking_part = answered | {person.id for person in wrote if not person.outsider}
        self.answered = [name for name, user in self._ids.items() if user in answered and name != STARTER]

    def line(self) -> str:
        """Return the sentence that names those in the thread."""
        return Templates("verdict")("in_thread", people=listed([*self._ids])) if self._ids else ""

    def unknowns(self, output: JudgeOutput, text: JudgeText) -> tuple[list[Unknown], Unknown | None]:
        """Return all that is unknown, and the first of it that could change the decision."""
        asked = [UnknownOutput(question=output.question, who=output.question_for, decides=True)]
        given = [*(asked if output.question_for in self.answered else []), *output.unknowns]
        ordered = sorted((one for one in given if text.line(one.question)), key=lambda one: not one.decides)
        found = [self._unknown(one, text) for one in ordered]
        return found, found[0] if ordered and ordered[0].decides else None

    def finish(self, verdict: Verdict, deciding: Unknown | None) -> Verdict:
        if deciding is None:
            return verdict
        whom = {"question_for": deciding.ask, "question_who": deciding.who}
        waits = deciding.ask not in self._taking_part
        return verdict.model_copy(update={"question": deciding.question, **whom, "question_waits": waits})

    def _unknown(self, one: UnknownOutput, text: JudgeText) -> Unknown:
        name = match_option(one.who.lstrip("@"), [*self._ids, NOBODY])
        return Unknown(
            question=text.line(one.question, QUESTION_WIDTH),
            matters=text.markdown(one.matters, QUESTION_WIDTH),
            who="" if name in (NOBODY, STARTER) else name or text.line(one.who),
            ask=self._ids.get(name or ""),
        )
