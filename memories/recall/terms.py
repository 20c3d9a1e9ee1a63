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

from memories.recall.words import FIRST_PERSON_WORDS, FUNCTION_CHARACTERS, FUNCTION_WORDS, NEGATIONS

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
_TYPOGRAPHY = re.compile("[\u2010-\u2013\u2212\u2019]")
_CONTRACTION = re.compile(r"(?<=[a-z])'(?:s|m|d|re|ve|ll)\b")
_NAME = re.compile(r"(?<=[^.!?] )[A-Z][A-Za-z]*")
_FULL_NAME = re.compile(r"[A-Z][A-Za-z]+(?: (?:& )?[A-Z][A-Za-z]+)+(?![-\dA-Za-z])")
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
    return _split(text, fold(text))


def _split(text: str, folded: str) -> list[str]:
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


def analyze(text: str) -> bytes:
    """All that ranking needs of a text: a `Header` and term codes, as little-endian uint32."""
    folded = fold(text)
    found = _split(text, folded)
    codes = [code(term) for term in found]
    speaker = _SPEAKER.match(text)
    opening = speaker or _OPENING_NAME.match(text)
    traits = (
        CHINESE * is_chinese(folded)
        | ASKS * ("?" in folded)
        | SPOKEN * bool(speaker)
        | FIRST_PERSON * (not FIRST_PERSON_WORDS.isdisjoint(found))
    )
    header = Header(
        traits, _subject(opening[0]) if opening else 0, _particulars(text, found, codes)
    )
    return struct.pack(f"<{len(header) + len(found)}I", *header, *codes)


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
    # The second form lets HT20240137 find HT-2024-0137.
    is_prose = word.replace("-", "").replace("'", "").isalpha()
    if is_prose or len(word) < 4:
        return stems, []
    return stems, [f"={form}" for form in dict.fromkeys((word, "".join(pieces)))]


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


def _particulars(text: str, found: list[str], codes: list[int]) -> int:
    # Chinese does not mark its names, so there every character that carries meaning counts.
    marked = [
        term
        for term, term_code in zip(found, codes, strict=True)
        if term_code & KIND_BITS in (CONTENT, LITERAL)
        and (term in NEGATIONS or not (term.isascii() and term.isalpha()))
    ]
    names = [name for name in _NAME.findall(text) if name != "I"]
    return crc32(" ".join(marked + names).encode())


FUNCTION_UNITS = frozenset(map(_stem, FUNCTION_WORDS)) | FUNCTION_CHARACTERS
