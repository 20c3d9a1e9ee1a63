"""A clause that gives an attribute a value: "my sister's phone is 555 0100", 我在北京上班."""

import re
from typing import NamedTuple

from memories.language.words import FUNCTION_WORDS
from memories.rules.claims import grammar, lexicon
from memories.rules.claims.claim import Claim
from memories.rules.claims.predicates import AGES, Predicate, is_chinese_name, split
from memories.rules.claims.segments import Words

# The words that were written with a capital.
Names = frozenset[str]

_CHANGES = grammar.CHANGE_MARKS | grammar.CHANGE_VERBS
_JOINTS = grammar.POSSESSIVES | grammar.DETERMINERS
_ARTICLES = grammar.ARTICLES | {"the"}
_UNSETTLED = grammar.PAST | grammar.VAGUE | grammar.NEGATIONS | grammar.words("i we it and 和")
_QUALIFIERS = grammar.words("for when if unless during")
# A value with one of these in it is more than a value.
_LINKS = FUNCTION_WORDS - {"a", "the", "at", "of"} | grammar.words("和 与 或 及 并 且 、 的")
_UNSURE = _LINKS | grammar.PAST | grammar.DOUBTS | grammar.NEGATIONS | {"per"}
_OFFICES = grammar.words("manager lead owner contact assignee ceo cto cfo director head")
_SITES = grammar.words("office warehouse headquarters")
_FAVOURITES = grammar.words("favourite 最喜欢")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)$")
_SPELLINGS = {"favorite": "favourite", "最爱": "最喜欢"} | lexicon.PEOPLE | lexicon.ATTRIBUTES


class _Fact(NamedTuple):
    owner: Words
    attribute: Words
    value: Words
    kind: str = ""
    nuance: Words = ()


def as_attribute(subject: Words, words: Words, names: Names) -> Claim | None:
    if not (said := split(words)) or not _is_plain_statement(said):
        return None
    if not (fact := _fact(_turned_round(said, names), names)):
        return None
    owner, attribute, value, kind, nuance = fact
    noun = attribute[-1]
    if noun not in lexicon.PLACE_ATTRIBUTES and not _QUALIFIERS.isdisjoint(value[1:]):
        # "30 seconds for the API" says nothing about the worker.
        at = next(at for at in range(1, len(value)) if value[at] in _QUALIFIERS)
        attribute, value = value[at:] + attribute, value[:at]

    marks = {*said.marks, said.verb}
    certain = len(value) < 12 and _UNSURE.isdisjoint(value)
    if noun == "job" and "at" in value:  # A new title says nothing of the employer.
        certain = False
    if value and noun in ("home", "住址") and said.verb in grammar.CHANGE_VERBS:
        certain = certain and _is_place(value, names)  # One also moves to marketing.
    return Claim(
        subject + owner,
        attribute,
        _spell(noun, value),
        kind,
        negated=not marks.isdisjoint(grammar.NEGATIONS),
        nuance=nuance,
        announces_change=not marks.isdisjoint(_CHANGES) or {"不", "了"} <= marks,
        certain=certain,
    )


def _is_plain_statement(said: Predicate) -> bool:
    changing = said.verb in grammar.CHANGE_VERBS
    denials = sum(map(grammar.NEGATIONS.__contains__, said.marks))
    over = ("was" in said.marks or "were" in said.marks) and not said.verb.startswith("born")
    if (over and not changing) or denials > (0 if changing else 1):
        return False
    one_of_many = not lexicon.COLLECTIONS.isdisjoint(said.head[-1:] + said.value[-1:])
    return not one_of_many and _UNSETTLED.isdisjoint(said.head)


def _turned_round(said: Predicate, names: Names) -> Predicate:
    """Read "Ann is my manager" as "my manager is Ann"."""
    head, verb, value, marks = said
    is_role = value[-1] in lexicon.ATTRIBUTES or value[1:2] in (("favourite",), ("favorite",))
    if head and verb in ("is", "是") and value[0] in ("my", "我") and is_role:
        return Predicate(value[1:], verb, head, marks)
    if head and value[0] in ("the", "our") and verb == "is" and names.issuperset(head):
        role = _path(value)[-1:]
        if not _OFFICES.isdisjoint(role) and FUNCTION_WORDS.isdisjoint(head):
            return Predicate(value, verb, head, marks)
    return said


