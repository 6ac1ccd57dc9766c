"""Which decisions a check is shown, what is taken from its answer, and how the benchmark counts."""

import re
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from benchmarks import made_up, premises
from bot.config.config import Config
from bot.config.settings import Settings
from bot.discussion.premises.doubts import every_doubt
from bot.engine.runtime import Runtime
from bot.models.provider import DEFAULT, Provider
from bot.premises.news import unchecked_news
from bot.watch import likely
from bot.watch.checks import Checks
from storage import decisions, search
from storage.scope import Scope
from tests.support.databases import create_if_missing, database_url

WHY = "We're under 200 msgs/sec and nobody wants Kafka. It is cheap."
NEWS = Path(premises.__file__).with_name("news")


@asynccontextmanager
async def watching(folder, server, **provider):
    create_if_missing(url := database_url(folder))
    config = Config(providers={DEFAULT: Provider(server.url, **{"model": "gpt-4o-mini"} | provider)})
    async with Runtime.open(url, config) as runtime:
        yield runtime.log, Checks(runtime, premises.all_public)


def decided_then_told(said):
    def write(tx):
        decision = made_up.decision(tx, "eng", "Which queue?", "SQS", WHY, by="Kim")
        tx.now += 60
        return decision.id, made_up.standup(tx, "eng", said).id

    return write


def doubt(premise="D1.1", words="", news=("N1.2",), finding="undone"):
    return {"premise": premise, "words": words, "news": news, "finding": finding}


UNDER, KAFKA, WHOLE = "We're under 200 msgs/sec", "nobody wants Kafka", WHY.partition(" It")[0]
BOTH = [{"reason": "D1.1", "words": "we're  under 200 msgs/sec."}, {"reason": "[d1.1]", "words": KAFKA}]


@pytest.mark.parametrize(
    ("answer", "read", "doubted"),
    [
        (
            {"premises": BOTH, "doubts": [doubt(words="wants Kafka")]},
            [UNDER, KAFKA],
            [(KAFKA, "It hit 900.")],
        ),
        (
            {"doubts": [doubt(words="invented", news=["N1.2", "N2.1", "N1.1"])]},
            [WHOLE],
            [(WHOLE, "Hi. It hit 900.")],
        ),
        ({"doubts": [doubt(finding="stands"), doubt("D9.1"), doubt(news=["N7.1"]), 3]}, None, []),
        ({"timeless": ["D1"], "doubts": []}, [], []),
    ],
)
async def test_a_model_only_points(tmp_path, model, answer, read, doubted):
    model.script = lambda request: answer
    async with watching(tmp_path, model) as (log, checks):
        decision, digest = await log.write(decided_then_told({"Sam": "Hi. It hit 900. Bye.", "Al": "Docs."}))
        await checks.check(digest)
        state = await log.state(decision)
    assert read == (state.premises_from and [one.text for one in state.verdicts[-1].verdict.premises])
    assert [(one.premise.text, one.news.text) for one in every_doubt(state)] == doubted


async def test_news_that_does_not_fit_one_call_is_in_the_next_and_none_is_cut(tmp_path, model):
    said = {f"P{number}": f"Update {number} 漢字. " * 20 for number in range(20)}
    async with watching(tmp_path, model, context_tokens=8000) as (log, checks):
        _, digest = await log.write(decided_then_told(said))
        while unchecked_news(await log.state(digest)):
            await checks.check(digest)
    shown = re.findall(r"Update \d+ 漢字", "".join(request.user for request in model.requests))
    assert 1 < len(model.requests) < 5 and len(shown) == 400


async def test_it_is_off_on_the_built_in_model(tmp_path, model):
    async with watching(tmp_path, model, model="local") as (log, checks):
        debate, digest = await log.write(decided_then_told({"Sam": "It hit 900."}))
        await checks.check(debate)
        await checks.check(digest)
        assert await checks.work() is None and unchecked_news(await log.state(digest))


@pytest.mark.databases
async def test_a_reason_finds_an_old_decision_elsewhere_and_a_channels_own_need_no_words(
    tmp_path, model, monkeypatch
):
    monkeypatch.setattr(likely, "FEW", 2)

    def picked(tx):
        made_up.decision(tx, "eng", "Which queue?", "SQS", WHY, by="Kim")
        made_up.decision(tx, "eng", "Unaccepted?", "SQS", WHY)
        made_up.decision(tx, "eng", "Tabs?", "No", "They are ugly.", by="Kim")
        made_up.decision(tx, "daily", "Lunch?", "Soup", "It is winter.", by="Kim")
        tx.now += 60
        digest = made_up.standup(tx, "daily", {"Sam": "Webhook traffic hit 900 msgs/sec."})
        tx.now += 1
        made_up.decision(tx, "daily", "Later?", "Yes", WHY, by="Kim")
        found = (
            likely.likely_decisions(tx, digest, unchecked_news(digest), only) for only in ((), ["daily"])
        )
        return [[one.spec.topic for one in each] for each in found]

    async with watching(tmp_path, model) as (log, _):
        assert await log.write(picked) == [["Which queue?", "Lunch?"], ["Lunch?"]]


def test_the_scored_quarter_is_as_described():
    quarter = premises.Quarter(NEWS / "score")
    updates = [one for _, _, digest in quarter.digests for one in digest]
    marks = [one.mark for one in updates if one.decision in quarter.decisions]
    assert (len(quarter.decisions), len({one.text for one in updates})) == (30, 1000)
    assert (marks.count("!"), marks.count("~")) == (15, 50)


async def test_the_benchmark_counts_finds_and_false_alarms_and_resumes(tmp_path, model, monkeypatch, capsys):
    def answer(request):
        queue = re.search(r"\[(D[\d.]+)\] we're under", request.user)[1]
        news = re.findall(r"\[(N[\d.]+)\] [^\[]*msgs/sec", request.user)
        return {"doubts": [doubt(queue, news=[one]) for one in news]}

    model.script = answer
    monkeypatch.setattr(
        premises, "load_settings", lambda: Settings(openai_base_url=model.url, model="gpt-4o-mini")
    )
    for limit in (7, None):
        assert not await premises.score(premises.Quarter(NEWS / "tune"), tmp_path / "moot.db", limit)
    assert "found: 1 of 5\nfalse alarms: 1, of which 1 on the 6" in capsys.readouterr().out
    assert len(model.requests) == 10


@pytest.mark.databases
async def test_a_word_that_only_old_decisions_hold_is_followed_into_a_few(tmp_path, model, monkeypatch):
    monkeypatch.setattr(search, "MOST_HOLDERS", 2)

    def found(tx):
        for why in ["Kafka is hard."] * 5 + ["It is cheap."] * 3:
            made_up.decision(tx, "eng", "Which queue?", "SQS", why, by="Kim")
        return search.sharing_words(tx.db, ["Kafka"], Scope(), 10), decisions.newest(tx.db, Scope(), 10)

    async with watching(tmp_path, model) as (log, _):
        matches, newest = await log.write(found)
    assert matches == newest[3:5]
