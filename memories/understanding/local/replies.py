"""What a user's short reply says, given the assistant's turn before it."""

import re

from memories.language.sentences import fold_in_place, sentences
from memories.understanding.local.clauses import asserts
from memories.understanding.local.topics import OWN_AFFAIRS
from memories.understanding.local.wording import either, spelled_out, substance

_YES = either(
    r"yes|yep|yeah|yup|correct|exactly|confirmed|right(?=\W*$)|that is (?:right|correct)",
    r"(?:对+的?|是的?|没错|正确|确认)[啊呀]?(?=\W|$)",
    before=r"(?:嗯+\W?)?",
)
_RESERVATION = either(
    r"but|except|however|though|actually|no|not|wait|instead|only|maybe|change",
    r"但|不过|可是|除了|不是|不对|改|换|等等|可能|吗|\?",
)
_SUMS_UP = either(
    r"(?:just |let me )?(?:to )?(?:confirm|recap|summari[sz]e|sum up|be clear)(?: that)?"
    r"|if i understand(?: you)?(?: correctly)?|(?:can|could) you confirm that|so(?=,? your?\b)",
    "(?:我?再?[跟和向][你您])?(?:确认|核对|总结)一?下|请确认|也就是说|[你您]的意思是|所以(?=[你您])",
    before=r"(?:(?:ok|okay|great|got it|so|好的?|明白了?|那么?)[, ]*)?",
)
_CHECKS = re.compile(
    r"(?:(?:^|[,—-] ?)(?:is (?:that|this) (?:all )?|did i get that )?(?:right|correct)\?"
    r"|,? ?(?:是这样|[对是]|没错|正确)[吗吧]\??|,? ?对不对\??)$"
)
_ASSISTANT = either("i|me|my|we|our|us", "我")
_PRONOUN = re.compile(
    r"\b(?:(?P<object>(?:to|for|with|at|from|call|send|e-?mail|contact|reach|bill) )you"
    r"|you(?:rs?|rself| are| were|['’]re)?)\b|[你您]",
    re.IGNORECASE | re.ASCII,
)
_FIRST_PERSON = {"you": "I", "your": "my", "yours": "mine", "yourself": "myself"}
_FIRST_PERSON |= {"you are": "I am", "you were": "I was", "you're": "I'm", "you’re": "I'm"}
_ASKS_ATTRIBUTE = re.compile(
    rf"what(?: is|'s) your (?P<english>(?:\w+ )?(?:{OWN_AFFAIRS})|favou?rite \w+)\?$"
    r"|[你您]的(?P<chinese>.{0,4}(?:名字|姓名|生日|职业|地址|邮箱|电话|号码?|预算))是(?:什么|多少)呢?\?$"
)
_NOT_AN_ANSWER = either(
    r"i|my|you|your|it|is|not|no|none|why|what|skip|pass|secret|private|later|guess|masked|rather",
    r"[我你您不没别是吗?]|保密|秘密|算了|跳过|等|猜|随便",
)


def agreed(assistant_text: str, user_text: str) -> list[str]:
    """The sentences of the assistant's turn that the user's next turn confirms."""
    reply = spelled_out(fold_in_place(user_text.strip()[:200]))
    if not _YES.match(reply) or _RESERVATION.search(reply):
        return []
    confirmed: list[str] = []
    previous = ""
    for sentence in sentences(assistant_text):
        folded = fold_in_place(sentence)
        if _CHECKS.match(folded):  # "Is that right?" asks about the sentence before it
            if previous not in confirmed[-1:] and asserts(previous):
                confirmed.append(previous)
        elif _SUMS_UP.match(folded) or _CHECKS.search(folded[-40:]):
            confirmed += [sentence] if asserts(_conclusion(sentence)) else []
        elif folded.endswith("?"):  # the yes may answer this instead
            confirmed = []
        previous = sentence
    return confirmed


def in_first_person(sentence: str) -> str:
    """A confirmed sentence as the user would say it, or nothing if the assistant figures in it."""
    conclusion = _conclusion(sentence)
    if _ASSISTANT.search(fold_in_place(conclusion)):
        return ""
    return _PRONOUN.sub(
        lambda you: (
            f"{you['object']}me" if you["object"] else _FIRST_PERSON.get(you[0].lower(), "我")
        ),
        conclusion,
    )


def answer_in_full(assistant_text: str, user_text: str) -> str:
    """The statement that a bare value makes in answer to "What is your…?", if it safely does."""
    value = user_text.strip().rstrip(".!。！")
    if len(value) > 60 or len(value.split()) > 6:
        return ""
    asked = _ASKS_ATTRIBUTE.search(fold_in_place(assistant_text.rstrip()[-80:]))
    plain = spelled_out(fold_in_place(value))
    if not asked or not substance(plain) or _NOT_AN_ANSWER.search(plain) or not asserts(value):
        return ""
    if asked["english"]:
        return f"My {asked['english']} is {value}"
    return f"我的{assistant_text.rstrip()[-80:][slice(*asked.span('chinese'))]}是{value}"


def _conclusion(sentence: str) -> str:
    folded = fold_in_place(sentence)
    lead, check = _SUMS_UP.match(folded), _CHECKS.search(folded, max(0, len(folded) - 40))
    return sentence[lead.end() if lead else 0 : check.start() if check else None].strip(
        " ,:?，：？"
    )
