"""Draws a verdict: the judge's advice or recommendation, a person's decision, or one that was replaced."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from bot.discussion.facts.sheet import Fact, cited, outdated_sums
from bot.discussion.premises.doubts import can_be_watched
from bot.discussion.spec import NO_CONSENSUS, Precedent
from bot.discussion.state import State
from bot.discussion.talk.state import SkippedTurn
from bot.discussion.thread import Thread
from bot.discussion.verdicts.harvest import only_judge_decides
from bot.discussion.verdicts.state import Ruling
from bot.discussion.verdicts.tally import misses
from bot.discussion.verdicts.verdict import Verdict
from bot.discussion.verdicts.votes import dissenters
from bot.slack.markup import line
from bot.slack.render import loop_question, words
from bot.slack.render.answers import people_view
from bot.slack.render.blocks import (
    Block,
    Draft,
    actions,
    button,
    context,
    link,
    mention,
    section,
    small_print,
    when,
)
from bot.slack.render.brief import brief_button
from bot.slack.render.consent import consent_view
from bot.slack.render.details import quotation
from bot.slack.render.digest import digest
from bot.slack.render.doubts import under_decision
from bot.slack.render.open_question import open_question
from bot.slack.render.record_notices import remove_button
from bot.slack.render.sources import search_offer
from bot.slack.render.verdict_body import verdict_body
from bot.slack.render.votes import panel_votes, people_votes, vote_buttons, vote_chart

_WHY = {"timeout": "timed out", "error": "model error", "unusable": "model error", "passed": "no reply"}


def verdict_at(state: State, ref: str) -> Ruling | None:
    return state.verdicts[int(ref)] if ref.isdecimal() and int(ref) < len(state.verdicts) else None


def verdict(state: State, ref: str, thread: Thread, facts: Sequence[Fact]) -> Draft | None:
    """Draw the run's verdict number `ref`, with its votes and buttons."""
    ruling = verdict_at(state, ref)
    if ruling is None:
        return None
    if ruling.superseded:
        return _superseded(state, int(ref), thread)
    body = verdict_body(ruling, facts if state.next_fact else None, outdated_sums(thread.runs, facts))
    given = ruling.verdict
    first = thread.first_on_card(state)
    footer = words.dotted(
        _asked_by(state, ruling),
        f"Review on {words.day(state.review_date)}" if state.review_date else "",
        _in_full(state, given) if body.shortened else "",
    )
    weighed_again = (run.upheld for run in thread.runs if run.upheld and run.upheld.run == state.id)
    is_asking = not any(one.verdict.source == "judge" for one in weighed_again)
    blocks = [
        *small_print(*_missing(state, given)),
        section(f"{words.title(ruling)}\n{body.lead}".strip()),
        *under_decision(state),
        *(digest(first) if state.spec.standup and not first.collects_in_private else []),
        *body.blocks,
        *(open_question(state, given, ref) if is_asking else []),
        *people_view(first, given, facts),
        *consent_view(state, given, ref, thread),
        *search_offer(state, ruling, ref, thread),
        {"type": "divider"},
        *small_print(panel_votes(state, given.tally), _against_count(given)),
        *vote_chart(state),
        *small_print(people_votes(state), _people_dissent(state, given)),
        *small_print(_precedent("Relies on", given.relies_on), _precedent("Contradicts", given.contradicts)),
        *_changes(state, ruling),
        *_beside(state, ruling, thread),
        *_what_now(state, ruling, thread),
        *_buttons(state, ruling, ref, thread, has_facts=bool(facts)),
        *small_print(footer),
    ]
    gist = line(given.recommendation or given.reasoning, 300)
    return Draft(
        words.headline(ruling) + (f" — {gist}" if gist else ""),
        blocks,
        broadcast=given.source != "judge",
        decision=None if ruling.advisory else given.decision,
    )


