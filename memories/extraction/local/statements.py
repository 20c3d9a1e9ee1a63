"""Judges whether some clauses state what is worth remembering, of which type and how surely."""

import re
from collections.abc import Sequence

from memories.extraction.local.clauses import FOR_THE_MOMENT, LASTING
from memories.extraction.local.topics import BUSINESS, DEFINITE, OWN_AFFAIRS, PEOPLE, ZH_PEOPLE
from memories.extraction.local.wording import either, substance
from memories.rules.vocabulary import MemoryType

# The gate holds a write under 0.8, and lets a change overwrite from 0.9.
TOLD, PLAIN, LOOSE, HEDGED = 0.95, 0.9, 0.85, 0.6

_ADVERBS = (
    r"(?:(?:\w+ly|also|just|still|always|never|often|sometimes|now|already|even|both|all|do|did"
    r"|not|no longer|kind of|used to) |也|都|还|就|很|挺|最|更|不|没|只|超级?|特别|非常|比较|真的?"
    r"|一直|一般|平时|通常|经常|已经|现在|目前|其实|从来?|再|太|刚刚?|个人|自己){0,4}"
)
_SPEAKER = either(
    r"(?<!if )(?<!when )(?<!unless )(?<!whether )(?<!until )(?<!what )(?<!how )(?:i|we) ",
    r"^.{0,8}?(?<![给帮替诉让对跟和问叫请])(?:我们?|咱们?|本人)",
)
# What follows "I" when the talk is of the conversation, the task in hand or a passing mood.
_IN_PASSING = either(
    r"think|thought|guess|suppose|bet|hope|wish|know|knew|see|agree|disagree|understand|mean|meant"
    r"|hear|heard|feel|felt|believe|appreciate|imagine|remember|forgot|said|asked|tried|ran (?:it"
    r"|the|this|into)|clicked|typed|pasted|attached|get|keep getting|need|apologi[sz]e|promise"
    r"|would(?! (?:rather|prefer))|could|should|must|can(?! not (?:eat|drink|have|stand))"
    r"|will(?! be | move| start| go with)|want(?! to (?:be|become|learn)\b| \w+s (?:by|in|sent))"
    r"|have (?:a|an|one|another|some|no) (?:\w+ )?(?:questions?|problem|issue|idea|clue)|have to"
    rf"|(?:am|are|was|were) {_ADVERBS}(?:so |very |a bit |pretty |super )?(?:glad|happy|sorry|sure"
    r"|excited|thrilled|stoked|proud|grateful|thankful|lucky|tired|bored|confused|fine|good|well"
    r"|ok|okay|here|done|back|afraid (?!of)|trying|looking (?:for|forward)|getting|seeing|asking"
    r"|having (?:trouble|issues|problems)|thinking|feeling|hoping|kidding|joking|stuck|doing)"
    r"|(?:love|like|loved|liked|hate) (?:it|that|this|how|the (?:idea|way|sound))",
    r"觉得|感觉|认为|以为|知道|明白|懂|了解|理解|同意|猜|说|问|看[看到了不一]|试|想(?!成为|当|学)"
    r"|要(?!求|去|参加|搬)|需要|来(?!自)|先|等|去(?!年|过|了)|忘|记得|记住|发现|遇到|收到|错|好|是说|的意思"
    r"|有[个一些点]|在(?:想|问|等|听|看|吃|忙)|正在|能|可以|该|应该|走了|睡|回来|心情|开玩笑|考虑",
    before=_ADVERBS,
)
_LIKING = either(
    r"likes?(?<!would like)(?<!s like)|loves?|enjoys?|prefers?|hates?|dislikes?|adore|favou?rite"
    r"|fan of|would rather|can not stand|(?:am|is) into|interested in|want \w+s (?:by|in|sent)",
    "喜欢|喜爱|[热酷最很别不]爱|爱[好吃喝看听玩用]|讨厌|偏[好爱]|习惯|倾向|感兴趣|希望|受不了",
)
_STANDING = either(
    r"am|are|have|own|live|work|study|teach|speak|use|drive|play|eat|drink|run|manage|grew up"
    r"|go by|moved|decided|chose|agreed|signed|bought|joined|graduated|married|was born|go with",
    r"叫|姓|是|住|来自|有|养|用|吃|喝|会|负责|从事|毕业|出生|决定|选|搬|属|[在对].{1,20}(?:工作|上班|上学"
    r"|读|过敏)|(?:今年)?.{1,3}岁",
    before=_ADVERBS,
)
_OWNED = either(r"^(?:\w+ ){0,2}(?:my|our)|(?:is|are) my|with my|for my", "^.{0,4}我们?的")
_THEIR_OWN = either(
    rf"(?:my|our) (?:[\w-]+ ){{0,2}}(?:{PEOPLE}|{OWN_AFFAIRS})s?",
    rf"(?:^.{{0,4}}(?:我|咱)们?家?的?[大小老二三亲前]?|^(?!.{{2,3}}们))(?:{ZH_PEOPLE})"
    r"|^.{0,4}(?:我|咱)们?的?(?:公司|团队|部门|项目|产品|家|名字|生日|电话|手机|邮箱|微信|地址)|^[我本]司",
)
_VALUE_GIVEN = either(
    r"is|are|was|will be|ends?|expires?|starts?|renews?|(?:moved|changed|set) to",
    "是|为|在|[:定]|截止|到期|不超过",
)
_RULE_GIVEN = either(
    r"must|ha(?:s|ve) to|needs? to be|should (?:always|never|be)|go(?:es)? to|uses|runs on|prefers?",
    "(?<![不主重])要|必须|不能|不得|只能|统一|使用|采用|用的是",
)
_HANDLING = (
    "(?:answer|reply|respond|send|e-?mail|mail|post|call|text|contact|phone|address|cc|copy|use"
    "|bill|ship|deliver|format|keep|put|include|avoid|schedule|share|mention|speak|sign|charge)"
)
_ZH_HANDLING = "(?:回[复答]|发|寄|抄送|打电话|联系|叫我|称呼|用|加|放|提|推荐|安排|通知|写|提交)"
_ORDER = either(
    r"(?:you (?:should|must) |i (?:want|need|would like) you to |make sure (?:to|you) )?"
    r"(?:always|never(?! mind| give up| say never)|do not ever) (?!\w+(?:ed|ing)\b|a |an |the |so "
    r"|been|had|here|there|good|great|nice|happy|glad|fun|thought|knew|heard|seen|too |be |have )\w+"
    r"|(?:from now on|going forward|in (?:the )?future|by default)|(?:every time|whenever) (?:i|you)"
    rf"|stop {_HANDLING}?\w*ing|call me (?!at|on|back|when|if|later|tomorrow|now|in|after|a )\w+"
    r"|let us (?:go with|use|stick with|switch to)",
    r"(?:以后|今后|往后|从(?:现在|今天?)(?:起|开始|以后))(?!再[说聊]|有|会|的|可能)|每次.*[都请要先]"
    rf"|.{{0,12}}(?:一律|禁止|严禁|务必|永远不要|千万[别不])|(?:不要|别)再.{{0,8}}{_ZH_HANDLING}"
    r"|叫我(?!们)|称呼我|就?(?:决定|定了)(?:用|选|采用)|就用.{1,20}吧",
    before="(?:please |请|麻烦)?你?",
)
# With no "always", an order is a rule when it covers a kind of thing: "invoices", not "the invoice".
_GENERAL_ORDER = either(
    rf"(?:do not )?{_HANDLING} (?:all |my |our |your )?(?:(?!th|an? |me |us |it |some )\w+ )?"
    r"(?!this|yours|thanks)\w{2,}[^\Wsu]s(?! to (?:this|that))"
    r"|(?:do not )?(?:contact|reach|call|text|e-?mail) (?:me|us) (?:by|via|only|after|before)",
    rf"(?:不要|别|不准|不许).{{0,10}}{_ZH_HANDLING}|.{{2,10}}都(?:要|用|发|寄)",
    before="(?:please |请|麻烦)?",
)
_CONDITION = either(r"^(?:if|unless)", r"如果|^若|的话$")
_LISTENER = either(r"you|your|yours|u|ur", "[你您]")
_TROUBLE = either(
    r"errors?|exception|traceback|bug|crash\w*|fail(?:s|ing)|not (?:work|load|compil|respond)\w*"
    r"|my (?:code|question|point|bad|mistake|pleasure|guess|last message)|(?:this|these) \w+",
    "报错|出错|异常|崩溃|不了\\W*$|打不开|不[上进]去?\\W*$|我的(?:代码|问题|意思|天|错)|这段|这个",
)
_DEMONSTRATIVE_TIME = re.compile(
    r"\bthis (?=week|month|year|morning|summer|winter)|这个(?=月|星期)"
)
_HEDGE = either(
    r"maybe|perhaps|probably|possibly|might|apparently|i (?:think|guess|believe|heard)|not sure",
    "(?<!不)可能|也许|或许|好像|似乎|听说|据说|估计|说不定|应该是|不确定",
)
_BELIEF = re.compile(r"^i (?:think|guess|believe|heard) (?:that )?(?=i |we |my |our )")
_CHANGE = either(
    r"no longer|any ?more|(?:moved|relocated|switched|changed|raised|lowered) (?:\w+ ){0,3}to"
    r"|(?:is|are|am) now|now (?:live|work|use)s?|stopp?(?:ed)? \w+ing|quit|instead",
    "改[成为到用]|换[成到]|变更为|调整[为到]|不再|搬[到去]|[推延]迟到|提前到|戒了",
)
_PROHIBITION = either(
    r"allerg\w+|intoleran\w+|^(?:please |you (?:should|must) )?(?:never|do not|avoid)|must not"
    r"|(?:i|we) never (?!\w+ed\b)\w+|can not (?:eat|drink|have)",
    "过敏|忌口|不耐受|不要|禁止|严禁|不[能得准许]|(?:^|[请万后])别",
)
_PAST = either(
    rf"(?:i|we|{PEOPLE}) (?:have |has )?(?:just |finally |recently |also )?(?:(?!used)\w+[^\We]ed"
    r"|went|got|took|made|met|bought|sold|won|lost|saw|ran|had|gave|paid|sent|left|began|found)",
    r"(?<![为除岁年])了(?!解|\W*$)|[去来到]过|[婚业职]了",
)
_TIMELESS = either(
    r"born|birthday|years old|since|deadline|budget", "岁|生日|出生|预算|截止|[起是]"
)


