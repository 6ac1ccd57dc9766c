"""Scores texts by the words that they share with a question."""

import math
from collections.abc import Mapping, Sequence


def match_scores(texts: Sequence[str], terms: Mapping[str, int]) -> list[float]:
    """Add up the weights of the terms that each text holds, a rare one counting more."""
    lowered, scores = [text.lower() for text in texts], [0.0] * len(texts)
    for term, weight in terms.items():
        having = [index for index, text in enumerate(lowered) if term in text]
        for index in having:
            scores[index] += weight * math.log(1 + len(texts) / len(having))
    return scores
