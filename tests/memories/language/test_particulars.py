import pytest

from memories.language.particulars import announces_change


@pytest.mark.parametrize(
    "words",
    [
        "以后发票寄到深圳",
        "周报以后用英文写",
        "从今以后，叫我老周",
        "转销售了 以后喊老周",
        "我不喝咖啡了",
        "我把烟戒掉",
        "下班以后我改坐地铁",
        "We dropped the Friday call",
        "They raised the rent to 900",
        "Stop emailing invoices",
        "I used to drive to work",
    ],
)
def test_words_that_announce_a_change(words):
    assert announces_change(words)


@pytest.mark.parametrize(
    "words",
    [
        "开完会以后把纪要发给我",
        "晚上十点以后别打电话",
        "项目上线以后，日志留三十天",
        "我的戒指是银的",
        "我在西直门换乘",
        "报错出现在登录页",
        "这家店不贵，我买了两件",
        "I dropped off the keys at reception",
        "I was raised in Leeds",
        "The bus stop is outside my door",
        "I'm used to night shifts",
        "I have a beer now and then",
    ],
)
def test_the_same_words_in_another_sense_announce_nothing(words):
    assert not announces_change(words)
