"""Splitting Chinese and English text into terms, and what is stored of them."""

import re
import struct
import threading
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

import opencc
import Stemmer

from memories.recall.words import (
    FIRST_PERSON_WORDS,
    FUNCTION_CHARACTERS,
    FUNCTION_WORDS,
    NEGATIONS,
    NUMBER_WORDS,
)

_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_UNSPACED = _HAN + "\u3040-\u30ff"
_LETTER = rf"[^\W_{_UNSPACED}]"
_JOINER = r"(?:[-_./\\@+']|:(?=\d\d\b))"
_HAS_HAN = re.compile(f"[{_HAN}]")
# A run of characters, a word with whatever is joined to it, or a mark that ends a phrase.
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|({_LETTER}+(?:{_JOINER}{_LETTER}+)*)|[^ ]")
_PIECE = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_ZERO_CENTS = re.compile(r"(?<=\d)\.00?(?![.\d])")
_CENTS = re.compile(r"\d+\.\d0")
_TYPOGRAPHY = re.compile("[\u2010-\u2013\u2212\u2019]")
_CONTRACTION = re.compile(r"(?<=[a-z])'(?:s|m|d|re|ve|ll)\b")
_NAME = re.compile(r"(?<=[^.!?] )[A-Z][A-Za-z]+")
_SIGN = re.compile(r"""[^\w\s.,;:!?'"()。、“”‘’…~-]|-(?=\d)""")
_FULL_NAME = re.compile(r"(?<![A-Za-z])[A-Z][A-Za-z]+(?: (?:& )?[A-Z][A-Za-z]+)+(?![-\dA-Za-z])")
_SPEAKER = re.compile(r"[^\W\d]{1,20}(?: \w{1,20})?(?=[:：])")
_OPENING_NAME = re.compile(r"[A-Z][a-z]+")

_simplifier = opencc.OpenCC("t2s")
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()

# A term's code is a hash whose two low bits say what kind of term it is.
KIND_BITS = 3
CONTENT, FUNCTION, PAIR, LITERAL = range(4)
# The bits of `Header.traits`.
CHINESE = 1
ASKS = 2
SPOKEN = 4  # opens with its speaker, as in "Ann: hello"
FIRST_PERSON = 8


class Header(NamedTuple):
    """The start of an analysis. The codes of the text's terms follow it, in order."""

    traits: int
    subject: int  # the code of the speaker or the opening name
    particulars: int  # a hash of the numbers, names and negations
    wording: int  # a hash of the content words, in order


def fold(text: str) -> str:
    """Remove the differences of width, case and traditional script."""
    text = unicodedata.normalize("NFKC", text).casefold()
    if not _HAS_HAN.search(text):
        return text
    # The converter takes C strings of valid UTF-8.
    return _simplifier.convert(text.replace("\0", " ").encode(errors="replace").decode())


def terms(text: str) -> list[str]:
    """Stems and characters in order, with the pair that each two neighbours make between them.

    At the end come whole ids, amounts, paths, addresses and capitalised names, behind "=".
    """
    return split(text, fold(text))


def split(text: str, folded: str) -> list[str]:
    """`terms`, for a caller that has folded the text already."""
    found: list[str] = []
    literals: list[str] = []
    previous = ""
    for characters, word in _TOKEN.findall(_respell(folded)):
        units: Iterable[str] = characters
        if word:
            units, whole = _read_word(word)
            literals += whole
        elif not characters:
            previous = ""
        for unit in units:
            if previous:
                found.append(f"{previous} {unit}")
            found.append(unit)
            previous = unit
    return found + literals + _full_names(text)


def code(term: str) -> int:
    if " " in term:
        kind = PAIR
    elif term[0] == "=":
        kind = LITERAL
    else:
        kind = FUNCTION if term in FUNCTION_UNITS else CONTENT
    return crc32(term.encode()) & ~KIND_BITS | kind


