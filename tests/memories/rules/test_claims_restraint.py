"""What must not be merged, held or overwritten."""

from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.rules.claims import Relation, grammar, lexicon, read, relate

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def relation(old: str, new: str) -> Relation:
    return relate(read(new), read(old))


# Each pair is the old statement, then the new one.
UNRELATED = [
    ("我表哥住在北京", "我表弟住在上海"),
    ("I live in Oslo", "My sister lives in Rome"),
    ("Ann: I live in Paris", "Bob: I live in Rome"),
    ("Ann: I live in Paris", "I live in Paris"),
    ("我喜欢咖啡", "我喜欢徒步"),
    ("I like tea", "I like coffee"),
    ("I have a cat", "I have a dog"),
    ("I'm allergic to nuts", "I'm allergic to shellfish"),
    ("I speak English", "I speak French"),
    ("I visited Rome", "I visited Paris"),
    ("I ran 5 km", "I ran 10 km"),
    ("我买了3本书", "我买了5本书"),
    ("Note 17 about topic 17", "Note 18 about topic 18"),
    ("Fact number 12", "Fact number 13"),
    ("第12条记录", "第13条记录"),
    ("This is memory 1", "This is memory 2"),
    ("User 1 likes tea", "User 2 hates tea"),
    ("Item 3 costs 5 dollars", "Item 4 costs 6 dollars"),
    ("客户华丰科技的合同编号是HT-1，金额50万", "客户恒瑞科技的合同编号是HT-2，金额60万"),
    ("客户华丰科技的合同编号是HT-1，金额50万", "客户华丰科技的合同编号是HT-2，金额60万"),
    ("Ann owes Bob 5 dollars", "Bob owes Ann 5 dollars"),
    ("I live in Berlin", "I lived in Berlin"),
    ("I live in Berlin", "I used to live in Paris"),
    ("I live in Berlin", "I might move to Paris"),
    ("I live in Berlin", "I haven't moved to Paris"),
    ("I live in Berlin", "Do I live in Paris?"),
    ("I live in Berlin", "I live in Berlin with my wife"),
    ("I live in Berlin", "I don't live in Paris"),
    ("我住在北京", "我以前住在上海"),
    ("我住在北京", "我打算搬到上海"),
    ("我住在北京", "我有个朋友，住在上海"),
    ("I live in Oslo", "I met Ann. She lives in Rome."),
    ("预算上限是80万", "如果批准，预算上限改成120万"),
    ("预算上限是80万", "预算上限不要改成120万"),
    ("For Acme, send invoices by email", "For Globex, send invoices by post"),
    ("If it rains, cancel the trip", "Cancel the trip"),
    ("The timeout is 30 seconds for the API", "The timeout is 60 seconds for the worker"),
    ("My car is red", "My car is a Toyota"),
    ("My dog is cute", "My dog is brown"),
    ("My phone is 555 0100", "My phone is a Pixel"),
    ("I'm a nurse", "I'm a runner"),
    ("I'm tired", "I'm happy"),
    ("我是会员", "我是工程师"),
    ("My hobby is chess", "My hobby is rowing"),
    ("我的爱好是下棋", "我的爱好是游泳"),
    ("I use C++", "I use C#"),
    ("The project uses Django", "The project uses Redis"),
    ("李真喜欢咖啡", "李挺喜欢咖啡"),
    ("项目A的预算是5万", "项目B的预算是6万"),
    ("Plan A costs 5 dollars", "Plan costs 5 dollars"),
    ("My work email is a@x.com", "My personal email is b@x.com"),
    ("Acme is a customer", "Acme is a manufacturer"),
    ("华丰是客户", "华丰是上市公司"),
    ("项目A的负责人是张三，预算是80万", "项目B的负责人是李四，预算是90万"),
    ("I work at Acme", "I work in Berlin"),
    ("I work at Acme", "I quit smoking"),
    ("我在开会", "我在吃饭"),
    ("The total is 50, order 731", "The total is 60, order 732"),
    ("The server is slow", "The server is in Frankfurt"),
    ("The app is crashing", "The app is popular"),
    ("I'm in a meeting", "I'm in a hurry"),
    ("I was born in 1990", "I was born in Leeds"),
    ("My son is 5 years old", "My daughter is 7 years old"),
    ("I work for fun", "I work in sales"),
    ("Never use eval", "Never use exec"),
    ("Tests are in tests/", "Docs are in docs/"),
    ("Ann's sister lives in Rome", "Ann lives in Oslo"),
    ("我在北京工作", "我在华为工作"),
    ("I called Bob", "I called Ann"),
    ("我叫了外卖", "我叫张三"),
    ("我住院了", "我住在北京"),
    ("I live in a small flat", "I live in Berlin"),
    ("I have a car", "I have a bike"),
    ("I drink tea", "I drink coffee"),
    ("Fixed a race in src/api/x.py", "Fixed a race in src/api/y.py"),
    (
        "North Ridge Foods Ltd pays within thirty days",
        "South Ridge Foods Ltd pays within sixty days",
    ),
    ("Invoice 1001 is paid", "Invoice 1002 is overdue"),
    ("Customer 7 lives in Rome", "Customer 8 lives in Oslo"),
    ("My friend is a nurse", "My sister is a teacher"),
    ("I have a meeting at 3pm with Ann", "I have a meeting at 4pm with Bob"),
    ("The API is RESTful", "The API is public"),
    ("The team is remote", "The team is friendly"),
    ("Python is a language", "Python is popular"),
    ("今天是周一", "今天是晴天"),
    ("咖啡是苦的", "咖啡是进口的"),
    ("我是中国人", "我是北京人"),
    ("我是工程师", "我是党员"),
    ("I need 2 monitors", "I need 3 keyboards"),
    ("Memory is cheap", "Memory is volatile"),
    ("The capital of France is Paris", "The capital of Spain is Madrid"),
    ("我有一只猫", "我有一只狗"),
    ("I use Docker", "I use Kubernetes"),
    ("I can't swim", "I can drive"),
    ("I stopped smoking", "I smoke salmon on weekends at home with friends"),
    ("I have a headache", "I have a cold"),
    ("Coffee is my passion", "Coffee is expensive"),
    ("Test memory 1", "Test memory 2"),
    ("Likes topic 3", "Likes topic 4"),
    ("Ticket closed in 5 minutes", "Ticket closed in 9 minutes"),
]
NEAR_REPEATS = [
    ("The path is /srv/App", "The path is /srv/app"),
    ("The area is 10²", "The area is 102"),
    ("It is -5 outside", "It is 5 outside"),
    ("Keep it > 5", "Keep it < 5"),
    ("合同签了", "合同签"),
    ("I was a nurse", "I am a nurse"),
    ("I like coffee", "I only like coffee"),
    ("我喜欢咖啡", "我只喜欢咖啡"),
    ("I like coffee", "I like coffee, but only in the morning"),
    ("I like coffee, but only in the morning", "I like coffee"),
    ("I don't like coffee", "I hate coffee"),
    ("I have a car", "I use a car"),
    ("I have a boat", "I own two boats"),
    ("The meeting is at 5", "The meeting is in 5"),
    ("The key is in the box", "The key is on the box"),
    ("The report is due on Friday", "The report is due by Friday"),
    ("我今年的预算是5万", "我的预算是5万"),
    ("预算今年是5万", "预算是5万"),
    ("Ann is a manager", "Ann is the manager"),
    ("Yes", "Thanks"),
    ("Is the budget 5?", "The budget is 5"),
    ("我是博士", "我在读博士"),
    ("The price is 5", "The price was 5"),
    ("I like Ann", "Ann likes me"),
    ("My home is Berlin", "I moved to Paris"),
    ("I earn 50", "I earn 50 a day"),
    ("我叫张三", "我叫张3"),
    ("Ann's friend is Bob", "Bob's friend is Ann"),
    ("我的手机是123", "我的手机不是123"),
    ("I live in Berlin", "I moved to Berlin last year"),
    (".env is ignored", "env is ignored"),
    ("Use ../x", "Use ./x"),
    ("Backups enabled?", "Backups enabled? yes"),
    ("Water is bad", "Well water is bad"),
    ("I work at Acme", "I also was working at Acme"),
]
DOUBTFUL_CHANGES = [
    ("I live in Oslo", "I moved to marketing"),
    ("I live in Oslo", "I moved to Bergen in 2010"),
    ("I live in Oslo", "I moved to Google"),
    ("我住在北京", "我搬到三楼了"),
    ("预算是80万", "预算改成120万了吗"),
    ("预算是80万", "预算改成120万，老板还没同意"),
    ("预算是80万", "他说预算改成120万"),
    ("He lives in Oslo", "He moved to Bergen"),
    ("I eat meat", "I stopped to eat meat"),
    ("I eat meat", "Don't stop eating meat"),
    ("I live in Oslo with my wife", "I moved to Bergen"),
    ("我喝咖啡", "我今天不喝咖啡了"),
    ("The deadline is Friday", "The deadline changed to Monday, but that was reverted"),
]

