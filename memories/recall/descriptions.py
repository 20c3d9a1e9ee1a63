"""Tells what a memory is about from its stored vector, by the description that lies nearest.

No word list could cover how people introduce themselves, and an index holds no text to match.
"""

from enum import IntEnum
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from memories.index.shelf_index import Index, join
from memories.index.vectors import Vectors
from memories.providers.embeddings import embed, model_name


class Topic(IntEnum):
    NAME = 0
    BACKGROUND = 1
    ANSWERS = 2
    SAFETY = 3
    #: Everything else needs descriptions too, or it would be taken for the nearest of the above.
    OTHER = 4


# A name draws every text that has it. So `OTHER` names nobody, or their namesakes would be missed.
_DESCRIPTIONS = {
    Topic.NAME: """
        My name is Alex. | Call me Sam. | I'm Maria Lopez. | The user's name
        My name is Aisha. | My name is Emily Novak. | Hi, I'm Jordan.
        我的名字是李华 | 我叫王芳 | 叫我小张就行 | 我姓刘
    """,
    Topic.BACKGROUND: """
        I work as an engineer at a company. | I'm a teacher. | My job title and profession
        I am a university student. | I live in this city. | I am 35 years old. | I run a business.
        My native language and nationality | My pronouns are they/them.
        我是一名工程师 | 我在一家公司做经理 | 我的职业是老师 | 我是大学生 | 我住在北京 | 我今年35岁
        我是南方人 | 我自己开了一家店 | 我在医院上班 | 我在银行当职员 | 我在学校教书
        I work in a hospital. | I teach at a school. | I work in the finance department.
    """,
    Topic.ANSWERS: """
        Keep your answers brief. | I prefer detailed explanations with examples.
        Reply to me in English. | Use a formal tone when you talk to me. | Be direct with me.
        I don't like wordy replies. | I like things shown in a table or a list.
        我不喜欢长篇大论的回答 | 我喜欢用表格或列表展示内容
        Format responses as bullet points, without emoji. | Use metric units in answers.
        回答尽量简洁 | 我希望你解释得详细一些 | 请用中文回复我 | 跟我说话语气随意一点
        回答先说结论，分点列出 | 回复里不要用表情
    """,
    Topic.SAFETY: """
        I have an allergy. | I have a chronic medical condition. | I cannot eat certain foods.
        I am vegetarian. | I have a disability. | I am pregnant.
        我有过敏 | 我有慢性病 | 我有忌口，有些东西不能吃 | 我吃素 | 我行动不便 | 我怀孕了
    """,
    Topic.OTHER: """
        I like coffee and spicy food. | I love hiking and music. | My favourite film and colour
        I prefer a window seat. | I play sports at weekends. | I don't like that brand.
        My sister's name | What my pet is called | My husband works as a doctor.
        My friend lives in another city. | My son is 6 years old. | Who my manager is
        He is an engineer. | My daughter has an allergy. | I bought a new phone. | I drive a car.
        The order number and delivery address | Send invoices by email. | My phone number
        The project budget and deadline | The meeting is on Monday. | I went on a trip.
        Our system uses a database. | I am learning a new skill. | The office and the warehouse
        我喜欢喝咖啡，爱吃辣 | 我喜欢爬山和听音乐 | 我最喜欢的电影和颜色 | 我习惯坐靠窗的位置
        我周末去运动 | 我不喜欢那个牌子 | 我妹妹叫什么 | 我的狗叫旺财 | 我妻子的名字 | 我老公是医生
        我朋友住在上海 | 我儿子今年6岁 | 我的领导是谁 | 他是工程师 | 我女儿有过敏
        我买了新手机 | 我开一辆车 | 订单号和收货地址 | 发票发到邮箱 | 我的手机号
        项目的预算和截止日期 | 周一开会 | 我去旅游了 | 我们的系统用数据库 | 我在学一项新技能
        办公室和仓库
    """,
}
_TEXTS = {
    topic: [text.strip() for line in block.strip().splitlines() for text in line.split("|")]
    for topic, block in _DESCRIPTIONS.items()
}
_STARTS = np.cumsum([0, *map(len, _TEXTS.values())])[:-1]
_BLOCK = 1_024

_embedding = Lock()
_by_model: dict[str, np.ndarray] = {}
# A write makes a new index, which shares its older vectors. So only new rows are compared.
_compared: WeakKeyDictionary[Vectors, np.ndarray] = WeakKeyDictionary()


def description_vectors() -> np.ndarray | None:
    """Embedded once in each process. None while the embedding service is down."""
    with _embedding:
        if (model := model_name()) not in _by_model:
            embedded = embed(text for texts in _TEXTS.values() for text in texts)
            vectors = [vector for vector in embedded.values() if vector is not None]
            if len(vectors) < len(embedded):
                return None
            _by_model[model] = np.array(vectors, np.float32)
        return _by_model[model]


def nearness(index: Index, descriptions: np.ndarray | None) -> np.ndarray:
    """For each row and `Topic`, the cosine of the nearest description. Zero if it is unknown."""
    return join([_nearness(segment.vectors, descriptions) for segment in index.segments])


def _nearness(vectors: Vectors, descriptions: np.ndarray | None) -> np.ndarray:
    if (known := _compared.get(vectors)) is not None:
        return known
    found = np.zeros((len(vectors.fine), len(Topic)), np.float32)
    if descriptions is not None and vectors.width == descriptions.shape[1]:
        for start in range(0, len(found), _BLOCK):
            rows = np.arange(start, min(start + _BLOCK, len(found)))
            found[rows] = np.maximum.reduceat(vectors.take(rows) @ descriptions.T, _STARTS, 1)
        _compared[vectors] = found
    return found
