"""Whatever people do, no answer can be reached before its time, nor an anonymous one with its name."""

import json
import logging
import random
import re

import pytest

from handlers.playground.text import visible
from handlers.web.app import OPERATIONS, PAGES
from tests.interfaces.web.conftest import api, office  # noqa: F401
from tests.support.office import ALEX, GENERAL
from tests.support.panel import amended, offered

PEOPLE = {f"U0WHO{n}": f"Zed{letter}" for n, letter in enumerate("abcd")}
OPTIONS = ("Rome", "Oslo", "Lima")


async def everything(office, api, caplog):  # noqa: F811
    """All that anyone but an answer's author could read, by route."""
    run = (await office.runs())[0]["id"]
    paths = {one.path.replace("{id}", run) for one in (*OPERATIONS, *PAGES) if one.method == "GET"}
    found, has_brief = {}, (await office.runs())[0]["verdict"]
    for path in (path for path in paths if has_brief or "/brief" not in path):
        if not re.search(r"\{|/live|/events|/loop.?.runs/|/signin", path):
            found[path] = await api.get(path)
    found["stream"] = await stream(api, run)
    found["facts"] = await api.get("/api/decisions", facts="true")
    # The call that reads an answer sees that answer alone, and no name.
    reading = [request.text for request in office.model.requests if request.schema_name == "stance"]
    assert not [
        one for one in reading if one.count("Secret") > 1 or re.search("|".join(PEOPLE.values()), one)
    ]
    found["prompts"] = [request.text for request in office.model.requests if request.text not in reading]
    found["log"] = [record.getMessage() for record in caplog.records if record.name.startswith("bot")]
    found["channel"] = [*map(visible, office.slack.slack.workspace.channel(GENERAL).messages.values())]
    await office.slack.open_home(ALEX)
    found["asker"] = [*map(visible, (*office.slack.dms(ALEX), *office.slack.ephemerals(ALEX)))]
    found["home"] = office.slack.home(ALEX)
    found["commands"] = [await office.command(f"/moot {verb}") for verb in ("list", "search secret")]
    return found


async def stream(api, run):  # noqa: F811
    """The events so far. The stream of a live run has no end, so it is read up to the last one stored."""
    last = (await api.office.runtime.log.state(run)).seq
    async with api.request("GET", f"/api/discussions/runs/{run}/events") as response:
        found = []
        async for line in response.content:
            found += [json.loads(line[5:])] if line.startswith(b"data:") else []
            if found and found[-1]["seq"] >= last:
                return found


async def act(office, chance, user, number):  # noqa: F811
    secret, typed = f"Secret{number} holds.", [one for one in office.slack.dms(user) if "bot_id" not in one]
    match chance.choice(("form", "form", "type", "type", "edit", "delete", "pass", "restart")):
        case "form":
            await office.answer(user, "Where?", option=chance.choice(OPTIONS), why=secret)
        case "edit" if typed:
            await office.slack.edit(typed[-1]["channel"], typed[-1]["ts"], secret)
        case "delete" if typed:
            await office.slack.delete(typed[-1]["channel"], typed[-1]["ts"])
        case "pass":
            await office.press(user, "Where?", "Pass")
        case "restart":
            await office.restart()
        case _:
            await office.write(user, f"{secret} I choose {chance.choice(OPTIONS)}")


def leaves(value):
    """The smallest parts that a reader takes together: lines of text, and JSON objects of plain values."""
    if isinstance(value, str):
        yield from value.splitlines()
    elif isinstance(value, list):
        yield from (leaf for item in value for leaf in leaves(item))
    elif isinstance(value, dict):
        inner = [value.get(name) for name in ("source",)]
        yield json.dumps([*(one for one in value.values() if not isinstance(one, list | dict)), *inner])
        yield from leaves([one for one in value.values() if isinstance(one, list | dict)])


@pytest.mark.parametrize("seed", range(6))
async def test_no_route_shows_an_answer_early_or_an_anonymous_one_with_its_name(office, api, caplog, seed):  # noqa: F811
    chance, is_anonymous = random.Random(seed), seed % 2 == 0
    caplog.set_level(logging.DEBUG, "bot")
    office.script = amended(lambda name, request: {"rests_on": offered(request, "rests_on")[:3]})
    for user, name in PEOPLE.items():
        office.slack.add_user(user, name)
        office.slack.invite(GENERAL, user)
    flags = f"--options {','.join(OPTIONS)} --ask {','.join(PEOPLE)}" + " --anonymous" * is_anonymous
    thread = await office.debate(f"Where? {flags}")
    await office.idle()
    # One stays silent, so that the answers stay sealed.
    answering = list(PEOPLE)[1:]
    for number in range(10):
        await act(office, chance, chance.choice(answering), number)
    for user in answering:
        await office.write(user, "Secret of the last. I choose Lima")
    await office.idle()
    early = await everything(office, api, caplog)
    assert not {
        route for route, shown in early.items() if re.search('Secret|"option"|chose', json.dumps(shown))
    }

    await thread.click(ALEX, "Decide now")
    await thread.verdict()
    await thread.vote(answering[1], "Oslo")
    await office.idle()
    late = await everything(office, api, caplog) | {"sheet": await thread.window(ALEX, "Show facts")}
    assert "Secret of the last." in json.dumps(late["facts"])
    names = "|".join([*PEOPLE.values(), *(user[1:] for user in PEOPLE)])
    tied = [leaf for leaf in leaves(late) if re.search(names, leaf) and re.search("Secret|Oslo|Lima", leaf)]
    assert bool(tied) != is_anonymous, tied
    if is_anonymous:
        assert not re.search("|".join(PEOPLE.values()), json.dumps(late))
