"""Text as clauses of words, with one spelling for numbers, units and contractions."""

import re
from decimal import Decimal
from typing import Any

from memories.language.spelling import HAN, fold, respell
from memories.rules.claims import grammar, lexicon

Words = tuple[str, ...]

_LETTER = rf"[^\W{HAN}]"
# A Chinese character, a number before its unit, a word or code, or any other sign.
_ATOM = re.compile(
    rf"[{HAN}]|\d+(?:\.\d+)?(?=(?:cm|kg|km|[ap]m|ms|[mg]b|k)(?![a-z\d]))"
    rf"|\.+/|(?:(?<!\S)[.!])?{_LETTER}+(?:[-.@/:+]+{_LETTER}+)*|'s\b|[^ \t\r\"“”「」]"
)
_CONTRACTIONS = {"can't": "can not", "won't": "will not", "n't": " not", "'m": " am", "'re": " are"}
_CONTRACTIONS |= {"'ve": " have", "he's": "he is", "it's": "it is", "that's": "that is"}
_CONTRACTION = re.compile(rf"(?:{'|'.join(_CONTRACTIONS)})\b")
_DAY_OF_MONTH = re.compile(r"(月\d\d?)号")
_TITLES = grammar.words("dr mr mrs prof st")
_BREAKS = frozenset([*",.;!?。\n", "and", "but", "so", "because"])
_SPEAKERS = ("i", "we")

is_number = re.compile(r"\d{1,18}(?:\.\d{1,9})?").fullmatch
_SCALES = {"百": 100, "千": 10**3, "万": 10**4, "亿": 10**8}
_SCALES |= {"hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}
_DIGITS = ["", *"一二三四五六七八九"]
_CHINESE_NUMERALS = {"两": "2"} | {
    (f"{_DIGITS[n // 10]}十" if n > 19 else "十" * (n // 10)) + _DIGITS[n % 10]: str(n)
    for n in range(1, 100)
}
_ENGLISH_NUMERALS = grammar.classes(
    """1: one; 2: two; 3: three; 4: four; 5: five; 6: six; 7: seven; 8: eight; 9: nine; 10: ten;
    12: twelve; 15: fifteen; 20: twenty; 30: thirty; 40: forty; 50: fifty; 60: sixty; 90: ninety"""
)
_QUANTITY_WORDS = frozenset({*_SCALES, *_ENGLISH_NUMERALS, *lexicon.UNITS})


def _phrase_tree() -> dict[str, Any]:
    """Every listed phrase, atom by atom. The empty key holds the phrase that ends there."""
    tables = [
        table
        for module in (grammar, lexicon)
        for name, table in vars(module).items()
        if name.isupper()
    ]
    tree: dict[str, Any] = {}
    for phrase in set(_CHINESE_NUMERALS).union(*tables):
        atoms = _ATOM.findall(phrase.replace("_", " "))
        if len(atoms) > 1:
            node = tree
            for atom in atoms:
                node = node.setdefault(atom, {})
            node[""] = phrase
    return tree


_PHRASES = _phrase_tree()


def _join_phrases(atoms: list[str]) -> list[str]:
    words: list[str] = []
    taken, count = 0, len(atoms)
    for start, word in enumerate(atoms):
        if start < taken:
            continue
        node, end = _PHRASES.get(word), start + 1
        while node and end < count and (node := node.get(atoms[end])):
            end += 1
            if "" in node:
                word, taken = node[""], end
        words.append(word)
    return words


def _spell_quantities(words: list[str]) -> list[str]:
    """Write 八十万元 as 800000 cny, and $5k as 5000 usd."""
    spelt = [""]
    for word in words:
        if word in _SCALES or word in lexicon.UNITS:
            # Chinese numerals are left alone elsewhere, since names are full of them.
            number = _CHINESE_NUMERALS.get(spelt[-1], spelt[-1])
            if is_number(number):
                if word in _SCALES:
                    spelt[-1] = f"{(Decimal(number) * _SCALES[word]).normalize():f}"
                    continue
                spelt[-1], word = number, lexicon.UNITS[word]
        spelt.append(_ENGLISH_NUMERALS.get(word, word))
    for at in range(len(spelt) - 2, 0, -1):
        if spelt[at] in "$€£" and is_number(spelt[at + 1]):
            spelt[at : at + 2] = spelt[at + 1], lexicon.UNITS[spelt[at]]
    return spelt[1:]


def clauses(text: str) -> list[Words]:
    text = respell(fold(text))
    if "'" in text:
        text = _CONTRACTION.sub(lambda short: _CONTRACTIONS[short[0]], text)
    if "号" in text:
        text = _DAY_OF_MONTH.sub(r"\1日", text)
    words = _join_phrases(_ATOM.findall(text))
    if not _QUANTITY_WORDS.isdisjoint(words):
        words = _spell_quantities(words)

    found, start = [], 0
    for at in [at for at, word in enumerate(words) if word in _BREAKS]:
        if _ends_clause(words, start, at):
            found.append(tuple(words[start : at + (words[at] == "?")]))
            # "I sold up and moved to Oslo": the second verb has the subject of the first.
            shared = words[start] in _SPEAKERS and words[at] in ("and", "but")
            if shared and words[at + 1] in grammar.VERBS:
                words[at], start = words[start], at
            else:
                start = at + 1
    return [clause for clause in (*found, tuple(words[start:])) if clause]


def _ends_clause(words: list[str], start: int, at: int) -> bool:
    if not words[at].isalpha():
        return words[at] != "." or words[at - 1] not in _TITLES
    # "I live in Oslo and work at Acme" is two clauses; "Ann and I live in Oslo" is one.
    following = words[at + 1] if at + 1 < len(words) else ""
    if words[at] in ("so", "because") and following != "i":
        return False
    if following not in grammar.SELF and following not in grammar.VERBS:
        return False
    if words[start] in _SPEAKERS and at - start > 2 and following in ("i", "moved_to"):
        return True
    return not grammar.VERBS.keys().isdisjoint(words[start:at])