def _path(head: Words) -> Words:
    """From the outermost owner inwards: "the price of Ann's car" is ann, car, price."""
    if "of" in head:
        at = head.index("of")
        head = head[at + 1 :] + head[:at]
    if len(head) == 2 and head[0] in ("new", "current", "新") and head[1] in lexicon.ATTRIBUTES:
        head = head[1:]
    if len(head) > 1 and head[0] in lexicon.PEOPLE and head[1] in grammar.PRONOUNS:
        head = head[:1] + head[2:]  # 我哥他老家…
    return tuple([_SPELLINGS.get(word, word) for word in head if word not in _JOINTS])


def _is_someone(path: Words) -> bool:
    return not path or path[-1] in lexicon.PEOPLE or is_chinese_name(path)


def _fact(said: Predicate, names: Names) -> _Fact | None:
    path, value, sense = _path(said.head), said.value, grammar.VERBS[said.verb]
    is_noun = bool(path) and path[-1] in lexicon.ATTRIBUTES
    is_person = _is_someone(path) or (not is_noun and names.issuperset(said.head))
    for fillers in (grammar.PREPOSITIONS, _ARTICLES):
        value = value[1:] if len(value) > 1 and value[0] in fillers else value

    if said.verb in grammar.CHANGE_VERBS and not is_person and (is_noun or sense != "use"):
        sense = "is"  # An office that has moved to Leeds is in Leeds.
    elif is_noun and (sense == "名字" or (sense == "have" and value[0][0].isdigit())):
        sense = "is"  # 单位叫华丰, 身高有160.
    elif path[-1:] == ("公司",) and sense == "名字" and _is_someone(path[:-1]):
        path, sense = path[:-1], "单位"

    if sense not in grammar.PLAIN_SENSES:
        return _named_by_verb(path, sense, said, value, names)
    if sense in ("have", "use"):
        return _possession(path, sense, value)
    if sense != "is":
        return None
    if value[-1] in AGES and len(value) == 2:
        age = "age" if value[-1].isascii() else "年龄"
        return _Fact(path[:-1] if path[-1:] == (age,) else path, (age,), value[:1])
    if path[-1:] == ("car",) and said.value[0] in grammar.ARTICLES:
        return _Fact(path[:-1], path[-1:], value)
    if not _FAVOURITES.isdisjoint(path) and value[0] not in lexicon.REMARKS:
        return _Fact((), path, value)
    if _is_remark(value[0], names) and not (is_noun and value in (("high",), ("low",))):
        return None
    if is_noun and path[-1] in _SITES and said.verb == "is" and said.value == value:
        return None if value[0] not in names else _named_by_noun(path, value, names)
    if is_noun and not (is_person and said.value[0] in grammar.ARTICLES):
        return _named_by_noun(path, value, names)
    return _trait(path, said, value) if is_person else _description(path, said, value)


def _named_by_verb(
    path: Words, noun: str, said: Predicate, value: Words, names: Names
) -> _Fact | None:
    # 是做外贸的 names a trade, but 做晚饭 does not.
    is_trade = value[-1] in lexicon.OCCUPATIONS or {"是", "的"} <= set(said.marks)
    if said.verb in ("做", "当", "干") and not is_trade:
        return None
    if said.verb == "call_me" and not names.issuperset(value):
        return None
    if said.verb == "turned" and not (_is_someone(path) and value[0].isdigit()):
        return None
    if noun in ("employer", "workplace") and value[-1] in ("night", "morning", "evening"):
        return None
    if said.verb == "住" and value[0] not in lexicon.PLACES:
        return None
    if noun == "单位" and _is_place(value, names):
        noun = "工作地"
    # One is born in 1990 and in Leeds, and lives in a flat and in Leeds.
    vague = noun == "birthplace" or (noun != "job" and said.value[0] in ("a", "an"))
    return _Fact(path, (noun,), value, _kind(value) if vague else "")


