import aiohttp
import pytest
from playwright.async_api import expect

GENERAL = "C0GENERAL"


def plain(text):
    return {"type": "plain_text", "text": text}


@pytest.mark.parametrize("headers", [{"Host": "other.example"}, {"Origin": "http://other.example"}])
async def test_another_site_can_neither_read_nor_act(pg, headers):
    form = {"user": "U0ALEX", "channel": GENERAL, "text": "forged"}
    async with aiohttp.ClientSession(headers=headers) as session:
        assert (await session.get(f"{pg.url}/page/state")).status == 403
        assert (await session.post(f"{pg.url}/page/say", json=form)).status == 403
    assert pg.messages(GENERAL) == []


async def test_a_person_fills_in_a_form_and_joins_the_thread(pg, app, client, page):
    topic = {"type": "input", "block_id": "topic", "label": plain("Topic")}
    topic["element"] = {"type": "plain_text_input", "action_id": "text"}
    stop = {"type": "button", "action_id": "stop", "text": plain("Stop")}
    stop["confirm"] = {"title": plain("Stop?"), "text": plain("For good."), "confirm": plain("Yes")}

    @app.command("/debate")
    async def debate(ack, body):
        view = {"type": "modal", "callback_id": "form", "title": plain("Debate"), "submit": plain("Start")}
        await client.views_open(trigger_id=body["trigger_id"], view=view | {"blocks": [topic]})
        await ack()

    @app.view("form")
    async def start(ack, view):
        text = view["state"]["values"]["topic"]["text"]["value"]
        card = [{"type": "section", "text": plain(text), "accessory": stop}]
        root = await client.chat_postMessage(channel=GENERAL, text=text, blocks=card)
        await client.chat_postMessage(channel=GENERAL, thread_ts=root["ts"], text="No.", username="Skeptic")
        await ack()

    @app.action("stop")
    async def stopped(ack, respond):
        await respond(text="Stopped", replace_original=False)
        await ack()

    await page.goto(pg.url)
    await page.get_by_label("Message #general").fill("/debate")
    await page.keyboard.press("Enter")
    form = page.get_by_role("dialog", name="Debate")
    await form.get_by_role("button", name="Start").click()
    await expect(form.get_by_role("alert")).to_have_text("Please complete this required field.")
    await form.get_by_label("Topic").fill("Ship?")
    await form.get_by_role("button", name="Start").click()

    thread = page.get_by_role("complementary", name="Thread")
    await expect(thread.get_by_role("article", name="Message from Skeptic")).to_contain_text("No.")
    await expect(form).to_be_hidden()
    root = pg.messages(GENERAL)[0]["ts"]
    await thread.get_by_role("textbox", name="Reply").fill("Why")
    hostile = "<img src=x> <javascript:alert(1)|this> &lt;b&gt;"
    await client.chat_postMessage(channel=GENERAL, thread_ts=root, text=hostile, username="Critic")
    critic = thread.get_by_role("article", name="Message from Critic")
    await expect(critic).to_contain_text("<img src=x> this <b>")
    await expect(critic.locator("a, img")).to_have_count(0)
    await page.keyboard.type(" not?\n")
    await pg.until(lambda: pg.thread(GENERAL, root)[-1]["text"] == "Why not?")

    await thread.get_by_role("button", name="Edit message").click()
    await thread.get_by_role("textbox", name="Edit message").fill("Why, @Sam?")
    await page.keyboard.press("Enter")
    await pg.until(lambda: pg.thread(GENERAL, root)[-1]["text"] == "Why, <@U0SAM>?")

    await thread.get_by_role("button", name="Stop").click()
    await page.get_by_role("alertdialog").get_by_role("button", name="Yes").click()
    await expect(page.get_by_text("Only visible to you")).to_be_visible()
    await page.get_by_label("Test account").select_option("Sam")
    await expect(page.get_by_text("Only visible to you")).to_be_hidden()
    await expect(page.get_by_role("link", name="leads")).to_be_hidden()


async def test_a_person_accepts_the_offer_to_invite_the_app(pg, app, heard, page):
    await page.goto(pg.url)
    await page.get_by_role("link", name="launch").click()
    await page.get_by_label("Message #launch").fill("@Moot hello")
    await page.keyboard.press("Enter")
    await page.get_by_role("button", name="Invite Moot").click()
    await pg.until(lambda: heard)
    assert [body["event"]["type"] for body in heard] == ["app_mention"]
    await expect(page.get_by_role("button", name="Invite Moot")).to_be_hidden()
