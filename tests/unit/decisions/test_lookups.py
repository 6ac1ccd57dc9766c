"""Lookups and the way to an answer, on the benchmark's made-up quarter."""

from datetime import date
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from benchmarks import made_up
from benchmarks.asking import ZONE, QuartersEnd, case_id, try_case, write_quarter
from bot.config.config import Config
from bot.decisions import inquiry, lookups, questions, removal
from bot.decisions.answer import title
from bot.decisions.entries import FixedView
from bot.decisions.filters import Filter, parse_day
from bot.decisions.inquiry import Question
from bot.decisions.lookups import look_up
from bot.decisions.recap_words import for_operator
from bot.engine.runtime import Runtime
from bot.errors import BadField
from bot.models.provider import DEFAULT, Provider
from bot.standups import registry
from storage import schedules
from tests.support.databases import create_if_missing, database_url
from tests.support.model_server import error, in_turn
from tests.support.panel import entries

OCTOBER = {"since": date(2026, 10, 1), "until": date(2026, 10, 31)}
OMAR = made_up.person("Omar")
LOOKUPS = [
    ("decision", Filter(person="maria", **OCTOBER), "interviews laptops office"),
    ("decision", Filter(channel="#billing", since=date(2026, 11, 12)), "refunds annual"),
    ("decision", Filter(standing="recommended", channel="web"), "mobile"),
    ("decision", Filter(standing="superseded", person="Jonas"), "trial-1 trial-2"),
    ("decision", Filter("shift", until=date(2026, 10, 6)), "oncall-1 oncall-2"),
    ("decision", Filter("euros", person="U0PRIYA"), "refunds"),
    ("decision", Filter("euros xylophone", owner="@Omar"), "refunds"),
    ("decision", Filter(owner="Nobody"), ""),
    ("decision", Filter(person="me"), ""),
    ("decision", Filter(channel="nowhere"), ""),
    ("debate", Filter(channel="\ud800"), ""),
    ("debate", Filter(), "four-days dark-mode monorepo usage-pricing"),
    ("debate", Filter(owner="Maria", since=date(2026, 12, 10)), "four-days"),
    ("debate", Filter("repository", person="Kim"), "monorepo"),
    ("step", Filter(owner="me", asker=OMAR), "monitoring/0 refunds/0 queue-2/0"),
    ("step", Filter(owner="Sam", standing="done"), "postgres/0"),
    ("step", Filter(until=date(2026, 12, 17)), "monitoring/0 interviews/0"),
    ("step", Filter("cancel"), "monitoring/1"),
    ("blocker", Filter(since=date(2026, 12, 17)), "Priya_12-08 Omar_12-15 Lena_12-16"),
    ("blocker", Filter("icon"), "Lena_12-16"),
    ("blocker", Filter(person="Omar"), "Omar_12-15"),
    ("update", Filter(person="Sam", **OCTOBER), "Sam_10-27 Sam_10-20"),
    ("update", Filter("leaks", channel="web"), "Lena_11-24"),
    ("update", Filter(person="me", asker=OMAR, channel="billing"), "Omar_12-08"),
]


@pytest.fixture
async def runtime(tmp_path, model):
    create_if_missing(url := database_url(tmp_path))
    config = Config(providers={DEFAULT: Provider(model.url, model="gpt-4o-mini")})
    async with Runtime.open(url, config, QuartersEnd()) as opened:
        opened.names = await opened.log.write(write_quarter)
        yield opened


async def found(runtime, kind, wanted, channels=None, limit=10):
    return await runtime.log.read(
        lambda snapshot: look_up(FixedView(snapshot, channels), kind, wanted, limit)
    )


def ask(runtime, text, **how):
    return questions.answer(runtime, Question(text, ZONE, OMAR, **how), partial(questions.read_all, runtime))


def look(*wanted):
    return {"outcome": "look", "lookups": wanted}


def citing(words, extent="single"):
    """Cite each entry that holds these words."""

    def reply(request):
        cited = [name for name, text in entries(request).items() if words in text]
        claims = [{"text": f"See {words}.", "entries": [name]} for name in cited]
        return {"outcome": "answer", "claims": claims, "extent": extent}

    return reply


def script(model, *replies):
    model.requests.clear()
    following = in_turn(*replies)
    model.script = lambda request: reply(request) if callable(reply := following(request)) else reply


