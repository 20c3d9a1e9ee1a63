"""What new statements repeat or contradict in other words, on their shelves or among themselves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from uuid import UUID

from memories.index.conflict_candidates import (
    MOST_BY_TOPIC,
    ConflictCandidate,
    Wanted,
    conflict_candidates,
)
from memories.models import Version
from memories.rules import claims
from memories.rules.claims import Relation
from memories.rules.matches import OPPOSED, match
from memories.rules.vocabulary import Status
from memories.writing.changes import Changes
from memories.writing.proposals import Proposal


class Resemblances:
    """Words never change, so all is compared at the start. Standing is looked at when asked."""

    def __init__(self, changes: Changes, proposals: Sequence[Proposal]) -> None:
        self._changes = changes
        self._found: dict[UUID, dict[UUID, Relation]] = defaultdict(dict)
        drafts = [proposal.draft for proposal in proposals]
        vectors = changes.vectors(drafts)
        stored = conflict_candidates(
            [
                Wanted(draft.shelf, draft.topics, vectors[draft.content])
                if draft.reading.retracts
                else Wanted(draft.shelf, draft.topics)
                for draft in drafts
            ]
        )

        related: dict[UUID, UUID] = {}
        for proposal, nominees, earlier in zip(proposals, stored, _earlier(drafts), strict=True):
            draft = proposal.draft
            others: list[ConflictCandidate | Version] = [*nominees, *earlier]
            for other in others:
                relation = match(draft, other, guessed=proposal.extracted)
                if relation != Relation.UNRELATED:
                    self._found[draft.id][other.id] = relation
                    if isinstance(other, ConflictCandidate):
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


def _earlier(drafts: list[Version]) -> Iterator[list[Version]]:
    """For each draft, the earlier ones that would be its candidates had they been stored."""
    by_topic: dict[tuple[int, int], list[Version]] = defaultdict(list)
    by_shelf: dict[int, list[Version]] = defaultdict(list)
    for draft in drafts:
        lists = [by_topic[draft.shelf_id, topic] for topic in draft.topics]
        if draft.reading.retracts:
            yield list(by_shelf[draft.shelf_id])
        else:
            yield [other for same_topic in lists for other in same_topic[-MOST_BY_TOPIC:]]
        for seen in (*lists, by_shelf[draft.shelf_id]):
            seen.append(draft)
