import csv
from urllib.parse import urlencode

import pytest

from memories.actions.maintenance.ageing import age_memories
from memories.models import Version
from tests.support.cast import OWNER, SESSION, days_ago, user
from tests.support.transfer import exported, sheet, upload

IN_SESSION = urlencode(SESSION)
OF_MEMORIES = [
    ("agent", "GET", f"memories?owner_id={OWNER}", None),
    ("agent", "GET", "memories/{id}", None),
    ("agent", "GET", "memories/{id}/versions", None),
    ("agent", "POST", "/v3/memories/", {"filters": {"user_id": OWNER}}),
    ("agent", "GET", "/v1/memories/{id}/", None),
    ("agent", "GET", "/v1/memories/{id}/history/", None),
    ("reviewer", "GET", "reviews", None),
    ("reviewer", "GET", "reviews/{review_id}", None),
    ("reviewer", "GET", "reports", None),
    ("compliance", "POST", "bulk/preview", {"kind": "retire", "key": "home"}),
]


def received(org, written):
    rows = org.compliance.listed(f"memories/{written['id']}/recalls")
    return {(row["received_by"]["id"], row["version"]) for row in rows}


def recipients(org, **erased):
    return org.admin.ok("POST", "erasures", erased)["recipients"]


def who_saw(org, **filters):
    rows = org.admin.listed(f"disclosures?{urlencode(filters or {'owner_id': OWNER})}")
    return {(row["actor_id"], row["route"]) for row in rows}


@pytest.mark.parametrize(("role", "method", "path", "body"), OF_MEMORIES)
def test_every_route_that_hands_out_a_memory_is_a_delivery(org, role, method, path, body):
    org.agent.write("Lives in York.", key="home")
    org.agent.write("Lives in Bath.", key="home")
    held = org.agent.write("Lives in Hull.", key="home", confidence=0.5)
    org.agent.ok("POST", f"memories/{held['id']}/flag")
    reader = org.key(role, name="Reader")
    answer = reader.call(method, path.format(**held), body).text

    shown = {n for n, town in enumerate(("York", "Bath", "Hull"), 1) if town in answer}
    assert shown
    assert received(org, held) == {(reader.id, number) for number in shown}
    assert "Never recalled" not in org.signed_in("compliance").get(f"/memories/{held['id']}").text
    assert recipients(org, memory_id=held["id"]) == [reader.id]


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("GET", f"messages?{IN_SESSION}", None),
        ("GET", f"state?{IN_SESSION}", None),
        ("POST", "context", SESSION),
    ],
)
@pytest.mark.parametrize("erased", [SESSION, {"owner_id": OWNER}])
def test_a_receipt_names_the_keys_that_read_a_conversation(org, method, path, body, erased):
    org.agent.post("Hello.")
    (reader := org.key()).ok(method, path, body)
    assert who_saw(org) == {(reader.id, "conversation")}
    assert recipients(org, **erased) == [reader.id]


@pytest.mark.parametrize("how", ["wait", "dry_run"])
def test_the_answer_to_a_request_to_forget_is_a_delivery(org, judging, how):
    said, request = "We are closing the Leeds site.", "Please forget what I said about the closure."
    written = org.agent.write(said)
    judging.takes_back(said, request)
    [result] = (asker := org.key()).post(user(request), **{how: True})["results"]
    assert (result["content"], received(org, written)) == (said, {(asker.id, 1)})


def test_a_receipt_names_a_key_whose_export_held_the_memory(org):
    before = org.agent.write("Lives in York.", key="home")
    exported(org)
    after = org.agent.write("Likes tea.", key="drink")
    assert recipients(org, memory_id=before["id"]) == [org.compliance.id]
    assert recipients(org, memory_id=after["id"]) == []


def test_a_refused_read_is_no_delivery_and_no_read_is_use(org):
    org.host.delete(gone := org.agent.write("Likes gin.", key="drink"))
    assert (org.agent.status("GET", f"memories/{gone['id']}"), received(org, gone)) == (404, set())

    org.agent.write("Order shipped.", memory_type="event", occurred_at=days_ago(400))
    org.backdate(Version, "activated_at", 400)
    assert org.agent.contents() == ["Order shipped."]
    assert org.admin.ok("GET", "overview")["total"]["recalls"] == 0
    age_memories(org.operator)
    assert org.agent.contents() == []


