"""The closed word classes of English and Chinese. They say little of what a text is about."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _words(
    """
    a an the this that these those some any each every all both either other another such
    i me my mine myself we us our ours you your yours he him his she her hers it its
    they them their theirs
    what which who whom whose when where why how
    am is are was were be been being do does did done have has had having
    can could will would shall should might must
    of to in on at by for with from into onto about as than over up out off
    and or but if so because while then there here
    very really just also too quite much many more most please
    """
)
FUNCTION_CHARACTERS = frozenset(
    "的地得了着过吗呢吧啊呀哦嘛啦我你您他她它们这那哪个些是在有和与及或就也都很还又把被给对从向跟由为"
    "什么怎谁啥几请"
)
NEGATIONS = _words("no not never none nor neither cannot without 不 没 无 别 未 勿 否")
NUMBER_WORDS = _words(
    """
    one two three four five six seven eight nine ten hundred thousand million
    零 一 二 两 三 四 五 六 七 八 九 十 百 千 万 亿
    """
)
FIRST_PERSON_WORDS = _words("i me my we us our 我")
#: A statement with one of these is about somebody other than the speaker, at least in part.
OTHER_PEOPLE = _words(
    """
    he she his her friend wife husband partner girlfriend boyfriend mother mom mum father dad parent
    son daughter child kid baby sister brother aunt uncle cousin niece nephew grandmother grandma
    grandfather grandpa boss manager colleague coworker neighbour neighbor roommate client customer
    他 她 朋友 老婆 老公 妻 丈夫 爱人 对象 妈 爸 母 父 儿子 女儿 孩子 娃 姐 妹 哥 弟 姨 姑 舅 叔
    侄 甥 爷 奶奶 外婆 外公 老板 领导 上司 同事 同学 邻居 室友 客户 下属 老师 学生 婶 伯 嫂
    teacher student assistant landlord
    """
)
