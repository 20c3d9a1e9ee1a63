"""An anonymous visitor signs in, and the two owners become one."""

from functools import partial
from unicodedata import normalize

import pytest

from memories.actions.compliance import ledger
from memories.actions.compliance.reapply_ledger import reapply_ledger
from memories.models import Owner, Source, Version
from memoryhub.runtime import database
from memoryhub.storage.folder import Folder
from tests.support.cast import OWNER, Org, assistant, days_ago, tables_holding, user
from tests.support.installed import command, installed_in
from tests.support.parallel import at_once
from tests.support.restoring import lost_in_a_restore
from tests.support.transfer import exported, imported, sheet, upload

VISITOR = {"owner_id": "visitor"}


@pytest.fixture
def word(org, judging, tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "storage", lambda: Folder(location=tmp_path))
    return f"quince{org.id}x"


def ids(source="visitor", target=OWNER):
    return {"from_owner_id": source, "into_owner_id": target}


def merge(org, *named):
    return org.host.ok("POST", "owners/merge", ids(*named))


def erase(org, **what):
    return org.compliance.ok("POST", "erasures", what)


def hold(org, **whom):
    return org.compliance.ok("POST", "legal-holds", whom)["id"]


def test_memories_move_through_the_gate_with_their_history(org, judging):
    org.policy(protected_keys=["tier"])
    city = org.agent.write("Lives in Leeds.", key="city", occurred_at=days_ago(9))
    tea = org.agent.write("Likes tea.", source={"text": "tea, please"})
    org.agent.write("Has a green car.", key="car")
    org.host.write("Is a gold member.", key="tier")
    org.agent.write("Lives in York.", key="city", occurred_at=days_ago(2), **VISITOR)
    moved = org.agent.write("Lives in Bath.", key="city", **VISITOR)
    org.agent.write("Likes tea.", source={"text": "tea again"}, pinned=True, **VISITOR)
    org.agent.write("Has a red car.", key="car", occurred_at=days_ago(5), **VISITOR)
    org.host.write("Is a guest.", key="tier", **VISITOR)
    org.agent.write("Plays the oboe.", namespace="hobbies", **VISITOR)
    waiting = org.agent.write("Rows.", key="sport", confidence=0.3, **VISITOR)
    org.agent.recall("Bath", **VISITOR)
    org.agent.write("Is on call.", key="duty", occurred_at=days_ago(3), **VISITOR)
    org.agent.write("Is off duty.", key="duty", ttl=60)
    org.backdate(Version, "expires_at", 1, content="Is off duty.")

    assert merge(org)["memories"] == 7
    assert org.agent.contents() == [
        *("Has a green car.", "Is a gold member.", "Is on call.", "Likes tea."),
        *("Lives in Bath.", "Plays the oboe."),
    ]
    history = [("Lives in Leeds.", "superseded"), ("Lives in York.", "superseded")]
    assert org.agent.history(city) == org.agent.history(moved)
    assert org.agent.history(city) == [*history, ("Lives in Bath.", "active")]
    kept = org.agent.versions(tea)[0]
    assert kept["pinned"]
    assert [source["text"] for source in kept["sources"]] == ["tea, please", "tea again"]
    reviews = {each["content"]: each["reason"] for each in org.reviewer.listed("reviews")}
    assert reviews == {"Is a guest.": "protected_key", "Rows.": "low_confidence"}
    assert org.reviewer.approve(waiting)["status"] == "active"
    assert org.agent.write("Rows.", key="sport")["outcome"] == "duplicate"
    for owner_id in (OWNER, "visitor"):
        assert org.agent.recalled("Where do they live?", owner_id=owner_id)[0] == "Lives in Bath."
    assert erase(org, memory_id=city["id"])["recipients"] == [org.agent.id]


def test_what_the_visitor_said_replaces_what_it_contradicts(org, judging):
    earlier, later = "I live in Berlin.", "I now live in Paris."
    judging.surely_replaces(earlier, later)
    org.agent.say(earlier)
    org.agent.say(later, session_id="anonymous", **VISITOR)
    merge(org)
    assert org.agent.contents() == [later]


