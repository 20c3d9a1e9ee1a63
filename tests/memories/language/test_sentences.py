import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.language.sentences import fold_in_place, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["I moved. ", "Did you know? ", "Good!"],
        ["i moved. ", "it was easy"],
        ["我搬家了。", "你知道吗？！", "真好"],
        ["好的!", "我住在西安.", "再见"],
        ["first line\n\n", "second line\r\n", "third"],
        ["Dr. Okafor charges $12.50, e.g. on Mondays. ", "Pay her."],
        ["Write to a.b@example.co.uk or see https://example.com/a?b=1. ", "Thanks."],
        ["Edit ./src/app.py first. ", "Then run it."],
        ["We open at 9 a.m. on weekdays and close at 5 p.m. ", "Come early."],
        ["1. Ask J. R. Ewing.\n", "2. Wait 500 ms. ", "Go."],
        ['She said "stop." ', "I did."],
        ["他说：“好。”", "我就走了。"],
        [],
    ],
)
def test_a_text_is_split(expected):
    assert sentences("".join(expected)) == [sentence.strip() for sentence in expected]


@given(st.text() | st.text("ab Dr.!?。\n我”1"))
def test_sentences_are_exact_and_lose_only_spaces(text):
    found = sentences(text)
    assert all(sentence and sentence in text for sentence in found)
    assert "".join("".join(found).split()) == "".join(text.split())


def test_folding_in_place_removes_case_width_and_script():
    assert fold_in_place("Ｉ’m 在臺北，Straße…") == "i'm 在台北,straße…"


@given(st.text())
def test_folding_in_place_moves_nothing(text):
    assert len(fold_in_place(text)) == len(text)
