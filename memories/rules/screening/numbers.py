"""Cards, accounts, ids and phones: known by their shape and checksum, or by the nearest label."""

import re
from collections.abc import Callable, Iterator

from stdnum import iban, luhn
from stdnum.cn import ric, uscc

from memories.rules.screening.kinds import Finding, Kind
from memories.rules.screening.number_labels import Label, nearest

_SIX_DIGITS = re.compile(r"[0-9](?:[ .()（）a-z-]{0,2}[0-9]){5}")
_DATE = re.compile(r"(?<![\d-])(?:19|20)\d\d-\d\d-\d\d(?![\d-])(?:[ t]\d\d:)?")
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}"  # Visa
    r"|(?:5[1-5]|2[2-7])\d{14}"  # Mastercard, Mir
    r"|3[47]\d{13}|3[0689]\d{12}"  # American Express, Diners
    r"|(?:35|6[02-7]|81|9[45])\d{14,17}"  # JCB, UnionPay, Discover, Maestro
)
_BIRTHDAY = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_PHONES = (
    r"(?:(?:\+|00)?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}"  # Chinese mobiles
    r"|(?:0(?:10|2\d|[3-9]\d\d)[ -]|[(（]0\d{2,3}[)）] ?)[2-9]\d{2,3}[ -]?\d{4}"  # and landlines
    r"|[48]00-\d{3}-\d{4}"
    r"|(?:\+?1[ .-]?)?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}"  # North American
    r"|\+(?!\d+\.\d+(?![.\d]))[1-9](?:[ .()-]{0,2}\d){7,14}"
)


def _shape(pattern: str) -> re.Pattern[str]:
    """Not a part of a longer number or a decimal."""
    return re.compile(rf"(?<!\d)(?<!\d[.-])(?:{pattern})(?![\da-z]|[.-]\d(?!\d/))", re.ASCII)


