"""Parts of a record in plain words, for Markdown and CSV."""

from bot.decisions.records import Record

_ACTS = {
    "recommended": "recommended {detail}",
    "decided": "decided {detail}",
    "accepted": "accepted {detail}",
    "overridden": "overrode it with {detail}",
    "assigned": "assigned a next step to {detail}",
    "review_set": "set the review date to {detail}",
    "reaffirmed": "confirmed that it still holds",
    "decide_now": "asked for a verdict at once",
    "extended": "extended the wait",
    "reopened": "reopened the debate",
    "stopped": "stopped the debate",
}


def status(record: Record) -> str:
    if record["standing"] == "decided":
        return f"Decided by {record['by_name']}"
    return str(record["standing"]).capitalize()


def votes(given: list[Record]) -> list[str]:
    return [f"{vote['name']}: {vote['option']}" for vote in given]


def dissent(record: Record) -> list[str]:
    people = [f"{vote['name']} voted {vote['option']}" for vote in record["people_dissent"]]
    return [*people, *record["dissent"]]


def tally(record: Record) -> str:
    return ", ".join(f"{option} {ballots}" for option, ballots in record["tally"].items())


def steps(record: Record) -> list[str]:
    return [
        step["text"] + (f" ({_name(record, step['owner'])})" if step["owner"] else "")
        for step in record["actions"]
    ]


def history(record: Record) -> list[str]:
    return [f"{act['at'][:16].replace('T', ' ')} UTC: {_act(record, act)}" for act in record["history"]]


def _act(record: Record, act: Record) -> str:
    action, detail = act["action"], act["detail"] or "none"
    if action == "superseded":
        return f"Superseded by run {detail}"
    if action == "assigned":
        owner, colon, step = detail.partition(":")
        detail = _name(record, owner) + colon + step
    who = act["name"] or ("The judge" if action == "recommended" else "The operator")
    replaced = f", replacing {act['replaced']['decision']}" if act["replaced"] else ""
    return f"{who} {_ACTS.get(action, action.replace('_', ' ')).format(detail=detail)}{replaced}"


def _name(record: Record, slack_id: str) -> str:
    """The log knows the names of those who acted or voted, and only the ids of others."""
    known = (entry["name"] for entry in (*record["history"], *record["votes"]) if entry["by"] == slack_id)
    return next(known, slack_id)
