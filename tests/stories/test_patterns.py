import pytest

from bot.discussion.builtin_personas import BUILT_IN
from tests.support.office import ALEX, SAM, TOPIC
from tests.support.panel import amended, scripted, speaker

IN_ORDER = ["Strategist", "Operator", "Skeptic"] * 2


def in_turn(name, *fields):
    """Adds these to that speaker's answers, one each."""
    remaining = iter(fields)
    return amended(lambda who, request: next(remaining, None) if who == name else None)


async def talk(office, flags):
    thread = await office.debate(f"{TOPIC} {flags}")
    await thread.verdict()
    return thread


async def test_the_manager_plans_a_round_at_a_time_and_rules_itself(office):
    thread = await talk(office, "--pattern manager")
    [run] = await office.runs()
    assert thread.speakers == IN_ORDER
    assert (run["usage"]["calls"], run["verdict"]["decided_by"]) == (9, "manager")


async def test_the_manager_stops_on_approval_and_a_named_judge_rules(office):
    picks = ({"speakers": ["skeptic"], "done": True}, {"speakers": ["operator"]}, {"done": True})
    office.script = in_turn("pick", *picks)
    thread = await talk(office, "--pattern manager --lookahead 1 --judge reviewer")
    assert thread.speakers == ["Skeptic", "Operator"]
    verdict = (await office.runs())[0]["verdict"]
    assert (verdict["decided_by"], verdict["missing"]) == ("reviewer", [])


async def test_the_manager_is_not_asked_when_only_one_may_speak(office):
    thread = await talk(
        office, "--pattern manager --transitions strategist>skeptic>operator>strategist --lookahead 1"
    )
    assert thread.speakers == ["Strategist", "Skeptic", "Operator"] * 2 and len(office.prompts("pick")) == 1


async def test_no_repeat_holds_whatever_the_manager_says(office):
    office.script = amended(lambda who, request: {"speakers": ["skeptic"] * 3} if who == "pick" else None)
    names = (await talk(office, "--pattern manager --repeat no")).speakers
    assert len(names) == 6 and all(a != b for a, b in zip(names, names[1:], strict=False))  # noqa: RUF007


async def test_the_manager_plans_again_when_a_person_speaks(office):
    office.hold("strategist")
    thread = await office.debate(f"{TOPIC} --pattern manager --rounds 1")
    await thread.say(SAM, "We have no DBA.")
    office.release()
    await thread.shows("Answering Sam")
    assert "We have no DBA." in office.prompts("pick")[1]


async def test_a_review_ends_with_the_approved_proposal(office):
    office.script = in_turn(
        "critic", {"text": "I APPROVE of nothing.", "approved": "true"}, {"approved": True}
    )
    thread = await talk(office, "APPROVE --pattern review --rounds 5 --panelists critic,security,proposer")
    assert thread.speakers == ["Proposer", "Security", "Critic"] * 2
    assert len(thread.having("Does not approve")) == 1 and not office.prompts("judge")
    verdict = (await office.runs())[0]["verdict"]
    assert (verdict["decision"], verdict["recommendation"]) == ("yes", "Proposer speaks, call 4.")


async def test_a_review_without_approval_has_no_consensus_and_the_objections(office):
    office.script = amended(
        lambda who, request: "I do NOT APPROVE: no rollback." if who == "critic" else None
    )
    said = await (await talk(office, "--pattern review")).verdict()
    assert "Recommended: No consensus" in said and "• I do NOT APPROVE: no rollback." in said


async def test_a_pair_ends_early_when_one_has_no_reply(office):
    office.script = in_turn("operator", None, {"text": ""})
    thread = await talk(office, "--pattern pair --max-turns 9")
    assert thread.speakers == ["Strategist", "Operator", "Strategist"] and not thread.having("did not answer")


async def test_a_swarm_hands_off_to_an_agent_and_to_a_person_and_shares_variables(office):
    says = {
        "strategist": [{"handoff": "skeptic", "variables": [{"name": "budget", "value": "40k"}]}],
        "skeptic": [{"handoff": "a person"}, {"handoff": "the end"}],
    }
    office.script = amended(lambda who, request: says[who].pop(0) if who in says else None)
    thread = await office.debate(f"{TOPIC} --pattern swarm")
    await thread.shows("Skeptic needs a person’s answer")
    await office.restart()
    await thread.say(SAM, "It is 5 TB.")
    await thread.verdict()
    assert thread.speakers == ["Strategist", "Skeptic", "Skeptic"] and thread.having("Over to Skeptic")
    assert '"budget": "40k"' in office.prompts("skeptic")[0] and "5 TB" in office.prompts("skeptic")[1]


