"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

# Text sorts by code point and numbers have 64 bits in PostgreSQL too.
TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")
WHOLE = sa.Integer().with_variant(sa.BigInteger(), "postgresql")


def upgrade() -> None:
    _tables()
    _schedules()
    if op.get_bind().dialect.name == "sqlite":
        _sqlite_indexes()
    else:
        _postgresql_indexes()


def _postgresql_indexes() -> None:
    """Words are cut, folded and stemmed as SQLite's are, and none is a stop word."""
    # A topic may be too long for a row of an index.
    op.create_index("runs_for_lists", "runs", ["kind", "listed", "number"])
    for statement in (
        # Each process's last commit, so that it can find out about one that got no answer.
        "CREATE TABLE moot_commits (process text PRIMARY KEY, number bigint, at timestamptz)",
        "CREATE TEXT SEARCH DICTIONARY search_stems (TEMPLATE = snowball, LANGUAGE = english)",
        "CREATE TEXT SEARCH CONFIGURATION search_words (COPY = simple)",
        "ALTER TEXT SEARCH CONFIGURATION search_words ALTER MAPPING FOR asciiword, word WITH search_stems",
        # Bodies in this form are bound when they are made, so they work under any search path.
        "CREATE FUNCTION search_plain(words text) RETURNS text IMMUTABLE RETURN normalize(regexp_replace("
        r"regexp_replace(normalize(left(words, 100000), NFD), '[\u0300-\u036f]', '', 'g'), "
        r"'[\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e]', ' ', 'g'), NFC)",
        "CREATE FUNCTION search_query(words text, is_prefix boolean) RETURNS tsquery IMMUTABLE RETURN CAST("
        "regexp_replace(CAST(phraseto_tsquery('search_words', search_plain(words)) AS text), "
        "'''$', CASE WHEN is_prefix THEN ''':*' ELSE '''' END) AS tsquery)",
    ):
        op.execute(statement)
    heading = "to_tsvector('search_words', search_plain(coalesce(split_heading, topic || ' ' || decision)))"
    rest = "to_tsvector('search_words', search_plain(coalesce(split_rest, why || ' ' || body)))"
    for column, words in {
        "search_heading": heading,
        "search_text": f"setweight({heading}, 'B') || {rest}",
    }.items():
        op.execute(f"ALTER TABLE decisions ADD {column} tsvector GENERATED ALWAYS AS ({words}) STORED")
        op.execute(f"CREATE INDEX {column} ON decisions USING gin ({column})")


def _sqlite_indexes() -> None:
    """Headings have an index of their own, since FTS5 filters by column only after reading every match."""
    filtered = ["status", "decision", "channel", "created_at", "judge", "topic"]
    op.create_index("runs_for_lists", "runs", ["kind", "listed", "number", *filtered])
    # A run's topic never changes, and no run is deleted.
    op.execute("CREATE VIRTUAL TABLE search_topics USING fts5(topic, content='', tokenize='trigram')")
    op.execute(
        "CREATE TRIGGER run_added AFTER INSERT ON runs "
        "BEGIN INSERT INTO search_topics (rowid, topic) VALUES (new.number, new.topic); END"
    )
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
        sa.Column("number", WHOLE, primary_key=True),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("channel", TEXT),
        sa.Column("owner", TEXT),
        sa.Column("schedule", TEXT, nullable=False),
        sa.Column("data", TEXT, nullable=False),
        sa.Column("paused", TEXT),
        sa.Column("next_at", sa.Float()),
    )
    op.create_index("schedules_by_time", "schedules", ["kind", "next_at"])
    op.create_index("schedules_by_name", "schedules", ["kind", "name"])
    op.create_table(
        "slots",
        sa.Column("number", WHOLE, primary_key=True),
        sa.Column("schedule", WHOLE, nullable=False),
        sa.Column("slot", sa.Float()),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("outcome", TEXT, nullable=False),
        sa.Column("detail", TEXT),
        sa.Column("run_id", TEXT),
    )
    op.create_index("slots_once", "slots", ["schedule", "slot"], unique=True)
    op.create_index("ix_slots_outcome", "slots", ["outcome"])
    op.create_table(
        "absences",
        sa.Column("user", TEXT, primary_key=True),
        sa.Column("since", sa.Float(), primary_key=True),
        sa.Column("until", sa.Float(), nullable=False),
    )


