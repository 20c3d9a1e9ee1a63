"""What new statements repeat or contradict in other words, on their shelves or among themselves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import Q

from memories.index.conflict_candidates import CandidateSearch, ConflictCandidate, by_ids
from memories.language.dates import names_a_day
from memories.language.particulars import announces_change, content_words, is_progress
from memories.models import Contradiction, Version
from memories.models.memory import has_status, key_like
from memories.providers.embeddings import similarity_floor
from memories.rules import gate
from memories.rules.matches import Labels, can_merge, comparable, same_subject
from memories.rules.vocabulary import MemoryType, Status
from memories.understanding import thresholds
from memories.understanding.relations import (
    Judgement,
    Relation,
    judge,
    judge_in_turn,
    judge_once_due,
)
from memories.writing import siblings
from memories.writing.changes import Changes
from memories.writing.deferral import Holder
from memories.writing.proposals import Proposal


class Rival(NamedTuple):
    """An active version that a draft seems to contradict."""

    version: Version
    judgement: Judgement


class _Compared(NamedTuple):
    proposal: Proposal
    other: ConflictCandidate
    judgement: Judgement


class SimilarStatements:
    """Compares all texts once, since a version's text never changes. Its status is read later."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._judged: dict[UUID, dict[UUID, Judgement]] = defaultdict(dict)
        #: For each version that was compared, whose name it is stored behind.
        self.speakers: dict[UUID, str] = {}
        #: Those that were stored before this transaction, settled or not.
        self.contradictions: list[Contradiction] = []

    def compare(self, proposals: Sequence[Proposal], holder: Holder) -> None:
        changes = self._changes
        compared: list[_Compared] = []
        vectors = changes.vectors(proposal.draft for proposal in proposals)
        searches = {
            id: CandidateSearch(shelf) for id, shelf in changes.shelves.items() if proposals
        }
        for place, proposal in enumerate(proposals):
            draft, vector = proposal.draft, vectors[proposal.draft.content]
            draft.compared = True
            before = draft.id if proposal.revisits else None
            near = searches[draft.shelf_id].near(draft.content, vector, before=before)
            near += self._among(proposals[:place], proposal)
            hinted = self._hinted(proposal, holder)
            for other in _chosen(proposal, siblings.left_out(proposal, near), hinted):
                pointed_at = other.id in [each.id for each in hinted]
                judgement = _judgement(proposal, other, hinted=pointed_at)
                compared.append(_Compared(proposal, other, judgement))
        wanted = {}
        for proposal, other, judgement in _in_their_turns(compared):
            self._judged[proposal.draft.id][other.id] = judgement
            self.speakers[other.id] = other.labels.speaker
            # An answer may settle a doubt about a memory that it does not itself contradict.
            asked = proposal.heard and proposal.heard.question
            if other.status and (judgement.relation or asked):
                wanted[other.id] = other.memory_id
        if wanted:
            changes.load(set(wanted.values()), also=wanted)
            either = Q(older__in=wanted) | Q(newer__in=wanted)
            self.contradictions = list(
                Contradiction.objects.filter(either).select_related("older", "newer")
            )

    def compare_with_protected(
        self, deferred: Sequence[Proposal], batch: Sequence[Proposal]
    ) -> None:
        """What contradicts a protected value must not be in use even until a worker comes to it."""
        keyless = [proposal for proposal in deferred if not proposal.draft.key]
        changes, floor = self._changes, similarity_floor() or 0
        shelves = {proposal.draft.shelf_id: proposal.draft.shelf for proposal in keyless}
        keys = {key for shelf in shelves.values() for key in shelf.namespace.policy.protected_keys}
        if not keys:
            return
        stored = Version.objects.filter(has_status(Status.ACTIVE), shelf__in=shelves)
        found = dict(stored.filter(reduce(or_, map(key_like, keys))).values_list("id", "memory_id"))
        changes.load(set(found.values()), also=found)
        protected: dict[int, list[Version]] = defaultdict(list)
        for version in (*(changes.versions[id] for id in found), *(each.draft for each in batch)):
            if version.shelf.namespace.policy.protects(version.key):
                protected[version.shelf_id].append(version)
        for proposal in keyless:
            draft = proposal.draft
            for other in protected[draft.shelf_id]:
                labels = Labels(other.memory_type, other.key, other.attributes, words=other.content)
                if comparable(proposal.labels, labels) and self._nearness(draft, other) > floor:
                    self._judged[draft.id][other.id] = judge(other.content, draft.content)

    def paraphrased(self, draft: Version) -> list[Version]:
        return [v for v, judgement in self.judged(draft) if judgement.relation == Relation.REPEATS]

    def rivals(self, draft: Version) -> list[Rival]:
        """The versions that the draft contradicts: protected ones first, then by likelihood."""
        policy = draft.shelf.namespace.policy
        found = [
            Rival(version, judgement)
            for version, judgement in self.judged(draft)
            if judgement.relation >= Relation.MAY_REPLACE and version.status == Status.ACTIVE
        ]
        return sorted(
            found,
            key=lambda rival: (
                gate.only_for_reviewers(policy, rival.version.memory_type, rival.version.key),
                rival.judgement,
            ),
            reverse=True,
        )

    def judged(self, draft: Version) -> Iterator[tuple[Version, Judgement]]:
        for version_id, judgement in self._judged.get(draft.id, {}).items():
            # An earlier draft that turned out to be a repeat was never filed.
            if version := self._changes.versions.get(version_id):
                yield version, judgement

    def _among(
        self, earlier: Sequence[Proposal], proposal: Proposal
    ) -> Iterator[ConflictCandidate]:
        """The drafts before this one, which are not stored yet and so have no status."""
        # What is said in one breath is all true, unless the speaker corrects themselves. And the
        # local reader's wording of a message must not be compared with the language model's.
        heard = proposal.heard
        apart = heard and (heard.only_as_change or not announces_change(heard.words))
        for other in earlier:
            draft = other.draft
            same_message = other.sources[0].message_id == proposal.sources[0].message_id
            if draft.shelf_id == proposal.draft.shelf_id and not (apart and same_message):
                nearness = self._nearness(draft, proposal.draft)
                yield ConflictCandidate(
                    draft.id, draft.id, "", draft.content, other.labels, nearness
                )

    def _nearness(self, one: Version, other: Version) -> float:
        vectors = self._changes.vectors([one, other])
        first, second = vectors[one.content], vectors[other.content]
        if first is None or second is None:
            return float(not content_words(one.content).isdisjoint(content_words(other.content)))
        return float(np.dot(first, second))

    def _hinted(self, proposal: Proposal, holder: Holder) -> list[ConflictCandidate]:
        """The versions that a language model points at, by number or by giving their key."""
        draft, ids = proposal.draft, proposal.heard.replaces if proposal.heard else ()
        same_key = self._changes.active(holder(draft.shelf_id, proposal.guessed_key))
        return by_ids(draft.shelf, [*ids, *([same_key.id] if same_key else ())])


