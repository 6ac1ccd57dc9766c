import json
from dataclasses import replace

import pytest

from bot.agents.judge import judge_review
from bot.agents.judge_plan import PLAN
from bot.agents.reading import first_reading
from bot.discussion import events as e
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.facts.figures import unsourced_amounts
from bot.discussion.facts.sheet import Fact
from bot.discussion.report import full_report
from bot.discussion.spec import Person
from bot.discussion.verdicts.citations import Citations, excerpt
from bot.discussion.verdicts.memo import brief_markdown
from tests.support.model_server import completion, in_turn
from tests.support.panel import verdict

WORK = {
    "headline": "Sign with Acme.",
    "recommendation": "Sign Acme's quote this week.",
    "reasoning": "Only Acme is within the budget [F2][F1, F9].",
    "comparison": [
        {
            "criterion": "Price",
            "cells": [
                {"option": "Acme", "finding": "$47,880", "facts": ["F2"], "status": "met"},
                {"option": "Bolt", "finding": "$61,000 [F3]", "status": "unmet"},
            ],
        },
        {
            "criterion": "Support",
            "cells": [{"option": "acme", "finding": "Said to be good", "status": "met"}],
        },
    ],
    "body": "**Acme.** It is within the budget [F2][F1, F9].\n\n# Margin\n\n"
    "About $48k [F2] leaves:\n\n- 2 options\n- $2,120 [a](https://a.b)",
    "risks": [{"text": "The price may rise.", "facts": ["F2"]}],
    "unknowns": [
        {"question": "Is there an SLA?", "matters": "Without one, wait.", "who": "Legal", "decides": True}
    ],
    "premises": [{"text": "The budget stays $50,000.", "facts": ["F1"]}],
}
MEMO = """\
# Sign with Acme

*Which vendor?* · **Recommended: Acme**

**Acme.** It is within the budget [1, 2].

| Criterion | Acme | Bolt |
| --- | --- | --- |
| Price | ✓ $47,880 [1] | ✗ $61,000 [3] |
| Support | ? Said to be good | ? no source settles it |

*✓ met · ✗ not met · ? no source settles it*

## Margin

About $48k [1] leaves:

- 2 options
- $2,120 [a]\\(https://a.b)

## Still unknown

- **Is there an SLA?** Without one, wait. Ask: Legal.

## Sources

- [1] Ana: “Acme quoted $47,880.”
- [2] the context: “The budget is $50,000.”
- [3] Sam: “Bolt quoted $61,000.”

*These figures are not in a source, and code has not checked them: 2,120.*
"""


def vendors(debate, **settings):
    run = debate("Which vendor?", context="The budget is $50,000.", options=("Acme", "Bolt"), **settings)
    run.reply("Ana", "Acme quoted $47,880.")
    run.reply("Sam", "Bolt quoted $61,000.")
    return run


async def ruled(run):
    run.add(e.Ruled(verdict=await run.verdict()))
    return full_report(run.state)


async def test_one_call_gives_the_verdict_and_a_memo_with_its_table_and_quotations(debate, server):
    server.script = lambda request: verdict("Acme", **WORK)
    run = await ruled(vendors(debate))

    assert run["brief"]["text"] == MEMO and len(server.requests) == 1
    assert run["brief"]["comparison"][1] == {
        "option": "Bolt",
        "criterion": "Price",
        "finding": "$61,000",
        "facts": ["F3"],
        "status": "unmet",
    }
    given = run["verdict"]
    assert (given["reasoning"], given["question"]) == ("Only Acme is within the budget.", "Is there an SLA?")
    assert given["caveats"] == ["The estimate is rough.", "The price may rise."]
    assert given["premises"] == [{"text": "The budget stays $50,000.", "facts": ["F1"], "doubted_by": None}]
    fields = [*server.requests[0].schema["properties"]]
    assert fields.index("comparison") < fields.index("unknowns") < fields.index("decision")


async def test_a_brief_follows_deleted_words_and_a_persons_decision(debate, server):
    server.script = lambda request: verdict("Acme", **WORK)
    run, kim = vendors(debate), Person(id="U0KIM", name="Kim")
    await ruled(run)
    own = run.state.verdicts[0].verdict.model_copy(update={"decision": "Bolt", "brief": None})
    run.add(e.MessageDeleted(key=[*run.state.replies][1]), e.Overridden(by=kim, verdict=own))

    text = full_report(run.state)["brief"]["text"]
    assert "Kim decided otherwise: Bolt" in text and "[since deleted]" in text and "Bolt quoted" not in text


@pytest.mark.parametrize("finish", ["length", "stop"])
async def test_a_brief_that_breaks_does_not_cost_the_verdict(debate, server, finish):
    def script(request):
        broken = completion(json.dumps(verdict("Acme", **WORK))[:-90], finish=finish)
        return broken if "body" in request.schema["properties"] else verdict("Acme")

    server.script = script
    run = await ruled(vendors(debate))
    assert run["verdict"]["decision"] == "Acme" and "brief broke off" in run["brief"]["text"]


