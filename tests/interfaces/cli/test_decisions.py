import csv
import io
import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bot.decisions import export, finding
from storage import preferences
from tests.stories.test_tools import calling, equip
from tests.support.log import recommended
from tests.support.office import ALEX, GENERAL, KIM, LEADS, SAM, TOPIC, Office
from tests.support.shell import eventually
from tests.support.site import remotely

FORMULA = '=HYPERLINK("x") or <b>[not](y)</b>?'


@pytest.fixture
async def office(tmp_path, moot):
    """Sam dissented from a verdict that Kim then overrode; another is only recommended."""
    office = await Office(tmp_path).open()
    moot.env["MOOT_DATABASE_URL"] = office.database_url
    thread = await recommended(office, TOPIC)
    await thread.click(SAM, "Vote…")
    await office.until(lambda: office.slack.modal(SAM))
    assert (await office.slack.submit(SAM, {"option": "0"})).ok
    await thread.say(KIM, "RESULT: no — we have no DBA")
    await recommended(office, FORMULA, ALEX)
    yield office
    await office.close()


async def test_an_empty_log(moot):
    assert (await moot.run("decisions", "search", "x", "--json")).json == {"decisions": []}
    assert (await moot.run("decisions", "export", "--json")).json == {"decisions": []}
    assert "No decision matches" in (await moot.run("decisions", "search", '"a* OR (', "--force")).out


async def test_search(office, moot):
    [found] = (await moot.run("decisions", "search", "moving", "postgres", "--json")).json["decisions"]
    assert (found["topic"], found["decision"], found["standing"]) == (TOPIC, "no", "decided")
    assert (found["by_name"], found["channel_name"]) == ("Kim", "general")
    assert TOPIC in (await moot.run("decisions", "search", "DBA")).out


async def test_recap(moot):
    await moot.run("decisions", "record", "Which queue? SQS because it is managed", "--by", "Kim")
    assert "Decided\n• Which queue? — SQS (Decided by Kim)" in (await moot.run("decisions", "recap")).out
    elsewhere = (await moot.run("decisions", "recap", "1d", "--channel", "leads", "--json")).json
    assert elsewhere["parts"] == {} and elsewhere["text"].startswith("Nothing to recap")


async def test_markdown_records_say_who_did_what(office, moot):
    out = (await moot.run("decisions", "export")).out
    for words in (f"## {TOPIC}", "Decided by Kim", "we have no DBA", "- Sam voted yes"):
        assert words in out
    assert "UTC: The judge recommended yes" in out and "UTC: Kim overrode it with no, replacing yes" in out
    assert r"\<b\>\[not\](y)" in out


async def test_csv_goes_to_a_file_by_its_suffix(office, moot, tmp_path):
    done = await moot.run("decisions", "export", "--output", "log.csv", "--json")
    assert done.json == {"exported": 2, "left_out": 0, "format": "csv", "output": "log.csv"}
    first, second = csv.DictReader(io.StringIO((tmp_path / "log.csv").read_text("utf-8-sig")))
    assert (tmp_path / "log.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert (first["votes"], first["by_name"], second["topic"]) == ("Sam: yes", "Kim", f"'{FORMULA}")


@pytest.mark.parametrize(
    ("text", "cell"),
    [("+1", "'+1"), (" -1", "' -1"), ("@a", "'@a"), ("＝1", "'＝1"), ("a;=1", "a;'=1"), ("a - b", "a - b")],
)
def test_no_cell_becomes_a_formula(text, cell, monkeypatch):
    monkeypatch.setattr(export, "COLUMNS", {"topic": lambda record: text})
    assert export.cells({}, str) == [cell]


async def test_a_log_of_several_pages_is_one_document(office, monkeypatch):
    monkeypatch.setattr(finding, "EXPORT_PAGE", 1)
    file = io.StringIO()
    assert await export.write(finding.every_decision(office.runtime.log), "json", file) == 2
    assert [record["topic"] for record in json.loads(file.getvalue())["decisions"]] == [TOPIC, FORMULA]


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (("--output", "moot.db"), "is Moot's database"),
        (("--output", "no/such/folder.md"), "cannot be written"),
        (("--format", "csv", "--json"), "Add `--output PATH`"),
    ],
)
@pytest.mark.databases("sqlite")
async def test_a_bad_export_is_refused(moot, words, why):
    done = await moot.run("decisions", "export", *words)
    assert (done.code, done.out) == (2, "") and why in done.err


def adr(title, status, decision):
    return f"# {title}\n\nDate: 2021-03-04\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


async def exported(moot, **variables):
    fields = (
        "id",
        "topic",
        "decision",
        "why",
        "standing",
        "by_name",
        "decided_at",
        "supersedes",
        "superseded_by",
    )
    found = (await moot.run("decisions", "export", "--json", **variables)).json["decisions"]
    return sorted([record[name] for name in fields] for record in found)


