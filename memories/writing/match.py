"""Works out what a proposal is about: which version it repeats, or which value it would replace."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from memories.language import plans
from memories.language.dates import names_a_day
from memories.language.particulars import announces_change, content_words
from memories.language.speakers import attributed, unattributed
from memories.models import Contradiction, Memory, Version
from memories.rules import gate
from memories.rules.gate import Basis
from memories.rules.vocabulary import IN_FORCE, UNDECIDED, Status
from memories.understanding import thresholds
from memories.understanding.relations import Relation, judge, still_true
from memories.writing.changes import Changes
from memories.writing.existing import ExistingVersions
from memories.writing.proposals import Proposal
from memories.writing.similar import Rival

_EDITABLE = (
    "content",
    "attributes",
    "importance",
    "pinned",
    "expires_at",
    "key",
    "valid_from",
    "valid_until",
)


class Opposed(NamedTuple):
    """An active version that a draft would replace, and on what grounds."""

    version: Version
    basis: Basis
    #: The version has a second fact, which the draft leaves true.
    partly: bool = False
    #: That fact's words, if they can stand alone.
    remainder: str = ""
    in_doubt: bool = False
    asked_about: bool = False


@dataclass(frozen=True, slots=True)
class Match:
    #: The active version that says the same as the draft.
    twin: Version | None
    #: The held version that does.
    hold: Version | None
    #: The memory that the draft belongs in, and its active version.
    memory: Memory | None
    current: Opposed | None
    #: Further active versions that the user's own words contradict.
    others: tuple[Opposed, ...]
    #: Open contradictions that the assistant asked about, where the user said that both hold.
    both_true: tuple[Contradiction, ...]
    #: What the draft has once it joins that memory: it may take over a key or a pin.
    key: str
    key_guessed: bool
    pinned: bool
    valid_from: datetime | None
    #: Scheduled versions that the draft takes the place of, once it is accepted.
    calls_off: tuple[Version, ...]


def find_match(changes: Changes, existing: ExistingVersions, proposal: Proposal) -> Match:
    draft = proposal.draft
    named = None if proposal.revisits else existing.holder(draft.shelf_id, draft.attribute)
    memory = named or proposal.edits
    twin = _repeated(existing, proposal, memory, *IN_FORCE)
    hold = draft if draft.status in UNDECIDED else _repeated(existing, proposal, memory, *UNDECIDED)
    rivals = [rival for rival in existing.similar.rivals(draft) if rival.version is not twin]
    # "We're not moving after all" ends the plan, and leaves today's address as it is.
    has_a_date = draft.valid_from or (proposal.heard and proposal.heard.once_due)
    if rivals and not has_a_date and plans.calls_off(draft.content):
        staying = {plan.memory_id for plan in _contradicted_plans(existing, draft)}
        rivals = [rival for rival in rivals if rival.version.memory_id not in staying]
    key, key_guessed = draft.key, draft.key_guessed

    challenges_a_value = hold and changes.active(hold.memory)
    redated = None
    if proposal.is_new and not (twin or memory or challenges_a_value):
        # The same words with other dates are a new version of the memory that has them.
        if redated := next(iter(existing.alike(draft, *IN_FORCE)), None):
            hold, memory = None, redated.memory
        elif rivals:
            hold, memory = None, rivals[0].version.memory
        elif proposal.guessed_key and not (
            hold or existing.holder(draft.shelf_id, proposal.guessed_key)
        ):
            key, key_guessed = proposal.guessed_key, True
    memory = hold.memory if hold else memory or proposal.returns_to
    active = changes.active(memory)
    # A new value stays under the key of the one that it replaces, and so under its protection.
    if proposal.is_new and active and active.attribute and not (twin or proposal.labels.key):
        key, key_guessed = active.key, active.key_guessed

    opposed = {
        rival.version: _opposed(changes, existing, proposal, rival, twin or active)
        for rival in rivals
    }
    current = None
    if active and not twin:
        current = (
            Opposed(active, Basis.NAMED) if redated else _current(proposal, active, hold, opposed)
        )
    valid_from = draft.valid_from
    if current and proposal.heard and not (valid_from or names_a_day(current.version.content)):
        valid_from = proposal.heard.takes_effect
    others = [
        each for each in opposed.values() if proposal.heard and (twin or each.version is not active)
    ]
    return Match(
        twin=twin,
        hold=hold,
        memory=memory,
        current=current,
        others=tuple(each for each in others if each.basis == Basis.SURE or each.asked_about),
        both_true=_both_true(existing, proposal),
        key=key,
        key_guessed=key_guessed,
        pinned=active.pinned if active and proposal.inherits_pin else draft.pinned,
        valid_from=valid_from,
        calls_off=() if twin else _called_off(changes, existing, proposal, memory, valid_from),
    )


def _called_off(
    changes: Changes,
    existing: ExistingVersions,
    proposal: Proposal,
    memory: Memory | None,
    valid_from: datetime | None,
) -> tuple[Version, ...]:
    draft = proposal.draft
    scheduled = changes.versions_of(memory, Status.SCHEDULED)
    found = [version for version in scheduled if version.valid_from == valid_from]
    if proposal.edits and not changes.active(memory):
        found += [version for version in scheduled if version.id == proposal.edits.current_id]
    # A lasting change that is stated again with another date has been moved to that date.
    alike = existing.alike(draft, Status.SCHEDULED)
    found += [version for version in alike if not (version.valid_until or draft.valid_until)]
    # "The move is off." A plan for another date is a further step, unless it says "instead".
    if plans.revises(draft.content):
        found += _contradicted_plans(existing, draft)
    elif announces_change(draft.content):
        contradicted = _contradicted_plans(existing, draft)
        found += [plan for plan in contradicted if valid_from in (None, plan.valid_from)]
    return tuple(dict.fromkeys(found))


def _contradicted_plans(existing: ExistingVersions, draft: Version) -> list[Version]:
    policy = draft.shelf.namespace.policy
    return [
        version
        for version, judgement in existing.similar.judged(draft)
        if version.status == Status.SCHEDULED
        and judgement.whole
        and judgement.outdated >= thresholds.ANNOUNCED_REPLACES
        and not gate.only_for_reviewers(policy, version.memory_type, version.key)
    ]


def _repeated(
    existing: ExistingVersions, proposal: Proposal, within: Memory | None, *statuses: Status
) -> Version | None:
    found = existing.repeated(proposal.draft, *statuses, within=within)
    # An edit counts even if it changes only a capital letter or the importance.
    if found and proposal.edits:
        same = all(getattr(found, name) == getattr(proposal.draft, name) for name in _EDITABLE)
        return found if same else None
    return found


def _current(
    proposal: Proposal, active: Version, hold: Version | None, opposed: dict[Version, Opposed]
) -> Opposed:
    draft = proposal.draft
    if not proposal.is_new:
        return Opposed(active, Basis.NAMED)
    # A key that a language model guessed may have been given to something else altogether.
    if (
        draft.key
        and draft.key == active.key
        and (
            not active.key_guessed
            or judge(active.content, draft.content).outdated >= thresholds.SECONDS_MODEL
        )
    ):
        return Opposed(active, Basis.NAMED)
    found = opposed.get(active) or Opposed(active, Basis.SUSPECTED)
    if hold and hold.challenges == active.number and not hold.suspected:
        return found._replace(basis=Basis.NAMED)
    # A program's write that fits two memories equally well could mean either.
    ambiguous = not proposal.heard and sum(e.basis == Basis.SURE for e in opposed.values()) > 1
    return found._replace(basis=Basis.SUSPECTED) if ambiguous else found


def _opposed(
    changes: Changes,
    existing: ExistingVersions,
    proposal: Proposal,
    rival: Rival,
    about: Version | None,
) -> Opposed:
    """`about` is the stored version that the proposal repeats or replaces."""
    (version, judgement), heard = rival, proposal.heard
    basis = Basis.SURE if judgement.relation == Relation.SURELY_REPLACES else Basis.SUSPECTED
    if not heard:
        return Opposed(version, Basis.SUSPECTED if judgement.partly else basis)

    disputes = [pair for pair in existing.similar.contradictions if version in pair.versions]
    sides = [side for pair in disputes if pair.is_open for side in pair.versions]
    sides += changes.versions_of(version.memory, *UNDECIDED)
    asked = content_words(heard.question)
    asked_about = bool(sides) and any(asked & content_words(v.content) for v in (version, *sides))
    partly, remainder = judgement.partly, ""
    if partly and (basis == Basis.SURE or asked_about):
        speaker = existing.similar.speakers.get(version.id, "")
        words = still_true(unattributed(version.content, speaker), proposal.labels.words)
        partly, remainder = words != "", attributed(words, speaker) if words else ""
    if partly and not remainder:
        basis, asked_about = Basis.SUSPECTED, False
    # A doubt between this version and some third one is not the proposal's to settle.
    in_doubt = asked_about or about in sides
    return Opposed(version, basis, partly, remainder, in_doubt, asked_about)


def _both_true(existing: ExistingVersions, proposal: Proposal) -> tuple[Contradiction, ...]:
    policy = proposal.draft.shelf.namespace.policy
    if not (proposal.heard and proposal.heard.question and policy.mode == "auto"):
        return ()
    asked = content_words(proposal.heard.question)
    allowed = {
        version
        for version, judgement in existing.similar.judged(proposal.draft)
        if judgement.relation < Relation.MAY_REPLACE
        and not gate.only_for_reviewers(policy, version.memory_type, version.key)
    }

    def names_each(pair: Contradiction) -> bool:
        older, newer = (content_words(version.content) for version in pair.versions)
        return bool(asked & (older - newer) and asked & (newer - older))

    return tuple(
        pair
        for pair in existing.similar.contradictions
        if pair.is_open and allowed.issuperset(pair.versions) and names_each(pair)
    )
