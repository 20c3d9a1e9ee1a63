"""Chinese characters that spell a date, but belong to other words.

Chinese has no spaces, so "退休后天天" (every day since retiring) holds "后天" (in two days).
"""

import re

_CONTEXT = 6  # characters on either side
_NUMERAL = r"[\d零一二两三四五六七八九十百千万]"

# The patterns run on the date in angle brackets with its context, such as "退休<后天>天跳舞".
_FALSE = re.compile(
    "|".join(
        (
            # Its first character ends the word before: "说明|天气", "成本|月报", "周五|一起".
            r"[证聪发表声透文昆黎小光清姓]<明|说<明.>[气度期龄]|[如至当]<今|[过失除减]<去",
            r"[提当从]<前|[最今往大]<后",
            r"(?:[日成基版根样文脚资账]|笔记)<本|[以加网]<上",
            r"(?:[以线]|[在家]楼|[我他她][手名])<下|(?:周|星期|礼拜)<(?:五一|一季度)|青<春",
            # Its last character begins the word after: "饭后|天天", "不过|年底", "名下|月供".
            r"[^\W我你他她们]<[前后明]天>天(?![气黑亮津太很冷热晴阴])",
            r"<[前后]天>(?:气(?![温象])|性(?!能))|<过年>[底末初度检审薪龄轻终报费纪]|<跨年>度",
            r"周>(?:[围边期]|转资金)|月>(?:[球亮饼龄]|供(?![应货暖])|大(?:[,。的了]|$))",
            # It is part of a number: "三百五一张", "今年三十岁", "一月八千".
            rf"(?:{_NUMERAL}|[块元毛米])<五一|<五一>[个张斤件份次位]",
            rf"[今明去每一]<年三十|<年三十>(?:{_NUMERAL}|[岁多几个天])",
            rf"<[一1]月>{_NUMERAL}{{0,4}}[千万百块元次]",
            # A month of the lunar calendar is not the one of the same number in ours.
            r"[农阴]历<[^>]{1,2}月|月>(?:初[一二三四五六七八九十](?![直定起般])|廿)",
            # A season or a festival is the name of a person, a place or a food.
            r"(?:[叫姓].?|[吃喝煮])<(?:[春夏秋冬]天|国庆|清明|元宵|中秋|端午)>",
            r"<(?:国庆|清明|中秋|端午|五一)>(?:[街镇村茶粽]|路(?!上堵)|小区|广场|大[道街厦])",
        )
    )
)


def is_false_date(folded: str, start: int, end: int) -> bool:
    before, after = folded[max(0, start - _CONTEXT) : start], folded[end : end + _CONTEXT]
    return _FALSE.search(f"{before}<{folded[start:end]}>{after}") is not None
