"""Draws a collection's direct messages. Each is edited as it is answered, and once it is settled."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.discussion.asking import consent
from bot.discussion.asking.collecting import attendance, awaited, is_withheld
from bot.discussion.asking.collection import Collection
from bot.discussion.blockers import updates
from bot.discussion.spec import MIN_ANONYMOUS
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.slack.markup import clip, escape, line
from bot.slack.posts import request_ref
from bot.slack.render import words
from bot.slack.render.blocks import (
    Block,
    Draft,
    actions,
    button,
    mention,
    section,
    sections,
    small_print,
    when,
)
from bot.slack.render.digest import blocker_age

MAX_TOPIC = 300
OPINION_PROMPTS = ("What would you choose?", "Why?", "What do you know that others may not?")
CANNOT_HIDE = (
    "That cannot hide your way of writing, or what follows when everyone agrees. "
    "Whoever can read Moot’s database or this workspace’s direct messages can tell."
)
_OPTIONS = {"single": "Options", "multiple": "Choose any of", "ranked": "Rank, best first"}
_EXCUSED = {"pass": "You passed.", "away": "You are down as away."}


def subject(state: State) -> str:
    """Name what a request is about, as plain text. Two standups may have one name, and each runs daily."""
    if standup := state.spec.standup:
        return f"the standup {standup.name} in {_channel(state)} on {_day(state)}"
    return f"“{clip(' '.join(state.spec.topic.split()), 60)}”"


def label(state: State, collection: Collection) -> str:
    """Name a request in the 75 characters of a button, with where an answer would be shown."""
    where = f"{clip(_channel(state), 45)} · {_day(state)}"
    name = state.spec.standup.name if state.spec.standup else " ".join(state.spec.topic.split())
    name = f"Proposal: {name}" if collection.purpose == "consent" else name
    return f"{clip(name, 70 - len(where))} · {where}"


def chosen(state: State, choices: Sequence[str]) -> str:
    return (" › " if state.spec.vote == "ranked" else ", ").join(map(words.option, choices))


def _channel(state: State) -> str:
    return f"#{state.place.name}" if state.place and state.place.name else "a direct message"


def _day(state: State) -> str:
    day = datetime.fromtimestamp(state.created_at, ZoneInfo(state.zone or "UTC"))
    return f"{day:%a} {day.day} {day:%b}"


def request(state: State, ref: str, thread: Thread) -> Draft:
    """Draw what one person is asked, or its reminder."""
    number, user, again = request_ref(ref)
    collection = state.collections[number]
    match collection.traits.takes:
        case "result":
            return _decision(state, collection, thread, again)
        case "click":
            return _approval(state, collection, again)
    if not collection.is_open:
        return _closed(state, collection, user)
    invitee, is_awaited = (
        collection.invitee(user),
        any(one.user == user for one in awaited(state, collection)),
    )
    assert invitee
    until = when(collection.until if collection.times_prolonged else invitee.until or collection.until)
    is_first = not again or invitee.ask_at is None
    if not (is_awaited or is_first):
        return words.settled(
            state, f"{words.sentence(escape(subject(state)))}: {_status(state, collection, user)}"
        )
    text, asked = _asked(state, collection, user, until, again)
    value = f"{state.id}|{number}"
    has_answered = user in collection.answered
    buttons = [
        button(
            "Change answer" if has_answered else "Answer",
            "answer_form",
            value,
            None if has_answered else "primary",
        ),
        button("Pass", "decline:pass", value),
        button("I’m away", "decline:away", value),
        *[button("Clear a blocker", "blockers", value)] * bool(updates.carried(state, user)),
    ]
    if collection.purpose == "consent":
        buttons[:1] = [
            button("I can live with it", "consent", value),
            button("I object…", "answer_form", value),
        ]
    how = (
        f"Reply to this message, or press {'a button' if collection.traits.options else 'Answer'}."
        if is_awaited
        else f"*{_status(state, collection, user)}*"
    )
    blocks = [
        *asked,
        section(how),
        actions(*buttons),
        *small_print(audience(state, collection), words.thread_link(state)),
    ]
    return Draft(text, blocks, only_as_edit=not is_awaited)


def audience(state: State, collection: Collection) -> str:
    """Say who will see an answer, and when."""
    assert state.place
    readers = f"everyone who can read <#{state.place.channel}>, the model and whoever runs Moot"
    if state.place.shared:
        readers = f"{readers}, and that channel is shared with another organisation"
    if not collection.traits.is_sealed:
        return f"Your words are shown, with your name, to {readers}."
    sealed = "Nobody sees your answer until all have answered or the wait ends."
    if state.spec.anonymous:
        return (
            f"{sealed} If at least {MIN_ANONYMOUS} answer, it is then shown, without your name, "
            f"to {readers}. {CANNOT_HIDE}"
        )
    return f"{sealed} It is then shown, with your name, to {readers}."


def _asked(
    state: State, collection: Collection, user: str, until: str, again: bool
) -> tuple[str, list[Block]]:
    """Return the notification's text, and the blocks that put the question."""
    topic, lead = words.inline(state.spec.topic, MAX_TOPIC), "Reminder: " * again
    if standup := state.spec.standup:
        name = words.inline(standup.name, 60)
        rows = [f"{lead}The standup *{name}* waits for your update until {until}."]
        rows += [f"{n}. {words.inline(prompt, 200)}" for n, prompt in enumerate(standup.prompts, 1)]
        old = [
            f"• {words.inline(one.text, 200)} ({blocker_age(state, one)})"
            for one in updates.carried(state, user)
        ]
        blocks = [
            section("\n".join(rows)),
            *([section("\n".join(["Still blocked by this?", *old[:10]]))] * bool(old)),
        ]
        return f"{lead}The standup {name} waits for your update", blocks
    if collection.traits.follows_verdict:
        question = words.prose(state.question_in(collection), 300)
        opening = (
            f"{lead}The judge has one question for you on *{topic}*. Your answer may change its verdict."
        )
        return f"{lead}{question}", [section(f"{opening}\n>{question}")]
    if collection.purpose == "consent" and (asked := consent.proposal(state, collection)):
        gist = words.prose(asked.recommendation, 600)
        rows = [
            f"{lead}On *{topic}*, the judge proposes:",
            f">*{words.option(asked.decision)}*{gist and f' — {gist}'}",
            *(f">• {words.prose(condition, 300)}" for condition in asked.conditions),
            f"Can you live with this, and if not, what would have to change? Say by {until}. "
            "Silence does not count as consent.",
        ]
        return f"{lead}{consent.CAN_YOU} {topic}", sections("\n".join(rows))
    starter = state.origin.starter
    opening = (
        f"{mention(starter)} asks for your view" if starter and starter != user else "Your view is asked for"
    )
    options = words.dotted(*map(words.option, state.spec.options))
    rows = [
        f"{lead}{opening} by {until}.",
        f"*{topic}*",
        options and f"{_OPTIONS[state.spec.vote]}: {options}",
        " ".join(OPINION_PROMPTS),
    ]
    return f"{lead}{opening}: {topic}", [section("\n".join(filter(None, rows)))]


