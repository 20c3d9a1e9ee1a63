"""Comparing two readings. Each doubt falls on the side that loses nothing."""

from enum import StrEnum
from itertools import product

from memories.language.spelling import stem
from memories.language.words import FUNCTION_WORDS
from memories.rules.claims import grammar, lexicon
from memories.rules.claims.claim import FRAME, Claim
from memories.rules.claims.frames import NUMBER
from memories.rules.claims.reading import Reading
from memories.rules.claims.segments import Words
from memories.rules.claims.sorts import MEASURES, sorts

_DETAILS = FUNCTION_WORDS | grammar.PAST | lexicon.UNITS.keys()


class Relation(StrEnum):
    UNRELATED = "unrelated"
    REPEAT = "repeat"
    CONFLICT = "conflict"
    CHANGE = "change"


def relate(new: Reading, old: Reading) -> Relation:
    if not new.retracts and new.paths.isdisjoint(old.paths):
        return Relation.UNRELATED
    if _repeats(new, old):
        return Relation.REPEAT
    if _other_record(new, old):
        return Relation.UNRELATED
    pairs = list(product(new.claims, old.claims))
    if clashes := [pair for pair in pairs if _contradicts(*pair)]:
        return Relation.CHANGE if _may_overwrite(new, old, clashes) else Relation.CONFLICT
    return Relation.CONFLICT if any(_retracts(*pair) for pair in pairs) else Relation.UNRELATED


def _may_overwrite(new: Reading, old: Reading, clashes: list[tuple[Claim, Claim]]) -> bool:
    sure = [
        (ours, theirs)
        for ours, theirs in clashes
        if ours.announces_change and ours.certain and theirs.certain
        # To stop using email is not to lose one's address.
        if ours.value or not theirs.value
        if ours.negated or _replaces(ours, theirs)
    ]
    changing, replaced = {ours for ours, _ in sure}, {theirs for _, theirs in sure}
    restated = {claim.meaning for claim in new.claims}
    loses_nothing = all(claim in replaced or claim.meaning in restated for claim in old.claims)
    # Any other clause could take the change back: "just kidding", 老板还没同意.
    understood = all(claim in changing or claim.kind != FRAME for claim in new.claims)
    return bool(sure) and loses_nothing and understood


def _replaces(new: Claim, old: Claim) -> bool:
    """A new hour says nothing of the day, and "we moved" may be said of a firm or its tools."""
    ours, theirs = sorts(new.value) & MEASURES, sorts(old.value) & MEASURES
    same_people = new.attribute[-1] not in lexicon.PLACE_ATTRIBUTES or (
        ("we" in new.nuance) == ("we" in old.nuance)
    )
    return same_people and ours >= theirs and bool(ours) == bool(theirs)


def _repeats(new: Reading, old: Reading) -> bool:
    if new.codes != old.codes:
        return False
    if [claim.meaning for claim in new.claims] == [claim.meaning for claim in old.claims]:
        return True
    # A clause that was not understood may qualify the others, so part of it is not enough.
    if any(claim.kind == FRAME for claim in old.claims):
        return False
    return all(any(_implies(theirs, ours) for theirs in old.claims) for ours in new.claims)


def _implies(known: Claim, new: Claim) -> bool:
    """江苏南京 says all that 南京 does."""
    is_place = known.path[-1] in lexicon.PLACE_ATTRIBUTES and not known.negated
    in_region = len(known.value) > 1 and known.value[0] in lexicon.REGIONS
    if is_place and in_region and known.value[1:] == new.value:
        known = known._replace(value=new.value)
    return known.meaning == new.meaning


def _contradicts(new: Claim, old: Claim) -> bool:
    if new.path != old.path:
        return False
    # Two bans agree, unless they set two limits: "never call after 6pm", "…after 8pm".
    if new.negated and old.negated and NUMBER not in new.attribute:
        return False
    if new.negated != old.negated:
        denied, affirmed = (new, old) if new.negated else (old, new)
        if not denied.value:  # Having no WeChat denies every WeChat id.
            return bool(affirmed.value) or denied.kind == affirmed.kind
        return denied.value == affirmed.value
    if new.kind != old.kind or new.value == old.value or not (new.value and old.value):
        return False
    if new.kind == FRAME:
        # With two slots changed it is more likely another fact, unless they changed places.
        differences = sum(map(str.__ne__, new.value, old.value))
        if differences != 1:
            return sorted(new.value) == sorted(old.value)
        return new.attribute[-1] != "<which>" or _comparable(new.value[-1:], old.value[-1:])
    if new.kind == "number" and not _comparable(new.value, old.value):
        return False
    short, long = sorted((new.value, old.value), key=len)
    return not _narrows(long, short, new.attribute[-1])


def _comparable(one: Words, other: Words) -> bool:
    """Not if they are known to be of different sorts: at 3pm and in room 4, on Linux and on AWS."""
    ours, theirs = sorts(one), sorts(other)
    return not (ours and theirs and ours.isdisjoint(theirs))


def _narrows(long: Words, short: Words, attribute: str) -> bool:
    """Whether the longer value only adds detail: "Oslo with my wife", 80万元 for 80万."""
    extends = long[: len(short)] == short
    if attribute in lexicon.PLACE_ATTRIBUTES:
        return extends or (long[0] in lexicon.PLACES and long[-len(short) :] == short)
    if attribute == "job" and long[-len(short) :] == short:
        return True
    return extends and long[len(short)] in _DETAILS


def _retracts(new: Claim, old: Claim) -> bool:
    """Whether all that is said to stop occurs in the old claim, however that is worded."""
    if not (new.negated and new.announces_change) or old.negated or new.subject != old.subject:
        return False
    stopped = _content(new)
    return bool(stopped) and stopped <= _content(old)


def _content(claim: Claim) -> set[str]:
    words = {*claim.attribute, *" ".join(claim.value).split()} - FUNCTION_WORDS
    return {stem(word) if word.isascii() else word for word in words if word[0] != "<"}


def _other_record(new: Reading, old: Reading) -> bool:
    """Whether each names an identifier, as in "the total is 50, order 731", and not the same."""
    ours, theirs = _identifiers(new), _identifiers(old)
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _identifiers(reading: Reading) -> set[str]:
    return {
        word
        for claim in reading.claims
        if claim.kind == FRAME
        for word in claim.attribute
        if len(word) > 2 and word[-1].isdigit()
    }
