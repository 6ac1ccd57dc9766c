"""What must hold of nudges, checks with people and scheduled recaps."""

from collections.abc import Iterator

from benchmarks.faults.evidence import Evidence
from benchmarks.faults.sightings import PANEL


def notices_reach_their_person_once(found: Evidence) -> Iterator[str]:
    due = {post: user for run in found.runs for post, user in run.notices.items()}
    for post, user in due.items():
        if (times := found.sent.get(user, []).count(post)) != 1:
            yield f"{user} got the notice {post} {times} times."
    for user, posts in found.sent.items():
        for post in posts:
            if (post in due or ":nudge:" in post) and due.get(post) != user:
                yield f"{user} got the notice {post}, which was not for them."


def objections_are_sealed_then_heard_once(found: Evidence) -> Iterator[str]:
    runs = {run.label: run for run in found.runs if run.kind == "debate"}
    for team, run in ((team, runs[team.label]) for team in found.teams if team.label in runs):
        for one in (one for one in found.sightings if one.word == team.word and one.where != team.users[0]):
            if one.where not in (team.channel, PANEL) or one.at < run.checked_at:
                yield f"The objection to {team.label} went to {one.where}, at {one.at}."
        heard = [text for later in found.runs if later.thread == run.thread for text in later.replies]
        for text in run.objections:
            if heard.count(text) != 1:
                yield f"The objection “{text}” to {team.label} is in the record {heard.count(text)} times."


def recaps_come_once(found: Evidence) -> Iterator[str]:
    for team in found.teams:
        posts = [
            post for (channel, _), shown in found.shown.items() if channel == team.channel for post in shown
        ]
        times, outcomes = sum(post.endswith(":recap:") for post in posts), found.recaps.get(team.channel, [])
        if times != outcomes.count("completed") or bool(times) != team.wants_recap:
            yield f"{team.channel} shows {times} recaps, for the slots {outcomes}."