def _named_by_noun(path: Words, value: Words, names: Names) -> _Fact:
    noun = path[-1]
    if noun in ("单位", "工作地") or (noun == "职业" and value[0] in lexicon.PLACES):
        noun = "工作地" if _is_place(value, names) else "单位"
    fits = noun not in lexicon.NUMERIC_ATTRIBUTES or _kind(value) == "number"
    return _Fact(path[:-1], (noun,), value, "" if fits else "other")


def _possession(path: Words, sense: str, thing: Words) -> _Fact | None:
    """Having a car gives the attribute no value, but having none denies every value."""
    is_choice = sense == "use" and _kind(thing) != "other" and thing[-1] not in lexicon.ATTRIBUTES
    same = tuple(map(lexicon.PEOPLE.get, thing, thing))
    if len(thing) > 2 or is_choice or _kind(thing) == "number" or "of" in thing:
        return None
    return _Fact(path, _path(thing), (), sense, same) if _JOINTS.isdisjoint(thing) else None


def _trait(person: Words, said: Predicate, value: Words) -> _Fact | None:
    """The attribute that "is" implies of a person: a nurse, from Oslo, 北京人."""
    first, last = said.value[0], value[-1]
    if last in lexicon.OCCUPATIONS and said.verb != "在" and not last.isascii():
        return _Fact(person, ("职业",), value)
    title = next((value[:at] for at, word in enumerate(value) if word in FUNCTION_WORDS), value)
    if first in grammar.ARTICLES and not lexicon.OCCUPATIONS.isdisjoint(title[-1:]):
        return _Fact(person, ("job",), value)
    if first == "from" and len(value) > 1:
        return _Fact(person, ("hometown",), value[1:])
    if last == "人" and first in lexicon.PLACES:
        return _Fact(person, ("国籍" if first.endswith("国") else "老家",), value[:-1])
    if value[1:2] == ("years_old",) and len(value) < 4:  # A 40 year old man.
        return _Fact(person, ("age",), value[:1], nuance=value[2:])
    if len(said.value) == 1 and first.isdigit() and len(first) < 3:
        return _Fact(person, ("age",), value)
    return None


def _description(thing: Words, said: Predicate, value: Words) -> _Fact | None:
    """Any other "X is Y" that is short enough for Y to be a value."""
    first, kind = said.value[0], _kind(value)
    moved = grammar.VERBS[said.verb] in ("home", "住址")
    if kind == "other" and (moved or not grammar.PREPOSITIONS.isdisjoint((first, said.verb))):
        kind = "place"
    is_category = thing[-1] in lexicon.ORGANIZATIONS or value[-1] in lexicon.PEOPLE
    if kind == "other" and "的" in said.marks:  # 咖啡是进口的.
        return None
    if len(value) > 8 or (kind == "other" and is_category):
        return None
    relation = first.rpartition("_")[2] if first in grammar.PREPOSITIONS else ""
    return _Fact((), thing, value, kind, (relation,) if relation not in ("", "在") else ())


def _is_remark(word: str, names: Names) -> bool:
    if word in names or word in lexicon.ALTERNATIVES:
        return False
    is_participle = word.isalpha() and word.endswith(("ing", "ed")) and not word.endswith("jing")
    return is_participle or word in lexicon.REMARKS


def _kind(value: Words) -> str:
    for word in value:
        if word[0].isdigit():
            return "number"
        if word in lexicon.PLACES:
            return "place"
        if word in lexicon.ALTERNATIVES:
            return lexicon.ALTERNATIVES[word]
    return "other"


def _is_place(value: Words, names: Names) -> bool:
    if not lexicon.ORGANIZATIONS.isdisjoint(value) or value[0] in lexicon.ALTERNATIVES:
        return False
    if value[0].isascii():
        return names.issuperset(value)
    in_region = value[0] in lexicon.REGIONS and len(value) < 4
    return in_region or value[-1] in lexicon.PLACES or value[-1] in "省市县区镇"


def _spell(noun: str, value: Words) -> Words:
    if noun in ("phone", "电话") and (digits := "".join(value).replace("-", "")).isdigit():
        return (digits,)
    if noun in ("birthday", "date", "deadline"):
        return tuple(_ORDINAL.sub("", word) for word in value)
    if noun in lexicon.PLACE_ATTRIBUTES and value and value[0] in lexicon.PLACES:
        return tuple(word for word in value if word not in ("省", "市"))
    return value
