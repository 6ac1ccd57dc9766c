"""A sum that takes in a table's own total is noticed."""

import pytest

from bot.lookups.calculator import counted_twice


@pytest.mark.parametrize(
    ("column", "result", "total"),
    [
        ([735.0, "TBD", 915.0, 1650.0, None], 3300, 1650),
        ([1.0, 2.0, 3.0, 4.0, 6.0, 10.0, 13.0], 39, 13),
        ([735.0, 915.0, 1650.0], 1650, None),
        ([735.0, 915.0, 700.0], 2350, None),
        ([5.0, 5.0, 5.0], 15, None),
    ],
)
def test_a_total_that_is_counted_twice(column, result, total):
    assert counted_twice(column, [[result]]) == total
