"""A scripted panel, judge and triage for ModelServer."""

import asyncio
import re
from itertools import count

_PERSONA = re.compile(r"^You are (.{1,40}?)\. ", re.MULTILINE)
_THANKS = re.compile(
    r"(\W|@Moot|Skeptic|thanks?|you|ok|great|agreed|makes sense|sounds good( to me)?|1|:\w+:)+", re.IGNORECASE
)
_ASKS = re.compile(r"\?|^(why|what|who)\b", re.IGNORECASE)
_BLOCKED = re.compile("blocked|stuck|is down|fehlt", re.IGNORECASE)


def _kind(request):
    """Told from the text when the server was sent no schema."""
    if request.system.startswith("You work out the answer"):
        return "reading"
    if request.schema_name:
        return request.schema_name
    if "You are in a conversation" in request.system:
        return "chat" if _name(request) else "summary"
    return "verdict" if '\n"recommendation":' in request.user else "turn" if _name(request) else "triage"


def _name(request):
    names = _PERSONA.findall(re.sub(r"<(\w+)[^>]*>.*?</\1>", "", request.user, flags=re.DOTALL))
    return names[-1] if names else None


def speaker(request):
    """The persona's name in lower case, or "judge", or the kind of call, such as "reading" or "triage"."""
    kind = _kind(request)
    return _name(request).lower() if kind in ("turn", "chat") else "judge" if kind == "verdict" else kind


def _allowed(request, field, wanted):
    values = (request.schema or {}).get("properties", {}).get(field, {}).get("enum")
    return wanted if not values or wanted in values else values[0]


def offered(request, field):
    """The ids that the schema lets a list hold: facts for `rests_on`, passages for `share`."""
    return (request.schema or {}).get("properties", {}).get(field, {}).get("items", {}).get("enum", [])


def sentences(request):
    """The ids and texts of an update's sentences."""
    return re.findall(r'<reply id="(S\d+)"[^>]*>(.*?)</reply>', request.user)


def _fate(request):
    for name, text in sentences(request):
        if found := re.search("still|solved", text, re.IGNORECASE):
            return {"state": "cleared" if found[0].lower() == "solved" else "still", "sentence": name}
    return {"state": "unknown", "sentence": "none"}


def entries(request):
    """The entries of the record that a question's prompt shows, by id."""
    return dict(re.findall(r'<precedent id="(R\d+)"[^>]*>(.*?)</precedent>', request.user, re.DOTALL))


def _looked_up(request):
    """It cites the first entry in that entry's own words, and with none, looks once more."""
    for name, text in entries(request).items():
        return {"outcome": "answer", "claims": [{"text": text, "entries": [name]}], "extent": "single"}
    return {"outcome": _allowed(request, "outcome", "nothing"), "lookups": [{"words": "otherwise"}]}


def _intent(text):
    if re.match(r"(hi|hello|hey|help)\b", text, re.IGNORECASE):
        return "help"
    is_question = _ASKS.search(text) or text.startswith("ask ")
    return "thanks" if _THANKS.fullmatch(text) else "question" if is_question else "remark"


def requested(request):
    """The message to Moot that is to be read, without a mention at its start."""
    return re.findall("<reply[^>]*>(.*?)</reply>", request.user, re.DOTALL)[-1].removeprefix("@Moot ")


def _sorted(request, substantial):
    """Without `substantial`, every reply is chatter."""

    def kind(text):
        if re.search("disagree|:-1:", text):
            return "objection"
        if _THANKS.fullmatch(text):
            return "thanks"
        if substantial and text.endswith("?") and not re.search(r"[.\d]|, so", text):
            return "question"
        return "update" if '"update":' in request.user else "fact" if substantial else "chatter"

    return {name: kind(text) for name, text in replies(request).items()}


def replies(request):
    """The texts of the replies that are to be read, by id."""
    return dict(re.findall(r'<reply id="(M\d+)"[^>]*>(.*?)</reply>', request.user, re.DOTALL))


def written(request):
    """The direct message that is to be read."""
    return re.search("<reply>(.*)</reply>", request.user, re.DOTALL)[1]


