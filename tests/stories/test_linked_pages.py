"""What a source links to is offered on the root, and read only when a person asks for it."""

import pytest

from bot.config.config import Links
from tests.stories.test_erasure import holders
from tests.support.documents import Site
from tests.support.office import ALEX, GENERAL, KIM, SAM, TOPIC

BLOCKER = "The zanzibar audit is not signed."


@pytest.fixture
async def site(office):
    site = await Site().start()
    site.pages["/zanzibar"] = f"<html><body><p>{BLOCKER}</p></body></html>"
    site.label = f"Read 127.0.0.1:{site.port}/zanzibar"
    await office.restart(links=Links(allow=(site.url,)))
    yield site
    await site.stop()


async def test_a_click_after_the_verdict_reads_the_page_once_and_has_it_weighed(office, site):
    ts = await office.slack.say(KIM, GENERAL, f"The checklist is at {site.url}/zanzibar.")
    thread = await office.debate(f"{TOPIC} --search --rounds 1")
    await thread.verdict()
    await office.idle()
    assert "Linked to, and not read" in thread.root and not site.requests
    await thread.click(SAM, site.label)
    await thread.shows("unchanged")
    await office.idle()
    assert BLOCKER in office.prompts("judge")[-1] and site.paths == ["/zanzibar"]
    assert "/zanzibar>: read" in thread.root and "Linked to" not in thread.root
    await office.slack.delete(GENERAL, ts)
    assert await holders(office) == [] and "zanzibar" not in thread.root


async def test_a_guests_click_has_a_guests_rights_and_only_a_few_pages_are_offered(office, site):
    office.slack.add_user("U0GUEST", "Gil", guest=True)
    thread = await office.debate(f"{TOPIC} --rounds 1 --wait 1h")
    links = " ".join(f"{site.url}/{path}" for path in ("zanzibar", "zanzibar#top", *"abcde"))
    await thread.say("U0GUEST", "Our notes.", files={"notes.txt": links.encode()})
    await thread.root_shows("and 2 more")
    await thread.click("U0GUEST", site.label)
    await thread.root_shows("not a public address")
    assert not site.requests


async def test_once_it_is_decided_a_page_that_a_bot_linked_to_is_read_and_starts_no_round(office, site):
    thread = await office.debate(f"{TOPIC} --rounds 1 --wait 1h")
    await office.slack.bot_say("B0CI", "CI", GENERAL, f"See <{site.url}/zanzibar>", thread.ts)
    await thread.click(ALEX, "Decide now")
    await thread.click(ALEX, "Accept")
    await thread.click(SAM, site.label)
    await office.told(SAM, "Reopen")
    await thread.root_shows("read after the verdict")
    await office.idle()
    assert len(office.prompts("judge")) == 1
