"""A table's values. They are no pydantic model, so that the worker that makes them starts quickly."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rows:
    """The values of the table rows that a passage quotes."""

    table: str
    """A name that no other table of its source has."""
    headers: tuple[str, ...]
    """One for each column. No two are alike, and none is blank."""
    values: tuple[tuple[float | str | None, ...], ...]
    """For each row and column: a number where it is clearly one, a date as ISO text, or else the text."""
