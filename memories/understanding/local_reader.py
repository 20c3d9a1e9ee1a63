"""The default reader. A small trained network marks each clause of a turn, and this module puts
the clauses together into statements, in the speaker's own words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import groupby, zip_longest
from typing import NamedTuple

import numpy as np

from memories.language.answers import question_in, with_question
from memories.language.clauses import clause_spans, inseparable, standing_alone
from memories.language.durations import stated_duration
from memories.language.meanwhile import borrowed_duration
from memories.language.particulars import content_words, people
from memories.language.spelling import is_chinese
from memories.language.terms import terms
from memories.language.words import FIRST_PERSON_WORDS
from memories.providers.reader_format import WORTH_KEEPING, ClauseKind, ClauseTrait
from memories.providers.reader_model import ClauseChances, reader
from memories.rules.vocabulary import MemoryType
from memories.understanding import thresholds
from memories.understanding.dating import dated
from memories.understanding.findings import Candidate, Finding, ForgetRequest, PassedOver, Turn, Why
from memories.understanding.own_words import set_aside
from memories.understanding.signals import salience

#: The confidence of a plain statement, and of a hedged one, which the gate holds by default.
PLAIN, HEDGED = 0.95, 0.6
#: In characters. A statement that runs on for longer goes on as a second one.
LONGEST = 600
SHORT_TURN = 240

_IMPORTANCE = {MemoryType.CONSTRAINT: 0.8, MemoryType.PREFERENCE: 0.6, MemoryType.EVENT: 0.4}
_REMEMBER = re.compile(
    r"(?:please )?remember(?: this| that)?[:,]\s*|(?:please )?remember that (?=i |my |we |our )"
    r"|(?:请|請|帮我)?[记記]住[，,：:]\s*",
    re.IGNORECASE,
)
# The network hears doubt in a turn of phrase. These words leave it nothing to decide.
_HEDGE = re.compile(
    r"(?i)\b(?:maybe|perhaps|probably|might|not sure)\b"
    r"|也许|或许|好像|说不定|不太?确定|(?<![不尽])可能"
)
_ROLE_PLAY = re.compile(r"(?i)\b(?:role.?play|pretend)|扮演|假装")
# In passing, "I'm Priya" sounds like a greeting to the network. But a profile opens with it.
_INTRODUCTION = re.compile(
    r"\b(?i:i['’]?m|i am|this is|it['’]s|name['’]s|name is) [A-Z][a-z]+(?: [A-Z][a-z]+)?\W*$"
    r"|^[A-Z][a-z]+ here\b|我[叫姓]|我是[老小阿]|(?:\b(?i:my)\b|我).{0,20}(?:@|\d[\d -]{7})"
)
_POINTS_BACK = re.compile(
    r"(?i)(?:(?:and|but|so) )?(?:s?hes?|his|her|they|their|its?|thats?)\b|[他她它牠]|那[个個]"
)
_YES = re.compile(
    r"(?i)(?:y(?:es|eah|ep|up)|sure|ok(?:ay)?|right|correct|exactly)\b|"
    r"[对對是好行嗯]|没错|可以"
)


class Use(Enum):
    NOTHING = auto()
    KEEP = auto()
    FORGET = auto()
    ASIDE = auto()
    SECRET = auto()


class Clause(NamedTuple):
    start: int
    end: int
    chances: ClauseChances
    use: Use

    def chance(self, *kinds: ClauseKind) -> float:
        return float(self.chances.kinds[list(kinds)].sum())

    def has(self, trait: ClauseTrait, threshold: float = 0.5) -> bool:
        return bool(self.chances.traits[trait] >= threshold)


@dataclass(frozen=True)
class ReadTurn:
    turn: Turn
    #: The assistant's turn just before, and the id of the speaker's own last message.
    prompt: str
    previous_id: str
    #: Clauses that belong together, in order.
    runs: list[list[Clause]]
    set_aside: list[str]

    def words(self, run: Sequence[Clause]) -> str:
        return standing_alone(self.turn.text[run[0].start : run[-1].end])

    def taken_back(self, request: Sequence[Clause]) -> str:
        """The id of the message that "scratch that" points at, unless it points within this one."""
        before = (run for run in self.runs if run[0].start < request[0].start)
        within = any(run[0].use in (Use.KEEP, Use.ASIDE, Use.SECRET) for run in before)
        return self.previous_id if _refers_back(request) and not within else ""

    @property
    def is_plain(self) -> bool:
        """Whether it is short, and has nothing quoted, secret, unmeant or taken back."""
        meant = all(run[0].use in (Use.KEEP, Use.NOTHING) for run in self.runs)
        return meant and not self.set_aside and len(self.turn.text) <= SHORT_TURN

    @property
    def question(self) -> str:
        asked = question_in(self.prompt)
        return asked if asked.rstrip("*").endswith(("?", "？")) else ""


class LocalReader:
    """Reads one session's turns in order, since a role-play goes on from turn to turn."""

    def __init__(self, fiction: Turn | None = None) -> None:
        #: The turn that opened a role-play which has not ended yet.
        self.fiction = fiction

    def read(self, turns: Sequence[Turn]) -> list[ReadTurn]:
        read = []
        last_said: dict[str, str] = {}
        for before, turn in zip([None, *turns], turns, strict=False):
            if turn.new and turn.by_user:
                prompt = before.text if before and not before.by_user else ""
                read.append(self._read(turn, prompt, last_said.get(turn.speaker, "")))
            if turn.by_user:
                last_said[turn.speaker] = turn.message_id
        return read

    def _read(self, turn: Turn, prompt: str, previous_id: str) -> ReadTurn:
        own, others = set_aside(turn.text)
        spans = clause_spans(own)
        fiction = self.fiction.text if self.fiction else ""
        sorted_ = reader().sort([own[start:end] for start, end in spans], prompt, fiction)
        runs: list[list[Clause]] = []
        dictated = False
        opens_from = thresholds.NAMED_FICTION if _ROLE_PLAY.search(own) else thresholds.FICTION
        for (start, end), chances, worth in zip(spans, sorted_, _worth(sorted_), strict=True):
            # What follows "Remember:" is kept, whatever the network thinks it is worth.
            if told := _REMEMBER.match(own, start, end + 1):
                start, dictated = told.end(), True
                if start >= end:
                    continue
            words = own[start:end]
            worth = worth or _holds_for_a_while(words, chances, turn)
            use = _use(words, chances, prompt, worth=worth, dictated=dictated)
            clause = Clause(start, end, chances, use)
            dictated = False
            if runs and _continues(runs[-1], clause, turn.text):
                runs[-1].append(clause)
            elif runs and _leans_on(runs[-1][-1], clause, turn.text):
                named = runs[-1].pop()._replace(use=Use.KEEP)
                runs = [*filter(None, runs), [named, clause]]
            else:
                runs.append([clause])
            opens, ends = clause.chance(ClauseKind.PRETEND), clause.chance(ClauseKind.RESUME)
            if opens >= max(opens_from, ends):
                self.fiction = turn
            elif ends >= thresholds.FICTION:
                self.fiction = None
        return ReadTurn(turn, prompt, previous_id, runs, others)


