"""Recognises a question about how things used to be. No other may be given an old value."""

import re
from datetime import date

from memories.language.particulars import content_words
from memories.language.periods import Period

#: A query with no more words than this, such as "previous address", needs no question word.
TERSE = 4

_ASKS = re.compile(
    r"[?？]|\b(?:what|where|which|who|when|how|did|remind|tell|list|show)\b"
    r"|[吗哪谁啥几]|什么|多少|来着|列出|查一?下"
)
_PAST_TENSE = re.compile(
    r"\b(?:did|was|were|had|have i|have we)\b|那会"
    r"|(?<![么啥何小准及按临同随暂到])时(?![间区])|(?<![不通超经])过(?![来去敏期年节])"
)
# These only look as if they were about the past.
_FALSE_FRIENDS = re.compile(
    r"\b(?:was|were) (?:just )?(?:wondering|hoping|thinking)\b"
    # Advice for "my old dog" is about one that is still there.
    r"|\b(?:should|recommend|suggest|(?:good|best|safe) for)\b[^.?!]{0,60}\bold\b"
    r"|[依仍照]旧|旧金山|原来(?:如此|是?这样)|最早(?=什么时候|啥时候|几|哪天|能|可以)"
    r"|过去(?=[拿取找看接吗]|一[趟下])|(?:(?:周|星期|礼拜).|[明后]天|点|[月年]底)[之以]前"
)
# "Can you resend yesterday's order?" names a day that is over, but asks for something to be done.
_REQUEST = re.compile(
    r"\b(?:(?:can|could|will|would) you(?: please)?|please(?! (?:can|could)))"
    r" (?!please|tell|remind|list|show|check|look|find|remember|recall)"
    r"|(?:重新|再|补)[发寄送]"
)
_FORMERLY = re.compile(
    r"\b(?:(?<!get )(?<!getting )(?<!be )(?<!is )(?<!am )used to|previous(?:ly)?|former(?:ly)?"
    r"|did(?:n't)? [^.?!]{0,30}use to|originally|in the past|back then"
    r"|(?:my|our|the) (?:old|original|earlier|prior))\b"
    r"|\b(?:did|was|were|had)\b[^.?!]{0,80}\b(?:before|earlier|at first|prior to|until)\b"
    r"|\b(?:my|our) last (?:job|employer|company|address|home|car|number)|\bwhen (?:was|were)\b"
    r"|\bbefore (?:i|we|they|he|she) (?:moved|changed|switched|left|joined|upgraded|retired)\b"
    r"|(?:[涨降调]价|搬家|调动|跳槽|离职|退休|升级|换[^,。]{1,3})[以之]?前[^,。]{0,6}[是在住用]"
    # After a verb or a date, 之前 means "by": 周五之前发货.
    r"|(?:^|[我们咱他她你,。 ]|的)(?:以前|之前|此前|过去)"
    r"|[以之]前(?:的|,?[我咱][^,。]{0,3}[在住用是叫])"
    r"|原[来先本]|从前|曾经|最[初早]|一开始|当[初时]|上一[份家任]|前任|旧|老(?:地址|号码)|[住待用]过"
)
# "What did I tell you before?" is about when it was said, and wants what holds now.
_SAID_BEFORE = re.compile(
    r"\b(?:say|said|tell|told|mention\w*|give|gave|ask\w*|discuss\w*)\b[^.?!]{0,40}"
    r"\b(?:before|earlier|previously)\b|[以之]前[^,。]{0,4}(?:说|提|讲|告诉|聊|问|给你|留)"
)


def asks_for_former(folded: str) -> bool:
    """Whether the query asks what was so before, at no particular time."""
    if not _FORMERLY.search(_FALSE_FRIENDS.sub("|", folded)) or _SAID_BEFORE.search(folded):
        return False
    return _wants_an_answer(folded)


def past_periods(folded: str, periods: list[Period], today: date) -> list[Period]:
    """Of the periods that a query names, those that it asks about and that are over."""
    if not (periods and _wants_an_answer(folded)):
        return []
    in_past_tense = _PAST_TENSE.search(_FALSE_FRIENDS.sub("|", folded)) is not None
    if _REQUEST.search(folded) and not in_past_tense:
        return []
    meant = (each.latest(today) if in_past_tense else each for each in periods)
    return [period for period in meant if not period.yearly and period.last < today]


def is_question(folded: str) -> bool:
    return _ASKS.search(folded) is not None


def _wants_an_answer(folded: str) -> bool:
    return is_question(folded) or (
        len(content_words(folded)) <= TERSE and not re.search(r"\b(?:i|we)\b|我", folded)
    )
