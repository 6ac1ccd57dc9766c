import pytest

from tests.properties.parsers import PARSERS, Family
from tests.properties.quadratic import RECOPIES, RESCANS
from tests.properties.work import copied, lines

FAMILIES = 16
STEP = 4
MOST_GROWTH = 6
"""For four times the text. Linear work grows fourfold, and quadratic work sixteenfold."""
BRANCH = 200
"""Lines that a longer text may add by taking another branch."""


def superlinear(count, parser, families, size):
    def grows(family):
        short, long = family.text(size // STEP), family.text(size)
        # The first call compiles patterns and fills caches.
        parser.run(short)
        return count(parser, long) > MOST_GROWTH * count(parser, short) + BRANCH

    return [family for family in families if grows(family)]


@pytest.mark.parametrize("parser", PARSERS, ids=lambda parser: parser.name)
def test_the_lines_that_run_grow_no_faster_than_the_text(parser):
    count = 2 if parser.is_costly else FAMILIES
    assert superlinear(lines, parser, parser.families(count), min(parser.limit, 800)) == []


@pytest.mark.parametrize("parser", [p for p in PARSERS if p.known], ids=lambda parser: parser.name)
def test_the_bytes_that_are_copied_grow_no_faster_than_the_text(parser):
    assert superlinear(copied, parser, parser.known, min(parser.limit, 3000)) == []


def test_a_parser_that_rescans_is_caught():
    assert superlinear(lines, RESCANS, RESCANS.families(4), 800)


def test_a_parser_that_copies_the_rest_at_each_step_is_caught_only_by_its_bytes():
    families = [Family("", "a")]
    assert superlinear(lines, RECOPIES, families, 800) == []
    assert superlinear(copied, RECOPIES, families, 3000) == families
