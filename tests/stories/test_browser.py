from playwright.async_api import expect

from tests.support.office import TOPIC

expect.set_options(timeout=30_000)


async def send(box, text):
    await box.fill(text)
    await box.press("Enter")


async def test_a_person_debates_votes_and_overrides_in_the_page(office, page):
    await page.goto(office.slack.url)
    await send(page.get_by_role("textbox", name="Message #general"), f"/debate {TOPIC} --wait 1h")
    channel, replies = page.get_by_role("log", name="Messages"), page.get_by_role("log", name="Replies")
    await expect(replies).to_contain_text("The floor is open")
    await expect(replies.get_by_role("article", name="Message from Skeptic")).to_have_count(2)

    await send(page.get_by_role("textbox", name="Reply"), "Skeptic, why?")
    await expect(replies).to_contain_text("Answering Alex")
    await replies.get_by_role("button", name="Vote: No").click()
    await expect(replies).to_contain_text("No 1 (Alex)")
    await channel.get_by_role("button", name="Decide now").click()

    await replies.get_by_role("button", name="Override").click()
    form = page.get_by_role("dialog")
    await form.get_by_label("Your decision").select_option(label="No")
    await form.get_by_label("Why").fill("We have no DBA.")
    await form.get_by_role("button", name="Decide").click()
    await expect(channel).to_contain_text("Decided by Alex: No")


async def test_on_a_phone_the_thread_has_the_whole_width_and_every_emoji_is_drawn(office, page):
    await page.set_viewport_size({"width": 390, "height": 800})
    await page.goto(office.slack.url)
    await send(page.get_by_role("textbox", name="Message #general"), f"/debate {TOPIC} --wait 1h")
    thread = page.get_by_role("complementary", name="Thread")
    await send(page.get_by_role("textbox", name="Reply"), "Halt :octagonal_sign:")
    await expect(thread).to_contain_text("Halt 🛑")
    assert (await thread.bounding_box())["width"] == 390
