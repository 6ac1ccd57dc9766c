"""Adds the inbox, and the list of what runs cite."""

import json
import re
from collections.abc import Iterator

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    text = sa.String() if op.get_bind().dialect.name == "sqlite" else sa.String(collation="C")
    op.create_table(
        "inbox",
        sa.Column("id", text, primary_key=True),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("data", text, nullable=False),
    )
    _add_citations(text)
    # Format 0002 erased words from a turn, and left them in its post.
    op.execute(
        "UPDATE posts SET lane = 'edit', revision = revision + 1 WHERE what = 'turn' AND ts IS NOT NULL "
        "AND (SELECT body FROM texts WHERE key = posts.run_id || ':' || posts.ref) LIKE '%[removed]%'"
    )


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
    added = "SELECT e.run_id, body FROM events e JOIN texts ON key = text_key WHERE name = :name"
    for run_id, body in db.execute(sa.text(added), {"name": "discussion.source_added"}).all():
        ref = json.loads(body)
        url = ref.get("url") or ""
        if ref.get("file_id"):
            yield ref["file_id"], "file", run_id, None
        elif link := re.search(r"/(?:docs|files)/[A-Z0-9]+/(F[A-Z0-9]+)", url):
            yield link[1], "linked_file", run_id, None
        elif link := re.search(r"/archives/([A-Z0-9]+)/p(\d{10})(\d{6})", url):
            yield f"{link[1]}/{link[2]}.{link[3]}", "message", run_id, link[1]


def _recalled_decisions(db: sa.Connection) -> Iterator[tuple[str, str, str, str | None]]:
    decided = db.execute(sa.text("SELECT run_id, channel FROM decisions WHERE channel != '*'"))
    channels = {row.run_id: row.channel for row in decided}
    located = sa.text("SELECT run_id, data FROM events WHERE name = 'discussion.located'")
    for run_id, data in db.execute(located).all():
        for known in json.loads(data).get("precedents", ()):
            yield known["run"], "decision", run_id, channels.get(known["run"])
