import pytest

from bot.errors import Refusal
from bot.loops.definition.conditions import holds
from bot.loops.definition.templates import scope

VALUES = scope({"limit": 1}, {"ask": {"decision": "hold", "rate": 1.0}})


def test_a_condition_reads_inputs_and_outputs():
    assert holds("nodes.ask.output.decision == 'ship'", VALUES) is False
    assert holds("nodes.ask.output.rate == inputs.limit", VALUES) is True
    assert holds("has(nodes.ask.output.risk) && nodes.ask.output.risk > 3", VALUES) is False


@pytest.mark.parametrize(
    ("condition", "said"),
    [
        ("nodes.ask.output.decision", "neither true nor false"),
        ("inputs.limit", "neither true nor false"),
        ("nodes.ask.output.risk != 'high'", "`risk`, which is absent"),
        ("nodes.ask.output.decision > 1", "cannot be worked out"),
    ],
)
def test_only_a_real_bool_counts(condition, said):
    with pytest.raises(Refusal, match=said):
        holds(condition, VALUES)
