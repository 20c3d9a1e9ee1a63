import pytest

from memories.actions.accounts.keys import authenticate
from memories.db import sql
from memories.models import ApiKey
from tests.support.cast import Api, tables_holding


def described(org, api):
    return next(key for key in org.admin.listed("keys") if key["id"] == api.id)


def test_a_key_made_on_the_screen_is_shown_once_and_kept_nowhere(org):
    browser = org.signed_in("admin")
    page = browser.post("/keys/new", {"name": "Bot", "role": "agent", "namespaces": ["default"]})
    secret = page.context["secret"]

    assert secret in page.text
    assert Api(secret).write("Likes tea.")["outcome"] == "created"
    assert secret not in browser.get("/keys").text
    assert not tables_holding(secret[10:])


def test_use_is_noted_at_most_once_a_minute(org, monkeypatch):
    statements, run = [], sql.run
    agent = org.agent
    assert described(org, agent)["last_used_at"] is None

    def trips():
        statements.clear()
        assert authenticate(agent.secret)
        return len(statements)

    monkeypatch.setattr(sql, "run", lambda *given: statements.append(given) or run(*given))
    assert [trips(), trips(), trips()] == [2, 1, 1]
    org.backdate(ApiKey, "last_used_at", 61 / 86_400, id=agent.id)
    before = described(org, agent)["last_used_at"]
    assert [trips(), trips()] == [2, 1]
    assert described(org, agent)["last_used_at"] > before


def test_a_rotated_key_and_its_panels_work_until_the_overlap_ends(org):
    org.share("handbook")
    old = org.key("host", name="Portal", namespaces=["default"], propose=["handbook"])
    panel, before = old.panel(), described(org, old)
    new = org.admin.ok("POST", f"keys/{old.id}/rotate")

    for same in ("name", "role", "all_namespaces", "namespaces", "propose"):
        assert new[same] == before[same]
    assert org.admin.status("POST", f"keys/{old.id}/rotate") == 409
    org.backdate(ApiKey, "expires_at", 0.99, id=old.id)
    assert (old.status("GET", "namespaces"), panel.get("/panel").status_code) == (200, 200)
    assert described(org, old)["status"] == "expiring"

    org.backdate(ApiKey, "expires_at", 0.02, id=old.id)
    assert (old.status("GET", "namespaces"), panel.get("/panel").status_code) == (401, 403)
    assert described(org, old)["status"] == "replaced"
    assert Api(new["key"]).status("GET", "namespaces") == 200


def test_an_old_key_can_stop_at_once_or_be_revoked_in_its_overlap(org):
    browser, first, second = org.signed_in("admin"), org.key(), org.key()
    browser.post(f"/keys/{first.id}/rotate", {"overlap": 0})
    browser.post(f"/keys/{second.id}/rotate", {"overlap": 3600})
    assert [key.status("GET", "namespaces") for key in (first, second)] == [401, 200]
    browser.post(f"/keys/{second.id}/revoke")
    assert second.status("GET", "namespaces") == 401
    assert org.admin.status("PATCH", f"keys/{second.id}", {"name": "Back"}) == 409


def test_a_new_name_changes_nothing_else_and_new_grants_end_panel_visits(org):
    host = org.key("host", namespaces=["default", "support"])
    panel = host.panel()
    renamed = org.admin.ok("PATCH", f"keys/{host.id}", {"name": f"{org.name} portal"})
    assert (renamed["all_namespaces"], renamed["namespaces"]) == (False, ["default", "support"])
    assert tables_holding(f"{org.name} portal") == {"memories_apikey"}
    assert panel.get("/panel").status_code == 200

    org.signed_in("admin").post(f"/keys/{host.id}", {"namespaces": ["support"]})
    assert [space["name"] for space in host.listed("namespaces")] == ["support"]
    assert panel.get("/panel").status_code == 403


@pytest.mark.parametrize("overlap", [-1, "1", 10**12])
def test_a_bad_overlap_is_named(org, overlap):
    refused = org.admin.call("POST", f"keys/{org.agent.id}/rotate", {"overlap": overlap})
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (400, "overlap")
