"""A standup: it collects people's updates, then debates them.

A digest only ever quotes its author, so it cannot put words in anyone's mouth.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.discussion import events as e
from bot.discussion.kinds.debate import DebateKind
from bot.discussion.replies import is_courtesy, is_objection, is_wordless
from bot.discussion.spec import Person
from bot.discussion.state import State, World
from bot.discussion.windows import reminder_time

QUIET_SECONDS = 60
"""The last to answer may write a second message."""
MAX_BLOCKERS = 3
MAX_READ = 10_000

_PIECE = re.compile(r"(?<=[.!?])(?<!^\d\.)(?<!\n\d\.)\s+|(?<=[。！？])|\n")
_MARK = re.compile(r"[\s•*_-]*+(?:(\d{1,2})[.)]\s)?+")
_HEADING = re.compile(r"[*_]*+(?:blockers?|blocked|impediments?)[*_]*+\s?[:：][*_\s]*+", re.I)
_OTHER_HEADING = re.compile(r"[*_]*+\w[\w ]{0,20}[*_]*+:")
_ASKS_FOR_BLOCKERS = re.compile(r"block|imped|in (?:your|the) way|stuck", re.I)
_BLOCKED = re.compile(
    r"\b(?:(?:blocked|stuck|held up)(?=\s*+(?:$|[^\w\s]|(?:by|on|in|at|with|until|since|because|for|behind|"
    r"waiting|again|now)\b))|blockers? (?:is|are)|(?:a|one|two|some) blockers?|blocking me|waiting (?:on|for)"
    r"|need (?:some )?help|can(?:not|['’]t) (?:start|proceed|continue|finish|merge|deploy|ship))\b",
    re.I,
)
_NOT_BLOCKED = re.compile(
    r"(?:\b(?:no|not|nothing|none|never|without|was|were|zero)|n['’]t)(?: \w+){0,2}? "
    r"(?:block|stuck|waiting|need|held)|\bblockers? (?:is |are )?(?:none|gone|cleared|resolved|fixed)\b"
    r"|\b(?:fixed|cleared|resolved|removed)(?: \w+){0,2}? block",
    re.I,
)
_CLAUSE = re.compile(r"[,;—–]|\s-\s|\bbut\b")
_NOTHING = re.compile(
    r"\W*+(?:(?:no(?:ne|pe|thing)?|n/?a|nil|not really|all (?:good|clear|fine))"
    r"(?: (?:so far|yet|today|for now|right now|at the moment|here|from me|major))?\W*+)?",
    re.I,
)


class StandupKind(DebateKind):
    """A debate that first waits for people's updates."""

    def before_talk(self, world: World) -> list[e.Event] | None:
        state, standup = self.state, self.state.spec.standup
        if not (standup and state.collecting):
            return None
        if state.window is None or not world.caught_up:
            return []
        if state.decide_now or world.now >= min(state.window[1], self.early_close() or math.inf):
            return [e.Collected()] if answered(state) or standup.decide_anyway else [e.Ended(type="no-op")]
        due = reminder_time(state)
        return [e.Reminded()] if due and world.now >= due else []

    def early_close(self) -> float | None:
        state = self.state
        if not (state.collecting and state.participants and answered(state)) or absent(state):
            return None
        return max(reply.at for reply in state.replies.values() if reply.message.update) + QUIET_SECONDS

    def window_end(self, start: float) -> float:
        standup = self.state.spec.standup
        return start + standup.collect if standup and self.state.collecting else super().window_end(start)

    def invites(self, post: str) -> bool:
        return self.state.collecting if post == "card" else super().invites(post)

    def classify_message(self, message: e.Message, typed: str) -> e.Message | e.Amended:
        state, author = self.state, message.author
        if not state.collects or author.kind != "person":
            return message
        if not state.end:
            # From someone who is expected, "all good" is an update. From anyone, a wave is not.
            counts = not (is_wordless if author.id in state.participant_ids else is_courtesy)(message.text)
            return message.model_copy(update={"update": counts, "wants_answer": message.calls})
        # Once a standup is over, what its people add is talk about the verdict.
        expected = not state.participants or author.id in state.participant_ids
        is_talk = message.calls or is_courtesy(message.text) or (state.verdicts and is_objection(typed))
        if expected and author.id not in answered(state) and not is_talk:
            return e.Amended(key=message.key, author=author, text=message.text)
        return message


@dataclass(frozen=True)
class Update:
    person: Person
    text: str
    late: bool
    blockers: tuple[str, ...]


def updates(standup: State, flagged: Sequence[str] = ()) -> list[Update]:
    """`flagged` are blockers as the judge quoted them. One counts only if a single person wrote it."""
    written: dict[str, list[str]] = {}
    first: dict[str, tuple[Person, bool]] = {}
    for reply in standup.replies.values():
        if reply.message.update and reply.message.text:
            author = reply.message.author
            written.setdefault(author.id, []).append(_written(standup, reply.message))
            first.setdefault(author.id, (author, reply.seq > standup.collected > 0))
    texts = {user: "\n".join(parts) for user, parts in written.items()}
    quotes = [q for q in map(str.strip, flagged) if q and sum(q in text for text in texts.values()) == 1]
    prompts = standup.spec.standup.prompts if standup.spec.standup else ()
    return [
        Update(first[u][0], text, first[u][1], _blockers(text, prompts, quotes)) for u, text in texts.items()
    ]


def _written(standup: State, message: e.Message) -> str:
    """An update that is only a file, such as a snippet, is that file's words."""
    read = (s.content for s in standup.sources.values() if message.is_wordless and s.message == message.key)
    return "\n".join(one.text for content in read if content for one in content.excerpts) or message.text


def answered(standup: State) -> set[str]:
    return {r.message.author.id for r in standup.replies.values() if r.message.update and r.message.text}


def absent(standup: State) -> list[Person]:
    """Participants who have neither answered nor said that they are away."""
    accounted = answered(standup) | standup.away
    return [person for person in standup.participants if person.id not in accounted]


def away(standup: State) -> list[Person]:
    excused = standup.away - answered(standup)
    return [person for person in standup.participants if person.id in excused]


def _blockers(text: str, prompts: Sequence[str], quotes: Sequence[str]) -> tuple[str, ...]:
    """Whole sentences, so that a "not" is never cut off."""
    numbers = {str(n) for n, prompt in enumerate(prompts, 1) if _ASKS_FOR_BLOCKERS.search(prompt)}
    found, under_heading = [], False
    for piece in _PIECE.split(text[:MAX_READ]):
        mark = _MARK.match(piece)
        assert mark
        said, headed = piece[mark.end() :].strip(), False
        if heading := _HEADING.match(said):
            said, headed = said[heading.end() :], True
        elif mark[1] or _OTHER_HEADING.match(said):
            under_heading, headed = False, mark[1] in numbers
        listed = headed or under_heading
        under_heading = (headed and not said) or (under_heading and piece.lstrip().startswith(("•", "-")))
        clauses = _CLAUSE.split(said)
        undenied = [
            clause for clause in clauses if not (_NOT_BLOCKED.search(clause) or _NOTHING.fullmatch(clause))
        ]
        vouched = listed or any(quote in piece or piece in quote for quote in quotes)
        if any(map(_BLOCKED.search, undenied)) or (vouched and undenied == clauses):
            found.append(said)
    return tuple(dict.fromkeys(found))[:MAX_BLOCKERS]