@pytest.mark.databases
async def test_each_kind_is_found_by_each_filter_and_only_where_it_may_be_seen(runtime, monkeypatch):
    for kind, wanted, ids in LOOKUPS:
        result = await found(runtime, kind, wanted)
        shown = [case_id(one.json(), runtime.names).replace(" ", "_") for one in result.entries]
        assert (shown, result.has_more, result.is_shallow) == (ids.split(), False, False), (kind, wanted)
        assert not (await found(runtime, kind, wanted, channels=["C0OTHER"])).entries
    for kind in ("decision", "debate", "step", "blocker", "update"):
        assert (await found(runtime, kind, Filter(), limit=2)).has_more
    monkeypatch.setattr(lookups, "MOST_RUNS", 2)
    for kind in ("debate", "step", "update"):
        assert (await found(runtime, kind, Filter())).is_shallow


@pytest.mark.databases
async def test_a_removed_standups_updates_are_found_and_its_blockers_are_no_longer_open(runtime):
    def remove_all(tx):
        for row in schedules.every(tx.db, "standup"):
            registry.remove(tx, registry.StoredStandup(row, None, None))
        # SQLite gives the next standup a number that a removed one had.
        made_up.standup(tx, "new", {"Zoe": "Wrote docs."})

    before = await found(runtime, "update", Filter(person="Sam"))
    await runtime.log.write(remove_all)
    assert before.entries and await found(runtime, "update", Filter(person="Sam")) == before
    assert not (await found(runtime, "blocker", Filter())).entries


@pytest.mark.parametrize(
    ("name", "shown"), [("standup", "Standup"), ("standup 2", "Standup 2"), ("web", "Standup web")]
)
def test_an_update_is_headed_by_its_standup(name, shown):
    assert title({"kind": "update", "title": name}) == shown


async def test_other_words_are_tried_and_code_says_who_when_and_what_replaced_it(runtime, model):
    script(model, look({"words": "pager"}), look({"kind": "decision", "words": "shift"}), citing("Two weeks"))
    answer = await ask(runtime, "What rota?")
    assert answer["usage"]["calls"] == 3 and '"look"' not in model.requests[-1].user
    assert "Kim decided on 2026-10-06: Two weeks. It no longer stands" in answer["answer"]
    assert "Sam decided on 2026-11-25: One week" in answer["answer"] and not answer["partial"]
    assert all(one["link"] in answer["answer"] for one in answer["entries"])

    script(model, {"outcome": "nothing"}, look({"words": "CDN", "since": "soon"}), {"outcome": "nothing"})
    answer = await ask(runtime, "Which Kafka version?")
    assert (answer["checked"], answer["entries"], answer["decisions"]) == (True, [], [])
    assert answer["answer"].startswith("Nothing is on record") and "record for “CDN”." in answer["answer"]

    script(model, look({"words": "CDN"}), look({"words": "Cloudflare"}))
    answer = await ask(runtime, "Akamai?")
    assert answer["answer"].startswith("Nothing is on record") and answer["usage"]["calls"] == 2


async def test_a_list_says_when_it_is_partial(runtime, model, monkeypatch):
    owed = look({"kind": "step", "owner": "me"})
    for limit, extent, is_partial in ((30, "all", False), (30, "some", True), (2, "all", True)):
        monkeypatch.setattr(inquiry, "LISTED", limit)
        script(model, owed, citing("On the question", extent))
        answer = await ask(runtime, "What do I owe?")
        assert answer["partial"] == ("may be partial" in answer["answer"]) == is_partial
    assert "Next step for Omar, due 2026-12-11: “Port the alert rules” It is open." in answer["answer"]


async def test_an_answer_says_when_older_entries_went_unread(runtime, model, monkeypatch):
    script(model, citing("design tokens"))
    assert "newest" not in (await ask(runtime, "Why Tailwind?"))["answer"]
    monkeypatch.setattr(lookups, "MOST_RUNS", 2)
    script(model, look({"kind": "update", "until": "2026-10-21"}), citing("design tokens"))
    assert (await ask(runtime, "Why Tailwind?"))["shallow"] == ["debate"]
    for replies in ([citing("design tokens")], [error(401, "Bad key.")]):
        script(model, *replies)
        answer = await ask(runtime, "Why Tailwind?")
        assert "I searched only the newest open debates" in answer["answer"] and "update" in answer["shallow"]


