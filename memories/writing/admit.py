"""Every write ends up here: gather what is known, let the gate decide, and apply its verdict."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from memories.errors import Conflict, Refusal
from memories.rules import gate
from memories.rules.screening import Kind
from memories.writing import deferral
from memories.writing.apply import apply
from memories.writing.case import Findings, gather
from memories.writing.changes import Changes
from memories.writing.existing import ExistingVersions
from memories.writing.proposals import Proposal, Result


class NothingToChange(Conflict):
    """For a proposal that counts only if it bears on another memory, and bears on none."""


def admit(changes: Changes, proposals: Sequence[Proposal]) -> list[Result | Refusal]:
    """A refusal is returned, not raised, so that its audit entry is saved with the rest."""
    existing = ExistingVersions(changes, proposals)
    results = [_with_screening(_admit(changes, existing, each), each) for each in proposals]
    deferral.leave_to_worker(changes, existing.deferred)
    return results


def accepted(result: Result | Refusal) -> Result:
    """Raises a refusal. Call it once the transaction has ended."""
    if isinstance(result, Refusal):
        raise result
    return result


def _admit(changes: Changes, existing: ExistingVersions, proposal: Proposal) -> Result | Refusal:
    found, case = gather(changes, existing, proposal)
    if proposal.restores and found.match.memory is not proposal.returns_to:
        # Its words would move into the other memory, where erasing this one would miss them.
        return Conflict(_("Something newer is remembered in its place."), code="replaced")
    if _changes_nothing(changes, proposal, found):
        return NothingToChange("It bears on no other memory.")
    return apply(changes, existing, proposal, found, gate.decide(case))


def _changes_nothing(changes: Changes, proposal: Proposal, found: Findings) -> bool:
    current = found.match.current
    if proposal.revisits:
        return not (current or found.repeated or found.unwanted)
    if proposal.heard and proposal.heard.only_as_change:
        if found.match.calls_off:
            return False
        # The language model's own wording may have raised the same doubt a moment ago.
        return not current or (
            current.basis == gate.Basis.SUSPECTED and changes.has_doubted(current.version)
        )
    return False


def _with_screening(result: Result | Refusal, proposal: Proposal) -> Result | Refusal:
    if isinstance(result, Refusal) or not (proposal.masked or proposal.draft.sensitive):
        return result
    return replace(
        result, masked=proposal.masked, sensitive=tuple(map(Kind, proposal.draft.sensitive))
    )
