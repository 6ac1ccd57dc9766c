"""Scores the log's answers on imported decision records.

python -m benchmarks.asking FOLDER QUESTIONS [--model]

FOLDER holds the records of npryce/adr-tools and adr/madr. Each line of QUESTIONS is a question and the
file that answers it, or nothing. With `--model`, the configured model picks among the matches.
"""

import argparse
import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.config.file import load_config
from bot.config.settings import load_settings
from bot.decisions import importing
from bot.engine.runtime import Runtime
from storage import search


async def main(folder: Path, questions: list[list[str]], with_model: bool) -> None:
    """Print each miss, and the two scores."""
    report, config = importing.ImportReport(), load_config(load_settings())
    records = importing.read_folder(folder, report)
    titles, right = {file.stem: adr.title for file, adr in records.items()}, {True: 0, False: 0}
    with TemporaryDirectory() as scratch:
        async with Runtime.open(f"sqlite:///{scratch}/moot.db", config) as runtime:
            await runtime.log.write(lambda tx: importing.store(tx, records, config, report))
            for question, file in questions:
                if with_model:
                    found = [one["topic"] for one in (await questions.ask(runtime, question))["decisions"]]
                else:
                    rows = await runtime.log.db.read(lambda db, asked=question: search.find(db, asked, 3))
                    found = [row.topic for row in rows]
                is_right = titles[file] in found if file else not found
                right[bool(file)] += is_right
                if not is_right:
                    print(f"{question} gave {found}", flush=True)
    known = sum(bool(file) for _, file in questions)
    print(
        f"{len(records)} records. The right one is in the top three for {right[True]} of {known} questions."
    )
    print(f"Nothing on record for {right[False]} of {len(questions) - known} that were never decided.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--model", action="store_true")
    arguments = parser.parse_args()
    rows = [row.split("\t") for row in arguments.questions.read_text("utf-8").splitlines()]
    asyncio.run(main(arguments.folder, rows, arguments.model))
