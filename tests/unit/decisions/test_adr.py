from datetime import UTC, datetime

import pytest

from bot.decisions.adr import read_adr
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
    ],
)
def test_a_status_among_other_words(status):
    assert read_adr(f"# Queue\n\n## Status\n\n{status}\n{BODY}").standing == "decided"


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
        ("Status: Not accepted\n\n## Decision\n\nKafka.", "Rejected: Kafka."),
    ],
)
def test_the_decision_in_other_layouts(written, decision):
    assert read_adr(f"# Queue\n\n{written}").decision == decision
