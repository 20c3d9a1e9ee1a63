"""Questions that the five nearest memories do not answer."""

import pytest

from memories.recall.context import MORE, estimate_tokens, without_context

PEOPLE = ["Tom", "Raj", "Lena", "Omar", "Kofi", "Mia"]
CITIES = ["Lisbon", "Osaka", "Lima", "Oslo", "Cairo", "Hanoi", "Quito", "Perth", "Turin", "Accra"]


def store(org, contents, **fields):
    org.agent.write_all({"content": c, "key": c, **fields} for c in contents)


@pytest.mark.parametrize("size", [40, 200])
@pytest.mark.parametrize(
    ("query", "chain", "others"),
    [
        (
            "What's my sister's dog called?",
            ["Ann's dog is Waffles", "My sister is Ann"],
            [f"My friend {name}'s dog is called Rex{n}." for n, name in enumerate(PEOPLE)],
        ),
        (
            "Which car does my landlord drive?",
            ["Petra drives a Skoda.", "Petra is my landlord."],
            [f"{name} drives a car to work." for name in PEOPLE],
        ),
        (
            "我姐姐的猫叫什么？",
            ["林晓养了只猫，叫年糕", "我姐叫林晓"],
            [f"我同事老{name}的猫叫小{name}" for name in "赵钱孙李周吴"],
        ),
    ],
)
def test_a_name_is_followed_to_a_second_memory(org, query, chain, others, size):
    store(org, chain + others + [f"Shelf {n} holds paint." for n in range(size)])
    assert org.agent.recalled(query)[:2] == chain


def test_a_hop_stays_in_scope_and_yields_to_a_direct_answer(org):
    store(org, ["My sister is Ann"])
    store(org, ["Ann's dog is Waffles"], owner_id="u2")
    store(org, ["Ann's dog is Biscuit"], namespace="other")
    query = "What's my sister's dog called?"
    assert "dog" not in str(org.agent.recalled(query, namespaces=["default"]))

    store(org, ["My sister's dog is called Pip."])
    assert org.agent.recalled(query)[0] == "My sister's dog is called Pip."


@pytest.mark.parametrize("query", ["How many trips did I take?", "我去过哪些地方旅行？"])
def test_a_list_uses_the_budget_and_a_cut_is_told(org, query):
    store(org, [f"Took a trip to {city}." for city in CITIES], memory_type="event")

    whole = org.agent.context(query=query)
    assert all(city in whole["context"] for city in CITIES)
    assert not whole["truncated"]
    assert MORE not in whole["context"]

    five = org.agent.recall(query, top_k=5)
    assert (len(five["results"]), five["truncated"]) == (5, True)
    assert MORE in five["context"]
    assert without_context(MORE) == ""

    tight = org.agent.recall(query, token_budget=150)["context"]
    assert MORE in tight
    assert estimate_tokens(tight) <= 150


def test_one_clear_answer_is_not_called_truncated(org):
    store(org, [f"Took a trip to {city}." for city in CITIES], memory_type="event")
    assert not org.agent.recall("When was I in Osaka?", top_k=1)["truncated"]


class TestPaths:
    FOLDER, PROJECT = "Money is always a Decimal.", "Never commit to main."
    FILTER = {"paths": {"prefix": "payments/charge.py"}}

    @pytest.fixture(autouse=True, params=["payments/", "./payments"])
    def notes(self, org, request):
        store(org, [self.PROJECT], memory_type="constraint")
        store(org, [self.FOLDER], attributes={"paths": [request.param]})
        store(org, ["Use tabs."], memory_type="constraint", attributes={"paths": ["pay", "web/"]})
        store(org, ["The office is in Ghent."])
        for content, path in (("Added retries.", "payments/charge.py"), ("Moved it.", "payments/")):
            store(org, [content], memory_type="event", attributes={"paths": path})

    def test_a_file_gets_the_rules_of_its_folder_and_of_the_project(self, org):
        kinds = ["constraint", "fact", "event"]
        found = org.agent.recalled(attributes=self.FILTER, memory_types=kinds)
        assert found == [self.PROJECT, self.FOLDER, "Added retries."]

    def test_they_need_not_be_relevant_to_the_query(self, org):
        for n in range(8):
            path = {"paths": "payments/charge.py"}
            store(org, [f"Set retries to {n}."], memory_type="event", attributes=path)
        found = org.agent.recalled("Why do we retry?", attributes=self.FILTER)
        assert ["retries" in content for content in found[:3]] == [True] * 3
        assert found[3:] == [self.FOLDER, self.PROJECT]

    def test_the_profile_has_them_whatever_is_asked(self, org):
        answer = org.agent.context(query="Why do we retry?", attributes=self.FILTER)
        assert [memory["content"] for memory in answer["profile"]][:2] == [
            self.FOLDER,
            self.PROJECT,
        ]
        assert "tabs" not in answer["context"]
        assert 'for ["pay","web/"]' in org.agent.context(query="hello")["context"]


@pytest.mark.parametrize(
    ("query", "rule"),
    [
        ("能给我打个七五折吗", "Discounts above 10% need a manager's approval."),
        ("it won't charge", "保修两年，进水除外。"),
    ],
)
def test_a_terse_question_finds_its_rule_in_the_other_language(org, query, rule):
    others = ["We open at nine.", "Never promise a date.", "满五十元免运费。", "试用期十四天。"]
    org.agent.write_all(
        [{"content": text, "key": f"rule.{n}"} for n, text in enumerate([*others, rule])]
    )
    assert rule in org.agent.recalled(query, top_k=2)


@pytest.mark.parametrize(("memory_type", "gives_way"), [("fact", False), ("constraint", True)])
def test_a_result_with_the_querys_own_words_gives_way_only_to_a_rule(org, memory_type, gives_way):
    guess = "Discounts above 10% need a manager's approval."
    store(org, ["The green tent is cheaper in May.", "Petra found a cheaper ferry."])
    store(org, [guess], memory_type=memory_type)
    assert (guess in org.agent.recalled("cheaper tent or ferry?", top_k=2)) == gives_way


@pytest.mark.parametrize(
    ("memory", "found"),
    [("Has 25 days of annual leave.", True), ("Parcel 99 came on time.", False)],
)
def test_one_word_of_a_formal_term_does_not_make_a_fact_relevant(org, memory, found):
    store(org, [memory, *(f"Parcel {n} went to dock {n}." for n in range(12))])
    assert (memory in org.agent.recalled("想歇几天")) == found


def test_a_question_about_the_owner_also_gets_the_next_nearest_memories(org):
    job = "First week at Northstar done"
    texts = [job, *(f"My employer's parking rule {n} is strict" for n in range(5))]
    org.agent.write_all([{"content": text, "key": f"note.{n}"} for n, text in enumerate(texts)])
    answer = org.agent.context(query="Who is my employer?")
    assert job in answer["context"] and job not in str(answer["results"])
    assert job in org.agent.context(query="Write to my employer about parking")["context"]
    for fields in (
        {"query": "Who won the 1966 World Cup?"},
        {"query": "thanks"},
        {"query": "Who is my employer?", "top_k": 2},
    ):
        assert org.agent.context(**fields)["related"] == []
