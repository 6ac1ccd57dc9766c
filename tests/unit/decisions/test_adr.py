from datetime import UTC, datetime
from pathlib import Path

import pytest

from bot.decisions.adr import NO_DECISION, read_adr
from bot.decisions.recording import split_typed
from bot.errors import Refusal

BODY = "\n## Context\n\nWe need a queue.\n\n## Decision\n\nWe take SQS. It is hosted.\n"


@pytest.mark.parametrize(
    "text",
    [
        f"# 7. Pick a queue\n\nDate: 2021-03-04\n\n## Status\n\nAccepted\n{BODY}",
        f"# ADR-007: Pick a queue\n\n* Status: accepted\n* Date: 2021-03-04 <!-- optional -->\n{BODY}",
        f"# [ADR 7] Pick a queue\n\n**Status:** ✅ Accepted  \n**Date:** 4 March 2021\n{BODY}",
        f"---\ntitle: ADR007: Pick a queue\nstatus: Accepted\ndate: 2021-03-04\nid: adrs-007\n---\n{BODY}",
        f"Pick a queue\n===\n\n| Status | Date |\n|---|---|\n| Accepted | 04.03.2021 |\n{BODY}",
        f"# 0007 Pick a queue\n\n| | |\n|---|---|\n|**Status**|Accepted|\n|Date|March 4th, 2021|\n{BODY}",
        f"# Pick a queue\n\n## 1. Status\n\nProposed\n\nAccepted on 2021-03-04\n{BODY}",
        "# Pick a queue\n\n### Status: Accepted\n\n**Date**\n\n2021/03/04\n\n**Decision**\n\nWe take SQS.\n",
        f'+++\ntitle = "Pick a queue"\nstatus = "accepted"\ndate = 2021-03-04\n+++\n{BODY}',
        f"# ADR 7: Pick a queue\n\n## Changelog\n\n- 2022-01-09: Nit\n- 2021-03-04: Initial draft\n{BODY}",
        f"# Pick a queue\n\n## Changelog\n\n2020-01-09: Draft\n2021-03-04: Accepted\n2022-01-09: Nit\n{BODY}",
        f"# Pick a queue\n{BODY}\n## Revision history\n\n|Version|Date|Author|\n|-|-|-|\n|1|4 Mar 2021|Kim|",
        f"# Pick a queue\n\n|Date|Status|\n|-|-|\n|2021-01-01|Proposed|\n|2021-03-04|Accepted|\n{BODY}",
        f"# Pick a queue\n\nStatus: Accepted | Date: 2021-03-04 | Review date: 2030-01-01\n{BODY}",
        f"# Pick a queue\n\nCreated: 2020-01-01\nDate: YYYY-MM-DD\nStatus: Accepted (2021-03-04)\n{BODY}",
        f"# Pick a queue\n\n<table><tr><th>Date</th>\n<td>2021-03-04</td></tr></table>\n{BODY}",
        f"# Pick a queue\n{BODY}\n---\n\n**Date**: 2021-03-04\n**Status**: Accepted",
        f"#\xa0Pick\xa0a queue\n\nDate:\xa04\xa0March\xa02021\n{BODY}",
        f"# ADR-7\n\n##Title\nPick a queue\n\n##Date\n2021-03-04\n{BODY}",
        "# Pick a queue\n\n2021-03-04\n\n## Why\n\nJobs get lost.\n\n## What\n\nWe take SQS. It is hosted.",
        "- Feature Name: Pick a queue\n- Status: completed\n- Start Date: 2021-03-04\n\n"
        "# Summary\n\nWe take SQS.\n\n# Motivation\n\nJobs get lost.",
        "# Pick a queue\n\nDatum: 4. März 2021\n\n## Status\n\nAngenommen\n\n## Entscheidung\n\nWe take SQS.",
        "# Pick a queue\n\nFecha: 4 de marzo de 2021\nEstado: Aceptada\n\n## Decisión\n\nWe take SQS.",
        "# Pick a queue\n\n日付：2021年3月4日\n\n## ステータス\n承認済み\n## 決定 / Decision\nWe take SQS.",
        f"# Pick a queue\n\nDate: 2021-03-04\n\n```\n# Other\nStatus: superseded\n```\n{BODY}",
    ],
)
def test_records_as_teams_write_them(text):
    adr = read_adr(text)
    assert (adr.title, adr.decision, adr.standing) == ("Pick a queue", "We take SQS.", "decided")
    assert str(datetime.fromtimestamp(adr.at, UTC).date()) == "2021-03-04"


