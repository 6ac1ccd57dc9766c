import pytest

from bot.debates.starts import Request
from bot.decisions import finding, recall
from storage import citations, search
from storage.tables import decisions
from tests.support.log import decided, home, told_to_the_panel
from tests.support.office import ALEX, GENERAL, KIM, LAUNCH, LEADS, SAM, TOPIC

SECRET = "Should we close the Lisbon office?"
LIKE_IT = "What would Lisbon office staff need?"
GUEST, ROOM = "U0GUEST", "C0ROOM"


async def seen_by(office, user, channel=GENERAL):
    answers = [
        await office.command(f"/moot {line}", user, channel) for line in ("search close", "list", "usage")
    ]
    return [*answers, await home(office, user)]


def leaks(answers):
    return [answer for answer in answers if "Lisbon" in answer or LEADS in answer]


async def test_a_private_channels_debates_reach_only_those_in_it_now(office):
    await decided(office, SECRET, channel=LEADS)
    await office.debate("Who tells Lisbon? --decider @Kim", channel=LEADS)
    await office.idle()
    assert not leaks(await seen_by(office, SAM))
    assert len(leaks(await seen_by(office, KIM))) == 4
    office.slack.remove_member(LEADS, KIM)
    office.slack.invite(LEADS, SAM)
    assert not leaks(await seen_by(office, KIM))
    assert len(leaks(await seen_by(office, SAM))) == 4


async def test_a_hidden_debate_cannot_be_cancelled_or_told_from_none(office):
    await office.debate(f"{SECRET} --wait 1h", channel=LEADS)
    [run] = await office.runs()
    office.slack.remove_member(LEADS, KIM)
    hidden = await office.command(f"/moot cancel {run['id']}", KIM)
    assert hidden.replace(run["id"], "f" * 12) == await office.command(f"/moot cancel {'f' * 12}", KIM)
    assert "no debate running" in await office.command("/moot cancel", KIM)


async def test_a_debate_in_a_direct_message_is_its_owners_alone(office):
    office.slack.dms(ALEX)
    await decided(office, SECRET, channel="D0ALEX")
    assert "Your direct messages" in await office.command("/moot search lisbon")
    assert not leaks(await seen_by(office, KIM))
    assert SECRET not in await told_to_the_panel(office, LIKE_IT)


@pytest.mark.parametrize("how", [{"guest": True}, {"team_id": "T0OTHER"}])
async def test_guests_and_outsiders_see_only_the_channels_that_they_are_in(office, how):
    office.slack.add_user(GUEST, "Gil", **how)
    office.slack.add_channel(ROOM, "room", members=(ALEX, GUEST))
    await decided(office, SECRET)
    await decided(office, "Close the beta?", channel=ROOM)
    answers = await seen_by(office, GUEST, ROOM)
    assert not leaks(answers) and "Close the beta?" in answers[0] and "whole workspace" not in answers[2]
    assert "Close the beta?" in await office.command("/moot search beta", SAM)


async def test_when_slack_does_not_say_nothing_is_shown(office):
    await decided(office, SECRET, channel=LEADS)
    assert "Lisbon" in await home(office, ALEX)
    for method in ("users.conversations", "conversations.members"):
        office.slack.fail(method, "500", times=4)
    answers = await seen_by(office, ALEX)
    assert not leaks(answers) and "Slack did not answer" in answers[0] and "can't check" in answers[-1]


async def test_a_run_without_a_channel_never_reaches_slack(office):
    state = await office.runtime.start(Request(SECRET))
    await office.idle()
    decided_here = decisions.update().values(standing="decided")
    await office.runtime.log.db.write(lambda db: db.execute(decided_here))
    assert not leaks(await seen_by(office, KIM))
    assert "can't find" in await office.command(f"/moot cancel {state.id}", KIM)
    assert SECRET not in await told_to_the_panel(office, LIKE_IT)


async def test_recall_takes_from_public_channels_and_its_own(office):
    await decided(office, SECRET, channel=LEADS)
    await decided(office, "Is the Lisbon office too small?", channel=LAUNCH)
    public = await told_to_the_panel(office, LIKE_IT)
    assert "too small" in public and SECRET not in public
    private = await told_to_the_panel(office, LIKE_IT, channel=LEADS)
    assert "too small" in private and SECRET in private


async def test_a_channel_that_has_turned_private_is_private(office):
    await decided(office, SECRET, channel=LAUNCH)
    office.slack.add_channel(LAUNCH, "launch", private=True, members=(ALEX,))
    assert not leaks(await seen_by(office, SAM))
    assert SECRET not in await told_to_the_panel(office, LIKE_IT)


@pytest.mark.parametrize("crowd", [0, 30])
@pytest.mark.parametrize("visitor", [None, "guest", "shared"])
async def test_where_outsiders_read_recall_keeps_to_that_channel(office, visitor, crowd):
    members = [ALEX, GUEST, *(f"U0CROWD{number}" for number in range(crowd))]
    for member in members[1:]:
        office.slack.add_user(member, member, guest=visitor == "guest" and member == GUEST)
    office.slack.add_channel(ROOM, "room", members=members, shared=visitor == "shared")
    await decided(office, SECRET)
    await decided(office, "Is the Lisbon office too small?", channel=ROOM)
    told = await told_to_the_panel(office, LIKE_IT, channel=ROOM)
    assert "too small" in told and (SECRET in told) == (visitor is None)


@pytest.mark.parametrize("how", ["500", "hang"])
async def test_a_debate_starts_without_other_channels_when_slack_fails(office, how, monkeypatch):
    monkeypatch.setattr(recall, "LOOKUP_SECONDS", 0.2)
    await decided(office, "Is Postgres affordable?", channel=LAUNCH)
    office.slack.fail("conversations.members", how)
    assert "affordable" not in await told_to_the_panel(office, TOPIC)


async def test_a_channel_that_is_switched_off_is_not_recalled(office):
    await decided(office, SECRET, channel=LAUNCH)
    await office.restart(allowed_channels=("general",))
    assert SECRET not in await told_to_the_panel(office, LIKE_IT)


@pytest.mark.parametrize(("channel", "private"), [(LEADS, LEADS), (GENERAL, None)])
async def test_a_debate_with_no_channel_is_as_private_as_the_decisions_that_it_found(
    office, channel, private
):
    await decided(office, "Which queue?", channel=channel)
    found = await office.runtime.log.db.read(lambda db: search.find(db, "queue", 1))
    state = await office.runtime.start(Request("Which broker?", served=True))
    await office.runtime.log.db.write(lambda db: citations.add_decisions(db, state.id, found))
    await office.idle()
    [_, broker] = [one async for one in finding.every_decision(office.runtime.log)]
    assert (broker["topic"], broker["private_channel"]) == ("Which broker?", private)
