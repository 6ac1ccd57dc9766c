"""Asks the judge for its verdict, and checks the answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bot.agents import transcript
from bot.agents.aliases import Aliases
from bot.agents.answer import TEXT, TEXTS, Schema, json_object, listed, one_of, record
from bot.agents.outline import one_item, outlined, unforced
from bot.agents.prompt_parts import Priority, PromptPart, compose, inert
from bot.agents.standup_verdict import NOBODY, StandupVerdict
from bot.agents.templates import SHORT_BELOW, Templates
from bot.discussion.harvest import verdict_of
from bot.discussion.results import NearMiss, check_payload
from bot.discussion.spec import CONDITIONAL, NO_CONSENSUS, USUAL_OPTIONS, Precedent
from bot.discussion.state import Call, Reply, State, Turn
from bot.discussion.tally import missing, tally, votable, voters
from bot.discussion.verdict import Verdict
from bot.models.call import Answer, Meter, ModelError, Prompt
from bot.models.client import Models
from bot.text.masking import mask
from bot.text.sentences import one_line, whole, without_repeats

ATTEMPTS = 3

WIDTHS = {"summary": 450, "reasoning": 650, "recommendation": 300}
COUNTS = {"conditions": 6, "caveats": 3, "dissent": 8, "actions": 4}
ITEM_WIDTH = 240
"""With WIDTHS and COUNTS, what keeps a verdict to a screen whatever the model writes."""

_TOKENS, _SMALL_TOKENS = 1500, 700
_SMALL_PROMPT = 2300
_NO_PRECEDENT = "none"
_NOTHING = {"", "none", "n/a", "null", "no dissent", "no caveats", "no conditions"}


async def ask_judge(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter
) -> Verdict:
    """Return the judge's verdict, asking again if its answer is not one."""
    provider, model = call.speaker.provider, call.speaker.model
    case = JudgePrompt(state, call, history, models.is_small(provider, model), Aliases(state, history))
    fault = ""
    for _ in range(ATTEMPTS):
        answer = await models.ask(partial(case.prompt, fault), meter, provider=provider, model=model)
        outcome = case.read(answer)
        if isinstance(outcome, Verdict):
            return outcome
        fault = outcome
    raise ModelError(
        f"{models.name(provider, model)} gave no valid verdict in {ATTEMPTS} attempts: {fault}. "
        "Try again, or give the judge another model."
    )


