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
        ("The pool is closed for two days. ", "In the meantime I train at the gym"),
        ("I'm off for 2 days, ", "ask Ben until then"),
        ("食堂停业两天，", "这期间午饭订外卖"),
        ("", "电梯检修两天，这期间走楼梯"),
        ("", "The lift is out for two days, we take the stairs in the meantime"),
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
        ("I've been away for two days. ", "In the meantime ask Ben"),
        ("If I'm away for two days, ", "ask Ben in the meantime"),
        ("I'm away for two weeks every summer. ", "During that time ask Ben"),
        ("I signed up for two years. ", "In the meantime bill me monthly"),
        ("", "I'm diabetic, I'm away for two days, ask Ben in the meantime"),
        ("", "我出差两天，这期间我买了辆车"),
        ("我每年休假两周，", "这期间找老孙"),
        ("我学日语三个月，", "这段时间用多邻国"),
    ],
)
def test_other_words_get_no_end(before, words):
    assert borrowed_duration(words, before + words, WEDNESDAY) == (None, None)


@pytest.mark.parametrize(
    ("before", "words"),
    [
        ("I'm away for two weeks in March. ", "During that time ask Ben"),
        ("我三月份休假两周，", "这期间找老孙"),
    ],
)
def test_a_length_in_a_named_month_does_not_count_from_today(before, words):
    march = (date(2028, 3, 1), date(2028, 3, 31))
    assert borrowed_duration(words, before + words, WEDNESDAY) == march


def test_half_a_month_is_a_length():
    words = "这期间去分店"
    assert borrowed_duration(words, f"总店装修半个月，{words}", WEDNESDAY).last == date(2028, 1, 27)
