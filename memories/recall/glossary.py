"""Finds the rule behind a terse request, in either language.

The embedding model does not connect a colloquial "打个八折" with "discounts need approval", and
the two share no keyword. So the everyday subjects of rules are listed here in both languages.
"""

import re

import numpy as np

from memories.index.shelf_index import TYPE_NUMBERS
from memories.language.terms import CHINESE, code, terms
from memories.recall.candidate_rows import CandidateRows, Occurrences
from memories.rules.vocabulary import MemoryType

#: In UTF-8 bytes. A longer question says enough for its vector to find the rule.
TERSE = 72
MOST_RULES = 2

# How people ask for a thing, and the words that a rule about it would have.
_SUBJECTS = {
    r"打.{0,4}折|[\d一二三四五六七八九]折|折扣|优惠|便宜|降价|少[点些]钱|抹零"
    r"|discount|cheaper|(?:%|percent) off|better (?:price|deal)|coupon|promo": (
        "discount, coupon, rebate, list price, 折扣, 打折, 优惠, 降价"
    ),
    r"退[款货钱掉了吗]|[能想要给]退|refund|money back|\breturn|send (?:it |this |them )?back": (
        "refund, return, 退款, 退货"
    ),
    r"换货|[能想]换|exchange|\bswap|replacement": "exchange, replacement, 换货, 更换",
    r"包邮|运费|邮费|shipping|postage": "shipping, postage, 包邮, 运费, 邮费",
    r"发货|到货|送到|(?:时候|几天|多久)能?到|deliver|arrive|\bship\b|\beta\b": (
        "delivery, deliver, dispatch, 发货, 到货, 交货, 配送"
    ),
    r"发票|开.?票|收据|invoice|receipt": "invoice, receipt, 发票, 开票, 收据",
    r"保修|质保|维修|能修|warranty|guarantee|repair": "warranty, repair, 保修, 质保, 维修",
    r"取消|退订|解约|不想要|cancel|unsubscribe": "cancel, cancellation, 取消, 退订, 解约",
    r"分期|账期|赊|月结|付款|[晚后]点?付|instal+ment|\bpay\b": (
        "payment, installment, instalment, 付款, 分期, 账期"
    ),
    r"赔|补偿|compensat": "compensation, 赔偿, 补偿, 赔付",
    r"试用|免费试|\btrial|\btry it": "trial, 试用",
    r"人工|真人|投诉|\bhuman\b|real person|complain": "escalate, complaint, human, 人工, 投诉",
    r"报销|reimburs|expense": "reimburse, expense, 报销",
    r"[请休].{0,3}假|年假|病假|days? off|time off|\bpto\b": "leave, vacation, 请假, 年假, 休假",
    r"几点[开关上下]|营业|\bopen (?:on|today|now)|opening hours": "hours, 营业, 工作时间",
}
_ASKED = re.compile("|".join(f"({asking})" for asking in _SUBJECTS))
_RULE_TYPES = [TYPE_NUMBERS[kind] for kind in (MemoryType.CONSTRAINT, MemoryType.PROCEDURE)]


def _keyword(word: str) -> int:
    """The last pair of a word that has several parts, since single characters say too little."""
    found = terms(word)
    return code(found[-2] if len(found) > 1 else found[0])


_KEYWORDS = [[_keyword(word) for word in words.split(", ")] for words in _SUBJECTS.values()]


def rule_keywords(folded: str) -> list[int]:
    """The codes of the words that a rule on the subject of a terse query would have."""
    if len(folded.encode()) > TERSE or not (asked := _ASKED.search(folded)):
        return []
    return _KEYWORDS[(asked.lastindex or 1) - 1]


def rules_with(
    keywords: list[int], scope: CandidateRows, *, chinese: bool, vector: np.ndarray | None
) -> list[int]:
    """The positions of the nearest rules that have a keyword.

    A policy is often stored as a fact. In the query's own language, ordinary ranking finds those.
    """
    found = Occurrences(scope, np.array(keywords, np.uint32))
    if not found.counts.any():
        return []
    positions = found.total(np.ones(len(keywords))).nonzero()[0]
    rows = scope.narrowed(positions)
    kinds, foreign = rows.column("memory_type"), (rows.column("traits") & CHINESE > 0) != chinese
    is_rule = np.isin(kinds, _RULE_TYPES)
    fits = is_rule | foreign & (kinds == TYPE_NUMBERS[MemoryType.FACT])
    order = np.lexsort((-rows.cosines(vector), ~is_rule))
    return positions[order[fits[order]]][:MOST_RULES].tolist()
