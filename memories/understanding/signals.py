"""Quick estimates of how much a text matters, for paths that cannot wait for a reader."""

import re

from memories.language.sentences import sentences
from memories.language.spelling import HAN, fold
from memories.language.words import FUNCTION_CHARACTERS, FUNCTION_WORDS

#: Only this much of a text is looked at.
GLANCE = 600

_COURTESIES = """
    ok okay yes yeah yep no nope sure right fine well oh ah wow hmm lol haha hi hello hey bye thanks
    thank cheers sorry good great nice cool perfect got go continue see sounds s m t ll re
"""
_EMPTY_WORDS = FUNCTION_WORDS | frozenset(_COURTESIES.split())
_EMPTY_CHINESE = re.compile(
    f"谢谢|再见|收到|明白|知道|可以|继续|[好行嗯哈噢{''.join(FUNCTION_CHARACTERS)}]"
)
_UNIT = re.compile(rf"[{HAN}]{{1,2}}|[^\W{HAN}]+")
_PERSONAL = re.compile(r"\b(?:i|im|my|we|our|always|never|remember|forget)\b|[我咱]|以后|记|忘")
_PARTICULAR = re.compile(r"\d|@|\b(?:must|decided|agreed)\b|必须|不[要能]|决定")


def salience(sentence: str) -> int:
    """From 0 to 3: says nothing; says something; gives a detail or a rule; is about the speaker."""
    folded = fold(sentence[:GLANCE])
    words = sum(unit not in _EMPTY_WORDS for unit in _UNIT.findall(_EMPTY_CHINESE.sub("", folded)))
    if not words:
        return 0
    if folded.rstrip().endswith(("?", "吗")):
        return 1
    return 3 if _PERSONAL.search(folded) else 2 if _PARTICULAR.search(folded) else 1


def highest_salience(text: str) -> int:
    return max(map(salience, sentences(text)), default=0)
