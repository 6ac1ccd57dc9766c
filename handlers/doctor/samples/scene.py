"""Plays a made-up run, and keeps each post that its events call for."""

from dataclasses import dataclass
from typing import Any

from bot.discussion import events as e
from bot.discussion.asking import collection
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.fold import begin, fold
from bot.discussion.request import build_spec
from bot.discussion.spec import Origin, Person, Place, Precedent
from bot.discussion.thread import Thread
from bot.slack.api import Json
from bot.slack.posts import Post, called_for, outdated_by, shown_as
from bot.slack.render.blocks import Block, Draft
from bot.slack.render.messages import render

NOW, LATER = 1_900_000_000.0, 1_900_003_600.0
TOPIC = "Should we ship on Friday?"
ALEX, SAM = Person(id="U00000001", name="Alex"), Person(id="U00000002", name="Sam")
PLACE = Place(team="T00000001", channel="C00000001", name="launch", public=True, url="https://a.slack.com/")
TS = "1900000000.000100"
EARLIER = Precedent(
    run="ba9876543210", topic=TOPIC, decision="hold", why="Load.", date="2030-01-07", link=PLACE.link(TS)
)


@dataclass(frozen=True)
class Sample:
    """A message or a view, as Slack would be sent it."""

    name: str
    payload: Json

    @property
    def kind(self) -> str:
        """`message`, `modal` or `home`."""
        return str(self.payload.get("type", "message"))


def sample(name: str, drawn: Draft | Block) -> Sample:
    """Name what a renderer has returned."""
    return Sample(name, {"text": drawn.text, "blocks": drawn.blocks} if isinstance(drawn, Draft) else drawn)


class Scene:
    """A run in memory that has started. `fields` are those of its `Spec`."""

    def __init__(self, *, run: str = "0123456789ab", card: str | None = None, **fields: Any) -> None:
        spec = build_spec(TOPIC, {"options": "ship,hold,wait"}, BUILT_IN).model_copy(update=fields)
        origin = Origin(starter=ALEX.id, channel=PLACE.channel, thread_ts=TS, card=card)
        self.state = begin(run, e.Queued(spec=spec, origin=origin, first_fact=1), NOW)
        self.thread = Thread([self.state])
        self.samples: list[Sample] = []
        self._posted: list[Post] = []
        self.play(e.Located(place=PLACE, roll=(ALEX, SAM), precedents=(EARLIER,)), e.Started())

    def play(self, *events: e.Event) -> int:
        """Fold the events, draw the posts of each, and return the last one's number."""
        for event in events:
            fold(self.state, event, NOW)
            outdated = [post for post in self._posted if post.what in outdated_by(self.state, event)]
            wanted = [shown_as(self.state, post) for post in called_for(self.state, event)]
            self._posted += wanted
            for post in (*wanted, *outdated):
                if draft := render(post.what, post.ref, self.state, self.thread, list):
                    self.samples.append(sample(post.what, draft))
        return self.state.seq

    def ask(self, purpose: collection.Purpose, **fields: Any) -> int:
        """Ask Sam something in private, and return the collection's number."""
        invitee = collection.Invitee(user=SAM.id, ask_at=NOW, remind_at=LATER)
        opened = collection.CollectionOpened(purpose=purpose, invitees=(invitee,), until=LATER, **fields)
        number = self.play(opened)
        self.play(collection.PeopleAsked(collection=number, users=(SAM.id,)))
        return number

    def add(self, name: str, drawn: Draft | Block) -> None:
        self.samples.append(sample(name, drawn))
