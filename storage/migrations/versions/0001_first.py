"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _tables()
    _schedules()
    if op.get_bind().dialect.name == "sqlite":
        _search_indexes()


def _search_indexes() -> None:
    """Headings have an index of their own, since FTS5 filters by column only after reading every match."""
    heading = "coalesce({row}.split_heading, {row}.topic || ' ' || {row}.decision)"
    rest = "coalesce({row}.split_rest, {row}.why || ' ' || {row}.body)"
    add = remove = ""
    for table, columns, values in (
        ("search_headings", "heading", heading),
        ("search_texts", "heading, rest", f"{heading}, {rest}"),
    ):
        op.execute(
            f"CREATE VIRTUAL TABLE {table} USING fts5"
            f"({columns}, content='', tokenize='porter unicode61 remove_diacritics 2')"
        )
        new, old = values.format(row="new"), values.format(row="old")
        add += f"INSERT INTO {table} (rowid, {columns}) VALUES (new.number, {new}); "
        remove += f"INSERT INTO {table} ({table}, rowid, {columns}) VALUES ('delete', old.number, {old}); "
    reworded = " OR ".join(
        f"{part.format(row='old')} != {part.format(row='new')}" for part in (heading, rest)
    )
    op.execute(f"CREATE TRIGGER decision_added AFTER INSERT ON decisions BEGIN {add}END")
    op.execute(f"CREATE TRIGGER decision_removed AFTER DELETE ON decisions BEGIN {remove}END")
    op.execute(
        f"CREATE TRIGGER decision_reworded AFTER UPDATE ON decisions WHEN {reworded} BEGIN {remove}{add}END"
    )


def _schedules() -> None:
    op.create_table(
        "schedules",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("channel", sa.String()),
        sa.Column("owner", sa.String()),
        sa.Column("schedule", sa.String(), nullable=False),
        sa.Column("data", sa.String(), nullable=False),
        sa.Column("paused", sa.String()),
        sa.Column("next_at", sa.Float()),
    )
    op.create_index("schedules_by_time", "schedules", ["kind", "next_at"])
    op.create_index("schedules_by_name", "schedules", ["kind", "name"])
    op.create_table(
        "slots",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("schedule", sa.Integer(), nullable=False),
        sa.Column("slot", sa.Float()),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("detail", sa.String()),
        sa.Column("run_id", sa.String()),
    )
    op.create_index("slots_once", "slots", ["schedule", "slot"], unique=True)
    op.create_index("ix_slots_outcome", "slots", ["outcome"])
    op.create_table(
        "absences",
        sa.Column("user", sa.String(), primary_key=True),
        sa.Column("since", sa.Float(), primary_key=True),
        sa.Column("until", sa.Float(), nullable=False),
    )


