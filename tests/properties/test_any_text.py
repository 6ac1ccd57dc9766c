import random

import pytest

from tests.properties.parsers import PARSERS
from tests.properties.texts import ODD


def assert_read_or_refused(parser, text):
    try:
        parser.run(text)
    except Exception as error:
        pytest.fail(f"{error!r} for {text[:200]!a}")


@pytest.mark.parametrize("parser", PARSERS, ids=lambda parser: parser.name)
def test_nothing_but_a_refusal_is_raised(parser):
    # Hypothesis takes far longer to draw a text than a parser to read it.
    chance = random.Random(parser.name)
    for _ in range(30 if parser.is_costly else 200):
        tokens = chance.choices(parser.tokens * 3 + ODD, k=chance.randrange(12))
        assert_read_or_refused(parser, chance.choice(parser.heads) + "".join(tokens))


@pytest.mark.parametrize("parser", PARSERS, ids=lambda parser: parser.name)
def test_no_token_repeated_past_the_depth_of_the_stack_crashes(parser):
    for token in parser.tokens:
        assert_read_or_refused(parser, parser.heads[-1] + token * 2100)
