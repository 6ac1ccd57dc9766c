import pytest

from bot.standups.plan import StandupPlan, revised_plan


@pytest.mark.parametrize(
    "typed",
    [
        "Done? Next, if any?",
        "Done?, Next, if any?",
        '"Done?|Next, if any?"',
        "“Done?”, “Next, if any?”",
        "Done?\nNext, if any?",
    ],
)
def test_prompts_as_people_type_them(typed):
    assert revised_plan(StandupPlan(), {"prompts": typed}).prompts == ("Done?", "Next, if any?")
