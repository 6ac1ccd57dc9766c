"""The largest windows, forms and questions are ones that Slack takes."""

import json

import pytest

from bot.discussion import events as e
from bot.discussion.blockers import events
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.request import MAX_NAME, new_persona
from bot.discussion.spec import Person
from bot.discussion.verdicts.brief import Brief
from bot.slack.render.brief import brief
from bot.slack.render.details import hidden_debate
from bot.slack.render.digest import all_updates
from bot.slack.render.forms import debate_form, steps_form
from bot.slack.render.parts import Form, in_order
from bot.slack.render.question import question
from bot.tools.tool import MAX_SHOWN_ARGUMENTS
from handlers.doctor.samples.debates import JUDGED, decided
from handlers.doctor.samples.scene import ALEX, NOW, Scene
from handlers.playground.blocks import checked_blocks, checked_view
from handlers.playground.content import content
from handlers.playground.text import visible


def shown(view):
    return visible(checked_view(view, "modal"))


@pytest.mark.parametrize(("letter", "is_whole"), [("a", True), ("議", False), ("😀", False)])
def test_a_long_quiet_debate_opens_with_its_last_turns(letter, is_whole):
    scene = Scene(quiet=True)
    scene.play(e.RoundStarted(round=1))
    for number in range(40):
        call = scene.play(e.TurnStarted(speaker=scene.state.spec.panelists[0].id))
        scene.play(e.TurnCompleted(call=call, text=f"Turn {number}: {letter * 2900}"))
    text = shown(hidden_debate(scene.state))
    assert "Turn 39:" in text and "Turn 25:" in text
    assert ("Turn 0:" in text) == ("left out" not in text) == is_whole


@pytest.mark.parametrize("letter", ["a", "議", "😀", "&"])
def test_the_updates_of_a_large_standup_open_with_everyone_in_them(letter):
    scene = Scene()
    for number in range(100):
        person, text = Person(id=f"U{number}", name=f"Person {number}"), f"Update{number}:{letter * 700}"
        found = events.Blocker(
            key=person.id, start=0, end=400, checksum=events.checksum(text), owner=person, since=NOW
        )
        scene.play(
            e.Message(key=person.id, author=person, text=text, update=True),
            events.UpdateRead(user=person.id, version=0, found=(found,)),
        )
    text = shown(all_updates(scene.state))
    assert all(text.count(f"Update{number}:") == 2 for number in range(100))


def test_the_form_for_many_next_steps_opens_with_those_that_are_not_done():
    scene = decided()
    for number in range(1, 60):
        scene.play(e.Assigned(by=ALEX, step=number, owner=None, step_text=f"Step {number}", done=number < 30))
    form = checked_view(steps_form(scene.state, scene.state.verdicts[-1], "0"), "modal")
    fields = {block["block_id"]: block for block in form["blocks"]}
    owners = {name.removeprefix("owner:") for name in fields if name.startswith("owner:")}
    assert owners >= {"0", *map(str, range(30, 60))} and "13 more steps" in visible(form)
    assert {option["value"] for option in fields["done"]["element"]["options"]} == owners


def test_an_approver_sees_all_arguments_though_they_grow_when_written_out():
    arguments = '{"sizes":[' + "1e9," * 450 + '1],"target":"production"}'
    assert len(arguments) <= MAX_SHOWN_ARGUMENTS
    scene = Scene()
    call = scene.play(e.RoundStarted(round=1), e.TurnStarted(speaker=scene.state.spec.panelists[0].id))
    use = scene.play(e.ToolRequested(call=call, name="deploy", read_only=False, text=arguments))
    ask = scene.play(e.QuestionPut(kind="approval", call=call, use=use))
    blocks = checked_blocks(question(scene.state, str(ask)).blocks, "message")
    written = "".join(block["text"]["text"] for block in blocks if block.get("expand"))
    assert json.loads(written) == json.loads(arguments)


def test_a_persona_whose_id_is_too_long_for_a_menu_does_not_keep_the_debate_form_shut():
    long = new_persona("İ" * MAX_NAME, "Its id is twice as long as its name.")
    assert "Skeptic" in json.dumps(
        checked_view(debate_form(Scene().state.spec, {**BUILT_IN, long.id: long}, ""), "modal")
    )


@pytest.mark.parametrize(("columns", "form"), [(3, Form.USUAL), (25, Form.USUAL), (3, Form.PLAIN)])
def test_a_brief_with_a_huge_table_reaches_slack_whole(columns, form):
    rows = [f"| Row{row}x " + "| a long cell " * (columns - 1) + "|" for row in range(150)]
    table = "\n".join([rows[0], "|-" * columns + "|", *rows[1:]])
    scene = Scene()
    scene.play(e.Ruled(verdict=JUDGED.model_copy(update={"brief": Brief(answer=f"{table}\n\n{table}")})))
    parts = in_order(brief(scene.state, scene.thread, []), form)
    text = "".join(visible(content({"text": part.text, "blocks": part.blocks})) for part in parts)
    assert all(text.count(f"Row{row}x") == 2 for row in range(1, 150)) and "Word file" in text


def test_a_wordy_verdict_shows_whole_items_and_leaves_the_rest_to_its_brief():
    items = tuple(f"Point {n} {'goes on and on ' * 13}to its end." for n in range(4))
    scene = Scene()
    wordy = {"reasoning": "It is so. " * 50, "caveats": items, "dissent": items, "actions": items}
    scene.play(e.Ruled(verdict=JUDGED.model_copy(update=wordy)))
    text = visible(next(one.payload for one in scene.samples if one.name == "verdict"))
    assert text.count("Point") == text.count("to its end.") == 4 and "The brief has this in full" in text
