"""Measures the work behind a decision, on the model of OPENAI_BASE_URL, OPENAI_API_KEY and MOOT_MODEL."""

import asyncio
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchmarks.work import blind, cost, evidence, job, sharc
from benchmarks.work.proxy import Model
from benchmarks.work.runner import LONGEST_CALL, ROOT, Runner


def parser() -> ArgumentParser:
    place, which, running = (ArgumentParser(add_help=False) for _ in range(3))
    place.add_argument("--half", choices=("tune", "score"), required=True)
    place.add_argument(
        "--out", type=Path, required=True, help="where results are kept; running again resumes"
    )
    which.add_argument("--checkout", type=Path, default=ROOT, help="measure another checkout of Moot")
    running.add_argument("--limit", type=int, help="only the first so many cases, of each data set")
    running.add_argument("--parallel", type=int, default=30, help="cases at once")
    running.add_argument("--timeout", type=float, default=LONGEST_CALL, help="seconds for one call")
    running.add_argument("--again", action="store_true", help="redo finished cases, asking only new prompts")
    all_ = [place, which, running]

    top = ArgumentParser(prog="python -m benchmarks.work", description=__doc__)
    add = top.add_subparsers(dest="command", required=True).add_parser
    jobs = add("jobs", parents=all_, help="real work, by Moot and by one call, for a blind reader")
    jobs.add_argument("--documents", type=Path, required=True, help="the folder of the jobs' real documents")
    for one in (jobs, add("score", parents=[place], help="count what that reader wrote")):
        one.add_argument("--reader", type=Path, required=True, help="the reader's folder, outside --out")
    rules = add("sharc", parents=all_, help="questions on rules, a third with a fact missing")
    rules.add_argument("--way", choices=("moot", "one-call"), help="only this one")
    marked = add("evidence", parents=all_, help="marked evidence in long meetings and contracts")
    marked.add_argument("--set", choices=evidence.SETS, help="only this one")
    marked.add_argument("--first-reading", action="store_true", help="stop when a panelist is first asked")
    for one in (rules, marked):
        one.add_argument("--data", type=Path, required=True, help="holds sharc/, qmsum/ and contractnli/")
    mocked = add("cost", parents=[which], help="time and tokens, on a mock")
    mocked.add_argument("--repeats", type=int, default=3)
    mocked.add_argument("--every", type=int, default=10, help="the mock picks one passage in so many")
    return top


async def main(args: Namespace) -> None:
    if args.command == "cost":
        return await cost.run(args.checkout.resolve(), args.repeats, args.every)
    if args.command == "score":
        return blind.score(args.out / f"jobs-{args.half}", args.reader)
    if not (os.getenv("OPENAI_BASE_URL") and os.getenv("MOOT_MODEL")):
        raise SystemExit("Set OPENAI_BASE_URL and MOOT_MODEL, and OPENAI_API_KEY if the server needs one.")
    seconds, key = min(args.timeout, LONGEST_CALL), os.getenv("OPENAI_API_KEY", "")
    model = Model(os.environ["OPENAI_BASE_URL"], os.environ["MOOT_MODEL"], seconds, key)
    out = args.out / f"{args.command}-{args.half}"
    runner = Runner(model, out, args.parallel, args.again, args.checkout.resolve())
    if args.command == "jobs":
        jobs = job.load(args.half, args.documents)
        await blind.run(runner, jobs[: args.limit], blind.draw_sides(jobs), args.reader)
    elif args.command == "sharc":
        cases = sharc.draw(args.data / "sharc/dev.json", args.half)[: args.limit]
        await sharc.run(runner, cases, [args.way] if args.way else ["moot", "one-call"])
    else:
        names = [args.set] if args.set else evidence.SETS
        sets = {name: evidence.draw(args.data, name, args.half)[: args.limit] for name in names}
        await evidence.run(runner, sets, args.first_reading)


if __name__ == "__main__":
    asyncio.run(main(parser().parse_args()))
