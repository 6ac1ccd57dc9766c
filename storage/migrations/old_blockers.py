"""A step of migration 0003: stores the blockers of standups of format 0001, which found them by rule."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any
from zlib import crc32

import sqlalchemy as sa

Json = dict[str, Any]

_QUEUED = sa.text("SELECT run_id, data FROM events WHERE name = 'discussion.queued'")
_EVENTS = sa.text(
    "SELECT seq, at, name, data, body FROM events e LEFT JOIN texts ON key = text_key "
    "WHERE e.run_id = :run ORDER BY seq"
)
_REWRITE = sa.text("UPDATE events SET data = :data WHERE run_id = :run AND seq = :seq")
_APPEND = sa.text(
    "INSERT INTO events (run_id, seq, at, name, version, data) "
    "VALUES (:run, :seq, :at, 'discussion.update_read', 1, :data)"
)
_COUNT = sa.text("UPDATE runs SET seq = :seq WHERE id = :run")

_MOST, _MOST_READ = 3, 10_000

_PIECE = re.compile(r"(?<=[.!?])(?<!^\d\.)(?<!\n\d\.)\s+|(?<=[。！？])|\n")
_MARK = re.compile(r"[\s•*_-]*+(?:(\d{1,2})[.)]\s)?+")
_HEADING = re.compile(r"[*_]*+(?:blockers?|blocked|impediments?)[*_]*+\s?[:：][*_\s]*+", re.I)
_OTHER_HEADING = re.compile(r"[*_]*+\w[\w ]{0,20}[*_]*+:")
_ASKS_FOR_BLOCKERS = re.compile(r"block|imped|in (?:your|the) way|stuck", re.I)
_BLOCKED = re.compile(
    r"\b(?:(?:blocked|stuck|held up)(?=\s*+(?:$|[^\w\s]|(?:by|on|in|at|with|until|since|because|for|behind|"
    r"waiting|again|now)\b))|blockers? (?:is|are)|(?:a|one|two|some) blockers?|blocking me|waiting (?:on|for)"
    r"|need (?:some )?help|can(?:not|['’]t) (?:start|proceed|continue|finish|merge|deploy|ship))\b",
    re.I,
)
_NOT_BLOCKED = re.compile(
    r"(?:\b(?:no|not|nothing|none|never|without|was|were|zero)|n['’]t)(?: \w+){0,2}? "
    r"(?:block|stuck|waiting|need|held)|\bblockers? (?:is |are )?(?:none|gone|cleared|resolved|fixed)\b"
    r"|\b(?:fixed|cleared|resolved|removed)(?: \w+){0,2}? block",
    re.I,
)
_CLAUSE = re.compile(r"[,;—–]|\s-\s|\bbut\b")
_NOTHING = re.compile(
    r"\W*+(?:(?:no(?:ne|pe|thing)?|n/?a|nil|not really|all (?:good|clear|fine))"
    r"(?: (?:so far|yet|today|for now|right now|at the moment|here|from me|major))?\W*+)?",
    re.I,
)


def store_old_blockers(db: sa.Connection) -> None:
    """Append to each such standup a reading of each person's update."""
    specs = ((run, json.loads(data)["spec"].get("standup")) for run, data in db.execute(_QUEUED))
    for run, standup in [(run, one) for run, one in specs if one and not one.get("tracks_blockers")]:
        rows = db.execute(_EVENTS, {"run": run}).all()
        said: dict[str, Json] = {}
        carried: dict[str, str] = {}
        quotes: list[list[str]] = []
        for row in rows:
            data, name = json.loads(row.data), row.name.removeprefix("discussion.")
            if name in ("message", "amended") and row.body:
                since = said.get(data["key"], {}).get("since", row.at)
                said[data["key"]] = {"update": name == "amended", **data, "text": row.body, "since": since}
            elif name == "blocker_carried":
                carried["{key}:{checksum}:{start}".format(**data["blocker"])] = data["blocker"]["owner"]["id"]
            elif "verdict" in data:
                # The judge's quotations go, since nothing would erase them with their message.
                quotes.append(data["verdict"].pop("blockers", []))
                db.execute(_REWRITE, {"run": run, "seq": row.seq, "data": _dumped(data)})
        updates = [one for one in said.values() if one["update"]]
        readings = _readings(updates, carried, standup["prompts"], next(iter(quotes), []))
        for seq, reading in enumerate(readings, rows[-1].seq + 1):
            db.execute(_APPEND, {"run": run, "seq": seq, "at": rows[-1].at, "data": _dumped(reading)})
            db.execute(_COUNT, {"run": run, "seq": seq})


def _readings(
    updates: list[Json], carried: dict[str, str], prompts: list[str], quoted: list[str]
) -> Iterator[Json]:
    """Each has the version of the update as it stands, so that no model is asked to read it again."""
    quotes = [q for q in map(str.strip, quoted) if q and sum(q in one["text"] for one in updates) == 1]
    for user in dict.fromkeys(one["author"]["id"] for one in updates):
        own = [one for one in updates if one["author"]["id"] == user]
        found = [
            {"key": one["key"], "owner": one["author"], "since": one["since"]}
            | {"start": (at := text.find(words)), "end": at + len(words), "checksum": _checksum(text)}
            for one in own
            for text in [one["text"]]
            for words in _by_rule(text, prompts, quotes)
        ]
        known = [blocker for blocker, owner in carried.items() if owner == user]
        version = _checksum(repr(([one["text"] for one in own], known)))
        yield {"user": user, "version": version, "found": found}


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _dumped(data: Json) -> str:
    return json.dumps(data, ensure_ascii=False)


def _by_rule(text: str, prompts: Sequence[str], quotes: Sequence[str]) -> tuple[str, ...]:
    """Return whole sentences of `text`. `quotes` are those that the judge pointed at."""
    numbers = {str(n) for n, prompt in enumerate(prompts, 1) if _ASKS_FOR_BLOCKERS.search(prompt)}
    found, under_heading = [], False
    for piece in _PIECE.split(text[:_MOST_READ]):
        mark = _MARK.match(piece)
        assert mark
        said, headed = piece[mark.end() :].strip(), False
        if heading := _HEADING.match(said):
            said, headed = said[heading.end() :], True
        elif mark[1] or _OTHER_HEADING.match(said):
            under_heading, headed = False, mark[1] in numbers
        listed = headed or under_heading
        under_heading = (headed and not said) or (under_heading and piece.lstrip().startswith(("•", "-")))
        clauses = _CLAUSE.split(said)
        undenied = [
            clause for clause in clauses if not (_NOT_BLOCKED.search(clause) or _NOTHING.fullmatch(clause))
        ]
        vouched = listed or any(quote in piece or piece in quote for quote in quotes)
        if any(map(_BLOCKED.search, undenied)) or (vouched and undenied == clauses):
            found.append(said)
    return tuple(dict.fromkeys(found))[:_MOST]
