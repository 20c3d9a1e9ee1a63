"""Tells the clauses that state something from those that ask, request or suppose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memories.language.sentences import fold_in_place
from memories.language.spelling import HAN
from memories.understanding.local.wording import either, spelled_out, substance


class Clause(NamedTuple):
    start: int
    end: int
    plain: str
    #: Neither a question, nor a supposition, nor a request for the moment.
    states: bool


_AUXILIARY = "(?:am|is|are|was|were|do|does|did|can|could|will|would|should|shall|may|have|has)"
_TASK = (
    "translate|summari[sz]e|rewrite|rephrase|proofread|write|draft|compose|create|generate|make"
    "|name|list|give|show|tell|explain|describe|define|compare|find|search|look|check|review|fix"
    "|debug|refactor|implement|add|remove|delete|update|run|open|read|edit|convert|calculate|book"
    "|cancel|recommend|suggest|help|try|play|plan|analy[sz]e|improve|correct|print|install|draw"
    "|remind|repeat|say"
)
_ZH_TASK = (
    "翻译|总结|概括|润色|改写|写(?!作)|生成|列出|列举|推荐|介绍|解释|分析|比较|查|搜|找|看看|检查|修改|修复"
    "|运行|打开|删除|计算|画(?!画)|讲|说说|告诉我|举个|来[一个首]"
)
_PLEASE = r"(?:(?:please|pls|kindly|just|now|then|first) |请你?|麻烦你?|你|先|再|那){0,3}"

_BOUNDARY = re.compile(
    rf"(?:,(?!\d{{3}})|(?<!\d),|;|—| -+ |(?<=[{HAN}]) (?=[{HAN}]))\s*"
    # A question or a request that runs on without a comma.
    r"| (?=(?:so|but|and) (?:what|how|which|where|can you|could you|please)\b)"
    r"| (?=(?:what|how) about (?:you|u)\b|and you\W*$)"
    r"|(?<!what)(?<!how)(?<!where)(?<!why)(?<!when) (?=(?:do|did|are|can|could) you\b)"
)
_LEAD_IN = re.compile(
    r"(?:[-*•\s]|\d\d?[.)] |(?:well|oh|ah|ok|okay|so|and|but|also|plus|btw|by the way|fyi|anyway"
    r"|actually|honestly|yes|yeah|yep|hi|hey|hello|lol|haha|wow|um|hmm|just so you know)(?:[ :]|$)"
    r"|(?:quick )?(?:question|update): |remember (?:that )?(?=i\b|my )|记住(?=我)"
    r"|对了|另外|其实|话说|还有(?=我|$)|顺便(?:说|提)(?:一下|一句)?|不过|但是|而且|所以|嗯|哦)*+"
)
_QUESTION = either(
    rf"^(?:{_AUXILIARY}(?: not)? (?:i|you|u|we|he|she|they|there|my|our|your|anyone)"
    r"|(?:is|are|was|does|did|can|could|will|would|should)(?: not)? (?:it|this|that|the|a|an)"
    rf"|(?:when|where) {_AUXILIARY}|what(?! i | we )s?|which (?!is|was)\w+|who {_AUXILIARY} \w+"
    r"|why|how|any (?:ideas?|tips|advice|suggestions?))"
    r"|i (?:am |was )?(?:just )?(?:wonder(?:ing)?|curious)|(?:want|like|need) to (?:know|ask)",
    r"吗\W*$|(?<![那这什怎多要])么\W*$|^[^在]{1,5}呢\W*$|请问|想(?:问|知道|咨询|了解)|是否|能否|为何"
    r"|难道|如何|([^不])不\1|有没有|多[大久高长远重](?![学数])"
    r"|(?<![不没好十这那前近论管])(?<!没有)(?:什么|怎[么样]|哪(?!怕)|谁|啥|咋|多少|几(?![乎何十百千]))"
    r"(?!.{0,3}[都也])",
)
# These turn all that went before into a question.
_TAG = re.compile(
    rf"(?:right|correct|no|or .*|{_AUXILIARY}(?: not)? (?:i|it|he|she|we|they)"
    r"|is that (?:right|correct)|[对是][吗吧]|对不对|是不是|没错吧|还是.*)\W*"
)
_REQUEST = either(
    rf"(?:{_TASK})(?!(?: (?!wh|how|if|th|it)\w+)? (?:is|was|are|has)\b| (?:of|sure|note)\b|:"
    r"| \w{3,}s (?:in|with|by|without)\b)|let me|let us (?:see|try|start|talk)"
    r"|i (?:need|want|would like) (?:you to|help|some help)",
    rf"帮|给我|替我|(?:{_ZH_TASK})(?!.{{0,6}}[是了])|把.{{1,40}}(?:{_ZH_TASK}|一下)",
    before=_PLEASE,
)
# These reach to the end of the turn: what follows is part of the game.
MAKE_BELIEVE = either(
    r"^(?:let us |let's |now |please |just )?(?:pretend|imagine|suppose|assume|role-?play|act as)"
    r"|let(?: us|'s) say|hypothetically|in (?:this|our) (?:story|role-?play|scenario)",
    "假设|假装|扮演|想象一下|设想一下|打个比方",
)
_SUPPOSITION = either(
    r"if (?:i|we|you|he|she|my \w+) (?:were|was|had|could|won|lived|did)|what if|if only|i wish"
    r"|^if(?=.* would)|supposing",
    r"假如|假使|倘若|如果我们?(?:是|有|能|当)|(?<![主只重需后])要是|(?<![\d后])万一",
)
FOR_THE_MOMENT = either(
    r"for now|this time|this once|for (?:the moment|today)|just today"
    r"|for this (?:one|answer|reply|message|chat|conversation|session|task|question)",
    "这一?次|这回|本次|暂时|暂且|^(?:今天|现在|请|你)?先(?!生)",
)
_LASTING = either(
    r"from now on|going forward|in (?:the )?future|by default|every time|whenever"
    r"|(?:^|, |please |to |should |must )(?:always|never)",
    r"(?:^|[请你我们])(?:以后|今后|往后)|从(?:现在|今天?)(?:起|开始|以后)|每次|一律|默认|始终|永远",
)
_REMEMBER = re.compile(
    r"(?:(?:please|pls|just|can you|could you|i want you to) )*"
    r"(?:(?:remember|(?:keep|bear) in mind|do(?: not|n'?t) forget)(?: this(?=:))?\b"
    r"(?! (?:when|how|what|where|why|who|me|(?:the|that) (?:time|day))\b)(?: that\b| (?=to\b))?"
    r"|(?:make a |take )?note(?: that\b|(?=:))|for (?:future reference|the record))[\s:,]*"
    r"|(?:请|麻烦)?你?(?:帮我|给我|一定|务必)?要?(?:记住|牢记|记一下|记下来?|记好|记着|别忘了)"
    r"(?![了没吗])[哦啊]?[\s:,]*"
)
_SPEAKER = either("i|we|my|our", "(?<![给帮替诉])我")


def clauses(folded: str) -> Iterator[Clause]:
    """The clauses of a folded sentence, each without its lead-in."""
    cuts = [0, *(edge for mark in _BOUNDARY.finditer(folded) for edge in mark.span()), len(folded)]
    spans = [
        (after_lead_in(folded, *span), span[1]) for span in zip(cuts[::2], cuts[1::2], strict=True)
    ]
    parts = [(start, end, spelled_out(folded[start:end])) for start, end in spans if start < end]
    if not parts:
        return
    asked = "?" in folded[-3:]
    last = parts[-1][2]
    unreal = (asked or last.endswith("吗")) and _TAG.fullmatch(last) is not None
    lasting = _LASTING.search(folded) is not None
    passing = not lasting and FOR_THE_MOMENT.search(folded) is not None
    requesting = False
    for start, end, plain in parts:
        question = (asked and end == parts[-1][1]) or _QUESTION.search(plain) is not None
        unreal = unreal or bool(MAKE_BELIEVE.search(plain) or _SUPPOSITION.search(plain))
        request = not lasting and is_request(plain)
        # A question or a task runs on until the speaker turns to themselves.
        requesting = question or request or ((requesting or passing) and not _SPEAKER.search(plain))
        yield Clause(start, end, plain, states=not (unreal or requesting))


def after_lead_in(folded: str, start: int, end: int) -> int:
    lead_in = _LEAD_IN.match(folded, start, end)
    return lead_in.end() if lead_in else start


def is_request(plain: str) -> bool:
    """Whether a clause sets the assistant a task."""
    return _REQUEST.match(plain) is not None


def asserts(sentence: str) -> bool:
    """Whether any of a sentence could support a memory."""
    folded = fold_in_place(sentence.strip())
    if after_remember(folded):
        return True
    return any(clause.states and substance(clause.plain) for clause in clauses(folded))


def after_remember(folded: str) -> int | None:
    """Where the words begin that a sentence asks to have remembered, if it does."""
    for boundary in [None, *list(_BOUNDARY.finditer(folded, 0, 40))[:2]]:
        start = after_lead_in(folded, boundary.end() if boundary else 0, len(folded))
        if lead := _REMEMBER.match(folded, start):
            reminisces = folded.endswith(("?", "吗")) and not lead[0].startswith(("can", "could"))
            return None if reminisces or substance(folded[:start]) else lead.end()
    return None
