"""Whatever a model points at, a fact is its source's own words."""

import random

import pytest

from bot.discussion.facts.sheet import cited
from moot import tool
from tests.stories.conftest import office, transport  # noqa: F401
from tests.stories.test_tools import equip
from tests.support.model_server import calling
from tests.support.office import ALEX, GENERAL, SAM, TOPIC
from tests.support.panel import amended, offered

TOKENS = (
    "Postgres ",
    "costs ",
    "9,000 ",
    "é ",
    "数据库。",
    "😀 ",
    "F1 ",
    "P2 ",
    "it. ",
    "Why? ",
    "a\n",
    "\nB ",
    "“x” ",
)
POINTING = {
    "nothing": lambda ids: [],
    "everything": lambda ids: ids,
    "what does not exist": lambda ids: [
        "P0",
        "P9999",
        "F0",
        "F9999",
        -1,
        10**30,
        "",
        None,
        ["P1"],
        "Invented.",
    ],
}


def text(chance):
    return f"Note {chance.random()} {''.join(chance.choices(TOKENS, k=chance.choice((3, 60, 400))))}end."


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("pointing", POINTING)
async def test_no_fact_differs_from_its_source(office, pointing, seed):  # noqa: F811
    chance, point = random.Random(seed), POINTING[pointing]
    names = ("Sam", "the context", "Skeptic’s briefing", "Operator’s briefing", "rows")
    sources = {name: text(chance) for name in names}
    lookups = [calling("rows")]

    def rows() -> str:
        return sources["rows"]

    def answer(who, request):
        if who == "skeptic" and lookups:
            return lookups.pop()
        pointed = {field: point(offered(request, field)) for field in ("share", "rests_on")}
        return pointed | {"text": f"Invented by {who}, {chance.random()}.", "facts": ["Invented."]}

    await equip(office, "{tools: rows}", rows=tool(read_only=True)(rows))
    personas = dict(office.config.personas)
    for name in ("skeptic", "operator"):
        personas[name] = personas[name].model_copy(update={"briefing": sources[f"{name.title()}’s briefing"]})
    await office.restart(personas=personas)
    office.script = amended(answer)
    office.hold("strategist")
    await office.command("/debate")
    await office.slack.submit(ALEX, {"topic": TOPIC, "context": sources["the context"]})
    thread = await office.new_thread()
    ts = await thread.say(SAM, text(chance))
    await office.slack.edit(GENERAL, ts, sources["Sam"])
    office.release()
    await thread.verdict()
    await thread.click(SAM, "Reopen")
    await thread.shows("unchanged")
    await office.idle()

    for run in await office.runs():
        facts = await office.runtime.log.read(lambda log, run=run: log.facts(log.load(run["id"])))
        assert {fact.source for fact in facts} == set(names)
        assert [fact for fact in facts if fact.text not in sources[fact.source]] == []
        state = await office.runtime.log.state(run["id"])
        rests_on = (state.upheld or state.verdicts[-1]).verdict.rests_on
        assert len(cited(facts, rests_on)) == len(rests_on) == (3 if pointing == "everything" else 0)
