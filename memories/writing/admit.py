"""Puts proposals to the gate and carries out its verdicts. Every write ends up here."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from audit.actors import PROGRAMS, Role
from audit.events import Event
from memories import access
from memories.errors import Conflict, Refusal
from memories.models import Memory, Source, Tombstone, Version
from memories.models.memory import QueueRank
from memories.rules import gate, repeats
from memories.rules.screening import Kind
from memories.rules.takeover import reads_as_takeover
from memories.rules.vocabulary import LIVE, UNDECIDED, Origin, Outcome, Reason, Status
from memories.writing import tombstones
from memories.writing.changes import Changes
from memories.writing.feedback import carry_report
from memories.writing.heavy_use import days_used
from memories.writing.precedents import Precedents
from memories.writing.proposals import Proposal, Result, carry_over
from memories.writing.subject import Subject


def admit(changes: Changes, proposals: Sequence[Proposal]) -> list[Result | Refusal]:
    """A refusal is returned, not raised, so that its audit entry is saved with the rest."""
    precedents = Precedents(changes, proposals)
    return [_noted(_Admission(changes, precedents, p).run(), p) for p in proposals]


def accepted(result: Result | Refusal) -> Result:
    """Raises a refusal. Call it once the transaction has ended."""
    if isinstance(result, Refusal):
        raise result
    return result


def _noted(result: Result | Refusal, proposal: Proposal) -> Result | Refusal:
    if isinstance(result, Refusal) or not (proposal.masked or proposal.draft.sensitive):
        return result
    return replace(
        result, masked=proposal.masked, sensitive=tuple(map(Kind, proposal.draft.sensitive))
    )


class _Admission:
    def __init__(self, changes: Changes, precedents: Precedents, proposal: Proposal) -> None:
        self.changes, self.precedents, self.proposal = changes, precedents, proposal
        self.draft = proposal.draft
        self.undated_import = not proposal.dated and proposal.sources[0].origin == Origin.IMPORTED
        self.about = Subject(changes, precedents, proposal)

    def run(self) -> Result | Refusal:
        if self.proposal.restores and self.about.memory is not self.proposal.returns_to:
            # Its words would move into the other memory, where erasing this one would miss them.
            return Conflict(_("Something newer is remembered in its place."), code="replaced")
        unwanted = self._unwanted()
        case = self._case(repeats_unwanted=unwanted is not None)
        verdict = gate.decide(case)
        if self._would_alter_review(verdict):
            self.about.leave_hold()
            verdict = gate.decide(self._case(repeats_unwanted=unwanted is not None))

        if verdict.outcome is None:
            refusal = access.paused() if case.paused else access.read_only()
            self.changes.log_on_shelf(Event.MEMORY_REFUSED, self.draft.shelf, reason=refusal.code)
            return refusal
        if self.about.twin:
            return self._confirm(
                self.about.twin, extend=case.approved or not gate.needs_reviewer(case)
            )
        if unwanted:
            return self._suppress(unwanted)
        if verdict.reason:
            return self._hold(verdict.reason)
        if verdict.outcome == Outcome.HISTORICAL:
            return self._keep_as_history()
        return self._activate()

    def _would_alter_review(self, verdict: gate.Verdict) -> bool:
        """A reviewer must get what they read, and a host must not release more than it said."""
        hold = self.about.hold
        if hold is None or self.about.twin or repeats.in_every_detail(self.draft, hold):
            return False
        return hold.reviewer_only or verdict.outcome == Outcome.HELD

    def _unwanted(self) -> Version | Tombstone | None:
        if self.proposal.overrules or self.changes.actor.role not in PROGRAMS:
            return None
        # A business event is as old as its id, however late it is delivered again.
        redelivered = self.proposal.sources[0].origin == Origin.EVENT
        return self.precedents.unwanted(self.proposal, undated=self.undated_import or redelivered)

    def _case(self, *, repeats_unwanted: bool) -> gate.Case:
        draft, proposal, role = self.draft, self.proposal, self.changes.actor.role
        # A repeat acts on the stored version, so that is what is judged.
        judged = self.about.twin or self.about.hold or draft
        sources = [*self.precedents.sources(judged), *proposal.sources]
        first, key = sources[0], judged.key or draft.key
        stated_at = max(judged.last_stated_at, draft.last_stated_at)
        if self.about.current and not proposal.dated:
            stated_at = max(
                stated_at, self.about.current.last_stated_at
            )  # whatever our hosts' clocks say
        return gate.Case(
            policy=draft.shelf.namespace.policy,
            stated_at=stated_at,
            memory_type=judged.memory_type,
            key=key,
            confidence=1.0 if proposal.was_accepted else max(judged.confidence, draft.confidence),
            permanent=None in (judged.expires_at, draft.expires_at),
            undated_import=self.undated_import,
            suspected=self.about.suspected,
            independent_sources=repeats.independent_sources(sources),
            reads_as_takeover=reads_as_takeover(
                judged.content, key, judged.attributes, first.session_id, first.text
            ),
            shared=draft.shelf.namespace.shared,
            paused=role in PROGRAMS and draft.shelf.paused,
            by_host=role == Role.HOST and self._may_set(judged),
            by_owner=role == Role.OWNER,
            approved=proposal.approved,
            reopened=proposal.reopened or judged.reason == Reason.REOPENED,
            repeats_active=self.about.twin is not None,
            repeats_unwanted=repeats_unwanted,
            current=self._contender(),
        )

    def _contender(self) -> gate.Current | None:
        if (current := self.about.current) is None or self.about.twin:
            return None
        window = current.shelf.namespace.policy.heavy_use_window_days
        return gate.Current(
            memory_type=current.memory_type,
            last_stated_at=current.last_stated_at,
            permanent=current.expires_at is None,
            days_used=0 if self.changes.is_new(current) else days_used(current, window),
        )

    def _confirm(self, twin: Version, *, extend: bool) -> Result:
        if self.about.hold is self.draft:
            self.changes.outdate(self.draft)
        if self._merge_into(twin):
            for hold in self.changes.versions_of(twin.memory, *UNDECIDED):
                if hold.last_stated_at <= self.draft.last_stated_at:
                    self.changes.outdate(hold)
        if extend:
            self._extend(twin)
        self.changes.log(Event.MEMORY_REPEATED, twin)
        return Result.of(twin, Outcome.DUPLICATE)

    def _suppress(self, unwanted: Version | Tombstone) -> Result:
        deleted = isinstance(unwanted, Tombstone) and not unwanted.rejected
        status = Status.DELETED if deleted else Status.REJECTED
        subject = {"memory_id": unwanted.memory_id, "version": unwanted.number, "reason": status}
        self.changes.log_on_shelf(Event.MEMORY_SUPPRESSED, self.draft.shelf, None, **subject)
        return Result(unwanted.memory_id, Outcome.SUPPRESSED, unwanted.number, status)

    def _hold(self, reason: Reason) -> Result:
        suspected = self.about.suspected
        version = self._file()
        version.reason, version.suspected = reason, suspected
        version.challenges = self.about.current.number if self.about.current else None
        version.queue_rank = QueueRank.of(version, self.precedents.sources(version))
        if version.status != Status.HELD:
            self.changes.set_status(version, Status.HELD)
        self.precedents.note(version)
        self.changes.log(Event.MEMORY_HELD, version, reason=reason, challenges=version.challenges)
        return Result.of(version, Outcome.HELD)

    def _keep_as_history(self) -> Result:
        past = (Status.SUPERSEDED, Status.HISTORICAL)
        version = (
            None
            if self.about.hold
            else self.precedents.repeated(self.draft, *past, within=self.about.memory)
        )
        if version and version.occurred_at == self.draft.occurred_at:
            self._merge_into(version)
        else:
            version = self._file()
            self.changes.set_status(version, Status.HISTORICAL)
            self.precedents.note(version)
        self.changes.log(Event.MEMORY_HISTORICAL, version)
        return Result.of(version, Outcome.HISTORICAL)

    def _activate(self) -> Result:
        changes, current = self.changes, self.about.current
        other = self.precedents.repeated(self.draft, Status.ACTIVE) if current else None
        if current and other and other is not current and not (current.key or self.draft.key):
            return self._fold(current, into=other)
        for replaced in changes.versions_of(self.about.memory, Status.ACTIVE, Status.ARCHIVED):
            changes.set_status(replaced, Status.SUPERSEDED)

        version = self._file()
        changes.set_status(version, Status.ACTIVE)
        self._extend(version)
        version.activated_at = changes.now
        version.supersedes = current.number if current else None
        self.precedents.note(version)
        event = Event.MEMORY_SUPERSEDED if current else Event.MEMORY_CREATED
        restored = version.memory.removed_at is not None
        origin = "restored" if restored else self.proposal.sources[-1].origin
        changes.log(event, version, supersedes=version.supersedes, origin=origin)
        if version.number > 1 and not self.proposal.is_new:
            carry_report(changes, version)
        if restored:
            self._bring_back(version.memory)
        self._close_holds_against(version)
        return Result.of(version, Outcome.SUPERSEDED if current else Outcome.CREATED)

    def _fold(self, edited: Version, *, into: Version) -> Result:
        """A memory corrected to what another says already goes the way of a deletion."""
        self.changes.log(Event.MEMORY_MERGED, edited, into=str(into.memory_id))
        result = self._confirm(into, extend=True)
        self.changes.remove(edited, Status.DELETED)
        tombstones.leave(edited.memory.versions.all(), self.changes.now)
        return result

    def _bring_back(self, memory: Memory) -> None:
        memory.removed_at = None
        tombstones.lift(memory)
        for version in self.changes.versions_of(memory, Status.DELETED):
            was = Status.SUPERSEDED if version.activated_at else Status.OUTDATED
            self.changes.set_status(version, was)

    def _close_holds_against(self, version: Version) -> None:
        """A hold binds to the version it challenged. One that is still news is filed afresh."""
        for hold in self.changes.versions_of(version.memory, *UNDECIDED):
            self.changes.outdate(hold)
            if (hold.last_stated_at, hold.number) > (version.last_stated_at, version.number):
                self._refile(hold, against=version)

    def _refile(self, hold: Version, *, against: Version) -> None:
        standing = {
            "reason": hold.reason,
            "challenges": against.number,
            "suspected": hold.suspected,
        }
        again = carry_over(self.changes, hold, key=hold.key or against.key, **standing)
        again.draft.queue_rank = QueueRank.of(again.draft, again.sources)
        self.changes.add_version(again.draft, hold.memory)
        self._add_sources(again.draft, again.sources)
        self.changes.set_status(again.draft, Status.HELD)
        self.precedents.note(again.draft)
        self.changes.log(Event.MEMORY_HELD, again.draft, None, **standing)

    def _file(self) -> Version:
        """The stored version that stands for the proposal: a hold it repeats, or a new one."""
        version = self.about.hold or self.draft
        if self.about.hold is None:
            self.changes.add_version(version, self.about.memory)
            self._add_sources(version, self.proposal.sources)
        elif self.about.hold is not self.draft:
            self._merge_into(version)
        if self.proposal.approved:
            actor = self.changes.actor
            version.approved_by_kind, version.approved_by_id = actor.kind, actor.id
        return version

    def _merge_into(self, version: Version) -> bool:
        """Adds what a repeat brings. True if it counts as a new statement, as a retry does not."""
        draft = self.draft
        seen = {_message(source) for source in self.precedents.sources(version)}
        fresh = [s for s in self.proposal.sources if not s.message_id or _message(s) not in seen]
        if version.fingerprint != draft.fingerprint:
            for source in fresh:
                source.text = source.text or draft.content  # the other words are not lost
        self._add_sources(version, fresh)
        # Only whoever could have set a protected value may make it last longer or count as newer.
        policy = version.shelf.namespace.policy
        protected = policy.protects(version.key)
        if protected and version.status == Status.ACTIVE and not self._may_set(version):
            return False

        self.changes.touch(version)
        version.confidence = max(version.confidence, draft.confidence)
        version.expires_at = repeats.later_expiry(version.expires_at, draft.expires_at)
        # A doubtful repeat must not settle what is being contested.
        doubtful = version.status == Status.ACTIVE and draft.confidence < policy.hold_below
        if not fresh or self.undated_import or doubtful:
            return False
        version.unconfirmed &= draft.last_stated_at <= version.last_stated_at
        if self._owner_would_preempt_review(version):
            return False
        version.last_stated_at = max(version.last_stated_at, draft.last_stated_at)
        return True

    def _owner_would_preempt_review(self, version: Version) -> bool:
        """A newer statement of a value closes the holds against it, reviewers' ones too."""
        if self.changes.actor.role != Role.OWNER or version.status != Status.ACTIVE:
            return False
        policy = version.shelf.namespace.policy
        waiting = self.changes.versions_of(version.memory, *UNDECIDED)
        return any(hold.reviewer_only or policy.reviews(hold.key) for hold in waiting)

    def _extend(self, active: Version) -> None:
        """Gives a version the pin and the key that a repeat brought."""
        active.pinned |= self.draft.pinned
        self.changes.touch(active)
        if self.draft.key and not active.key:
            for live in self.changes.versions_of(active.memory, *LIVE):
                live.key = self.draft.key
                self.changes.touch(live)
            self.precedents.note(active)

    def _may_set(self, version: Version) -> bool:
        named = self.about.named_key == version.key or not version.key
        return self.proposal.approved or (self.changes.actor.role == Role.HOST and named)

    def _add_sources(self, version: Version, sources: Sequence[Source]) -> None:
        for source in sources:
            self.changes.add_source(version, source)
        self.precedents.sources(version).extend(sources)


def _message(source: Source) -> tuple[object, ...]:
    return (source.actor_id, source.session_id, source.message_id)
