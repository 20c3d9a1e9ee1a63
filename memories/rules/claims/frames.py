"""A clause that names no attribute, read as a frame with slots: "send invoices by <channel>"."""

import re

from memories.language.spelling import stem
from memories.language.words import FUNCTION_WORDS
from memories.rules.claims import grammar, lexicon
from memories.rules.claims.claim import FRAME, Claim
from memories.rules.claims.segments import Words, is_number
from memories.rules.claims.sorts import sorts

NUMBER = "<number>"
_PLAIN_VERBS = {
    verb: sense
    for verb, sense in grammar.VERBS.items()
    if sense in grammar.PLAIN_SENSES and verb not in ("为", "在", "只有", ":", "=")
}
# For a conflict, to dislike is not to like. A repeat has to dislike as well.
_DISLIKES = frozenset(verb for verb, sense in _PLAIN_VERBS.items() if sense == "dislike")
_FRAME_WORDS = lexicon.PEOPLE | _PLAIN_VERBS | dict.fromkeys(_DISLIKES, "like")
_REPEAT_WORDS = lexicon.PEOPLE | {
    verb: sense for verb, sense in _PLAIN_VERBS.items() if verb not in grammar.CHANGE_VERBS
}
_DENIALS = grammar.NEGATIONS | _DISLIKES
_CHANGES = grammar.CHANGE_MARKS | grammar.CHANGE_VERBS
_ADVERBS = grammar.ADVERBS | grammar.NAME_LIKE_ADVERBS
_SILENT = grammar.NEGATIONS | grammar.CHANGE_MARKS | grammar.ADVERBS | grammar.CLOSERS
_SILENT |= grammar.MODALS
_EMPTY = grammar.words("the also actually currently")
_PADDING = _ADVERBS | _EMPTY
_COMMON_STEMS = {word: stem(word) for word in FUNCTION_WORDS | grammar.PLAIN_SENSES}
_CHOOSING = frozenset({*grammar.SETTLING, *grammar.DISPATCHING, "use"})
_NOT_CHOOSING = grammar.ADDITIVE_VERBS | grammar.words("to will and sometimes often")
_SLOT_WORDS = frozenset({*lexicon.ALTERNATIVES, "prefer"})
_HAS_FIGURE = re.compile(r"[\d@]").search
_FOR = ("for", "as")
_ARTICLES = grammar.words("a an")


def as_frame(subject: Words, words: Words) -> Claim:
    words = _without_padding(words[:-1] if words[1:][-1:] == ("too",) else words)
    if "like" in (wording := tuple(map(_REPEAT_WORDS.get, words, words))):
        words = _plain_liking(words, wording.index("like") + 1)
        wording = tuple(map(_REPEAT_WORDS.get, words, words))
    denials = 0 if _DENIALS.isdisjoint(words) else sum(word in _DENIALS for word in words)
    changes = not _CHANGES.isdisjoint(words) or (words[-1] == "了" and "不" in words)
    said = [_FRAME_WORDS.get(word, word) for word in words if word not in _SILENT]
    if not _ARTICLES.isdisjoint(said):  # Only after a verb, so as to keep the A of "plan A".
        said = [w for at, w in enumerate(said) if w not in _ARTICLES or not _follows_verb(said, at)]
    if not said or denials > 1 or (denials and not grammar.CHANGE_VERBS.isdisjoint(words)):
        return verbatim(subject, words)

    past = not changes and _is_past(words)
    frame, fillers = (said, []) if past else _cut_choice(said) or _cut_slots(said)
    # The verb, which is all that inflects between "smokes" and "quit smoking", comes early.
    for at, word in enumerate(frame[:3]):
        if word.isascii() and word.isalpha():
            frame[at] = _COMMON_STEMS.get(word) or stem(word)
    certain = not past and not words[0].endswith("ed") and grammar.DOUBTS.isdisjoint(words)
    return Claim(
        subject, tuple(frame), tuple(fillers), FRAME, bool(denials), wording, changes, certain
    )


def verbatim(subject: Words, words: Words) -> Claim:
    """A claim that the same words repeat and that nothing else touches."""
    return Claim(subject, ("<verbatim>", *words), kind=FRAME)


def _follows_verb(said: list[str], at: int) -> bool:
    return 0 < at < len(said) - 1 and said[at - 1] in grammar.PLAIN_SENSES


def _without_padding(words: Words) -> Words:
    """Drop "the", the "do" of "do not", and the "really" of "really like"."""
    if _PADDING.isdisjoint(words):
        return words
    kept = [words[-1]]
    for at in range(len(words) - 2, -1, -1):
        word = words[at]
        if word in _PADDING:
            after_person = not at or words[at - 1] in lexicon.PEOPLE
            ends_name = word in grammar.NAME_LIKE_ADVERBS and not after_person
            stresses = _FRAME_WORDS.get(kept[-1]) == "like" and not ends_name
            if word in _EMPTY or stresses or (word in ("do", "does") and kept[-1] == "not"):
                continue
        kept.append(word)
    return tuple(reversed(kept))


