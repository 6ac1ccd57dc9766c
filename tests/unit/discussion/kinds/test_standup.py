import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.discussion.kinds.standup import _blockers
from bot.standups.plan import StandupPlan, revised_plan

PROMPTS = StandupPlan().prompts


@pytest.mark.parametrize(
    ("update", "blockers"),
    [
        ("Shipped v2.1. Waiting on legal for the DPA.", ["Waiting on legal for the DPA."]),
        ("Yesterday: tests\nBlockers: the VPN", ["the VPN"]),
        ("*Blockers:*\n• the VPN\n• a review\nToday: docs", ["the VPN", "a review"]),
        ("1. tests\n2. docs\n3. need a staging login", ["need a staging login"]),
        ("1) tests 2) docs", []),
        ("1. tests\n2. docs\n3. Nope", []),
        ("Blockers: none", []),
        ("Blocked: no", []),
        ("No blockers today.", []),
        ("I'm not blocked any more.", []),
        ("I was stuck, but it works now.", []),
        ("Fixed the release blocker.", []),
        ("Unblocked Sam.", []),
        ("Fixed the stuck cron job. Shipped the blocked users page.", []),
        ("No progress, blocked by the outage.", ["No progress, blocked by the outage."]),
        ("Blockers: no access, waiting on IT", ["no access, waiting on IT"]),
        ("Blockers: none, thanks", []),
        (
            "Blockers: no access to the staging database since Monday",
            ["no access to the staging database since Monday"],
        ),
        ("Blockers: no VPN access", ["no VPN access"]),
    ],
)
def test_blockers_are_found_and_denials_are_not(update, blockers):
    assert list(_blockers(update, PROMPTS, [])) == blockers


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["Blockers:", "\n", "3. ", "stuck", ". ", "no ", "• ", "x"])),
    st.text(min_size=1),
)
def test_a_blocker_is_always_its_authors_own_words(pieces, quote):
    update = "".join(pieces)
    assert all(found and found in update for found in _blockers(update, PROMPTS, [quote]))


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
