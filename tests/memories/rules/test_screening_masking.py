from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from memories.rules.screening import SECRETS, Placeholders, find, mask

PIECES = [
    *["password", "密码是", "token", "pin", "card", "订单号", "phone", "account", " is ", " to "],
    *["hunter2", "4111111111111111", "13812345678", "ann@example.com", "4821", "a1B2c3D4e5F6"],
    *["[PHONE_1]", "EMAIL_1", "[masked password]", *" =:\"'[],.，。\n１İ"],
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


def test_a_value_keeps_its_token_across_texts():
    placeholders = Placeholders()
    assert placeholders.hide("13812345678, ann@example.com") == "[PHONE_1], [EMAIL_1]"
    assert placeholders.hide("13912345678或13812345678") == "[PHONE_2]或[PHONE_1]"
    assert (
        placeholders.restore("电话[PHONE_2]，邮箱EMAIL_1") == "电话13912345678，邮箱ann@example.com"
    )


def test_secrets_do_not_come_back():
    placeholders = Placeholders()
    assert placeholders.restore(placeholders.hide("pwd=hunter2")) == "pwd=[masked password]"


def test_a_token_that_was_never_issued_voids_the_text():
    assert Placeholders().restore("Call [PHONE_1]") is None


def test_text_that_looks_like_a_token_is_not_taken_for_one():
    placeholders = Placeholders()
    placeholders.hide("13812345678")
    assert placeholders.restore(placeholders.hide("Dial [PHONE_1]")) == "Dial [PHONE_1]"


@given(texts, texts)
def test_findings_are_in_order_and_inside_the_text(text, label):
    findings = find(text, label)
    assert all(0 <= start < end <= len(text) for _, start, end in findings)
    assert all(one.end <= other.start for one, other in pairwise(findings))


@given(texts)
def test_masking_twice_changes_nothing(text):
    assert find(mask(text, find(text))) == []


@given(texts)
def test_all_but_secrets_survives_hiding(text):
    placeholders = Placeholders()
    secrets = [finding for finding in find(text) if finding.kind in SECRETS]
    assert placeholders.restore(placeholders.hide(text)) == mask(text, secrets)
