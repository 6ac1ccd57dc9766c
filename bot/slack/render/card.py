"""Draws a debate's card, which shows its progress in the channel."""

from collections.abc import Mapping, Sequence

from bot.discussion.blockers.updates import is_digest_ready
from bot.discussion.facts.pages import LinkedPage
from bot.discussion.facts.sources import Source
from bot.discussion.outage import OUTAGE_SECONDS
from bot.discussion.persona import Persona
from bot.discussion.premises.doubts import open_doubts
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.discussion.verdicts.harvest import only_judge_decides
from bot.slack.markup import escape, line
from bot.slack.render import answers, loop_question, standup, words
from bot.slack.render.blocks import (
    Block,
    Draft,
    actions,
    button,
    confirmation,
    context,
    link,
    mention,
    section,
    sections,
    small_print,
    when,
)
from bot.slack.render.doubts import in_doubt
from bot.slack.render.ending import why_ended
from bot.slack.render.sources import page_offers, source_list

MAX_BOLD = 300

_STOP = confirmation(
    "Stop this debate?", "What has been said stays, but the judge will not rule.", "Stop", "Keep going"
)


def card(
    state: State, thread: Thread, sources: Sequence[Source], pages: Mapping[str, LinkedPage]
) -> Draft | None:
    """Draw a debate's one message in the channel, which is edited as the debate moves."""
    debate = Thread(thread.listed_on_card(state))
    run = debate.runs[-1]
    first = debate.runs[0]
    if run.failed_before_posting or (first.collects_in_private and not is_digest_ready(first)):
        return None
    if (standup_spec := run.spec.standup) and run.status == "no-op":
        return standup.no_replies(run, standup_spec)
    blocks = (
        standup.agenda(first, standup_spec)
        if standup_spec
        else [*_topic(run.spec.topic, [source.ref.url for source in sources]), *_participants(run)]
    )
    blocks += source_list(sources)
    blocks += page_offers(run.id, pages) if debate.current or not (run.end or run.stop) else []
    blocks += _outcome(run, debate) if run.end else _live(run, debate)
    ruling = debate.current.current_verdict if debate.current else None
    outcome = f" — {words.headline(ruling)}" if ruling else ""
    kind = f"{standup.title(standup_spec)}." if standup_spec else "Debate:"
    request = loop_question.metadata(first, run.spec.asking) if run.spec.asking else None
    topic = "" if run.spec.kind == "digest" else f" {line(run.spec.topic, 500)}"
    return Draft(f"{kind}{topic}{outcome}", blocks, request=request)


def _topic(topic: str, given: Sequence[str | None]) -> list[Block]:
    """Only a first line that reads as a title is bold."""
    first, _, rest = topic.strip().partition("\n")
    if len(escape(first)) > MAX_BOLD:
        return sections(words.clickable(escape(topic.strip()), given))
    return sections(words.clickable(f"{words.bold(first, MAX_BOLD)}\n{escape(rest)}".strip(), given))


def _participants(run: State) -> list[Block]:
    starter, decider = run.origin.starter, run.spec.named_decider
    people = words.dotted(
        f"Loop `{run.spec.loop}`" if run.spec.loop else "",
        f"Asked by {mention(starter)}" if starter else "",
        f"{words.sentence(mention(decider))} decides" if decider else "",
        "Anonymous" if run.spec.anonymous else "",
    )
    panel = "   ".join(words.badge(persona) for persona in run.spec.panelists)
    options = words.dotted(*map(words.option, run.spec.options))
    return small_print(people, panel, options and f"Options: {options}")


def _live(run: State, debate: Thread) -> list[Block]:
    blocks = [section(_progress(run))]
    if debate.current and (ruling := debate.current.current_verdict):
        blocks.append(context(f"So far: {words.standing(ruling)}, {words.option(ruling.verdict.decision)}"))
    if run.stop:
        return blocks
    if run.spec.asking:
        blocks.append(context(loop_question.invitation(run, run.spec.asking)))
    value = f"{run.id}|"
    can_hurry = run.spec.panelists and not (
        run.decide_now or run.judging or run.advice or only_judge_decides(run)
    )
    label, ref = ("Close now", "close") if run.collecting and run.collects else ("Decide now", "")
    hurry = [button(label, "decide_now", value + ref)] if can_hurry else []
    return [*blocks, actions(*hurry, button("Stop", "stop", value, confirm=_STOP))]


def _progress(run: State) -> str:
    until = words.until(run)
    if run.stop:
        return ":octagonal_sign: Stopping…"
    if run.outage:
        return (
            f":hourglass: The model is not answering. I go on by myself when it is back, and wait until "
            f"{when(run.outage.since + OUTAGE_SECONDS)}.\n{line(run.outage.detail, 300)}"
        )
    if run.collecting:
        return standup.collecting(run) if run.collects else answers.progress(run)
    if run.open_questions:
        return ":raised_hand: Waiting for an answer in the thread"
    if run.judging:
        return f":scales: {words.name(run.spec.judge.name)} is weighing the arguments…"
    if run.advice and run.spec.named_decider:
        return f":hourglass_flowing_sand: Waiting for {mention(run.spec.named_decider)} to decide{until}"
    if run.advice or not run.spec.panelists:
        return ":hourglass_flowing_sand: Waiting for a result"
    if run.decide_now:
        return ":scales: Going to the judge as soon as two panelists have spoken…"
    if run.floor == "open":
        return f":ballot_box_with_ballot: Open for replies and votes in the thread{until}"
    names = [words.name(persona.name) for persona in _thinkers(run)]
    thinking = f"{words.listing(names)} {'is' if len(names) == 1 else 'are'} thinking…" if names else ""
    return f":speech_balloon: {words.dotted(_stage(run), thinking)}"


def _stage(run: State) -> str:
    if run.origin.card and run.spec.rounds == 1:
        return "Follow-up round"
    if not run.round:
        return "Starting…"
    return f"Round {run.round}" + ("" if run.spec.rules.max_turns else f" of {run.spec.rounds}")


def _outcome(run: State, debate: Thread) -> list[Block]:
    ruling = debate.current.current_verdict if debate.current else None
    if run.ended_with_digest:
        return standup.collected(run)
    if ruling is None:
        if removed := next((one.removed for one in reversed(debate.runs) if one.removed), None):
            return [section(words.removal(removed))]
        replaced = next((one for one in reversed(debate.runs) if one.superseded_by), None)
        later = link(replaced.successor_link, "a later verdict") if replaced else ""
        return [section(f"*Superseded* by {later}." if replaced else why_ended(run))]
    gist = words.prose(ruling.verdict.recommendation or ruling.verdict.reasoning, 200)
    blocks = [section(words.title(ruling) + (f" — {gist}" if gist else ""))]
    if debate.current:
        blocks += small_print(*map(in_doubt, open_doubts(debate.current)[:1]))
    if run is debate.current:
        return blocks
    if run.current_verdict and not run.current_verdict.superseded:
        revised = words.option(run.current_verdict.verdict.decision)
        return [*blocks, context(f"A follow-up recommends *{revised}*, which has not been accepted.")]
    return blocks if run.status == "completed" else [*blocks, context("A follow-up ended with no decision.")]


def _thinkers(run: State) -> list[Persona]:
    """List who has a call under way."""
    return [] if run.outage else list({call.speaker.id: call.speaker for call in run.thinking}.values())