def _tables() -> None:
    op.create_table(
        "days",
        sa.Column("day", sa.String(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("priced_usd", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("day"),
    )
    op.create_table(
        "decisions",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("thread", sa.String(), nullable=False),
        sa.Column("channel", sa.String(), nullable=True),
        sa.Column("topic", sa.String(), nullable=False),
        sa.Column("decision", sa.String(), nullable=False),
        sa.Column("why", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.Column("standing", sa.String(), nullable=False),
        sa.Column("by_name", sa.String(), nullable=True),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("link", sa.String(), nullable=True),
        sa.Column("owners", sa.String(), nullable=True),
        sa.Column("split_heading", sa.String(), nullable=True),
        sa.Column("split_rest", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("run_id"),
    )
    op.create_index("decisions_by_owner", "decisions", ["owners"])
    op.create_index("decisions_in_brief", "decisions", ["number", "channel", "standing"])
    op.create_index("ix_decisions_at", "decisions", ["at"])
    op.create_index("ix_decisions_channel", "decisions", ["channel"])
    op.create_table(
        "events",
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("data", sa.String(), nullable=False),
        sa.Column("text_key", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("run_id", "seq"),
    )
    op.create_table(
        "loops",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("definition", sa.String(), nullable=False),
        sa.Column("published_at", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("name", "version"),
    )
    op.create_table(
        "messages",
        sa.Column("team", sa.String(), nullable=False),
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("ts", sa.String(), nullable=False),
        sa.Column("thread_ts", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("team", "channel", "ts"),
    )
    op.create_index("messages_by_thread", "messages", ["channel", "thread_ts"])
    op.create_table(
        "posts",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("thread", sa.String(), nullable=False),
        sa.Column("what", sa.String(), nullable=False),
        sa.Column("ref", sa.String(), nullable=False),
        sa.Column("channel", sa.String(), nullable=True),
        sa.Column("recipient", sa.String(), nullable=True),
        sa.Column("note", sa.String(), nullable=True),
        sa.Column("lane", sa.String(), nullable=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("not_before", sa.Float(), nullable=False),
        sa.Column("attempted_at", sa.Float(), nullable=True),
        sa.Column("ts", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("ix_posts_lane", "posts", ["lane"])
    op.create_index("ix_posts_thread", "posts", ["thread"])
    op.create_table(
        "preferences",
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("data", sa.String(), nullable=False),
        sa.Column("set_by", sa.String(), nullable=False),
        sa.Column("set_at", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "name"),
    )
    op.create_table(
        "runs",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("request_key", sa.String(), nullable=True),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("listed", sa.Boolean(), nullable=False),
        sa.Column("topic", sa.String(), nullable=False),
        sa.Column("decision", sa.String(), nullable=True),
        sa.Column("standing", sa.String(), nullable=True),
        sa.Column("starter", sa.String(), nullable=True),
        sa.Column("decider", sa.String(), nullable=True),
        sa.Column("judge", sa.String(), nullable=True),
        sa.Column("team", sa.String(), nullable=True),
        sa.Column("channel", sa.String(), nullable=True),
        sa.Column("thread_ts", sa.String(), nullable=True),
        sa.Column("thread", sa.String(), nullable=False),
        sa.Column("parent", sa.String(), nullable=True),
        sa.Column("created_at", sa.Float(), nullable=False),
        sa.Column("ended_at", sa.Float(), nullable=True),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("usage", sa.String(), nullable=False),
        sa.Column("served", sa.Boolean(), nullable=False),
        sa.Column("owner", sa.String(), nullable=True),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("behind", sa.Integer(), nullable=False),
        sa.Column("wake_at", sa.Float(), nullable=True),
        sa.Column("reply_url", sa.String(), nullable=True),
        sa.Column("erased", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
        sa.UniqueConstraint("request_key"),
    )
    op.create_index("ix_runs_behind", "runs", ["behind"])
    op.create_index("ix_runs_starter", "runs", ["starter"])
    op.create_index("ix_runs_thread", "runs", ["thread"])
    op.create_index("ix_runs_wake_at", "runs", ["wake_at"])
    op.create_index("runs_by_age", "runs", ["erased", "ended_at"])
    op.create_index("runs_by_slack_thread", "runs", ["channel", "thread_ts"])
    op.create_index("runs_by_status", "runs", ["status", "number"])
    op.create_index("runs_by_parent", "runs", ["parent"])
    filtered = ["status", "decision", "channel", "created_at", "judge", "topic"]
    op.create_index("runs_for_lists", "runs", ["kind", "listed", "number", *filtered])
    op.create_index("runs_by_decision", "runs", ["decision"])
    op.create_index("runs_by_judge", "runs", ["judge"])
    op.create_index("runs_by_start", "runs", ["created_at"])
    # A run's topic never changes, and no run is deleted.
    op.execute("CREATE VIRTUAL TABLE search_topics USING fts5(topic, content='', tokenize='trigram')")
    op.execute(
        "CREATE TRIGGER run_added AFTER INSERT ON runs "
        "BEGIN INSERT INTO search_topics (rowid, topic) VALUES (new.number, new.topic); END"
    )
    op.create_table(
        "spend",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("speaker", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("seconds", sa.Float(), nullable=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.Column("input_tokens", sa.Integer(), nullable=False),
        sa.Column("output_tokens", sa.Integer(), nullable=False),
        sa.Column("priced_usd", sa.Float(), nullable=False),
        sa.Column("unpriced", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("ix_spend_at", "spend", ["at"])
    op.create_index("ix_spend_run_id", "spend", ["run_id"])
    op.create_table(
        "texts",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("ix_texts_run_id", "texts", ["run_id"])
