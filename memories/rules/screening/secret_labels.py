"""Labels that introduce a secret, such as "password", and the words that link them to its value."""

import re
from enum import Enum, auto

from memories.rules.screening.kinds import Kind


class Tie(Enum):
    """How firmly a value is linked to its label. A looser link needs a more secret-like value."""

    ASSIGNED = auto()  # password=x, "password": "x"
    STATED = auto()  # the password is x
    ADJACENT = auto()  # password x


# Every branch starts with a literal, which lets the regex engine skip ordinary text quickly.
_PASSWORDS = (
    r"pass(?:[ _-]?(?:word|phrase|code)|wo?r?d)?|pwd?|psk|seed phrase|recovery phrase"
    r"|密[码碼]|口令|助[记記][词詞]"
)
_CODES = (
    r"pin(?:[ _]?(?:code|number)|[码碼])?|cv[vc]2?[码碼]?|otp|totp|code"
    r"|验证码|驗證碼|校[验驗][码碼]|安全[码碼]|动态码|動態碼|[门門]禁[码碼]"
)
_KEYS = (
    r"key|token|secret|credentials?|authorization|密[钥鑰匙]|秘[钥鑰]|私[钥鑰]|令牌|授[权權][码碼]"
)
LABEL = re.compile(f"{_PASSWORDS}|{_CODES}|{_KEYS}")
PASSWORD, CODE = re.compile(_PASSWORDS), re.compile(_CODES)
# Words that are labels only after certain others: "verification code", but not "zip code".
_NEEDS = {
    "code": re.compile(
        r"(?:verification|security|one.time|2fa|mfa|otp|auth|authentication|authenticator|sms"
        r"|login|reset|recovery|backup|access)[ _-]?$"
    ),
    "key": re.compile(
        r"(?:api|access|secret|private|app|auth|account|license|signing|encryption|master|client"
        r"|admin|openai|anthropic|deepseek|stripe|aws|my|我的)[ _-]?$"
    ),
    "pass": re.compile(r"(?:[_.\"'/]|^|\n|  |wifi |db |[,;] ?|(?:user|login)\w*\W+\S+ )$"),
}
# Text just before "token" that shows it is a credential: the rest of a longer name, a URL, or a
# word such as "access".
_GRANTS_ACCESS = re.compile(
    r"(?:[a-z\d?&_.-]|(?:access|auth\w*|api|bearer|refresh|session|secret|security|login|admin"
    r"|bot|personal|private|deploy|webhook|github|gitlab|slack|vault|my|our|your):? )$"
)
_CURSOR = re.compile(r"(?:page|next|continuation|sync|idempotency|[eb]os|pad)[ _-]?$")

_ZH_VERB = r"(?:(?:修?改|[换換]|[设設][置定]?|重[置设設]|更[新改]|[变變])[成为為]|[是为為])了?"
_ZH_FILLER = (
    r"(?:[现現]在|目前|已[经經]?|[还還]|就|都|也|仍然?|一直|[应應][该該]|默[认認]|被|我|不|而"
    r"|[\d四六八]位[数數]?)"
)
_ADVERB = r"(?: (?:now|still|just|actually|currently|always|simply|probably))?"
_CHANGED = r"(?:(?:set|reset|changed|updated|rotated) )"
LINK = re.compile(
    r"(?:[ _]?(?:value|id|base)|_?\d(?= ?[=:]))?(?: ?[(（][^()（）\n]{1,30}[)）])?(?:"
    r"(?P<assigned>\\?[\"']\]? ?[:=] *|[ \t]*(?:=>|:=|=)[ \t]*|>(?=[^<\n]{1,200}</))"
    r"|(?P<stated>[*`”」]*(?: (?:for|of|to|on|at|in|i|we|you)(?: [^\s,，。]*[^\s,.，。:]){1,6}?)??"
    rf"(?:{_ADVERB}(?:(?: (?:is|was|has been|will be|should be|remains)|['’]s){_ADVERB}"
    rf"(?: {_CHANGED}to)?| {_CHANGED}to)(?: ?:\s*| +)| ?:(?:\*\*)?[ \t]*+(?![\r\n]))"
    rf"| ?{_ZH_FILLER}{{0,3}}{_ZH_VERB}[ :，]*)"
    r"|(?P<changed> (?:to|as) )"
    r"|(?:(?: was| has been)?(?: changed)? from | ?[从從由] ?| - |[,，]|:\s+| *))"
)
_SETTING = re.compile(r"\b(?:set|reset|changed?|updated?)\b[^.,]*$")
REPLACED_BY = re.compile(
    rf" to | / |,? (?:but |and )?now it(?:'s| is) |[ ，]?{_ZH_FILLER}{{0,2}}{_ZH_VERB} ?"
)


def kind_of(label: re.Match[str]) -> Kind:
    if PASSWORD.fullmatch(label[0]) or CODE.fullmatch(label[0]):
        return Kind.PASSWORD
    private = label[0][0] == "私" or _before(label).rstrip(" _-").endswith("private")
    return Kind.PRIVATE_KEY if private else Kind.TOKEN


def _before(label: re.Match[str], length: int = 20) -> str:
    return label.string[max(label.start() - length, 0) : label.start()]


def is_label(label: re.Match[str], text: str) -> bool:
    word, before = label[0], _before(label)
    if not word.isascii():
        return True
    if word in _NEEDS:
        return _NEEDS[word].search(before) is not None
    # "PGPASSWORD" and "authToken" end in a label; "spin" and "1Password" do not.
    inside_a_word = "a" <= before[-1:] <= "z" and text[label.start()].islower() and len(word) < 5
    return not (inside_a_word or f" {before}".endswith(" 1") or _CURSOR.search(before))


def has_other_meanings(label: re.Match[str]) -> bool:
    """A bare "token" may as well belong to a tokenizer, a design system or a currency."""
    return label[0] == "token" and not _GRANTS_ACCESS.search(_before(label))


def tie_of(label: re.Match[str], link: re.Match[str]) -> Tie:
    if link["assigned"]:
        return Tie.ASSIGNED
    if link["stated"] or (link["changed"] and _SETTING.search(_before(label, 40))):
        return Tie.STATED
    return Tie.ADJACENT
