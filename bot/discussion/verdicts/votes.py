"""Counts people's votes: by backers, or for rankings by the Schulze method. Ties stay ties."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby, permutations
from operator import itemgetter

from bot.discussion.events import Voted
from bot.discussion.spec import Person
from bot.discussion.state import State

Places = list[list[str]]
"""Options from first place to last. Those that tie share a place."""


def votable(state: State) -> list[str]:
    """The options worth a button: "Which database?" is not answered by yes or no."""
    if state.spec.options:
        return state.options
    chosen = {*state.ballots.values(), *(ruling.verdict.decision for ruling in state.verdicts)}
    chosen |= {vote.option for vote in state.votes.values()}
    is_choice = len(state.options) > 3 and not chosen & {"yes", "no"}
    hidden = {*state.same_as, *(("yes", "no") if is_choice else ())}
    return [option for option in state.options if option not in hidden]


def voters(state: State) -> dict[str, list[Person]]:
    """List who backs each option, the most backed first. A ranking backs its first choice."""
    by_option: dict[str, list[Person]] = {}
    for vote in state.votes.values():
        for option in backed(state, vote.choices):
            by_option.setdefault(option, []).append(vote.by)
    return dict(sorted(by_option.items(), key=lambda item: -len(item[1])))


def dissenters(state: State, decision: str) -> list[Voted]:
    """List the votes that do not back `decision`, of those who could have."""
    early = state.early_votes if decision in state.plans else ()
    return [
        vote
        for key, vote in state.votes.items()
        if key not in early and decision not in backed(state, vote.choices)
    ]


def is_split(state: State) -> bool:
    """Tell whether some vote goes against an option that came first."""
    return len(voters(state)) > 1 and any(dissenters(state, option) for option in result(state)[0])


def backed(state: State, choices: tuple[str, ...]) -> tuple[str, ...]:
    """Return the choices that count as backing an option. Of a ranking, that is only the first."""
    return choices if state.spec.vote == "multiple" else choices[:1]


def result(state: State) -> Places:
    """Order the options that anyone chose."""
    if state.spec.vote == "ranked":
        return schulze([vote.choices for vote in state.votes.values()])
    return by_count(option for vote in state.votes.values() for option in vote.choices)


def by_count(chosen: Iterable[str]) -> Places:
    """Order options by how often each was chosen."""
    counts = Counter(chosen).most_common()
    return [sorted(option for option, _ in level) for _, level in groupby(counts, itemgetter(1))]


def schulze(rankings: Collection[Sequence[str]]) -> Places:
    """Order options by their strongest chains of wins, one against one, measured in winning votes.

    What a ranking leaves out comes after all that it names, in no order.
    """
    options = sorted({option for ranking in rankings for option in ranking})
    prefer = dict.fromkeys(permutations(options, 2), 0)
    for ranking in rankings:
        for index, better in enumerate(ranking):
            for worse in set(options) - set(ranking[: index + 1]):
                prefer[better, worse] += 1
    strength = {(a, b): votes if votes > prefer[b, a] else 0 for (a, b), votes in prefer.items()}
    for via, a, b in permutations(options, 3):
        strength[a, b] = max(strength[a, b], min(strength[a, via], strength[via, b]))
    places = []
    while options:
        beaten = {b for a, b in permutations(options, 2) if strength[a, b] > strength[b, a]}
        places.append([option for option in options if option not in beaten])
        options = [option for option in options if option in beaten]
    return places


def in_words(places: Places) -> list[str]:
    """Write each place as a line. After a tie of two for first comes third."""
    lines, place = [], 1
    for options in places:
        lines.append(f"{place}. {' = '.join(options)}" + " (tie)" * (len(options) > 1))
        place += len(options)
    return lines