def record_card(state: State, thread: Thread, facts: Sequence[Fact]) -> Draft | None:
    """Draw the one message of a decision that was put on record."""
    topic = words.bold(state.spec.topic, 300)
    if state.removed:
        return Draft(words.removal(state.removed), [context(words.removal(state.removed))])
    if state.failed_before_posting or not state.started:
        return None
    if (
        draft := verdict(state, str(len(state.verdicts) - 1), thread, facts) if state.verdicts else None
    ) is None:
        return Draft(f"On record: {topic}", [section(topic)])
    given = state.verdicts[-1].verdict
    heading = [] if state.spec.topic == given.decision else [section(topic)]
    against = [section(f"*Against:* {quotation(fact)}") for fact in cited(facts, [given.minority or ""])]
    at = next((index for index, block in enumerate(draft.blocks) if block["type"] == "divider"), 0)
    return replace(
        draft, blocks=[*heading, *draft.blocks[:at], *against, *draft.blocks[at:]], broadcast=False
    )


def upheld(state: State, thread: Thread, facts: Sequence[Fact]) -> Draft | None:
    """Say why a follow-up changed nothing. The verdict above keeps the buttons that act on it."""
    if state.upheld is None:
        return None
    given = state.upheld.verdict
    # The next steps are still those of the verdict.
    outdated = outdated_sums(thread.runs, facts)
    body = verdict_body(Ruling(given, state.created_at), facts if state.next_fact else None, outdated)
    text = f"Weighed again, and unchanged: {words.option(given.decision)}"
    heading = section(f":scales: *{text}*\n{body.lead}".strip())
    blocks = [
        *small_print(*_missing(state, given)),
        heading,
        *body.blocks,
        *open_question(state, given, None),
    ]
    blocks += [actions(*brief_button(state, thread))] if given.brief else []
    return Draft(text, [*blocks, *small_print(_in_full(state, given) if body.shortened else "")])


def announcement(state: State, ref: str) -> Draft | None:
    """Draw the line that tells the whole channel of a person's decision."""
    ruling = verdict_at(state, ref)
    if ruling is None or ruling.by is None:
        return None
    topic = words.inline(state.spec.topic, 150)
    text = f"{words.headline(ruling)} — {topic}"
    if ruling.superseded:
        was = f"{words.name(ruling.by.name)} had decided: {words.option(ruling.verdict.decision)} — {topic}"
        return Draft(f"Superseded. {was}", [context(f"*Superseded.* {was}")])
    return Draft(text, [section(f"{words.title(ruling)} — {topic}")], broadcast=True)


def _in_full(state: State, given: Verdict) -> str:
    return "The brief has this in full" if given.brief else f"In full: `moot discussion verdict {state.id}`"


def _superseded(state: State, index: int, thread: Thread) -> Draft:
    ruling, successor = state.verdicts[index], _successor(state, index, thread)
    if successor is None:
        by = link(state.successor_link, "a later decision")
    else:
        whose = f"{words.name(successor.by.name)}’s decision" if successor.by else "a revised verdict"
        by = f"{whose}: {words.option(successor.verdict.decision)}"
    if ruling.by:
        was = f"{words.name(ruling.by.name)} had decided"
    else:
        was = f"The judge had {'advised' if ruling.advisory else 'recommended'}"
    before = f"{was}: {words.option(ruling.verdict.decision)}"
    blocks = [context(f"*Superseded* by {by}\n{before}")]
    # Within a debate, it goes with the verdict that replaced it.
    is_history = any(run.id == state.superseded_by for run in thread.listed_on_card(state))
    if ruling is state.current_verdict and not is_history:
        blocks.append(actions(remove_button(state)))
    return Draft(f"Superseded by {by}. {before}", blocks)


def _successor(state: State, index: int, thread: Thread) -> Ruling | None:
    if index + 1 < len(state.verdicts):
        return state.verdicts[index + 1]
    for act in state.history:
        if act.action == "superseded":
            rulings = [ruling for run in thread.runs if run.id == act.detail for ruling in run.verdicts]
            return next((ruling for ruling in reversed(rulings) if ruling.at <= act.at), None)
    return None