async def test_an_import_updates_and_an_export_reads_back_the_same(moot, tmp_path):
    (folder := tmp_path / "adr").mkdir()
    (folder / "0001-kafka.md").write_text(adr("1. Queue", "Superseded by ADR-2", "Καφκα *now*."), "utf-16")
    (folder / "0002-sqs.md").write_text(adr("2. Queue again", "Proposed", "SQS."))
    (folder / "README.md").write_text("# Our decisions")
    first = await moot.run("decisions", "import", "adr")
    assert "README.md: It has neither" in first.out and "2 added, 0 updated" in first.out
    (folder / "0002-sqs.md").unlink()
    (folder / "0002-take-sqs.md").write_text(adr("2. Take SQS", "Accepted", "SQS. Nobody runs servers."))
    assert "0 added, 1 updated, 1 unchanged" in (await moot.run("decisions", "import", "adr")).out
    await moot.run("decisions", "record", 'Which "style": [a]? *Tabs* because 1. @sam_ <b>', "--by", "Kim")
    assert (
        "the team decided on 2021-03-04: SQS." in (await moot.run("decisions", "ask", "who runs servers")).out
    )

    await moot.run("decisions", "export", "--format", "adr", "--output", "adr")
    assert len(list(folder.iterdir())) == 4  # Only the recorded one is new.
    for _ in range(2):
        await moot.run("decisions", "export", "--format", "adr", "--output", "out")
    assert len(list((tmp_path / "out").iterdir())) == 3
    other = {"MOOT_DATABASE_URL": f"sqlite:///{tmp_path}/other.db"}
    await moot.run("decisions", "import", "out", **other)
    before = await exported(moot)
    assert before == await exported(moot, **other)
    await moot.run("decisions", "import", "out")
    assert before == await exported(moot)


async def test_records_to_commit_leave_out_what_is_private_or_only_recommended(office, moot, tmp_path):
    await office.command("/moot record The merger", channel="C0LEADS")
    await (await office.new_thread("C0LEADS")).root_shows("Decided by")
    done = await moot.run("decisions", "export", "--format", "adr", "--output", "out")
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["0001-should-we-move-to-postgres.md"]
    assert "Left out 2" in done.err


async def test_markdown_and_csv_leave_out_what_is_private_and_say_how_many(office, moot, tmp_path):
    await office.command("/moot record The merger", channel=LEADS)
    await office.command("/moot record My raise", channel=office.slack.slack.workspace.dm(ALEX).id)
    await equip(office, "{tools: discussion.run}", calling("discussion_run", topic="The layoffs?"))
    await office.command("/debate The office move? --rounds 1", channel=LEADS)
    await office.idle()
    await moot.run("discussion", "start", "--topic", "Tabs?", "--rounds", "1")
    await moot.run("decisions", "record", "Spaces")
    private = ("The merger", "My raise", "The office move", "The layoffs")
    for form, where in (("markdown", {}), ("csv", {}), ("csv", remotely(office))):
        done = await moot.run("decisions", "export", "--format", form, **where)
        assert [topic for topic in private if topic in done.out] == [] and "Left out 4 from" in done.err
        assert all(topic in done.out for topic in (TOPIC, "Tabs?", "Spaces"))
    for words in (("--all",), ("--format", "csv", "--all"), ("--json",)):
        done = await moot.run("decisions", "export", *words)
        assert all(topic in done.out for topic in private) and done.err == ""
    office.slack.make_private(GENERAL)
    await eventually(
        lambda: office.runtime.log.db.read(lambda db: preferences.get(db, "public", GENERAL)), False
    )
    done = await moot.run("decisions", "export", "--output", "log.md", "--json")
    assert done.json["left_out"] == 6 and TOPIC not in (tmp_path / "log.md").read_text()


async def test_with_no_server_a_private_decision_is_not_replaced_by_a_public_one(office, moot):
    await office.command("/moot record The merger", channel=LEADS)
    await office.idle()
    old = (await office.runs())[-1]["id"]
    await office.stop()
    done = await moot.run("decisions", "record", "No merger", "--supersedes", old)
    assert done.code == 2 and "private channel's decision needs a running server" in done.err


async def test_removal_asks_first(moot):
    made = (await moot.run("decisions", "record", "SQS", "--json")).json["id"]
    refused = await moot.run("decisions", "remove", made)
    assert refused.code == 2 and "remove “SQS”" in refused.err and "--yes" in refused.err
    assert (await moot.run("decisions", "remove", made[:8], "--yes")).out == f"Removed {made}.\n"
    assert "removed already" in (await moot.run("decisions", "remove", made, "--yes")).err


async def test_a_removed_record_comes_back_only_when_its_file_is_imported_again(moot, tmp_path):
    (tmp_path / "0001-queue.md").write_text("# Queue\n\n## Status\n\nAccepted\n\n## Decision\n\nUse SQS.\n")
    await moot.run("decisions", "import", "0001-queue.md")
    [found] = (await moot.run("decisions", "search", "SQS", "--json")).json["decisions"]
    await moot.run("decisions", "remove", found["id"], "--yes")
    assert (await moot.run("decisions", "export", "--json")).json == {"decisions": []}
    assert (await moot.run("decisions", "import", "0001-queue.md", "--json")).json["added"] == 1


@pytest.mark.slow
async def test_dates_are_those_of_the_readers_time_zone(office, moot):
    [found] = (await moot.run("decisions", "search", "DBA", "--json")).json["decisions"]
    there = datetime.fromisoformat(found["decided_at"]).astimezone(ZoneInfo("Pacific/Auckland"))
    assert f"{there:%Y-%m-%d}" != found["decided_at"][:10]
    for words in (("search", "DBA"), ("ask", "Who has no DBA?"), ("export",)):
        shown = (await moot.run("decisions", *words, TZ="Pacific/Auckland", LC_TIME="C")).out
        assert f"{there:%Y-%m-%d}" in shown and found["decided_at"][:10] not in shown


async def test_the_list_takes_filters(moot):
    await moot.run("decisions", "record", "Which queue? SQS", "--by", "Kim")
    listed = await moot.run("decisions", "list", "--since", "7d", "--standing", "decided", "--person", "kim")
    assert "Decided by Kim" in listed.out and "Which queue?" in listed.out
    assert "No decision matches." in (await moot.run("decisions", "list", "--owner", "Sam")).out
    assert "`soon` is not a day" in (await moot.run("decisions", "list", "--until", "soon")).err
