"""The words that give a clause its shape. In a table, an underscore joins a phrase."""

import re


def words(table: str) -> frozenset[str]:
    return frozenset(table.split())


def synonyms(table: str) -> dict[str, str]:
    """Map each word to the first of its group. A semicolon ends a group."""
    return {word: group.split()[0] for group in table.split(";") for word in group.split()}


def classes(table: str) -> dict[str, str]:
    """Map each word to the label of its group, given as "label: word word; label: word"."""
    groups = (group.split(":", 1) for group in table.split(";"))
    return {word: label.strip() for label, members in groups for word in members.split()}


def _conjugated(verbs: dict[str, str]) -> dict[str, str]:
    return {re.sub(r"^[a-z]+", r"\g<0>s", verb): sense for verb, sense in verbs.items()} | verbs


DETERMINERS = words("the my our 这个 那个")
SELF = words("i my user 我 用户 本人 俺")
GROUP = words("we our 我们 咱们 我方")
PRONOUNS = words("he she they his her their it its 他 她 它 他们 她们")
VAGUE = words("this that these those there here what which who you your 这 那 你 您")
POSSESSIVES = words("'s 的")
ARTICLES = words("a an 个 位 名 一个 一位 一名")
PREPOSITIONS = words("in on at located_in located_at situated_in 在 位于")
OPENERS = words(
    """actually btw by_the_way fyi please thanks also and but remember_that note_that lol haha
    wow honestly anyway yep
    嗯 哦 哈哈 你好 对了 其实 另外 而且 但是 请 记住 记一下 谢谢 顺便说一下"""
)
# Openers too, unless they answer a question or begin a name: "well water", "OK button".
INTERJECTIONS = words("oh ok okay well so hi hey hello yes yeah remember 好的")
PARTICLES = words("呢 啊 呀 哦 啦 嘛 哈 please")
MODALS = words("always can should must 以后 要 能 必须")
CLOSERS = words("了 的 now too these_days")
ADVERBS = words(
    """really currently now still also just actually absolutely finally recently do does
    现在 目前 如今 平时 已经 已 正好 就 也 还 很 特别 非常 十分 超级 比较 一直"""
)
# Adverbs too, unless they end a name: 李真, 成都.
NAME_LIKE_ADVERBS = words("真 挺 特 可 才 刚 都")
NEGATIONS = words(
    "not never no no_longer 不 没 未 别 不要 从不 不能 不再 别再 不要再 再也不 停止 戒 戒了 戒掉"
)
CHANGE_MARKS = words(
    """no_longer instead anymore any_more any_longer from_now_on
    不再 别再 不要再 再也不 停止 戒 戒了 戒掉 从现在起 从今以后 今后"""
)
CONDITIONS = words("if when whenever unless for during in on at with 如果 要是 假如 对于 关于 针对")
CONDITION_ENDINGS = words("时 时候 的话")
DOUBTS = words(
    """if unless maybe perhaps probably might could would soon temporarily for_now today tomorrow
    tonight this_time this_week next 吧 可能 也许 大概 好像 暂时 临时 这次 今天 明天 下周 明年"""
)
QUESTIONS = words("? 吗 是否 是不是 多少 什么 哪里")
PAST = words(
    """was were had did went got made took gave saw met bought sold paid sent spent ran ate drank
    wrote won lost left found came said told felt began built yesterday ago last used_to
    了 过 曾 曾经 以前 之前 原来 过去 当时 小时候 昨天 前天 上周 上次 上个月 去年 刚才"""
)

_CHANGES = classes(
    """is: changed_to change_to updated_to update_to raised_to increased_to reduced_to lowered_to
    rescheduled_to postponed_to upgraded_to downgraded_to 改成 改为 改到 换成 变成 变为 变更为
    更新为 调整为 调整到 修改为 更改为 提高到 涨到 降到 推迟到 提前到 升级到 升级为;
    use: switched_to switch_to migrated_to 改用 换用 切换到 迁移到;
    home: moved_to relocated_to; job: promoted_to; name: renamed_to;
    住址: 搬到 搬去 搬家到; 单位: 跳槽到 跳槽去; 职业: 升任; 名字: 改名为 改名叫"""
)
CHANGE_VERBS = frozenset(_CHANGES)
PLAIN_SENSES = words("is have use like dislike prefer")
# Each verb's sense: a plain one, or the attribute whose value follows it.
VERBS = _CHANGES | _conjugated(
    classes(
        """is: is am are : = set_to take_place 是 为 在 位于 定在 定为 设为;
        have: have has own have_got 有 只有 拥有; use: use using 用 使用 采用 用的是;
        like: like love enjoy adore fond_of a_fan_of a_big_fan_of 喜欢 喜爱 热爱 爱 爱好;
        dislike: dislike hate detest can_not_stand 讨厌 厌恶; prefer: prefer 偏好 偏爱 更喜欢;
        home: live_in live_at living_in reside_in based_in; hometown: come_from grew_up_in;
        employer: work_at work_for working_at working_for employed_by employed_at;
        job: work_as working_as; workplace: work_in working_in; name: named called;
        nickname: call_me; age: turned;
        birthplace: born_in; birthday: born_on; price: cost priced_at; spouse: married_to;
        manager: report_to managed_by; owner: owned_by; lead: led_by; assignee: assigned_to;
        car: drive_a drive_an; school: study_at studies_at studying_at;
        deadline: due due_on; weight: weigh; salary: earn; major: major_in majoring_in;
        住址: 住在 住 家住 家住在 居住在 定居在; 老家: 来自; 出生地: 出生在; 生日: 出生于 生于;
        单位: 就职于 任职于 供职于 工作于; 职业: 担任 从事 做 当 干;
        名字: 叫 名叫 叫做; 昵称: 叫我"""
    )
)
# These also turn up inside names and longer words: 华为, 有限, 费用.
WEAK_VERBS = words("为 在 有 用 爱 叫 住 做 当 干")
# One may have any number of what these verbs take.
ADDITIVE_VERBS = words(
    """like have drink drinks eat eats speak speaks know knows learn learning study studying
    studies play plays want wants allergic support supports accept accepts visit visits
    吃 喝 会 懂 学 学习 想 过敏 支持 擅长 熟悉"""
)
# These verbs take one thing at a time after the preposition: orders ship from one place.
SETTLING = {
    verb: words(prepositions)
    for verb, prepositions in classes(
        """from: ship ships shipped; to: go send sent forward deploy deploys deployed default
        defaults belong belongs; on: run runs; in on at: store stored kept host hosted held written
        start starts begin begins end ends renew renews expire expires; by via with: pay pays;
        给 到: 寄 发 发送 汇报; 在 到: 部署 托管 存放 保存"""
    ).items()
}
# What is done from one place, which Chinese names first: 从宁波发货.
DISPATCHING = words("发货 出货 发出")
# Whoever does this to a thing holds that role in it.
ROLES = classes("manager: manages; owner: owns; lead: leads heads; 负责人: 负责")
WORKING = words("工作 上班 任职 就职 供职 打工 办公")
STUDIED = words(
    """是 有 只有 拥有 读的是 念的是 上的是 读了 念了 读到 念到 上到 读完 拿到 学历 学位 文凭
    文化 水平 毕业 毕业生"""
)
# A number after one of these measures something. After any other word it identifies something.
BEFORE_QUANTITIES = words(
    "is have use at with within every by than under over after before port size version 每月 端口"
)
