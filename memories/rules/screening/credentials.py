"""Secrets known by their label: "my password is ...", "API_KEY=...", "验证码是..."."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from memories.rules.screening.kinds import Finding, Kind
from memories.rules.screening.values import (
    NO_VALUE,
    is_no_word,
    is_ordinary,
    is_reference,
    looks_random,
)


class Tie(Enum):
    """How firmly a value is tied to its label. The looser, the more like a secret it must look."""

    ASSIGNED = auto()  # password=x, "password": "x"
    STATED = auto()  # the password is x
    ADJACENT = auto()  # password x


# Every branch starts with a literal, which lets the regex engine skip ordinary text quickly.
_PASSWORDS = (
    r"pass(?:[ _-]?(?:word|phrase|code)|wd)?|pwd?|psk|seed phrase|recovery phrase"
    r"|密[码碼]|口令|助[记記][词詞]"
)
_CODES = (
    r"pin(?:[ _]?(?:code|number)|[码碼])?|cv[vc]2?[码碼]?|otp|totp|code"
    r"|验证码|驗證碼|校[验驗][码碼]|安全[码碼]|动态码|動態碼"
)
_KEYS = r"key|token|secret|credentials?|authorization|密[钥鑰匙]|秘[钥鑰]|私[钥鑰]|令牌"
_LABEL = re.compile(f"{_PASSWORDS}|{_CODES}|{_KEYS}")
_PASSWORD, _CODE = re.compile(_PASSWORDS), re.compile(_CODES)
# Words that are labels only after certain others.
_NEEDS = {
    "code": re.compile(
        r"(?:verification|security|one.time|2fa|mfa|otp|auth|authentication|authenticator|sms"
        r"|login|reset|recovery|backup|door|gate|alarm|lock|safe|access)[ _-]?$"
    ),
    "key": re.compile(
        r"(?:api|access|secret|private|app|auth|account|license|signing|encryption|master|client"
        r"|admin|openai|anthropic|deepseek|stripe|aws)[ _-]?$"
    ),
    "pass": re.compile(r"(?:[_.\"'/]|^|\n|  |wifi |db |[,;] ?)$"),
}
_CURSOR = re.compile(r"(?:page|next|continuation|sync|idempotency|[eb]os|pad)[ _-]?$")

_ZH_VERB = r"(?:(?:修?改|[换換]|[设設][置定]?|重[置设設]|更[新改]|[变變])[成为為]|[是为為])了?"
_ZH_FILLER = r"(?:[现現]在|目前|已[经經]?|[还還]|就|都|也|仍然?|一直|[应應][该該]|默[认認]|被|我)"
_ADVERB = r"(?: (?:now|still|just|actually|currently|always|simply|probably))?"
_CHANGED = r"(?:(?:set|reset|changed|updated|rotated) )"
_LINK = re.compile(
    r"(?:[ _]?(?:value|id|base)|_?\d(?= ?[=:]))?(?: ?[(（][^()（）\n]{1,30}[)）])?(?:"
    r"(?P<assigned>\\?[\"']\]? ?[:=] *|[ \t]*(?:=>|:=|=)[ \t]*|>(?=[^<\n]{1,200}</))"
    r"|(?P<stated>[*`”」]*(?: (?:for|of|to|on|at|in|i|we|you)(?: [^\s,，。]*[^\s,.，。:]){1,6}?)??"
    rf"(?:{_ADVERB}(?:(?: (?:is|was|has been|will be|should be|remains)|['’]s){_ADVERB}"
    rf"(?: {_CHANGED}to)?| {_CHANGED}to)(?: ?:\s*| +)| ?:(?:\*\*)?[ \t]*)"
    rf"| ?{_ZH_FILLER}{{0,3}}{_ZH_VERB}[ :，]*)"
    r"|(?P<changed> (?:to|as) )"
    r"|(?:(?: was| has been)?(?: changed)? from | ?[从從由] ?| - | *))"
)
_SETTING = re.compile(r"\b(?:set|reset|changed?|updated?)\b[^.,]*$")
_REPLACED_BY = re.compile(rf" to |[ ，]?{_ZH_FILLER}{{0,2}}(?![是为為]){_ZH_VERB} ?")
_SAID_FIRST = re.compile(
    r"(?<![!-~])([!-~]{4,})(?: (?:is|as) (?:my|the|our|your) (?:new |wifi )?"
    r"| ?是我的?新?(?:wifi)?)$"
)
_QUOTED = re.compile(
    r'\\"([^"\n]+?)\\"|"((?:\\.|[^"\\\n])+)"'
    r"|'([^'\n]+)'|`([^`\n]+)`|“([^”\n]+)”|‘([^’\n]+)’|「([^」\n]+)」|【([^】\n]+)】"
)
# A value stops before the next field of a query string, a connection string or JSON.
_WORD = re.compile(r"(?:(?![&;,][A-Za-z_ ]{2,20}[=:]|</|\\n|\"[,}\]])[!-~]|[！？](?=[!-~]))+")
_PHRASE = re.compile(r"[a-z]+(?: [a-z]+){3,23}")
_DIGITS = re.compile(r"\d{2,4}(?:[ -]\d{2,4}){1,3}(?![\w/])|\d(?: \d){3,7}\b", re.ASCII)
_SHORT_CODE = re.compile(r"[#*]?\d[\d -]{1,18}\d[#*]?|(?=.*\d)[A-Za-z\d-]{4,12}")
_CLAUSE_END = re.compile(r"[.!?]*(?:$|\s*[\n,;)，。；！？）\"']| and | but )|[.!?] ")
_UNIT = re.compile(r" ?(?:char|digit|letter|bit|byte|day|time|位|[个個]字|天|次|年)")
_LONGEST_JUDGED = 300  # keeps a text made of nothing but labels linear


def find(text: str, lower: str, name: str) -> Iterator[Finding]:
    if name and (filed := _filed_under(name, text)):
        yield filed
    position = 0
    while label := _LABEL.search(lower, position):
        position = label.end()
        if _is_label(label, text):
            for start, end in _values(label, text):
                yield Finding(_kind(label), start, end)
                position = max(position, end)


def _filed_under(name: str, text: str) -> Finding | None:
    """The whole text, if it is a bare value and the name it is filed under ends in a label."""
    name = name.removesuffix(" value").rstrip("0123456789 ").replace(" ", "_")
    labels = [label for label in _LABEL.finditer(name) if label.end() == len(name)]
    value = text.strip()
    if not labels or not _is_label(labels[0], name) or not value.isascii() or "\0" in value:
        return None
    bare = " " not in value or _DIGITS.fullmatch(value) or _is_phrase(value)
    if not bare or not _is_secret(labels[0][0], value, Tie.ASSIGNED):
        return None
    start = text.index(value)
    return Finding(_kind(labels[0]), start, start + len(value))


def _kind(label: re.Match[str]) -> Kind:
    if _PASSWORD.fullmatch(label[0]) or _CODE.fullmatch(label[0]):
        return Kind.PASSWORD
    private = label[0][0] == "私" or _before(label).rstrip(" _-").endswith("private")
    return Kind.PRIVATE_KEY if private else Kind.TOKEN


def _before(label: re.Match[str], length: int = 20) -> str:
    return label.string[max(label.start() - length, 0) : label.start()]


def _is_label(label: re.Match[str], text: str) -> bool:
    word, before = label[0], _before(label)
    if not word.isascii():
        return True
    if word in _NEEDS:
        return _NEEDS[word].search(before) is not None
    # "PGPASSWORD" and "authToken" end in a label; "spin" and "1Password" do not.
    inside_a_word = "a" <= before[-1:] <= "z" and text[label.start()].islower() and len(word) < 5
    return not (inside_a_word or before.endswith("1") or _CURSOR.search(before))


def _values(label: re.Match[str], text: str) -> Iterator[tuple[int, int]]:
    lower = label.string
    link = _LINK.match(lower, label.end(), label.end() + _LONGEST_JUDGED)
    assert link, "its last branch matches anywhere"
    if not link[0] and label[0].isascii() and "!" <= lower[link.end() : link.end() + 1] <= "~":
        return  # the start of a longer name, such as password_policy
    if span := _value_at(label[0], text, link.end(), _tie(label, link)):
        yield span
        change = _REPLACED_BY.match(lower, span[1])
        if change and (new := _value_at(label[0], text, change.end(), Tie.ADJACENT)):
            yield new
    elif _CLAUSE_END.match(lower, label.end(), label.end() + 20):
        first = _SAID_FIRST.search(lower, max(label.start() - 100, 0), label.start())
        if first and (span := _value_at(label[0], text, first.start(), Tie.ADJACENT)):
            yield span


def _tie(label: re.Match[str], link: re.Match[str]) -> Tie:
    if link["assigned"]:
        return Tie.ASSIGNED
    if link["stated"] or (link["changed"] and _SETTING.search(_before(label, 40))):
        return Tie.STATED
    return Tie.ADJACENT


def _value_at(label: str, text: str, start: int, tie: Tie) -> tuple[int, int] | None:
    limit = start + _LONGEST_JUDGED
    if quoted := _QUOTED.match(text, start, limit):
        start, end = quoted.span(quoted.lastindex or 0)
        firmer = Tie.ADJACENT if tie is Tie.ADJACENT else Tie.ASSIGNED
        return (start, end) if _is_secret(label, text[start:end], firmer) else None
    phrase = _PHRASE.match(text, start, limit)
    if phrase and tie is not Tie.ADJACENT and _PASSWORD.fullmatch(label) and _is_phrase(phrase[0]):
        return phrase.span()
    start += text.startswith(('"', "'", "`", "“"), start)  # a quotation that never closes
    word = _DIGITS.match(text, start, limit) or _WORD.match(text, start, limit)
    if not word:
        return None
    value = _trimmed(word[0])
    end = start + len(value)
    if (
        tie is not Tie.ASSIGNED
        and not is_no_word(value)
        and not _CLAUSE_END.match(text, end, limit)
    ):
        return None  # the first word of a description
    if not value.strip("0123456789-~+ ") and _UNIT.match(text, end):
        return None
    if not _is_secret(label, value, tie):
        return None
    if word.end() == limit and (whole := _WORD.match(text, start)):
        end = start + len(_trimmed(whole[0]))
    return start, end


def _trimmed(word: str) -> str:
    """Without the sentence's punctuation. A "!" stays: passwords often end in one."""
    return word.rstrip(".,;:?\"'`" + ("" if "(" in word else ")") + ("" if "{" in word else "}"))


