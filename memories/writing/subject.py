"""Settles what a proposal is about: which version it repeats, or which value it would replace."""

from memories.models import Memory, Version
from memories.rules import claims
from memories.rules.vocabulary import UNDECIDED, Status
from memories.writing.changes import Changes
from memories.writing.precedents import Precedents
from memories.writing.proposals import Proposal

_EDITABLE = ("content", "attributes", "importance", "pinned", "expires_at", "key")


class Subject:
    #: The active version that says the same as the draft.
    twin: Version | None
    #: The held version that does.
    hold: Version | None
    #: The memory that the draft belongs in, and its active version.
    memory: Memory | None
    current: Version | None

    def __init__(self, changes: Changes, precedents: Precedents, proposal: Proposal) -> None:
        self._changes, self._precedents, self._proposal = changes, precedents, proposal
        self._draft = draft = proposal.draft
        #: As the caller gave it. The draft may go on to take the key of what it contradicts.
        self.named_key = draft.key

        self._target = precedents.holder(draft) or proposal.edits
        self._inherit_pin()
        self.twin = self._repeated(Status.ACTIVE)
        hold = draft if draft.status in UNDECIDED else self._repeated(*UNDECIDED)
        if proposal.is_new and not (self.twin or self._target):
            hold = self._guess_target(hold)
        self._join(hold)

    @property
    def suspected(self) -> bool:
        """Whether it is only a guess that the draft is about the same attribute as `current`."""
        current, hold = self.current, self.hold
        if current is None or not self._proposal.is_new:
            return False
        known = self._names(current) or (
            hold and hold.challenges == current.number and not hold.suspected
        )
        return not (
            known or self._precedents.resemblances.announces_change(self._proposal, current)
        )

    def leave_hold(self) -> None:
        """Treats the draft as a proposal of its own, beside the hold that it repeats."""
        self._target = self.memory
        self._join(None)

    def _names(self, current: Version) -> bool:
        if not self.named_key or self.named_key != current.key:
            return False
        related = (
            claims.relate(self._draft.reading, current.reading) if current.key_guessed else None
        )
        return related != claims.Relation.UNRELATED

    def _join(self, hold: Version | None) -> None:
        self.hold = hold
        self.memory = hold.memory if hold else self._target or self._proposal.returns_to
        self.current = self._changes.active(self.memory)

    def _guess_target(self, hold: Version | None) -> Version | None:
        """Goes by the words, or else by an extractor's key. Gives the hold, if it still applies."""
        draft = self._draft
        if hold and self._changes.active(hold.memory):
            return hold
        if rivals := self._precedents.resemblances.rivals(draft):
            if not draft.key:
                draft.key, draft.key_guessed = rivals[0].key, rivals[0].key_guessed
            self._target = rivals[0].memory
        elif hold:
            return hold
        elif self._proposal.guessed_key:
            draft.key, draft.key_guessed = self._proposal.guessed_key, True
            self._target = self._precedents.holder(draft)
            if self._target and not self._changes.active(self._target):
                # A guess must not close another proposal that waits under that key.
                draft.key, draft.key_guessed, self._target = "", False, None
        self._inherit_pin()
        return None

    def _inherit_pin(self) -> None:
        if self._proposal.inherits_pin and (replaced := self._changes.active(self._target)):
            self._draft.pinned = replaced.pinned

    def _repeated(self, *statuses: Status) -> Version | None:
        found = self._precedents.repeated(self._draft, *statuses, within=self._target)
        # An edit is meant to the letter: of a capital, say, or of the importance alone.
        if found and self._proposal.edits:
            same = all(getattr(found, name) == getattr(self._draft, name) for name in _EDITABLE)
            return found if same else None
        return found
