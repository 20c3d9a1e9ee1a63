"""In a group, a statement is stored behind its speaker's name: "Ann: I live in Paris"."""

import re

from memories.language.spelling import is_chinese


def attributed(words: str, speaker: str) -> str:
    if not speaker or re.match(rf"{re.escape(speaker)}(?![A-Za-z])", words):
        return words
    return f"{speaker}：{words}" if is_chinese(words) else f"{speaker}: {words}"


def unattributed(content: str, speaker: str) -> str:
    if not speaker:
        return content
    return content.removeprefix(f"{speaker}: ").removeprefix(f"{speaker}：")
