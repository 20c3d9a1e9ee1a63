"""Finds what in a turn is not the user's own voice: code, quotations and pasted material."""

import re

from memories.language.sentences import fold_in_place, sentence_spans
from memories.understanding.local.clauses import after_lead_in, is_request
from memories.understanding.local.wording import either

_BLOCK = re.compile(
    r"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)"
    # Quoted mail, indented code, comments, markup and the lines of a transcript.
    r"|^(?:[>#<{|]|//| {4}|\t|(?:user|assistant|system|customer|agent|用户|助手|客服|客户):)[^\n]*"
    # A letter runs to the end.
    r"|^(?:(?:from|subject|发件人|主题):|dear \w|尊敬的|-{3,} ?(?:forwarded|original)).*",
    re.DOTALL | re.MULTILINE,
)
_QUOTATION = re.compile(
    r"\"[^\"\n]{1,600}\"|“[^“”]{1,600}”|「[^「」]{1,600}」|`[^`\n]{2,600}`(?!\w)"
    r"|(?<!\w)'(?:[^'\n]|\b'\b){1,300}'(?!\w)"
)
_INTRODUCTION = re.compile(r"(?:^|(?<=[.!?。,]))([^.!?。,:\n]{1,120}+)(:(?![\d/])|[.?。]?\n)", re.M)
_POINTS_AT_MATERIAL = either(r"this|these|following|below", "下面|以下|如下|这[段篇封句份]")
_REPORTS = either(
    r"(?:wrote|writes|said|says|reads|sent(?: me)?(?: this)?|replied|example|e\.g)$"
    r"|(?:here(?: is|'s)|this is|below is|got|received) (?:\w+ ){1,3}"
    r"(?:e-?mail|message|text|letter|log|output|draft|essay|transcript|review|article|post)",
    "(?:说|写道|原文|例如|比如|如下|邮件|消息|日志)是?$",
)
_ANY_MARK = re.compile(r"[\n:：`\"“「]|^\W|\s['‘]")
_ASKS_FOR = re.compile(r"^(?:can|could|would) you ")


def own_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(own_words(text))]


def own_words(text: str) -> str:
    """The text, with others' words blanked out and every position kept."""
    if not _ANY_MARK.search(text):
        return text
    folded = fold_in_place(text)
    characters = list(text)

    def blank(start: int, end: int, filler: str) -> None:
        characters[start:end] = filler * (end - start)

    for block in _BLOCK.finditer(folded):
        blank(*block.span(), "\n")
    for quotation in _QUOTATION.finditer(folded):
        # It may be a name or a title, so the sentence around it stays.
        blank(quotation.start() + 1, quotation.end() - 1, "_")
    own = "".join(characters)
    for lead in _INTRODUCTION.finditer(fold_in_place(own)):
        # Material in a fence or in quotes has an end. Otherwise it takes the rest of the turn.
        fenced = text[lead.end() : lead.end() + 8].lstrip().startswith(("`", '"', "“", "「", ">"))
        if not fenced and _introduces_material(lead[1], colon=lead[2] == ":"):
            return own[: lead.end()]
    return own


def _introduces_material(words: str, *, colon: bool) -> bool:
    words = _ASKS_FOR.sub("", words[after_lead_in(words, 0, len(words)) :])
    if is_request(words):
        return colon or _POINTS_AT_MATERIAL.search(words) is not None
    return colon and _REPORTS.search(words) is not None
