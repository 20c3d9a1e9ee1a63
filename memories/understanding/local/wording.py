"""The plain form of a text that the patterns read, and how much it says."""

import re

from memories.language.spelling import HAN
from memories.language.words import FUNCTION_CHARACTERS, FUNCTION_WORDS

_CONTRACTION = re.compile(
    r"\b(?:can'?t|cannot|won'?t|im|ive|let's)\b|(?:n't|'m|'re|'ve|'ll|'d)\b"
    r"|(?:(?<=\bdo)|(?<=\bdid)|(?<=\bdoes))nt\b"
    r"|(?:(?<=\bit)|(?<=hat)|(?<=here)|(?<=\bhe)|(?<=\bshe)|(?<=\bhow)|(?<=\bwho))'s\b"
)
_IN_FULL = {"cant": "can not", "cannot": "can not", "wont": "will not", "lets": "let us"}
_IN_FULL |= {"im": "i am", "ive": "i have", "nt": " not", "m": " am", "re": " are", "s": " is"}
_IN_FULL |= {"ve": " have", "ll": " will", "d": " would"}

# Courtesies, praise, passing moods and placeholders: a clause of only these says nothing.
_SMALL_TALK = """
    ok okay k yes yeah yep yup no not nope nah sure right correct exactly fine well oh ah aw wow hmm
    um uh huh lol haha hi hello hey bye goodbye thanks thank thx cheers sorry welcome congrats
    congratulations morning evening night luck alright anyway btw actually totally definitely
    absolutely indeed pretty super even still always never ever again already yet now soon later
    today sometimes though good great nice cool awesome amazing wonderful fantastic perfect lovely
    excellent interesting helpful fun best better bad hard tough true wrong glad happy sad tired
    bored hungry sleepy busy excited confused ready done back thing things stuff something anything
    nothing everything one ones lot lots bit little kind way time day same question questions idea
    problem point sense worries mind go going gone went get got getting gotcha make makes made take
    keep see look looks sound sounds know think mean means like love loved enjoy agree understood
    noted continue ahead let care talk help try work works worked say said need want next s
"""
_EMPTY_WORDS = FUNCTION_WORDS | frozenset(_SMALL_TALK.split())
_EMPTY_CHINESE = re.compile(
    "谢谢|多谢|感谢|辛苦|麻烦|客气|抱歉|不好意思|对不起|再见|拜拜|[早晚]安|早上|晚上|收到|明白|知道|了解"
    "|清楚|可以|没错|没事|关系|问题|继续|厉害|不错|喜欢|觉得|开心|高兴|难过|无聊|有点|一下|一点|这样|东西"
    "|事情|意思|道理|现在|今天|真的|非常|特别|确实|当然|原来|如此|加油|稍等|记住|记得"
    f"|[好行嗯哈呵嘿嗨哎唉呀哇噢喔额呃呐啦棒太真挺不没累困饿忙烦懂{''.join(FUNCTION_CHARACTERS)}]"
)
_UNIT = re.compile(rf"[{HAN}]{{1,2}}|[^\W{HAN}]+")


def either(english: str, chinese: str = "", *, before: str = "") -> re.Pattern[str]:
    """One pattern for both languages, in which English matches whole words only."""
    forms = rf"\b(?:{english})\b" + (f"|{chinese}" if chinese else "")
    return re.compile(f"{before}(?:{forms})")


def spelled_out(folded: str) -> str:
    """Without contractions, so that "I'm", "im" and "I am" need one pattern."""
    return _CONTRACTION.sub(lambda short: _IN_FULL[short[0].replace("'", "")], folded)


def substance(plain: str) -> int:
    """About how many words say something. Two Chinese characters count as one."""
    if not plain.isascii():
        plain = _EMPTY_CHINESE.sub("", plain)
    return sum(unit not in _EMPTY_WORDS for unit in _UNIT.findall(plain))
