"""The many ways of saying a thing, reworded into the few that the grammar knows."""

from memories.rules.claims import grammar, lexicon
from memories.rules.claims.segments import Words

_STOPPING = grammar.words("stop stopped quit gave_up given_up")
_CHANGING = frozenset(verb[:-3] for verb in grammar.CHANGE_VERBS if verb.endswith("_to"))
_SIGNS = _STOPPING | _CHANGING | grammar.CHANGE_VERBS | {"instead_of", "改由", "改从"}
_SIGNS |= {"allergy", "allergic", "过敏"}
_WHEN = grammar.PAST | grammar.words("年 月 日 刚")
_AGENTS = grammar.SELF | grammar.GROUP | grammar.ADVERBS | {"have", "has", "the"}


def reword(words: Words) -> tuple[Words, Words]:
    """The plainer clause, and the former value if it named one."""
    if _SIGNS.isdisjoint(words):
        return words, ()
    at, sign = next((at, word) for at, word in enumerate(words) if word in _SIGNS)
    head, rest = words[:at], words[at + 1 :]

    match words:
        case [*person, "have" | "has", "a" | "an", allergen, "allergy"]:
            return (*person, "is", "allergic", "to", allergen.removesuffix("s")), ()
        case [*person, "allergic", "to", allergen]:
            return (*person, "allergic", "to", allergen.removesuffix("s")), ()
        case ["我" | "用户", "对", *letters, "过敏"] if lexicon.PEOPLE.keys().isdisjoint(letters):
            return ("我", *letters, "过敏"), ()
    if sign in ("改由", "改从"):
        return (*head, sign[1], *rest, "instead"), ()
    if sign in _STOPPING and rest and rest[0].endswith("ing"):
        return (*head, "no_longer", *rest), ()
    if sign == "instead_of" and head and len(rest) < 3:
        return (*head, "instead"), rest
    if sign in _CHANGING and "to" in rest:  # I changed my plan from Basic to Pro.
        to = rest.index("to")
        thing, former = _cut(rest[:to], "from")
        if not thing or _AGENTS.issuperset(head):
            return (*(thing or head), f"{sign}_to", *rest[to + 1 :]), former
    if grammar.VERBS.get(sign) == "住址" and not _WHEN.isdisjoint(head):  # 我上个月搬到成都了.
        when = tuple(word for word in head if word in _WHEN or word.isdigit())
        who = tuple(word for word in head if word not in when)
        return (*who, sign, *(word for word in (*rest, *when) if word not in ("了", "刚"))), ()
    if sign in grammar.CHANGE_VERBS:  # 把预算从80万改成120万.
        head, former = _cut(head, "从", "由")
        agent, thing = _cut(head, "把", "将")
        head = thing if thing and _AGENTS.issuperset(agent) else head
        if grammar.NEGATIONS.isdisjoint(former):
            return (*head, sign, *rest), former
    return words, ()


def _cut(words: Words, *markers: str) -> tuple[Words, Words]:
    for at, word in enumerate(words[:-1]):
        if word in markers:
            return words[:at], words[at + 1 :]
    return words, ()
