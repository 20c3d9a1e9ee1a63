"""A statement as the claims of its clauses, each with its subject worked out."""

import re
from dataclasses import dataclass

from memories.rules.claims import grammar, lexicon
from memories.rules.claims.attributes import Names, as_attribute
from memories.rules.claims.changes import reword
from memories.rules.claims.claim import FRAME, Claim
from memories.rules.claims.frames import as_frame, verbatim
from memories.rules.claims.segments import Words, clauses

# Anything longer is a document rather than a statement, and is only compared whole.
MAX_CHARACTERS = 600
MAX_CLAUSES = 24

_OWNER: Words = ("<owner>",)
_STARTS = grammar.SELF | grammar.GROUP | grammar.OPENERS | grammar.INTERJECTIONS | {"the"}
_NOT_SPEAKERS = _STARTS | grammar.words("update correction 更 新 正")
_COMMENTS = lexicon.REMARKS | grammar.ADVERBS | grammar.NAME_LIKE_ADVERBS | {"不", "蛮"}
_CHATTER = grammar.OPENERS | grammar.INTERJECTIONS | lexicon.REMARKS - {"wrong", "like"}
_CHATTER |= grammar.words("no nope there me same here that is sounds")
_ANYONE = grammar.PRONOUNS | lexicon.ACQUAINTANCES
_CAPITALISED = re.compile(r"[A-Z][A-Za-z]*")
# What folding would lose: the case of a code, and powers and fractions.
_RAISED = "²³¹¼-¾⁰-₉"
_HAS_CODE = re.compile(rf"[0-9/\\_={_RAISED}]").search
_HAS_CASE = re.compile(rf"[A-Z{_RAISED}]").search
_RUNS = re.compile(rf"[A-Za-z0-9/\\_={_RAISED}]+").findall


@dataclass(frozen=True, slots=True)
class Reading:
    claims: tuple[Claim, ...]
    # Whose attribute each claim gives, and which. Unless it retracts, a statement is unrelated
    # to any that shares none.
    paths: frozenset[Words]
    codes: frozenset[str] = frozenset()
    # Whether it says that something has stopped, which can touch a claim on another path.
    retracts: bool = False


def read(text: str) -> Reading:
    parts = clauses(text) if len(text) <= MAX_CHARACTERS else []
    names = frozenset(map(str.lower, _CAPITALISED.findall(text))) if parts else frozenset()
    claims = _claims(parts, names) if len(parts) <= MAX_CLAUSES else []
    if not claims and text.strip():
        claims = [verbatim(_OWNER, tuple(text.split()))]
    runs = _RUNS(text) if _HAS_CODE(text) else []
    return Reading(
        claims=tuple(claims),
        paths=frozenset([claim.path for claim in claims]),
        codes=frozenset([run for run in runs if _HAS_CASE(run) and _HAS_CODE(run)]),
        retracts=any(claim.negated and claim.announces_change for claim in claims),
    )


def _claims(parts: list[Words], names: Names) -> list[Claim]:
    speaker, parts = _speaker(parts)
    about = speaker  # What a clause with no subject of its own is about.
    claims: list[Claim] = []
    for at, clause in enumerate(parts, 1):
        words, former = reword(_without_courtesies(clause, opening=not claims))
        if not words:
            continue
        subject, rest, pronoun = _subject(words, speaker, about, claims)
        if len(rest) == 1 and rest[0] in lexicon.PEOPLE and at < len(parts):  # 我妹妹，她在…
            about = (*subject, lexicon.PEOPLE[rest[0]])
            continue
        if words[0] in grammar.CONDITIONS or words[-1] in grammar.CONDITION_ENDINGS:
            claim = verbatim(subject, rest)
            speaker = subject + rest  # Whatever follows holds only on this condition.
        else:
            claim = _claim(subject, rest, names)
        if pronoun or former:
            claim = claim._replace(nuance=claim.nuance + pronoun + former)
        if rest[0] in _ANYONE:  # Nobody knows who that is.
            claim = claim._replace(certain=False)
        claims.append(claim)
        uses = former and "use" in (claim.attribute[0], claim.kind) and len(claim.attribute) < 3
        if uses and claim.certain and not claim.negated:
            # Whatever it was used for, the former one has been given up.
            claims.append(_claim(subject, ("no_longer", "use", *former), names))
        about = _sequel(claim, subject, rest)
    return claims


