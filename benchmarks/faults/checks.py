"""What must hold, whatever broke. Each check yields its violations."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from benchmarks.faults.evidence import Evidence
from benchmarks.faults.model import OUTAGE
from benchmarks.faults.people import Place
from benchmarks.faults.poll_checks import (
    answers_reach_only_their_audience,
    latest_choices_count,
    votes_were_shown,
)
from benchmarks.faults.team_checks import (
    notices_reach_their_person_once,
    objections_are_sealed_then_heard_once,
    recaps_come_once,
)
from benchmarks.faults.watch_checks import (
    doubts_reach_only_their_audience,
    no_doubt_is_lost,
    no_doubt_is_told_twice,
)
from storage.runs import LIVE

OWN_ERROR = "error of its own"
LEAVING_SECONDS = 30
"""A message may be on its way when its reader leaves. This is 1.5 s of real time."""
PART = "+"
"""Between a long post's id and the number of a continuation."""
_FACT = re.compile(r"[Ff]act \d+\b")


def one_run_for_each_start(found: Evidence) -> Iterator[str]:
    # A removed record has lost its topic.
    erased = {removal.thread: label for label, removal in found.removals.items() if removal.thread}
    counts = Counter(erased.get(run.thread or ("", ""), run.label) for run in found.runs if run.label)
    for start in found.starts:
        if (runs := counts.pop(start.label, 0)) > 1 or (start.acknowledged and not runs):
            yield f"{start.label} ({start.kind}) has {runs} runs."
    yield from (f"{label} has a run that nobody started." for label in counts)


def every_run_ended(found: Evidence) -> Iterator[str]:
    yield from (f"Run {run.id} is still {run.status}." for run in found.runs if run.status in LIVE)


def no_error_of_its_own(found: Evidence) -> Iterator[str]:
    for run in found.runs:
        if any(OWN_ERROR in why for why in (run.error or "", *run.skips)):
            yield f"Run {run.id} met an error of Moot's own."
    yield from (f"A server: {crash}" for crash in found.crashes)


def posts_once_and_in_order(found: Evidence) -> Iterator[str]:
    counts = Counter(post for posts in found.shown.values() for post in posts)
    yield from (f"The post {post} is there {times} times." for post, times in counts.items() if times > 1)
    due: defaultdict[Place | None, list[tuple[float, str]]] = defaultdict(list)
    for run in found.runs:
        due[run.thread] += run.posts
    repeats = {post for run in found.runs for post in run.repeats}
    for thread in dict.fromkeys([*due, *found.shown]):
        wanted = [post for _, post in sorted(due[thread], key=lambda entry: entry[0])]
        shown = [post for post in found.shown.get(thread, ()) if post.split(":")[1] in ("turn", "verdict")]
        if [post for post in shown if post not in repeats and PART not in post] != wanted:
            yield f"The thread {thread} shows {shown}, not {wanted}."


def parts_follow_their_post(found: Evidence) -> Iterator[str]:
    for posts in found.shown.values():
        for place, post in enumerate(posts):
            whole, _, number = post.partition(PART)
            if (
                number
                and (whole if number == "1" else f"{whole}{PART}{int(number) - 1}") not in posts[:place]
            ):
                yield f"The part {post} does not follow the one before it."


def replies_recorded_once(found: Evidence) -> Iterator[str]:
    counts: Counter[tuple[Place | None, str]] = Counter()
    handed_on: set[tuple[Place | None, str]] = set()
    for run in found.runs:
        for reply in ((run.thread, text) for text in run.replies):
            counts[reply] += reply not in handed_on
            handed_on.discard(reply)
        handed_on.update((run.thread, text) for text in run.handed_on)
    for said in found.said:
        times = counts[said.thread, said.text]
        # An edit may be an event of its own.
        if said.text and (times < 1 if said.withdrawn else times != 1):
            yield f"The reply “{said.text}” in {said.thread} is in the record {times} times."