def _missing(state: State, given: Verdict) -> list[str]:
    """A person's decision does not rest on the panel, so only the judge's says who was not heard."""
    if given.source != "judge":
        return []
    missed = misses(state)
    absences: dict[str, list[str]] = {}
    for persona in state.spec.panelists:
        skips = [skip for skip in missed if skip.call.speaker.id == persona.id]
        if skips or persona.id in given.missing:
            absences.setdefault(_absence(skips, persona.id in state.have_spoken), []).append(
                words.name(persona.name)
            )
    return [f":warning: {words.listing(names)} {absence}" for absence, names in absences.items()]


def _absence(skips: list[SkippedTurn], heard: bool) -> str:
    if not skips:
        return "did not get to speak."
    rounds = list(dict.fromkeys(str(skip.call.round) for skip in skips))
    during = f" in round{'s' if len(rounds) > 1 else ''} {words.listing(rounds, 10)}" if heard else ""
    last = skips[-1]
    detail = words.inline(last.detail, 140) if last.why in ("error", "unusable", "hook") else ""
    return f"did not answer{during}" + (f". {detail}" if detail else f" ({_WHY.get(last.why, 'cut short')}).")


def _against_count(given: Verdict) -> str:
    if given.is_unseen:
        return "The judge named this plan after the ballots were cast."
    most = max(given.tally.values(), default=0)
    leaders = [words.option(key) for key, ballots in given.tally.items() if ballots == most]
    # Finding no consensus in a tie agrees with the count.
    if not given.against_tally or (given.decision == NO_CONSENSUS and len(leaders) > 1):
        return ""
    if given.decision == NO_CONSENSUS and given.source == "judge":
        return f"The panel’s count favoured {leaders[0]}, but the judge found too little to settle it."
    return f"This goes against the panel’s count, which favoured {words.listing(leaders, 3)}."


def _people_dissent(state: State, given: Verdict) -> str:
    names = [words.name(vote.by.name) for vote in dissenters(state, given.decision)]
    if not names or state.spec.anonymous or given.decision == NO_CONSENSUS:
        return ""
    return f"{words.listing(names, 5)} {'dissents' if len(names) == 1 else 'dissent'}."


def _precedent(relation: str, earlier: Precedent | None) -> str:
    if earlier is None:
        return ""
    topic = link(earlier.link, words.inline(earlier.topic, 100))
    about = f"{words.option(earlier.decision)}, {words.decided_on(earlier)}"
    return f"*{relation}:* {topic} ({about}) {words.inline(earlier.doubt, 700)}".rstrip()


def _changes(state: State, ruling: Ruling) -> list[Block]:
    """Show what a decision replaced and how its review went. Offer to replace what it goes against."""
    rows = [f"*Replaces* {link(address, 'an earlier decision')}." for address in state.supersedes.values()]
    if state.review:
        answer = state.review[0]
        held, reason = "held" if answer.held else "did not hold", words.inline(answer.reason, 300)
        rows.append(f"{words.name(answer.by.name)} looked again, and said that it {held}. {reason}".strip())
    given = ruling.verdict
    # Without a judge to say so, another answer to a like question is taken for a conflict.
    others = (
        one for one in state.precedents if one.run and one.decision.casefold() != given.decision.casefold()
    )
    rival = given.contradicts if given.source == "judge" else next(others, None)
    if not (ruling.by and rival) or rival.run in state.supersedes or state.spec.standup or state.spec.asking:
        return small_print(*rows)
    offer = _precedent("This may conflict with", rival) if given.source != "judge" else ""
    return [
        *small_print(*rows, offer),
        actions(button("Replace that decision", "supersede", f"{state.id}|{rival.run}")),
    ]