def _is_phrase(value: str) -> bool:
    """Four or more words with no grammar between them, as in "maple orbit candle fjord"."""
    words = value.split()
    return bool(_PHRASE.fullmatch(value)) and sum(map(is_ordinary, words)) <= len(words) // 6


def _is_secret(label: str, value: str, tie: Tie) -> bool:
    if len(value) < 3 or "\0" in value or is_reference(value[:_LONGEST_JUDGED]):
        return False
    if _CODE.fullmatch(label):
        shortest = 4 if tie is Tie.ADJACENT and label == "pin" else 3
        return len(value) >= shortest and _SHORT_CODE.fullmatch(value.rstrip("!")) is not None
    if not _PASSWORD.fullmatch(label):
        shortest = {Tie.ASSIGNED: 6, Tie.STATED: 8, Tie.ADJACENT: 16}[tie]
        random = looks_random(value) or (tie is Tie.ASSIGNED and len(value) >= 12)
        counted = value.isdigit() and len(value) < 10  # a budget of tokens
        return random and len(value) >= shortest and " " not in value and not counted
    if tie is Tie.ADJACENT:
        return len(value) >= 6 and looks_random(value) and " " not in value
    if tie is Tie.ASSIGNED:
        return not NO_VALUE.fullmatch(value)
    return len(value) >= 4 and (is_no_word(value) or not is_ordinary(value))