def _chosen(
    proposal: Proposal, near: list[ConflictCandidate], hinted: list[ConflictCandidate]
) -> list[ConflictCandidate]:
    near.sort(key=lambda other: -other.nearness)
    fitting = [other for other in near if comparable(proposal.labels, other.labels)]
    theirs = (other for other in hinted if same_subject(proposal.labels, other.labels))
    most = thresholds.NEIGHBOURS_IN_CHAT if proposal.heard else thresholds.NEIGHBOURS
    return list({other.id: other for other in (*fitting[:most], *theirs)}.values())


def _in_their_turns(compared: list[_Compared]) -> Iterator[_Compared]:
    """Reads each memory once more against the whole turn, if no statement of it was decisive.

    "It's 9026" replaces "the gate code is 4471" only beside "had to redo the keypad". The result
    goes to the statement that came closest by itself.
    """
    by_turn: dict[tuple[str, UUID], list[_Compared]] = defaultdict(list)
    for each in compared:
        turn = each.proposal.heard.whole_turn if each.proposal.heard else ""
        by_turn[turn, each.other.id].append(each)
    for (turn, _other_id), statements in by_turn.items():
        closest, *rest = sorted(
            statements,
            key=lambda each: (each.judgement.outdated, each.other.nearness),
            reverse=True,
        )
        relations = {each.judgement.relation for each in statements}
        if turn and relations.isdisjoint((Relation.REPEATS, Relation.SURELY_REPLACES)):
            again = judge_in_turn(closest.other.labels.words, turn, closest.judgement)
            closest = closest._replace(judgement=again)
        yield from (closest, *rest)


def _judgement(proposal: Proposal, other: ConflictCandidate, *, hinted: bool) -> Judgement:
    labels, heard = proposal.labels, proposal.heard
    # A program may write about any speaker, so it is compared with the name as well.
    earlier = other.labels.words if heard else other.content
    judgement = judge(earlier, labels.words)
    # An event does not wait to replace a memory that names a day: it may be moving a meeting.
    if heard and heard.once_due and (proposal.draft.valid_from or not names_a_day(earlier)):
        judgement = judge_once_due(earlier, heard.once_due, judgement)
    if labels.memory_type == other.labels.memory_type == MemoryType.TASK_STATE and is_progress(
        earlier, labels.words
    ):
        return Judgement(Relation.SURELY_REPLACES, outdated=1, partly=False, whole=True)
    if judgement.relation == Relation.REPEATS:
        merges = can_merge(labels, other.labels)
        return judgement if merges else judgement._replace(relation=Relation.COMPATIBLE)
    if not (hinted and heard):
        return judgement
    # A weak model points at the wrong memory at times, and reuses keys more carelessly still. So it
    # is believed outright only if the local reader finds that at least possible.
    if judgement.outdated >= thresholds.SECONDS_MODEL and judgement.whole:
        return judgement._replace(relation=Relation.SURELY_REPLACES)
    if other.id in heard.replaces:
        return judgement._replace(relation=Relation.MAY_REPLACE)
    return judgement