def results_count_once(found: Evidence) -> Iterator[str]:
    counts = Counter(fact for run in found.runs for why in run.reasons for fact in _FACT.findall(why))
    for said in found.said:
        if said.decides and (times := counts[_FACT.findall(said.text)[0]]) != 1:
            yield f"The result “{said.text}” in {said.thread} decided {times} times."


def results_in_time_are_in_time(found: Evidence) -> Iterator[str]:
    results = {said.thread: float(said.ts) for said in found.said if said.decides}
    for run in found.runs:
        if run.status == "stalled" and run.deadline and results.get(run.thread, math.inf) <= run.deadline:
            yield f"Run {run.id} stalled, though its result came in time."


def outages_are_waited_out(found: Evidence) -> Iterator[str]:
    for run in found.runs:
        if any(OUTAGE in why for why in (run.error or "", *run.skips)):
            yield f"Run {run.id} lost a call to a short outage."


def withdrawn_words_are_gone(found: Evidence) -> Iterator[str]:
    for said in found.said:
        for word in found.code_words.intersection(said.withdrawn):
            yield f"The word {word} in {said.thread} outlived its edit or deletion."
    for poll in found.polls:
        for word in found.code_words.intersection(poll.withdrawn):
            yield f"The answer {word} to {poll.label} outlived its edit or deletion."


def removed_decisions_are_gone(found: Evidence) -> Iterator[str]:
    done = {removal.thread: removal for removal in found.removals.values() if removal.is_done}
    for run in found.runs:
        if removal := done.get(run.thread):
            if run.id in found.on_log or not run.is_removed:
                yield f"Run {run.id} is on the log after its removal."
            if removal.word in found.code_words:
                yield f"The reason {removal.word} outlived the removal of run {run.id}."
        elif run.is_removed:
            yield f"Run {run.id} was removed, though nobody asked for that."


def questions_answered_once(found: Evidence) -> Iterator[str]:
    yield from (f"{user} got {times} answers." for user, times in found.answers.items() if times != 1)


def nothing_for_those_who_left(found: Evidence) -> Iterator[str]:
    for user, left in found.left.items():
        if any(at > left + LEAVING_SECONDS for at in found.direct.get(user, ())):
            yield f"{user} was told of a private channel after leaving it."


def no_action_twice(found: Evidence) -> Iterator[str]:
    approved = {action for run in found.runs for action in run.approved}
    for action, times in found.actions.items():
        if times > 1:
            yield f"The action {action} ran {times} times."
        if action not in approved:
            yield f"The action {action} ran without approval."
    for run in found.runs:
        yield from (
            f"The action {one} is down as done, and never ran."
            for one in run.actions
            if not found.actions[one]
        )


def lookups_are_stored_once(found: Evidence) -> Iterator[str]:
    for run in found.runs:
        yield from (f"Run {run.id} {fault}." for fault in (run.research.faults() if run.research else ()))


def no_slot_twice(found: Evidence) -> Iterator[str]:
    opened = Counter(run.label for run in found.runs if run.kind == "standup")
    for label, slots in found.slots.items():
        if max(len(slots), opened[label]) > len(set(slots)):
            yield f"The standup {label} has {opened[label]} runs for the slots {slots}."


CHECKS = (
    one_run_for_each_start,
    every_run_ended,
    no_error_of_its_own,
    posts_once_and_in_order,
    parts_follow_their_post,
    replies_recorded_once,
    results_count_once,
    results_in_time_are_in_time,
    outages_are_waited_out,
    withdrawn_words_are_gone,
    removed_decisions_are_gone,
    questions_answered_once,
    latest_choices_count,
    votes_were_shown,
    answers_reach_only_their_audience,
    nothing_for_those_who_left,
    no_doubt_is_lost,
    no_doubt_is_told_twice,
    doubts_reach_only_their_audience,
    no_action_twice,
    no_slot_twice,
    lookups_are_stored_once,
    notices_reach_their_person_once,
    objections_are_sealed_then_heard_once,
    recaps_come_once,
)


def violations(found: Evidence) -> list[str]:
    return [violation for check in CHECKS for violation in check(found)]
