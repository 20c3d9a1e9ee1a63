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
NEAR_REPEATS = [
    ("I like fish", "I like fishing"),
    ("I drink water", "I drink still water"),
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
    ("We use npm", "We used pnpm instead of npm"),
    ("The meeting is at 3pm", "The meeting moved to Room 4"),
    ("The meeting is on March 3", "The meeting moved to 4pm"),
    ("The meeting is on Monday at 3pm", "The meeting moved to Friday"),
    ("The meeting is in March", "The meeting moved to Berlin"),
    ("会议定在3点", "会议改到5楼"),
    ("The budget is confidential", "The budget changed to 5000"),
    ("The price is $20 per month", "The price changed to $200 per year"),
    ("The address is 4 Elm Road", "The address changed to a@x.com"),
    ("I live in Oslo", "We moved to Kubernetes"),
    ("I live in Oslo", "I moved to Sales"),
    ("我住在北京", "我去年搬到上海了"),
    ("My friend lives in Rome", "My friend moved to Paris"),
    ("I am a nurse at Mercy", "I was promoted to manager"),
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
