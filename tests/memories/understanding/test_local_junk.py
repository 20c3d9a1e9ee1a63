"""Turns that must not become memories."""

from datetime import UTC, datetime

import pytest

from memories.understanding.candidates import Turn
from memories.understanding.local import extract, has_signal

JUNK = {
    "passing states": ["I'm running late.", "I'm at the airport right now.", "I'm not following."],
    "steps taken": ["I restarted my laptop.", "I opened the settings page.", "我已经重启了电脑。"],
    "small talk": ["ok thanks", "I agree", "I'm glad", "I love that!", "我知道了", "以后再说吧"],
    "moods": ["I think that's great", "I'm so tired today", "Never mind", "我有点饿了"],
    "questions": ["where is my parcel", "I live in Berlin, right?", "我的快递怎么还没到"],
    "reminiscing": ["Remember when we talked about Rome?", "记住我住在哪了吗"],
    "suppositions": [
        "If I moved to Spain, I would never come back",
        "Suppose I live in Canada. I have two kids.",
        "假如我有一百万，我就去环游世界",
    ],
    "for the moment": [
        "just for now, keep it short",
        "For now I prefer tables",
        "这次先用英文回答",
    ],
    "tasks": ["Name a database.", "Call my wife", "Send the invoice to Bob", "帮我查一下我的订单"],
    "the task in hand": ["My tests are failing", "I've restarted it twice", "我的代码跑不起来"],
    "others' words": [
        "Translate this: I live in Paris",
        'He said "I am a vegan".',
        "Summarize this email.\n\nHi Bob,\nI am moving to Austin. My wife got a job there.",
        "> I live in Paris",
        "帮我润色：我是一名工程师，我热爱编程。",
    ],
    "the listener": ["You are a pilot", "I like your answer", "我喜欢你"],
    "secrets": ["Remember, my key is [masked token]", "我的密码是[masked password]"],
}


@pytest.mark.parametrize("text", [text for texts in JUNK.values() for text in texts])
def test_junk_yields_nothing(text):
    assert extract([Turn(True, text, datetime(2024, 3, 10, tzinfo=UTC))]) == []
    assert not has_signal(text)