WITH_NUMBERS = [
    "The budget is {}",
    "Order {} was shipped",
    "I have {} cats",
    "房租是{}元",
    "第{}条",
]
WITH_NEGATIONS = [
    ("I {}live in Oslo", "do not "),
    ("Ann is {}a nurse", "not "),
    ("{}deploy on Fridays", "never "),
    ("我{}喜欢咖啡", "不"),
    ("我{}是本科学历", "不"),
    ("合同{}签", "没"),
]
VOCABULARY = sorted(
    word.replace("_", " ")
    for module in (grammar, lexicon)
    for name, table in vars(module).items()
    if name.isupper() and len(table) < 200
    for word in table
)
word_salad = st.lists(
    st.sampled_from(VOCABULARY) | st.sampled_from([*",.:?5的是我把从", "of", "to", "from", "is"]),
    max_size=8,
).map(" ".join)


@pytest.mark.parametrize(("old", "new"), UNRELATED)
def test_other_people_attributes_and_records_are_left_alone(old: str, new: str) -> None:
    assert relation(old, new) == Relation.UNRELATED


@pytest.mark.parametrize(("old", "new"), NEAR_REPEATS)
def test_a_small_difference_is_no_repeat(old: str, new: str) -> None:
    assert relation(old, new) != Relation.REPEAT


