"""A piece of real work: a manager's request, its material, and notes on a good answer.

Each is a folder of `cases/tune` or `cases/score`. `job.toml` has the request, the points that a good answer
makes, and where the real documents come from. The Markdown and CSV files are the team's own situation, and
`figures.py` works out the right figures. All of these are model-written. Keep `cases/score` unread.
"""

import csv
import runpy
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

CASES = Path(__file__).parent / "cases"


@dataclass(frozen=True)
class Job:
    """One job, with the text of each file of its material by name."""

    id: str
    kind: str
    request: str
    material: dict[str, str]
    notes: str


def load(half: str, documents: Path) -> list[Job]:
    """Return the jobs of one half. `documents` is the folder with other people's documents."""
    return [_job(folder, documents) for folder in sorted((CASES / half).glob("job*"))]


def notes(folder: Path) -> str:
    """Return a job's right figures and its points, as Markdown."""
    figures = runpy.run_path(str(folder / "figures.py"))["figures"]()
    lines = [f"- {name}: {value:,.2f}".removesuffix(".00") for name, value in figures.items()]
    points = [f"- {point}" for point in _described(folder)["points"]]
    return "\n".join(["# Right figures", "", *lines, "", "# What a good answer has", "", *points, ""])


def rows(beside: str, name: str) -> list[dict[str, str | float]]:
    """Return the rows of a CSV file in the folder of `beside`, with numbers as numbers."""
    with Path(beside).with_name(name).open(encoding="utf-8") as file:
        return [{column: _value(cell) for column, cell in row.items()} for row in csv.DictReader(file)]


def _value(cell: str) -> str | float:
    with suppress(ValueError):
        return float(cell)
    return cell


def _described(folder: Path) -> dict:
    return tomllib.loads((folder / "job.toml").read_text("utf-8"))


def _job(folder: Path, documents: Path) -> Job:
    described = _described(folder)
    for one in described["documents"]:
        if not (documents / one["file"]).is_file():
            raise SystemExit(
                f"{documents / one['file']} is missing. Save it there from {one['repository']}, "
                f"{one['path']}, at {one['commit']}: {one.get('copy', 'the whole file')}."
            )
    files = [documents / one["file"] for one in described["documents"]]
    files += [*folder.glob("*.md"), *sorted(folder.glob("*.csv"))]
    material = {file.name: file.read_text("utf-8") for file in files}
    return Job(folder.name, described["kind"], described["request"], material, notes(folder))
