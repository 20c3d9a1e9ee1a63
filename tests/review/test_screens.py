def decide(browser, held, **form):
    return browser.post(f"/reviews/{held['review_id']}/decision", form)


def test_a_decision_leads_to_the_next_item(org):
    first, second = org.agent.write_all([{"content": c, "confidence": 0.5} for c in ("A?", "B?")])
    browser = org.signed_in("reviewer")

    assert decide(browser, first, decision="amend", content="A.").url.endswith(second["review_id"])
    assert decide(browser, second, decision="reject", content="B?").url == "/reviews"
    assert org.agent.contents() == ["A."]
    assert "Nothing to review" in browser.get("/reviews").text


def test_a_stale_decision_is_explained(org):
    held = org.agent.write("Has a cat.", confidence=0.5)
    org.reviewer.decide(held, "reject")
    response = decide(org.signed_in("reviewer"), held, decision="approve")

    assert response.status_code == 409
    assert "already been decided" in response.text
    assert org.agent.contents() == []


def test_a_blank_rewording_is_refused_and_the_note_is_not_lost(org):
    held = org.agent.write("Has a cat.", confidence=0.5)
    response = decide(org.signed_in("reviewer"), held, decision="amend", content=" ", note="Asked.")
    assert response.status_code == 400
    assert "Asked." in response.text


def test_filters_narrow_the_queue(org):
    org.agent.write("Doubtful.", confidence=0.5)
    org.agent.write("Ask first.", memory_type="procedure", namespace="crm")
    browser = org.signed_in("reviewer")

    for query in ("reason=procedure", "namespace=crm"):
        page = browser.get(f"/reviews?{query}").text
        assert "Ask first." in page
        assert "Doubtful." not in page