@dataclass(frozen=True)
class JudgePrompt:
    """Builds the judge's prompt, and reads its answer."""

    state: State
    call: Call
    history: Sequence[State]
    small: bool
    aliases: Aliases

    @property
    def meeting(self) -> StandupVerdict | None:
        return StandupVerdict(self.state, self.history) if self.state.spec.standup else None

    @property
    def precedents(self) -> dict[str, Precedent]:
        return {f"D{number}": precedent for number, precedent in enumerate(self.state.precedents, 1)}

    @property
    def decisions(self) -> list[str]:
        if not self.small:
            return self.state.decisions
        # Left free, the built-in model goes against the count for no reason, most often to say yes.
        ballots = tally(self.state)
        leading = [option for option, count in ballots.items() if count == max(ballots.values())]
        backed = list(dict.fromkeys([*leading, *list(voters(self.state))[:1]]))
        return backed or list(dict.fromkeys([*votable(self.state), NO_CONSENSUS]))

    def prompt(self, fault: str, budget: int) -> Prompt:
        template = Templates("verdict", short=self.small or budget < SHORT_BELOW)
        state, history = self.state, self.history
        talk = [
            replace(part, text=self.aliases.hide(part.text)) if part.tag == "verdict" else part
            for part in transcript.thread_parts(
                state, history, self.aliases.shuffled(state.talk()), self._show
            )
        ]
        count = ", ".join(f"{listed([option])} {ballots}" for option, ballots in tally(state).items())
        absent = ", ".join(sorted(map(self.aliases.of, missing(state))))
        parts: list[str | PromptPart] = [
            *transcript.background_parts(state, history),
            *(transcript.latest_turns_only(talk) if template.short else talk),
            *transcript.vote_parts(state, history),
            template("tally", count=count) if count else template("no_tally"),
            template("missing", names=absent) if absent else "",
            template("persona", lens=inert(self.call.speaker.lens)),
        ]
        if briefing := self.call.speaker.briefing:
            parts += [template("briefing"), PromptPart("briefing", briefing, Priority.VITAL)]
        parts += [
            template("follow_up") if any(run.verdicts for run in history) else "",
            template("form", decisions=listed(self.decisions)),
            template("precedents", ids=listed([*self.precedents, _NO_PRECEDENT])) if self.precedents else "",
            template("standup", owners=listed([*meeting.owners, NOBODY]))
            if (meeting := self.meeting)
            else "",
            template("again", fault=fault) if fault else "",
        ]
        most = transcript.small_allowance(parts, _SMALL_PROMPT) if self.small else transcript.allowance(state)
        system = template("system")
        user = compose(parts, min(budget, most) - len(system))
        return Prompt(system, user, _SMALL_TOKENS if self.small else _TOKENS, self._schema(), "verdict")

    def read(self, answer: Answer) -> Verdict | str:
        """The verdict, or why this is none."""
        template = Templates("verdict")
        found = json_object(answer.text)
        if found is None:
            return template("cut_off" if answer.truncated else "not_json")
        payload = check_payload(found, self.state.decisions)
        if isinstance(payload, NearMiss):
            return template("bad_decision", decisions=listed(self.decisions))
        meeting = self.meeting
        owners = meeting.take_owners(payload) if meeting else []
        steps = payload.get("actions") or []
        for name, width in WIDTHS.items():
            if not isinstance(payload.get(name), str) or not payload[name].strip():
                return template("no_text", field=name)
            payload[name] = self._tidy(payload[name], width)
        for name, count in COUNTS.items():
            items = payload.get(name) or []
            if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
                return template("no_list", field=name)
            said = [item for item in items if item.strip(" .-").lower() not in _NOTHING]
            payload[name] = [self._tidy(item, ITEM_WIDTH) for item in said[:count]]
        if payload["decision"] not in (CONDITIONAL, NO_CONSENSUS):
            payload["caveats"] = [*payload["conditions"], *payload["caveats"]][: COUNTS["caveats"]]
            payload["conditions"] = []
        elif not payload["conditions"]:
            return template("no_conditions", decision=payload["decision"])
        payload["dissent"] = payload["dissent"] or self._dissent(payload["decision"])
        if meeting is None:
            return self._verdict(payload)
        by_step = {self._tidy(step, ITEM_WIDTH): owner for step, owner in zip(steps, owners, strict=False)}
        return meeting.finish(self._verdict(payload), by_step, found.get("blockers"))

    def _verdict(self, payload: dict[str, Any]) -> Verdict:
        relied, against = (self.precedents.get(str(payload.get(key))) for key in ("relies_on", "contradicts"))
        if relied == against:
            relied = against = None
        verdict = verdict_of(self.state, {key: payload[key] for key in ("decision", *WIDTHS, *COUNTS)}, None)
        return verdict.model_copy(update={"relies_on": relied, "contradicts": against})

    def _show(self, entry: Turn | Reply, priority: Priority) -> PromptPart:
        plain = transcript.as_part(entry, priority)
        if isinstance(entry, Reply):
            return replace(plain, text=self.aliases.hide(plain.text, entry.message.to))
        about = {**plain.about, "by": self.aliases.of(entry.call.speaker.id)}
        return replace(plain, text=self.aliases.hide(plain.text), about=about)

    def _tidy(self, text: str, width: int) -> str:
        # Masked before it is cut, since half a secret no longer looks like one.
        text = unforced(mask(text)) if self.small else text
        return whole(without_repeats(one_line(mask(self.aliases.restore(text)))), width)

    def _dissent(self, decision: str) -> list[str]:
        """What the ballots show, for a judge that passed over it."""
        ballots = self.state.ballots
        return [
            Templates("verdict")("dissent", name=persona.name, ballot=ballots[persona.id])
            for persona in self.state.spec.panelists
            if ballots.get(persona.id, decision) != decision
        ]

    def _schema(self) -> Schema:
        if self.small:
            return {"anyOf": [self._outline(decision) for decision in self.decisions]}
        fields = {"summary": TEXT, "reasoning": TEXT, "decision": one_of(self.decisions)}
        fields |= {"recommendation": TEXT} | dict.fromkeys(COUNTS, TEXTS)
        return record(
            fields | (self.meeting.fields(TEXT, small=False) if self.meeting else {}) | self._citations()
        )

    def _outline(self, decision: str) -> Schema:
        """One for each decision, so that what follows it agrees with it. Dissent is left to the ballots."""
        begin = partial(Templates("verdict").openings, decision=decision)
        kind = decision if decision in (*USUAL_OPTIONS, NO_CONSENSUS) else "option"
        doubt = "conditions" if decision in (CONDITIONAL, NO_CONSENSUS) else "caveats"
        fields = {"decision": one_of([decision]), "recommendation": outlined(*begin(kind))}
        fields |= {name: outlined(*begin(name)) for name in ("reasoning", "summary")}
        fields |= {name: one_item(*begin(name)) for name in (doubt, "actions")}
        fields |= self.meeting.fields(outlined(*begin("actions")), small=True) if self.meeting else {}
        return record(fields | self._citations())

    def _citations(self) -> dict[str, Schema]:
        names = ("relies_on", "contradicts") if self.precedents else ()
        return dict.fromkeys(names, one_of([_NO_PRECEDENT, *self.precedents]))