def _status(state: State, collection: Collection, user: str) -> str:
    if user in (attendance(state).answered if collection is state.gathering else collection.answered):
        choices = chosen(state, collection.answer(user).choices)
        return f"I have your {'update' if state.spec.standup else 'answer'}{choices and f': {choices}'}."
    return _EXCUSED[collection.excused.get(user, "away")]


def taken_back(state: State) -> str:
    """Tell someone why their anonymous answer has left the thread."""
    return (
        f"Fewer than {MIN_ANONYMOUS} answers to {subject(state)} are left, too few to stay anonymous. "
        "So yours was taken out of the thread too."
    )


def _closed(state: State, collection: Collection, user: str) -> Draft:
    about, has_answered = words.sentence(escape(subject(state))), user in collection.answered
    if collection.traits.takes_late and state.status != "cancelled":
        has_answered = user in attendance(state).answered
        outcome = (
            "has your update" if has_answered else "has closed. A late update still goes into its digest"
        )
    elif collection.purpose == "consent" and not consent.sides(state, collection):
        unheard = "is not shown" if collection.is_released else "was shown to nobody"
        outcome = "no longer checks with people" + f", and your answer {unheard}" * has_answered
    elif collection.purpose == "consent":
        outcome = "has your answer on its proposal" if has_answered else "no longer waits for your answer"
    elif collection.traits.is_sealed and state.is_taken_back:
        outcome = "has too few answers left to keep them anonymous, so none is shown"
    elif collection.traits.is_sealed and is_withheld(state) and has_answered:
        outcome = "got too few answers to keep them anonymous, so yours was shown to nobody"
    elif state.end and not (collection.traits.follows_verdict or is_withheld(state) or state.is_released):
        outcome = "ended early" + ", and your answer was shown to nobody" * has_answered
    else:
        outcome = "has your answer" if has_answered else "no longer waits for your answer"
    return words.settled(state, f"{about} {outcome}.")


def _decision(state: State, collection: Collection, thread: Thread, again: bool) -> Draft:
    topic, ruling = words.inline(state.spec.topic, MAX_TOPIC), state.advice
    if not (collection.is_open and ruling) or ruling.superseded:
        if (current := thread.about(state).current) and (ruling := current.current_verdict):
            return words.settled(state, f"{words.headline(ruling)} — {topic}")
        late = ", but a late result still counts" * (state.status == "stalled" and not state.spec.asking)
        return words.settled(state, f"The wait for your decision is over{late}: {topic}")
    starter, advice = state.origin.starter, ruling.verdict
    opening = "Reminder: your decision is still needed" if again else "Your decision is needed"
    if not again and starter and starter != state.spec.named_decider:
        opening = f"{mention(starter)} needs your decision"
    gist, value = words.prose(advice.recommendation, 400), f"{state.id}|{len(state.verdicts) - 1}"
    is_usable = not state.spec.asking or advice.payload is not None
    blocks = [
        section(f"{opening} by {when(collection.until)}.\n*{topic}*"),
        section(f":scales: The judge advises *{words.option(advice.decision)}*" + (gist and f" — {gist}")),
        actions(
            *[button("Accept", "accept", value, "primary")] * is_usable,
            button("Decide otherwise", "override", value),
        ),
        *small_print(
            f"Or reply {words.HOW_TO_DECIDE}. Your decision and reason go into the thread.",
            words.thread_link(state),
        ),
    ]
    return Draft(f"{opening}: {topic}", blocks)


def _approval(state: State, collection: Collection, again: bool) -> Draft:
    asked = collection.opened
    if not collection.is_open:
        return words.settled(
            state, f"{line(asked.text, 300)} {line(collection.outcome, 200) or 'This has closed.'}"
        )
    opening = f"{'Reminder: the' if again else 'The'} loop `{state.spec.loop}` needs your answer"
    blocks = [
        section(f"{opening} by {when(collection.until)}.\n{escape(clip(asked.text, 2500))}"),
        actions(*(button(label, action, asked.ref) for action, label in asked.buttons.items())),
        *small_print("The thread shows what you chose.", words.thread_link(state)),
    ]
    return Draft(f"{opening}: {line(asked.text, 300)}", blocks)