def findings(read: ReadTurn) -> Iterator[Finding]:
    message_id, seen = read.turn.message_id, set()
    yield from (PassedOver(part, message_id, Why.NOT_OWN_WORDS) for part in read.set_aside)
    for run, following in zip_longest(read.runs, read.runs[1:]):
        if (words := read.words(run)) in seen:
            continue
        seen.add(words)
        match run[0].use:
            case Use.KEEP if (
                following and following[0].use == Use.FORGET and _refers_back(following)
            ):
                yield PassedOver(words, message_id, Why.NOT_MEANT)  # "I earn 90k. Scratch that."
            case Use.KEEP:
                yield statement(read, run)
            case Use.FORGET if not _refers_back(run) or read.taken_back(run):
                yield ForgetRequest(words, read.turn, read.taken_back(run))
            case use:
                reasons = {Use.ASIDE: Why.NOT_MEANT, Use.SECRET: Why.SECRET}
                yield PassedOver(words, message_id, reasons.get(use, Why.NOTHING_TO_KEEP))
                if use == Use.NOTHING:
                    yield from _possible_changes(read, run)


def _possible_changes(read: ReadTurn, run: Sequence[Clause]) -> Iterator[Candidate]:
    """Words like "back to black coffee" say little alone, but much beside "I take milk"."""
    for possible, clauses in groupby(
        run, lambda clause: clause.chance(*WORTH_KEEPING) >= thresholds.KEEP_AS_CHANGE
    ):
        if possible:
            yield replace(statement(read, list(clauses)), only_as_change=True)


def statement(read: ReadTurn, run: Sequence[Clause]) -> Candidate:
    turn, words = read.turn, read.words(run)
    # "I live in Paris" needs no question beside it, though it may well answer one.
    whole = not FIRST_PERSON_WORDS.isdisjoint(terms(words)[:1]) and len(content_words(words)) > 1
    answers = bool(read.prompt) and run[0].has(ClauseTrait.REFERS_BACK) and not whole
    kinds = np.sum([clause.chances.kinds[WORTH_KEEPING] for clause in run], axis=0)
    memory_type = MemoryType[WORTH_KEEPING[int(kinds.argmax())].name]
    hedged = any(clause.has(ClauseTrait.HEDGED, thresholds.HEDGED) for clause in run)
    candidate = Candidate(
        content=with_question(words, read.prompt) if answers else words,
        memory_type=memory_type,
        confidence=HEDGED if hedged or _HEDGE.search(words) else PLAIN,
        quote=words,
        turn=turn,
        importance=_IMPORTANCE.get(memory_type, 0.5),
        confirmed=answers and (_YES.match(words) is not None or not content_words(words)),
        question=read.question,
        whole_turn=turn.text if read.is_plain and standing_alone(turn.text) != words else "",
    )
    return dated(candidate)


