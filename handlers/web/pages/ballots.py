"""How ballots moved: a lane for each option, a column for each round, a line for each panelist."""

from dataclasses import dataclass
from itertools import pairwise

from bot.discussion.persona import Persona
from bot.discussion.state import State
from bot.slack.render.words import option_name
from handlers.web.pages.transcript import hue
from handlers.web.pages.wording import face

WIDTH, MARGIN = 360, 18
HEAD, LABEL, SEAT, GAP = 22, 26, 28, 6


@dataclass(frozen=True)
class Lane:
    option: str
    top: int
    height: int


@dataclass(frozen=True)
class Track:
    name: str
    face: str
    hue: str
    points: list[tuple[int, int]]
    story: str
    """The same in words."""

    @property
    def curve(self) -> str:
        bends = (
            f"C{(x + u) // 2} {y} {(x + u) // 2} {v} {u} {v}" for (x, y), (u, v) in pairwise(self.points)
        )
        return "M{} {}".format(*self.points[0]) + "".join(bends)


@dataclass(frozen=True)
class Picture:
    columns: dict[int, int]
    """Each round's x."""
    lanes: list[Lane]
    tracks: list[Track]
    height: int
    width: int = WIDTH


def picture(state: State) -> Picture | None:
    rounds = _standings(state)
    if not rounds:
        return None
    step = (WIDTH - 2 * MARGIN) / len(rounds)
    columns = {number: round(MARGIN + step * (index + 0.5)) for index, number in enumerate(rounds)}
    decided = state.verdicts[-1].verdict.decision if state.verdicts else None
    lanes, top = [], HEAD
    seats: dict[tuple[str, str], int] = {}
    for option in state.decisions:
        # A panelist keeps its seat in a lane, so that a line bends only where a ballot moved.
        backers = [p.id for p in state.spec.panelists if any(r.get(p.id) == option for r in rounds.values())]
        if backers or option == decided:
            seats |= {(option, who): top + LABEL + SEAT * at + SEAT // 2 for at, who in enumerate(backers)}
            lanes.append(Lane(option, top, LABEL + SEAT * len(backers) + (GAP if backers else 2)))
            top += lanes[-1].height + GAP

    def track(persona: Persona) -> Track:
        cast = {number: ballots[persona.id] for number, ballots in rounds.items() if persona.id in ballots}
        points = [(columns[number], seats[option, persona.id]) for number, option in cast.items()]
        story = ", ".join(f"{option_name(option)} in round {number}" for number, option in cast.items())
        return Track(persona.name, face(persona), hue(state, persona), points, story)

    tracks = [found for found in map(track, state.spec.panelists) if found.points]
    return Picture(columns, lanes, tracks, top - GAP)


def _standings(state: State) -> dict[int, dict[str, str]]:
    """The ballots that were cast in each round, by panelist."""
    rounds: dict[int, dict[str, str]] = {}
    for turn in state.turns:
        if turn.ballot:
            rounds.setdefault(max(turn.call.round, 1), {})[turn.call.speaker.id] = turn.ballot
    return dict(sorted(rounds.items()))
