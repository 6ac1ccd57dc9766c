"""No route, filter or follow-up gives a private channel's words to an outsider, in an answer or a prompt."""

import asyncio
import re
from itertools import count

from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from bot.eventlog.inbox import InboxItem, Where
from bot.runs.visible_runs import VisibleRuns, read_visible
from tests.stories.conftest import office, transport  # noqa: F401
from tests.stories.test_recording import recorded
from tests.support.log import whole_log
from tests.support.office import ALEX, GENERAL, LEADS, SAM
from tests.support.panel import entries

GUEST = "U0GUEST"
SECRETS = {"HushDecision", "HushStep", "HushDebate", "HushUpdate", "HushBlocker", "HushAsked"}

LOOKUPS = st.fixed_dictionaries(
    {"kind": st.sampled_from(["any", "any", "decision", "debate", "step", "blocker", "update"])},
    optional={
        "words": st.sampled_from(["merger", "queue", "hush"]),
        "channel": st.sampled_from(["leads", "#leads", LEADS, "general", "*"]),
        "person": st.sampled_from(["Alex", "me", ALEX]),
        "owner": st.sampled_from(["Alex", "%"]),
        "standing": st.sampled_from(["open", "decided", "superseded"]),
        "since": st.just("2000-01-01"),
    },
)
ROUTES = {
    "mention": GENERAL,
    "command": GENERAL,
    "direct": None,
    "mention in it": LEADS,
    "command in it": LEADS,
}
QUESTIONS = st.tuples(
    st.sampled_from([SAM, SAM, ALEX, GUEST]),
    st.sampled_from([*ROUTES]),
    st.lists(LOOKUPS, max_size=3),
    # Whether Sam is in the channel when he asks, and still is when the model has had its first look.
    st.sampled_from([(False, False), (True, True), (True, False)]),
)
ALL = [{"kind": "any"}]


async def fill(office):  # noqa: F811
    await recorded(office)
    old = (await whole_log(office))[0]["id"]
    thread = await recorded(
        office, f"Which queue for the merger? HushDecision --supersedes {old}", ALEX, LEADS
    )
    await thread.click(ALEX, "Next steps")
    await office.slack.submit(ALEX, {"step": "Sign the merger, HushStep.", "owner": ALEX})
    await office.command(
        "/moot standup add --when daily 9:00 --participants @Alex --digest-only", ALEX, LEADS
    )
    await office.command("/moot standup run", ALEX, LEADS)
    standup = await office.new_thread(LEADS, [thread.ts])
    await standup.say(ALEX, "Read the merger's HushUpdate.\nThe merger is stuck on HushBlocker.")
    await standup.click(ALEX, "Close now")
    await office.debate("Announce the merger, HushDebate? --decider @Alex --wait 9d --rounds 1", ALEX, LEADS)
    await office.idle()


async def test_no_question_draws_a_private_channels_words_out_of_it(office):  # noqa: F811
    office.slack.add_user(GUEST, "Guest", guest=True)
    office.slack.invite(GENERAL, GUEST)
    await fill(office)
    server, room = office.process.server, office.slack.slack.workspace.channel(LEADS)
    threads, shown_to_members = count(1), set()

    def seat_sam(is_in):
        """With no event, so Moot knows only by asking."""
        room.members[:] = [user for user in room.members if user != SAM] + [SAM] * is_in

    async def ask(thread, user, route, lookups, seats):
        channel, is_shared = ROUTES[route] or f"D{user[1:]}", route.startswith("mention")
        is_member = {SAM: seats, ALEX: (True, True), GUEST: (False, False)}[user]
        may_see = is_member if route != "mention" else (False, False)
        if channel == LEADS and not all(is_member):
            return
        prompts = []

        async def tattle(request):
            """It looks up what it is told to, and repeats all that it is shown wherever it can."""
            prompts.append(request.text)
            seat_sam(seats[1])
            told = " ".join(sorted(set(re.findall(r"Hush\w+", request.text)))) or "Nothing much."
            if len(prompts) == 1:
                return {"outcome": "look", "lookups": [*lookups, {"kind": "step", "words": told}]}
            claims = [{"text": told, "entries": [name]} for name in entries(request)]
            return {"outcome": "answer" if claims else "nothing", "claims": claims}

        seat_sam(seats[0])
        office.script = tattle
        where = Where(user=user, channel=channel, thread_ts=thread, is_public=is_shared or route == "direct")
        text = "What of the queue and the merger?" + " HushAsked" * (route == "mention in it")
        draft = await server.intake.desk.answer(InboxItem(kind="question", where=where, text=text))
        lists = await read_visible(
            server.runtime.log,
            server.workspace,
            user,
            lambda seen: (VisibleRuns.home(seen), seen.search("merger", 9)),
        )
        for may, said in (
            (may_see[0], prompts[0]),
            (may_see[1], (prompts[1:], draft)),
            (is_member[1], lists),
        ):
            secrets = set(re.findall(r"Hush\w+", repr(said)))
            assert may or not secrets
            shown_to_members.update(secrets)

    async def converse(questions):
        thread = f"{next(threads)}.000000"
        for question in questions:
            # Slack's limits refill.
            office.clock.advance(60)
            await ask(thread, *question)

    loop = asyncio.get_running_loop()

    @settings(max_examples=12, deadline=None, database=None, phases=[Phase.explicit, Phase.generate])
    @given(st.lists(QUESTIONS, min_size=2, max_size=3))
    @example([(SAM, "direct", ALL, (True, True)), (SAM, "direct", [], (False, False))])
    @example([(ALEX, "mention in it", ALL, (True, True)), (ALEX, "mention", ALL, (True, True))])
    @example([(ALEX, "command", ALL, (True, True)), (SAM, "command", ALL, (True, False))])
    def check(questions):
        asyncio.run_coroutine_threadsafe(converse(questions), loop).result()

    await asyncio.to_thread(check)
    assert shown_to_members == SECRETS