def analyze(text: str, key: str = "", details: Iterable[str] = ()) -> bytes:
    """All that ranking needs of a text: a `Header` and term codes, as little-endian uint32.

    The words of a key are terms too: "PDF" under `invoice.format` is about invoices. The same text
    with another key or other `details` is not a repeat.

    It is not readable, but a dictionary would recover much of the text: erase the two together.
    """
    folded = fold(text)
    found = split(text, folded)
    codes = [code(term) for term in (found + terms(key) if key else found)]
    content = [term for term in found if " " not in term and term not in FUNCTION_UNITS]
    particulars = [term for term in content if term in _MARKED or term[0] in "=0123456789"]
    speaker = _SPEAKER.match(text)
    opening = speaker or _OPENING_NAME.match(text)
    header = Header(
        traits=CHINESE * is_chinese(folded)
        | ASKS * ("?" in folded)
        | SPOKEN * bool(speaker)
        | FIRST_PERSON * (not FIRST_PERSON_WORDS.isdisjoint(found)),
        subject=_subject(opening[0]) if opening else 0,
        particulars=_digest(particulars + _NAME.findall(text)),
        # Signs are not terms, yet they tell C from C++ and $5 from -€5.
        wording=_digest([*content, *_SIGN.findall(folded), *key.split(), *sorted(details)]),
    )
    return struct.pack(f"<{len(header) + len(codes)}I", *header, *codes)


def is_chinese(text: str) -> bool:
    """Whether characters carry much of the text. One says about as much as four letters."""
    return not text.isascii() and len(_HAS_HAN.findall(text)) * 6 > len(text)


def _respell(folded: str) -> str:
    """Give one spelling to what people type in several: 1,200.00, dashes, apostrophes."""
    folded = _TYPOGRAPHY.sub(lambda mark: "'" if mark[0] == "\u2019" else "-", folded)
    if "'" in folded:
        folded = _CONTRACTION.sub("", folded).replace("n't", " not")
    if "," in folded:
        folded = _THOUSANDS.sub("", folded)
    return _ZERO_CENTS.sub("", folded) if ".0" in folded else folded


def _read_word(word: str) -> tuple[list[str], list[str]]:
    """A word's stems, and the forms under which it must match exactly."""
    if word.isalpha():
        return [_stem(word)], []
    pieces = _PIECE.findall(word)
    stems = [_stem(piece) for piece in pieces]
    is_prose = word.replace("-", "").replace("'", "").isalpha()
    if is_prose or len(word) < 4:
        return stems, []
    # The second form lets HT20240137 find HT-2024-0137.
    forms = [word, "".join(pieces)]
    if _CENTS.fullmatch(word):
        forms.append(word[:-1])  # 12.50 is 12.5 too, but keeps its own form: 3.10 is not 3.1
    return stems, [f"={form}" for form in dict.fromkeys(forms)]


def _full_names(text: str) -> list[str]:
    """Names of several words, so that Acme Foods is not taken for New Acme Foods."""
    names = []
    for name in _FULL_NAME.findall(text):
        words = [word for word in name.lower().split() if word not in FUNCTION_WORDS]
        if len(words) > 1:
            names.append("=" + "-".join(words))
    return names


def _stem(word: str) -> str:
    with _stemmer_lock:
        return _stemmer.stemWord(word)


def _subject(opening: str) -> int:
    """The code of a speaker's or subject's name, as a query would have it."""
    found = terms(opening)
    if len(found) > 1 and _HAS_HAN.match(found[0]):
        return code(found[1])
    return code(found[0]) if found else 0


def _digest(words: list[str]) -> int:
    return crc32(" ".join(words).encode(errors="replace"))


FUNCTION_UNITS = frozenset(map(_stem, FUNCTION_WORDS)) | FUNCTION_CHARACTERS
_MARKED = frozenset(map(_stem, NEGATIONS | NUMBER_WORDS))
