"""Runs as a terminal shows them."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from typing import Any

from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bot.discussion.spec import NO_CONSENSUS
from bot.discussion.state import Reply, State, Turn
from bot.discussion.tally import misses
from bot.models.call import Progress
from bot.slack.render.words import cost
from handlers.cli.shell import inert

WIDTH = 100
_COLOURS = ("cyan", "yellow", "magenta", "green", "blue", "red")


class Terminal:
    def __init__(self, *, stderr: bool = False) -> None:
        self._console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)

    async def watch(self, states: AsyncIterator[State]) -> State:
        """Prints each thing once, as it happens, and returns the run at its end."""
        console, shown, skips, opened = self._console, 0, 0, False
        with console.status("") if console.is_terminal else nullcontext() as status:
            async for state in states:
                if state.started and not opened:
                    opened = True
                    self._heading(state)
                for entry in state.talk() if opened else ():
                    if entry.seq > shown:
                        shown = entry.seq
                        self._said(state, entry)
                for skip in state.skips[skips:]:
                    if skip.why not in ("cut", "unusable", "stood_in"):
                        self.line((f"{skip.call.speaker.name} is skipped. {skip.detail}\n", "dim"))
                skips = len(state.skips)
                if status:
                    status.update(Text(inert(_doing(state)), "dim"))
                    # The spinner would draw over a question.
                    status.stop() if state.open_asks else status.start()
        if state.current_verdict:
            self.verdict(state)
        return state

    def whole(self, state: State) -> None:
        self._heading(state)
        for entry in state.talk():
            self._said(state, entry)
        if state.current_verdict or state.advice:
            self.verdict(state)
        for act in state.history:
            what = " ".join(
                filter(None, (act.by.name if act.by else "", act.action.replace("_", " "), act.detail))
            )
            was = f" (was {act.replaced.decision})" if act.replaced else ""
            self.line((f"{_local(act.at)}  ", "dim"), what + was)
        self.line(("Status: ", "bold"), f"{state.status}. {(state.end and state.end.error) or ''}")

    def verdict(self, state: State) -> None:
        ruling = state.verdicts[-1]
        given = ruling.verdict
        label = (
            f"Decided by {ruling.by.name}" if ruling.by else "Advice" if ruling.advisory else "Recommended"
        )
        self.line((f"{'Superseded' if ruling.superseded else label}: {given.decision}", "bold green"))
        for text in filter(None, (given.recommendation, given.summary, given.reasoning)):
            self.line(f"{text}\n")
        lists = {
            "What would settle it" if given.decision == NO_CONSENSUS else "Conditions": given.conditions,
            "Caveats": given.caveats,
            "Dissent": given.dissent,
            "Next steps": [step.text + (f" ({step.owner})" if step.owner else "") for step in ruling.steps],
            "Votes": [f"{person.name}: {option}" for person, option in state.votes.values()],
            "Did not answer": [f"{skip.call.speaker.name}. {skip.detail}" for skip in misses(state)],
        }
        for heading, items in lists.items():
            if items:
                self.line((heading, "bold"), *(f"\n- {item}" for item in items), "\n")
        if given.tally:
            count = ", ".join(f"{option} {ballots}" for option, ballots in given.tally.items())
            against = " The verdict goes against it." if given.against_tally else ""
            self.line((f"The panel's count: {count}.{against}", "dim"))
        self.line((f"Run {state.id}. {cost(state.usage)}", "dim"))

    def runs(self, page: Mapping[str, Any]) -> None:
        if not page["runs"]:
            return self.line('No runs yet. Try: moot discussion start --topic "Should we ship on Friday?"')
        rows = [
            (
                run["id"],
                _local(datetime.fromisoformat(run["created_at"]).timestamp()),
                run["status"],
                (run["verdict"] or {}).get("decision", "")[:20],
                " ".join(run["topic"].split())[:200],
            )
            for run in page["runs"]
        ]
        self.table(("ID", "Started", "Status", "Decision", "Topic"), rows)
        if page["next"]:
            self.line((f"For older ones, add --cursor {page['next']}", "dim"))
        return None

    def table(self, headings: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> None:
        """Only the last column wraps."""
        table = Table(box=None, pad_edge=False)
        for heading in headings:
            table.add_column(heading, no_wrap=heading != headings[-1], overflow="fold")
        for row in rows:
            table.add_row(*(Text(inert(cell)) for cell in row))
        if not self._console.is_terminal:
            self._console.width = 400
        self._console.print(table)

    def line(self, *parts: str | tuple[str, str]) -> None:
        """A part is text, or text and its style."""
        text = Text.assemble(*(inert(p) if isinstance(p, str) else (inert(p[0]), p[1]) for p in parts))
        console = self._console
        console.print(text, width=min(console.width, WIDTH), soft_wrap=not console.is_terminal)

    def _heading(self, state: State) -> None:
        panel = ", ".join(persona.name for persona in state.spec.panelists)
        follows = f", following {state.origin.follows}" if state.origin.follows else ""
        self.line((state.spec.topic, "bold"), (f"\nRun {state.id}{follows}. Panel: {panel}.\n", "dim"))

    def _said(self, state: State, entry: Turn | Reply) -> None:
        if isinstance(entry, Reply):
            return self.line((entry.message.author.name, "bold"), f"\n{entry.message.text}\n")
        speaker, panel = entry.call.speaker, [persona.id for persona in state.spec.panelists]
        colour = _COLOURS[[*panel, speaker.id].index(speaker.id) % len(_COLOURS)]
        about = f"  round {entry.call.round}" + (f", backs {entry.ballot}" if entry.ballot else "")
        about += {True: ", approves", False: ", does not approve", None: ""}[entry.approves]
        about += ", without its tools: its model cannot call functions" * entry.toolless
        about += "".join(
            f"\n{use.name} {use.arguments[:100]} ({use.status})" for use in state.tool_calls_in(entry.call.id)
        )
        return self.line((speaker.name, f"bold {colour}"), (about, "dim"), f"\n{entry.text}\n")


@contextmanager
def loading() -> Iterator[Progress]:
    """A bar for each stage of fetching the built-in model. With nothing to fetch, it shows nothing."""
    console = Console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
    )
    display = bars.Progress(
        *columns, bars.TimeElapsedColumn(), console=console, disable=not console.is_terminal
    )
    stages: dict[str, bars.TaskID] = {}

    def report(label: str, done: int, total: int | None) -> None:
        if label not in stages:
            for earlier in stages.values():
                display.update(earlier, completed=1, total=1)
            stages[label] = display.add_task(label, total=total)
            display.start() if console.is_terminal else console.print(f"{label}…", markup=False)
        display.update(stages[label], completed=done, total=total)

    try:
        yield report
        for stage in stages.values():
            display.update(stage, completed=1, total=1)
    finally:
        if stages and console.is_terminal:
            display.stop()


def _doing(state: State) -> str:
    if state.calls:
        return f"Thinking: {', '.join(call.speaker.name for call in state.calls.values())}"
    return "Waiting for people" if state.waiting else "Starting"


def _local(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC).astimezone():%Y-%m-%d %H:%M}"
