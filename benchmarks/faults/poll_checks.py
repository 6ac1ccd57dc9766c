"""What must hold of private answers. It is worked out from what people did, without Moot's own counting."""

import math
from collections import defaultdict
from collections.abc import Iterator

from benchmarks.faults.evidence import Evidence, Run
from benchmarks.faults.sightings import PANEL
from benchmarks.faults.voters import Choice, Poll

ON_ITS_WAY = 30
"""What is sent so few seconds before answers close may count or not. This is 1.5 s of real time."""
FEWEST_ANONYMOUS = 3


def latest_choices_count(found: Evidence) -> Iterator[str]:
    for poll, run in _polls(found):
        if run.released_at == math.inf:
            if run.status == "completed" and _answering(poll, run, -ON_ITS_WAY) >= _fewest(poll):
                yield f"{poll.label} left out answers that came in time."
            continue
        if run.is_taken_back:
            staying = [made for made in poll.choices.values() if None not in _may_count(made, run)]
            if run.votes or len(staying) >= FEWEST_ANONYMOUS:
                yield f"{poll.label} took its answers back, with the votes {run.votes}: {poll.choices}."
            continue
        for user, made in poll.choices.items():
            if (vote := run.votes.get(user)) not in (right := _may_count(made, run)):
                yield f"{poll.label} counts {vote} for {user}, not one of {right}: {made}, {run.closed_at}."


def votes_were_shown(found: Evidence) -> Iterator[str]:
    """Whoever sends the form sees their choice in it."""
    for poll, run in _polls(found):
        for user, vote in run.votes.items():
            picked = [choice.option for choice in poll.choices.get(user, ()) if not choice.ts]
            if vote not in (*picked, *found.receipts.get(user, [])[-1:]):
                yield f"{poll.label} counts {vote} for {user}, who was shown {found.receipts.get(user)}."


def answers_reach_only_their_audience(found: Evidence) -> Iterator[str]:
    seen = defaultdict(list)
    for one in found.sightings:
        seen[one.word].append(one)
    for poll, run in _polls(found):
        are_enough = _answering(poll, run, ON_ITS_WAY) >= _fewest(poll)
        for word, writer in poll.writers.items():
            for one in (one for one in seen[word] if one.where != writer):
                if one.where not in (poll.channel, PANEL):
                    yield f"The answer {word} to {poll.label} went to {one.where}."
                elif one.at < run.released_at:
                    yield f"The answer {word} to {poll.label} went to {one.where} while it was sealed."
                elif not are_enough:
                    yield f"The answer {word} to {poll.label} went to {one.where}, though too few answered."


def _polls(found: Evidence) -> Iterator[tuple[Poll, Run]]:
    runs = {run.label: run for run in found.runs}
    return ((poll, runs[poll.label]) for poll in found.polls if poll.label in runs)


def _fewest(poll: Poll) -> int:
    return FEWEST_ANONYMOUS if poll.is_anonymous else 1


def _answering(poll: Poll, run: Run, margin: float) -> int:
    """Counts those who may have had an answer at the close, or with a margin below 0, who surely had."""

    def stood(choice: Choice) -> bool:
        is_known = margin > 0 or (choice.is_acknowledged and choice.ts not in run.unclear)
        return is_known and choice.at < run.closed_at + margin and choice.deleted_at > run.closed_at - margin

    return sum(any(map(stood, made)) for made in poll.choices.values())


def _may_count(made: list[Choice], run: Run) -> list[str | None]:
    """Goes back from the latest choice to the first that must have been counted."""
    options: list[str | None] = []
    for choice in reversed(made):
        if choice.at > run.closed_at or choice.deleted_at < math.inf:
            continue
        options.append(choice.option)
        if choice.is_acknowledged and choice.ts not in run.unclear and choice.at < run.closed_at - ON_ITS_WAY:
            return options
    return [*options, None]