def _beside(state: State, ruling: Ruling, thread: Thread) -> list[Block]:
    """Offer to replace the last decision that the thread made on another question."""
    own = {run.id for run in thread.about(state).runs}
    earlier = takewhile(lambda run: run.id != state.id, thread.runs)
    other = Thread([run for run in reversed([*earlier]) if run.id not in own]).standing
    if not (ruling.by and other and (stands := other[0].current_verdict)):
        return []
    told = f"{words.inline(other[0].spec.topic, 100)} ({words.option(stands.verdict.decision)})"
    return [
        context(f"*Also stands in this thread:* {told}"),
        actions(button("Replace that decision", "supersede", f"{state.id}|{other[0].id}")),
    ]


def _what_now(state: State, ruling: Ruling, thread: Thread) -> list[Block]:
    if state.spec.asking and ruling.verdict.payload is None:
        return [section(loop_question.no_result(state, state.spec.asking, ruling))]
    rows = [_advice(state)] if ruling.advisory else []
    decided = thread.about(state).decided
    if (
        not ruling.by
        and decided
        and decided.id != state.id
        and (earlier := decided.current_verdict)
        and earlier.by
    ):
        whose, decision = words.name(earlier.by.name), words.option(earlier.verdict.decision)
        rows.append(f"{whose}’s earlier decision, *{decision}*, stands until this is accepted.")
    return [section("\n".join(rows))] if rows else []


def _advice(state: State) -> str:
    decider = words.sentence(words.deciders(state))
    if state.end:
        wait = "The wait is over" + ("" if state.spec.asking else ", but a late result still counts")
    else:
        wait = f"Open until {when(state.window[1])}" if state.window else ""
    how = f"Press a button, or reply {words.HOW_TO_DECIDE}."
    return " ".join(filter(None, (f"The judge only advises. {decider} decides.", wait and f"{wait}.", how)))


def _buttons(state: State, ruling: Ruling, ref: str, thread: Thread, *, has_facts: bool) -> list[Block]:
    value = f"{state.id}|{ref}"
    accept, reopen = button("Accept", "accept", value, "primary"), button("Reopen", "reopen", value)
    override = button("Decide otherwise" if ruling.advisory else "Override", "override", value)
    steps = [button("Next steps", "next_steps", value)] if ruling.by or state.spec.standup else []
    more = [
        *brief_button(state, thread),
        button("Show facts" if has_facts else "Details", "show_facts", value),
    ]
    more += [button("Show debate", "show_debate", value)] if state.quiet and state.turns else []
    more += [] if ruling.advisory or only_judge_decides(state) else [remove_button(state)]
    if state.spec.asking:
        usable = ruling.verdict.payload is not None and not ruling.by
        deciding = [] if only_judge_decides(state) else [*[accept] * usable, *steps, override]
        return [actions(*deciding, *more)]
    if ruling.by:
        premises = [button("Premises", "premises", value)] if can_be_watched(state) else []
        return [actions(*steps, override, reopen, *premises, *more)]
    if ruling.advisory:
        extend = [] if state.end else [button("Extend", "extend", value)]
        return [vote_buttons(state, ref), actions(accept, override, *extend, *more)]
    if state.spec.wait:
        return [vote_buttons(state, ref), actions(accept, override, reopen, *steps, *more)]
    # Nobody asked for people's votes, so they take one button, and not a row.
    return [actions(accept, override, reopen, *steps, button("Vote…", "ask_vote", value), *more)]


def _asked_by(state: State, ruling: Ruling) -> str:
    """Tells the starter that there is a verdict, unless it is their own, or who can find a record."""
    starter = state.origin.starter
    if starter is None and state.spec.is_record:
        return "Recorded from outside Slack"
    if state.spec.is_record and state.place and state.place.channel.startswith("D"):
        return "Only you can find it. To share a decision, record it in a channel"
    if starter is None or state.spec.is_record or starter == ruling.verdict.decided_by:
        return ""
    return f"Asked by {mention(starter)}"