@pytest.mark.parametrize(
    ("rule", "speakers"),
    [("next", IN_ORDER[:3]), ("terminate", IN_ORDER[:2]), ("stay", ["Strategist", "Strategist", "Operator"])],
)
async def test_without_a_handoff_the_rule_decides(office, rule, speakers):
    assert (await talk(office, f"--pattern swarm --rounds 1 --after-work {rule}")).speakers == speakers


async def test_the_same_seed_gives_the_same_order(office):
    first, again, other = [(await talk(office, f"--pattern random --seed {n}")).speakers for n in (1, 1, 2)]
    assert first == again != other and len(first) == 6


async def test_a_person_picks_with_buttons_and_silence_ends_the_talk(office):
    thread = await office.debate(f"{TOPIC} --pattern manual")
    await thread.click(SAM, "Skeptic")
    await office.told(SAM, "Only")
    for name in ("Skeptic", "Operator"):
        await thread.click(ALEX, name)
        await office.idle()
        await office.restart()
    office.clock.advance(600)
    await thread.verdict()
    assert thread.speakers == ["Skeptic", "Operator"]


@pytest.mark.parametrize(
    "pattern", ["panel", "round_robin", "random --seed 3", "manager", "review", "pair", "swarm"]
)
async def test_each_resumes_as_if_nothing_had_happened(office, pattern):
    whole = sorted((await talk(office, f"--pattern {pattern}")).speakers)
    office.script, stuck = scripted(), "critic" if pattern == "review" else "operator"
    office.hold(stuck)
    office.model.requests.clear()
    thread = await office.debate(f"{TOPIC} --pattern {pattern}")
    await office.until(lambda: stuck in map(speaker, office.model.requests))
    await office.restart()
    office.release()
    await thread.verdict()
    assert sorted(thread.speakers) == whole


async def test_a_flag_for_another_pattern_is_refused(office):
    assert "Add `--pattern` random" in await office.command(f"/debate {TOPIC} --seed 1")
    assert "not on the panel" in await office.command(f"/debate {TOPIC} --pattern swarm --transitions a:b")


async def with_skeptic(office, **fields):
    await office.restart(personas={**BUILT_IN, "skeptic": BUILT_IN["skeptic"].model_copy(update=fields)})


async def test_a_person_may_speak_in_a_personas_place_until_the_deadline(office):
    await with_skeptic(office, human_input="always")
    thread = await office.debate()
    await thread.shows("It is Skeptic’s turn")
    await thread.say(SAM, "I doubt the estimate.")
    await thread.shows("Round 2")
    await office.idle()
    assert not office.prompts("skeptic")
    office.clock.advance(600)
    await thread.verdict()
    assert thread.speakers.count("Skeptic") == 1


async def test_a_persona_may_ask_people_before_the_end(office):
    await with_skeptic(office, human_input="terminate")
    thread = await office.debate()
    await thread.shows("The talk is about to end")
    await thread.say(SAM, "What about cost?")
    await thread.shows("Answering Sam")
    await office.idle()
    assert not office.prompts("judge")
    await thread.click(ALEX, "End the talk")
    await thread.verdict()


async def test_a_critic_can_withdraw_its_approval(office):
    office.script = in_turn("critic", {"approved": True}, {"text": "Then no.", "approved": False})
    thread = await office.debate(f"{TOPIC} --pattern review --wait 10m")
    await thread.shows("The floor is open")
    await thread.say(SAM, "Critic, we have no backups.")
    await thread.shows("Then no.")
    await thread.click(ALEX, "Decide now")
    assert "No consensus" in await thread.verdict()


async def test_a_persona_that_is_asked_answers_while_a_pick_is_awaited(office):
    thread = await office.debate(f"{TOPIC} --pattern manual")
    await office.idle()
    await thread.say(SAM, "Skeptic, what do you think?")
    await thread.shows("Answering Sam")
    await thread.click(ALEX, "Operator")
    await office.until(lambda: thread.speakers == ["Skeptic", "Operator"])
