import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.language.clauses import LONGEST, clause_spans
from memories.understanding.own_words import set_aside

PIECES = [*"ab 1,.:;—\n我们，。<>[]/`「」：", " and I ", "<a-b>", "</a-b>", "```"]
AWKWARD = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("Hi! We owe $1,200.50, due at 10:30.", ["Hi!", "We owe $1,200.50,", "due at 10:30."]),
        ("I have a cat and I rent", ["I have a cat", "and I rent"]),
        ("salt and pepper", ["salt and pepper"]),
        ("好的 我们用钉钉，不用飞书", ["好的", "我们用钉钉，", "不用飞书"]),
        ("see https://example.com/a,b", ["see https://example.com/a,b"]),
    ],
)
def test_where_clauses_part(text, clauses):
    assert [text[start:end].strip() for start, end in clause_spans(text)] == clauses


@given(AWKWARD | st.text("ab 我", min_size=300, max_size=600))
def test_every_word_is_in_one_short_clause(text):
    spans = clause_spans(text)
    assert all(0 < end - start <= LONGEST for start, end in spans)
    kept = "".join(text[start:end] for start, end in spans)
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))


@given(AWKWARD)
def test_setting_words_aside_moves_none_of_the_rest(text):
    own, _parts = set_aside(text)
    assert all(kept in (given, "\n") for kept, given in zip(own, text, strict=True))
