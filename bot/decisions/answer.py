"""An answer from the log, as JSON and in words. Every word of it is a record's own, or fixed."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from bot.calendar.dates import DayWriter, local_day, utc_day
from bot.decisions import phrases
from bot.decisions.records import DecisionJson
from bot.discussion.run_json import Moment
from bot.text.sentences import clip, one_line

NOTHING = "Nothing is on record about that."
UNCHECKED = "No model could check these, so they only share words with your question."


class UpdateJson(TypedDict):
    """A passage of someone's standup update."""

    text: str
    name: str
    standup: str
    at: Moment
    is_blocker: Annotated[bool, Field(description="It is a blocker that is still open.")]
    run: str
    channel: str
    link: str | None


class AnswerJson(TypedDict):
    """What the log says to a question."""

    answer: Annotated[str, Field(description="In plain words, with links. Its dates are in UTC.")]
    decisions: Annotated[list[DecisionJson], Field(description="Those that it cites.")]
    updates: list[UpdateJson]
    checked: Annotated[bool, Field(description="A model picked them. Otherwise they are the best matches.")]


def answer_of(
    decisions: Sequence[DecisionJson],
    updates: Sequence[UpdateJson],
    *,
    checked: bool,
    day: DayWriter = utc_day,
) -> AnswerJson:
    """Put what was found into words."""
    told = [
        "\n".join(filter(None, (one_line(one["topic"]), outcome(one, day), standing(one, day), one["link"])))
        for one in decisions
    ]
    told += ["\n".join(filter(None, (update_line(one, day), one["link"]))) for one in updates]
    text = "\n\n".join([*([] if checked else [UNCHECKED]), *told]) if told else NOTHING
    return {"answer": text, "decisions": [*decisions], "updates": [*updates], "checked": checked}


def in_local_time(found: Mapping[str, Any]) -> AnswerJson:
    """Word an answer again, with the dates of this machine's time zone."""
    return answer_of(found["decisions"], found["updates"], checked=found["checked"], day=local_day)


def outcome(record: DecisionJson, day: DayWriter, shown: Callable[[str], str] = str) -> str:
    """Say who decided what, when and why. `shown` escapes people's words."""
    who = f"{shown(record['by_name'])} decided" if record["by_name"] else "It was recommended"
    cited = phrases.rests_on(record["rests_on"], record.get("facts", []))
    why = one_line(record["why"]) or " ".join(f"“{fact['text']}” — {phrases.source(fact)}" for fact in cited)
    decision = record["decision"].rstrip(".")
    why = why if why.rstrip(".") != decision else record["summary"]
    return f"{who} on {day(record['decided_at'])}: " + shown(
        f"{decision}." + (why and f" Why: {clip(why, 400)}")
    )


def standing(record: DecisionJson, day: DayWriter, shown: Callable[[str], str] = str) -> str:
    """Say whether it still stands."""
    if record["standing"] == "superseded":
        return "It no longer stands: it was superseded."
    stands = "It still stands." if record["standing"] == "decided" else "Nobody has accepted it yet."
    return f"{stands} {phrases.review(record, day, shown)}".strip()


def update_line(update: UpdateJson, day: DayWriter = utc_day, shown: Callable[[str], str] = str) -> str:
    """Quote an update, with who wrote it and when."""
    verb = "has been blocked since" if update["is_blocker"] else "wrote on"
    said = f"(standup {update['standup']}): “{update['text']}”"
    return f"{shown(update['name'])} {verb} {day(update['at'])} {shown(said)}"
