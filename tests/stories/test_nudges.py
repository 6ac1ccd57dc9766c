import pytest

from handlers.playground.text import visible
from tests.stories.test_private_standups import DAY, HOUR, MONDAY, add, day, go_to, written
from tests.support.office import ALEX, GENERAL, KIM, SAM

OFFER, NUDGE = "seems to wait on", "asks if you can help"
GUEST = "U0GUEST"


@pytest.fixture(autouse=True)
async def daily(office):
    office.clock.advance(MONDAY + 9 * HOUR - office.clock.now())
    await add(office, "--participants @Sam @Kim --dm --digest-only")


def told(office, user, words):
    return [text for text in map(visible, office.slack.dms(user)) if words in text]


async def test_a_nudge_goes_once_on_a_click_and_done_clears_the_blocker_days_later(office):
    await day(office, 0, {SAM: "Docs. I am blocked until Kim reviews it.", KIM: "Staging is down."})
    assert f"<@{KIM}>. Shall I nudge them?\n>I am blocked until Kim" in visible(await office.dm(SAM, OFFER))
    assert not told(office, KIM, NUDGE) and not told(office, KIM, OFFER)
    await office.press(SAM, OFFER, "Nudge")
    await office.restart()
    assert ">I am blocked until Kim reviews it." in visible(await office.dm(KIM, NUDGE))

    await office.slack.edit(*written(office, "Docs"), "Docs. I am blocked until Kim reviews the patch.")
    await office.dm(KIM, ">I am blocked until Kim reviews the patch.")
    tuesday = await day(office, 1, {SAM: "Still blocked until Kim looks."})
    await tuesday.window(SAM, "Nudge…")
    assert "already" in (await office.slack.submit(SAM, {"to": KIM})).body["errors"]["to"]
    assert len(told(office, KIM, NUDGE)) == len(told(office, SAM, "You nudged Kim")) == 1
    assert not told(office, SAM, OFFER)

    await office.press(KIM, NUDGE, "Done")
    await office.dm(SAM, "Kim says that this is done")
    await office.dm(KIM, "Cleared by you")
    await office.idle()
    assert "*Blockers*\n• *Kim*: Staging is down. (1 day)\n*Updates*" in tuesday.root

    await office.slack.delete(*written(office, "Docs"))
    await office.idle()
    assert not told(office, KIM, "the patch") + told(office, SAM, "the patch")


async def test_only_its_owner_nudges_and_only_someone_who_can_read_the_standup(office):
    office.slack.add_user(GUEST, "Dana", guest=True)
    monday = await day(office, 0, {SAM: "I am stuck on the VPN."})
    await monday.click(KIM, "Nudge…")
    await office.told(KIM, "You have no open blocker here")
    await monday.window(SAM, "Nudge…")
    for user, why in {GUEST: "cannot read this standup", SAM: "Pick a teammate"}.items():
        assert why in (await office.slack.submit(SAM, {"to": user})).body["errors"]["to"]
    office.slack.invite(GENERAL, GUEST)
    await office.slack.submit(SAM, {"to": GUEST})
    await office.dm(GUEST, NUDGE)
    await office.press(SAM, "You nudged Dana", "Someone else…")
    await office.slack.submit(SAM, {"to": ALEX})
    await office.dm(ALEX, NUDGE)

    office.slack.remove_member(GENERAL, GUEST)
    await day(office, 1, {SAM: "The VPN is solved."})
    assert told(office, ALEX, "Cleared: I am stuck on the VPN.") and not office.slack.dms(GUEST)


async def nudged_on_tuesday(office):
    monday = await day(office, 0, {SAM: "I am blocked until Kim reviews it.", KIM: "Docs."})
    await go_to(office, MONDAY + DAY + 9.5 * HOUR)
    await office.press(SAM, OFFER, "Nudge")
    return monday, await office.dm(KIM, NUDGE)


async def digest_after_the_wait(office):
    await go_to(office, MONDAY + DAY + 10.2 * HOUR)
    await office.idle()
    return visible(office.slack.messages(GENERAL)[-1])


async def test_a_reply_under_a_nudge_is_no_update_and_its_writer_is_told_what_to_do(office):
    _, nudge = await nudged_on_tuesday(office)
    await office.write(KIM, "done, reviewed it", nudge["ts"])
    await office.told(KIM, "I pass on no replies to a nudge. Press its button")
    assert "reviewed it" not in await digest_after_the_wait(office)


@pytest.mark.parametrize("is_written_first", [True, False])
async def test_done_holds_against_an_update_that_came_before_it_and_not_one_after(office, is_written_first):
    await nudged_on_tuesday(office)
    steps = [
        lambda: office.write(SAM, "Still blocked until Kim looks."),
        lambda: office.press(KIM, NUDGE, "Done"),
    ]
    for step in steps if is_written_first else reversed(steps):
        await step()
        await office.idle()
        office.clock.advance(10)
    digest = await digest_after_the_wait(office)
    assert "Still blocked" in digest and ("*Blockers*" in digest) != is_written_first
    assert len(told(office, SAM, OFFER)) == (0 if is_written_first else 1)
