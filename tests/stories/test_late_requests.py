import pytest

from bot.discussion.asking import late
from storage import posts
from tests.stories.test_asking import ASKED, HOUR, MINUTE, SHIP
from tests.stories.test_consent import CHECK, LIVE_WITH, after, proposed
from tests.support.office import ALEX, KIM, SAM


@pytest.fixture
def held(office, monkeypatch):
    """Those whose direct messages stay in the queue."""
    users, heads = set(), posts.heads
    monkeypatch.setattr(
        posts, "heads", lambda db, lane: [one for one in heads(db, lane) if one.recipient not in users]
    )
    monkeypatch.setattr(
        posts, "lanes", lambda db, lanes=posts.lanes: [n for n in lanes(db) if posts.heads(db, n)]
    )
    return users


async def let_through(office, held):
    held.clear()
    await office.restart()


async def test_a_check_waits_for_someone_whose_request_is_still_in_the_queue(office, held):
    thread = await proposed(office)
    await office.idle()
    held.add(KIM)
    await thread.click(ALEX, CHECK)
    for user in (ALEX, SAM):
        await office.press(user, LIVE_WITH, "I can live with it")
    await after(office, 2 * HOUR + MINUTE)
    assert "2 of 3 have answered" in await thread.verdict()

    await let_through(office, held)
    await office.press(KIM, LIVE_WITH, "I can live with it")
    await after(office, MINUTE)
    assert "Did not say" not in await thread.shows("*Can live with it:*")


async def asking_kim_late(office, held):
    held.add(KIM)
    thread = await office.debate(f"{SHIP} --ask @Sam @Kim --wait 1h")
    await office.answer(SAM, ASKED, option="ship")
    return thread


async def test_a_request_that_comes_at_the_last_moment_leaves_time_to_answer(office, held):
    thread = await asking_kim_late(office, held)
    await after(office, HOUR - MINUTE)
    await let_through(office, held)
    await office.dm(KIM, ASKED)
    await after(office, 8 * MINUTE)
    assert not office.prompts("judge")
    await after(office, 3 * MINUTE)
    await thread.shows("Recommended: ship")


async def test_a_request_that_never_goes_out_holds_a_debate_up_for_two_hours_at_most(office, held):
    thread = await asking_kim_late(office, held)
    await after(office, HOUR)
    for _ in range(late.MOST_TIMES):
        assert not office.prompts("judge")
        await after(office, late.MORE_SECONDS)
    await thread.shows("Recommended: ship")


async def test_decide_now_waits_for_no_request(office, held):
    thread = await asking_kim_late(office, held)
    await after(office, HOUR)
    await thread.click(ALEX, "Decide now")
    await thread.shows("Recommended: ship")
