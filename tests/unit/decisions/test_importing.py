"""Folders of records go in and out, and nothing is lost or doubled."""

import asyncio
import re
import shutil

import pytest

from bot.calendar.dates import utc_day
from bot.config.config import Config
from bot.decisions import finding, importing
from bot.decisions.adr_folder import write_folder
from bot.engine.runtime import Runtime
from tests.support.databases import database_url


def record(title, decision, status="Accepted", date="2021-03-04"):
    return f"# {title}\n\nDate: {date}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


SHOP = {
    "0001-keep-records.md": record("1. Keep records", "We will keep a record of each decision."),
    "0002-database.md": record("2. Database", "We will use Postgres."),
    "0003-queue.md": record("3. Queue", "We will use SQS."),
}


class Project:
    def __init__(self, log, folder):
        self.log, self.folder = log, folder

    async def imported(self, files=None):
        """With `files`, the folder is replaced first."""
        if files is not None:
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir()
            for name, text in files.items():
                (self.folder / name).write_text(text)
        self.report = report = importing.ImportReport()
        await importing.store(self.log, importing.read_folder(self.folder, report), Config(), report)
        return report.added, report.updated, report.unchanged

    async def records(self):
        return [one async for one in finding.every_decision(self.log)]


@pytest.fixture
async def project(tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "PAUSE_SECONDS", 0)
    async with Runtime.open(database_url(tmp_path), Config()) as runtime:
        yield Project(runtime.log, tmp_path / "adr")


@pytest.mark.parametrize(
    "other",
    [
        {"0001-react.md": record("1. Front end", "We will use React.")},
        {"0002-database.md": record("2. Database", "We will use MySQL.", date="2023-01-01")},
        {
            "0001-keep-records.md": SHOP["0001-keep-records.md"].replace("2021", "2023"),
            "0002-react.md": record("2. Front end", "We will use React."),
            "0003-queue.md": record("3. Waiting room", "We will show a ticket."),
        },
    ],
)
async def test_a_second_project_at_the_same_path_is_kept_beside_the_first(project, other):
    await project.imported(SHOP)
    first = await project.records()
    assert await project.imported(other) == (len(other), 0, 0)
    assert await project.imported(SHOP) == (0, 0, 3)
    assert await project.imported(other) == (0, 0, len(other))
    assert (await project.records())[:3] == first


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("0003-queue.md", record("3. Queue", "We will use Kafka.")),
        ("0003-queue.md", record("3. Jobs", "Cron will do.", date="2022-01-01")),
        ("0003-sqs.md", record("3. Take SQS", "We will use SQS.", date="2022-01-01")),
        ("0009-queue.md", record("9. Queue", "We will use SQS.")),
    ],
)
async def test_an_edited_or_renamed_file_updates_its_decision(project, name, text):
    await project.imported(SHOP)
    assert await project.imported(dict([*SHOP.items()][:2]) | {name: text}) == (0, 1, 2)


async def test_a_moved_folder_is_known_and_another_with_the_same_names_is_not(project, tmp_path):
    await project.imported(SHOP)
    project.folder = project.folder.rename(tmp_path / "moved")
    assert await project.imported() == (0, 0, 3)
    project.folder = tmp_path / "other"
    assert await project.imported({"0002-database.md": record("2. Database", "We will use MySQL.")}) == (
        1,
        0,
        0,
    )


@pytest.mark.parametrize("before", ["Accepted", None])
@pytest.mark.parametrize("status", ["Rejected", "Proposed", "Withdrawn", "Parked"])
async def test_a_record_that_was_not_accepted_supersedes_nothing(project, before, status):
    for now in filter(None, (before, status)):
        await project.imported(SHOP | {"0004.md": record("4. Kafka", "Kafka.", f"{now}\n\nSupersedes ADR-3")})
        *_, old, new = await project.records()
        replaced = ("superseded", new["id"], [old["id"]]) if now == "Accepted" else ("decided", None, [])
        assert (old["standing"], old["superseded_by"], new["supersedes"]) == replaced
    assert "does not supersede 0003-queue.md" in project.report.notes[str(project.folder / "0004.md")]
    assert await project.imported() == (0, 0, 4)


async def test_an_edit_does_not_bring_a_replaced_record_back(project):
    files = SHOP | {"0004.md": record("4. Kafka", "Kafka.", "Accepted\n\nSupersedes ADR-3")}
    await project.imported(files)
    await project.imported(files | {"0003-queue.md": SHOP["0003-queue.md"] + "\nIt is hosted."})
    assert [one["standing"] for one in await project.records()][2:] == ["superseded", "decided"]


async def test_a_record_with_no_date_is_not_dated_today_in_or_out(project, tmp_path):
    await project.imported({"a.md": "# Queue\n\n## Decision\n\nSQS."})
    assert [utc_day(one["decided_at"]) for one in await project.records()] == ["an unknown date"]
    write_folder(await project.records(), tmp_path / "out")
    assert "date:" not in (tmp_path / "out" / "0001-queue.md").read_text()


async def test_other_writes_get_in_during_an_import_and_two_at_once_double_nothing(project, monkeypatch):
    monkeypatch.setattr(importing, "PIECE_SECONDS", 0)
    sizes = []
    project.log.listen(lambda tx: sizes.append(len(tx.touched) if tx else 0))
    await asyncio.gather(project.imported(SHOP), project.imported())
    assert len(await project.records()) == 3 and max(sizes) == 1


async def test_an_export_leaves_edited_files_alone_and_brings_the_rest_up_to_date(project, tmp_path):
    await project.imported(SHOP)
    write_folder(await project.records(), out := tmp_path / "out")
    unsigned, edited, converted = sorted(out.iterdir())
    unsigned.write_text(re.sub("checksum: .*\n", "", unsigned.read_text()))
    edited.write_text(by_hand := edited.read_text() + "\nKim: ask the DBA first.\n")
    converted.write_text(converted.read_text(), newline="\r\n")
    await project.imported({name: text.replace("will use", "now use") for name, text in SHOP.items()})
    assert write_folder(await project.records(), out) == [edited.name]
    assert edited.read_text() == by_hand and "now use SQS" in converted.read_text()
    assert len([*out.iterdir()]) == 3


async def test_an_export_does_not_copy_a_record_whose_own_file_is_there_and_has_changed(project):
    await project.imported(SHOP)
    (project.folder / "0002-database.md").write_text(record("2. Database", "We will use MySQL."))
    (project.folder / "old").mkdir()
    (project.folder / "0003-queue.md").rename(project.folder / "old" / "0003-queue.markdown")
    write_folder(await project.records(), project.folder)
    assert await project.imported() == (0, 1, 2)
