"""Adds what priorities, collections, blockers and the search of facts need."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _index_facts()
    op.add_column("runs", sa.Column("awaited_at", sa.Float(), nullable=True))
    op.create_index("ix_runs_awaited_at", "runs", ["awaited_at"])
    op.create_index("ix_posts_recipient", "posts", ["recipient"])
    op.create_index("ix_slots_run_id", "slots", ["run_id"])
    # A collection asks again whoever is still awaited.
    op.execute("UPDATE posts SET lane = NULL WHERE what IN ('invitation', 'reminder', 'nudge')")
    # Slack is ending the status line under a thread.
    op.execute("DELETE FROM posts WHERE what = 'status'")
    # Format 0001 left briefings and loops' payloads in the runs that it had erased.
    op.execute("UPDATE runs SET erased = false WHERE erased")
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE TRIGGER topic_erased AFTER UPDATE OF topic ON runs BEGIN "
            "INSERT INTO search_topics (search_topics, rowid, topic) "
            "VALUES ('delete', old.number, old.topic); "
            "INSERT INTO search_topics (rowid, topic) VALUES (new.number, new.topic); END"
        )


def _index_facts() -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    op.add_column("decisions", sa.Column("facts", sa.String() if is_sqlite else sa.String(collation="C")))
    if not is_sqlite:
        words = "to_tsvector('search_words', search_plain(coalesce(facts, '')))"
        op.execute(f"ALTER TABLE decisions ADD search_facts tsvector GENERATED ALWAYS AS ({words}) STORED")
        op.execute("CREATE INDEX search_facts ON decisions USING gin (search_facts)")
        return
    op.execute(
        "CREATE VIRTUAL TABLE search_facts USING fts5"
        "(facts, content='', tokenize='porter unicode61 remove_diacritics 2')"
    )
    add = "INSERT INTO search_facts (rowid, facts) SELECT new.number, new.facts WHERE new.facts IS NOT NULL;"
    remove = (
        "INSERT INTO search_facts (search_facts, rowid, facts) "
        "SELECT 'delete', old.number, old.facts WHERE old.facts IS NOT NULL;"
    )
    op.execute(f"CREATE TRIGGER facts_added AFTER INSERT ON decisions BEGIN {add} END")
    op.execute(f"CREATE TRIGGER facts_removed AFTER DELETE ON decisions BEGIN {remove} END")
    op.execute(
        "CREATE TRIGGER facts_changed AFTER UPDATE ON decisions WHEN old.facts IS NOT new.facts "
        f"BEGIN {remove} {add} END"
    )
