"""Telling the record that was asked for from near misses, which an embedding model cannot."""

import math
from itertools import dropwhile

import numpy as np

from memories.language.terms import CONTENT, KIND_BITS, PAIR
from memories.recall.candidate_rows import Occurrences
from memories.recall.scoring import Scores

ALIKE = 3.0  # two memories are alike within this many spreads of similarity from identical
# With this many nearly that alike, the memories are records of one kind, however each is worded.
FILE_OF_RECORDS, NEARLY_ALIKE = 8, 4.0
CLOSE = 0.9  # of the best exactness
MOST_TIED = 32
# How much more common the words around a match must be to show that it is the whole name.
WHOLE_NAME = 1.5


def exact_match(scores: Scores, leader: int) -> int:
    """The position that should lead, if `leader` only resembles the record that was asked for.

    To a model, records that differ in one name or number are the same. Among those, the one with
    the query's rarest terms is right; and if several have them, the one where they are a whole
    name and not part of a longer one.
    """
    keywords = scores.keywords
    if not keywords.whole_words.any():
        return leader
    rivals = scores.relevant & (scores.named >= scores.named[leader])
    if scores.vectors is not None and scores.vectors[leader].any():
        distance = (1 - scores.vectors @ scores.vectors[leader]) / scores.spread
        if np.count_nonzero(distance <= NEARLY_ALIKE) < FILE_OF_RECORDS:
            rivals &= distance <= ALIKE
    rivals[leader] = True
    positions = rivals.nonzero()[0]
    terms = scores.terms.take(positions, 0)
    phrase = keywords.best_phrase(terms)
    # The fourth power leaves only the rare words, not the wording that records share.
    exactness = phrase + terms @ (keywords.whole_words * keywords.rarity**4)
    if not exactness.any():
        return leader
    close = exactness >= CLOSE * exactness.max()
    tied = positions[close & (phrase >= phrase[close].max() - 1e-9)]
    if len(tied) == 1:
        return int(tied[0])
    tied = tied[np.lexsort((tied != leader, -scores.total.take(tied)))][:MOST_TIED]
    wholeness = _wholeness(scores, tied)
    return int(tied[(wholeness * WHOLE_NAME > wholeness.max()).argmax()])


def _wholeness(scores: Scores, positions: np.ndarray) -> np.ndarray:
    """For each row, 0..1: how common the words are that adjoin its match.

    A name is bounded by punctuation or by the wording that such records share. A rare word
    beside it is more of the name.
    """
    keywords = scores.keywords
    asked = set(keywords.codes.tolist())
    shared = scores.terms.take(positions, 0).all(0) & keywords.whole_words
    anchor = int(keywords.codes[shared.argmax()])
    flanks = [
        _flanks(scores.shortlist.codes(position).tolist(), anchor, asked, scores.query.chinese)
        for position in positions.tolist()
    ]
    codes = list({code for row in flanks for code in row})
    counts = Occurrences(scores.scope, np.array(codes, np.uint32)).counts
    share = dict(zip(codes, (counts / scores.scope.size).tolist(), strict=True))
    return np.array([math.prod(share[code] for code in row) for row in flanks])


def _flanks(codes: list[int], anchor: int, asked: set[int], chinese: bool) -> list[int]:
    """The content words joined to either end of the run of asked terms around `anchor`."""
    if anchor not in codes:
        return []
    start = codes.index(anchor)
    flanks = []
    for outwards in (codes[start::-1], codes[start:]):
        joint, unit, onward, *_ = *dropwhile(asked.__contains__, outwards), 0, 0, 0
        if joint & KIND_BITS != PAIR or unit & KIND_BITS != CONTENT:
            continue
        if unit in asked:
            # 李丽丽 has no character that 李丽 lacks, only a pair.
            flanks += [joint] * chinese
            continue
        # In Chinese a word is a pair of characters.
        pair = onward if onward & KIND_BITS == PAIR else joint
        flanks.append(pair if chinese else unit)
    return flanks
