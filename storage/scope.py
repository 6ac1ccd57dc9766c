"""The filters on the decision log, which searches and lists share."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection


@dataclass(frozen=True)
class Scope:
    """The conditions that a decision must all meet. None is no condition, and an empty list is never met."""

    channels: Collection[str] | None = None
    since: float | None = None
    until: float | None = None
    standings: Collection[str] | None = None
    deciders: Collection[str] | None = None
    """By name."""
    owners: Collection[str] | None = None
    """By id. One of them has an open next step."""
    is_owned: bool = False
    """Anyone has."""
    in_slack: bool = False

    def sql(self, db: Connection) -> tuple[str, dict[str, Any]]:
        """Return the condition on the table `d`, and its parameters."""
        is_sqlite = db.dialect.name == "sqlite"
        # A plus keeps SQLite from seeking once for each value in a list, and then reading the wide rows.
        among = "+d.{0} IN (SELECT value FROM json_each(:{0}))" if is_sqlite else "d.{0} = ANY(:{0})"
        where, given = ["1 = 1"], dict[str, Any](since=self.since, until=self.until)
        lists = {"channel": self.channels, "standing": self.standings, "by_name": self.deciders}
        for column, values in lists.items():
            if values is not None:
                where.append(among.format(column))
                given[column] = json.dumps([*values]) if is_sqlite else [*values]
        if self.owners is not None:
            owners = {f"owner{n}": f"% {owner} %" for n, owner in enumerate(self.owners)}
            where.append(f"({' OR '.join(f'd.owners LIKE :{name}' for name in owners) or '1 = 0'})")
            given |= owners
        where += ["d.at >= :since"] * (self.since is not None) + ["d.at <= :until"] * (self.until is not None)
        where += [f"{'+' * is_sqlite}d.owners > ''"] * (self.is_owned or self.owners is not None)
        where += [f"{'+' * is_sqlite}d.channel IS NOT NULL"] * self.in_slack
        return " AND ".join(where), given
