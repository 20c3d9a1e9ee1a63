"""Judges whether some clauses state what is worth remembering, how surely and of which type."""

import re
from collections.abc import Sequence

from memories.rules.vocabulary import MemoryType
from memories.understanding.local import topics
from memories.understanding.local.clauses import FOR_THE_MOMENT
from memories.understanding.local.wording import either, substance

# The gate holds a write under 0.8, and lets a change overwrite from 0.9.
TOLD, PLAIN, LOOSE, HEDGED = 0.95, 0.9, 0.85, 0.6

_SPEAKER = either(
    r"(?<!if )(?<!when )(?<!unless )(?<!whether )(?<!until )(?<!what )(?<!how )(?:i|we) ",
    r"^.{0,8}?(?<![给帮替诉让对跟和问叫请醒])(?:我们?|咱们?|本人)",
)
_LISTENER = either("you|your|yours|u|ur", "[你您]")
_CONDITION = either("^(?:if|unless)", "如果|^若|的话$")
_HEDGE = either(
    "maybe|perhaps|probably|possibly|might|apparently|i (?:think|guess|believe|heard)|not sure",
    "(?<!不)可能|也许|或许|好像|似乎|听说|据说|估计|说不定|应该是|不确定|(?:感觉|怀疑)我",
)
_BELIEF = re.compile(r"^i (?:think|guess|believe|heard) (?=i |we |my |our )|^我(?:感觉|怀疑)(?=我)")

# What follows "I" is of four kinds. It may be about the conversation or a passing mood,
_ADVERBS = (
    r"(?:(?:\w+ly|also|just|still|always|never|often|sometimes|now|already|even|both|all|do|did"
    r"|not|might|no longer|kind of|used to|have(?= \w+ed\b)) |也|都|还|就|很|挺|最|更|不|没有?|只"
    r"|超级?|特别|非常|比较|真的?|一直|一般|平时|通常|经常|已经|现在|目前|其实|从来?|再|太|刚刚?"
    r"|个人|自己|怎么|可能|好像){0,4}"
)
_IN_PASSING = either(
    r"think|thought|guess|suppose|bet|hope|wish|know|knew|see|agree|disagree|understand|meant?"
    r"|heard?|feel|felt|believe|appreciate|imagine|remember|forgot|said|ask(?:ed)?|tried|clicked"
    r"|typed|pasted|attached|keep getting|need(?! \w+ access)|apologi[sz]e|promise|could|should"
    r"|(?:updated|added|restarted|installed|removed|deleted|ran|get) (?:the|an?|it)"
    r"|must|would(?! rather| prefer| like all)"
    r"|can(?! speak| not (?:eat|drink|have|stand|afford|.* (?:before|after|on \w+days)))"
    r"|will(?! be | move| start| visit| go with)|want(?! to (?:be|become|learn)\b| all| \w+s by)"
    r"|have (?:\w+ ){1,4}(?:questions?|requests?|problem|issue|idea|clue|headache|things"
    r"|minute|moment|second|follow-up)|live for|(?:restart|reboot|refresh|reload|copi)ed"
    rf"|have to|(?:am|are|was|were) {_ADVERBS}(?:so |very |a bit |a little |pretty |super )?(?:glad"
    r"|happy|sorry|sure|proud|grateful|thankful|lucky|lost|set|afraid(?! of)|fine|good|well|okay|ok"
    r"|(?:excit|thrill|tir|bor|confus|impress|surpris|annoy|frustrat|disappoint|worri|stress)ed"
    r"|(?:new )?here|done|back|off|stuck|late|in a (?:hurry|rush)|gonna"
    r"|running late|following(?! an?)|an idiot|going to (?:grab|try|check)"
    r"|(?:try|see|ask|think|feel|hop|kidd|jok|wait|test|head|leav|eat|watch|sitt|hav|talk)ing"
    r"|looking (?:for|forward|at)|getting(?! married)|doing(?! an? | my)|going to (?:bed|sleep))"
    r"|(?:love|like|hate)d? (?:it|that|this|these|how|when|the (?:idea|way|sound|first"
    r"|second|last))",
    r"觉得|感觉|认为|以为|知道|明白|懂|了解|理解|同意|猜|说|问|看[看到了不一]|试|想(?!成为|当|学)"
    r"|要(?!求|去|参加|搬)|需要|来(?!自)|先|等|去(?!年|过|了)|忘|记[得住]|发现|遇到|收到|错"
    r"|好(?!像)|靠|是[说想来]|有(?:点|些|事|空)|正?在(?:想|问|等|听|看|吃|忙)|能(?![吃喝])|可以"
    r"|应?该|走了|睡|回来|心情|是?开玩笑|考虑|会的|是?服了|点[了击]|[吃喝][饱完好过]?了\W*$",
    before=_ADVERBS,
)
# about their life,
_OF_LIFE = either(
    r"live|work|study|teach|speak|own|drive|eat|drink|grew up|go by|moved?|decided|signed|bought"
    r"|joined|graduated|married|was born|can (?:speak|not eat|not drink|not work on \w+days)",
    r"叫|姓|住|来自|养|能?[吃喝]|负责|从事|毕业|出生|决定|搬|属|身高|体重|[结离]婚|退休|(?:正?在)?学"
    r"|[在对].{1,20}(?:工作|上班|上学|读|过敏)|.{1,5}岁",
    before=_ADVERBS,
)
# a state, which is as often that of the task in hand,
_A_STATE = either(
    r"(?:am|are|be)(?! \w+ing\b)|have|use|play|run|manage|chose|agreed",
    "是|有|用|会|选",
    before=_ADVERBS,
)
# or a taste.
_LIKING = either(
    r"likes?(?<!s like)(?<!d like)|loves?|enjoys?|prefers?|hates?|dislikes?|adore|favou?rite|fan of"
    r"|would rather|can not stand|(?:am|is) into|interested in|(?:want|like) (?:all|\w+s by)",
    "喜欢|喜爱|[热酷最很别不]爱|爱[好吃喝看听玩用]|讨厌|偏[好爱]|习惯|倾向|感兴趣|希望|受不了",
)
_CHANGE = either(
    r"no longer|any ?more|(?:moved|relocated|switched|changed|raised|lowered) (?:\w+ ){0,3}to"
    r"|(?:is|are|am) now|now (?:live|work|use)s?|stop(?:ped)? \w+ing|quit|instead",
    "改[成为到用]|换[成到]|变更为|调整[为到]|不再|搬[到去]|[推延]迟到|提前到|戒.{0,2}了",
)
_OWNED = either(rf"{topics.MY}(?= \w+ \w+ \w)|(?:is|are) my", "^.{0,4}我们?的")
_VALUE_GIVEN = either(
    r"(?:is|are|was)(?! \w+ing\b)|will be|ends?|expires?|starts?|renews?|set to",
    "是|为|在|[:定]|截止|到期|不超过",
)
_RULE_GIVEN = either(
    r"must|ha(?:s|ve) to|needs? to be|should (?:always|never|be)|go(?:es)? to|uses|runs on|prefers",
    "(?<![不主重快就])要(?!.*了)|必须|不能|不得|只能|统一|使用|采用|用的是",
)

