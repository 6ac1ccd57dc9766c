"""Plain talk with no ballots and no verdict: a chat from Python, and a loop's task."""

from bot.discussion import events as e
from bot.discussion.kinds.debate import DebateKind
from bot.discussion.patterns import MODEL_FAULTS
from bot.discussion.state import World


class ChatKind(DebateKind):
    """Ends when the talk does, with the judge's summary if one was asked for."""

    def after_talk(self, world: World) -> list[e.Event]:
        state = self.state
        faults = [s for s in state.skips if s.why in MODEL_FAULTS or (s.why == "hook" and not state.turns)]
        if faults:
            error = f"{faults[0].call.speaker.name} could not answer. {faults[0].detail}"
            return [e.Ended(type="failed", error=error)]
        wants_summary = state.spec.rules.reflect and state.summary is None
        return [e.JudgeStarted()] if wants_summary else [e.Ended(type="completed")]


class LoopTaskKind(ChatKind):
    """One persona acts or checks for a loop. It has no card, since its loop says how it went."""

    def shows_post(self, post: str) -> bool:
        return post == "question" or (post == "turn" and self.state.spec.task == "act")
