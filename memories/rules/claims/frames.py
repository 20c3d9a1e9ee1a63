"""A clause that names no attribute, read as a frame with slots: "send invoices by <channel>"."""

from memories.language.spelling import stem
from memories.rules.claims import grammar, lexicon
from memories.rules.claims.claim import FRAME, Claim
from memories.rules.claims.segments import Words, is_number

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
_PADDING = _ADVERBS | {"the"}
_ARTICLES = grammar.words("a an")


def as_frame(subject: Words, words: Words) -> Claim:
    words = _without_padding(words)
    wording = tuple(map(_REPEAT_WORDS.get, words, words))
    denials = 0 if _DENIALS.isdisjoint(words) else sum(word in _DENIALS for word in words)
    changes = not _CHANGES.isdisjoint(words) or (words[-1] == "了" and "不" in words)
    said = [_FRAME_WORDS.get(word, word) for word in words if word not in _SILENT]
    if not _ARTICLES.isdisjoint(said):  # Only after a verb, so as to keep the A of "plan A".
        said = [w for at, w in enumerate(said) if w not in _ARTICLES or not _follows_verb(said, at)]
    if not said or denials > 1 or (denials and not grammar.CHANGE_VERBS.isdisjoint(words)):
        return verbatim(subject, words)

    past = not changes and _is_past(words)
    frame, fillers = (said, []) if past else _cut_slots(said)
    # The verb, which is all that inflects between "smokes" and "quit smoking", comes early.
    frame[:3] = [stem(word) if word.isascii() and word.isalpha() else word for word in frame[:3]]
    certain = not past and grammar.DOUBTS.isdisjoint(words)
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
            if word == "the" or stresses or (word in ("do", "does") and kept[-1] == "not"):
                continue
        kept.append(word)
    return tuple(reversed(kept))


def _is_past(words: Words) -> bool:
    if not grammar.PAST.isdisjoint(words):
        return True
    for word in words[:4]:
        if word in grammar.VERBS and word not in ("have", "has"):
            break
        if word.endswith("ed") and not word.endswith("eed"):
            return True
    return False


def _cut_slots(said: list[str]) -> tuple[list[str], list[str]]:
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
    if len(fillers) == len(frame):  # An item of a list, with nothing said about it.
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