async def test_a_cited_calculation_shows_its_working_and_its_figure_is_not_marked(debate, server):
    wanted = {"sum": "Bolt's extra cost", "formula": "61000 - 47880", "uses": ["F2", "F3"]}
    reading = f'{json.dumps(wanted)}\n{{"answer": null}}'
    server.script = in_turn(reading, verdict("Acme", reasoning="Acme saves $13,120 [F4]."))
    run = vendors(debate)
    run.add(*await first_reading(run.models, run.state, run.add(e.ReadingStarted()), [], run.meter))

    text = (await ruled(run))["brief"]["text"]
    assert "saves $13,120 [C1]." in text and "13,120, from `61000 - 47880`" in text
    assert "not in a source" not in text


@pytest.mark.parametrize(
    ("formulas", "is_marked"),
    [
        (["61000 - 47880", "round(13120 / 12, 1)"], False),
        (["(61000 - 47880) / 13"], True),
        (["1093"], True),
        (["47880 * 0 + 1093"], True),
        (["1000 + 93", "SELECT 61000 - 59907 FROM t1", "61000 / 0"], True),
    ],
)
async def test_code_checks_the_judges_own_arithmetic(debate, server, formulas, is_marked):
    server.script = lambda request: verdict("Acme", reasoning="It saves $1,093 a month.", arithmetic=formulas)
    run = await ruled(vendors(debate))
    assert ("has not checked them: 1,093" in run["brief"]["text"]) == is_marked
    assert ("1,093" in " ".join(run["verdict"]["caveats"])) == is_marked


async def test_the_judge_places_its_table_and_many_options_get_a_row_each(debate, server):
    cells = [{"option": name, "finding": "$9", "facts": ["F1"], "status": "met"} for name in "ABCD"]
    work = {
        "comparison": [{"criterion": "Price", "cells": cells}],
        "body": "## Costs\n\nBefore.\n\n{table}\n\nAfter.",
    }
    server.script = lambda request: verdict("Acme", **work)
    text = (await ruled(vendors(debate)))["brief"]["text"]
    assert "## Costs\n\nBefore.\n\n| Option | Price |\n| --- | --- |\n| A | $9 [1] |" in text
    assert "| D | $9 [1] |\n\nAfter." in text and text.count("| Option") == 1


async def test_with_no_body_or_for_a_shortened_verdict_the_verdict_is_laid_out(debate, server):
    watch = "- The price may rise. [1]\n- The estimate is rough.\n- **Is there an SLA?** Without one, wait."
    for body in ("", "Acme."):
        server.script = in_turn(verdict("Acme", **WORK | {"body": body}))
        await ruled(run := vendors(debate))
        text = brief_markdown(run.state, with_verdict=True)
        assert "Sign Acme's quote this week." in text and watch in text and "1. Write the plan." in text
        assert text.count("| Criterion") == 1 and ("The verdict in full" in text) == bool(body)


async def test_a_conditional_brief_has_its_conditions_whatever_its_body_says(debate, server):
    server.script = lambda request: verdict("conditional", body="Go ahead.")
    assert "## Conditions\n\n- The trial must pass." in (await ruled(debate()))["brief"]["text"]


def test_a_sum_that_passed_over_cells_is_listed_in_any_brief():
    total = Fact(1, "Spent: 705\n(1 of the 3 cells hold no number.)", "calculation", "", formula="sum(Cost)")
    citations = Citations([total], lists_sums=False)
    assert citations.resolve("705 [F1]") == "705 [C1]"
    assert "hold no number" in citations.calculations()[0].spans[1].text


async def test_a_part_that_cannot_be_read_is_named(debate, server):
    server.script = lambda request: verdict("Acme", comparison="Acme wins.", risks=[7, "It may be late."])
    text = (await ruled(vendors(debate)))["brief"]["text"]
    assert "could not be read: comparison, risks." in text and "It may be late." in text


async def test_a_small_model_writes_a_small_table_after_its_verdict(debate, server):
    server.script = lambda request: verdict(
        "Acme", comparison=WORK["comparison"], summary=("It is so. " * 30)[:241]
    )
    run = await ruled(vendors(debate, context_tokens=4096))

    fields = server.requests[0].schema["properties"]
    cells = fields["comparison"]["items"]["properties"]["cells"]
    assert [*fields][-2:] == ["premises", "comparison"] and not {"body", "unknowns"} & {*fields}
    assert cells["items"]["properties"]["facts"]["items"]["enum"] == ["F1", "F2", "F3"]
    assert run["brief"]["text"].startswith("# Acme\n") and "| Price | ✓ $47,880" in run["brief"]["text"]
    assert run["verdict"]["summary"] == "It is so."


