"""Asks the judge for its verdict and its brief, in one call, and checks the answer."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from bot.agents import judge_plan, transcript
from bot.agents.agreement import read_agreement
from bot.agents.aliases import Aliases
from bot.agents.answer import json_object, listed
from bot.agents.evidence import Evidence
from bot.agents.judge_brief import brief_of, claims, unreadable, words_in
from bot.agents.judge_form import JudgeForm
from bot.agents.judge_output import LIMITS, MOST_CHECKED, MOST_CITED, JudgeOutput, StandupOutput, Step
from bot.agents.judge_plan import PLAN
from bot.agents.judge_text import JudgeText
from bot.agents.prompt_parts import Priority, PromptPart, compose_counting, inert
from bot.agents.reading import percent_read
from bot.agents.room import Room, room_for
from bot.agents.templates import Templates
from bot.discussion.facts.figures import unsourced_amounts, unsourced_figures
from bot.discussion.facts.sheet import cited, fact_sheet
from bot.discussion.facts.state import Reply
from bot.discussion.patterns.review import review_verdict, with_judges_work
from bot.discussion.run import Call
from bot.discussion.spec import CONDITIONAL, NO_CONSENSUS
from bot.discussion.state import State
from bot.discussion.talk.state import Turn
from bot.discussion.verdicts.brief import Brief, Claim, Premise
from bot.discussion.verdicts.harvest import MAX_ITEMS, verdict_of
from bot.discussion.verdicts.results import MAX_DECISION, NearMiss, check_payload, match_option
from bot.discussion.verdicts.tally import missing
from bot.discussion.verdicts.verdict import Verdict
from bot.lookups.calculator import checked_results
from bot.models.call import Answer, Meter, ModelError, Prompt
from bot.models.client import Models

ATTEMPTS = 3

_LISTS = [name for name, limit in LIMITS.items() if limit.items]
_SHOWN = re.compile(r'^<fact id="(F\d+)"', re.MULTILINE)
_MOST_FIGURES = 8
_SHORTEST, _SHORTEST_REASON = 5, 10
"""Bytes of letters. A shorter item is a model's way of leaving a list empty."""


async def call_judge(
    models: Models,
    state: State,
    call: Call,
    history: Sequence[State],
    meter: Meter,
    settled: str | None = None,
) -> Verdict:
    """Return the judge's verdict, asking again if its answer is not one. `settled` leaves it no choice."""
    provider, model = call.speaker.provider, call.speaker.model
    prompt = JudgePrompt(state, call, history, room_for(models, call.speaker), settled)
    fault = ""
    for attempt in range(1, ATTEMPTS + 1):
        answer = await models.complete(partial(prompt.build, fault), meter, provider=provider, model=model)
        outcome = prompt.read(answer)
        if isinstance(outcome, Verdict):
            return outcome.model_copy(update=await read_agreement(models, state, call, meter))
        fault = outcome
        # The brief must not cost the verdict.
        prompt.form.asks_brief &= not answer.truncated and attempt < ATTEMPTS - 1
    raise ModelError(
        f"{models.name(provider, model)} gave no valid verdict in {ATTEMPTS} attempts: {fault}. "
        "Try again, or give the judge another model."
    )


async def judge_review(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter
) -> Verdict:
    """Return a review's verdict. The critic has settled it, so the judge is called only for facts."""
    settled = review_verdict(state)
    if fact_sheet(state, history) and not state.judge_was_slow:
        with suppress(ModelError):
            return with_judges_work(
                settled, await call_judge(models, state, call, history, meter, settled.decision)
            )
    return settled


