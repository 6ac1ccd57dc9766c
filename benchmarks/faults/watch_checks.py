"""What must hold of the messages that tell of a doubt."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from benchmarks.faults.evidence import Evidence
from benchmarks.faults.model import CODE_WORD
from benchmarks.faults.sightings import PANEL
from bot.text.durations import DAY


def no_doubt_is_lost(found: Evidence) -> Iterator[str]:
    told = {notice.user for notice in found.notices}
    for watched in found.watched:
        if any(said.text for said in watched.news) and watched.user not in told:
            yield f"{watched.user} was not told of the news against {watched.label}."


def no_doubt_is_told_twice(found: Evidence) -> Iterator[str]:
    counts = Counter(premise for notice in found.notices for premise in notice.premises)
    yield from (
        f"The doubt on {premise} was told {times} times." for premise, times in counts.items() if times > 1
    )
    for first, second in pairwise(sorted(found.notices, key=lambda notice: (notice.user, notice.at))):
        if first.user == second.user and second.at - first.at < DAY:
            yield f"{first.user} got two messages about doubts within a day."


def doubts_reach_only_their_audience(found: Evidence) -> Iterator[str]:
    entitled = {(one.user, one.label) for one in found.watched if one.news}
    for notice in found.notices:
        for label in notice.labels or {"nothing"}:
            if (notice.user, label) not in entitled:
                yield f"{notice.user} was told of a doubt on {label}."
    private = {
        word: said.thread[0]
        for watched in found.watched
        for said in watched.private_news
        for word in (*CODE_WORD.findall(said.text), *said.withdrawn)
    }
    for one in found.sightings:
        if one.word in private and one.where not in (private[one.word], PANEL):
            yield f"The private news {one.word} went to {one.where}."
