"""Quick estimates of how much a text matters."""

from memories.language.sentences import fold_in_place, sentences
from memories.understanding.local.clauses import asserts, is_request
from memories.understanding.local.extractor import statements
from memories.understanding.local.topics import PARTICULARS
from memories.understanding.local.wording import spelled_out, substance

# Only this much of a text is read. A signal further on waits for the session's next extraction.
GLANCE = 600


def has_signal(text: str) -> bool:
    """Whether a turn deserves extraction now rather than later."""
    text = text[:GLANCE]
    if not substance(spelled_out(fold_in_place(text))):
        return False
    return any(statements(text)) or any(map(_gives_particulars, sentences(text)))


def salience(sentence: str) -> int:
    """From 0 to 3, how much a sentence deserves a place in a summary of the conversation."""
    sentence = sentence[:GLANCE]
    plain = spelled_out(fold_in_place(sentence))
    if not (words := substance(plain)):
        return 0
    if any(statements(sentence)):
        return 3
    if _gives_particulars(sentence):
        return 2
    return int(words >= 2 or is_request(plain))


def _gives_particulars(sentence: str) -> bool:
    return PARTICULARS.search(fold_in_place(sentence)) is not None and asserts(sentence)
