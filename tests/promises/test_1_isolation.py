"""Organization, owner and namespace limit every query, and the database backs the first."""

import pytest
from django.apps import apps
from django.db import DatabaseError, connection, transaction

from memories.errors import SetupError
from memories.models import Owner, Version
from memoryhub.runtime import privileges
from tests.support.cast import as_admin_role


def test_two_organizations_with_the_same_ids_do_not_meet(org, outsider):
    fields = {"key": "city", "source": {"session_id": "chat-1", "message_id": "1"}}
    ours = org.agent.write("Lives in Leeds.", **fields)
    theirs = outsider.agent.write("Lives in York.", **fields)

    assert (ours["outcome"], theirs["outcome"]) == ("created", "created")
    assert org.agent.recalled("Where do they live?") == ["Lives in Leeds."]
    outsider.compliance.ok("POST", "erasures", {"owner_id": "u1"})
    assert org.agent.contents() == ["Lives in Leeds."]


def test_scope_comes_before_ranking(org):
    """A crowd of better matches out of scope neither shows nor pushes the one in scope out."""
    crowd = [{"content": f"The parcel locker code is {n}."} for n in range(60)]
    org.agent.write_all([item | {"owner_id": "u2"} for item in crowd])
    org.agent.write_all([item | {"namespace": "crm"} for item in crowd])
    org.share("policy", "The parcel locker code is secret.")
    org.agent.write("Parcels go to the neighbour.", namespace="support")

    narrow = org.key(namespaces=["support"])
    assert narrow.recalled("parcel locker code") == ["Parcels go to the neighbour."]
    for hidden in ("crm", "policy", "missing"):
        assert narrow.status("POST", "recall", {"owner_id": "u1", "namespaces": [hidden]}) == 404
    assert "secret" not in org.agent.recall("secret parcel locker code")["context"]


def test_the_database_hides_other_tenants_from_an_unfiltered_query(org, outsider):
    org.agent.write("Ours.")
    outsider.agent.write("Theirs.")
    with org.rows():
        assert [version.content for version in Version.objects.all()] == ["Ours."]
        assert Version.objects.filter(organization_id=outsider.id).update(content="x") == 0


def test_the_database_refuses_a_row_for_another_tenant(org, outsider):
    with pytest.raises(DatabaseError, match="row-level security"), org.rows():
        Owner.objects.create(organization_id=outsider.id, external_id="planted")


def test_a_query_with_no_tenant_fails(org):
    org.agent.write("Ours.")
    with pytest.raises(DatabaseError), transaction.atomic():
        Version.objects.count()


def test_every_table_is_under_row_level_security_or_listed_here(database):
    secured = {
        name for (name,) in as_admin_role("SELECT relname FROM pg_class WHERE relrowsecurity")
    }
    ours = [m for m in apps.get_models() if m._meta.app_label in ("audit", "memories", "review")]
    assert {model.__name__ for model in ours if model._meta.db_table not in secured} == {
        "Attempts",
        "Organization",
        "ApiKey",
        "Member",
        "PanelLink",
        "Scrub",
        "SignInLink",
    }


@pytest.mark.parametrize(
    ("grant", "revoke"),
    [
        ("ALTER ROLE {role} BYPASSRLS", "ALTER ROLE {role} NOBYPASSRLS"),
        ("ALTER ROLE {role} SUPERUSER", "ALTER ROLE {role} NOSUPERUSER"),
        ("GRANT memoryhub_admin TO {role}", "REVOKE memoryhub_admin FROM {role}"),
        (
            "ALTER TABLE memories_source OWNER TO {role}",
            "REASSIGN OWNED BY {role} TO memoryhub_admin",
        ),
    ],
)
def test_a_role_that_could_escape_is_refused(database, grant, revoke):
    role = connection.settings_dict["USER"]
    privileges.check_role()
    as_admin_role(grant.format(role=role))
    try:
        with pytest.raises(SetupError, match="row-level security"):
            privileges.check_role()
    finally:
        as_admin_role(revoke.format(role=role))
        privileges.apply()