def test_the_alias_reaches_the_owner_wherever_an_id_is_taken(org, judging):
    org.agent.write("Likes tea.", key="drink", owner_name="Ann")
    org.agent.post("Hello.", **VISITOR)
    assert org.agent.recalled("tea", **VISITOR) == []  # this process now knows the old shelves
    merge(org)

    both = [{"content": "Rows.", "key": "sport", **VISITOR}, {"content": "Swims.", "key": "sport"}]
    assert [each["outcome"] for each in org.agent.write_all(both)] == ["created", "superseded"]
    org.agent.write("May like gin.", key="gin", confidence=0.3, namespace="bar", **VISITOR)
    assert org.agent.recalled("tea", related_owner_ids=[OWNER], **VISITOR) == ["Likes tea."]
    for owner_id in (OWNER, "visitor"):
        context = org.agent.context(owner_id=owner_id)
        assert [turn["content"] for turn in context["messages"]] == ["Hello."]
    for path in ("memories", "sessions", "jobs", "reviews", "audit", "disclosures"):
        assert org.admin.listed(f"{path}?owner_id=visitor"), path
    assert org.admin.ok("POST", "bulk/preview", {"kind": "retire", **VISITOR})["memories"] == 2
    assert "Likes tea." in org.host.panel(**VISITOR).get("/panel").text
    [found] = org.admin.ok("POST", "owners/search", {"text": "visit"})["results"]
    assert found["owner_id"] == OWNER
    bundle = org.compliance.ok("POST", "access-requests", VISITOR)["tables"]
    assert [each["external_id"] for each in bundle["aliases"]] == ["visitor"]
    assert len(bundle["memories"]) == 3
    own_words = user("Remember, I am allergic to peanuts.", speaker_owner_id="visitor")
    assert org.agent.say(own_words) == [("I am allergic to peanuts.", "created")]


def test_a_speaker_is_one_person_under_either_id(org):
    def say(words, speaker_id):
        org.agent.say(user(words, speaker="Sam", speaker_owner_id=speaker_id), owner_id="acme")

    say("My phone is 555-0101", "visitor")
    merge(org)
    say("My phone is now 555-0303", "visitor")
    assert org.agent.recalled(owner_id="acme") == ["Sam: My phone is now 555-0303"]
    source = {"speaker": "Sam", "speaker_owner_id": "visitor"}
    org.agent.write("Likes tea.", owner_id="acme", source=source)
    with org.rows():
        assert set(Source.objects.values_list("speaker_owner_id", flat=True)) == {OWNER}


def test_a_merge_can_be_repeated_but_never_hands_an_account_to_somebody_else(org, outsider):
    for each in (org, outsider):
        each.agent.write("Likes tea.", key="drink", **VISITOR)
    assert [merge(org)["memories"], merge(org)["memories"]] == [1, 0]
    for named, status in ((ids("visitor", "bob"), 409), (ids(OWNER, "visitor"), 400)):
        assert org.host.status("POST", "owners/merge", named) == status
    assert org.key("host", namespaces=["default"]).status("POST", "owners/merge", ids("v")) == 403
    assert org.events("event=owner.merged") == ["owner.merged"] * 2  # once under each owner

    assert merge(org, OWNER, "newer")["owner_id"] == merge(org, "v2", OWNER)["owner_id"] == "newer"
    assert org.agent.recalled("tea", **VISITOR) == ["Likes tea."]
    assert (org.agent.recalled("tea", owner_id="bob"), outsider.agent.contents()) == ([], [])


def test_a_conversation_that_spans_the_sign_in_becomes_one(org, judging):
    before = [user("Hello.", id="1"), assistant("Hi there.", id="2")]
    org.agent.post(*before, **VISITOR)
    org.agent.post(before[0], user("Remember, I am allergic to peanuts.", id="2"))
    merge(org)
    said = ["Hello.", "Hi there.", "Remember, I am allergic to peanuts."]
    assert org.agent.transcript() == said
    org.work(days_later=1)
    assert org.agent.contents() == ["I am allergic to peanuts."]
    org.agent.post("Hello.", assistant("Hi there."), said[2], "Thanks.", **VISITOR)
    assert org.agent.transcript() == [*said, "Thanks."]