@pytest.mark.parametrize(
    ("status", "standing", "later", "earlier"),
    [
        (
            "Superseded by [9. Open a draft](0009-open-a-draft.md)",
            "superseded",
            ("0009-open-a-draft.md",),
            (),
        ),
        ("Accepted\n\nSuperceded by ADR-0012", "superseded", ("0012",), ()),
        ("Accepted\n\nSupersedes [2. Deprecated calls](./0002-old.md)", "decided", (), ("0002-old.md",)),
        ("Accepted\n\nAmended by [9. Draft help](0009-help.md)", "decided", (), ()),
        ("Deprecated", "superseded", (), ()),
        ("on hold", "recommended", (), ()),
        ("PROPOSED Not Implemented", "recommended", (), ()),
        ("Proposed\n\nAccepted practice elsewhere is Kafka.", "recommended", (), ()),
        ("Proposed\n\nApproved by:", "recommended", (), ()),
        ("Proposed\n\nApproved by the CTO if legal agrees", "recommended", (), ()),
        ("Proposed\n\nApproved by the board.", "decided", (), ()),
        ("", "recommended", (), ()),
        ("Accepted\n\nReplaced by hand each year.", "decided", (), ()),
        ("Accepted\n\nSuperseded by the new design", "superseded", (), ()),
        ("Proposé", "recommended", (), ()),
        ("![](https://img.shields.io/badge/status-proposed-blue.svg)", "recommended", (), ()),
        (":white_check_mark: Accepted, later superseded by ADR 9", "superseded", ("9",), ()),
        ("Superseded on 2022-01-01 by [the plan](../b/9-plan.md)", "superseded", ("../b/9-plan.md",), ()),
        ("This ADR has been superseded by\nADR-9 and ADR-10.", "superseded", ("9", "10"), ()),
        ("Superseded\n\nAccepted in 2019, when we were three.", "superseded", (), ()),
        ("Ersetzt durch ADR-9", "superseded", ("9",), ()),
        ("Accepted. Supersedes ADR-3; see also ADR-5", "decided", (), ("3",)),
        ("Accepted\n\nSupersedes the part on retries in ADR-3", "decided", (), ()),
        ("Accepted\n\nReplaces 2 cron jobs", "decided", (), ()),
        ("Accepted\n\nSuperseded by: none", "decided", (), ()),
    ],
)
def test_status_and_supersession(status, standing, later, earlier):
    adr = read_adr(f"# Pick a queue\n\n## Status\n\n{status}\n{BODY}")
    assert (adr.standing, adr.superseded_by, adr.supersedes) == (standing, later, earlier)


def test_madr_has_its_chosen_option_and_a_rejection_is_no_approval():
    text = '# Queue\n\n* Status: {}\n\n## Decision Outcome\n\nChosen option: "SQS", because it is hosted.\n'
    adr = read_adr(text.format("accepted"))
    assert (adr.decision, adr.why) == ("SQS", "it is hosted.")
    assert read_adr(text.format("rejected")).decision == "Rejected: SQS"


@pytest.mark.parametrize("text", ["", "# Decisions\n\nA list of them.", f"# {{short title}}\n{BODY}"])
def test_what_is_no_record_is_refused(text):
    with pytest.raises(Refusal):
        read_adr(text)


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("SQS because it is hosted", ("", "SQS", "it is hosted")),
        ("Which queue? SQS — hosted, right?", ("Which queue?", "SQS", "hosted, right?")),
        ("Which queue?\nSQS, because it is hosted", ("Which queue?", "SQS", "it is hosted")),
        ("Ship v1.2 on-call first", ("", "Ship v1.2 on-call first", "")),
        ("Keep logs since 2020", ("", "Keep logs since 2020", "")),
    ],
)
def test_a_typed_record(typed, parts):
    assert split_typed(typed) == parts


