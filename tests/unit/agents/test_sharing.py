import pytest

from bot.agents.sharing import MOST_SHARED
from bot.discussion.facts.sheet import fact_sheet
from tests.unit.agents.conftest import PANEL

FILLER = [f"Room {n} on the east side was painted green in spring." for n in range(30)]
LICENCE, DBA = "Our Postgres licence would be free.", "The only DBA leaves in May."
LONG = " ".join([*FILLER[:15], LICENCE, DBA, *FILLER[15:]])


def briefed(debate, briefing):
    return debate(panelists=(*PANEL[:2], PANEL[2].model_copy(update={"briefing": briefing})))


def pointing(share):
    return lambda request: {"share": share, "text": "We already hired another.", "ballot": "yes"}


def sheet(run):
    return [fact.text for fact in fact_sheet(run.state)]


async def test_a_short_briefing_is_shared_whole_and_once_whatever_the_speaker_says(debate, server):
    server.script = pointing([])
    run = briefed(debate, f"{DBA}\n{FILLER[0]}")
    await run.turn()
    await run.turn()

    assert sheet(run) == [DBA, FILLER[0]]
    assert "share" not in server.requests[0].schema["properties"]


@pytest.mark.parametrize(
    ("share", "shared"),
    [([], [LICENCE]), (["P17"], [LICENCE, DBA]), ([17], [LICENCE, DBA]), (["P99", None], [LICENCE])],
)
async def test_of_a_long_briefing_what_is_pointed_at_or_matches_is_shared(debate, server, share, shared):
    server.script = pointing(share)
    run = briefed(debate, LONG)
    await run.turn()

    assert f'<briefing id="P17">{DBA}</briefing>' in server.requests[0].user
    assert sheet(run) == shared


async def test_pointing_at_everything_in_every_turn_does_not_dump_a_long_briefing(debate, server):
    server.script = pointing([f"P{n}" for n in range(40)])
    run = briefed(debate, LONG)
    for _ in range(5):
        await run.turn()

    assert len(sheet(run)) == MOST_SHARED
    assert LICENCE in sheet(run)


async def test_a_secret_in_a_briefing_is_masked_on_the_sheet(debate, server):
    run = briefed(debate, "Log in with password=hunter2hunter2 today.")
    await run.turn()
    assert "hunter2" not in str(sheet(run))
    assert "today" in sheet(run)[0]