def test_one_answer_says_who_saw_an_owners_data(org):
    exported(org)  # before they came
    org.agent.write("Lives in York.", key="home", namespace="crm")
    org.agent.write("Likes tea.", key="drink")
    org.agent.write("Sells tea.", key="trade", owner_id="u2", namespace="sales")
    recaller, lister, other = org.key(name="=Bot"), org.key(), org.key()
    for _time in range(2):
        assert recaller.recalled(
            "York", owner_id="u2", related_owner_ids=[OWNER], namespaces=["crm"]
        )
    lister.contents("&namespace=default")
    other.listed("memories?owner_id=u2")
    [owner] = org.admin.ok("POST", "owners/search", {"text": OWNER})["results"]
    browser, ref = org.signed_in("compliance"), owner["owner_ref"]
    browser.get(f"/owners/{ref}")
    exporter = org.key("compliance")
    exporter.call("POST", "exports", {}).getvalue()

    spanning = {(browser.session["_auth_user_id"], "staff"), (exporter.id, "organization_export")}
    everybody = spanning | {(recaller.id, "recall"), (lister.id, "read")}
    assert who_saw(org) == everybody
    assert who_saw(org, owner_id=OWNER, namespace="crm") == spanning | {(recaller.id, "recall")}
    assert who_saw(org, owner_id=OWNER, until=days_ago(1)) == set()
    assert org.events(f"owner_id={OWNER}&namespace=crm")[-2:] == ["owner.read", "export.made"]
    assert "owner.read" not in org.events("namespace=sales")

    page = browser.get(f"/disclosures?owner_ref={ref}").text
    assert all(words in page for words in ("=Bot", "Fetched memories", "Whole organization"))
    download = browser.get(f"/disclosures.csv?owner_ref={ref}").getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(download.splitlines()))
    assert {(row["actor_id"], row["route"]) for row in rows} == everybody
    assert [(r["actor_name"], r["times"]) for r in rows if r["route"] == "recall"] == [
        ("'=Bot", "2")
    ]

    recipients(org, owner_id=OWNER)
    exported(org)  # after they went
    assert who_saw(org, owner_ref=ref) == everybody


def test_it_covers_what_a_person_said_under_another_owner(org, judging):
    org.agent.write("Sells tea.", key="trade")
    org.agent.post("Hello.")
    org.key().transcript()  # before they spoke
    org.agent.post(user("Hi.", speaker_owner_id="sam"))
    org.key("compliance").call("POST", "exports", {}).getvalue()  # it holds no conversations
    spoken = org.agent.write("Ships by rail.", key="ships", source={"speaker_owner_id": "sam"})
    fetcher, reader, other, exporter = org.key(), org.key(), org.key(), org.key("compliance")
    fetcher.versions(spoken)
    reader.transcript()
    other.listed(f"memories?owner_id={OWNER}&key=trade")
    exporter.call("POST", "exports", {}).getvalue()

    saw = {(fetcher.id, "read"), (reader.id, "conversation"), (exporter.id, "organization_export")}
    assert who_saw(org, owner_id="sam") == saw
    assert who_saw(org, owner_id="sam", namespace="DEFAULT") == saw
    assert who_saw(org, owner_id="sam", until=days_ago(1)) == set()
    org.host.panel()
    rows = org.admin.listed("disclosures?owner_id=sam")
    [visit] = [row for row in rows if row["route"] == "panel"]
    assert visit["actor_name"] == OWNER

    ref = org.admin.ok("POST", "erasures", {"owner_id": "sam"})["owner_ref"]
    org.key().transcript()  # after their words went
    assert who_saw(org, owner_ref=ref) == saw | {(visit["actor_id"], "panel")}


def test_a_receipt_names_the_keys_that_got_a_quote_of_a_memory_that_stays(org):
    written = org.agent.write("Ships by rail.", key="ships")
    quote = {"speaker_owner_id": "sam", "text": "Trains, as I always say."}
    org.agent.write("Ships by rail.", key="ships", source=quote)
    (reader := org.key()).versions(written)
    bundle = org.compliance.ok("POST", "access-requests", {"owner_id": "sam"})
    assert [each["id"] for each in bundle["recipients"]] == [reader.id]
    # The download held a part of another owner's memory.
    assert (org.compliance.id, "read") in who_saw(org)
    assert set(recipients(org, owner_id="sam")) == {reader.id, org.compliance.id}


def test_downloading_a_file_is_a_disclosure_of_the_owners_in_it(org):
    org.agent.write("Likes tea.")
    run = upload(org, sheet("Likes gin."))
    (downloader := org.key("admin")).call("GET", f"imports/{run['id']}/file")
    assert (downloader.id, "revealed") in who_saw(org)


@pytest.mark.parametrize(
    ("query", "status"),
    [("", 400), ("owner_ref=1", 400), ("owner_id=u9", 404), (f"owner_id={OWNER}&namespace=x", 404)],
)
def test_a_question_about_nobody_is_refused(org, query, status):
    org.agent.write("Likes tea.")
    assert org.admin.status("GET", f"disclosures?{query}") == status
    assert org.signed_in("compliance").get(f"/disclosures?{query}").status_code == status