class JudgePrompt:
    """Builds the judge's prompt, and reads its answer.

    The judge reads the turns without names or ballots, so that no count leads it. Then it reads the facts,
    and its own first reading of them.
    """

    def __init__(
        self, state: State, call: Call, history: Sequence[State], room: Room, settled: str | None = None
    ) -> None:
        self.state, self.call, self.history = state, call, history
        self.aliases, self.evidence = Aliases(state, history), Evidence(state, history)
        self.form = JudgeForm(state, call, history, self.evidence.facts, room, settled)
        self._addressed = {
            r.message.text: r.message.to for run in (*history, state) for r in run.replies.values()
        }
        self._shown: list[str] = []
        """The ids of the facts that fitted into the last prompt."""
        self._percent_read = 100
        self._checked: list[str] = []
        """The results of the last answer's own arithmetic."""

    def build(self, fault: str, budget: int) -> Prompt:
        """Return a prompt of at most `budget` characters. `fault` says why the last answer was refused."""
        state, template, system = self.state, Templates("verdict"), self.evidence.system
        talk = self.evidence.talk_parts(self.aliases.shuffled(state.talk()), self._show)
        facts = [self._anonymous(part) for part in self.evidence.fact_parts()]
        absent = ", ".join(sorted(map(self.aliases.of, missing(state))))
        parts: list[str | PromptPart] = [
            transcript.topic_part(state),
            *map(self._anonymous, talk),
            template("missing", names=absent) if absent else "",
            *transcript.vote_parts(state, self.history),
            template("facts") if facts else "",
            *facts,
        ]
        if state.reading:
            reading = PromptPart("reading", self.aliases.hide(state.reading), Priority.VITAL)
            parts += [template("reading"), reading]
        parts.append(template("persona", lens=inert(self.call.speaker.lens)))
        if briefing := self.call.speaker.briefing:
            parts += [template("briefing"), PromptPart("briefing", briefing, Priority.VITAL)]
        parts += [*self.form.lines(), template("again", fault=fault) if fault else ""]
        user, self._percent_read = compose_counting(
            parts, min(budget, transcript.allowance(state)) - len(system)
        )
        self._shown = _SHOWN.findall(user)
        return Prompt(system, user, self.form.tokens, self.form.schema(self._shown), "verdict")

    def read(self, answer: Answer) -> Verdict | str:
        """Return the verdict, or why this is none."""
        template, form = Templates("verdict"), self.form
        found = json_object(answer.text)
        if found is None:
            return template("cut_off" if answer.truncated else "not_json")
        payload = check_payload(found, form.possible)
        if isinstance(payload, NearMiss):
            return template("bad_decision", decisions=listed(form.possible))
        # Fields that were not asked for are read too: conditions where none can be, for one, become caveats.
        output = form.output.model_validate(payload)
        if form.first_answer and not form.may_decide(output, self._shown):
            form.decisions = [form.first_answer]
            return template("uncited", answer=listed(form.decisions))
        text = JudgeText(self.aliases, self.evidence, set(self._shown), is_limited=not form.is_full)
        prose = {name: self._prose(name, getattr(output, name), text) for name in LIMITS}
        self._checked = checked_results(output.arithmetic[:MOST_CHECKED], self._sources())
        if empty := [name for name in ("reasoning", "recommendation") if not prose[name]]:
            return template("no_text", field=empty[0])
        if wrong := [name for name in _LISTS if output.wrong.get(name)]:
            return template("no_list", field=wrong[0])
        decision = text.line(output.headline).rstrip(".") if output.decision == PLAN else output.decision
        if not 0 < len(decision) <= MAX_DECISION:
            return template("no_headline")
        if decision not in (CONDITIONAL, NO_CONSENSUS):
            prose["caveats"], prose["conditions"] = (*prose["caveats"], *prose["conditions"]), ()
        elif not (
            prose["conditions"] or form.settled or (decision == NO_CONSENSUS and prose["would_change"])
        ):
            return template("no_conditions", decision=decision)
        verdict = self._verdict(match_option(decision, self.state.decisions) or decision, output, prose, text)
        if form.standup and isinstance(output, StandupOutput):
            return form.standup.finish(verdict, output, partial(text.line, width=LIMITS["actions"].width))
        unknowns, deciding = form.questions.unknowns(output, text)
        brief = brief_of(output, text, verdict.rests_on, unknowns)
        verdict = form.questions.finish(form.people.finish(verdict, output.minority), deciding)
        return self._with_brief(verdict, brief, prose, unreadable(payload, output))

    def _prose(self, name: str, given: str | Sequence[str | Step], text: JudgeText) -> Any:
        """Return a text, or a tuple of them. Nothing is cut here: Slack shows what fits, and says so."""
        width = LIMITS[name].width
        if isinstance(given, str):
            line = text.paragraph(given, width)
            return line if name != "would_change" or _letters(line) >= _SHORTEST else ""
        written = (item.text if isinstance(item, Step) else item for item in given)
        # Only a dissent may begin with a panelist's bare letter.
        lines = (text.line(self.aliases.restore(one) if name == "dissent" else one, width) for one in written)
        kept = [*dict.fromkeys(one for one in lines if self._says_something(name, one))]
        # A form has room for only so many next steps.
        return tuple(filter(None, [*kept[: MAX_ITEMS - 1], " ".join(kept[MAX_ITEMS - 1 :])]))

    def _says_something(self, name: str, item: str) -> bool:
        """Code knows who dissents. The judge's line is worth showing only for the reason."""
        if name != "dissent":
            return _letters(item) >= _SHORTEST
        names = [one.name for one in self.state.spec.panelists] + [p.name for p in self.state.people.values()]
        for known in names:
            item = item.replace(known, "")
        return _letters(item) >= _SHORTEST_REASON

    def _verdict(self, decision: str, output: JudgeOutput, prose: dict[str, Any], text: JudgeText) -> Verdict:
        state, against = self.state, output.contradicts
        rests_on = text.facts((output.overturned_by, *output.rests_on))[:MOST_CITED]
        relied = (fact.precedent for fact in cited(self.evidence.facts, rests_on) if fact.id != against)
        verdict = verdict_of(state, {"decision": decision}, None)
        if self.form.may_plan:
            merged = judge_plan.same_as(state, output.same_plan, output.decision, decision)
            verdict = judge_plan.with_plan(state, verdict, merged)
        premises = () if self.form.standup else claims(output.premises, text)
        return verdict.model_copy(
            update={
                **prose,
                "rests_on": rests_on,
                "caveats": (*self._warnings(prose), *prose["caveats"]),
                "dissent": () if verdict.is_unseen else prose["dissent"] or self._dissent(verdict),
                "premises": tuple(Premise(text=one.text, facts=one.facts) for one in premises),
                "relies_on": next(filter(None, relied), None),
                "contradicts": self.form.precedents.get(against),
            }
        )

    def _with_brief(
        self, verdict: Verdict, brief: Brief, prose: dict[str, Any], lost: Sequence[str]
    ) -> Verdict:
        """The brief's risks are the verdict's caveats, and the other way round."""
        template = Templates("brief")
        risks = [one.text for one in brief.risks]
        others = [Claim(text=one) for one in prose["caveats"] if one not in risks]
        written = [*_texts(prose), *words_in(brief), *(one.text for one in verdict.premises)]
        figures = unsourced_amounts(written, [*self._sources(), *self._checked])
        notes = [
            self._unread(),
            "" if self.form.asks_brief else template("broke_off"),
            template("unreadable", fields=", ".join(lost)) if lost else "",
            template("own_figures", figures="; ".join(figures)) if figures else "",
        ]
        whole = {"risks": (*brief.risks, *others), "dissent": prose["dissent"]}
        brief = brief.model_copy(update={**whole, "notes": tuple(filter(None, notes))})
        caveats = tuple(dict.fromkeys((*verdict.caveats, *risks)))
        return verdict.model_copy(update={"brief": brief, "caveats": caveats})

    def _warnings(self, prose: dict[str, Any]) -> list[str]:
        """Caveats that code adds: that not all was read, and that a figure has no source."""
        figures = ", ".join(unsourced_figures(_texts(prose), self._sources(), self._checked)[:_MOST_FIGURES])
        own = Templates("verdict")("own_figures", figures=figures) if figures else ""
        return [*filter(None, (self._unread(), own))]

    def _unread(self) -> str:
        template, percent = Templates("verdict"), self._percent_read
        unread = [template("unread", percent=percent)] * (percent < 100)
        if (first := percent_read(self.state.reading)) < percent:
            unread.append(template("unread_at_first", percent=first))
        return " ".join([*unread, *[template("cut_short")] * self.state.is_cut_short])

    def _sources(self) -> list[str]:
        """Return every text that a figure may have come from."""
        state, year = self.state, datetime.fromtimestamp(self.state.created_at, UTC).year
        sources = [state.spec.topic, *state.options, f"{year} {year + 1}"]
        sources += [part.text for part in self.evidence.fact_parts()]
        sources += [fact.source for fact in self.evidence.facts]
        sources += [f"{known.date} {known.decision}" for known in state.precedents]
        for run in (*self.history, state):
            sources += [use.result for use in run.tool_calls.values()]
            sources += [
                reply.message.text for key, reply in run.replies.items() if key not in run.fact_numbers
            ]
        return sources

    def _show(self, entry: Turn | Reply, priority: Priority) -> PromptPart:
        part = transcript.as_part(entry, priority)
        if isinstance(entry, Reply):
            return part
        return replace(part, about={"by": self.aliases.of(entry.call.speaker.id)})

    def _anonymous(self, part: PromptPart) -> PromptPart:
        """Only what was said in the thread: elsewhere "Security" and "Finance" are departments."""
        is_said = part.about.get("by") and part.about.get("kind") in ("", "bot")
        if not (is_said or part.tag in ("turn", "verdict", "reply")):
            return part
        return replace(part, text=self.aliases.hide(part.text, self._addressed.get(part.text)))

    def _dissent(self, verdict: Verdict) -> tuple[str, ...]:
        """What the ballots show, for a judge that passed over it."""
        template, backers = Templates("verdict"), defaultdict(list)
        for persona in self.state.spec.panelists:
            ballot = self.state.ballots.get(persona.id, verdict.decision)
            backers[verdict.same_as.get(ballot, ballot)].append(persona.name)
        return tuple(
            template("shared_dissent" if names[1:] else "dissent", name=", ".join(names), ballot=ballot)
            for ballot, names in backers.items()
            if ballot != verdict.decision
        )


def _texts(prose: dict[str, Any]) -> list[str]:
    return [text for name, given in prose.items() for text in (given if name in _LISTS else [given])]


def _letters(text: str) -> int:
    return len("".join(filter(str.isalnum, text)).encode())
