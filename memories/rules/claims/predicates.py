"""A clause cut at its verb."""

from typing import NamedTuple

from memories.language.words import FUNCTION_WORDS
from memories.rules.claims import grammar, lexicon
from memories.rules.claims.segments import Words

AGES = grammar.words("岁 years_old")

_HELPERS = grammar.words("am is are was were has have been 是")
_MARKS = grammar.NEGATIONS | grammar.CHANGE_MARKS
_ASIDES = grammar.ADVERBS | grammar.PRONOUNS | _MARKS | _HELPERS
_BEFORE_VERB = _ASIDES | grammar.NAME_LIKE_ADVERBS
_AFTER_VERB = grammar.words("now currently still actually not no no_longer")
_AFTER_VALUE = grammar.CLOSERS | grammar.CHANGE_MARKS
_FILLERS = _BEFORE_VERB - _MARKS
_BEFORE_DEGREE = _FILLERS | grammar.STUDIED | grammar.ARTICLES
_BEFORE_FIGURE = _FILLERS | {"今年", "有", "只有"}
_DAYS = {word for word, kind in lexicon.ALTERNATIVES.items() if kind == "weekday"}
_GRADES = frozenset({*lexicon.DEGREES, *AGES, "cm"})
_PIVOTS = frozenset({*grammar.VERBS, *grammar.ROLES, *_GRADES})
_PIVOTS |= {noun for noun in lexicon.ATTRIBUTES if not noun.isascii()}


class Predicate(NamedTuple):
    head: Words
    verb: str
    value: Words
    # The adverbs, negations and helping verbs that stood around the verb and after the value.
    marks: Words


def split(words: Words) -> Predicate | None:
    if _PIVOTS.isdisjoint(words):
        return None
    core = _trim(words, _AFTER_VALUE)
    parts = None if _GRADES.isdisjoint(core) else _at_degree(core) or _at_measure(core)
    if not core or not (parts := parts or _at_verb(core)):
        return None
    before, verb, value = parts
    head = _head(before)
    marks = before[len(head) :] + words[len(core) :]
    if value[0] == "了":  # 搬到了 still holds, but 叫了外卖 merely happened.
        value = value[1:] if verb in grammar.CHANGE_VERBS else ()
    while value and value[0] in _AFTER_VERB:
        marks, value = (*marks, value[0]), value[1:]
    return Predicate(head, verb, value, marks) if value else None


def is_chinese_name(words: Words) -> bool:
    return 1 < len(words) < 4 and words[0] in lexicon.SURNAMES and len("".join(words)) < 4


def _is_familiar(head: Words) -> bool:
    return not head or head[-1] in lexicon.PEOPLE or head[-1] in lexicon.ATTRIBUTES


def _trim(words: Words, droppable: frozenset[str]) -> Words:
    while words and words[-1] in droppable:
        words = words[:-1]
    return words


def _head(before: Words) -> Words:
    shortest = _trim(before, _BEFORE_VERB)
    return shortest if _is_familiar(shortest) else _trim(before, _ASIDES)


def _at_verb(words: Words) -> tuple[Words, str, Words] | None:
    if words[-1] == "负责" and "由" in words[1:-2]:
        at = words.index("由", 1)
        return _as_role(words[at + 1 : -1], "负责", words[:at])
    for at, word in enumerate(words[:-1]):
        if word not in _PIVOTS:
            continue
        before, rest = words[:at], words[at + 1 :]
        if word in grammar.ROLES and (role := _as_role(before, word, rest)):
            return role
        if word not in grammar.VERBS:  # Chinese needs no verb before a number: 身高160.
            figure = _trim(rest[::-1], _FILLERS)[::-1]
            is_figure = 0 < len(figure) < 6 and figure[0][0].isdigit()
            if is_figure and word in lexicon.ATTRIBUTES and grammar.VERBS.keys().isdisjoint(rest):
                return (*before, word), "是", figure
        elif word == "在" and len(rest) > 1 and rest[-1] in grammar.WORKING:
            return before, "就职于", rest[:-1]
        elif _is_main_verb(before, word, rest):
            return before, word, rest
    return None


def _as_role(before: Words, verb: str, thing: Words) -> tuple[Words, str, Words] | None:
    """Read "Ann manages the account" as "the account's manager is Ann"."""
    who = _trim(before, _ASIDES)
    if verb.isascii():
        named = 0 < len(who) < 3 and FUNCTION_WORDS.isdisjoint(who) and verb.endswith("s")
        is_role = named and thing[0] == "the" and FUNCTION_WORDS.isdisjoint(thing[1:])
    else:
        is_role = is_chinese_name(who) and thing[0] != "的"
    return ((*thing, grammar.ROLES[verb], *before[len(who) :]), "is", who) if is_role else None


def _is_main_verb(before: Words, verb: str, rest: Words) -> bool:
    if rest[0] == "的" or (before and before[-1] in grammar.DETERMINERS):
        return False
    if verb in ("called", "named"):  # Not "I called Bob".
        return not _HELPERS.isdisjoint(before) and before[-1] not in ("have", "has")
    if verb in grammar.WEAK_VERBS:
        head = _head(before)
        located = verb == "在" and (rest[0] in lexicon.PLACES or rest[0] in _DAYS)
        return located or _is_familiar(head) or is_chinese_name(head) or head[-1] == "公司"
    if verb not in _HELPERS:
        return True
    # It may only help the verb after it: "has moved to", 是做律师的.
    following = next((word for word in rest if word not in _BEFORE_VERB), "")
    if following in grammar.CHANGE_VERBS or (following == "在" and rest[-1] in grammar.WORKING):
        return False
    return grammar.VERBS.get(following, "is") in grammar.PLAIN_SENSES


def _at_degree(words: Words) -> tuple[Words, str, Words] | None:
    """硕士毕业, 有硕士学位 and 学历是硕士 all give the same attribute."""
    bare = _trim(words, grammar.STUDIED)
    if not bare or bare[-1] not in lexicon.DEGREES:
        return None
    head = _trim(bare[:-1], _BEFORE_DEGREE)
    if not (_is_familiar(head) or is_chinese_name(head)) or not _PIVOTS.isdisjoint(head):
        return None
    return (*head, "学历"), "是", (lexicon.DEGREES[bare[-1]],)


def _at_measure(words: Words) -> tuple[Words, str, Words] | None:
    """Said of a person, a unit names the attribute: 三十岁, 有170厘米高."""
    words = words[:-1] if words[-2:] == ("cm", "高") else words
    if len(words) < 2 or words[-1] not in ("岁", "cm") or words[-2].isalpha():
        return None
    head = _trim(words[:-2], _BEFORE_FIGURE)
    if not grammar.VERBS.keys().isdisjoint(head):
        return None
    if words[-1] == "岁":
        return head, "是", words[-2:]
    return ((*head, "身高"), "是", words[-2:]) if head and head[-1] in lexicon.PEOPLE else None