_HANDLING = (
    "(?:answer|reply|respond|send|e-?mail|mail|post|call|text|contact|phone|address|cc|copy|use"
    "|bill|ship|deliver|keep|avoid|schedule|share|mention|speak|sign|charge|write|give|show|ask)"
)
_ZH_HANDLING = "(?:回[复答]|发|寄|抄送|打电话|联系|叫我|称呼|用|加|放|提[醒交到]|推荐|安排|通知|写)"
_PLEASE = "(?:please |请|麻烦)?你?"
_ORDER = either(
    r"(?:you (?:should|must) |i (?:want|need|would like) you to |make sure (?:to|you) )?"
    r"(?:always|never|do not ever) (?!\w+(?:ed|ing)\b|(?:an?|the|so|too|be|been|have|had|t?here"
    r"|good|great|nice|happy|glad|fun|thought|knew|heard|seen|mind|give up|say never)\b)\w+"
    r"|from now on|going forward|.*from now on(?=\W*$)"
    rf"|(?:in (?:the )?future|by default|(?:every time|whenever) (?:i|you) .*)[, ]+{_HANDLING}"
    r"|stop (?:send|e-?mail|mail|call|text|us|add|suggest|recommend|ask|includ|contact)ing"
    r"|call me (?!(?:at|on|back|when|if|later|tomorrow|now|in|after|a)\b)\w+(?: \w+)?(?=\W*$)"
    r"|i (?:would )?prefer (?:that |if |it when )?you|let us (?:go with|stick with|switch to)",
    r"(?:以后|今后|往后|从(?:现在|今天?)(?:起|开始|以后))(?!再[说聊]|有|会|的|可能)|叫我(?!们)|称呼我"
    rf"|(?:每次.*[都请要先]|(?:不要|别)再|我(?:希望|喜欢|要求)你).{{0,8}}{_ZH_HANDLING}"
    r"|.{0,12}(?:一律|禁止|严禁|永远不要|千万[别不])|就?(?:决定|定了)(?:用|选|采用)|就用.{1,20}吧",
    before=_PLEASE,
)
# Without "always", an order is a rule if it covers a kind of thing: "invoices", not "the invoice".
_GENERAL_ORDER = either(
    rf"(?:do not |(?!write|give|show)){_HANDLING} (?:all |my |our |your )?"
    r"(?:(?!th|an? |me |us |it |some |\d)\w+ )?(?!yours"
    r"|thanks)\w{2,}[^\Wsu]s(?<!this)(?!\W*$| to my)"
    rf"|(?:do not {_HANDLING}|avoid) \w+[^\Wsu]s(?<!this)"
    r"|(?:do not )?(?:contact|reach|call|text|e-?mail) (?:me|us) (?:by|via|only|after|before)"
    r"|no more \w+ ?\w*s",
    rf"(?:不要|别(?!人|的)|不准|不许).{{0,10}}{_ZH_HANDLING}(?!了)|.{{2,10}}都要?(?:用|发|寄|抄送)",
    before=_PLEASE,
)

