"""What a memory gains from those said around it. "Yes, in June" means little alone."""

import numpy as np

from memories.recall.keywords import Keywords
from memories.recall.scope import Scope
from memories.recall.terms import ASKS, FIRST_PERSON, SPOKEN

REACH = 2  # rows on either side
NEIGHBOUR_SHARE = 0.1
SESSION_SHARE = 0.3  # of the best relevance in the session
ANSWER_SHARE = 0.4  # of the relevance of a question just before
NEARBY_KEYWORDS = 0.5  # for each rare keyword of the query within reach
# The turns of a dialogue lean on each other. Other memories of one session seldom do.
OUTSIDE_DIALOGUE = 0.25
# What speakers say of themselves is worth more than their remarks on each other.
SELF_DISCLOSURE = 0.5


def with_neighbours(positions: np.ndarray, size: int) -> np.ndarray:
    """The positions and those within reach of them, ascending."""
    chosen = np.zeros(size, bool)
    chosen.put(positions[:, None] + np.arange(-REACH, REACH + 1), True, "clip")
    return chosen.nonzero()[0]


def context(
    shortlist: Scope, positions: np.ndarray, relevance: np.ndarray, keywords: Keywords
) -> np.ndarray:
    """Each shortlisted row's share in the relevance of its session and its neighbours."""
    sessions, traits = shortlist.column("session"), shortlist.column("traits")
    same_session = (sessions[1:] == sessions[:-1]) & (sessions[1:] != 0)
    follows = same_session & (positions[1:] - positions[:-1] == 1)
    relevance = np.maximum(relevance, 0)

    starts = np.concatenate(([True], ~same_session))
    firsts, session = starts.nonzero()[0], starts.cumsum() - 1
    shared = SESSION_SHARE * np.maximum.reduceat(relevance, firsts).take(session)

    bits = keywords.bits(positions)
    nearby = bits.copy()
    linked = follows
    for step in range(1, REACH + 1):
        shared[step:] += NEIGHBOUR_SHARE * linked * relevance[:-step]
        shared[:-step] += NEIGHBOUR_SHARE * linked * relevance[step:]
        nearby[step:] |= bits[:-step] * linked
        nearby[:-step] |= bits[step:] * linked
        linked = linked[:-1] & follows[step:]
    # A common word is near almost every row, so only rare ones count.
    shared += NEARBY_KEYWORDS * (keywords.table(nearby) @ keywords.rarity**2)

    spoken, speakers = traits & SPOKEN > 0, shortlist.column("subject")
    replies = follows & spoken[1:] & spoken[:-1] & (speakers[1:] != speakers[:-1])
    dialogue = np.logical_or.reduceat(np.concatenate(([False], replies)), firsts).take(session)
    shared += SELF_DISCLOSURE * (dialogue & (traits & FIRST_PERSON > 0))
    shared[~dialogue] *= OUTSIDE_DIALOGUE
    shared[1:] += ANSWER_SHARE * (follows & (traits[:-1] & ASKS > 0)) * relevance[:-1]
    return shared