def reviewed(debate):
    run = debate(
        context="Retries never stop.", pattern="review", panelists=(BUILT_IN["proposer"], BUILT_IN["critic"])
    )
    run.said("proposer", "Cap the retries.", "yes")
    run.add(e.TurnCompleted(call=run.start("critic").id, text="That holds.", approves=True))
    return run, judge_review(run.models, run.state, run.add(e.JudgeStarted()), [], run.meter)


async def test_a_review_keeps_the_approved_proposal_and_gains_facts_and_findings(debate, server):
    server.script = lambda request: verdict(rests_on=["F1"], body="## Faults\n\n1. They never stop [F1].")
    run, judging = reviewed(debate)
    run.add(e.Ruled(verdict=await judging))

    report = full_report(run.state)
    given, text = report["verdict"], report["brief"]["text"]
    assert (given["recommendation"], given["decided_by"], given["rests_on"]) == (
        "Cap the retries.",
        "critic",
        ["F1"],
    )
    assert "## Faults\n\n1. They never stop [1]." in text and "one ranked list" in server.requests[0].user
    assert server.requests[0].schema["properties"]["decision"]["enum"] == ["yes"]


async def test_a_review_stands_though_its_judge_fails(debate, server):
    server.script = lambda request: "No."
    assert (await reviewed(debate)[1]).recommendation == "Cap the retries."


def cuts(debate):
    run = debate("What do we cut?")
    for speaker, ballot in {"strategist": "SSO", "operator": "drop SSO", "skeptic": "audit log"}.items():
        run.said(speaker, "Cut it.", ballot)
    return run


async def test_labels_for_one_plan_are_counted_together_under_the_judges_headline(debate, server):
    same = [["SSO", "Drop SSO", PLAN, "yes", "other"]]
    server.script = lambda request: verdict(PLAN, headline="Cut SSO from March.", same_plan=same)
    given = await cuts(debate).verdict()
    assert given.tally == {"Cut SSO from March": 2, "audit log": 1} and given.decision == "Cut SSO from March"
    assert given.dissent == ("Skeptic's last ballot was “audit log”.",)


async def test_nobody_dissents_from_a_plan_that_they_never_saw(debate, server):
    joined = verdict(PLAN, headline="Cut half of each", dissent=["Skeptic wanted the log cut whole."])
    server.script = in_turn(verdict(PLAN), joined)
    run = await ruled(cuts(debate))
    assert (run["verdict"]["dissent"], run["verdict"]["against_tally"]) == ([], False)
    assert "before this plan\n\n- Skeptic wanted" in run["brief"]["text"]


@pytest.mark.parametrize("settings", [{"options": ("a", "b")}, {"context_tokens": 4096}])
async def test_no_plan_is_offered_beside_given_options_or_to_a_small_model(debate, server, settings):
    await debate(**settings).verdict()
    assert PLAN not in server.requests[0].schema["properties"]["decision"]["enum"]


@pytest.mark.parametrize(
    ("written", "flagged"),
    [
        ("3 of the 4 vendors, by 2027-03-14", []),
        ("about $48k, or 48,000, which is 38%", []),
        ("$5 a seat, 7% more, in 45 days", ["5", "7%", "45"]),
        ("nearly 50,000", ["50,000"]),
    ],
)
def test_a_briefs_figures_are_checked_but_for_counts_dates_and_rounding(written, flagged):
    assert unsourced_amounts([written], ["47,880 by 14 March 2027", "a share of 0.381"]) == flagged


def test_a_place_keeps_its_row_and_each_address_of_one_name_is_linked():
    first = Fact(1, "a", "link", "a\n# b.xlsx", "https://a.test/1", place="sheet “A”, under “Fees”, row 3")
    second = replace(first, number=2, url="https://a.test/2", place="row 9")
    citations = Citations([first, second], lists_sums=True)
    assert citations.resolve("So [F1, F2].") == "So (a # b.xlsx, sheet “A”, row 3, row 9)."
    assert [(one.spans[0].text[-5:], one.spans[0].url) for one in citations.sources()] == [
        ("row 3", first.url),
        ("row 9", second.url),
    ]


def test_two_files_of_one_name_are_cited_apart():
    facts = [
        Fact(n, "a", "file", "quote.pdf", f"https://a.test/{n // 2}", place=f"page {n}") for n in (1, 2, 3)
    ]
    citations = Citations(facts, lists_sums=True)
    assert citations.resolve("So [F1, F2, F3].") == "So (quote.pdf, page 1; quote.pdf (2), page 2, page 3)."
    assert [one.spans[0].text for one in citations.sources()] == ["quote.pdf", "quote.pdf (2)"]


def test_of_a_long_fact_the_sentence_that_bears_on_the_claim_is_quoted():
    filler = "This part of the contract is about something else entirely, and goes on for quite a while. " * 3
    quoted = excerpt(f"{filler}Overage costs $0.40 a unit. {filler}", "Overage is $0.40")
    assert "Overage costs $0.40 a unit." in quoted and "…" in quoted and len(quoted) < 280
