import re

import pytest

from bot.agents.outline import outlined


@pytest.mark.parametrize(
    ("sentence", "is_allowed"),
    [
        ("We should stay on Node.js 22 and Python 3.11.", True),
        ("We should not split it this quarter.json-ld, 1.", False),
        ("We should not split it this quarter.1 more.", False),
    ],
)
def test_a_full_stop_ends_the_sentence_unless_it_is_in_a_number_or_a_name(sentence, is_allowed):
    assert bool(re.fullmatch(outlined("We")["pattern"], sentence)) == is_allowed
