from memories.language.sentences import sentences
from memories.understanding.signals import salience


def gist(text: str, length: int) -> str:
    """A text on one line, cut to a length by leaving out its least weighty sentences."""
    if len(text) <= length:
        return " ".join(text.split())
    found = list(enumerate(sentences(text)))
    kept: dict[int, str] = {}
    room = length
    for place, sentence in sorted(found, key=lambda pair: -salience(pair[1])):
        if len(sentence) < room or not kept:
            kept[place] = sentence if len(sentence) < room else f"{sentence[: room - 1]}…"
            room -= len(sentence) + 1
    return " ".join(" ".join(kept[place] for place in sorted(kept)).split())
