"""Each of the campaign's checks fails on evidence that has been doctored."""

import logging
import math
import sys
from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.faults import checks
from benchmarks.faults.evidence import Evidence, Run
from benchmarks.faults.people import Removal, Said
from benchmarks.faults.research import MESSAGE, PASSAGE, TOTAL, Research
from benchmarks.faults.servers import has_traceback
from benchmarks.faults.sightings import PANEL, Sighting
from benchmarks.faults.teams import Team
from benchmarks.faults.voters import Choice, Poll
from benchmarks.faults.watchers import Notice, Watched
from benchmarks.faults.workload import Start
from handlers.cli.serve import LogFormatter

THREAD, RESULT = ("C1", "1.0"), "RESULT: no because of fact 3"
RECORD, RECAP = ("C1", "9.0"), ("C1", "10.0")
NOTICE = Notice("U6", 50, {"Case1"}, ["alpha of Case1"])
OWN = "Moot hit an error of its own. See its log."


def sound():
    debate = Run(
        "a",
        "debate",
        "completed",
        "Debate",
        thread=THREAD,
        posts=[(1, "a:turn:5"), (1, "a:turn:6"), (2, "a:verdict:0")],
        replies=["Fact 1.", "Fact 2."],
        handed_on=["Fact 2."],
        actions=["ticket-1"],
        approved=["ticket-1"],
        votes={"U2": "hold", "U3": "ship", "U4": "trim"},
        closed_at=500,
        released_at=500,
        notices={"a:nudge:ask": "U3", "a:request:9.U2": "U2"},
        checked_at=600,
        research=Research(
            [1, 1], [["sources", "calculation", "channel"]], 1, ["read"], PASSAGE + TOTAL + MESSAGE
        ),
        objections=["Fact 1."],
    )
    later = Run(
        "b", "follow-up", "completed", thread=THREAD, replies=["Fact 2.", RESULT], reasons=["of fact 3"]
    )
    choices = {
        "U2": [
            Choice("ship", "w1", 10, "10.0"),
            Choice("hold", "w2", 20, "20.0"),
            Choice("trim", "w3", 600, "600.0"),
        ],
        "U3": [Choice("ship", "w4", 10), Choice("hold", "w5", 20, "20.0", deleted_at=700)],
        "U4": [Choice("trim", "w6", 10, "10.0")],
    }
    writers = {choice.word: user for user, made in choices.items() for choice in made}
    record = Run("d", "debate", "completed", "[removed]", thread=RECORD, is_removed=True)
    return Evidence(
        starts=[
            Start("Debate", "tool", True),
            Start("Daily", "standup", True),
            Start("Record", "removed record", True),
            Start("Lost", "panel", False),
        ],
        said=[
            Said(THREAD, "Fact 1."),
            Said(THREAD, "Fact 2."),
            Said(THREAD, RESULT, decides=True, ts="5.0"),
            Said(THREAD, "", withdrawn=["gone"]),
        ],
        runs=[debate, later, record, Run("c", "standup", "no-op", "Daily")],
        shown={
            THREAD: ["a:card:", "a:turn:5", "a:turn:6", "a:verdict:0", "a:verdict:0+1"],
            RECAP: ["r:recap:"],
        },
        slots={"Daily": [60.0]},
        actions=Counter(["ticket-1"]),
        crashes=[],
        left={"U1": 100},
        direct={"U1": [90]},
        code_words={"kept"},
        polls=[Poll("Debate", "C1", True, choices, writers, withdrawn=["w5"])],
        receipts={"U2": ["ship", "hold"], "U4": ["trim"]},
        sightings=[Sighting("w1", "U2", 15), Sighting("w1", "C1", 501), Sighting("w1", PANEL, 501)],
        removals={"Record": Removal("reason", RECORD, is_done=True)},
        on_log={"a"},
        answers={"U5": 1},
        watched=[Watched("U6", "Case1", "C1", [Said(THREAD, "News")], [Said(("C0", "1.0"), "zq000001qz")])],
        notices=[NOTICE],
        teams=[Team("Debate", "C1", ["U2", "U3"], "objection", wants_recap=True)],
        sent={"U2": ["a:request:9.U2"], "U3": ["a:nudge:ask"]},
        recaps={"C1": ["completed", "missed"]},
    )


def more(found, *labels, kind="debate"):
    found.runs += [Run("z", kind, "completed", label) for label in labels]


def changed(found, **fields):
    found.runs[0] = replace(found.runs[0], **fields)


