"""Sets what the local reader makes of a pair, for tests of what follows from each judgement."""

import numpy as np

from memories.providers.reader_format import PairLabel
from memories.providers.reader_model import PairChances


class Judging:
    """Pairs that it is not told of are compatible."""

    def __init__(self):
        self.told = {}

    def __call__(self, earlier, later):
        label, chance = self.told.get((earlier, later), (PairLabel.REPLACES, 0))
        chances = np.zeros(len(PairLabel))
        chances[[PairLabel.COMPATIBLE, label]] = 1 - chance, chance
        return PairChances(chances, whole=True)

    def surely_replaces(self, earlier, later):
        self.told[earlier, later] = PairLabel.REPLACES, 0.999

    def may_replace(self, earlier, later):
        self.told[earlier, later] = PairLabel.REPLACES, 0.7

    def replaces_part(self, earlier, later):
        self.told[earlier, later] = PairLabel.REPLACES_PART, 0.999

    def repeats(self, earlier, later):
        self.told[earlier, later] = PairLabel.REPEATS, 0.999

    def takes_back(self, earlier, later, chance=0.999):
        self.told[earlier, later] = PairLabel.TAKES_BACK, chance