@pytest.mark.parametrize(
    "status",
    [
        "- [ ] Proposed\n- [x] Accepted\n- [ ] Deprecated",
        "~~Proposed~~ Accepted",
        "Accepted\n\nTo be reviewed in 2025.",
        "Accepted. Partially superseded by ADR-7",
        "Superseded in part by ADR-7",
        "Accepted (the old client is deprecated)",
        "Accepted\n\nDeprecated endpoints go in May.",
        "Accepted\n\nRejected: Kafka and RabbitMQ.",
        "Accepted\n\nOpen questions are in the wiki.\n\nProposed by Kim.",
        "Accepted\n\nNote: the old queue is slow, obsolete, and costly.",
        "Accepted, since the queue that we had was\ndeprecated.",
        "Accepted\n\nProposed",
        "Proposed → Accepted",
        "Accepted\n\n## Options\n\n### Kafka\n\nStatus: rejected\n\nSuperseded by ADR-3",
    ],
)
def test_a_status_among_other_words(status):
    adr = read_adr(f"# Queue\n\n## Status\n\n{status}\n{BODY}")
    assert (adr.standing, adr.decision) == ("decided", "We take SQS.")


@pytest.mark.parametrize(
    "status",
    ["Parked", "Not yet accepted", "OpenAPI first", "Proposed | Accepted | Rejected", "Trial\n\nDone well."],
)
def test_an_unknown_status_is_not_decided_and_is_told(status):
    adr = read_adr(f"# Queue\n\nDate: 2021-03-04\n\n## Status\n\n{status}\n{BODY}")
    assert adr.standing == "recommended" and "not one that Moot knows" in adr.notes[0]


@pytest.mark.parametrize(
    ("written", "day", "is_doubted"),
    [
        ("Date: 30-09-2020", "2020-09-30", False),
        ("Date: 11/23/2020", "2020-11-23", False),
        ("Date: 03/04/2021", "2021-03-04", True),
        ("## Changelog\n\n- 03/04/2021: Draft\n- 25/04/2021: Typos", "2021-04-03", False),
        ("Date: 1er août 2021", "2021-08-01", False),
        ("Status: Proposed on 2020-01-01, accepted on 2021-03-04", "2021-03-04", False),
        ("Date: 2021-02-30", "2019-05-06", False),
        ("Status: Superseded on 2024-01-01", "2019-05-06", False),
        ("## Status\n\nAccepted\n\nLook again on 2030-01-01.", "2019-05-06", False),
    ],
)
def test_the_date_is_that_of_the_decision(written, day, is_doubted):
    adr = read_adr(f"# Queue\n\n{written}\n{BODY}", Path("20190506-queue.md"))
    assert (str(datetime.fromtimestamp(adr.at, UTC).date()), bool(adr.notes)) == (day, is_doubted)


@pytest.mark.parametrize(
    ("name", "text", "standing"),
    [
        ("a.md", f"---\ntitle: 'ADR013: [superseded] Queue'\n---\n{BODY}", "superseded"),
        ("a.md", f"# Queue\n\n:::note\n\nThis ADR has been deprecated.\n\n:::\n{BODY}", "superseded"),
        ("a.md", f"# Queue\n\nDeprecated calls are listed in the wiki.\n{BODY}", "decided"),
        ("proposed/a.md", f"# Queue\n{BODY}", "recommended"),
        ("a.md", "# Queue\n\n|||\n|-|-|\n|Decision|SQS|\n|Status|Proposed|", "recommended"),
        ("a.md", f"# Queue\n{BODY}\nStatus: Proposed", "recommended"),
        ("a.md", f"# Queue\n{BODY}\n- State: kept in Redis\n- Status: shown on a page", "decided"),
    ],
)
def test_a_status_outside_its_usual_place(name, text, standing):
    assert read_adr(text, Path(name)).standing == standing