def test_what_either_had_deleted_stays_deleted(org, word):
    old = {"occurred_at": days_ago(1)}
    erased = org.agent.write(f"Owns a {word}.", key="pet", **VISITOR, **old)
    erase(org, memory_id=erased["id"])
    org.agent.delete(org.agent.write("Likes gin.", **VISITOR, **old))
    org.agent.write("Likes rum.", **VISITOR, **old)
    org.agent.delete(org.agent.write("Likes rum."))
    history = [user(f"About {word}."), assistant("Noted.")]
    org.agent.post(*history, **VISITOR)
    erase(org, session_id="chat-1", **VISITOR)
    merge(org)

    assert org.agent.write(f"Owns a {word}.", key="pet", **old)["outcome"] == "suppressed"
    assert org.agent.write("Likes gin.", **old)["outcome"] == "suppressed"
    assert org.agent.contents() == []
    org.agent.post(*history, "Hello again.")
    assert org.agent.transcript() == ["Hello again."]


@pytest.mark.parametrize("named", [OWNER, "visitor"])
def test_erasing_either_erases_both(org, word, named):
    org.agent.write(f"Owns a {word}.", key="pet")
    org.agent.write(f"Owns two {word}.", key="pet", owner_id=word)
    org.agent.recall(word, owner_id=word)
    upload(org, sheet(f"Sells {word}.", owner_id=word))
    merge(org, word, OWNER)
    merge(org)
    history = [user(f"About {word}."), assistant("Noted.")]
    org.agent.post(*history)
    org.agent.say(user(f"Remember, we sell {word}.", speaker_owner_id=word), owner_id="acme")

    receipt = erase(org, owner_id=named)
    org.agent.post(*history, "Hello again.", **VISITOR)
    assert tables_holding(word) == set()
    trail = org.events(f"owner_ref={receipt['owner_ref']}")
    assert (trail.count("memory.created"), trail[-1]) == (2, "owner.erased")


def test_a_merge_during_writes_and_a_hold_loses_nothing(org, judging):
    for owner_id in (OWNER, "visitor"):
        org.agent.write("Likes tea.", key="drink", owner_id=owner_id)
    writes = [
        partial(org.agent.write, f"Owns {n} hats.", key=f"hats.{n}", namespace=space, **VISITOR)
        for n, space in enumerate(("default", "shop"))
    ]
    org.host, org.compliance  # noqa: B018 - made before the threads start
    at_once(partial(merge, org), partial(merge, org), partial(hold, org, **VISITOR), *writes)
    assert org.agent.contents() == ["Likes tea.", "Owns 0 hats.", "Owns 1 hats."]
    assert [each["owner_id"] for each in org.compliance.listed("legal-holds")] == [OWNER]


def test_a_pause_a_hold_and_a_request_follow(org, word):
    org.agent.write("Likes tea.", key="drink")
    pet = org.agent.write(f"Owns a {word}.", key="pet", **VISITOR)
    org.agent.write("Likes gin.", key="drink", **VISITOR)
    org.host.pause(**VISITOR)
    placed = hold(org, **VISITOR)
    org.compliance.ok("POST", "requests", {"kind": "erasure", **VISITOR})
    erase(org, memory_id=pet["id"])
    merge(org)

    assert org.agent.contents() == ["Likes gin."]
    assert org.agent.status("POST", "memories", {"owner_id": OWNER, "content": "Rows."}) == 409
    org.host.pause(False)
    org.agent.write("Rows.", key="sport", **VISITOR)
    assert erase(org, owner_id=OWNER)["status"] == "deferred"
    assert [each["status"] for each in org.compliance.listed("requests")] == ["deferred"]
    org.compliance.ok("DELETE", f"legal-holds/{placed}")
    assert [each["status"] for each in org.compliance.listed("requests")] == ["answered"]
    assert tables_holding(word) == set()
    with org.rows():
        assert not Owner.objects.exists()


def test_a_copy_of_the_organization_keeps_its_aliases(org, outsider):
    org.agent.write("Likes tea.", key="drink", **VISITOR)
    merge(org)
    imported(outsider, exported(org), "export.jsonl")
    assert outsider.agent.recalled("tea", **VISITOR) == ["Likes tea."]


