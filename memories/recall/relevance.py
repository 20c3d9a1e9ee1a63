"""Whether a memory bears on the query at all. A score only compares it with the others.

Evidence is similarity above the model's floor, counted in expected spreads, plus what the query
names outright.
"""

import math

import numpy as np

COVERAGE = 3.0  # for having all of the query's keywords
NAMED = 0.5  # for each point that a named period, type or literal adds to the score
LEAST_COVERAGE = 0.1  # with no vector and no whole word in common

# The floor is set for a hundred memories. The best of more is higher by chance alone, and of
# fewer lower, by about this much for each factor of ten.
CHANCE = 0.6
# Once one memory answers the query, others follow if they are within LEAD of it or are CLEAR
# of the floor, and never from further below the floor than SLACK.
LEAD, CLEAR, SLACK = 2.0, 1.0, 1.0


def by_keywords(coverage: np.ndarray, whole_words: np.ndarray, named: np.ndarray) -> np.ndarray:
    """Which rows are relevant when there are no vectors to compare."""
    return (coverage >= LEAST_COVERAGE) | (whole_words > 0) | (named > 0)


def by_evidence(
    above_floor: np.ndarray, coverage: np.ndarray, named: np.ndarray, support: np.ndarray, size: int
) -> np.ndarray:
    """Which rows are relevant, of `size` in scope: none, if the query is off topic.

    `support`, from keywords and neighbours, lets a row follow an answer but not be the answer.
    """
    evidence = above_floor + COVERAGE * coverage + NAMED * named
    best = float(evidence.max())
    if best < CHANCE * math.log10(min(size, 1000) / 100):
        return np.zeros(len(evidence), bool)
    return evidence + support >= min(max(best - LEAD, -SLACK), CLEAR, best)
