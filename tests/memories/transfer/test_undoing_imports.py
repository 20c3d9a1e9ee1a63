import pytest

from tests.memories.transfer.test_export import stock
from tests.support.cast import OWNER, assistant, days_ago, user
from tests.support.transfer import chat_log, exported, finish, imported, sheet, undone, upload

TALK = [user("I live in Lisbon.", at="2024-05-03T09:30:00Z"), assistant("It is lovely in May.")]


def turns(org):
    sessions = org.admin.listed(f"sessions?owner_id={OWNER}")
    paths = (f"messages?owner_id={OWNER}&session_id={each['session_id']}" for each in sessions)
    return [turn["content"] for path in paths for turn in org.admin.listed(path)]


def test_what_a_later_sheet_also_holds_stays_until_that_is_undone(org):
    rows = [
        {"content": "Likes tea.", "key": "drink"},
        {"content": "The password is x7y8z9w0.", "key": "note"},
        {"content": "Has a cat.", "key": "pet"},
    ]
    may = imported(org, sheet(*rows, {"content": "Lives in York.", "key": "home"}))
    held_by_both = sorted(set(org.agent.contents()) - {"Lives in York."})
    june = imported(org, sheet(*rows[:2], rows[2] | {"importance": 0.9}))
    assert june["outcomes"] == {"known": 2, "duplicate": 1}

    undone(org, may)
    assert org.agent.contents() == held_by_both
    undone(org, june)
    assert org.agent.contents() == []


def test_an_import_that_was_undone_first_keeps_nothing(org):
    may, june = (imported(org, sheet("Likes tea.")) for _month in range(2))
    undone(org, june)
    assert org.agent.contents() == ["Likes tea."]
    undone(org, may)
    assert org.agent.contents() == []


@pytest.mark.parametrize("more", [[], [user("Thanks.")]])
def test_turns_that_a_later_copy_also_holds_stay_with_their_memories(org, more):
    may = imported(org, chat_log(*TALK), owner_id=OWNER)
    june = imported(org, chat_log(*TALK, *more), owner_id=OWNER)
    before = turns(org), org.agent.contents()
    assert all(before)

    undone(org, may)
    assert (turns(org), org.agent.contents()) == before
    undone(org, june)
    assert (turns(org), org.agent.contents()) == ([], [])


def test_an_import_waits_for_an_undo_that_is_under_way(org):
    may = imported(org, sheet("Likes tea."))
    org.admin.ok("POST", f"imports/{may['id']}/undo")
    june = upload(org, sheet("Likes tea."), start=True)
    assert finish(org, june)["outcomes"] == {"created": 1}
    assert (finish(org, may)["stage"], org.agent.contents()) == ("undone", ["Likes tea."])


def test_an_export_is_copied_whole_again_after_an_undo(org, outsider):
    stock(org)
    data = exported(org)
    first = imported(outsider, data)
    undone(outsider, first)

    again = imported(outsider, data)
    assert (again["restores"], again["outcomes"]) == (True, first["outcomes"])
    [ours], [theirs] = (
        each.agent.listed(f"memories?owner_id={OWNER}&key=invoice") for each in (org, outsider)
    )
    assert outsider.agent.history(theirs) == org.agent.history(ours)
    assert [r["content"] for r in outsider.reviewer.listed("reviews")] == ["Invoices by fax?"]


def test_a_second_copy_does_not_bring_back_what_was_deleted_from_the_first(org, outsider):
    org.agent.write("Likes tea.", key="drink", occurred_at=days_ago(1))
    first = imported(outsider, data := exported(org))
    outsider.host.delete(outsider.agent.listed(f"memories?owner_id={OWNER}")[0])
    undone(outsider, first)
    assert (imported(outsider, data)["restores"], outsider.agent.contents()) == (False, [])


def test_the_record_names_both_people_and_the_transcripts_receipt(org):
    run = imported(org, chat_log(*TALK), owner_id=OWNER)
    starter, org.admin = org.admin, org.key("admin")
    after = undone(org, run)
    assert (after["started_by"]["id"], after["undone_by"]["id"]) == (starter.id, org.admin.id)

    [entry] = org.admin.listed(f"audit?event=session.deleted&owner_id={OWNER}")
    receipt = org.admin.ok("GET", f"erasures/{entry['details']['erasure']}")
    assert (entry["actor"]["id"], entry["namespace"]) == (org.admin.id, "default")
    assert (receipt["kind"], receipt["counts"]["messages"]) == ("transcript", 2)
    assert imported(org, chat_log(*TALK), owner_id=OWNER)["outcomes"]["messages"] == 2


def test_an_undo_that_could_not_bring_an_earlier_value_back_is_refused(org):
    org.agent.write("Invoices on paper.", key="invoice", occurred_at=days_ago(9))
    run = imported(org, sheet("Invoices as PDF.", key="invoice", occurred_at=days_ago(2)))
    org.policy(mode="read_only")
    assert org.admin.call("POST", f"imports/{run['id']}/undo").json()["code"] == "read_only"
    org.policy(mode="auto")
    undone(org, run)
    assert org.agent.contents() == ["Invoices on paper."]