_CARD = _shape(
    r"\d{13,19}|\d{4}(?:[ -]{1,2}\d{4}){3}(?P<tail>[ -]\d{1,3})?|\d{4}[ -]\d{6}[ -]\d{4,5}"
    r"|\d{6} \d{10,13}"
)
_RESIDENT_ID = _shape(rf"[1-8]\d{{5}} ?{_BIRTHDAY} ?\d{{3}}[\dx]")
_IBAN = re.compile(r"\b[a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?[a-z\d]{1,3})?\b", re.ASCII)
_SHAPES: list[tuple[Kind, re.Pattern[str], Callable[[str], bool]]] = [
    (Kind.TAX_ID, _shape(r"[159y][1-9]\d{6}[a-z\d]{10}"), uscc.is_valid),
    (Kind.NATIONAL_ID, _shape(r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}"), bool),  # US
    (Kind.PHONE, _shape(_PHONES), bool),
]
# Any id-like string. It counts as sensitive only next to a label such as "passport".
_ANY_ID = re.compile(
    r"(?<![a-z\d])(?:[(（]\d{2,4}[)）] ?|[a-z]{0,5})"
    r"\d(?:[a-z\d]{9,33}+|[a-z\d]{0,8}+(?:[ .-]\d{2,12}+){0,6})"
    r"(?:\([\da]\))?(?![a-z\d])",
    re.ASCII,
)
_NO_ID = re.compile(
    r"(?:19|20)\d\d[.-](?:\d\d?[.-]\d\d?|(?:19|20)\d\d)\b|\d\d?[.-]\d\d?[.-]\d{4}\b"  # dates
    r"|\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)"  # IP addresses
    r"|\d+\.\d+(?!\.?\d)|\d+ ?(?:[元块塊万萬]|usd|rmb|eur|dollars)",  # amounts
    re.ASCII,
)
_GLUED = re.compile(r"(?:[a-z][_/-]?|[$¥€£])\Z")
_LIST_SEPARATOR = re.compile(r"[ ,，、/和或]{1,3}|,? (?:and|or) ")
_FEWEST_DIGITS = {Kind.PHONE: 7, Kind.BANK_ACCOUNT: 8, Kind.NATIONAL_ID: 6, Kind.TAX_ID: 7}
_LONGEST_BARE = 48


def find(text: str, name: str) -> list[Finding]:
    if not _SIX_DIGITS.search(text) or not _SIX_DIGITS.search(_DATE.sub("/", text)):
        return []
    # Put the field's name before a short value, so that it acts as a label: "phone: 5551234567".
    lead = f"{name}: " if name and len(text) <= _LONGEST_BARE else ""
    text = lead + text
    found = [*_long_numbers(text), *_ibans(text), *_labelled(text), *_shaped(text)]
    shift = len(lead)
    return [
        Finding(kind, start - shift, end - shift) for kind, start, end in found if start >= shift
    ]


def _with_labels(
    pattern: re.Pattern[str], text: str
) -> Iterator[tuple[re.Match[str], Label | None]]:
    """Yields each match with its label. The numbers in a list share the first one's label."""
    label, last_end = None, 0
    for number in pattern.finditer(text):
        start, end = number.span()
        if not _SIX_DIGITS.search(number[0]) or _NO_ID.match(text, start):
            continue
        if not (label and _LIST_SEPARATOR.fullmatch(text, last_end, start)):
            label = nearest(text, start, end)
        last_end = end
        glued = _GLUED.search(text, max(start - 2, 0), start) and number[0][0].isdigit()
        if not glued or (label and label.adjacent):  # "tel138...", but not "SF138..."
            yield number, label


def _long_numbers(text: str) -> Iterator[Finding]:
    """Finds card numbers and Chinese resident ids. They are checked together because one resident
    id in ten also passes the card checksum."""
    for number in _RESIDENT_ID.finditer(text):
        if _is_resident_id(number[0]):
            yield Finding(Kind.NATIONAL_ID, *number.span())
    for number, label in _with_labels(_CARD, text):
        start, end = number.span()
        if number["tail"] and not _is_card(number[0]):
            end = number.start("tail")  # an expiry month or a CVV
        value = text[start:end]
        if _is_resident_id(value):
            continue
        if label is None or label.kind is Kind.CARD or not _overrules(label, value):
            if _is_card(value):
                yield Finding(Kind.CARD, start, end)
            elif label and label.kind is Kind.CARD and label.adjacent:
                # Perhaps a mistyped card. Masking is irreversible, so tag it as personal instead.
                yield Finding(Kind.BANK_ACCOUNT, *number.span())
        elif label.kind:
            yield Finding(label.kind, *number.span())


def _overrules(label: Label, number: str) -> bool:
    """Whether a label shows that a card-like number is not a card. A phone or a passport that is
    only mentioned nearby is not enough."""
    if label.kind is Kind.PHONE and len(number) > 14:
        return False
    return label.adjacent or label.kind in (None, Kind.BANK_ACCOUNT)


def _is_card(number: str) -> bool:
    digits = number.replace(" ", "").replace("-", "")
    return _ISSUED.fullmatch(digits) is not None and luhn.is_valid(digits)


def _is_resident_id(number: str) -> bool:
    # Avoids ric.is_valid, which also rejects county codes that are missing from its own list.
    number = number.replace(" ", "")
    return (
        bool(_RESIDENT_ID.fullmatch(number)) and ric.calc_check_digit(number) == number[-1].upper()
    )


def _ibans(text: str) -> Iterator[Finding]:
    for match in _IBAN.finditer(text):
        value = match[0]
        while len(value) >= 15:  # short words after it look like more groups
            if iban.is_valid(value, check_country=False):
                yield Finding(Kind.BANK_ACCOUNT, match.start(), match.start() + len(value))
                break
            value = value.rpartition(" ")[0]


def _shaped(text: str) -> Iterator[Finding]:
    for kind, pattern, is_valid in _SHAPES:
        for number, label in _with_labels(pattern, text):
            is_reference = label and label.adjacent and label.kind is None
            if not is_reference and is_valid(number[0]):
                yield Finding(kind, *number.span())


def _labelled(text: str) -> Iterator[Finding]:
    for number, label in _with_labels(_ANY_ID, text):
        if not label or not label.adjacent or label.kind not in _FEWEST_DIGITS:
            continue
        digits = sum(map(str.isdigit, number[0]))
        enough = digits >= (13 if label.vague else _FEWEST_DIGITS[label.kind])
        too_many = label.kind is Kind.PHONE and digits > 15
        if enough and not too_many:
            yield Finding(label.kind, *number.span())
