"""Adds the inbox, and stores what format 0002 made of each message whenever it was loaded.

Adds the inbox, and the list of what runs cite.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

from storage.migrations.old_blockers import store_old_blockers

revision = "0003"
down_revision = "0002"

# The rules by which formats 0001 and 0002 kept a message off the fact sheet.
_EMOJI = re.compile(r":[a-z0-9_+'-]{1,60}:")
_WORD = re.compile(r"[^\W_]+")
_COURTESY = re.compile(
    r"thanks?|thx|ty|cheers|ok|okay|cool|nice|great|good|perfect|awesome|lol|haha|lgtm|sgtm|noted|agreed?|"
    r"sounds|sense|got|helpful|exactly|indeed|right|fair|said|same|appreciated?|"
    r"understood|helps|helped|useful|"
    r"danke|merci|gracias|grazie|obrigad[oa]|谢谢|ありがとう|спасибо"
)
_FILLER = re.compile(
    r"i|we|you|me|it|all|team|everyone|folks|moot|this|that|is|was|are|s|re|makes|very|so|much|many|a|lot|too|"
    r"the|with|to|for|here|totally|fully|completely|enough|well|point|work|job|call|verdict|answer|"
    r"yep|yeah|yup|your|help|explaining|explanation|clarifying|summary|again|both"
)
_BARE_COMMAND = re.compile(
    r"@Moot[\s:,]*+/?debate(?: this)?+(?:\s++(?:--|—)[^\n]*+)?+[\s.!]*+", re.IGNORECASE
)
_STATES_MORE = re.compile(r"[\d,;:(—–，、]")
_SENTENCE_END = re.compile(r"[.!?…]\s|[。！？].")


def upgrade() -> None:
    _mark_messages()
    _mark_unread()
    store_old_blockers(op.get_bind())
    _complete_summaries()
    text = sa.String() if op.get_bind().dialect.name == "sqlite" else sa.String(collation="C")
    op.create_table(
        "inbox",
        sa.Column("id", text, primary_key=True),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("data", text, nullable=False),
    )
    _add_citations(text)
    _index_filters()
    # Retention left a gate's objections in its loop and the loop's runs, and so goes over those again.
    loops = "SELECT id FROM runs WHERE kind = 'loop'"
    op.execute(f"UPDATE runs SET erased = false WHERE erased AND (id IN ({loops}) OR parent IN ({loops}))")
    # Format 0002 erased words from a turn, and left them in its post.
    op.execute(
        "UPDATE posts SET lane = 'edit', revision = revision + 1 WHERE what = 'turn' AND ts IS NOT NULL "
        "AND (SELECT body FROM texts WHERE key = posts.run_id || ':' || posts.ref) LIKE '%[removed]%'"
    )


def _index_filters() -> None:
    op.drop_index("decisions_in_brief")
    op.drop_index("ix_decisions_at")
    op.create_index(
        "decisions_in_brief", "decisions", ["number", "channel", "standing", "at", "by_name", "owners"]
    )
    op.create_index(
        "decisions_by_time", "decisions", ["at", "number", "channel", "standing", "by_name", "owners"]
    )
    op.create_index("decisions_by_decider", "decisions", ["by_name"])
    if op.get_bind().dialect.name == "postgresql":
        # Each word that is looked up reads all of an index's pending entries, which may be 4 MB by default.
        for index in ("search_heading", "search_text", "search_facts"):
            op.execute(f"ALTER INDEX {index} SET (gin_pending_list_limit = 128)")


def _add_citations(text: sa.String) -> None:
    table = op.create_table(
        "citations",
        sa.Column("target", text, primary_key=True),
        sa.Column("kind", text, primary_key=True),
        sa.Column("run_id", text, primary_key=True),
        sa.Column("channel", text),
    )
    op.create_index("ix_citations_run_id", "citations", ["run_id"])
    op.create_index("ix_citations_channel", "citations", ["channel"])
    found = {*_cited_sources(op.get_bind()), *_recalled_decisions(op.get_bind())}
    op.bulk_insert(table, [dict(zip(table.c.keys(), row, strict=True)) for row in found])


def _cited_sources(db: sa.Connection) -> Iterator[tuple[str, str, str, str | None]]:
    # A message that was linked from a private channel was allowed then, and stays until it is deleted.
    public = set(db.scalars(sa.text("SELECT name FROM preferences WHERE kind = 'public'")))
    added = "SELECT e.run_id, body FROM events e JOIN texts ON key = text_key WHERE name = :name"
    for run_id, body in db.execute(sa.text(added), {"name": "discussion.source_added"}).all():
        ref = json.loads(body)
        url = ref.get("url") or ""
        if ref.get("file_id"):
            yield ref["file_id"], "file", run_id, None
        elif link := re.search(r"/(?:docs|files)/[A-Z0-9]+/(F[A-Z0-9]+)", url):
            yield link[1], "linked_file", run_id, None
        elif link := re.search(r"/archives/([A-Z0-9]+)/p(\d{10})(\d{6})", url):
            yield f"{link[1]}/{link[2]}.{link[3]}", "message", run_id, link[1] if link[1] in public else None


def _recalled_decisions(db: sa.Connection) -> Iterator[tuple[str, str, str, str | None]]:
    decided = db.execute(sa.text("SELECT run_id, channel FROM decisions WHERE channel != '*'"))
    channels = {row.run_id: row.channel for row in decided}
    located = sa.text("SELECT run_id, data FROM events WHERE name = 'discussion.located'")
    for run_id, data in db.execute(located).all():
        for known in json.loads(data).get("precedents", ()):
            yield known["run"], "decision", run_id, channels.get(known["run"])


def _mark_messages() -> None:
    """Give a meaning to each message that was no fact, so that it stays none."""
    query = (
        "SELECT e.run_id, e.seq, e.data, t.body, r.topic FROM events e JOIN texts t ON t.key = e.text_key "
        "JOIN runs r ON r.id = e.run_id WHERE e.name = 'discussion.message'"
    )
    for row in op.get_bind().execute(sa.text(query)).all():
        data = json.loads(row.data)
        is_talk = not (data.get("update") or data.get("private") or data.get("is_quoted"))
        if _BARE_COMMAND.fullmatch(row.body):
            _change(row, meaning="command")
        elif row.body == row.topic and _only_asks(row.body.strip()):
            _change(row, meaning="question")
        elif is_talk and _is_thanks(row.body):
            _change(row, meaning="thanks")


def _mark_unread() -> None:
    """Have a model read what one had yet to: talk after a verdict, and opinions that are still sealed."""
    is_unsorted = (
        "NOT r.listed AND NOT EXISTS (SELECT 1 FROM events l WHERE l.run_id = e.run_id AND l.seq > e.seq "
        "AND l.name IN ('discussion.triaged', 'discussion.turn_started'))"
    )
    for row in _live("message", is_unsorted):
        if (data := json.loads(row.data)).get("wants_answer") and "meaning" not in data:
            _change(row, meaning="unread")
    is_opinion = (
        "EXISTS (SELECT 1 FROM events o WHERE o.run_id = e.run_id "
        "AND o.name = 'discussion.collection_opened' AND o.data LIKE '%\"opinion\"%')"
    )
    is_sealed = (
        "NOT EXISTS (SELECT 1 FROM events c WHERE c.run_id = e.run_id AND c.name = 'discussion.collected')"
    )
    for row in _live("answer_written", f"{is_opinion} AND {is_sealed}"):
        if not json.loads(row.data).get("prompt"):
            _change(row, sent="meant")


def _complete_summaries() -> None:
    """Add what earlier versions did not say of a verdict. Until then, each vote was for one option."""
    db, changed = op.get_bind(), []
    query = sa.text("SELECT id, summary FROM runs WHERE kind = 'discussion'")
    for run_id, stored in db.execute(query.execution_options(yield_per=500)):
        run = json.loads(stored)
        counts = Counter(vote["option"] for vote in run["votes"])
        levels = sorted({*counts.values()}, reverse=True)
        places = [sorted(option for option in counts if counts[option] == level) for level in levels]
        added = {"supersedes": [], "review": None, "superseded_by": None, "vote_result": places}
        for name in ("verdict", "advice"):
            if run.get(name) and added.keys() - run[name].keys():
                run[name] = added | run[name]
                changed.append({"id": run_id, "summary": json.dumps(run, ensure_ascii=False)})
    if changed:
        db.execute(sa.text("UPDATE runs SET summary = :summary WHERE id = :id"), changed)


def _live(name: str, condition: str) -> list[sa.Row[Any]]:
    query = (
        "SELECT e.run_id, e.seq, e.data FROM events e JOIN runs r ON r.id = e.run_id "
        f"WHERE r.ended_at IS NULL AND e.name = 'discussion.{name}' AND {condition}"
    )
    return [*op.get_bind().execute(sa.text(query))]


def _change(row: sa.Row[Any], **fields: str) -> None:
    data = json.dumps(json.loads(row.data) | fields, ensure_ascii=False)
    change = sa.text("UPDATE events SET data = :data WHERE run_id = :run AND seq = :seq")
    op.get_bind().execute(change, {"data": data, "run": row.run_id, "seq": row.seq})


def _only_asks(text: str) -> bool:
    is_one = "\n" not in text and not _SENTENCE_END.search(text)
    return text.endswith(("?", "？", "؟")) and is_one and not _STATES_MORE.search(text)


def _is_thanks(text: str) -> bool:
    if len(text) > 200 or len(text.split()) > 3 or re.search("[?？؟]", text):
        return False
    words = set(_WORD.findall(_EMOJI.sub(" ", text.lower()).replace("+1", " ")))
    has_thanks = not words or any(map(_COURTESY.fullmatch, words))
    return has_thanks and all(_COURTESY.fullmatch(word) or _FILLER.fullmatch(word) for word in words)
