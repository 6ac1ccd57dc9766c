import resource

import pytest

from benchmarks.faults import faults, workload
from benchmarks.faults.campaign import Size, campaign
from benchmarks.faults.database import Sqlite


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="filling the database takes Linux")
@pytest.mark.parametrize("over_http", [False, pytest.param(True, marks=pytest.mark.slow)])
async def test_nothing_is_lost_doubled_or_leaked_under_every_fault(tmp_path, over_http):
    database, size = Sqlite(tmp_path), Size(runs=len(workload.KINDS), kills=3, over_http=over_http)
    report = await campaign(tmp_path, database, seed=1, size=size)
    assert not report.violations, str(report)
    assert {start.kind for start in report.evidence.starts if start.acknowledged} == set(workload.KINDS)
    assert set(report.faults) == {faults.KILL, *faults.kinds(size.runs, database, over_http)}
    found = report.evidence
    assert found.said and found.actions and found.sightings and any(run.votes for run in found.runs)
    assert found.notices and any(removal.is_done for removal in found.removals.values())
    assert any("completed" in outcomes for outcomes in found.recaps.values())
