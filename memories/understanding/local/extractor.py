"""Turns the user's explicit statements into candidates."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import groupby, islice
from typing import NamedTuple

from memories.language.dates import resolve
from memories.language.sentences import fold_in_place, sentence_spans
from memories.rules.vocabulary import MemoryType
from memories.understanding.candidates import Candidate, Turn
from memories.understanding.local.clauses import MAKE_BELIEVE, Clause, after_remember, clauses
from memories.understanding.local.quoted import own_words
from memories.understanding.local.replies import agreed, answer_in_full, in_first_person
from memories.understanding.local.statements import PLAIN, confidence_in, type_of
from memories.understanding.local.wording import either, spelled_out, substance

MOST_PER_TURN = 20
LONGEST_SENTENCE = 1000  # characters; a longer one is pasted data
_IMPORTANCE = {MemoryType.CONSTRAINT: 0.8, MemoryType.PREFERENCE: 0.6, MemoryType.EVENT: 0.4}
_SECRET = re.compile(r"\[masked [a-z ]+\]")
_QUALIFIES = re.compile(r"^(?:today|from now on|going forward|今天|现在)\W*$")
_NEW_SUBJECT = re.compile(r"(?:,? and |[,;] ?)(?=i\b|(?:my|our) \w+ (?:\w+ )?(?:is|are) |我)")
_HAS_VERB = either("i|is|are", "我.{2}")
_REFERS_BACK = either("it|s?he|they|them|him|there|that|too|because", "[他她它那也]|因为")


class Statement(NamedTuple):
    #: As they stand in the text.
    words: str
    #: Its clauses, folded and spelled out.
    plains: list[str]
    confidence: float


def extract(turns: Sequence[Turn]) -> list[Candidate]:
    candidates: list[Candidate] = []
    for before, turn in zip([None, *turns], turns, strict=False):
        if turn.new and turn.by_user:
            prompt = before.text if before and not before.by_user else ""
            candidates += islice(_candidates(turn, prompt), MOST_PER_TURN)
    return candidates


def statements(text: str) -> Iterator[Statement]:
    """What a text states in its writer's own voice that is worth remembering."""
    own = own_words(text)
    announced = False  # by a "Remember:" on the line before
    for start, end in sentence_spans(own):
        if end - start > LONGEST_SENTENCE:
            continue
        sentence, folded = text[start:end], fold_in_place(own[start:end])
        told = after_remember(folded)
        if told is None and not announced:
            yield from _stated(sentence, folded)
            if MAKE_BELIEVE.search(folded):
                return
        else:
            yield from _dictated(sentence[told:], folded[told:])
        announced = told == len(folded) and folded.endswith(":")


def _stated(sentence: str, folded: str) -> Iterator[Statement]:
    for usable, group in groupby(clauses(folded), _is_usable):
        run = list(group) if usable else []
        # Small talk at either end is no part of the statement.
        telling = [index for index, clause in enumerate(run) if _tells(clause)]
        if not telling:
            continue
        run = run[telling[0] : telling[-1] + 1]
        plains = [clause.plain for clause in run]
        if confidence := confidence_in(plains):
            span = slice(run[0].start, run[-1].end)
            whole = Statement(sentence[span], plains, confidence)
            yield from _apart(sentence[span], folded[span]) or [whole]


def _apart(words: str, folded: str) -> list[Statement]:
    """Joined statements, if each is plain by itself: they may later change separately."""
    joint = _NEW_SUBJECT.search(folded)
    if not joint or not _HAS_VERB.search(folded, 0, joint.start()) or _REFERS_BACK.search(folded):
        return []
    sides = [slice(joint.start()), slice(joint.end(), None)]
    first, rest = (list(_stated(words[side], folded[side])) for side in sides)
    plain = first and rest and all(part.confidence >= PLAIN for part in first + rest)
    return first + rest if plain else []


def _dictated(sentence: str, folded: str) -> Iterator[Statement]:
    if folded.startswith("to "):  # an errand, unless it is a rule
        yield from _stated(sentence[3:], folded[3:])
    elif _SECRET.search(folded):
        yield from _stated(sentence, folded)
    elif substance(plain := spelled_out(folded)):
        yield Statement(sentence.rstrip("?？"), [plain], confidence_in([plain], told=True))


def _is_usable(clause: Clause) -> bool:
    return clause.states and not _SECRET.search(clause.plain)


def _tells(clause: Clause) -> bool:
    return bool(substance(clause.plain) or _QUALIFIES.search(clause.plain))


def _candidates(turn: Turn, prompt: str) -> Iterator[Candidate]:
    for sentence in agreed(prompt, turn.text):
        for statement in statements(in_first_person(sentence)):
            yield _candidate(statement, turn, quote=sentence, confirmed=True)
    for statement in statements(answer_in_full(prompt, turn.text)):
        yield _candidate(statement, turn, quote=turn.text.strip())
    seen = set()
    for statement in statements(turn.text):
        if statement.words not in seen:
            seen.add(statement.words)
            yield _candidate(statement, turn, quote=statement.words)


def _candidate(statement: Statement, turn: Turn, quote: str, confirmed: bool = False) -> Candidate:
    content, day = resolve(statement.words.strip(), turn.at.date())
    memory_type = type_of(statement.plains, dated=day is not None)
    happened = day if memory_type is MemoryType.EVENT else None
    return Candidate(
        content=content,
        memory_type=memory_type,
        confidence=statement.confidence,
        quote=quote,
        turn=turn,
        importance=_IMPORTANCE.get(memory_type, 0.5),
        occurred_at=datetime.combine(happened, time(), turn.at.tzinfo) if happened else None,
        confirmed=confirmed,
    )