_PROHIBITION = either(
    r"allerg\w+|intoleran\w+|^(?:please |you (?:should|must) )?(?:never|do not|avoid|no more)"
    r"|must not|(?:i|we) never (?!\w+ed\b)\w+|can not (?:eat|drink|have)",
    "过敏|忌口|不耐受|不要|禁止|严禁|不[能得准许]|(?:^|[请万后])别",
)
_PAST = either(
    rf"(?:i|we|{topics.PEOPLE}) (?:just |finally |recently |also )?(?:(?!used)\w+[^\We]ed"
    r"|went|got|took|made|met|bought|sold|won|lost|saw|ran|had|gave|paid|sent|left"
    r"|broke|found)",
    r"[去买卖签看见做加到办付寄订]了(?!解)|[去来到]过|[婚业职]了",
)
_STAYS_TRUE = either(
    r"born|birthday|years old|since|deadline|budget|renews|expires|decided|chose"
    r"|i (?:live|work|own|(?:am|have) an?)",
    "岁|生日|出生|预算|截止|到期|决定|住在|[起是]",
)


def confidence_in(plains: Sequence[str], *, told: bool = False) -> float:
    """How surely adjoining clauses state something to remember, or 0. `told`: the user said so."""
    whole = ", ".join(plains)
    confidence = TOLD if told else max(map(_as_an_order, [whole, *plains[1:]]))
    if not confidence and not any(map(_CONDITION.search, plains)):
        passing = FOR_THE_MOMENT.search(whole) and _LIKING.search(whole)
        confidence = 0 if passing else max(map(_as_a_claim, plains))
    if confidence and _HEDGE.search(whole):
        # Each doubt costs someone a review, which only an otherwise plain statement is worth.
        return HEDGED if confidence >= PLAIN else 0
    return confidence


def type_of(plains: Sequence[str], *, dated: bool) -> MemoryType:
    whole = ", ".join(plains)
    ordered, changed = any(map(_as_an_order, [whole, *plains[1:]])), _CHANGE.search(whole)
    if any(map(_PROHIBITION.search, plains)) and not (changed and ordered):
        return MemoryType.CONSTRAINT
    if ordered or _LIKING.search(whole):
        return MemoryType.PREFERENCE
    # Events never conflict, so a new value has to be a fact in order to replace the old one.
    if changed or _STAYS_TRUE.search(whole):
        return MemoryType.FACT
    return MemoryType.EVENT if dated or _PAST.search(whole) else MemoryType.FACT


def _as_an_order(plain: str) -> float:
    if _ORDER.match(plain):
        return PLAIN
    return LOOSE if _GENERAL_ORDER.match(plain) and not topics.IN_HAND.search(plain) else 0


def _as_a_claim(plain: str) -> float:
    plain, *about_listener = _LISTENER.split(_BELIEF.sub("", plain), maxsplit=1)
    words = substance(plain)
    # What comes before a "you" has to stand by itself.
    if words < (3 if about_listener else 1):
        return 0
    predicates = [plain[speaker.end() :] for speaker in _SPEAKER.finditer(plain)]
    predicates = [said for said in predicates if substance(said) and not _IN_PASSING.match(said)]
    if any(map(_OF_LIFE.match, predicates)):
        return PLAIN
    if topics.IN_HAND.search(plain):
        return 0
    if any(_A_STATE.match(p) or _LIKING.search(p) or _CHANGE.search(p) for p in predicates):
        return PLAIN
    if words < 2:
        return 0
    if topics.THEIR_OWN.search(plain):
        return PLAIN
    if topics.ARRANGEMENT.search(plain):
        return PLAIN if _CHANGE.search(plain) else LOOSE
    if topics.BUSINESS.search(plain):
        if _CHANGE.search(plain) or (_VALUE_GIVEN.search(plain) and topics.DEFINITE.search(plain)):
            return PLAIN
        if words >= 3 and _RULE_GIVEN.search(plain) and not _SPEAKER.search(plain):
            return LOOSE
    says_enough = any(substance(said) >= (2 if said.isascii() else 3) for said in predicates)
    return LOOSE if says_enough or _OWNED.search(plain) else 0
