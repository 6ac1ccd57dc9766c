"""Files and cells that come with a request, or with an earlier mention of Moot, reach the panel."""

import pytest

from bot.config.config import Links
from tests.support.office import ALEX, GENERAL, SAM, TOPIC, Thread

FACT = "The vendor doubles its price in May."
TERMS = {"terms.txt": FACT.encode()}
ROWS = [["Plan", "Price"], ["R&D", "9,000"]]


async def first_prompt(office):
    await office.until(lambda: office.prompts("skeptic"))
    return office.prompts("skeptic")[0]


async def test_a_file_and_cells_on_mentions_that_were_dealt_with_before_the_debate(office):
    root = await office.slack.say(SAM, GENERAL, "@Moot why did we sign this?", files=TERMS)
    await office.idle()
    await office.slack.paste_table(ALEX, GENERAL, ROWS, root, "@Moot debate the two plans --rounds 1")
    prompt = await first_prompt(office)
    assert FACT in prompt and "9,000" in prompt
    await Thread(office, GENERAL, root).verdict()
    await office.idle()
    assert len(await office.runs()) == 1 and len(office.prompts("skeptic")) == 1


@pytest.mark.parametrize(("channel", "text"), [(GENERAL, "@Moot should we sign?"), ("D0SAM", "")])
async def test_a_file_that_is_sent_to_moot_can_be_debated(office, channel, text):
    office.slack.slack.workspace.dm(SAM)
    await office.slack.say(SAM, channel, text, files=TERMS)
    await office.idle()
    [offer] = [
        one for one in (*office.slack.ephemerals(SAM), *office.slack.dms(SAM)) if "Debate it" in str(one)
    ]
    await office.slack.click(SAM, channel, offer["ts"], "Debate it")
    await office.slack.submit(SAM, {"topic": "Should we sign?"})
    assert FACT in await first_prompt(office)


async def test_cells_in_a_slash_command_are_a_table_and_no_part_of_the_topic(office):
    thread = await office.debate(f"{TOPIC}\n\tPrice\nR&D\t9,000\nSales\t12\n--rounds 1")
    assert "9,000" in await first_prompt(office)
    await thread.root_shows("Pasted table")
    assert (await office.runs())[0]["topic"] == TOPIC


async def test_a_forward_brings_its_cells_and_a_file_known_only_by_its_id_with_links_off(office):
    await office.restart(links=Links(open=False))
    [file] = office.slack.message(GENERAL, await office.slack.say(SAM, GENERAL, "", files=TERMS))["files"]
    table = {"type": "table", "rows": [[{"type": "raw_text", "text": cell} for cell in row] for row in ROWS]}
    forward = {
        "is_share": True,
        "from_url": f"{office.slack.url}/archives/{GENERAL}/p1700000000000001",
        "files": [{"id": file["id"], "file_access": "check_file_info"}],
        "message_blocks": [{"message": {"blocks": [table]}}],
    }
    await office.slack.say(SAM, GENERAL, f"@Moot debate {TOPIC} --rounds 1", attachments=[forward])
    prompt = await first_prompt(office)
    assert FACT in prompt and "9,000" in prompt
