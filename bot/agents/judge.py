"""Asks the judge for its verdict, and checks the answer."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from bot.agents import transcript
from bot.agents.agreement import read_agreement
from bot.agents.aliases import Aliases
from bot.agents.answer import json_object, listed
from bot.agents.evidence import Evidence
from bot.agents.judge_output import JUDGEMENT, LIMITS, MOST_CITED, JudgeOutput, StandupOutput, Step
from bot.agents.output import Form, Offers
from bot.agents.people_verdict import NO_PEOPLE, PeopleVerdict
from bot.agents.prompt_parts import Priority, PromptPart, compose, inert
from bot.agents.reading import answer_of
from bot.agents.standup_verdict import NOBODY, StandupVerdict
from bot.agents.templates import Templates
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.facts.figures import unsourced_figures
from bot.discussion.facts.sheet import cited
from bot.discussion.facts.state import Reply
from bot.discussion.run import Call
from bot.discussion.spec import CONDITIONAL, NO_CONSENSUS
from bot.discussion.state import State
from bot.discussion.talk.state import Turn
from bot.discussion.verdicts.harvest import verdict_of
from bot.discussion.verdicts.results import NearMiss, check_payload
from bot.discussion.verdicts.tally import missing
from bot.discussion.verdicts.verdict import Verdict
from bot.models.call import Answer, Meter, ModelError, Prompt
from bot.models.client import Models
from bot.text.masking import mask
from bot.text.sentences import one_line, whole, without_repeats

ATTEMPTS = 3

WIDTHS = {name: limit.width for name, limit in LIMITS.items()}
COUNTS = {name: limit.items for name, limit in LIMITS.items() if limit.items}

_TOKENS = 1200
_MOST_LISTED = 250
"""Ids in a schema. Some servers refuse a longer list, so past it any text is taken and checked here."""
_SHOWN = re.compile(r'^<fact id="(F\d+)"', re.MULTILINE)
_NONE = "none"
_NOTHING = {"", "none", "n/a", "null", "no dissent", "no caveats", "no conditions"}


async def call_judge(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter
) -> Verdict:
    """Return the judge's verdict, asking again if its answer is not one."""
    provider, model = call.speaker.provider, call.speaker.model
    prompt = JudgePrompt(state, call, history)
    fault = ""
    for _ in range(ATTEMPTS):
        answer = await models.complete(partial(prompt.build, fault), meter, provider=provider, model=model)
        outcome = prompt.read(answer)
        if isinstance(outcome, Verdict):
            return outcome.model_copy(update=await read_agreement(models, state, call, meter))
        fault = outcome
    raise ModelError(
        f"{models.name(provider, model)} gave no valid verdict in {ATTEMPTS} attempts: {fault}. "
        "Try again, or give the judge another model."
    )


