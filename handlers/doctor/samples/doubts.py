"""Samples of a decision in doubt: under its verdict, in the message to whoever made it, and its form."""

from bot.discussion import events as e
from bot.discussion.blockers.events import checksum
from bot.discussion.premises.doubts import open_doubts
from bot.discussion.verdicts.brief import Premise
from bot.slack.render.doubts import Item, notice, premises_form
from handlers.doctor.samples.debates import decided
from handlers.doctor.samples.scene import ALEX, PLACE, SAM, TS, Sample

_PREMISE = "The load test passes."


def samples() -> list[Sample]:
    """Return the samples."""
    scene, key = decided(), checksum(_PREMISE)
    state, news = scene.state, {"name": SAM.name, "link": PLACE.link(TS), "text": "It failed today."}
    scene.samples.clear()
    scene.play(
        e.PremisesSet(by=ALEX, premises=(Premise(text=_PREMISE),)),
        e.Doubted(premise=key, run=state.id, channel=PLACE.channel, origin="own", **news),
    )
    scene.add("doubt", notice([Item(state, key, open_doubts(state)[0], is_reopened=True), Item(None, key)]))
    scene.add("premises form", premises_form(state, "0"))
    return scene.samples