@pytest.mark.parametrize("backed_up", ["both", "the visitor", "a speaker"])
@pytest.mark.parametrize("then", ["erased", "held"])
def test_a_restore_reaches_whoever_the_backup_knows(org, word, backed_up, then):
    if backed_up == "a speaker":
        said = user(f"Remember, we sell {word}.", speaker_owner_id="visitor")
        org.agent.post(said, owner_id="acme")
    else:
        org.agent.write(f"Owns a {word}.", key="pet", **VISITOR)
    if backed_up == "both":
        org.agent.write("Owns a cat.", key="pet")
    org.host, org.compliance  # noqa: B018 - the keys must be older than the backup
    with lost_in_a_restore():
        merge(org)
        (erase if then == "erased" else hold)(org, owner_id=OWNER)
    reapply_ledger()  # a restore that was interrupted is run again
    if then == "held":
        assert erase(org, **VISITOR)["status"] == "deferred"
    assert bool(tables_holding(word)) == (then == "held")


def test_a_real_restore_merges_again_and_deletes_both_halves_of_a_memory(migrated, tmp_path):
    with installed_in(tmp_path / "here", migrated):
        org = Org()
        org.agent, org.host, org.compliance = map(org.key, ("agent", "host", "compliance"))
        city = org.agent.write("Lives in Leeds.", key="city")
        org.agent.write("Lives in Bath.", key="city", **VISITOR)
        org.agent.write("Likes tea.", key="drink", **VISITOR)
        placed = hold(org, **VISITOR)
        command("backup", tmp_path / "backup")
        merge(org)
        org.agent.delete(city)
        org.compliance.ok("DELETE", f"legal-holds/{placed}")
        org.host.pause()

        command("restore", tmp_path / "backup", "--yes")
        assert (org.agent.contents(), org.compliance.listed("legal-holds")) == (["Likes tea."], [])
        assert org.agent.recalled("tea", **VISITOR) == ["Likes tea."]
        assert org.agent.status("POST", "memories", {"content": "Rows.", **VISITOR}) == 409


def test_an_id_is_one_owner_however_its_accents_are_encoded(org, judging):
    composed, decomposed = (normalize(form, "José") for form in ("NFC", "NFD"))
    org.agent.write("Likes tea.", key="drink", owner_id=decomposed)
    org.agent.post(user("Hello.", speaker_owner_id=decomposed), owner_id="acme")
    for owner_id in (composed, decomposed):
        assert org.agent.recalled("tea", owner_id=owner_id) == ["Likes tea."]
        assert len(org.agent.listed(f"memories?owner_id={owner_id}")) == 1
    assert erase(org, owner_id=composed)["counts"]["messages"] == 1


@pytest.mark.parametrize("owner_id", ["\u200b", " \ufeff\u2060", "\u3164"])
def test_an_invisible_id_is_blank(org, owner_id):
    refused = org.agent.call("POST", "memories", {"owner_id": owner_id, "content": "Rows."})
    assert refused.json()["errors"] == [{"field": "owner_id", "detail": "must not be blank"}]


def test_owners_that_an_earlier_version_stored_in_either_form_stay_reachable(org, judging):
    names = {"alone": normalize("NFD", "Zoë"), "twin": normalize("NFD", "José")}
    org.agent.write("Likes tea.", key="drink", owner_id="José")
    for placeholder, stored in names.items():
        org.agent.write("Rows.", key="sport", owner_id=placeholder)
        with org.rows():
            Owner.objects.filter(external_id=placeholder).update(external_id=stored)
    database.prepare()
    for form in ("NFC", "NFD"):
        lists = (f"memories?owner_id={normalize(form, name)}" for name in names.values())
        assert [len(org.agent.listed(path)) for path in lists] == [1, 2]


def test_a_read_only_namespace_keeps_its_values_and_a_business_event_stays_one(org):
    event = {"content": "Order 7 has shipped.", "id": "e1", "system": "erp"}
    for owner_id in (OWNER, "visitor"):
        org.agent.write(f"Is called {owner_id}.", key="name", owner_id=owner_id)
        org.agent.ok("POST", "events", event | {"owner_id": owner_id})
    org.policy(mode="read_only")
    merge(org)
    assert org.agent.contents() == ["Is called u1.", "Order 7 has shipped."]
    assert [each["content"] for each in org.reviewer.listed("reviews")] == ["Is called visitor."]
