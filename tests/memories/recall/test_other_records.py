import pytest

from memories.recall.identifiers import identifiers

ADVICE = "Refunds for an order go back to the card that paid for it."


@pytest.mark.parametrize(
    ("record", "question"),
    [
        ("Order ORD-{} was refunded in full.", "Was order ORD-{} refunded?"),
        ("The refund for ORD-{} was sent.", "What about the refund for order ord{}?"),
        ("Order #{} was refunded in full.", "Was order {} refunded?"),
        ("订单{}已经退款。", "訂單號 {} 退款了吗？"),
    ],
)
def test_no_other_record_stands_in_for_an_unknown_one(org, record, question):
    org.agent.write_all({"content": record.format(n), "key": f"n{n % 10}"} for n in (4101, 4102))
    for _with_a_warm_cache in range(2):
        answer = org.agent.recall(question.replace("{}", "7777"))
        assert (answer["results"], answer["context"]) == ([], "")
    assert "4102" in org.agent.recalled(question.replace("{}", "4102"))[0]


def test_what_holds_for_any_record_or_has_the_number_as_an_attribute_stays(org):
    others = [{"content": f"Order ORD-{n} was refunded.", "key": f"n{n}"} for n in range(410, 420)]
    org.agent.write_all([*others, {"content": ADVICE, "key": "advice"}])
    org.agent.write("The order was refunded late.", key="a", attributes={"order": "ORD-555"})
    assert org.agent.recalled("How is order ORD-7777 refunded?") == [ADVICE]
    assert "The order was refunded late." in org.agent.recalled("Was order ORD-555 refunded?")


@pytest.mark.parametrize(
    "text",
    [
        "Should I get an RTX4090 or an iPhone15?",
        "Use SHA-256 and ISO-8601.",
        "Order 1000 units, and order 500 now.",
        "invoices 2024, invoice 2024-05-03",
        "订单1200元",
        "Refund 1280.50 by 10:30",
    ],
)
def test_products_standards_dates_and_amounts_are_no_records(text):
    assert identifiers(text) == []