def _tables() -> None:
    op.create_table(
        "days",
        sa.Column("day", TEXT, nullable=False),
        sa.Column("tokens", WHOLE, nullable=False),
        sa.Column("priced_usd", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("day"),
    )
    op.create_table(
        "decisions",
        sa.Column("number", WHOLE, nullable=False),
        sa.Column("run_id", TEXT, nullable=False),
        sa.Column("thread", TEXT, nullable=False),
        sa.Column("channel", TEXT, nullable=True),
        sa.Column("topic", TEXT, nullable=False),
        sa.Column("decision", TEXT, nullable=False),
        sa.Column("why", TEXT, nullable=False),
        sa.Column("body", TEXT, nullable=False),
        sa.Column("standing", TEXT, nullable=False),
        sa.Column("by_name", TEXT, nullable=True),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("link", TEXT, nullable=True),
        sa.Column("owners", TEXT, nullable=True),
        sa.Column("split_heading", TEXT, nullable=True),
        sa.Column("split_rest", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("run_id"),
    )
    op.create_index("decisions_by_owner", "decisions", ["owners"])
    op.create_index("decisions_in_brief", "decisions", ["number", "channel", "standing"])
    op.create_index("ix_decisions_at", "decisions", ["at"])
    op.create_index("ix_decisions_channel", "decisions", ["channel"])
    op.create_table(
        "events",
        sa.Column("run_id", TEXT, nullable=False),
        sa.Column("seq", WHOLE, nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("version", WHOLE, nullable=False),
        sa.Column("data", TEXT, nullable=False),
        sa.Column("text_key", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("run_id", "seq"),
    )
    op.create_table(
        "loops",
        sa.Column("name", TEXT, nullable=False),
        sa.Column("version", WHOLE, nullable=False),
        sa.Column("definition", TEXT, nullable=False),
        sa.Column("published_at", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("name", "version"),
    )
    op.create_table(
        "messages",
        sa.Column("team", TEXT, nullable=False),
        sa.Column("channel", TEXT, nullable=False),
        sa.Column("ts", TEXT, nullable=False),
        sa.Column("thread_ts", TEXT, nullable=False),
        sa.Column("version", TEXT, nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("team", "channel", "ts"),
    )
    op.create_index("messages_by_thread", "messages", ["channel", "thread_ts"])
    op.create_table(
        "posts",
        sa.Column("number", WHOLE, nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("run_id", TEXT, nullable=False),
        sa.Column("thread", TEXT, nullable=False),
        sa.Column("what", TEXT, nullable=False),
        sa.Column("ref", TEXT, nullable=False),
        sa.Column("channel", TEXT, nullable=True),
        sa.Column("recipient", TEXT, nullable=True),
        sa.Column("note", TEXT, nullable=True),
        sa.Column("lane", TEXT, nullable=True),
        sa.Column("revision", WHOLE, nullable=False),
        sa.Column("not_before", sa.Float(), nullable=False),
        sa.Column("attempted_at", sa.Float(), nullable=True),
        sa.Column("ts", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("ix_posts_lane", "posts", ["lane"])
    op.create_index("ix_posts_thread", "posts", ["thread"])
    op.create_table(
        "preferences",
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("data", TEXT, nullable=False),
        sa.Column("set_by", TEXT, nullable=False),
        sa.Column("set_at", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "name"),
    )
    op.create_table(
        "runs",
        sa.Column("number", WHOLE, nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("request_key", TEXT, nullable=True),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("listed", sa.Boolean(), nullable=False),
        sa.Column("topic", TEXT, nullable=False),
        sa.Column("decision", TEXT, nullable=True),
        sa.Column("standing", TEXT, nullable=True),
        sa.Column("starter", TEXT, nullable=True),
        sa.Column("decider", TEXT, nullable=True),
        sa.Column("judge", TEXT, nullable=True),
        sa.Column("team", TEXT, nullable=True),
        sa.Column("channel", TEXT, nullable=True),
        sa.Column("thread_ts", TEXT, nullable=True),
        sa.Column("thread", TEXT, nullable=False),
        sa.Column("parent", TEXT, nullable=True),
        sa.Column("created_at", sa.Float(), nullable=False),
        sa.Column("ended_at", sa.Float(), nullable=True),
        sa.Column("seq", WHOLE, nullable=False),
        sa.Column("summary", TEXT, nullable=False),
        sa.Column("usage", TEXT, nullable=False),
        sa.Column("served", sa.Boolean(), nullable=False),
        sa.Column("owner", TEXT, nullable=True),
        sa.Column("epoch", WHOLE, nullable=False),
        sa.Column("behind", WHOLE, nullable=False),
        sa.Column("wake_at", sa.Float(), nullable=True),
        sa.Column("reply_url", TEXT, nullable=True),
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
    op.create_index("runs_by_decision", "runs", ["decision"])
    op.create_index("runs_by_judge", "runs", ["judge"])
    op.create_index("runs_by_start", "runs", ["created_at"])
    op.create_table(
        "spend",
        sa.Column("number", WHOLE, nullable=False),
        sa.Column("run_id", TEXT, nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("speaker", TEXT, nullable=False),
        sa.Column("model", TEXT, nullable=False),
        sa.Column("seconds", sa.Float(), nullable=False),
        sa.Column("calls", WHOLE, nullable=False),
        sa.Column("input_tokens", WHOLE, nullable=False),
        sa.Column("output_tokens", WHOLE, nullable=False),
        sa.Column("priced_usd", sa.Float(), nullable=False),
        sa.Column("unpriced", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("ix_spend_at", "spend", ["at"])
    op.create_index("ix_spend_run_id", "spend", ["run_id"])
    op.create_table(
        "texts",
        sa.Column("key", TEXT, nullable=False),
        sa.Column("run_id", TEXT, nullable=False),
        sa.Column("body", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("ix_texts_run_id", "texts", ["run_id"])
