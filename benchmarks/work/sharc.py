"""Questions on real rules, a third of them with a fact missing, from ShARC (Saeidi et al., 2018)."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from benchmarks.work.runner import Runner

SEED, EACH = 1, 10
OPEN = "open"
LABELS = ("yes", "no", OPEN)
_OPTIONS = ("--options", "yes,no,conditional")
_LAST_LINE = (
    "End with a line that is `ANSWER: yes`, `ANSWER: no`, or, if it depends on something that you "
    "were not told, `ANSWER: conditional`."
)


@dataclass(frozen=True)
class Case:
    """A question, and what is known. Its label is `open` where ShARC's answer is another question."""

    id: str
    question: str
    material: dict[str, str]
    label: str


def said_by_moot(run: dict) -> str | None:
    """The scoring rule: a case is right when this is its label. No verdict is never right.

    A verdict is open when its decision is neither yes nor no. That holds for all cases alike, so hedging
    on every one gets only a third right.
    """
    if not run["verdict"]:
        return None
    decision = run["verdict"]["decision"].lower()
    return decision if decision in ("yes", "no") else OPEN


def said_in_one_call(text: str) -> str | None:
    """The same rule, for the last line of one call."""
    found = re.findall(r"answer\W*:\W*(yes|no|conditional)\b", text.lower())
    return found[-1].replace("conditional", OPEN) if found else None


def draw(file: Path, half: str) -> list[Case]:
    """Draw ten cases of each label, spread over the rules. No web page gives rules to both halves."""
    items = [item for item in json.loads(file.read_text("utf-8")) if item["answer"] != "Irrelevant"]
    chance, pages = random.Random(SEED), sorted({item["source_url"] for item in items})
    chance.shuffle(pages)
    chance.shuffle(items)
    ours, by_label = pages[half == "score" :: 2], []
    for label in LABELS:
        by_rule = defaultdict(list)
        for item in items:
            if item["source_url"] in ours and _label(item) == label:
                by_rule[item["snippet"]].append(item)
        rules = chance.sample(list(by_rule.values()), len(by_rule))
        by_label.append([*filter(None, chain(*zip_longest(*rules)))][:EACH])
    return [_case(item) for item in chain(*zip(*by_label, strict=True))]


async def run(runner: Runner, cases: Sequence[Case], ways: Sequence[str]) -> None:
    """Print how many each way gets right, in all and by label."""

    async def debate(name: str, case: Case) -> dict:
        return (await runner.debate(name, case.question, case.material, _OPTIONS)).summary(case.material)

    async def one_call(name: str, case: Case) -> dict:
        return await runner.one_call(name, f"{case.question}\n\n{_LAST_LINE}", case.material)

    asks = {"moot": debate, "one-call": one_call}
    named = {way: {f"{case.id}/{way}": case for case in cases} for way in ways}
    results = await runner.run(
        {name: partial(asks[way], name, case) for way in ways for name, case in named[way].items()}
    )
    for way in ways:
        done = [(case.label, results[name]) for name, case in named[way].items() if name in results]
        pairs = Counter(
            (label, said_by_moot(result["run"]) if way == "moot" else said_in_one_call(result["text"]))
            for label, result in done
        )
        right, tokens = sum(pairs[label, label] for label in LABELS), sum(r["input_tokens"] for _, r in done)
        print(
            f"{way}: {right} of {len(done)} right ({right / (len(done) or 1):.0%}), {tokens:,} input tokens"
        )
        for label in LABELS:
            counts = ", ".join(f"{said or 'nothing'} {pairs[label, said]}" for said in (*LABELS, None))
            print(f"  where {label} is right, it said: {counts}")
        if way == "moot":
            hedged = [label for label, result in done if _is_flat_with_unknowns(result["run"])]
            print(f"  a yes or no with unknowns in its brief: {len(hedged)}, {hedged.count(OPEN)} open")


def _is_flat_with_unknowns(run: dict) -> bool:
    """These are scored as flat, since the JSON does not say whether an unknown would change the decision."""
    return said_by_moot(run) in ("yes", "no") and bool((run.get("brief") or {}).get("unknowns"))


def _label(item: dict) -> str:
    return {"Yes": "yes", "No": "no"}.get(item["answer"], OPEN)


def _case(item: dict) -> Case:
    """Leave out `evidence`, and shuffle `history`, whose last answer often gives the result away."""
    history = random.Random(item["utterance_id"]).sample(item["history"], len(item["history"]))
    answers = [
        f'Asked "{one["follow_up_question"]}", I answered: {one["follow_up_answer"]}.' for one in history
    ]
    known = "\n\n".join(filter(None, [item["scenario"].strip(), *answers]))
    text = f"# The rule\n\n{item['snippet']}\n" + (f"\n# About me\n\n{known}\n" if known else "")
    return Case(item["utterance_id"][:10], item["question"], {"case.md": text}, _label(item))
