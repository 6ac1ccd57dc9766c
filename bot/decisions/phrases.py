"""Put parts of a decision into plain words, for exports and the dashboard."""

from collections.abc import Sequence
from datetime import datetime

from bot.calendar.dates import DayWriter, local_day
from bot.decisions.records import DecisionJson
from bot.discussion.run_json import ActJson, FactJson, RunSummaryJson, VerdictJson, VoteJson
from bot.discussion.verdicts import standing
from bot.discussion.verdicts.votes import Places, in_words
from bot.text.sentences import clip

_ACTS = {
    "recommended": "recommended {detail}",
    "decided": "decided {detail}",
    "accepted": "accepted {detail}",
    "overridden": "overrode it with {detail}",
    "assigned": "assigned a next step to {detail}",
    "review_set": "set the review date to {detail}",
    "reaffirmed": "confirmed that it still holds",
    "did_not_hold": "said that it did not hold",
    "premises_set": "changed its premises",
    "premise_held": "said that it still holds",
    "unwatched": "stopped the watch on it",
    "step_done": "marked a next step done: {detail}",
    "supersedes": "had it replace decision {detail}",
    "restored": "removed what had replaced it, so it stands again",
    "removed": "removed the decision from the log",
    "decide_now": "asked for a verdict at once",
    "extended": "extended the wait",
    "reopened": "reopened the debate",
    "stopped": "stopped the debate",
}


def status(record: DecisionJson) -> str:
    return standing.label(record)


def votes(given: list[VoteJson]) -> list[str]:
    return [f"{vote['name']}: {_chosen(vote)}" for vote in given]


def vote_result(given: list[VoteJson], places: Places) -> list[str]:
    """Where each chose one option, the votes speak for themselves."""
    return in_words(places) if any("choices" in vote for vote in given) else []


def _chosen(vote: VoteJson) -> str:
    return (", then " if vote.get("ranked") else ", ").join(vote.get("choices", [vote["option"]]))


def dissent(record: DecisionJson) -> list[str]:
    people = [f"{vote['name']} voted {_chosen(vote)}" for vote in record["people_dissent"]]
    return [*people, *record["dissent"]]


def people_view(verdict: VerdictJson | DecisionJson, facts: Sequence[FactJson]) -> dict[str, list[str]]:
    """Say, by heading, where the people who were asked agree and split."""
    return {
        "People agree": [verdict["agreed"]] if verdict["agreed"] else [],
        "They split": [verdict["split"]] if verdict["split"] else [],
        "The minority's best reason": [*map(quotation, rests_on([verdict["minority"] or ""], facts))],
    }


def tally(record: DecisionJson) -> str:
    return ", ".join(f"{option} {ballots}" for option, ballots in record["tally"].items())


def steps(record: DecisionJson) -> list[str]:
    return [
        step["text"]
        + (f" ({_name(record, step['owner'])})" if step["owner"] else "")
        + (f", due {step['due']}" if "due" in step else "")
        for step in record["actions"]
    ]


def review(record: DecisionJson, day: DayWriter = local_day) -> str:
    return standing.review(record, day)


def rests_on(ids: Sequence[str], facts: Sequence[FactJson]) -> list[FactJson]:
    """Return the facts that a verdict cites. One whose words were deleted is left out."""
    by_id = {fact["id"]: fact for fact in facts}
    return [by_id[fact_id] for fact_id in ids if fact_id in by_id]


def source(fact: FactJson) -> str:
    """Say who or what a fact is quoted from, and if so, that it has been edited."""
    return _origin(fact) + " (edited after the verdict)" * ("edited" in fact)


def _origin(fact: FactJson) -> str:
    kind, name = fact["source"]["kind"], fact["source"]["name"]
    if kind == "precedent":
        return f"the decision on “{clip(name, 80)}”"
    if place := fact["source"].get("place"):
        return f"{name}, {place}"
    return f"{name}’s briefing" if kind == "briefing" else name


def quotation(fact: FactJson) -> str:
    """Quote a fact on one line, with its id and who said it."""
    return " ".join(f"{fact['id']} “{fact['text']}” — {source(fact)}".split())


def linked_quotation(fact: FactJson) -> str:
    url = fact["source"]["url"]
    return quotation(fact) + (f" {url}" if url else "")


def history(record: DecisionJson | RunSummaryJson) -> list[str]:
    """Describe each entry of the history in a line that begins with its time on this machine's clock."""
    return [
        f"{datetime.fromisoformat(act['at']).astimezone():%Y-%m-%d %H:%M %Z}: {deed(record, act)}"
        for act in record["history"]
    ]


def deed(record: DecisionJson | RunSummaryJson, act: ActJson) -> str:
    """Say who did what in an entry of the history."""
    action, detail = act["action"], act["detail"] or "none"
    if action == "superseded":
        return f"Superseded by run {detail}" if act["detail"] else "Superseded"
    if action in ("assigned", "step_done"):
        owner, colon, step = detail.partition(":")
        detail = _name(record, owner) + colon + step
    who = act["name"] or ("The judge" if action == "recommended" else "The operator")
    was = act["replaced"]["decision"] if act["replaced"] else None
    if was == detail and action == "overridden":
        return f"{who} decided {detail} too, for a reason of their own"
    replaced = f", replacing {was}" if was not in (None, detail) else ""
    return f"{who} {_ACTS.get(action, action.replace('_', ' ')).format(detail=detail)}{replaced}"


def _name(record: DecisionJson | RunSummaryJson, slack_id: str) -> str:
    """The log knows the names of those who acted or voted, and only the ids of others."""
    entries: list[ActJson | VoteJson] = [*record["history"], *record["votes"]]
    return next((entry["name"] or "" for entry in entries if entry["by"] == slack_id), slack_id)