def _stance(request):
    text = written(request)
    kinds = {
        "other": _THANKS.fullmatch(text) or text in ("hi", "will do"),
        "question": re.fullmatch(r"[^,.]*\?", text),
    }
    kinds |= {
        "pass": re.fullmatch(r"(?i)(pass|skip)\W*", text),
        "away": re.search("(?i)on vacation|out sick|^ooo", text),
    }
    named = re.search(r"I choose (\w+)|^(\w+),? because", text)
    choices = {"choices": [named[1] or named[2]] if named else []} if '"choices"' in request.user else {}
    return {"kind": next((kind for kind, fits in kinds.items() if fits), "answer"), **choices}


def scripted(ballots=None, decision="yes", substantial=True, delay=0):
    """`ballots` maps persona ids to ballots. Calls are numbered as they arrive, from 1."""
    numbers = count(1)

    async def script(request):
        number, kind = next(numbers), _kind(request)
        await asyncio.sleep(delay)
        if kind == "triage":
            return _sorted(request, substantial)
        if kind == "verdict":
            facts = offered(request, "rests_on")
            cited = {"rests_on": facts[:3]} if facts else {}
            return verdict(_allowed(request, "decision", decision), **cited)
        if kind == "sift":
            return {"under_review": False, "passages": re.findall(r"\[(\d+)\] ", request.user)}
        if kind == "gate":
            return {"evidence": "The rationale holds.", "blocking_issues": [], "verdict": "pass"}
        if kind == "pick":
            return {"speakers": request.schema["properties"]["speakers"]["items"]["enum"], "done": False}
        if kind == "blockers":
            return {name: "blocked" if _BLOCKED.search(text) else "done" for name, text in sentences(request)}
        if kind == "recap":
            said = re.findall(r'<reply id="(U\d+)"[^>]*>(.*?)</reply>', request.user, re.DOTALL)
            return {"points": [{"updates": [name], "text": text} for name, text in said[:4]]}
        if kind == "waits_on":
            return {
                name: "".join(re.findall(r"until (@?\w+)", text)[:1]) for name, text in sentences(request)
            }
        if kind == "earlier_blocker":
            return _fate(request)
        if kind == "ask":
            return _looked_up(request)
        if kind == "intent":
            return {"kind": _intent(requested(request))}
        if kind == "intent_debate":
            return {"topic": "" if re.match(r"debate (that|this|it)\b", text := requested(request)) else text}
        if kind.startswith("intent_") or kind == "thread_summary":
            return {"points": []}
        if kind == "watch":
            return {"doubts": []}
        if kind == "total":
            return {"figure": _allowed(request, "figure", "")}
        if kind == "draft":
            return {"outcome": "open"}
        if kind == "stance":
            return _stance(request)
        if kind == "agreement":
            given = offered(request, "given_in")[:2]
            return {
                "agreed": "Both want it out soon.",
                "given_in": given,
                "split": "They split over the risk.",
            }
        if kind == "reading":
            return 'The facts point one way.\n{"answer": null}'
        if kind == "conclusion":
            return {"answer": "unsettled"}
        if kind == "summary":
            return "They agreed."
        name = _name(request)
        if kind == "chat" and '\n"text":' not in request.user:
            return f"{name} speaks, call {number}."
        turn = {
            "text": f"{name} speaks, call {number}.",
            "ballot": _allowed(request, "ballot", (ballots or {}).get(name.lower(), "yes")),
        }
        if '\n"question":' in request.user:
            turn["question"] = f"What can you tell {name}?"
        return turn

    return script


def amended(change, script=None):
    """`change(name, request)` gives fields to add to the scripted answer, another whole reply, or None."""
    script = script or scripted()

    async def amending(request):
        answer, changed = await script(request), change(speaker(request), request)
        if isinstance(changed, dict):
            # Plain text, such as the judge's first reading, has no fields to add to.
            return answer | changed if isinstance(answer, dict) else answer
        return answer if changed is None else changed

    return amending


def verdict(decision="yes", **fields):
    """A valid answer from the judge."""
    return {
        "summary": "The panel weighed cost against risk.",
        "reasoning": "The strongest argument went unanswered.",
        "decision": decision,
        "recommendation": f"Go with {decision}.",
        "would_change": "A failed trial.",
        "conditions": ["The trial must pass."] if decision in ("conditional", "no_consensus") else [],
        "caveats": ["The estimate is rough."],
        "dissent": [],
        "actions": ["Write the plan."],
        **fields,
    }