def test_an_rfc_with_no_status_is_a_proposal_named_after_its_file():
    text = "- Start Date: 2021-03-04\n\n# Summary\n\nAdd a queue.\n\n# Motivation\n\nJobs get lost."
    adr = read_adr(text, Path("0012-job-queue.md"))
    assert (adr.title, adr.decision, adr.standing) == ("job queue", "Add a queue.", "recommended")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.md", f"# Our records\n\n## Status\n\nSay how far it has got.\n{BODY}"),
        ("index.md", "# Records\n\n|Title|Status|Date|\n|-|-|-|\n|Queue|Accepted|2021-03-04|"),
        ("0000-template.md", f"# Title of it\n{BODY}"),
        ("setup.md", "# Setup\n\n## What\n\nHow to install it."),
    ],
)
def test_other_pages_among_the_records_are_refused(name, text):
    with pytest.raises(Refusal):
        read_adr(text, Path("adr", name))


def test_only_a_link_to_a_record_supersedes():
    prose = "## Consequences\n\n* Replaces the 2 cron jobs\n* Replaced by Kafka 3 upstream"
    adr = read_adr(f"# Queue\n\n## Status\n\nAccepted\n\nSupersedes ADR-3 and ADR-4\n{BODY}\n{prose}")
    assert (adr.supersedes, adr.superseded_by) == (("3", "4"), ())


@pytest.mark.parametrize(
    ("written", "decision"),
    [
        ("## Decision\n\nWe will:\n\n- take SQS\n- drop Kafka", "We will: take SQS; drop Kafka."),
        ("## Decision\n\n### Queue\n\nWe take SQS.", "We take SQS."),
        ("## Decision: use SQS", "use SQS"),
        ("**Decision:** Use SQS.\n**Rationale:** It is hosted.", "Use SQS."),
        ("## Decision\n\nAfter a long talk, we decided the following:\n\n1. Use SQS.", "Use SQS."),
        ("## Decision\n\nOur decision is as follows.\n\nUse SQS. It is hosted.", "Use SQS."),
        (
            "## Decision\n\nWe will not do the following:\n\n- run Kafka",
            "We will not do the following: run Kafka.",
        ),
        ("## Decision\n\nWe considered two:\n\n- Kafka\n- SQS\n\nWe will use SQS.", "We will use SQS."),
        ("## Decision\n\nWe compared these:\n\n- Kafka\n- SQS\n\nSQS it is.", "SQS it is."),
        ("## Decision\n\nWe considered three options.\n\nSQS it is.", "SQS it is."),
        (
            "## Decision\n\nWe weighed it and took SQS. We will see.",
            "We weighed it and took SQS. We will see.",
        ),
        ("## Decision\n\nIt was close. We chose SQS. It is hosted.", "It was close. We chose SQS."),
        ("## Decision\n\n### SQS\n\nIt is hosted.", "SQS: It is hosted."),
        ("## Decision\n\nUse ~~Kafka~~ SQS, as [planned](0002-plan.md).", "Use SQS, as planned."),
        ('## Decision Outcome\n\nIt was close.\n\nChosen option: "A, because B", because C.', "A, because B"),
        ("## Decision Outcome\n\nChosen option: **SQS**. It is hosted.", "SQS"),
        ("## Decision Outcome\n\nChosen option:\n\n- SQS", "SQS."),
        ("## Options\n\n### Kafka\n\nDecision: no.\n\n## Decision\n\nSQS.", "SQS."),
        ("Status: Accepted\n\n## Context\n\nJobs get lost.", NO_DECISION),
        ("Status: Draft\n\n## Decision\n\nTBD\n\n### Consequences\n\nIt costs more.", NO_DECISION),
        ("Status: Not accepted\n\n## Decision\n\nKafka.", "Rejected: Kafka."),
    ],
)
def test_the_decision_in_other_layouts(written, decision):
    assert read_adr(f"# Queue\n\n{written}").decision == decision
