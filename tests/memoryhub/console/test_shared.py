from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.models import Job

PAGE = "/shared/handbook"
REFUNDS = "Refunds take five days."


def recalled(org):
    return org.admin.recalled("How long do refunds take?", owner_id=None, namespaces=["handbook"])


def test_what_an_admin_writes_waits_for_somebody_else(org):
    org.share("handbook")
    browser = org.signed_in("admin")
    form = {"content": REFUNDS, "memory_type": "procedure"}
    page = browser.post(f"{PAGE}/new", form, follow=True)

    assert "Yours: somebody else must approve it" in page.text
    assert "No other member can review here" in page.text
    [held] = page.context["waiting"]
    browser.post(f"/reviews/{held.id}/decision", {"decision": "approve"})
    assert recalled(org) == []

    colleague = org.signed_in("admin").get(PAGE).text
    assert f"/reviews/{held.id}" in colleague
    assert "No other member" not in colleague
    org.admin.approve({"review_id": held.id})
    assert recalled(org) == [REFUNDS]


def test_an_edit_waits_a_stale_one_is_explained_and_a_deletion_is_at_once(org):
    [memory] = org.share("handbook", REFUNDS)
    browser, path = org.signed_in("admin"), f"/shared/memories/{memory['id']}"
    form = {"content": "Refunds take two days.", "memory_type": "fact", "version": 1}

    [held] = browser.post(path, form, follow=True).context["waiting"]
    assert recalled(org) == [REFUNDS]
    org.admin.approve({"review_id": held.id})
    stale = browser.post(path, form | {"content": "My words"})
    assert stale.status_code == 409
    assert "changed in the meantime" in stale.text
    assert "My words" in stale.text

    browser.post(f"{path}/delete")
    assert recalled(org) == []


def test_search_and_redaction(org):
    _, phone = org.share("handbook", REFUNDS, "值班电话是 13912345678。")
    browser, path = org.signed_in("admin"), f"/shared/memories/{phone['id']}"

    def found(**asked):
        return [version.content for version in browser.post(PAGE, asked).context["page"]]

    assert found(words="DAYS refund") == [REFUNDS]
    assert len(found(words="值班")) == 1
    assert found(words="%") == found(kind="procedure") == []
    assert browser.post(PAGE, {"words": "\0"}).status_code == 400
    for page in (PAGE, path):
        assert "13912345678" not in browser.get(page).text
        assert "13912345678" in browser.post(page, {"reveal": 1}).text


def test_an_owners_memory_and_a_namespace_granted_for_reading_are_out_of_reach(org):
    org.share("handbook")
    browser, own = org.signed_in("admin"), org.agent.write("Likes tea.")
    assert browser.get(f"/shared/memories/{own['id']}").status_code == 404
    assert browser.get("/shared/default").status_code == 404

    reader = org.signed_in("admin", namespaces=["handbook"])
    assert "Propose a memory" not in reader.get(PAGE).text
    assert reader.get(f"{PAGE}/new").status_code == 403


def test_pages_make_as_many_queries_for_many_rows_as_for_one(org):
    org.share("handbook", REFUNDS)
    browser = org.signed_in("admin")

    def add(n):
        org.member("reviewer", namespaces=[f"line{n}"])
        key = org.key(all_namespaces=True, propose=["handbook"])
        key.write(f"Rule {n}.", owner_id=None, namespace="handbook", key=f"a{n}")
        org.admin.approve(key.write(f"{n} is fine.", owner_id=None, namespace="handbook"))
        key.post("Hello.", owner_id=f"owner{n}")
        with org.rows():
            Job.objects.update(status="failed")

    def queries(path):
        with CaptureQueriesContext(connection) as made:
            assert browser.get(path).status_code == 200
        return len(made)

    paths = [PAGE, "/members", "/keys", "/namespaces", "/namespaces/handbook", "/jobs"]
    add(0)
    few = list(map(queries, paths))
    for n in range(1, 4):
        add(n)
    assert list(map(queries, paths)) == few
