"""A message names a channel only by its id."""

from tests.support.office import ALEX, GENERAL, Thread


async def test_a_public_channel_is_called_by_its_name_and_a_private_one_is_not(office):
    office.hold("judge")
    root = await office.slack.say(ALEX, GENERAL, "@Moot debate Should #launch be archived?")
    thread = Thread(office, GENERAL, root)
    await thread.shows("Should #launch be archived?")
    await thread.say(ALEX, "Nobody reads #launch, says #leads.")
    await office.until(
        lambda: any("Nobody reads #launch, says #C0LEADS." in one for one in office.prompts("judge"))
    )
