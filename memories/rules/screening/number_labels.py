"""Classifies a number by the label near it, such as "card", "phone" or "order"."""

import re
from typing import NamedTuple

from memories.rules.screening.kinds import Kind

_ACCOUNT = r"[账帐賬帳][户戶号號]"
# English nouns, then Chinese ones. "reference" is a number that is not sensitive, like an order's.
_NOUNS = {
    Kind.CARD: (
        r"card(?: account)?|visa|mastercard|amex|unionpay|pay|paid|charged?",
        rf"卡的?(?:{_ACCOUNT})?|[银銀][联聯]|支付|付款|刷",
    ),
    Kind.BANK_ACCOUNT: (
        r"(?:bank|corporate|company|business|checking|savings) acc(?:oun)?t|iban"
        r"|account(?=[ _]?(?:number|no\b|#))|routing",
        rf"(?:[银銀]行|[对對]公|公司|企[业業]|收款|[结結]算|[开開][户戶]行?)的?{_ACCOUNT}|基本[户戶]",
    ),
    "account": (r"account|acct|a/c", _ACCOUNT),
    Kind.PHONE: (
        r"(?:tele|cell)?phone|tel|mobile|cell|landline|fax|whatsapp"
        r"|(?:call|text|reach) \w+ (?:at|on)|call",
        r"手[机機]|[电電][话話]|座[机機]|[传傳]真|[热熱][线線]|[联聯][系繫絡]方式",
    ),
    Kind.NATIONAL_ID: (
        r"passport|ssn|social security|national (?:id|insurance)|(?:id|identity) card|nric|hkid"
        r"|aadhaar|driv(?:er'?s?|ing) licen[cs]e",
        r"身[份分][证證]字?|[护護]照|通行[证證]|[驾駕](?:照|[驶駛][证證])|[证證]件|社保卡?",
    ),
    Kind.TAX_ID: (
        r"tax(?:payer)?[ _]?(?:id|identification|number|no|code)|vat|ein|i?tin|gstin|uscc",
        r"[税稅][号號]|[纳納][税稅]人[识識][别別][号號]|信用代[码碼]|[统統]一[编編][号號]",
    ),
    "reference": (
        r"contract|order|tracking|invoice|serial|imei|iccid|isbn|ticket|ref|reference|transaction"
        r"|shipment|waybill|policy|booking|case|po|sku|timestamp|id|qq|version|build"
        r"|(?:member(?:ship)?|loyalty|library)(?: card)?",
        r"合同|合[约約]|[协協][议議]|[订訂运運工保][单單]|快[递遞]|物流|[发發]票|流水|序列|交易"
        r"|[会會][员員]卡?|[单單编編工学學批货貨](?=[号號])|[时時][间間]戳|版本",
    ),
}
_LABEL = re.compile(
    "(?:"
    + "|".join(
        rf"(?P<{name}>(?<![a-z])(?:{en})s?(?![a-z])|{zh})" for name, (en, zh) in _NOUNS.items()
    )
    + r")(?P<numbered>[ _]?(?:(?:numbers?|num|no|id|code)\b|#)|的?[编編单單]?[号號][码碼]?)?",
    re.ASCII,
)
_KINDS = {kind.value: kind for kind in Kind} | {"account": Kind.BANK_ACCOUNT}
_NOTHING_BETWEEN = re.compile(
    r"(?:[\s:=#.\"'*(（“-]|is|was|are|now|changed|to|[是为為就改换換成了]|[现現]在)*+"
)
_WHOSE = re.compile(r" (?:for|of|at|in|with)(?: [^\s\d,]+){1,5}(?: is|:) ?")
_LINKED = re.compile(r"[^\d,，]*(?:\bis\b|bank|[:是为為行])[^\d,，]*[,，]? ?")
_NAMED_AFTER = re.compile(r" ?(?:is (?:the|my|our) |是(?:我[们們]?的?)?|[(（])")
# A label reaches no further than its sentence, or the first long number after it.
_OUT_OF_REACH = re.compile(r"(?s).*(?:[。！？；;!?\0]|(?<!no)(?<!tel)\. |\d{5}|\d{3}[ -]\d{3})")
_REACH = 48


class Label(NamedTuple):
    kind: Kind | None  # None: an order, a contract or the like
    adjacent: bool  # little but "is" or a colon stands between it and the number
    vague: bool  # "account" may be a login


def nearest(text: str, start: int, end: int) -> Label | None:
    before = text[max(start - _REACH, 0) : start]
    if barrier := _OUT_OF_REACH.match(before):
        before = before[barrier.end() :]
    if labels := list(_LABEL.finditer(before)):
        label = labels[-1]
        between = before[label.end() :]
        # "Order number" can name a number further on; "put the order on ..." does not.
        reaches = label["numbered"] or not (label["reference"] or label["account"])
        if _NOTHING_BETWEEN.fullmatch(between) or (reaches and _WHOSE.fullmatch(between)):
            return _read(label, adjacent=True)
        if reaches and _LINKED.fullmatch(between):
            return _read(label, adjacent=False)
    after = _NAMED_AFTER.match(text, end)
    following = after and _LABEL.match(text, after.end())
    return _read(following, adjacent=True) if following else None


def _read(label: re.Match[str], adjacent: bool) -> Label:
    name = next(name for name in _NOUNS if label[name])
    return Label(_KINDS.get(name), adjacent, vague=name == "account")
