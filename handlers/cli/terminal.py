"""Prints a run's JSON for a person at a terminal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime

from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bot.decisions import phrases
from bot.discussion.spec import NO_CONSENSUS
from bot.discussion.talk.state import Turn
from bot.discussion.usage import Usage
from bot.discussion.verdicts import standing
from bot.discussion.verdicts.results import match_option
from bot.discussion.verdicts.tally import misses
from bot.discussion.verdicts.verdict import lists, paragraphs
from bot.models.call import Progress
from bot.slack.render.words import cost
from handlers.cli.shell import NO_RESULT, UNEXPECTED, print_error, printable
from handlers.service import Debate, Json

WIDTH = 100
OTHER_FACTS = 12
"""How many facts are printed under a verdict besides those that it rests on."""
_COLOURS = ("cyan", "yellow", "magenta", "green", "blue", "red")


class Terminal:
    """Styled output, in which no text is read as markup or as a control code."""

    def __init__(self, *, stderr: bool = False) -> None:
        self._console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)

    @contextmanager
    def live(self, *, quiet: bool = False) -> Iterator[Callable[[Debate], None]]:
        """Give a function to call with each version of a run. It prints each new thing once.

        With `quiet` it prints only the verdict, unless a person is asked something and needs the turns.
        """
        console, shown, skips, opened = self._console, 0, 0, False
        with console.status("") if console.is_terminal else nullcontext() as status:

            def show(debate: Debate) -> None:
                nonlocal shown, skips, opened
                run, state = debate.json, debate.state
                is_shown = not quiet or bool(state and state.open_questions)
                if is_shown and not opened and (state.started if state else run["status"] != "queued"):
                    opened = True
                    self._heading(debate)
                for number, turn, notes in _turns(debate) if opened and is_shown else ():
                    if number > shown:
                        shown = number
                        self._turn(run, turn, notes)
                for skip in state.skips[skips:] if state and is_shown else ():
                    skips += 1
                    if skip.why not in ("cut", "unusable", "stood_in"):
                        self.line((f"{skip.call.speaker.name} is skipped. {skip.detail}\n", "dim"))
                if status:
                    status.update(Text(printable(_activity(debate)), "dim"))
                    # The spinner would draw over a question.
                    status.stop() if run["ended_at"] or (state and state.open_questions) else status.start()
                if run["ended_at"] and run["verdict"]:
                    self.verdict(debate, other_facts=0 if quiet else OTHER_FACTS)

            yield show

    def describe(self, debate: Debate) -> None:
        """Print a whole run: its turns, its verdict, every fact and its history."""
        run = debate.json
        self._heading(debate)
        for _, turn, notes in _turns(debate):
            self._turn(run, turn, notes)
        if run["verdict"] or run["advice"]:
            self.verdict(debate, other_facts=len(run["facts"]))
        else:
            self._list("Sources", _sources(run))
            self._list("Facts", [*map(phrases.linked_quotation, run["facts"])])
        for act in run["history"]:
            what = " ".join(filter(None, (act["name"], act["action"].replace("_", " "), act["detail"])))
            was = f" (was {act['replaced']['decision']})" if act["replaced"] else ""
            self.line((f"{_local_time(act['at'])}  ", "dim"), what + was)
        self.line(("Status: ", "bold"), f"{run['status']}. {run['error'] or ''}")

    def verdict(self, debate: Debate, other_facts: int = OTHER_FACTS) -> None:
        """Print a run's verdict, or else the judge's advice."""
        run, missed = debate.json, misses(debate.state) if debate.state else []
        given = run["verdict"] or run["advice"]
        self.line((f"{_standing(run)}: {given['decision']}", "bold green"))
        if doubt := standing.doubts(given):
            self.line((f"{doubt}\n", "yellow"))
        for text in filter(None, (given["recommendation"], given["summary"], given["reasoning"])):
            self.line(f"{text}\n")
        cited = phrases.rests_on(given["rests_on"], run["facts"])
        listed = {
            "Rests on": [*map(phrases.linked_quotation, cited)],
            **{heading: [text] for heading, text in paragraphs(given).items() if text},
            **phrases.people_view(given, run["facts"]),
            **lists(given),
            "Dissent": given["dissent"],
            "Next steps": [a["text"] + (f" ({a['owner']})" if a["owner"] else "") for a in given["actions"]],
            "Votes": phrases.votes(run["votes"]),
            "Their result": phrases.vote_result(run["votes"], given.get("vote_result", [])),
            "Did not answer": [f"{skip.call.speaker.name}. {skip.detail}" for skip in missed],
        }
        for heading, items in {**listed, "Sources": _sources(run)}.items():
            self._list(heading, items)
        others = [fact for fact in run["facts"] if fact not in cited]
        shown = [*map(phrases.linked_quotation, others[:other_facts])]
        self._list("Other facts" if cited else "Facts", shown)
        if len(others) > other_facts:
            self.line((f"For every fact: moot discussion describe {run['id']}", "dim"))
        if run.get("brief"):
            self.line((f"For the work behind it: moot discussion brief {run['id']}", "dim"))
        if given["tally"]:
            count = ", ".join(f"{option} {ballots}" for option, ballots in given["tally"].items())
            against = " The verdict goes against it." if given["against_tally"] else ""
            self.line((f"The panel's count: {count}.{against}", "dim"))
        usage = Usage.model_validate(run["usage"] | {"priced_usd": run["usage"]["cost_usd"] or 0})
        self.line((f"Run {run['id']}. {cost(usage)}", "dim"))

    def markdown(self, text: str) -> None:
        """Print a document: laid out on a terminal, and elsewhere as it is."""
        from rich.markdown import Markdown

        console = self._console
        if console.is_terminal:
            console.print(Markdown(printable(text), hyperlinks=False), width=min(console.width, WIDTH))
        else:
            console.file.write(printable(text))

    def runs(self, page: Json) -> None:
        """Print a page of runs as a table."""
        if not page["runs"]:
            return self.line('No runs yet. Try: moot discussion start --topic "Should we ship on Friday?"')
        rows = [
            (
                run["id"],
                _local_time(run["created_at"]),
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
        """Print a table in which only the last column wraps."""
        table = Table(box=None, pad_edge=False)
        for heading in headings:
            table.add_column(heading, no_wrap=heading != headings[-1], overflow="fold")
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        if not self._console.is_terminal:
            self._console.width = 400
        self._console.print(table)

    def line(self, *parts: str | tuple[str, str]) -> None:
        """Print a line. A part is text, or text and its style."""
        text = Text.assemble(
            *(printable(p) if isinstance(p, str) else (printable(p[0]), p[1]) for p in parts)
        )
        console = self._console
        console.print(text, width=min(console.width, WIDTH), soft_wrap=not console.is_terminal)

    def _list(self, heading: str, items: Sequence[str]) -> None:
        if items:
            self.line((heading, "bold"), *(f"\n- {item}" for item in items), "\n")

    def _heading(self, debate: Debate) -> None:
        run, state = debate.json, debate.state
        names = [p.name for p in state.spec.panelists] if state else map(str.capitalize, run["panelists"])
        follows = f", following {run['follows']}" if run["follows"] else ""
        self.line(
            (run["topic"], "bold"), (f"\nRun {run['id']}{follows}. Panel: {', '.join(names)}.\n", "dim")
        )

    def _turn(self, run: Json, turn: Json, notes: str) -> None:
        if turn["kind"] != "agent":
            return self.line((turn["name"], "bold"), f"\n{turn['text']}\n")
        colour = _COLOURS[[*run["panelists"], turn["speaker"]].index(turn["speaker"]) % len(_COLOURS)]
        about = f"  round {turn['round']}" + (f", backs {turn['ballot']}" if turn["ballot"] else "")
        about += {True: ", approves", False: ", does not approve", None: ""}[turn.get("approves")]
        said = ("\nRepeats an earlier turn.\n", "dim") if turn.get("repeats") else f"\n{turn['text']}\n"
        return self.line((turn["name"], f"bold {colour}"), (about + notes, "dim"), said)


def exit_code(run: Json, expect: str | None) -> int:
    """Return what a debate's end means to a script, and print the reason unless that is success."""
    if not run["verdict"]:
        why = f"Run {run['id']} has no verdict ({run['status']}). {run['error'] or ''}"
        return print_error(why.strip(), NO_RESULT)
    decision, possible = run["verdict"]["decision"], list(dict.fromkeys([*run["options"], NO_CONSENSUS]))
    if expect is not None and match_option(expect, possible) != decision:
        return print_error(f"The decision is {decision}, not {expect}.", UNEXPECTED)
    return 0


