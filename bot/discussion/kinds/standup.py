"""A standup: it collects people's updates, then debates them."""

from bot.discussion import events as e
from bot.discussion.collecting import attendance
from bot.discussion.kinds.debate import DebateKind
from bot.discussion.replies import is_courtesy, is_objection, is_wordless
from bot.discussion.state import World
from bot.discussion.updates import replies_by_author, unread
from bot.discussion.windows import local_time


class StandupKind(DebateKind):
    """A debate that first waits for people's updates."""

    def before_talk(self, world: World) -> list[e.Event] | None:
        state = self.state
        if state.collects_in_private and state.collecting and state.window is None:
            return [e.WindowStarted(until=self.window_end(world.now))]
        # The digest comes first, and its blockers lead it.
        return [] if not state.round and unread(state) else super().before_talk(world)

    def after_collecting(self) -> list[e.Event]:
        state, standup = self.state, self.state.spec.standup
        is_empty = not (attendance(state).answered or (standup and standup.decide_anyway))
        return [e.Ended(type="no-op")] if is_empty else super().after_collecting()

    def early_close(self) -> float | None:
        # In a thread, someone who is not expected may yet write.
        can_close = self.state.collects_in_private or attendance(self.state).answered
        return super().early_close() if can_close else None

    def window_end(self, start: float) -> float:
        state, standup = self.state, self.state.spec.standup
        if not (standup and state.collecting):
            return super().window_end(start)
        wall, present = standup.local_time, attendance(state).absent
        return max([start, *(local_time(wall, person.zone) for person in present if wall)]) + standup.collect

    def classify_message(self, message: e.Message, typed: str) -> e.Message | e.Amended:
        state, author = self.state, message.author
        if not state.collects or author.kind != "person":
            return message
        # Under a digest of private updates, what its people write is talk.
        is_second = state.collects_in_private and author.id in replies_by_author(state)
        if not (state.end or is_second):
            # From someone who is expected, "all good" is an update. From anyone, a wave is not.
            counts = not (is_wordless if author.id in state.participant_ids else is_courtesy)(message.text)
            return message.model_copy(update={"update": counts, "wants_answer": message.calls})
        # Once a standup is over, what its people add is talk about the verdict.
        expected = not state.participants or author.id in state.participant_ids
        is_talk = message.calls or is_courtesy(message.text) or (state.verdicts and is_objection(typed))
        if expected and author.id not in replies_by_author(state) and not is_talk:
            return e.Amended(key=message.key, author=author, text=message.text)
        return message
