"""A long document under review goes whole, or by what the model points at, and what is cut is said."""

import re

import pytest

from tests.stories.test_research import counting, debate_on, long_text, result
from tests.support.panel import amended

PANEL = ("strategist", "operator", "skeptic")


def reviewing(*passages, under_review=True):
    pointed = {"under_review": under_review, "passages": passages}
    return amended(lambda name, _: pointed if name == "sift" else None)


def paragraphs(prompt):
    return len(set(re.findall(r"Paragraph (\d+) ", prompt)))


@pytest.mark.parametrize(("length", "is_cut_short"), [(160, False), (320, True)])
async def test_a_document_that_goes_whole_is_whole_in_every_turn_and_for_the_judge(
    office, length, is_cut_short
):
    office.script = reviewing("3")
    await debate_on(office, {"d.txt": long_text(length)}, text="Review this design")
    run = await result(office)
    for name in (*PANEL, "reading", "judge"):
        assert {paragraphs(prompt) for prompt in office.prompts(name)} == {length}
    caveats = " ".join(run["verdict"]["caveats"])
    assert run["sources"][0]["status"] == "read" and "for length" not in caveats
    assert ("The talk ended early" in caveats) == is_cut_short


@pytest.mark.parametrize("pointed", [("3",), ()])
async def test_a_document_that_the_cap_cannot_carry_whole_says_so(office, pointed):
    office.script = reviewing(*pointed)
    await debate_on(office, {"d.txt": long_text(480)}, text="Review this design")
    run = await result(office)
    (shown,) = {paragraphs(office.prompts(name)[0]) for name in (*PANEL, "reading", "judge")}
    assert 0 < shown < 480 and "too long to review whole" in run["sources"][0]["why"] and run["verdict"]


async def test_two_documents_that_fit_only_one_at_a_time_do_not_both_go_whole(office):
    office.script = counting(reviewing())
    await debate_on(office, {"a.txt": long_text(150), "b.txt": long_text(200)}, text="Review these designs")
    run = await result(office)
    assert [source["status"] for source in run["sources"]] == ["read", "partly"]
    assert "for length" not in " ".join(run["verdict"]["caveats"])
    assert sum(len(one.text.encode()) // 3 + 200 for one in office.model.requests) < 200_000


async def test_a_first_reading_that_lost_facts_is_owned_up_to(office):
    office.script = reviewing("1-9999", under_review=False)
    await debate_on(office, {f"{n}.txt": long_text(70) for n in range(5)})
    run = await result(office)
    first, last = (office.prompts(name)[0].count("<fact ") for name in ("reading", "judge"))
    assert first < last and re.search(r"first reading had only \d\d% of", " ".join(run["verdict"]["caveats"]))