@pytest.mark.parametrize(
    ("module", "limit", "lookup"),
    [
        (lookups, "MOST_RUNS", {"kind": "update", "words": "leaks"}),
        (lookups, "MOST_LOADED", {"kind": "update"}),
        (inquiry, "LISTED", {"kind": "decision"}),
    ],
)
async def test_a_limit_never_makes_it_say_that_nothing_is_on_record(
    runtime, model, monkeypatch, module, limit, lookup
):
    monkeypatch.setattr(module, limit, 1)
    for last in ({"outcome": "nothing"}, error(401, "Bad key.")):
        script(model, look(lookup), last, last)
        answer = await ask(runtime, "Xylophones?")
        assert answer["partial"] and not answer["answer"].startswith("Nothing")
        assert answer["entries"] or "read only part of the record" in answer["answer"]


@pytest.mark.databases
async def test_blockers_say_when_a_standups_last_run_is_out_of_reach(runtime, monkeypatch):
    def crowd(tx):
        for number in range(4):
            made_up.standup(tx, f"new-{number}", {"Zoe": "Wrote docs."})

    await runtime.log.write(crowd)
    monkeypatch.setattr(lookups, "MOST_RUNS", 1)
    result = await found(runtime, "blocker", Filter())
    assert result.is_shallow and not result.entries
    assert not (await found(runtime, "blocker", Filter(), channels=["C0OTHER"])).is_shallow


async def test_steps_say_when_more_decisions_held_the_words_than_were_read(runtime):
    words = "queue shift trial refunds Postgres Tailwind"
    assert (await found(runtime, "step", Filter(words, owner="Nobody", standing="done"), limit=1)).has_more


async def test_a_recap_says_when_older_standups_went_unread(runtime, model, monkeypatch):
    monkeypatch.setattr(lookups, "MOST_RUNS", 2)
    script(model, error(401, "Bad key."))
    recap = await for_operator(runtime, "90d")
    assert recap["partial"] and "Over " in recap["text"]


async def test_what_a_model_cannot_vouch_for_is_shown_as_matches(runtime, model, monkeypatch):
    made_up_id = {"outcome": "answer", "claims": [{"text": "It was banned.", "entries": ["R99"]}]}
    for replies in ([made_up_id] * 3, ["It was banned."] * 3, [{"best": "R1"}] * 3):
        script(model, *replies)
        answer = await ask(runtime, "Why Tailwind?")
        assert not (answer["checked"] or answer["claims"]) and "banned" not in answer["answer"]
        assert "only matches" in answer["answer"] and "Why: The design tokens" in answer["answer"]

    monkeypatch.setattr(runtime.models, "is_built_in", lambda *_: True)
    script(model, look({"kind": "debate"}))
    answer = await ask(runtime, "What waits?")
    assert [one["kind"] for one in answer["entries"]][:4] == ["debate"] * 4 and not answer["checked"]

    script(model, error(401, "Bad key."))
    assert "no model could check" in (await ask(runtime, "Which CDN?"))["answer"]


async def test_no_claim_rests_on_a_decision_that_was_removed_meanwhile(runtime, model):
    [css] = [run for run, name in runtime.names.items() if name == "css"]

    async def slow(request):
        await runtime.log.write(lambda tx: removal.remove(tx, css, None))
        return citing("design tokens")(request)

    model.script = slow
    assert "tokens" not in (await ask(runtime, "Why Tailwind?"))["answer"]


async def test_a_follow_up_knows_the_last_question_for_a_day(runtime, model):
    script(model, citing("monorepo"), citing("monorepo"))
    case = {
        "after": "A monorepo?",
        "question": "Who has the last word?",
        "asker": "Sam",
        "needs": ["monorepo"],
    }
    assert (await try_case(runtime, runtime.names, case))["right"]
    assert '"earlier question">A monorepo?<' in model.requests[1].user
    runtime.clock.shift += 86_401
    script(model, citing("Tailwind"))
    await ask(runtime, "Why Tailwind?", conversation=case["question"])
    assert "monorepo" not in model.requests[0].user


def test_a_day_is_a_date_or_a_length_of_time_in_the_askers_zone():
    day = partial(parse_day, "since", now=1_800_000_000)
    assert day("7d", zone=ZONE) == day("2027-01-08", zone=ZONE) == date(2027, 1, 8)
    assert day("1 week", zone=ZoneInfo("Pacific/Honolulu")) == date(2027, 1, 7)
    for text in ("7", "soon", "2027-02-30", "999999999w", "-1d"):
        with pytest.raises(BadField, match="is not a day"):
            day(text, zone=ZONE)
