"""Makes a short answer into a statement, by keeping it with the question that it answers."""

from memories.language.sentences import sentences

JOINER = " — "
LONGEST_QUESTION = 200
# A question this short, such as "Shall I?", means nothing without the sentence before it.
_SHORT_BYTES = 32


def question_in(assistant_turn: str) -> str:
    """The last question of a turn, or its last sentence if it asks none."""
    found = sentences(assistant_turn[-4 * LONGEST_QUESTION :])
    asking = [n for n, sentence in enumerate(found) if sentence.rstrip("*").endswith(("?", "？"))]
    end = asking[-1] + 1 if asking else len(found)
    if not end:
        return ""
    start = end - 2 if len(found[end - 1].encode()) < _SHORT_BYTES else end - 1
    return " ".join(found[max(start, 0) : end])[-LONGEST_QUESTION:]


def with_question(answer: str, assistant_turn: str) -> str:
    """For example "Where should we ship? — 12 Lake Ave"."""
    question = question_in(assistant_turn)
    return f"{question}{JOINER}{answer}" if question else answer
