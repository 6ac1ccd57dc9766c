"""Adds what priorities, collections and carried blockers look up, and has retention go over old runs."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", sa.Column("awaited_at", sa.Float(), nullable=True))
    op.create_index("ix_runs_awaited_at", "runs", ["awaited_at"])
    op.create_index("ix_posts_recipient", "posts", ["recipient"])
    op.create_index("ix_slots_run_id", "slots", ["run_id"])
    # A collection asks again whoever is still awaited.
    op.execute("UPDATE posts SET lane = NULL WHERE what IN ('invitation', 'reminder', 'nudge')")
    # Format 0001 left briefings and loops' payloads in the runs that it had erased.
    op.execute("UPDATE runs SET erased = false WHERE erased")
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE TRIGGER topic_erased AFTER UPDATE OF topic ON runs BEGIN "
            "INSERT INTO search_topics (search_topics, rowid, topic) "
            "VALUES ('delete', old.number, old.topic); "
            "INSERT INTO search_topics (rowid, topic) VALUES (new.number, new.topic); END"
        )
