"""A model proposes, and the conversation decides: no words of the user's, no memory."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import accumulate
from typing import NamedTuple

from memories.language.dates import resolve
from memories.language.spelling import HAS_HAN, fold, is_chinese, respell
from memories.language.terms import FUNCTION_UNITS, terms
from memories.rules import claims
from memories.rules.fields import MAX_CONTENT
from memories.rules.matches import OPPOSED
from memories.rules.vocabulary import MemoryType
from memories.understanding.candidates import Candidate, Turn
from memories.understanding.local import agreed, asserts, has_signal, in_first_person, own_sentences

#: Under any sensible `hold_below`, so that a person looks.
DOUBTFUL = 0.5
#: The share of a memory's words that may be the model's own.
MOST_REWORDED = 1 / 3
MOST_ATTRIBUTES = 8

_NOT_WORDS = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"\d+")
_NAME = re.compile(r"(?<=[^.!?:] )[A-Z][a-z]+")
_KEY = re.compile(r"\w[\w.-]{0,63}")
# It takes one of these to make a sentence of a request or of a short answer.
_CONNECTIVE = frozenset(
    terms("prefer like want need use live work name call 喜欢 希望 偏好 需要 住 叫")
)
_ABOUT_THE_USER = frozenset(terms("user 用户"))


class Claimed(NamedTuple):
    """A memory as the model gave it."""

    quote: str
    content: str
    memory_type: str
    key: str
    attributes: dict[str, str]
    importance: float
    confidence: float


class _Support(NamedTuple):
    turn: Turn
    #: The whole sentences, so that a quote cannot leave out a "not".
    words: str
    confirmed: bool
    #: The turn with the one before it, whose question it may answer.
    setting: str


def substantiated(claimed: Claimed, turns: Sequence[Turn]) -> Candidate | None:
    support = next(_supports(_bare(claimed.quote), turns), None)
    if support is None or "[masked " in claimed.content:
        return None
    turn = support.turn
    own = in_first_person(support.words) if support.confirmed else support.words
    said = resolve(own, turn.at.date())
    content = resolve(claimed.content, turn.at.date()).text
    confidence = claimed.confidence if 0 <= claimed.confidence <= 1 else DOUBTFUL

    if _in_another_language(content, support.words):
        if not has_signal(support.words):
            return None
        content, confidence = said.text, min(confidence, DOUBTFUL)
    elif _words(content).isdisjoint(_words(support.words)):
        return None
    elif _strays(content, said.text, f"{support.setting} {said.text} {turn.speaker}"):
        # The speaker's own words are the safer memory, if they can stand alone.
        if support.confirmed or not has_signal(support.words):
            confidence = min(confidence, DOUBTFUL)
        else:
            content = said.text

    memory_type = MemoryType.__members__.get(claimed.memory_type.upper(), MemoryType.FACT)
    day = said.day if memory_type == MemoryType.EVENT else None
    key = unicodedata.normalize("NFKC", claimed.key).casefold()
    return Candidate(
        content=content,
        memory_type=memory_type,
        confidence=confidence,
        quote=support.words,
        turn=turn,
        importance=claimed.importance if 0 <= claimed.importance <= 1 else 0.5,
        occurred_at=datetime.combine(day, time(), turn.at.tzinfo) if day else None,
        confirmed=support.confirmed,
        key=key if _KEY.fullmatch(key) and key != "null" else "",
        attributes=_stated(claimed.attributes, support.setting),
    )


def _supports(quote: str, turns: Sequence[Turn]) -> Iterator[_Support]:
    for place, turn in enumerate(turns):
        if not (quote and turn.new and turn.by_user):
            continue
        asked = turns[place - 1].text if place and not turns[place - 1].by_user else ""
        setting = f"{asked} {turn.text}"
        concluded = agreed(asked, turn.text) if asked else []
        if stated := list(filter(asserts, _around(quote, own_sentences(turn.text)))):
            yield _Support(turn, _joined(stated), False, setting)
        # The model may quote the conclusion, or the "yes".
        elif concluded and (quote in _bare(turn.text) or _around(quote, concluded)):
            yield _Support(turn, _joined(concluded), True, setting)


def _around(quote: str, found: list[str]) -> list[str]:
    """The sentences that a quote lies in."""
    bare = [_bare(sentence) for sentence in found]
    if (start := "".join(bare).find(quote)) < 0:
        return []
    ends = accumulate(map(len, bare))
    return [
        sentence
        for sentence, text, end in zip(found, bare, ends, strict=True)
        if end > start and end - len(text) < start + len(quote)
    ]


def _joined(found: list[str]) -> str:
    return ("" if is_chinese(found[0]) else " ").join(found)[: MAX_CONTENT // 2]


def _bare(text: str) -> str:
    """Models change spacing, case and punctuation when they copy."""
    return _NOT_WORDS.sub("", fold(text))


def _words(text: str) -> set[str]:
    return {term for term in terms(text) if " " not in term} - FUNCTION_UNITS - _ABOUT_THE_USER


def _in_another_language(content: str, said: str) -> bool:
    return any(
        is_chinese(a) and not HAS_HAN.search(b) for a, b in ((content, said), (said, content))
    )


def _strays(content: str, said: str, setting: str) -> bool:
    """Whether a memory has what nobody said, or says something else, or of somebody else."""
    ours, theirs = claims.read(content), claims.read(said)
    words, known = _words(content), _words(setting) | _CONNECTIVE
    # What may overwrite a value has no room for a word of the model's own.
    leeway = 0 if any(claim.announces_change for claim in theirs.claims) else MOST_REWORDED
    return (
        len(words - known) > leeway * len(words)
        or not _numbers(content) <= _numbers(setting)
        or not _words(" ".join(_NAME.findall(content)).lower()) <= known
        or claims.relate(ours, theirs) in OPPOSED
        or any(
            path not in theirs.paths and path[-1] == other[-1]
            for path in ours.paths
            for other in theirs.paths
        )
    )


def _numbers(text: str) -> set[str]:
    return {number.lstrip("0") for number in _NUMBER.findall(respell(fold(text)))}


def _stated(attributes: dict[str, str], setting: str) -> dict[str, str]:
    kept = [
        (name, value)
        for name, value in attributes.items()
        if _KEY.fullmatch(name) and 0 < len(value) <= 200 and value in setting
    ]
    return dict(kept[:MOST_ATTRIBUTES])