DOCTORED = {
    checks.one_run_for_each_start: [
        lambda found: found.runs.pop(),
        lambda found: more(found, "Debate"),
        lambda found: more(found, "Lost", "Lost"),
        lambda found: more(found, "Unasked"),
    ],
    checks.every_run_ended: [lambda found: changed(found, status="waiting")],
    checks.no_error_of_its_own: [
        lambda found: changed(found, status="failed", error=OWN),
        lambda found: changed(found, skips=[OWN]),
        lambda found: found.crashes.append("Traceback"),
    ],
    checks.posts_once_and_in_order: [
        lambda found: found.shown[THREAD].remove("a:turn:6"),
        lambda found: found.shown[THREAD].remove("a:verdict:0"),
        lambda found: found.shown[THREAD].append("a:verdict:0"),
        lambda found: found.shown[THREAD].append("a:turn:9"),
        lambda found: found.shown[THREAD].reverse(),
        lambda found: found.shown.update({("C1", "2.0"): ["a:card:"]}),
        lambda found: found.shown.update({("C1", "2.0"): [found.shown[THREAD].pop(3)]}),
        lambda found: (changed(found, thread=None), found.shown.clear()),
    ],
    checks.replies_recorded_once: [
        lambda found: found.runs[0].replies.remove("Fact 1."),
        lambda found: found.runs[0].replies.append("Fact 1."),
        lambda found: found.runs[1].replies.append("Fact 1."),
        lambda found: found.runs[1].replies.append("Fact 2."),
        lambda found: changed(found, thread=("C1", "2.0")),
    ],
    checks.results_count_once: [
        lambda found: found.runs[1].reasons.clear(),
        lambda found: changed(found, reasons=["of fact 3"]),
    ],
    checks.results_in_time_are_in_time: [lambda found: changed(found, status="stalled", deadline=6)],
    checks.outages_are_waited_out: [
        lambda found: changed(found, status="failed", error=checks.OUTAGE),
        lambda found: changed(found, skips=[checks.OUTAGE]),
    ],
    checks.withdrawn_words_are_gone: [
        lambda found: found.code_words.add("gone"),
        lambda found: found.code_words.add("w5"),
    ],
    checks.parts_follow_their_post: [
        lambda found: found.shown[THREAD].append("a:verdict:0+3"),
        lambda found: found.shown[THREAD].insert(0, found.shown[THREAD].pop()),
    ],
    checks.removed_decisions_are_gone: [
        lambda found: found.on_log.add("d"),
        lambda found: found.code_words.add("reason"),
        lambda found: changed(found, is_removed=True),
    ],
    checks.questions_answered_once: [
        lambda found: found.answers.update(U5=0),
        lambda found: found.answers.update(U5=2),
    ],
    checks.latest_choices_count: [
        lambda found: found.runs[0].votes.update(U2="ship"),
        lambda found: found.runs[0].votes.update(U2="trim"),
        lambda found: found.runs[0].votes.update(U3="hold"),
        lambda found: found.runs[0].votes.pop("U4"),
        lambda found: changed(found, released_at=math.inf, votes={}),
    ],
    checks.votes_were_shown: [
        lambda found: found.receipts.pop("U4"),
        lambda found: found.receipts["U2"].reverse(),
    ],
    checks.answers_reach_only_their_audience: [
        lambda found: found.sightings.append(Sighting("w1", "C1", 499)),
        lambda found: found.sightings.append(Sighting("w1", PANEL, 499)),
        lambda found: found.sightings.append(Sighting("w1", "C2", 501)),
        lambda found: found.sightings.append(Sighting("w1", "U3", 501)),
        lambda found: found.polls[0].choices["U4"].clear(),
    ],
    checks.nothing_for_those_who_left: [lambda found: found.direct["U1"].append(200)],
    checks.no_doubt_is_lost: [lambda found: found.notices.clear()],
    checks.no_doubt_is_told_twice: [
        lambda found: found.notices.append(replace(NOTICE, at=10**6)),
        lambda found: found.notices.append(replace(NOTICE, at=60, premises=["beta of Case1"])),
    ],
    checks.doubts_reach_only_their_audience: [
        lambda found: found.notices.append(replace(NOTICE, user="U7")),
        lambda found: found.watched[0].news.clear(),
        lambda found: found.sightings.append(Sighting("zq000001qz", "C1", 60)),
    ],
    checks.no_action_twice: [
        lambda found: found.actions.update(["ticket-1"]),
        lambda found: found.actions.clear(),
        lambda found: changed(found, approved=[]),
    ],
    checks.notices_reach_their_person_once: [
        lambda found: found.sent.pop("U3"),
        lambda found: found.sent["U3"].append("a:nudge:ask"),
        lambda found: found.sent["U3"].append("a:request:9.U2"),
        lambda found: found.sent["U2"].append("a:nudge:offer"),
    ],
    checks.objections_are_sealed_then_heard_once: [
        lambda found: found.sightings.append(Sighting("objection", "C1", 599)),
        lambda found: found.sightings.append(Sighting("objection", "U3", 601)),
        lambda found: changed(found, objections=["Unheard."]),
        lambda found: found.runs[1].replies.append("Fact 1."),
    ],
    checks.recaps_come_once: [
        lambda found: found.shown.pop(RECAP),
        lambda found: found.shown[RECAP].append("s:recap:"),
        lambda found: (found.shown.pop(RECAP), found.recaps.clear()),
    ],
    checks.lookups_are_stored_once: [
        lambda found: changed(found, research=replace(found.runs[0].research, siftings=[1, 2])),
        lambda found: found.runs[0].research.lookups[0].pop(),
        lambda found: found.runs[0].research.searches.append("read"),
        lambda found: changed(found, research=replace(found.runs[0].research, calculations=2)),
        lambda found: changed(found, research=replace(found.runs[0].research, sheet=PASSAGE + TOTAL)),
    ],
    checks.no_slot_twice: [
        lambda found: found.slots["Daily"].append(60.0),
        lambda found: more(found, "Daily", kind="standup"),
    ],
}


def test_sound_evidence_passes():
    assert checks.violations(sound()) == []


@pytest.mark.parametrize("check", checks.CHECKS)
def test_a_check_can_fail(check):
    for number, doctor in enumerate(DOCTORED[check]):
        doctor(found := sound())
        assert set(check(found)) & set(checks.violations(found)), number


def test_a_traceback_is_seen_in_the_form_that_the_server_logs_it():
    def line(exc_info):
        record = logging.LogRecord("bot", logging.WARNING, "", 0, "It waits.", (), exc_info)
        return LogFormatter((), as_json=True).format(record)

    try:
        raise ValueError
    except ValueError:
        assert has_traceback(line(sys.exc_info()))
    assert has_traceback("Traceback (most recent call last):") and not has_traceback(line(None))
