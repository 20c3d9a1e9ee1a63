"""Opens and settles contradictions: pairs of active versions that seem to disagree."""

from audit.events import Event
from memories.models import Contradiction, Version
from memories.models.contradiction import Settlement
from memories.rules import gate
from memories.writing.changes import Changes
from memories.writing.existing import ExistingVersions
from memories.writing.match import Match
from memories.writing.withdraw import retire


def follow_up(
    changes: Changes,
    existing: ExistingVersions,
    in_use: Version,
    match: Match,
    verdict: gate.Verdict,
) -> None:
    """Does to other memories what the verdict says, once the proposal itself is in use."""
    known = existing.similar.contradictions
    if verdict.disputes and match.current:
        sides = {match.current.version, in_use}
        if not any(sides == set(pair.versions) for pair in known):
            changes.add_contradiction(*sides)
    for (other, *_), fate in zip(match.others, verdict.fates, strict=False):
        pairs = [pair for pair in known if other in pair.versions]
        between = [pair for pair in pairs if in_use in pair.versions]
        if any(pair.decision for pair in between):
            continue  # somebody has ruled on these two
        if fate == gate.Fate.ENDED:
            for pair in pairs:
                record_settlement(changes, pair, Settlement.KEEP_ONE)
            retire(changes, other)
        elif not (between or changes.has_doubted(other)):
            changes.add_contradiction(other, in_use)
    for pair in match.both_true:
        record_settlement(changes, pair, Settlement.KEEP_BOTH)


def record_settlement(
    changes: Changes, pair: Contradiction, how: Settlement, note: str = ""
) -> bool:
    """False if it had been settled already."""
    undecided = Contradiction.objects.filter(id=pair.id, decision="")
    if not undecided.update(note=note, **decided(changes, how)):
        return False
    pair.decision = how
    for version in pair.versions:
        changes.log(Event.CONTRADICTION_SETTLED, version, pair=str(pair.id), how=how)
    return True


def decided(changes: Changes, how: Settlement) -> dict[str, object]:
    by = {"actor_kind": changes.actor.kind, "actor_id": changes.actor.id}
    return {"decision": how, "decided_at": changes.now, **by}
