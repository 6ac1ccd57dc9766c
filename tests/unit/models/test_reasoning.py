import pytest

from bot.models.call import Answer, ModelError
from bot.models.reasoning import without_reasoning
from tests.support.model_server import completion, in_turn


@pytest.mark.parametrize(
    "leaked",
    [
        "<think>Hmm.</think>Ship it.",
        "\n<THINK>\nHmm.\n</THINK>\n\nShip it.",
        "<think></think>Ship it.",
        "Hmm, or not.\n</think>\nShip it.",
        "<thinking>One.</thinking><thinking>Two.</thinking>Ship it.",
        "<think>They wrote </think> there, oddly.</think>Ship it.",
        '<think>Draft: {"ballot": "no"}</think>Ship it.',
        'Draft: {"text": "never mind</think>Ship it.',
        "Ship it.\n<think>Or should",
        "Ship it. <think>Or should",
        "Ship <think>hmm</think>it.",
        '<deliberate>Draft: {"ballot": "no"}</deliberate>\nShip it.',
        '<details type="reasoning">Hold it.</details><plan>Or not.</plan> Ship it.',
        "[MUSING]Hold it.[/MUSING]Ship it.",
        "<mm:think>Hold it.</mm:think><answer>Ship it.</answer>",
        "<|begin_of_thought|>Hold it.<|end_of_thought|>\n<|begin_of_solution|>Ship it.<|end_of_solution|>",
        "<|START_THINKING|>Hold it.<|END_THINKING|><|START_RESPONSE|>Ship it.<|END_RESPONSE|>",
        "<|channel>thought\nHold it.<channel|>Ship it.",
        "My steps: hold it.\n[BEGIN FINAL RESPONSE]\nShip it.\n[END FINAL RESPONSE]",
        "analysisHold it.assistantfinalShip it.",
        "```thinking\nHold it.\n```\nShip it.",
        "<|inner_prefix|>Hold it.<|inner_suffix|>Ship it.",
        "Hold it.</analysis>Ship it.",
        "Thinking Process: hold it.\n**Final Answer:** Ship it.",
        "<|begin_of_box|>Ship it.<|end_of_box|>",
        "[THINK]Hmm.[/THINK]Ship it.",
        "◁think▷Hmm.◁/think▷Ship it.",
        "<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant<|channel|>final<|message|>Ship it.",
    ],
)
def test_reasoning_is_removed(leaked):
    assert without_reasoning(leaked) == "Ship it."


@pytest.mark.parametrize(
    "answer",
    [
        '{"text": "It leaks </think> and <think>."}',
        '{"text": "Strip <think>this</think> first.", "ballot": "yes"}',
        '```json\n{"text": "A lone </think> tag."}\n```',
        'Here it is: {"text": "A lone </think> tag."}',
        '{"text": "A lone </think> tag, and then cut o',
        "Strip `</think>` first.",
        "It leaks <think> tags.",
        '{"text": "It sends <soap><response>ok</response></soap>, so ship."}',
        "It sends:\n```xml\n<response>ok</response>\n```",
        "<text>Ship it.</text><ballot>ship</ballot>",
        '<ruling>{"decision": "ship"}</ruling>\nLet me know if you need more.',
        "<strong>Yes</strong>, ship it.",
        "[Postgres] wins, and the <answer> tag is no use.",
    ],
)
@pytest.mark.parametrize("before", ["", "<think>Hmm.</think>\n", "Hmm.</think>"])
def test_an_answer_that_mentions_a_tag_is_kept(before, answer):
    assert without_reasoning(before + answer) == answer


@pytest.mark.parametrize(
    "spent",
    [
        lambda: completion("", finish="length"),
        lambda: completion(None, finish="length", reasoning_content="Hmm."),
        lambda: completion('<think>Perhaps {"ballot": "no"}', finish="length"),
        lambda: completion("<think>Hmm.</think>Sh", finish="length"),
    ],
)
async def test_a_cap_spent_on_reasoning_is_raised_and_stays_raised(server, ask, meter, spent):
    server.script = lambda request: "Ship it." if request.cap > 200 else spent()
    assert await ask() == await ask() == Answer("Ship it.", truncated=False)
    assert [request.cap for request in server.requests] == [200, 4200, 4200]
    assert meter.usage.calls == 3


async def test_a_cut_answer_with_no_sign_of_reasoning_gets_more_room_for_that_call(server, ask):
    server.script = lambda r: "Ship it." if r.cap > 200 else completion("Sh", finish="length", usage=None)
    assert await ask() == await ask() == Answer("Ship it.")
    assert [request.cap for request in server.requests] == [200, 4200] * 2


async def test_the_cap_is_raised_only_once(server, ask, meter):
    server.script = lambda request: completion("", finish="length")
    with pytest.raises(ModelError, match="on reasoning"):
        await ask()
    assert meter.usage.calls == 2


async def test_reasoning_content_is_never_the_answer(server, ask):
    server.script = lambda request: completion(" ", reasoning_content='{"ballot": "yes"}')
    with pytest.raises(ModelError, match="empty answer"):
        await ask()


async def test_cut_off_reasoning_with_no_tag_is_known_by_the_models_habit(server, ask):
    server.script = in_turn("Hmm.</think>Yes.", completion("Hmm, so", finish="length"), "Hmm.</think>No.")
    assert [(await ask()).text, (await ask()).text] == ["Yes.", "No."]


async def test_a_known_reasoning_model_has_room_from_the_first_call(server, ask):
    await ask(model="gpt-6-luna")
    assert server.requests[0].cap == 4200


async def test_an_answer_that_is_still_cut_off_says_so(server, ask):
    server.script = lambda request: completion("Ship it, bec", finish="length")
    assert await ask() == Answer("Ship it, bec", truncated=True)
