"""Statements and questions, half in Chinese and half in English, made from a seed."""

from random import Random

_ENGLISH = {
    "who": "Maria/Tom/Priya/Kenji/my sister/our accountant/the landlord/a colleague/my coach",
    "thing": "bicycle/laptop/piano/camera/tent/sofa/printer/guitar/telescope/kettle/rug/watch",
    "place": "Lisbon/Toronto/Nairobi/Osaka/Leeds/Austin/Bergen/Lyon/Perth/Quito/Krakow/Pune",
    "food": "dumplings/lentil soup/grilled fish/mango/oysters/risotto/falafel/apple pie/tofu",
    "work": "budget/audit/launch plan/contract/roadmap/tax return/survey/lease/newsletter",
    "season": "spring/summer/autumn/winter",
}
_CHINESE = {
    "who": "王芳/李明/张老师/陈经理/我姐姐/我们的会计/房东/一位同事/我的教练",
    "thing": "自行车/笔记本电脑/钢琴/相机/帐篷/沙发/打印机/吉他/望远镜/电水壶/地毯/手表",
    "place": "杭州/成都/青岛/西安/厦门/昆明/苏州/大连/长沙/拉萨/桂林/哈尔滨",
    "food": "饺子/酸辣汤/清蒸鱼/芒果/生蚝/炒饭/火锅/月饼/麻婆豆腐",
    "work": "预算/审计报告/上线方案/合同/产品规划/报税材料/问卷/租约/周报",
    "season": "春天/夏天/秋天/冬天",
}
_STATEMENTS = (
    "I bought a {thing} in {place} for {number} dollars",
    "I had {food} with {who} in {place}",
    "I lent my {thing} to {who} for {number} days",
    "I sent {who} the {work} for the {place} office, all {number} pages of it",
    "I spent a {season} in {place}, where {who} taught me to make {food}",
    "I took the {thing} to be repaired after we finished the {work} with {who}",
    "我在{place}花{number}元买了{thing}",
    "我和{who}在{place}吃了{food}",
    "我把{thing}借给{who}用了{number}天",
    "我把{place}分公司的{work}发给了{who}，一共{number}页",
    "我在{place}过了一个{season}，{who}教我做了{food}",
    "我和{who}做完{work}以后，把{thing}送去修了",
)
_TURNS = (
    "I dropped off parcel {reference} in {place} for {who}",
    "我在{place}帮{who}寄了单号{reference}的包裹",
)
_QUESTIONS = (
    "Where did I buy the {thing}?",
    "What did I eat with {who} in {place}?",
    "Who has the {work} for {place}?",
    "What happened to my {thing} that {season}?",
    "我的{thing}是在哪里买的？",
    "我和{who}在{place}吃了什么？",
    "{place}的{work}发给谁了？",
    "那个{season}我的{thing}怎么了？",
)


def statement(rng: Random, reference: str = "") -> str:
    """A reference tells it from every other, wherever it turns up."""
    text = _filled(rng, rng.choice(_STATEMENTS))
    if text.isascii():
        return f"{text}, reference {reference}." if reference else f"{text}."
    return f"{text}，编号 {reference}。" if reference else f"{text}。"


def turn(rng: Random, reference: str) -> str:
    """One clause that is unlike any statement, so that it gives one memory and changes none."""
    return _filled(rng, rng.choice(_TURNS).replace("{reference}", reference))


def question(rng: Random) -> str:
    return _filled(rng, rng.choice(_QUESTIONS))


def _filled(rng: Random, frame: str) -> str:
    words = _ENGLISH if frame.isascii() else _CHINESE
    chosen = {slot: rng.choice(choices.split("/")) for slot, choices in words.items()}
    return frame.format(number=rng.randint(2, 900), **chosen)
