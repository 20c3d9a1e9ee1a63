from datetime import date

import pytest

from memories.language.meanwhile import borrowed_duration

WEDNESDAY, FRIDAY = date(2028, 1, 12), date(2028, 1, 14)


@pytest.mark.parametrize(
    ("before", "words"),
    [
        ("I'm away until Friday. ", "Until then, parcels go next door"),
        ("I'm away until Friday. Sorry! ", "Ben signs for me while I'm away"),
        ("The lift is out until Friday, ", "we take the stairs in the meantime"),
        ("我出差到周五。", "这段时间合同找老孙审"),
        ("我出差到周五，", "咖啡先不喝了"),
    ],
)
def test_words_that_point_back_end_with_the_period_before_them(before, words):
    assert borrowed_duration(words, before + words, WEDNESDAY) == (None, FRIDAY)


@pytest.mark.parametrize(
    ("before", "words"),
    [
        ("I'm away until Friday. ", "My son is allergic to kiwi"),
        ("I'm away until Friday. ", "In the meantime, my son is allergic to kiwi"),
        ("I'm away until Friday. ", "In the meantime I've moved to York"),
        ("I'm away until Friday. ", "Until then ask Ben, and I don't eat pork"),
        ("I'm away next week. ", "Until then call my desk"),
        ("I like Fridays. ", "Until then call my desk"),
        ("我出差到周五，", "这期间我买了辆车"),
        ("我出差到周五，", "我先生对花生过敏"),
        ("我出差到周五。", "我们暂时住在杭州"),
    ],
)
def test_other_words_get_no_end(before, words):
    assert borrowed_duration(words, before + words, WEDNESDAY) == (None, None)
