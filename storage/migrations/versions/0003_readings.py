"""Adds the inbox."""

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
