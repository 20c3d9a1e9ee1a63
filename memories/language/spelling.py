"""Normalizes text, so that different spellings of the same thing compare equal."""

import re
import threading

import opencc
import Stemmer

from memories.language.normal_forms import normalize

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HAS_HAN = re.compile(f"[{HAN}]")

_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_ZERO_CENTS = re.compile(r"(?<=\d)\.00?(?![.\d])")
_TYPOGRAPHY = re.compile("[\u2010-\u2013\u2212\u2019]")

_simplifier = opencc.OpenCC("t2s")
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def fold(text: str) -> str:
    """Remove the differences of width, case and traditional script.

    A pattern for folded text must spell the Chinese comma as ",". The full stop "。" is unchanged.
    """
    return simplified(normalize("NFKC", text).casefold())


def simplified(text: str) -> str:
    if not HAS_HAN.search(text):
        return text
    # The converter takes C strings of valid UTF-8.
    return _simplifier.convert(text.replace("\0", " ").encode(errors="replace").decode())


def respell(folded: str) -> str:
    """Normalizes numbers (1,200.00 becomes 1200), dashes and apostrophes."""
    folded = _TYPOGRAPHY.sub(lambda mark: "'" if mark[0] == "\u2019" else "-", folded)
    if "," in folded:
        folded = _THOUSANDS.sub("", folded)
    return _ZERO_CENTS.sub("", folded) if ".0" in folded else folded


def stem(word: str) -> str:
    with _stemmer_lock:
        return _stemmer.stemWord(word)


def is_chinese(text: str) -> bool:
    """Whether over a sixth of the text is Chinese characters, each worth about four letters."""
    return not text.isascii() and len(HAS_HAN.findall(text)) * 6 > len(text)
