"""Finding the numbers by which records are known: ORD-7777, "ticket #482", "订单号 88231"."""

import re
from typing import NamedTuple

from memories.language.spelling import fold, respell

_RECORDS = (
    r"(?<![a-z])(?:order|invoice|ticket|contract|case|claim|booking|reservation|shipment|parcel"
    r"|tracking|receipt|refund|transaction|policy|issue)"
    r"|订单|工单|运单|保单|快递|发票|合同|案件"
)
_IDENTIFIER = re.compile(
    rf"(?:(?P<noun>{_RECORDS})s?(?P<mark> ?(?:#|no\.?|number|id|(?:编|单)?号码?[是为]?))?[ :#]*)?"
    r"(?<![a-z\d])(?<![a-z\d][-_./])(?:(?P<prefix>[a-z]{1,8})(?P<joint>[-_#])?)?"
    r"(?P<number>\d++(?:[-_]\d++)*+)(?P<suffix>[a-z]?)(?![a-z\d]|[.:/]\d)"
)
_STANDARDS = frozenset({"aes", "iso", "rfc", "rsa", "sha", "utf"})
_DATE = re.compile(r"(?:19|20)\d\d(?:-\d\d(?:-\d\d)?)?")
_QUANTITY = re.compile(
    r" ?(?:units|pieces|pcs|items|copies|boxes|more|of|kg|dollars|euros|usd|eur)\b"
    r"| ?[元块件个份箱台年]"
)


class Identifier(NamedTuple):
    #: The kind of record: the id's letter prefix ("ord"), the noun before it ("order"), or both.
    series: frozenset[str]
    digits: str
    #: The keyword under which the index has it.
    term: str

    def may_be(self, other: "Identifier") -> bool:
        """Whether either number ends with the other: people often give only the last digits."""
        return self.digits.endswith(other.digits) or other.digits.endswith(self.digits)


def identifiers(text: str) -> list[Identifier]:
    found = []
    for match in _IDENTIFIER.finditer(respell(fold(text))):
        digits, prefix = re.sub(r"\D", "", match["number"]), match["prefix"] or ""
        if _names_a_record(match, digits):
            whole = prefix + digits + match["suffix"]
            term = whole if whole == match["number"] else f"={whole}"
            found.append(Identifier(frozenset({match["noun"] or "", prefix} - {""}), digits, term))
    return found


def _names_a_record(match: re.Match[str], digits: str) -> bool:
    """Whether a match is a record's id. RTX4090, SHA-256 and "order 1000 units" are not."""
    if len(digits) < 3 or match["prefix"] in _STANDARDS:
        return False
    if match["prefix"]:
        return bool(match["noun"] or match["joint"]) or len(digits) >= 5
    if not match["noun"]:
        return False
    is_measure = _DATE.fullmatch(match["number"]) or _QUANTITY.match(match.string, match.end())
    return bool(match["mark"]) or (len(digits) >= 4 and not is_measure)