def _plain_liking(words: Words, at: int) -> Words:
    """One form for "like to hike a lot" and "like hiking". What is liked starts `at`."""
    liked = words[at:-2] if words[-2:] in (("a", "lot"), ("very", "much")) else words[at:]
    if len(liked) > 1 and liked[0] == "to" and "would" not in words:
        liked = (f"{stem(liked[1])}ing", *liked[2:])
    elif liked and liked[0].endswith("ing"):
        liked = (f"{stem(liked[0])}ing", *liked[1:])
    return words[:at] + liked


def _is_past(words: Words) -> bool:
    if not grammar.PAST.isdisjoint(words):
        return True
    for word in words[:4]:
        if word in grammar.VERBS and word not in ("have", "has"):
            break
        if word.endswith("ed") and not word.endswith("eed"):
            return True
    return False


def _cut_choice(said: list[str]) -> tuple[list[str], list[str]] | None:
    """A slot that any word can fill: "use <which> for billing", "orders ship from <which>"."""
    if _CHOOSING.isdisjoint(said) or not (span := _choice(said)):
        return None
    start, end = span
    value, others = said[start:end], said[:start] + said[end:]
    if not value or not _NOT_CHOOSING.isdisjoint(said[: start - 1]):
        return None
    dated = not sorts(value).isdisjoint(("day", "time"))
    if not dated and any(word[0].isdigit() for word in value):
        return None
    frame, fillers = _cut_slots(others)
    return [*frame, "<when>" if dated else "<which>"], [*fillers, " ".join(value)]


def _choice(said: list[str]) -> tuple[int, int] | None:
    at, verb = next((at, word) for at, word in enumerate(said) if word in _CHOOSING)
    if verb == "use":
        return next(((at + 1, end) for end in range(at, len(said) - 1) if said[end] in _FOR), None)
    if verb in grammar.DISPATCHING:
        return (said.index("从") + 1, at) if "从" in said[:at] else None
    if verb == "go" and (not at or said[at - 1] in lexicon.PEOPLE):  # People go to many places.
        return None
    for start in range(at + 2, min(at + 5, len(said))):
        if said[start - 1] in grammar.SETTLING[verb]:
            ends = (end for end in range(start + 1, len(said)) if said[end] in FUNCTION_WORDS)
            return start, next(ends, len(said))
    return None


def _cut_slots(said: list[str]) -> tuple[list[str], list[str]]:
    if _SLOT_WORDS.isdisjoint(said) and not _HAS_FIGURE("".join(said)):
        return said, []
    additive = not grammar.ADDITIVE_VERBS.isdisjoint(said)
    choices = lexicon.OPPOSITES if additive else lexicon.ALTERNATIVES
    frame: list[str] = []
    fillers: list[str] = []
    for at, word in enumerate(said):
        if word in lexicon.UNITS and frame[-1:] == [NUMBER]:
            fillers[-1] += f" {word}"
        elif word in choices or ("@" in word[1:] and frame[-1:] == ["to"]):
            frame.append(f"<{choices.get(word, 'address')}>")
            fillers.append(word)
        elif word[0].isdigit() and "like" not in said and _is_quantity(said, at):
            frame.append(NUMBER)
            fillers.append(word)
        else:
            frame.append(word)
    # An item of a list with nothing said about it, or a mere remark: "Rust is fast".
    if len(fillers) == len(frame) or (said[1:2] == ["is"] and said[-1] in lexicon.REMARKS):
        return said, []
    if fillers:
        return frame, fillers
    match said:
        case [*who, "prefer", one, "to" | "over", other]:
            return [*who, "prefer", *sorted((one, other))], [one]
        case [*who, "prefer", sort, thing] if thing.isascii():
            return [*who, "prefer", "<sort>", thing], [sort]
    return said, []


def _is_quantity(said: list[str], at: int) -> bool:
    """Whether a number measures something, rather than telling one record from the next."""
    before, number = said[at - 1] if at else "", said[at]
    is_identifier = before == "第" or (before == "is" and said[at - 2] in lexicon.COLLECTIONS)
    if is_identifier or not is_number(number.replace(":", "").replace(".", "")):
        return False
    is_version = "." in number and before in lexicon.ALTERNATIVES
    has_unit = at + 1 < len(said) and said[at + 1] in lexicon.UNITS
    return has_unit or is_version or (before in grammar.BEFORE_QUANTITIES and len(number) < 6)
