"""What the local reader's network is given, and what it answers. Training uses the same code."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from sentencepiece import SentencePieceProcessor

from memories.language.spelling import simplified

MAX_TOKENS = 128
#: After this many layers, a pair that is plainly compatible is let go. Most pairs are.
SCREENING_LAYERS = 6

_START, _SEPARATOR = 1, 2
_QUESTION_TOKENS, _OPENING_TOKENS = 32, 20


class ClauseKind(IntEnum):
    """training/FORMAT.md defines each."""

    NONE = 0
    FACT = 1
    PREFERENCE = 2
    CONSTRAINT = 3
    EVENT = 4
    TASK_STATE = 5
    FORGET = 6
    ASIDE = 7
    PRETEND = 8
    RESUME = 9


WORTH_KEEPING = [kind for kind in ClauseKind if ClauseKind.FACT <= kind <= ClauseKind.TASK_STATE]


class ClauseTrait(IntEnum):
    #: It belongs to the same statement as the clause before it.
    CONTINUES = 0
    #: It makes sense only after the turn before it: "Tuesdays", "yes please", "scratch that".
    REFERS_BACK = 1
    HEDGED = 2


class PairLabel(IntEnum):
    """What a later statement does to an earlier one."""

    COMPATIBLE = 0
    REPEATS = 1
    REPLACES = 2
    REPLACES_PART = 3
    TAKES_BACK = 4


class Passage(NamedTuple):
    """One run of the network."""

    tokens: list[int]
    #: Where each clause lies among the tokens or, for a pair, each of the two statements.
    spans: list[tuple[int, int]]
    #: False if some words did not fit.
    whole: bool = True


class Tokenizer:
    def __init__(self, model: bytes) -> None:
        self._pieces = SentencePieceProcessor(model_proto=model)

    def pair(self, earlier: str, later: str) -> Passage:
        old, new = self._encode(earlier), self._encode(later)
        room = MAX_TOKENS - 3
        whole = len(old) + len(new) <= room
        old = old[: max(room // 2, room - len(new))]
        new = new[: room - len(old)]
        spans = [(1, len(old) + 2), (len(old) + 2, len(old) + len(new) + 3)]
        return Passage([_START, *old, _SEPARATOR, *new, _SEPARATOR], spans, whole)

    def turn(self, clauses: Sequence[str], question: str, fiction: str) -> Iterator[Passage]:
        """A turn's clauses, behind the assistant's last words and the opening of any role-play.

        A long turn takes several passages. Each later one repeats how the turn began, which may
        have been "Translate this:", and the end of the passage before it.
        """
        setting = self._encode(fiction)[:_OPENING_TOKENS]
        asked = self._encode(question[-400:])[-_QUESTION_TOKENS:]
        tokens = [_START, *setting, *asked, _SEPARATOR]
        first = len(tokens)
        opening: list[int] = []
        spans: list[tuple[int, int]] = []
        for clause in clauses:
            encoded = self._encode(clause)[: MAX_TOKENS // 2] or [_SEPARATOR]
            if len(tokens) + len(encoded) >= MAX_TOKENS:
                yield Passage([*tokens, _SEPARATOR], spans)
                opening = opening or tokens[first : first + _OPENING_TOKENS]
                tokens = [_START, *setting, _SEPARATOR, *opening, *tokens[-_OPENING_TOKENS:]]
                spans = []
            spans.append((len(tokens), len(tokens) + len(encoded)))
            tokens += encoded
        if spans:
            yield Passage([*tokens, _SEPARATOR], spans)

    def _encode(self, text: str) -> list[int]:
        return self._pieces.encode(simplified(text))
