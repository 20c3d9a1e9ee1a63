"""What new statements repeat or contradict in other words, on their shelves or among themselves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from uuid import UUID

import numpy as np

from memories.actions.changes import Changes
from memories.actions.proposals import Proposal
from memories.models import Version
from memories.providers.embeddings import Vectors
from memories.recall.nominees import MOST_BY_TOPIC, Nominee, Wanted, closest, nominate
from memories.rules import claims
from memories.rules.claims import Relation
from memories.rules.matches import OPPOSED, match
from memories.rules.vocabulary import Status


class Resemblances:
    """Words never change, so all is compared at the start. Standing is looked at when asked."""

    def __init__(self, changes: Changes, proposals: Sequence[Proposal]) -> None:
        self._changes = changes
        self._found: dict[UUID, dict[UUID, Relation]] = defaultdict(dict)
        drafts = [proposal.draft for proposal in proposals]
        vectors = changes.vectors(drafts)
        stored = nominate([Wanted(d.shelf, vectors[d.content], d.topic) for d in drafts])
        earlier = _earlier_in_batch(drafts, vectors)

        related: dict[UUID, UUID] = {}
        for proposal, nominees in zip(proposals, stored, strict=True):
            draft = proposal.draft
            others: list[Nominee | Version] = [*nominees, *earlier[draft.id]]
            for other in others:
                relation = match(draft, other, guessed=proposal.extracted)
                if relation != Relation.UNRELATED:
                    self._found[draft.id][other.id] = relation
                    if isinstance(other, Nominee):
                        related[other.id] = other.memory_id
        if related:
            changes.load(set(related.values()), also=related)

    def paraphrased(self, draft: Version) -> list[Version]:
        return [version for version, relation in self._of(draft) if relation == Relation.REPEAT]

    def rivals(self, draft: Version) -> list[Version]:
        """The active versions that the draft seems to contradict, the likeliest first."""
        found = [(v, r) for v, r in self._of(draft) if r in OPPOSED and v.status == Status.ACTIVE]
        found.sort(key=lambda pair: (pair[1] == Relation.CHANGE, pair[0].id), reverse=True)
        return [version for version, _relation in found]

    def announces_change(self, proposal: Proposal, current: Version) -> bool:
        """Whether the speaker said that something has changed, and only `current` can be meant."""
        draft = proposal.draft
        if self.rivals(draft) != [current]:
            return False
        spoken = claims.read(proposal.spoken) if proposal.spoken else draft.reading
        return claims.relate(spoken, current.reading) == Relation.CHANGE

    def _of(self, draft: Version) -> Iterator[tuple[Version, Relation]]:
        for version_id, relation in self._found.get(draft.id, {}).items():
            # An earlier draft that turned out to be a repeat was never filed.
            if version := self._changes.versions.get(version_id):
                yield version, relation


def _earlier_in_batch(drafts: list[Version], vectors: Vectors) -> dict[UUID, list[Version]]:
    """Nominates as the shelves would, had each draft been written alone."""
    earlier: dict[UUID, list[Version]] = {}
    by_topic: dict[tuple[int, int], list[Version]] = defaultdict(list)
    embedded: dict[int, list[Version]] = defaultdict(list)
    for draft in drafts:
        same_topic = by_topic[draft.shelf_id, draft.topic] if draft.topic else []
        earlier[draft.id] = same_topic[-MOST_BY_TOPIC:]
        same_topic.append(draft)
        if vectors[draft.content] is not None:
            embedded[draft.shelf_id].append(draft)
    for group in embedded.values():
        if len(group) > 1:
            matrix = np.array([vectors[draft.content] for draft in group])
            for n, cosines in enumerate(matrix @ matrix.T):
                earlier[group[n].id] += [group[other] for other in closest(cosines[:n])]
    return earlier