def confidence_in(plains: Sequence[str], *, told: bool = False) -> float:
    """How surely adjoining clauses state something to remember, or 0. `told`: the user said so."""
    whole = ", ".join(plains)
    confidence = TOLD if told else max(map(_as_an_order, plains))
    if not confidence and not any(map(_CONDITION.search, plains)):
        passing = FOR_THE_MOMENT.search(whole) and _LIKING.search(whole)
        confidence = 0 if passing else max(map(_as_a_claim, plains))
    if confidence and _HEDGE.search(whole):
        # Each doubt costs someone a review, which only an otherwise plain statement is worth.
        return HEDGED if confidence >= PLAIN else 0
    return confidence


def _as_an_order(plain: str) -> float:
    if _ORDER.match(plain):
        return PLAIN
    return LOOSE if _GENERAL_ORDER.match(plain) and not _TROUBLE.search(plain) else 0


def _as_a_claim(plain: str) -> float:
    plain = _BELIEF.sub("", plain)
    if _TROUBLE.search(_DEMONSTRATIVE_TIME.sub("", plain)):
        return 0
    if listener := _LISTENER.search(plain):
        if _LIKING.search(plain) and LASTING.search(plain):
            return LOOSE
        # Only what comes before can be about the speaker, and it has to stand by itself.
        plain = plain[: listener.start()]
        if substance(plain) < 3:
            return 0
    words = substance(plain)
    if words >= 2 and _THEIR_OWN.search(plain):
        return PLAIN
    if BUSINESS.search(plain) and words >= 2:
        if _CHANGE.search(plain) or (_VALUE_GIVEN.search(plain) and DEFINITE.search(plain)):
            return PLAIN
        if _RULE_GIVEN.search(plain) and words >= 3 and not _SPEAKER.search(plain):
            return LOOSE
    for speaker in _SPEAKER.finditer(plain):
        said = plain[speaker.end() :]
        if _IN_PASSING.match(said) or not (words_said := substance(said)):
            continue
        if _STANDING.match(said) or _LIKING.search(said) or _CHANGE.search(said):
            return PLAIN
        if words_said >= (2 if said.isascii() else 3):
            return LOOSE
    return LOOSE if words >= 2 and _OWNED.search(plain) else 0


def type_of(plains: Sequence[str], *, dated: bool) -> MemoryType:
    plain, ordered = ", ".join(plains), any(map(_as_an_order, plains))
    changed = _CHANGE.search(plain)
    if _PROHIBITION.search(plain) and not (changed and ordered):
        return MemoryType.CONSTRAINT
    if ordered or _LIKING.search(plain):
        return MemoryType.PREFERENCE
    # Events never conflict, so a new value has to be a fact in order to replace the old one.
    if changed or _TIMELESS.search(plain):
        return MemoryType.FACT
    return MemoryType.EVENT if dated or _PAST.search(plain) else MemoryType.FACT