@contextmanager
def loading() -> Iterator[Progress]:
    """Show a bar for each stage of fetching the built-in model, if there is anything to fetch."""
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


def _turns(debate: Debate) -> Iterator[tuple[int, Json, str]]:
    """Yield each turn, with a rising number and any notes on its tools."""
    turns, state = debate.json["turns"], debate.state
    if state is None:
        yield from ((number, turn, "") for number, turn in enumerate(turns, 1))
        return
    for entry, turn in zip(state.talk(), turns, strict=True):
        notes = ""
        if isinstance(entry, Turn):
            notes = ", without the tools that need approval: its model cannot call functions" * entry.toolless
            for call in state.tool_calls_in(entry.call.id):
                notes += f"\n{call.name} {call.arguments[:100]} ({call.status})"
        yield entry.seq, turn, notes


def _sources(run: Json) -> list[str]:
    words = {"read": "read.", "partly": "partly read.", "unread": "not read."}
    return [
        f"{one['name']}: {words[one['status']]} {one['why'] or ''}".strip() for one in run.get("sources", ())
    ]


def _standing(run: Json) -> str:
    given = run["verdict"] or run["advice"]
    if given["standing"] == "decided":
        who = given["accepted_by"] or given["decided_by"]
        names = {act["by"]: act["name"] for act in run["history"]}
        return f"Decided by {names.get(who, who)}"
    return (
        "Superseded" if given["standing"] == "superseded" else "Recommended" if run["verdict"] else "Advice"
    )


def _activity(debate: Debate) -> str:
    if debate.state and debate.state.awaits_source:
        return "Reading sources"
    if debate.state and debate.state.calls:
        return f"Thinking: {', '.join(call.speaker.name for call in debate.state.calls.values())}"
    return "Waiting for people" if debate.json["status"] == "waiting" else "Starting"


def _local_time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
