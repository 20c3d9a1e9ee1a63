"""What a later statement does to an earlier one, as the local reader judges it."""

from enum import IntEnum
from typing import NamedTuple

from memories.language import particulars, transitions
from memories.language.answers import question_and_answer, with_question
from memories.language.clauses import clause_spans, standing_alone
from memories.language.dates import without_dates
from memories.language.spelling import is_chinese
from memories.language.terms import terms
from memories.language.words import FIRST_PERSON_WORDS
from memories.providers.reader_format import WORTH_KEEPING, PairLabel
from memories.providers.reader_model import reader
from memories.understanding import thresholds


class Relation(IntEnum):
    COMPATIBLE = 0
    REPEATS = 1
    MAY_REPLACE = 2
    SURELY_REPLACES = 3


class Judgement(NamedTuple):
    relation: Relation
    #: The chance that the earlier statement no longer holds, in whole or in part.
    outdated: float
    #: The earlier statement has a second fact, which still holds.
    partly: bool
    #: False if the two were too long to be read to their ends.
    whole: bool


def judge(earlier: str, later: str) -> Judgement:
    if earlier == later:
        return Judgement(Relation.REPEATS, outdated=0, partly=False, whole=True)
    if not (later := transitions.bearing_on(earlier, later)):
        return Judgement(Relation.COMPATIBLE, outdated=0, partly=False, whole=True)
    # The notes of dates are ours, and would make a change look like a passing event. They still
    # count below, where numbers have to agree.
    chances, whole = reader().compare(without_dates(earlier), without_dates(later))
    replaced = float(chances[PairLabel.REPLACES] + chances[PairLabel.REPLACES_PART])
    outdated = replaced + float(chances[PairLabel.TAKES_BACK])
    partly = bool(chances[PairLabel.REPLACES_PART] > replaced / 3)
    repeats = chances[PairLabel.REPEATS] >= thresholds.REPEATS
    announced = particulars.announces_change(later)
    sure = thresholds.ANNOUNCED_REPLACES if announced else thresholds.SURELY_REPLACES
    # Nothing is replaced or merged on the strength of its opening words alone.
    if whole and replaced >= sure:
        relation = Relation.SURELY_REPLACES
    elif outdated >= thresholds.MAY_REPLACE:
        relation = Relation.MAY_REPLACE
    elif whole and repeats and particulars.agree(earlier, later):
        relation = Relation.REPEATS
    else:
        relation = Relation.COMPATIBLE
    return Judgement(relation, outdated, partly, whole)


def judge_in_turn(earlier: str, turn: str, alone: Judgement) -> Judgement:
    """Judges again by the whole turn. `alone` is the judgement of one statement in it."""
    if earlier.strip(".。 ") in turn:
        return alone
    whole = judge(earlier, turn)
    agreed = (alone.outdated + whole.outdated) / 2 >= thresholds.TWICE_REPLACES
    if whole.whole and (agreed or whole.outdated >= thresholds.TURN_REPLACES):
        return whole._replace(relation=Relation.SURELY_REPLACES)
    return alone


def judge_once_due(earlier: str, once_due: str, today: Judgement) -> Judgement:
    """Judges a plan again as it would be said on its day. `today` is the judgement of its words."""
    if today.relation in (Relation.REPEATS, Relation.SURELY_REPLACES):
        return today
    then = judge(earlier, once_due)
    return then if then.relation == Relation.SURELY_REPLACES else today


def chance_of_forgetting(memory: str, request: str) -> float:
    """That a request to forget, such as "drop what I said about my job", means this memory."""
    chances = reader().compare(without_dates(memory), request).labels
    return float(chances[PairLabel.TAKES_BACK] + chances[PairLabel.REPLACES])


def still_true(earlier: str, later: str) -> str | None:
    """The part of a two-fact statement that a later one leaves true.

    "I have a cat and I live in Leeds", then "I moved to York", leaves "I have a cat". The result is
    empty if nothing worth keeping is left, and None if what is left cannot be cut out safely.
    """
    question, answer = question_and_answer(without_dates(earlier))
    spans = clause_spans(answer)
    if len(spans) < 2:
        return None
    clauses = (with_question(answer[start:end], question) for start, end in spans)
    relations = [judge(clause, later).relation for clause in clauses]
    if min(relations) == Relation.SURELY_REPLACES:
        return ""
    ended = [relation >= Relation.MAY_REPLACE for relation in relations]
    if all(ended) or not any(ended) or ended not in (sorted(ended), sorted(ended, reverse=True)):
        return None
    kept = [span for span, gone in zip(spans, ended, strict=True) if not gone]
    words = standing_alone(answer[kept[0][0] : kept[-1][1]])
    [chances] = reader().sort([words], question, "")
    if chances.kinds[WORTH_KEEPING].sum() < thresholds.KEEP_AS_CHANGE:
        return ""
    if ended[0] and _needs_subject(words, answer[: kept[0][0]]):
        return None
    return with_question(words, question)


def _needs_subject(words: str, before: str) -> bool:
    """A later clause may have left its subject in the first: "Ann lives in Leeds, works at Acme".

    In Chinese that does no harm if the subject is the speaker, who is understood anyway.
    """
    if _opens_with_speaker(words):
        return False
    return not (is_chinese(words) and _opens_with_speaker(before)) or bool(
        particulars.people(before)
    )


def _opens_with_speaker(words: str) -> bool:
    return not FIRST_PERSON_WORDS.isdisjoint(terms(words)[:1])
