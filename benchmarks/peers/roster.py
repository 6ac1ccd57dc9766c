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
    measures: tuple[str, ...] = MEASURES


# AG2 0.14 refuses the current openai SDK, and in one environment would hold the others back.
ROSTER = {
    "moot-panel": Contestant("moot", "panel", None),
    "langgraph-fanned": Contestant("langgraph", "panel", "current"),
    "moot-fixed": Contestant("moot", "fixed", None, measures=("verdict", "cpu")),
    "langgraph-fixed": Contestant("langgraph", "fixed", "current"),
    "autogen-fixed": Contestant("autogen", "fixed", "current"),
    "ag2-fixed": Contestant("ag2", "fixed", "ag2"),
    "moot-picked": Contestant("moot", "picked", None, measures=("verdict",)),
    "langgraph-picked": Contestant("langgraph", "picked", "current", measures=("verdict",)),
    "autogen-picked": Contestant("autogen", "picked", "current", measures=("verdict",)),
    "ag2-picked": Contestant("ag2", "picked", "ag2", measures=("verdict",)),
}
