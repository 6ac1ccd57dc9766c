"""An ordinary debate's rules for waiting, ending and taking a result. The other kinds override them."""

from dataclasses import dataclass
from typing import Any, ClassVar

from bot.discussion import events as e
from bot.discussion import unread
from bot.discussion.asking.collecting import QUIET_SECONDS, attendance, release
from bot.discussion.asking.collection import CollectionClosed
from bot.discussion.budget import is_near_cap
from bot.discussion.state import State, World
from bot.discussion.talk.replies import extra_turns
from bot.discussion.talk.waits import abandon, answer_deadline
from bot.discussion.verdicts.results import (
    NearMiss,
    check_decision,
    check_payload,
    match_option,
    read_override,
    read_result,
)
from bot.discussion.verdicts.verdict import Verdict
from bot.discussion.windows import next_weekday
from bot.text.durations import spoken

Payload = dict[str, Any]

MAX_ADVICE = 4
MAX_READINGS = 3
"""Facts that keep coming must not put off the verdict."""


@dataclass(frozen=True)
class DebateKind:
    """The questions that the core asks of every kind of run, answered for a debate."""

    state: State

    follows_up: ClassVar[bool] = True
    """Talk after the verdict may earn another round."""
    calls_models: ClassVar[bool] = True
    """Otherwise no cap on spending applies to it."""
    silence: ClassVar[str] = "The decider gave no result"

    # What happens next.

    def before_talk(self, world: World) -> list[e.Event] | None:
        """Return the events of a phase that holds up the talk, or None to let it go on."""
        state, gathering = self.state, self.state.gathering
        if not state.collecting:
            return None
        if gathering and not gathering.is_open:
            return [] if self._is_reading else self.after_collecting()
        if state.window is None:
            return self.window_without_slack(world)
        closes = min(filter(None, (state.window[1], self.early_close())))
        if not (world.caught_up and (state.decide_now or world.now >= closes)):
            return []
        if gathering:
            return [CollectionClosed(collection=gathering.id)]
        return [] if self._is_reading else self.after_collecting()

    @property
    def _is_reading(self) -> bool:
        return bool(unread.replies(self.state) or unread.answers(self.state))

    def after_collecting(self) -> list[e.Event]:
        """Hand on the answers."""
        return release(self.state)

    def after_talk(self, world: World) -> list[e.Event]:
        """Open the floor if the run waits for people, and otherwise start the judge."""
        state = self.state
        # With a decider or `--ask`, `--wait` is their time.
        if state.floor == "unopened" and state.spec.wait and not (state.spec.named_decider or state.spec.ask):
            return [e.FloorOpened()]
        if state.floor == "open" and (state.window is None or world.now < state.window[1]):
            return self.window_without_slack(world)
        return self.start_judge(world)

    def after_advice(self, world: World) -> list[e.Event]:
        """While the decider is awaited, answer talk that brings something new, and revise the advice."""
        state = self.state
        if owed := extra_turns(state, ()):
            return [*owed]
        # An answer that brought no news and moved no ballot leaves the advice as it is.
        is_outdated = state.last_news > state.advised
        may_revise = len(state.verdicts) + state.judge_restarts <= MAX_ADVICE
        return self.start_judge(world) if is_outdated and may_revise else []

    def start_judge(self, world: World) -> list[e.Event]:
        """Cut off whatever is under way and start the judge, once the thread has been read."""
        state = self.state
        if not world.caught_up:
            return []
        closing: list[e.Event] = [e.FloorClosed()] if state.floor == "open" else []
        if not state.decide_now and (reading := self.first_reading()):
            return [*closing, *reading]
        cut: list[e.Event] = [e.Answered(ask=question.id) for question in state.open_questions]
        # The reading of a changed answer goes on, and restarts the judge if it moves a vote.
        cut += [
            abandon(call) for call in (*state.calls.values(), *state.paused.values()) if call.kind != "stance"
        ]
        return [*cut, *closing, e.JudgeStarted()]

    def first_reading(self) -> list[e.Event]:
        """Start the judge's reading of the facts alone, if there are facts that it has not read."""
        state = self.state
        has_facts = state.next_fact > 1 and state.spec.pattern != "review"
        is_due = (
            has_facts and state.reading is None and len(state.readings) < MAX_READINGS + len(state.verdicts)
        )
        return [e.ReadingStarted()] if is_due and not is_near_cap(state) else []

    def only_advises(self, verdict: Verdict) -> bool:
        """Tell whether the judge's verdict leaves the run open for a person's result."""
        return bool(self.state.spec.named_decider)

    def stall(self) -> e.Ended:
        """End a run whose window closed with no result."""
        opened, until = self.state.window or (0, 0)
        return e.Ended(type="stalled", error=f"{self.silence} within {spoken(round(until - opened))}.")

    # How long people have.

    def window_end(self, start: float) -> float:
        """Return `--wait` after `start`, or else the same time on the decider's next weekday."""
        return start + self.state.spec.wait if self.state.spec.wait else next_weekday(start, self.state.zone)

    def window_without_slack(self, world: World) -> list[e.Event]:
        """Start the window of a run with no thread. In Slack it starts when its invitation is posted."""
        if self.state.window or self.state.place:
            return []
        return [e.WindowStarted(until=self.window_end(world.now))]

    def early_close(self) -> float | None:
        """Return when the window closes ahead of its time, now that nobody is waited for."""
        state, gathering = self.state, self.state.gathering
        if not (state.collecting and gathering) or attendance(state).absent or self._is_reading:
            return None
        written = (reply.at for reply in state.replies.values() if reply.message.update)
        return max([gathering.typed_at, *written]) + QUIET_SECONDS

    def result_deadline(self) -> float | None:
        """Return the time after which a result no longer ends this run."""
        return self.state.window[1] if self.state.window and self.state.advice else None

    def invites(self, post: str) -> bool:
        """Tell whether this kind of post is the invitation that starts people's time."""
        state = self.state
        return bool(
            {"card": state.collecting, "floor": state.floor == "open", "verdict": state.advice}.get(post)
        )

    def on_delivered(self, post: str, ref: str, ts: str, now: float) -> list[e.Event]:
        """Return the events that follow from a post having reached the thread."""
        state = self.state
        if self.invites(post) and state.window is None:
            return [e.WindowStarted(until=self.window_end(now), ts=ts)]
        if post == "question" and not (question := state.questions[int(ref)]).until and not question.closed:
            return [e.QuestionOpened(ask=question.id, until=answer_deadline(state, now))]
        return []

    # What people write.

    def shows_post(self, post: str) -> bool:
        """Tell whether this kind of post goes to Slack at all."""
        return True

    def classify_message(self, message: e.Message) -> e.Message:
        """Return a message that is no result, marked with what it may be in this kind of run."""
        return message

    def read_result(self, text: str, *, from_bot: bool) -> Payload | NearMiss | None:
        """Return the payload that a message carries, or None for ordinary talk."""
        found = read_result(text, self.state.decisions, from_bot=from_bot)
        # A follow-up has no verdict of its own yet, but a result there overrides the earlier one.
        if isinstance(found, NearMiss) and (self.state.current_verdict or self.state.origin.follows):
            return read_override(text, self.state.decisions) or found
        return found

    def read_own_words(self, text: str) -> Payload | None:
        """Return the payload of a typed result that names no option, and is no slip for one."""
        options = self.state.decisions
        return read_override(text, options) if isinstance(read_result(text, options), NearMiss) else None

    def read_metadata(self, payload: object, *, from_bot: bool) -> Payload | NearMiss | None:
        """Return the payload that came as a message's metadata, or None if it is for another run."""
        return self.check_result(payload)

    def check_result(self, payload: object, text: str = "") -> Payload | NearMiss:
        """Check a payload from any source. `text` is what followed the `RESULT:` marker, if there was one."""
        return check_payload(payload, self.state.decisions)

    def chosen(self, decision: str, reason: str) -> Payload | NearMiss:
        """Return the payload for a decision that was given in a form, where it may be any text."""
        return {
            "decision": match_option(decision, self.state.decisions) or check_decision(decision),
            "rationale": reason,
        }

    def is_same_result(self, one: Payload, other: Payload) -> bool:
        """Tell whether two payloads differ at most in their reason."""
        return bool(one.get("decision", one) == other.get("decision", other))

    def result_text(self, payload: Payload) -> str:
        """Write a payload that came with no text as it would have been typed."""
        return str(payload["decision"])

    def result_fields(self, payload: Payload) -> dict[str, Any]:
        """Return the fields of the verdict that say what a person's payload decided."""
        return {"decision": payload["decision"]}

    def late_notice(self) -> str | None:
        """Return what to tell a person whose result comes when the run is over, if anything."""
        return None
