"""Takes people's answers to a doubt, and their changes to a decision's premises."""

from bot.config.config import Limits
from bot.debates import followups
from bot.debates.actions import check_decider, current_ruling
from bot.debates.sources import add_sources
from bot.discussion import events as e
from bot.discussion.blockers.updates import LINE
from bot.discussion.facts.sources import link_to, linked_message
from bot.discussion.premises.doubts import MOST_PREMISES, PREMISE_WIDTH, every_doubt, is_watched
from bot.discussion.spec import Person
from bot.discussion.verdicts.brief import Premise
from bot.errors import BadField, Refusal
from bot.eventlog.transaction import Transaction
from bot.text.masking import mask
from bot.text.sentences import one_line

_SETTLED = "That is no longer in doubt, so nothing was changed."


def say_it_holds(tx: Transaction, run_id: str, premise: int, by: Person) -> None:
    """End the doubt on a premise. It is not raised again, unless someone rewords it."""
    state = tx.load(run_id)
    check_decider(state, by)
    if any(doubt.news.premise == premise for doubt in every_doubt(state)):
        tx.append(state, e.PremiseHeld(by=by, premise=premise))
    elif premise not in state.held_premises:
        raise Refusal(_SETTLED)


def stop_watching(tx: Transaction, run_id: str, premise: int, by: Person) -> None:
    """End all of a decision's doubts, and raise no more. The button was under the doubt on `premise`."""
    state = tx.load(run_id)
    check_decider(state, by)
    if not is_watched(state):
        return
    if premise not in {*state.held_premises, *(doubt.news.premise for doubt in every_doubt(state))}:
        raise Refusal(_SETTLED)
    tx.append(state, e.Unwatched(by=by))


def reopen_doubted(tx: Transaction, run_id: str, by: Person, limits: Limits) -> None:
    """Reopen a decision from the message about its doubt, which may be out of date."""
    if not every_doubt(tx.load(run_id)):
        raise Refusal("That is no longer in doubt. To debate it anyway, press Reopen under the decision.")
    reopen(tx, run_id, by, limits)


def reopen(tx: Transaction, run_id: str, by: Person, limits: Limits) -> None:
    """Have a question debated again, with any news as a source. Reading that checks who may see it."""
    given = tx.load(run_id)
    state = tx.thread(given.thread).about(given).decided
    followups.reopen(tx, run_id, by, limits)
    if not (state and every_doubt(state)):
        return
    if live := tx.thread(state.thread).live:
        news = (doubt.news for doubt in every_doubt(state) if doubt.news.origin != "private")
        links = [one.link for one in news if one.link and tx.row(one.run).thread != state.thread]
        add_sources(tx, live, [link_to(link) for link in links if linked_message(link)])
    tx.touch(state)


def set_premises(tx: Transaction, run_id: str, ref: str, by: Person, text: str, seen: int) -> None:
    """Make each line of a form's text a premise. The form was opened after `seen` acts."""
    state = tx.load(run_id)
    check_decider(state, by)
    known = {one_line(one.text): one for one in current_ruling(state, ref).verdict.premises}
    for act in state.history[seen:]:
        if act.action == "premises_set" and act.by and act.by.id != by.id:
            raise Refusal(
                f"{act.by.name} changed the premises while this form was open, so nothing was saved. "
                "Copy yours, close it and press Premises again."
            )
    lines = filter(None, (LINE.match(one_line(row)) for row in text.splitlines()))
    rows = [*dict.fromkeys(line[0] if line[0] in known else mask(line[2]) for line in lines)]
    is_long = any(len(row) > PREMISE_WIDTH for row in rows if row not in known)
    if is_long or len(rows) > max(MOST_PREMISES, len(known)):
        raise BadField(
            "premises", f"Give up to {MOST_PREMISES}, one a line, each of up to {PREMISE_WIDTH} characters."
        )
    tx.append(state, e.PremisesSet(by=by, premises=tuple(known.get(row, Premise(text=row)) for row in rows)))
