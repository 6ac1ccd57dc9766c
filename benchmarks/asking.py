"""Scores answers over a made-up quarter and real decision records, on the configured model.

python -m benchmarks.asking FOLDER QUESTIONS RESULTS [--limit N] [--at-once 40]

FOLDER has the records of npryce/adr-tools in `adr-tools`, and those of adr/madr in `madr`. QUESTIONS is
`questions/tune.jsonl` or `score.jsonl`. An answer is right if its claims link every entry that the case
`needs`, and no other than those that it `allows`. Where it needs none, the model must say that nothing is on
record. Each answer is added to RESULTS, and running again goes on from there.
"""

import argparse
import asyncio
import json
import logging
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zoneinfo import ZoneInfo

import httpx2

from benchmarks import made_up
from bot.clock import Clock
from bot.config.file import load_config
from bot.config.settings import load_settings
from bot.decisions import importing, questions
from bot.decisions.adr import Adr
from bot.decisions.entries import EntryJson
from bot.decisions.inquiry import Question
from bot.engine.runtime import Runtime
from bot.eventlog.transaction import Transaction
from bot.models import connection

Case = dict[str, Any]

QUARTER = tomllib.loads((Path(__file__).parent / "questions" / "quarter.toml").read_text("utf-8"))
ZONE = ZoneInfo("Europe/Berlin")
PATIENCE = 86_400


class QuartersEnd(Clock):
    """Runs on from the morning of the day on which the questions are asked."""

    def __init__(self) -> None:
        super().__init__()
        self.shift = _morning(QUARTER["today"]) - super().now()

    def now(self) -> float:
        return super().now() + self.shift


def _morning(day: date) -> float:
    return datetime.combine(day, time(10), ZONE).timestamp()


def write_quarter(tx: Transaction) -> dict[str, str]:
    """Return the cases' ids by run."""
    runs: dict[str, str] = {}
    for one in QUARTER["decisions"]:
        tx.now, rest = _morning(one["day"]), {"by": one.get("by"), "steps": one.get("steps", ())}
        words = one["channel"], one["topic"], one["decision"], one["why"]
        runs[one["id"]] = made_up.decision(tx, *words, **rest, replaces=runs.get(one.get("replaces"))).id
    for one in QUARTER["debates"]:
        tx.now = _morning(one["day"])
        runs[one["id"]] = made_up.debate(tx, one["channel"], one["topic"], one["by"], one.get("decider")).id
    for one in QUARTER["standups"]:
        tx.now = _morning(one["day"])
        made_up.standup(tx, one["channel"], one["said"], one.get("cleared", ()))
    return {run: name for name, run in runs.items()}


def case_id(entry: EntryJson, names: Mapping[str, str]) -> str:
    """A blocker counts as the update that it is in. `names` has the quarter's runs, and imported titles."""
    if entry["kind"] in ("update", "blocker"):
        return f"{entry['by_name']} {entry['at'][5:10]}"
    name = names.get(entry["run"]) or names[entry["title"]]
    return f"{name}/{entry['id'].rpartition('/')[2]}" if entry["kind"] == "step" else name


def is_right(case: Case, linked: set[str]) -> bool:
    """A next step's own decision may always be linked beside it."""
    parents = {one.rpartition("/")[0] for one in case["needs"]}
    return {*case["needs"]} <= linked <= {*case["needs"], *case.get("allows", ()), *parents}


async def try_case(runtime: Runtime, names: Mapping[str, str], case: Case) -> Case:
    """Ask a case's question, after the one that it follows, if any."""
    conversation, calls, checked = case["question"] if "after" in case else None, 0, True
    for text in filter(None, (case.get("after"), case["question"])):
        question = Question(text, ZONE, made_up.person(case["asker"]), conversation=conversation)
        found = await questions.answer(runtime, question, partial(questions.read_all, runtime))
        calls, checked = max(calls, found["usage"]["calls"]), checked and found["checked"]
    cited = {one for claim in found["claims"] for one in claim["entries"]}
    linked = {case_id(entry, names) for entry in found["entries"] if entry["id"] in cited}
    shown = [case_id(entry, names) for entry in found["entries"]]
    result = {"right": found["checked"] and is_right(case, linked), "checked": checked, "calls": calls}
    return (
        case
        | result
        | {"linked": sorted(linked), "shown": shown}
        | {k: found[k] for k in ("searched", "answer")}
    )


class Failures(logging.Handler):
    """Notes the tasks whose model timed out or failed, which says nothing of how well it answers."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.of_task: dict[object, str] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.of_task[asyncio.current_task()] = record.getMessage()


async def main(records: Mapping[Path, Adr], cases: list[Case], results: Path, at_once: int) -> None:
    questions.SECONDS, connection._TIMEOUT = PATIENCE, httpx2.Timeout(PATIENCE, pool=None)
    config, failures, room = load_config(load_settings()), Failures(), asyncio.Semaphore(at_once)
    config = replace(config, limits=replace(config.limits, day_tokens=10**9))
    questions.logger.addHandler(failures)
    with TemporaryDirectory() as scratch, results.open("a+", encoding="utf-8") as file:
        file.seek(0)
        done = {one["question"]: one for one in map(json.loads, file)}
        async with Runtime.open(f"sqlite:///{scratch}/moot.db", config, QuartersEnd()) as runtime:
            await importing.store(runtime.log, records, config, importing.ImportReport())
            names = {adr.title: f"{path.parent.name}/{path.name[:4]}" for path, adr in records.items()}
            names |= await runtime.log.write(write_quarter)

            async def run(case: Case) -> None:
                async with room:
                    result = await try_case(runtime, names, case)
                if asyncio.current_task() not in failures.of_task:
                    done[case["question"]] = result
                    print(json.dumps(result, ensure_ascii=False), file=file, flush=True)

            await asyncio.gather(*(run(case) for case in cases if case["question"] not in done))
    report(
        [done[case["question"]] for case in cases if case["question"] in done], [*failures.of_task.values()]
    )


def report(results: list[Case], failures: list[str]) -> None:
    for one in (one for one in results if not one["right"]):
        print(f"Wrong: {one['question']} It needs {one['needs']}, and links {one['linked']}.")
    for name, needs in {
        "One entry": (1,),
        "Several": range(2, 99),
        "No answer": (0,),
        "All": range(99),
    }.items():
        group = [one["right"] for one in results if len(one["needs"]) in needs]
        print(f"{name}: {sum(group)} of {len(group)} right.")
    unchecked = [one for one in results if not one["checked"]]
    has_all = sum(bool(one["needs"]) and {*one["needs"]} <= {*one["shown"]} for one in unchecked)
    print(f"Only matches: {len(unchecked)}, of which {has_all} show all that is needed.")
    print(f"Most model calls for an answer: {max((one['calls'] for one in results), default=0)}.")
    print(f"Timed out or failed, and left for the next run: {len(failures)}.", *{*failures})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("folder", "questions", "results"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--limit", type=int, help="only so many of the questions")
    parser.add_argument("--at-once", type=int, default=40, help="questions side by side")
    args = parser.parse_args()
    asked = [*map(json.loads, args.questions.read_text("utf-8").splitlines())][: args.limit]
    asyncio.run(
        main(importing.read_folder(args.folder, importing.ImportReport()), asked, args.results, args.at_once)
    )
