"""Who competes, and in what."""

from dataclasses import dataclass

from benchmarks.peers.workload import Style

MEASURES = ("verdict", "cpu", "crowd")


@dataclass(frozen=True)
class Contestant:
    framework: str
    style: Style
    environment: str | None
    """The name of a file in `requirements`. None is Moot's own."""
    stores: bool
    measures: tuple[str, ...] = MEASURES


# AG2 0.14 refuses the current openai SDK, and in one environment would hold the others back.
ROSTER = {
    "moot-panel": Contestant("moot", "panel", None, stores=True),
    "langgraph-fanned": Contestant("langgraph", "panel", "current", stores=True),
    "moot-fixed": Contestant("moot", "fixed", None, stores=True, measures=("verdict", "cpu")),
    "langgraph-fixed": Contestant("langgraph", "fixed", "current", stores=True),
    "autogen-fixed": Contestant("autogen", "fixed", "current", stores=False),
    "ag2-fixed": Contestant("ag2", "fixed", "ag2", stores=False),
    "moot-picked": Contestant("moot", "picked", None, stores=True, measures=("verdict",)),
    "langgraph-picked": Contestant("langgraph", "picked", "current", stores=True, measures=("verdict",)),
    "autogen-picked": Contestant("autogen", "picked", "current", stores=False, measures=("verdict",)),
    "ag2-picked": Contestant("ag2", "picked", "ag2", stores=False, measures=("verdict",)),
}