def _refers_back(run: Sequence[Clause]) -> bool:
    return all(clause.has(ClauseTrait.REFERS_BACK) for clause in run)


def _worth(clauses: Sequence[ClauseChances]) -> Iterator[bool]:
    """Whether each clause is worth keeping, by itself or as part of its statement."""
    statements: list[list[np.ndarray]] = []
    for clause in clauses:
        if not statements or clause.traits[ClauseTrait.CONTINUES] < 0.5:
            statements.append([])
        statements[-1].append(clause.kinds)
    for kinds in map(np.array, statements):
        keep = kinds[:, WORTH_KEEPING].sum(axis=1)
        rule = kinds[:, [ClauseKind.PREFERENCE, ClauseKind.CONSTRAINT]].sum(axis=1)
        sure = keep.max() >= thresholds.KEEP or rule.max() >= thresholds.KEEP_RULE
        yield from (bool(sure and each >= thresholds.KEEP_JOINED) for each in keep)


def _holds_for_a_while(words: str, chances: ClauseChances, turn: Turn) -> bool:
    worth, today = chances.kinds[WORTH_KEEPING].sum(), turn.at.date()
    if worth >= thresholds.KEEP_FOR_A_WHILE and stated_duration(words, today).last:
        return True
    likely = worth >= thresholds.KEEP_MEANWHILE
    return bool(likely and borrowed_duration(words, turn.text, today).last)


def _use(words: str, chances: ClauseChances, prompt: str, *, worth: bool, dictated: bool) -> Use:
    aside = chances.kinds[[ClauseKind.ASIDE, ClauseKind.PRETEND]].sum()
    if "[masked " in words:
        return Use.SECRET
    if dictated and content_words(words):
        return Use.KEEP
    if chances.kinds[ClauseKind.FORGET] >= thresholds.ASKS_TO_FORGET:
        return Use.FORGET
    if aside >= thresholds.ASIDE:
        return Use.ASIDE
    if _INTRODUCTION.search(words):
        worth |= bool(chances.kinds[WORTH_KEEPING].sum() >= thresholds.KEEP_INTRODUCTION)
    if prompt and chances.traits[ClauseTrait.REFERS_BACK] >= 0.5:
        asked = "?" in prompt or "？" in prompt
        worth |= bool(asked and chances.kinds[WORTH_KEEPING].sum() >= thresholds.KEEP_ANSWER)
    elif not salience(words):
        return Use.NOTHING  # a "thanks" takes on the colour of the statement before it
    return Use.KEEP if worth else Use.NOTHING


def _continues(run: list[Clause], clause: Clause, text: str) -> bool:
    last = run[-1]
    # Something that was set aside may lie between them.
    adjacent = not any(map(str.isalnum, text[last.end : clause.start]))
    if clause.use != last.use or not adjacent or clause.end - run[0].start > LONGEST:
        return False
    # Half a rule is worse than a long one: "I am allergic to nuts, so leave them out".
    one_rule = text[last.start : clause.start].rstrip()[-1] in ",，" and all(
        each.chance(ClauseKind.CONSTRAINT) >= 0.5 for each in (last, clause)
    )
    return (
        clause.use not in (Use.KEEP, Use.FORGET)
        or clause.has(ClauseTrait.CONTINUES)
        or one_rule
        or inseparable(text[last.start : last.end], text[clause.start : clause.end])
        or _goes_on_about_somebody(
            text[run[0].start : clause.start], text[clause.start : clause.end]
        )
    )


def _leans_on(before: Clause, clause: Clause, text: str) -> bool:
    """In "Is Mochi allowed cheese? She's my beagle", the question names what the fact is about."""
    return (
        (before.use, clause.use) == (Use.NOTHING, Use.KEEP)
        and _POINTS_BACK.match(text, clause.start) is not None
        and not any(map(str.isalnum, text[before.end : clause.start]))
        and salience(text[before.start : before.end]) > 0
    )


def _goes_on_about_somebody(before: str, words: str) -> bool:
    """Cut off from "我儿子六岁，", the words "对鸡蛋过敏" would seem to be about the speaker."""
    if _POINTS_BACK.match(words):
        return True
    has_no_subject = is_chinese(words) and not people(words) and "我" not in words
    return has_no_subject and before.rstrip()[-1] in ",，" and bool(people(before))
