"""Words for going from one state to another: moving house, changing jobs, switching banks."""

import re

from memories.language.clauses import clause_spans
from memories.language.spelling import fold, is_chinese

#: Each verb's present forms, and its past.
_VERBS = {
    "mov(?:es?|ing)": "moved",
    "relocat(?:es?|ing)": "relocated",
    "switch(?:es|ing)?": "switched",
    "chang(?:es?|ing)": "changed",
    "migrat(?:es?|ing)": "migrated",
    "transfer(?:s|ring)?": "transferred",
    "upgrad(?:es?|ing)": "upgraded",
    "downgrad(?:es?|ing)": "downgraded",
    "retir(?:es?|ing)": "retired",
    "resign(?:s|ing)?": "resigned",
    "graduat(?:es?|ing)": "graduated",
    "(?<!on )leav(?:es?|ing)(?! for)": "left",  # to leave for Rome is only to travel
    "quit(?:s|ting)?": "quit",
    "sell(?:s|ing)?": "sold",
    "start(?:s|ing)?": "started",
    "join(?:s|ing)?": "joined",
    "becom(?:es?|ing)": "became",
    "tak(?:es?|ing)(?= over)": "took",
    "go(?:es|ing)?(?= (?:up|down) to [$€£¥]?\\d)": "went",
    "get(?:s|ting)?(?= (?:promoted|married|divorced))": "got",
}
_CHINESE = (
    "搬|换[到成]|改[用到成]|入职|离职|辞职|跳槽|退休|毕业|调[去到往]|转[去到岗]|升级|[涨降]到"
)
_AUXILIARY = r"(?:['’](?:m|re|s|ll)|\b(?:am|are|is|will|be|gonna|going to|about to)) "
_ENGLISH = re.compile(
    rf"(?i)(?:{_AUXILIARY}){{0,4}}\b(?:{'|'.join(f'({forms})' for forms in _VERBS)})\b"
)
_IN_CHINESE = re.compile(rf"(?:就?要|将[于在会]?|就|会)?({_CHINESE})")

# The verbs that end a state. Not to do one of them leaves everything as it was.
_ENDING = (
    r"(?:mov|relocat|switch|chang|migrat|transferr?|upgrad|downgrad|retir|resign|leav|quitt?|sell"
    r"|divorc)(?:e|ing)?"
)
_EVENT = (
    r"(?:the|my|our|that) (?:\w+ )?(?:move|relocation|switch|migration|transfer|upgrade|retirement"
    r"|resignation|sale|purchase|divorce)"
)
_ENDING_IN_CHINESE = (
    "(?:搬|换|卖|辞|跳槽|离职|离婚|退[休学租]|转(?![账发告交给达])|调[去走岗]|升级)"
)
_DENIED = re.compile(
    r"(?:\bnot|n['’]t|\bno longer|\bagainst|\bput off|\bpostponed)"
    rf"(?: (?:to|be|going|gonna|planning|end up|actually|really))* {_ENDING}\b"
    r"|(?:\bnot|n['’]t)(?: be)? (?:joining|starting|taking|buying)\b.{0,60}\bafter all\b"
    rf"|\b{_EVENT}\b.{{0,30}}(?:(?:\bis|['’]s) off|\bcalled off|\bf[ea]ll(?:en)? through"
    r"|\b(?:cancell?ed|scrapped|postponed|delayed|on hold|(?:not|isn['’]t) happening))\b"
    rf"|\b(?:called off|cancell?ed|scrapped|postponed|put off) {_EVENT}\b"
    rf"|(?<![得能])[不没](?:有|再|想|用|打算|准备)?{_ENDING_IN_CHINESE}"
    rf"|{_ENDING_IN_CHINESE}[^了]{{0,10}}(?:取消|作罢|黄了|泡汤|推迟|延期)"
)
_INTENDED = re.compile(
    rf"\b{_ENDING}s?\b|\b{_EVENT}\b|['’]ll\b|\b(?:will|gonna|going to|about to|want|plan\w*"
    r"|think\w*|consider\w*|looking|hop(?:e|ing)|notice|offer|for sale|soon|next)\b"
    rf"|{_ENDING_IN_CHINESE}|[要将想]|打算|准备|计划|考虑|决定|下个?[周月]|明年"
)
_DONE = re.compile(
    r"\b(?:(?:mov|relocat|switch|chang|migrat|transferr|upgrad|downgrad|retir|resign|divorc)ed"
    r"|left|sold|start(?:ed|ing)?|join(?:ed|ing)?|accepted|bought)\b"
)


def names_transition(text: str) -> bool:
    return bool(_ENGLISH.search(text) or _IN_CHINESE.search(fold(text)))


def as_done(text: str) -> str:
    """ "I'm moving to York" as it is said afterwards: "I moved to York"."""
    if is_chinese(text):
        return _IN_CHINESE.sub(r"\1", text, count=1).rstrip("。！!了 ") + "了"
    pasts = list(_VERBS.values())

    def past(verb: re.Match[str]) -> str:
        return " " * (verb[0][0] in "'’") + pasts[(verb.lastindex or 0) - 1]

    return _ENGLISH.sub(past, text, count=1).rstrip(".! ") + " now"


def bearing_on(earlier: str, later: str) -> str:
    """The part of a later statement that could outdate an earlier one.

    "We're not moving after all" sounds like a change, and it does end "We're moving to York". But
    it confirms "I live in Leeds", so beside such a statement it is left out.
    """
    if not _DENIED.search(fold(later)):
        return later
    if _INTENDED.search(folded := fold(earlier)) or _DONE.search(folded):
        return later
    clauses = (later[start:end] for start, end in clause_spans(later))
    return " ".join(clause for clause in clauses if not _DENIED.search(fold(clause)))