@pytest.mark.parametrize(("old", "new"), DOUBTFUL_CHANGES)
def test_a_doubtful_change_does_not_overwrite(old: str, new: str) -> None:
    assert relation(old, new) in (Relation.CONFLICT, Relation.UNRELATED)


@pytest.mark.parametrize(
    ("record", "names"),
    [
        ("合同 {} 已签署，约定货到三十天内付款。", ["HT-2024-0137", "HT-2024-0138"]),
        ("{}有限公司的账期是三十天，按月对账。", ["宁波恒瑞包装", "苏州恒瑞包装", "宁波华泰物流"]),
        (
            "{} pays within thirty days.",
            ["North Ridge Ltd", "North Ridge Group", "South Ridge Ltd"],
        ),
    ],
)
def test_parallel_records_stay_apart(record: str, names: list[str]) -> None:
    for one, other in permutations(names, 2):
        assert relation(record.format(one), record.format(other)) == Relation.UNRELATED


def test_a_long_text_is_only_compared_whole() -> None:
    text = "I live in Oslo. " * 400
    assert relation(text, text) == Relation.REPEAT
    assert relation(text, text + "I moved to Bergen.") == Relation.UNRELATED


@pytest.mark.parametrize(("statement", "negation"), WITH_NEGATIONS)
def test_a_negation_is_never_a_repeat(statement: str, negation: str) -> None:
    for old, new in permutations([statement.format(""), statement.format(negation)]):
        assert relation(old, new) != Relation.REPEAT


@quick
@given(st.sampled_from(WITH_NUMBERS), st.sets(st.integers(), min_size=2, max_size=2))
def test_another_number_is_never_a_repeat(statement: str, numbers: set[int]) -> None:
    assert relation(*map(statement.format, numbers)) != Relation.REPEAT


@quick
@given(st.text() | word_salad, word_salad)
def test_any_text_can_be_read_and_repeats_itself(text: str, other: str) -> None:
    assert relation(text, other) in Relation
    assert not text.strip() or relation(text, text) == Relation.REPEAT
