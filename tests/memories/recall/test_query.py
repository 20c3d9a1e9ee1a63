from datetime import date

import pytest

from memories.language.terms import code
from memories.recall.query import parse_query


def parse(text):
    return parse_query(text, None, date(2024, 3, 13))


@pytest.mark.parametrize(
    ("text", "types"),
    [
        ("What are my preferences?", {"preference"}),
        ("我的偏好和禁忌", {"preference", "constraint"}),
        ("有哪些待辦", {"task_state"}),
        ("Where is the warehouse?", set()),
    ],
)
def test_a_query_can_name_a_kind_of_memory(text, types):
    assert parse(text).memory_types == types


@pytest.mark.parametrize("text", ["", "?!", "what is it", "这是什么"])
def test_function_words_are_not_keywords(text):
    assert not len(parse(text).codes)


def test_a_year_is_a_literal_only_when_it_is_not_a_date():
    assert code("=2023") in parse("room 2023").codes
    assert code("=2023") not in parse("trips in 2023").codes


def test_the_language_is_that_of_most_of_the_text():
    assert parse("Kubernetes 怎么部署").chinese
    assert not parse("What did we agree with 小周 about the invoices?").chinese
