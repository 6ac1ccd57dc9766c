"""How much of the evidence that people marked in long documents is read, and how much reaches the fact sheet.

The meetings are QMSum's (Zhong et al., 2021), and the contracts ContractNLI's (Koreeda and Manning, 2021).

- The evidence is the words of the marked turns or spans, but for those too short to be recognised.
- A word is read if a prompt that passed the proxy quotes it, and on the sheet if a fact from a source does.
- The deciding passage is the marked one, of at most 80 words, that shares the most and rarest words with the
  data set's answer (QMSum) or with the claim (ContractNLI). It is on the sheet if half of it is.
"""

import json
import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, pairwise, zip_longest
from pathlib import Path
from statistics import mean

from benchmarks.work.overlap import RUN, quoted, words
from benchmarks.work.runner import Runner, token_ratio

SEED, QUESTIONS = 1, 15
LONG = 16_000
"""Characters."""
_PASSAGE_WORDS, _LEAST_EVIDENCE_WORDS = 80, 20


@dataclass(frozen=True)
class Question:
    """A question on a document. `marked` has the positions of the words of each marked turn or span."""

    id: str
    topic: str
    file: str
    text: str
    marked: tuple[range, ...]
    answer: str

    @property
    def evidence(self) -> set[int]:
        return {at for span in self.marked if len(span) >= RUN for at in span}

    def deciding_passage(self) -> range:
        document, wanted = words(self.text), set(words(self.answer))
        counts = Counter(document)

        def weight(passage: range) -> float:
            shared = wanted.intersection(document[at] for at in passage)
            return math.fsum(math.log(len(document) / counts[word]) for word in shared)

        return max((part for span in self.marked if len(span) >= RUN for part in _parts(span)), key=weight)


def draw(data: Path, name: str, half: str) -> list[Question]:
    """Draw a data set's questions, spread over its long documents. No document is in both halves."""
    documents, chance = SETS[name](data), random.Random(SEED)
    chance.shuffle(documents)
    usable = [[one for one in of if len(one.evidence) >= _LEAST_EVIDENCE_WORDS] for of in documents]
    ours = [chance.sample(of, len(of)) for of in usable[half == "score" :: 2]]
    return [*filter(None, chain(*zip_longest(*ours)))][:QUESTIONS]


def measure(question: Question, prompts: Sequence[str], facts: Sequence[str]) -> dict[str, float]:
    """Return one question's shares. The question itself is no quotation, however like the document it is."""
    document, evidence, deciding = words(question.text), question.evidence, question.deciding_passage()
    read = quoted(document, (prompt.replace(question.topic, "") for prompt in prompts))
    sheet = quoted(document, facts)
    return {
        "evidence_read": len(evidence & read) / len(evidence),
        "evidence_on_sheet": len(evidence & sheet) / len(evidence),
        "document_on_sheet": len(sheet) / len(document),
        "deciding_on_sheet": len(sheet.intersection(deciding)) >= len(deciding) / 2,
    }


async def run(runner: Runner, sets: dict[str, Sequence[Question]], until_panel: bool) -> None:
    """Print each data set's shares, as means over its questions."""
    mode = "first-reading" if until_panel else "debate"

    async def debate(question: Question) -> dict:
        material = {question.file: question.text}
        done = await runner.debate(question.id, question.topic, material, until_panel=until_panel)
        facts = [fact["text"] for fact in done.run["facts"] if fact["source"]["name"] == question.file]
        return measure(question, [call.prompt for call in done.calls], facts) | done.summary(material)

    # Both modes keep their calls in the question's folder, so a whole debate reuses its first reading.
    results = await runner.run({f"{one.id}/{mode}": partial(debate, one) for one in chain(*sets.values())})
    for name, questions in sets.items():
        if not (done := [results[key] for one in questions if (key := f"{one.id}/{mode}") in results]):
            continue
        print(f"{name}, {mode}, {len(done)} questions:")
        for key in ("evidence_read", "evidence_on_sheet", "document_on_sheet"):
            print(f"  {key.replace('_', ' ')}: {mean(result[key] for result in done):.0%}")
        print(f"  deciding passage on sheet: {sum(result['deciding_on_sheet'] for result in done)}")
        print(f"  {token_ratio(done)}")
        if not until_panel:
            print(f"  with no verdict: {sum(not result['run']['verdict'] for result in done)}")


def _parts(span: range) -> list[range]:
    count = math.ceil(len(span) / _PASSAGE_WORDS)
    return [span[len(span) * part // count : len(span) * (part + 1) // count] for part in range(count)]


def _meetings(data: Path) -> list[list[Question]]:
    found = []
    for number, line in enumerate((data / "qmsum/val.jsonl").read_text("utf-8").splitlines(), 1):
        meeting = json.loads(line)
        turns = [f"{turn['speaker']}: {turn['content']}" for turn in meeting["meeting_transcripts"]]
        spans = [range(*ends) for ends in pairwise(accumulate(map(len, map(words, turns)), initial=0))]
        text, questions = "\n".join(turns), []
        for index, query in enumerate(meeting["specific_query_list"]):
            marked = chain(
                *(spans[int(first) : int(last) + 1] for first, last in query["relevant_text_span"])
            )
            name = f"qmsum-{number}-{index}"
            questions.append(Question(name, query["query"], "meeting.txt", text, (*marked,), query["answer"]))
        if len(text) > LONG:
            found.append(questions)
    return found


def _contracts(data: Path) -> list[list[Question]]:
    found, given = [], json.loads((data / "contractnli/dev.json").read_text("utf-8"))
    for contract in (one for one in given["documents"] if len(one["text"]) > LONG):
        text, questions = contract["text"], []
        spans = [range(len(words(text[:start])), len(words(text[:end]))) for start, end in contract["spans"]]
        for key, label in contract["annotation_sets"][0]["annotations"].items():
            claim, marked = given["labels"][key]["hypothesis"], tuple(spans[at] for at in label["spans"])
            topic = f"Is this true under the attached contract? {claim}"
            name = f"contractnli-{contract['id']}-{key}"
            questions.append(Question(name, topic, "contract.txt", text, marked, claim))
        found.append(questions)
    return found


SETS = {"qmsum": _meetings, "contractnli": _contracts}
