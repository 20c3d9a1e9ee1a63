"""Tells a history that is sent again from words that are said again.

Many agents send the whole history with each turn. Turns from a pause or from a deleted
conversation must not come back that way, yet a user is free to say the same thing anew.
"""

from collections.abc import Sequence
from enum import IntEnum

from memories.inputs.conversations import MessageInput
from memories.models import Message
from memories.models.session import Speaking


class Likeness(IntEnum):
    """How a message compares with some earlier turns."""

    NONE = 0
    SAME_WORDS = 1
    SAME_MESSAGE = 2


def likeness(given: MessageInput, *, same_words: bool, same_message: bool) -> Likeness:
    if same_message:
        return Likeness.SAME_MESSAGE
    # With both an id and a time of its own, it is known to be another message.
    return Likeness.SAME_WORDS if same_words and not (given.id and given.at) else Likeness.NONE


def resent_places(messages: Sequence[Message], likenesses: Sequence[Likeness]) -> set[int]:
    """The user's turns that are sent again, each with the replies to it, which may say it back."""
    starts = [n for n, message in enumerate(messages) if message.role == Speaking.USER]
    enough = Likeness.SAME_WORDS if len(messages) > 1 else Likeness.SAME_MESSAGE
    opening = range(starts[0] if starts else len(messages))
    resent = {place for place in opening if likenesses[place] >= enough}

    follows_resent = False
    for start, end in zip(starts, [*starts[1:], len(messages)], strict=False):
        is_resent = likenesses[start] != Likeness.NONE
        if end == len(messages) and likenesses[start] == Likeness.SAME_WORDS:
            # The latest turn is said anew, unless what surrounds it is old as well.
            is_resent = follows_resent or any(likenesses[start + 1 :])
        if is_resent:
            resent.update(range(start, end))
        follows_resent = is_resent
    return resent