class JudgePrompt:
    """Builds the judge's prompt, and reads its answer.

    The judge reads the turns without names or ballots, so that no count leads it. Then it reads the facts,
    and its own first reading of them.
    """

    def __init__(self, state: State, call: Call, history: Sequence[State]) -> None:
        self.state, self.call, self.history = state, call, history
        self.aliases, self.evidence = Aliases(state, history), Evidence(state, history)
        self.standup = StandupVerdict(state, history) if state.spec.standup else None
        self.people = PeopleVerdict(state, self.evidence.facts) if state.asks_people else None
        self.output = StandupOutput if self.standup else JudgeOutput
        self.precedents = {fact.id: fact.precedent for fact in self.evidence.facts if fact.precedent}
        self._addressed = {
            r.message.text: r.message.to for run in (*history, state) for r in run.replies.values()
        }
        # People's votes, and what only this judge was told to weigh, are not in the reading and have no id.
        knows_more = state.votes or call.speaker.briefing or call.speaker.lens != BUILT_IN["judge"].lens
        self.first_answer = None if knows_more else answer_of(state.reading or "", state.options)
        self.decisions = state.decisions
        """Narrowed to `first_answer` once the judge has left that with no fact to show."""
        self._shown: list[str] = []
        """The ids of the facts that fitted into the last prompt."""
        self._share_read = 1.0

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
        parts += [*self._form_lines(template), template("again", fault=fault) if fault else ""]
        user = compose(parts, min(budget, transcript.allowance(state)) - len(system))
        given = sum(len(part.text) for part in (*facts, *talk) if part.tag != "turn")
        self._shown, self._share_read = _SHOWN.findall(user), len(user) / max(given, 1)
        return Prompt(system, user, _TOKENS, self._form().schema, "verdict")

    def read(self, answer: Answer) -> Verdict | str:
        """Return the verdict, or why this is none."""
        template = Templates("verdict")
        found = json_object(answer.text)
        if found is None:
            return template("cut_off" if answer.truncated else "not_json")
        payload = check_payload(found, self.state.decisions)
        if isinstance(payload, NearMiss):
            return template("bad_decision", decisions=listed(self.state.decisions))
        # Fields that were not asked for are read too: conditions where none can be, for one, become caveats.
        output = self.output.model_validate(payload)
        if self.first_answer and not self._may_decide(output):
            self.decisions = [self.first_answer]
            return template("uncited", answer=listed(self.decisions))
        prose = {name: self._prose(name, getattr(output, name)) for name in WIDTHS}
        if empty := [name for name in ("reasoning", "recommendation") if not prose[name]]:
            return template("no_text", field=empty[0])
        if wrong := [name for name in COUNTS if output.wrong.get(name)]:
            return template("no_list", field=wrong[0])
        prose["dissent"] = [item for item in prose["dissent"] if not self._is_only_names(item)]
        if output.decision not in (CONDITIONAL, NO_CONSENSUS):
            prose["caveats"] = [*prose["caveats"], *prose["conditions"]][: COUNTS["caveats"]]
            prose["conditions"] = []
        elif not (prose["conditions"] or (output.decision == NO_CONSENSUS and prose["would_change"])):
            return template("no_conditions", decision=output.decision)
        verdict = self._verdict(output, prose)
        if self.people:
            return self.people.finish(verdict, output, self._tidy)
        if self.standup and isinstance(output, StandupOutput):
            return self.standup.finish(verdict, output, partial(self._tidy, width=WIDTHS["actions"]))
        return verdict

    def _form_lines(self, template: Templates) -> list[str]:
        offers = self._form().offers
        return [
            template("follow_up") if any(run.verdicts for run in self.history) else "",
            template("form"),
            template("reasoning"),
            template("rests_on") if self.evidence.facts else "",
            template("overturned_by", answer=listed([self.first_answer])) if self.first_answer else "",
            template("decision", decisions=listed(self.decisions)),
            *(JUDGEMENT(name) if offers.get(name, True) else "" for name in JUDGEMENT),
            template("contradicts", ids=listed([*self.precedents, _NONE])) if self.precedents else "",
            template("standup", owners=listed([*self.standup.owners, NOBODY])) if self.standup else "",
            *(self.people.lines(template) if self.people else ()),
        ]

    def _form(self) -> Form[JudgeOutput]:
        is_listed = len(self._shown) <= _MOST_LISTED
        offers: Offers = {
            "rests_on": self._shown if is_listed else True,
            "overturned_by": bool(self.first_answer) and ([_NONE, *self._shown] if is_listed else True),
            "decision": self.decisions,
            "conditions": CONDITIONAL in self.state.options,
            "contradicts": bool(self.precedents) and [_NONE, *self.precedents],
            "owner": [*self.standup.owners, NOBODY] if self.standup else False,
            **(self.people.offers if self.people else NO_PEOPLE),
        }
        return Form("verdict", self.output, offers)

    def _may_decide(self, output: JudgeOutput) -> bool:
        """Only a cited fact overturns the first reading. Opinion may add conditions, or leave it open."""
        is_kept = output.decision in (self.first_answer, CONDITIONAL, NO_CONSENSUS)
        return is_kept or output.overturned_by in self._shown

    def _prose(self, name: str, given: str | Sequence[str | Step]) -> Any:
        """Return a text, or a list of them, fit to be posted."""
        if isinstance(given, str):
            return self._tidy(given, WIDTHS[name]) if _says_something(given) else ""
        texts = (item.text if isinstance(item, Step) else item for item in given)
        return [self._tidy(text, WIDTHS[name]) for text in texts if _says_something(text)][: COUNTS[name]]

    def _verdict(self, output: JudgeOutput, prose: dict[str, Any]) -> Verdict:
        ids, against = dict.fromkeys((output.overturned_by, *output.rests_on)), output.contradicts
        rests_on = tuple(one for one in ids if one in self._shown)[:MOST_CITED]
        relied = (fact.precedent for fact in cited(self.evidence.facts, rests_on) if fact.id != against)
        lists = {name: tuple(dict.fromkeys(filter(None, prose[name]))) for name in COUNTS}
        return verdict_of(self.state, {"decision": output.decision}, None).model_copy(
            update={
                **prose,
                **lists,
                "rests_on": rests_on,
                "caveats": (*self._warnings(prose), *lists["caveats"]),
                "dissent": lists["dissent"] or self._dissent(output.decision),
                "relies_on": next(filter(None, relied), None),
                "contradicts": self.precedents.get(against),
            }
        )

    def _warnings(self, prose: dict[str, Any]) -> list[str]:
        """Caveats that code adds: that not all was read, and that a figure has no source."""
        template, state = Templates("verdict"), self.state
        texts = [text for name, given in prose.items() for text in (given if name in COUNTS else [given])]
        sources = [state.spec.topic, *state.options, *(part.text for part in self.evidence.fact_parts())]
        sources += [f"{known.date} {known.decision}" for known in state.precedents]
        for run in (*self.history, state):
            sources += [use.result for use in run.tool_calls.values()]
            sources += [
                reply.message.text for key, reply in run.replies.items() if key not in run.fact_numbers
            ]
        figures = ", ".join(unsourced_figures(texts, sources)[:8])
        percent = max(int(100 * self._share_read), 1)
        warnings = [template("unread", percent=percent)] if percent < 100 else []
        return [*warnings, template("own_figures", figures=figures)] if figures else warnings

    def _show(self, entry: Turn | Reply, priority: Priority) -> PromptPart:
        part = transcript.as_part(entry, priority)
        if isinstance(entry, Reply):
            return part
        return replace(part, about={"by": self.aliases.of(entry.call.speaker.id)})

    def _anonymous(self, part: PromptPart) -> PromptPart:
        """Only what was said in the thread: elsewhere "Security" and "Finance" are departments."""
        is_talk = part.tag in ("turn", "verdict", "reply") or part.about.get("by")
        if not is_talk:
            return part
        return replace(part, text=self.aliases.hide(part.text, self._addressed.get(part.text)))

    def _tidy(self, text: str, width: int) -> str:
        # Masked before it is cut, since half a secret no longer looks like one. Tidying may join one up.
        text = one_line(mask(self.evidence.without_ids(self.aliases.restore(text))))
        return mask(whole(without_repeats(text), width))

    def _is_only_names(self, text: str) -> bool:
        """Code knows who dissents. The judge's line is worth showing only for the reason."""
        names = {one.name for one in self.state.spec.panelists} | {p.name for p in self.state.people.values()}
        return set(re.split(r", and |, | and ", text.rstrip("."))) <= names

    def _dissent(self, decision: str) -> tuple[str, ...]:
        """What the ballots show, for a judge that passed over it."""
        template, backers = Templates("verdict"), defaultdict(list)
        for persona in self.state.spec.panelists:
            backers[self.state.ballots.get(persona.id, decision)].append(persona.name)
        return tuple(
            template("shared_dissent" if names[1:] else "dissent", name=", ".join(names), ballot=ballot)
            for ballot, names in backers.items()
            if ballot != decision
        )


def _says_something(text: str) -> bool:
    return text.strip(" .-").lower() not in _NOTHING