def _claim(subject: Words, words: Words, names: Names) -> Claim:
    if not grammar.QUESTIONS.isdisjoint(words):
        return verbatim(subject, words)
    return as_attribute(subject, words, names) or as_frame(subject, words)


def _speaker(parts: list[Words]) -> tuple[Words, list[Words]]:
    """Take the label off "Ann: I live in Paris", but not off "Budget: 50"."""
    if not parts or ":" not in parts[0][1:5]:
        return _OWNER, parts
    at = parts[0].index(":", 1)
    label, rest = parts[0][:at], parts[0][at + 1 :]
    if not rest or label[-1] in lexicon.ATTRIBUTES or not grammar.VERBS.keys().isdisjoint(label):
        return _OWNER, parts
    return _OWNER + (() if _NOT_SPEAKERS.issuperset(label) else label), [rest, *parts[1:]]


def _without_courtesies(words: Words, *, opening: bool) -> Words:
    if "i" in words[1:6] and _CHATTER.issuperset(words[: words.index("i")]):
        words = words[words.index("i") :]  # "Oh nice me too I live in Oslo".
    while words and (
        words[0] in grammar.OPENERS
        or (opening and words[0] in grammar.INTERJECTIONS and _STARTS.issuperset(words[1:2]))
    ):
        words = words[1:]
    while len(words) > 1 and words[-1] in grammar.PARTICLES:
        words = words[:-1]
    return words


def _subject(
    words: Words, speaker: Words, about: Words, earlier: list[Claim]
) -> tuple[Words, Words, Words]:
    """Whom the clause is about, the rest of it, and the pronoun if that says something more."""
    lead = words[1:] if words[:2] == ("the", "user") else words
    possessive = len(lead) > 1 and lead[1] in grammar.POSSESSIVES
    first, rest = lead[0], lead[1 + possessive :]
    if not rest or (first in ("user", "用户") and rest[0][0].isdigit()):
        return about, words, ()
    if first == "user" and not possessive and rest[0] not in grammar.VERBS:
        # So that "User drinks tea" can repeat "I drink tea".
        verb = rest[0] if rest[0] in ("was", "does", "always") else rest[0].removesuffix("s")
        return speaker, (verb or rest[0], *rest[1:]), ()
    if first in grammar.SELF:
        return speaker, rest, ()
    if first in grammar.GROUP:
        return speaker if first == "we" else about, rest, ("we",)
    if first in grammar.PRONOUNS and (earlier or about != speaker):
        # "I work with Ann. She lives in Rome" is not about the speaker.
        return about + (earlier[-1].value + words[:1] if about == speaker else ()), rest, ()
    return about, words, ()


def _sequel(claim: Claim, subject: Words, words: Words) -> Words:
    """Whom or what the next clause goes on about."""
    if claim.kind != FRAME:
        return claim.path if claim.kind else claim.subject
    if words[0] in lexicon.PEOPLE and len(words) > 1:
        subject, words = (*subject, lexicon.PEOPLE[words[0]]), words[1:]
    # A liking, a remark on an attribute or a bare "I moved" brings up nobody new.
    words = words[1:] if len(words) > 1 and words[0] in grammar.PRONOUNS else words
    is_remark = words[0] in lexicon.ATTRIBUTES and not _COMMENTS.isdisjoint(words[1:2])
    if is_remark or words[0] in ("moved", "搬", "换") or claim.attribute[0] == "like":
        return subject
    return subject + words
