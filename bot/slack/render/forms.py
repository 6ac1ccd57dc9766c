"""Draws the forms of a debate: starting one, overriding its verdict, and planning what follows."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from bot.discussion.persona import Persona
from bot.discussion.spec import Spec
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.discussion.verdicts.state import Ruling
from bot.discussion.verdicts.votes import votable
from bot.flags import FLAGS, IN_SLACK_FORM, Flag
from bot.slack.render import inputs, words
from bot.slack.render.blocks import MAX_TEXT, Block, context, section
from bot.slack.render.inputs import field, modal
from bot.text.durations import spoken
from bot.text.flags import join_list, unquote
from bot.text.sentences import one_line

MAX_OPTION_VALUE = 75
MOST_STEPS = 47
"""A form holds 100 blocks: two for each step, and six others."""


def debate_form(
    usual: Spec,
    personas: Mapping[str, Persona],
    topic: str,
    background: str = "",
    typed: Mapping[str, str] = {},
    **about: object,
) -> Block:
    """Draw the form that starts a debate. `usual` is what the channel gives one with the `typed` flags."""
    personas = {key: persona for key, persona in personas.items() if len(key) <= MAX_OPTION_VALUE}
    known = [persona.id for persona in usual.panelists if personas.get(persona.id) == persona]
    own, unlisted = "", list[Persona]()
    for guest in (persona for persona in usual.panelists if persona.id not in known):
        longer = f"{own}\n{guest.name} = {one_line(guest.lens)}".lstrip()
        own, unlisted = (longer, unlisted) if len(longer) < MAX_TEXT else (own, [*unlisted, guest])
    also = unlisted and f" Also seated, with no room here: {', '.join(guest.name for guest in unlisted)}."
    blocks = [
        field(
            "topic",
            "Question",
            inputs.text(topic, "Should we move to Postgres this quarter?", lines=True),
            optional=False,
        ),
        field(
            "context",
            "Background",
            inputs.text(background, lines=True),
            hint="Facts that the panel cannot know.",
        ),
        field("panelists", "Panel", inputs.choices({key: p.name for key, p in personas.items()}, known)),
        field(
            "guests",
            "One-off panelists",
            inputs.text(own, "Legal = cares about GDPR", lines=True),
            hint=f"One a line: a name, then =, then what they look at.{also or ''}",
        ),
        *(_flag_field(flag, usual, typed) for flag in IN_SLACK_FORM if flag.kind != "panel"),
        *inputs.other_flags({name: typed[name] for name in typed if FLAGS[name] not in IN_SLACK_FORM}),
    ]
    if not about.get("channel"):
        blocks.insert(1, field("channel", "Channel", inputs.channel(), optional=False))
    # The menus of people cannot show a group, a bot or `anyone`.
    unshown = {
        "guests": [guest.id for guest in unlisted],
        "ask": [member for member in usual.ask if member.startswith("S")],
        "decider": [usual.decider] if usual.decider != usual.deciding_user else [],
    }
    return modal("debate", "Start a debate", "Start", blocks, unshown=unshown, **about)


def _flag_field(flag: Flag, usual: Spec, typed: Mapping[str, str]) -> Block:
    value = usual.flag(flag.name)
    match flag.kind:
        case "switch":
            element = inputs.choice(flag.choices, "yes" if value else "no")
        case "persona":
            element = inputs.text(unquote(typed.get(flag.name, "")), "CFO = weighs cost above all")
        case "person":
            element = inputs.person(usual.deciding_user)
        case "people":
            element = inputs.people([user for user in value if not user.startswith("S")])
        case "options":
            element = inputs.text(join_list(value), flag.example)
        case "time":
            element = inputs.text(spoken(value) if value else "", flag.example)
        case _ if flag.menu:
            others = {} if str(value) in flag.menu else {str(value): str(value)}
            element = inputs.choice({**others, **flag.menu}, str(value))
        case _:
            element = inputs.text(example=flag.example)
    return field(flag.name, flag.title, element, hint=flag.hint)


def vote_form(state: State, user: str) -> Block:
    """Build the form behind a verdict's Vote button, with the person's earlier vote chosen."""
    chosen = state.votes[user].choices if user in state.votes else ()
    shown = "It is shown with your name."
    if state.spec.anonymous:
        shown = "It is shown without your name, but the count moves as you vote."
    blocks = [section(words.bold(state.spec.topic, 300) or " "), context(shown)]
    return modal("vote", "Vote", "Vote", [*blocks, *option_fields(state, chosen, "Your vote")], run=state.id)


def option_fields(state: State, chosen: Sequence[str], label: str, *, optional: bool = False) -> list[Block]:
    """Build the menus for one option, several or a ranking. Their names begin with `option`."""
    labels = {str(state.options.index(option)): words.option_name(option) for option in votable(state)}
    earlier = [str(state.options.index(option)) for option in chosen]
    menus = [inputs.choice(labels, initial) for initial, _ in zip_longest(earlier, labels)]
    if state.spec.vote != "ranked":
        menu = inputs.choices(labels, earlier) if state.spec.vote == "multiple" else menus[0]
        return [field("option", label, menu, optional=optional)]
    first = field("option", "Choice 1", menus[0], hint="What you leave out comes last.", optional=optional)
    return [first, *(field(f"option:{n}", f"Choice {n}", menu) for n, menu in enumerate(menus[1:], 2))]


def override_form(state: State, thread: Thread) -> Block:
    """Draw the form in which a person decides otherwise."""
    # An option may be longer than a choice's value can be.
    labels = {str(index): words.option_name(option) for index, option in enumerate(state.decisions)}
    blocks = [
        section(words.bold(state.spec.topic, 300) or " "),
        *([] if state.spec.is_record else [field("decision", "Your decision", inputs.choice(labels))]),
        field("other", "Your decision" if state.spec.is_record else "Or in your own words", inputs.text()),
        field("reason", "Why", inputs.text(lines=True), hint="It goes on the record.", optional=False),
    ]
    return modal("override", "Decide", "Decide", blocks, run=state.id, seen=len(thread.decisions))


def review_form(state: State) -> Block:
    """Draw the form that asks why a decision did not hold."""
    reason = field(
        "reason",
        "What happened?",
        inputs.text(lines=True),
        hint="It is kept with the decision.",
        optional=False,
    )
    return modal(
        "review",
        "It did not hold",
        "Save",
        [section(words.bold(state.spec.topic, 300) or " "), reason],
        run=state.id,
    )


def steps_form(state: State, ruling: Ruling, ref: str) -> Block:
    """Draw the form that assigns next steps and sets a review date."""
    shown = sorted(sorted(enumerate(ruling.steps), key=lambda one: one[1].done)[:MOST_STEPS])
    hidden = len(ruling.steps) - len(shown)
    more = f"No room for {words.count(hidden, 'more step')}. Those that are done are left out first."
    blocks = [
        context(f"{words.headline(ruling)} — {words.inline(state.spec.topic, 200)}", more * bool(hidden))
    ]
    for index, step in shown:
        blocks.append(field(f"owner:{index}", step.text, inputs.person(step.owner)))
        blocks.append(field(f"due:{index}", "Due", inputs.day(step.due)))
    if steps := {str(index): step.text for index, step in shown}:
        done = [str(index) for index, step in shown if step.done]
        blocks.append(field("done", "Done", inputs.choices(steps, done)))
    blocks += [
        field("step", "Another step", inputs.text()),
        field("owner", "Its owner", inputs.person(), hint="Owners are told in a direct message."),
        field("due", "Due", inputs.day(), hint="Its owner is reminded that morning."),
        field(
            "review",
            "Review on",
            inputs.day(state.review_date),
            hint="On that day the thread is asked whether the decision still holds.",
        ),
    ]
    return modal("next_steps", "Next steps", "Save", blocks, run=state.id, ref=ref, seen=len(state.history))
