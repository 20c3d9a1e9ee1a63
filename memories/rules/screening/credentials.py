"""Secrets known by their label: "my password is ...", "API_KEY=...", "验证码是..."."""

import re
from collections.abc import Iterator

from memories.rules.screening.kinds import Finding
from memories.rules.screening.secret_labels import (
    CODE,
    LABEL,
    LINK,
    PASSWORD,
    REPLACED_BY,
    Tie,
    has_other_meanings,
    is_label,
    kind_of,
    tie_of,
)
from memories.rules.screening.values import (
    NO_VALUE,
    is_compound,
    is_name,
    is_no_word,
    is_ordinary,
    is_reference,
    looks_random,
)

_SAID_FIRST = re.compile(
    r"(?<![!-~])([!-~]{4,})(?: (?:is|as) (?:my|the|our|your) (?:new |wifi )?"
    r"| ?是我的?新?(?:wifi)?)$"
)
_QUOTED = re.compile(
    r'\\"([^"\n]+?)\\"|"((?:\\.|[^"\\\n])+)"'
    r"|'([^'\n]+)'|`([^`\n]+)`|“([^”\n]+)”|‘([^’\n]+)’|「([^」\n]+)」|【([^】\n]+)】"
)
# A value stops before the next field of a query string, a connection string or JSON.
_WORD = re.compile(
    r"(?:[\w!#-%(-+./:=>?@-]++"
    r"|(?![&;,][A-Za-z_ ]{2,20}[=:]|</|\\n|\"[,}\]])[!-~]|[！？](?=[!-~]))++",
    re.ASCII,
)
_PHRASE = re.compile(r"[a-z]+(?: [a-z]+){3,23}")
_DIGITS = re.compile(r"\d{2,4}(?:[ -]\d{2,4}){1,3}(?![\w/])|\d(?: \d){3,7}\b", re.ASCII)
_SHORT_CODE = re.compile(r"[#*]?\d[\d -]{1,18}\d[#*]?|(?=.*\d)[A-Za-z\d-]{4,12}")
_CLAUSE_END = re.compile(
    r"[.!?]*(?:$|\s*[\n,;)，。；！？）\"']| and | but | / "
    r"|[别別请請吧啊哦呀]|不要|[记記][住得])|[.!?] "
)
_UNIT = re.compile(r" ?(?:char|digit|letter|bit|byte|day|time|位|[个個]字|天|次|年)")
_LONGEST_JUDGED = 300  # a limit on lookahead, so that a text full of labels takes linear time


def find(text: str, lower: str, name: str) -> Iterator[Finding]:
    if LABEL.search(name) and (filed := _filed_under(name, text)):
        yield filed
    position = 0
    while label := LABEL.search(lower, position):
        position = label.end()
        if is_label(label, text):
            for start, end in _values(label, text):
                if not _only_names(label, text[start:end]):
                    yield Finding(kind_of(label), start, end)
                position = max(position, end)


def _filed_under(name: str, text: str) -> Finding | None:
    """A finding for the whole text, if it is a bare value in a field such as "db password"."""
    name = name.replace("passwords", "password").replace(" ", "_")
    label = next((word for word in LABEL.finditer(name) if word.end() == len(name)), None)
    value = text.strip()
    if not label or not is_label(label, name) or not value.isascii():
        return None
    bare = " " not in value or _DIGITS.fullmatch(value) or _is_phrase(value)
    if not bare or _only_names(label, value) or not _is_secret(label[0], value, Tie.ASSIGNED):
        return None
    start = text.index(value)
    return Finding(kind_of(label), start, start + len(value))


def _only_names(label: re.Match[str], value: str) -> bool:
    """Whether the value is only a name, as in "token: cl100k_base". Masking cannot be undone, so
    such a doubtful case is left alone."""
    return has_other_meanings(label) and is_name(value)


def _values(label: re.Match[str], text: str) -> Iterator[tuple[int, int]]:
    lower = label.string
    link = LINK.match(lower, label.end(), label.end() + _LONGEST_JUDGED)
    assert link, "its last branch matches anywhere"
    if not link[0] and label[0].isascii() and "!" <= lower[link.end() : link.end() + 1] <= "~":
        return  # the start of a longer name, such as password_policy
    if span := _value_at(label[0], text, link.end(), tie_of(label, link)):
        yield span
        change = REPLACED_BY.match(lower, span[1])
        if change and (new := _value_at(label[0], text, change.end(), Tie.ADJACENT)):
            yield new
    elif _CLAUSE_END.match(lower, label.end(), label.end() + 20):
        first = _SAID_FIRST.search(lower, max(label.start() - 100, 0), label.start())
        if first and (span := _value_at(label[0], text, first.start(), Tie.ADJACENT)):
            yield span


def _value_at(label: str, text: str, start: int, tie: Tie) -> tuple[int, int] | None:
    limit = start + _LONGEST_JUDGED
    if quoted := _QUOTED.match(text, start, limit):
        start, end = quoted.span(quoted.lastindex or 0)
        firmer = Tie.ADJACENT if tie is Tie.ADJACENT else Tie.ASSIGNED
        return (start, end) if _is_secret(label, text[start:end], firmer) else None
    phrase = _PHRASE.match(text, start, limit)
    if phrase and tie is not Tie.ADJACENT and PASSWORD.fullmatch(label) and _is_phrase(phrase[0]):
        return phrase.span()
    start += text.startswith(('"', "'", "`", "“", "("), start)  # skip an unclosed quote or bracket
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
        return None  # only the first word of a description, not a value
    if not value.strip("0123456789-~+ ") and _UNIT.match(text, end):
        return None
    if text.endswith("pin ", 0, start) and not _CLAUSE_END.match(text, end, limit):
        return None  # "pin" is a verb here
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
    if len(value) < 3 or is_reference(value[:_LONGEST_JUDGED]):
        return False
    if CODE.fullmatch(label):
        # "The auth code is 401" gives an HTTP status.
        is_status = label == "code" and re.fullmatch("40[0-4]|200|50[0-4]", value)
        shortest = 4 if is_status or (tie is Tie.ADJACENT and label == "pin") else 3
        return len(value) >= shortest and _SHORT_CODE.fullmatch(value.rstrip("!")) is not None
    return _is_password(label, value, tie) if PASSWORD.fullmatch(label) else _is_token(value, tie)


def _is_password(label: str, value: str, tie: Tie) -> bool:
    if tie is Tie.ASSIGNED:
        return not NO_VALUE.fullmatch(value)
    # Digits or a Latin word stand out after a Chinese label: "门禁密码4821", "密码admin".
    stands_out = not label.isascii() and re.fullmatch("[a-z0-9]+", value)
    if tie is Tie.STATED or stands_out:
        return len(value) >= 4 and (is_no_word(value) or not is_ordinary(value))
    return len(value) >= 6 and looks_random(value) and " " not in value


def _is_token(value: str, tie: Tie) -> bool:
    if " " in value or (value.isdigit() and len(value) < 10):  # prose, or a budget of tokens
        return False
    if tie is Tie.ASSIGNED:
        return len(value) >= (6 if looks_random(value) else 12)
    shortest = 8 if tie is Tie.STATED else 16
    return len(value) >= shortest and looks_random(value) and not is_compound(value)
