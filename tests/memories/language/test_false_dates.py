from datetime import date

import pytest

from memories.language.periods import phrases


def dates_in(text):
    return [text[each.start : each.end] for each in phrases(text, date(2028, 1, 12))]


@pytest.mark.parametrize(
    "text",
    [
        "我爸退休后天天钓鱼",
        "睡前天天喝牛奶",
        "我在昆明天天吃米线",
        "我有后天性哮喘",
        "我名下月供五千",
        "不过年底要涨价",
        "咱们周五一起吃饭",
        "房租两千五一个月",
        "年薪每年三十万",
        "工资一月八千",
        "宝宝8月大了",
        "我爱吃元宵",
        "我叫王国庆",
        "我住在五一路",
        "我生日是农历三月初八",
    ],
)
def test_characters_of_other_words_are_no_date(text):
    assert dates_in(text) == []


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("我后天去上海", "后天"),
        ("北京明天天气怎么样", "明天"),
        ("昨天天太热了", "昨天"),
        ("后天气温会降", "后天"),
        ("房东说明年不涨租", "明年"),
        ("平台下周上线", "下周"),
        ("下个月供应商要换", "下个月"),
        ("我五一去成都", "五一"),
        ("今年五一去成都", "今年五一"),
        ("我们回去过年", "过年"),
        ("大年三十回家", "年三十"),
        ("我今年三十岁", "今年"),
        ("1月15号交房", "1月15号"),
        ("国庆回老家", "国庆"),
    ],
)
def test_a_date_beside_such_characters_is_still_read(text, named):
    assert dates_in(text) == [named]
