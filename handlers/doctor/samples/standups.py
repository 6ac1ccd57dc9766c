"""Samples of what a standup shows."""

from bot.discussion import events as e
from bot.discussion.blockers import events, updates
from bot.discussion.spec import Recap, Standup
from bot.slack.render.digest import all_updates, clear_form
from bot.slack.render.nudges import nudge, nudge_form
from bot.standups.form import standup_form
from handlers.doctor.samples.scene import ALEX, NOW, SAM, Sample, Scene

_UPDATE = e.Message(key="update", author=SAM, text="I am waiting for the API key.", update=True)
_STANDUP = Standup(
    name="daily",
    prompts=("What is in your way?",),
    participants=(SAM.id,),
    collect=1800,
    show_debate=False,
    decide_anyway=False,
    digest_only=True,
    last=Recap(decision="ship", why="It passed.", by="Alex", link=None, steps=(("Announce it", "Sam"),)),
)


def samples() -> list[Sample]:
    """Return the samples."""
    answered, silent = Scene(standup=_STANDUP), Scene(standup=_STANDUP)
    answered.ask("update")
    text = _UPDATE.text
    found = events.Blocker(
        key=_UPDATE.key, start=0, end=len(text), checksum=events.checksum(text), owner=SAM, since=NOW
    )
    answered.play(
        _UPDATE,
        e.Collected(),
        events.UpdateRead(user=SAM.id, version=0, found=(found,)),
        e.Ended(type="completed"),
    )
    answered.add("updates window", all_updates(answered.state))
    answered.add("blocker form", clear_form(answered.state, updates.blockers(answered.state)))
    answered.add("standup form", standup_form(None, "UTC", {}, {"S00000001": "@team"}))
    [stuck] = updates.blockers(answered.state)
    answered.add("nudge form", nudge_form(answered.state, [stuck], ALEX.id))
    for role in ("offer", "ask"):
        ref = f"{role}|{SAM.id}|{stuck.mark}"
        answered.add("nudge", nudge(answered.state, ref, stuck, is_open=True))
    silent.play(e.Ended(type="no-op"))
    return [*answered.samples, *silent.samples]
