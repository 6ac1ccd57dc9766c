"""Samples of what only one person sees: help, lists, answers from the log, drafts and the Home tab."""

from collections.abc import Mapping
from datetime import UTC
from types import SimpleNamespace
from typing import Any

from bot.decisions import recap_words
from bot.decisions.answer import ClaimJson, answer_of
from bot.decisions.desk import in_slack
from bot.decisions.entries import Entry
from bot.decisions.recap import RecapJson
from bot.discussion.persona import Persona
from bot.discussion.report import moment
from bot.discussion.usage import Usage
from bot.discussion.verdicts.verdict import ThreadDraft
from bot.eventlog.codec import decision_row
from bot.slack.render import briefing, home, lists, notices, offers, records
from bot.slack.render.blocks import Block, Draft
from handlers.doctor.samples.debates import decided
from handlers.doctor.samples.scene import NOW, PLACE, TOPIC, TS, Sample, Scene, sample
from handlers.slack.moot import moot_help

_BRIEFED = Persona(id="legal", name="Legal", lens="GDPR", briefing="EU only.", briefing_channel=PLACE.channel)
_PASSAGES = {"P1": ("Sam", "The load test passed."), "P2": ("Alex", "Support is away.")}
_DRAFT = ThreadDraft(topic=TOPIC, decision="ship", reasons=("P1",), against=("P2",), steps=("Announce it",))


def samples(personas: Mapping[str, Persona]) -> list[Sample]:
    """Return the samples. Help and the list of personas show `personas`."""
    running, ended = Scene().state, decided().state
    # What the database would give back for that run.
    stored = decision_row(ended, ended.verdicts[-1], [])
    row: Any = SimpleNamespace(**stored)
    entry = Entry(
        ended.id,
        "decision",
        ended.id,
        TOPIC,
        "ship",
        moment(NOW),
        PLACE.channel,
        ended.link,
        standing="decided",
    ).json()
    claim: ClaimJson = {"text": "We ship on Friday.", "entries": [ended.id]}
    answer = in_slack(answer_of([claim], [entry], [], [], checked=True, partial=True))
    matches = in_slack(answer_of([], [entry], [], [], checked=False))
    recap: RecapJson = {
        "since": moment(NOW),
        "until": moment(NOW),
        "parts": {"decided": {"entries": [entry], "more": 1}},
        "summary": [claim],
        "updates": [entry],
        "update_count": 1,
        "partial": False,
        "cut": ["due"],
    }
    steps = [(ended, step) for step in ended.verdicts[-1].steps]
    drawn: dict[str, Draft | Block] = {
        "note": notices.note("That `run` has ended.", [("Reopen", "reopen", f"{ended.id}|")]),
        "/debate help": notices.debate_help(personas),
        "/moot help": moot_help(),
        "list of personas": notices.persona_list(personas, {}),
        "where a briefing is used": briefing.briefing_notice("Added Legal.", _BRIEFED, "1"),
        "pointer to a brief": notices.brief_is_posted("https://example.slack.com/archives/C1/p1"),
        "briefing form": briefing.channel_form(_BRIEFED, "1"),
        "search results": lists.matches("Friday", [row], {}),
        "list of debates": lists.debates([running], [ended]),
        "choice of debate": lists.choice([running]),
        "usage": lists.spending(
            lists.day_so_far(900, 0.1, 5000, 25), 30, {PLACE.channel: (1, Usage(calls=7))}
        ),
        "answer from the log": answer,
        "matches from the log": offers.ways_on(
            matches, ("debate", "record", "standup", "search"), "|", ended
        ),
        "recap": recap_words.in_slack(recap, UTC, hint="`/moot recap off` ends these."),
        "welcome": offers.welcome(),
        "offer": offers.preview(
            "Shall I start this debate?", {"Question": TOPIC}, (), "|", "Start", "debate"
        ),
        "offer with a problem": offers.preview("Shall I?", {}, ["I found nobody."], "|", "Start", "debate"),
        "offer to stop": offers.stoppable([running]),
        "summary": offers.summary(ended, [("The load test passed.", ended.link)], "A model wrote this."),
        "draft of a record": records.draft_notice(_DRAFT, _PASSAGES, TS, has_model=True),
        "record form": records.record_form(_DRAFT.model_dump(), _PASSAGES),
        "Home": home.home_view(home.Home([running], [ended], steps, [running], [row])),
        "empty Home": home.home_view(home.Home([], [], [], [], [])),
        "unavailable Home": home.unavailable_view(),
    }
    return [sample(name, one) for name, one in drawn.items()]
