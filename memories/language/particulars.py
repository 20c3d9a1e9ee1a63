"""The details on which two statements must agree to be the same: numbers, names and negation.

A model easily takes "80 euros" for "800 euros". Code does not.
"""

import re

from memories.language.answers import question_and_answer
from memories.language.emoji import emoji
from memories.language.spelling import fold, respell
from memories.language.terms import FUNCTION_UNITS, terms
from memories.language.words import FUNCTION_WORDS, NEGATIONS, NUMBER_WORDS, OTHER_PEOPLE

#: A repeat in wholly other words is stored again. That is cheaper than losing a fact to a mistake.
SHARED_WORDS = 0.6

_AMOUNT = re.compile(r"\d+(?:[.:]\d+)*")
_ANSWERS = frozenset(terms("yes yeah yep still right correct"))
_DIGITS = re.compile(r"\d+")
_CAPITALISED = re.compile(r"(?<![A-Za-z])[A-Z][A-Za-z]+")
_IN_MID_SENTENCE = re.compile(r"(?<=[^.!?:] )[A-Z][A-Za-z]+")
_SIGNS = re.compile(r"[$€£¥₹%+#²³¹⁰-⁹]|(?<!\w)-(?=\d)")
# "One" is as often an article, or part of a word such as 一直, as it is a number.
_NUMBER_TERMS = frozenset(term for word in NUMBER_WORDS - {"one", "一"} for term in terms(word))
_NEGATION_TERMS = frozenset(term for word in NEGATIONS for term in terms(word))
_PEOPLE = [frozenset(terms(word)) for word in OTHER_PEOPLE]
_PRONOUNS = {frozenset(terms(word)) for word in ("he", "she", "his", "her", "他", "她")}
_HOW_FAR = re.compile(r"(?<![\d.])\d{1,9}(?:\.\d)?(?= ?(?:%|(?:/|of|out of) ?\d))")
_CHANGE = re.compile(
    r"\b(?:now|nowadays|these days|no longer|any ?more|instead|going forward|as of|after all"
    r"|turn(?:s|ed) out|correction|used to|switch(?:ed|ing)|chang(?:ed|ing)|moved|stop(?:ped)?|quit"
    r"|updated?|raised|lowered|increased|reduced|lifted|dropped|replaced|cancell?ed)\b"
    r"|现在|如今|以后|今后|往后|不再|再也|已经|[改换搬戒]|取消|解除|作废|[调涨降提][到成为整]|不[^,。]{1,8}了"
)
# The same words in a sense that announces nothing: "dropped off a parcel", "raised in Leeds",
# 做完预算以后 ("after", not "from now on"), 戒指 ("a ring", not "to give up").
_NO_CHANGE = re.compile(
    r"\b(?:(?:bus|tram|train|pit|non|full)[ -]stop|stop(?:ped)? (?:by|over|off)|dropped (?:off|by)"
    r"|(?:born and|was|were) raised (?:in|by|as)|(?:am|is|are|be|get|got|getting|['’]m) used to"
    r"|(?:every )?now and (?:then|again)|lifted weights|changing room|after all (?:the|of|that))\b"
    r"|(?:[完过][^,。 ]{0,6}|了[^,。 ]{1,6}|[点时饭班课钟])以后|(?<=[^今此,。 ])以后(?=[,的])"
    r"|[出体表]现在|戒指|[钻婚]戒|[交兑]换|换[乘季算气]|改天|批改|搬运|提成|差不多|不小心|不错"
)


def content_words(text: str) -> set[str]:
    return {term for term in terms(text) if " " not in term} - FUNCTION_UNITS


def numbers(text: str) -> set[str]:
    return {number.lstrip("0") for number in _DIGITS.findall(respell(fold(text)))}


def names(text: str) -> set[str]:
    """Capitalised words that do not open a sentence, as `content_words` would give them."""
    return content_words(" ".join(_IN_MID_SENTENCE.findall(text)).lower())


def people(text: str) -> set[frozenset[str]]:
    """The relatives, friends and workmates that a text speaks of, each as its terms."""
    found = set(terms(text))
    return {person for person in _PEOPLE if person and person <= found}


def negates(text: str) -> bool:
    return not content_words(text).isdisjoint(_NEGATION_TERMS)


def agree(earlier: str, later: str) -> bool:
    """Whether the later statement keeps every number and negation, and brings no other name."""
    old, new = content_words(earlier), content_words(later)
    question, answer = question_and_answer(later)
    if question:
        # The question may name both sides of a doubt, so only the answer has to agree.
        return (
            numbers(answer) <= numbers(earlier)
            and names(f"it is {answer}") - _ANSWERS <= old
            and not negates(answer)
        )
    openings = [_CAPITALISED.match(text) for text in (earlier, later)]
    subjects = {m[0].lower() for m in openings if m and m[0].lower() not in FUNCTION_WORDS}
    mentioned = names(earlier) | names(later)
    return (
        len(new & old) >= SHARED_WORDS * len(new)
        and _amounts(earlier) == _amounts(later)
        and old & _NUMBER_TERMS == new & _NUMBER_TERMS
        and negates(earlier) == negates(later)
        and set(_SIGNS.findall(later)) == set(_SIGNS.findall(earlier))
        and set(emoji(later)) <= set(emoji(earlier))
        # Ids, paths and addresses.
        and {word for word in new if word.startswith("=")} <= old
        and names(later) <= old
        # "My boss has a PhD" and "My colleague has a PhD".
        and people(earlier) ^ people(later) <= _PRONOUNS
        # "Ann reads with Bob" and "Bob reads with Ann".
        and not (len(subjects) == 2 and content_words(" ".join(subjects)) & mentioned)
        # "Ann likes tea" and "Bob likes tea".
        and not (len(subjects) == 2 and content_words(" ".join(subjects)).isdisjoint(old & new))
    )


def announces_change(text: str) -> bool:
    """Whether the words themselves say that something is different now."""
    return _CHANGE.search(_NO_CHANGE.sub("。", fold(text))) is not None


def is_progress(earlier: str, later: str) -> bool:
    """Whether two notes differ only in how far something has got: "3 of 9", then "9 of 9"."""
    return earlier != later and _HOW_FAR.sub("", fold(earlier)) == _HOW_FAR.sub("", fold(later))


def _amounts(text: str) -> list[str]:
    return _AMOUNT.findall(respell(fold(text)))
