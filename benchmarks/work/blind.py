"""Has Moot and one call each do the jobs, lays the answers out for a blind reader, and scores the reading."""

import json
import random
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.work.job import Job
from benchmarks.work.runner import Runner, token_ratio

SEED = 1
MOOT, ONE_CALL = "moot", "one-call"
_BLANK = {"preferred": "", "why": "", "wrong_figures": {"A": [], "B": []}}
_INSTRUCTIONS = """\
# For the reader

Each folder has a manager's request, the material that came with it, and two answers.
Read nothing outside this folder.

1. Read `request.md` and everything in `material/`, and then `A.md` and `B.md`.
2. Decide which answer you would rather have been given, as that manager: which is right, misses less that
   matters, can be checked, and can be acted on. Length and layout count only as far as they help with that.
3. Check every figure in both. `notes.md` has the main ones, worked out in code, and the points that a good
   answer makes. It is model-written, and the material wins where they differ. A figure is wrong if it
   misquotes the material or does not follow from it. Fair rounding is not wrong, nor is a figure that
   follows from a stated, reasonable assumption.
4. Fill in `judgement.json`: `preferred` is "A", "B" or "tie"; `why` is a few sentences; and `wrong_figures`
   has, for each answer, a text for each wrong figure, with what it should be.
"""


async def run(runner: Runner, jobs: Sequence[Job], sides: dict[str, str], reader: Path) -> None:
    """Answer each job both ways, and write a folder in `reader` for each that has both answers."""

    async def debate(job: Job) -> dict:
        done = await runner.debate(f"{job.id}/{MOOT}", job.request, job.material, with_brief=True)
        return {"text": done.brief, **done.summary(job.material)}

    cases = {f"{job.id}/{MOOT}": partial(debate, job) for job in jobs}
    for job in jobs:
        name = f"{job.id}/{ONE_CALL}"
        cases[name] = partial(runner.one_call, name, job.request, job.material)
    results = await runner.run(cases)
    ready = [job for job in jobs if {f"{job.id}/{MOOT}", f"{job.id}/{ONE_CALL}"} <= results.keys()]
    debates = {job.id: results[f"{job.id}/{MOOT}"] for job in ready}
    for job in ready:
        ours = anonymous(debates[job.id]["text"], debates[job.id]["run"]["id"])
        theirs = results[f"{job.id}/{ONE_CALL}"]["text"].strip()
        write_folder(reader / job.id, job, *((ours, theirs) if sides[job.id] == "A" else (theirs, ours)))
    if not ready:
        return
    (reader / "README.md").write_text(_INSTRUCTIONS)
    (runner.out / "key.json").write_text(json.dumps(sides))
    print(f"{len(ready)} jobs are ready for a reader in {reader}. Keep {runner.out} from them.")
    print(f"Debates with no verdict: {sum(not result['run']['verdict'] for result in debates.values())}")
    if others := [debates[job.id] for job in ready if job.kind != "review"]:
        print(f"Reviews excepted, {token_ratio(others)}")


def draw_sides(jobs: Sequence[Job]) -> dict[str, str]:
    """Return the letter of Moot's answer in each job. It is A in half of them."""
    letters = ["AB"[number % 2] for number in range(len(jobs))]
    random.Random(SEED).shuffle(letters)
    return {job.id: letter for job, letter in zip(jobs, letters, strict=True)}


def anonymous(brief: str, run_id: str) -> str:
    """Return a brief without its run, Moot's name, the line with the request, or what it read and searched.

    Warnings in the footer stay, since they are part of the answer.
    """
    text = "\n".join(line for line in brief.splitlines() if run_id[:8] not in line)
    text = re.sub(r"^\*.+\* · \*\*Recommended.*\n+", "", text, count=1, flags=re.MULTILINE)
    text = re.sub(r"^\*Read: .+?\.(?: Searched: .+?”\.)?(?: |(?=\*$))", "*", text, flags=re.MULTILINE)
    return re.sub(r"\bMoot\b", "the assistant", text).strip().removesuffix("\n**").strip()


def write_folder(folder: Path, job: Job, a: str, b: str) -> None:
    """Write what the reader gets for one job. A judgement stays as long as the answers do."""
    answers = {name: f"{text or 'No answer was given.'}\n" for name, text in (("A.md", a), ("B.md", b))}
    files = {"request.md": f"{job.request}\n", "notes.md": job.notes, **answers}
    files |= {f"material/{name}": text for name, text in job.material.items()}
    if not all(
        (folder / name).exists() and (folder / name).read_text("utf-8") == answers[name] for name in answers
    ):
        files["judgement.json"] = json.dumps(_BLANK, indent=1)
    (folder / "material").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")


def score(out: Path, reader: Path) -> None:
    """Print whose answers the reader preferred, and how many figures were wrong in each side's."""
    if not (out / "key.json").exists():
        raise SystemExit(f"{out} has no key. Run `jobs` first, with the same --out and --half.")
    sides, preferred, wrong = json.loads((out / "key.json").read_text()), Counter(), {MOOT: [], ONE_CALL: []}
    for name, letter in sides.items():
        file = reader / name / "judgement.json"
        judgement = json.loads(file.read_text("utf-8")) if file.exists() else _BLANK
        if not judgement["preferred"]:
            continue
        whose = {one: MOOT if one == letter else ONE_CALL for one in "AB"}
        if not (choice := {**whose, "tie": "tie"}.get(judgement["preferred"])):
            raise SystemExit(f'In {file}, `preferred` must be "A", "B" or "tie".')
        preferred[choice] += 1
        for one, side in whose.items():
            wrong[side].append(len(judgement["wrong_figures"][one]))
        print(f"{name}: {choice}; wrong figures: {MOOT} {wrong[MOOT][-1]}, {ONE_CALL} {wrong[ONE_CALL][-1]}")
    print(f"{preferred.total()} of {len(sides)} jobs were read. Ties: {preferred['tie']}")
    for side, counts in wrong.items():
        figures = f"{sum(counts)} wrong figures, in {sum(map(bool, counts))} jobs"
        print(f"{side}: preferred in {preferred[side]}; {figures}")
