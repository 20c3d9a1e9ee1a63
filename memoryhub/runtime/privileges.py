"""What the application's database role may do. Derived from the models, so none is forgotten."""

from django.apps import apps
from django.db import connections
from django.db.models import Model

from memories.db import sql
from memories.db.tenancy import SETTING
from memories.errors import SetupError

POLICY = "one_organization"

_UNPROTECTED = f"""
    SELECT name FROM unnest(%s::text[]) AS name JOIN pg_class ON pg_class.oid = name::regclass
    WHERE NOT relrowsecurity
        OR NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = pg_class.oid AND polname = '{POLICY}')
"""
_POWERS = """
    SELECT
        EXISTS (
            SELECT FROM pg_roles WHERE (rolsuper OR rolbypassrls) AND pg_has_role(oid, 'MEMBER')),
        EXISTS (
            SELECT FROM pg_tables
            WHERE tablename = ANY(%s::text[]) AND pg_has_role(tableowner, 'MEMBER')
                AND schemaname = ANY(current_schemas(false)))
"""
_REWRITABLE = """
    SELECT name FROM unnest(%s::text[]) AS name
    WHERE has_table_privilege(name, 'UPDATE, DELETE, TRUNCATE')
"""


def tenant_tables() -> list[str]:
    """The tables that need row-level security: all with an `organization_id`, except those, like
    API keys, that are read to find out the caller's organization."""
    return [
        model._meta.db_table
        for model in _models()
        if hasattr(model, "organization_id") and not hasattr(model, "read_before_tenant")
    ]


def apply() -> None:
    [(role,)] = sql.run("SELECT quote_ident(current_user)")
    with connections["admin"].cursor() as cursor:
        cursor.execute(_UNPROTECTED, [tenant_tables()])
        for (table,) in cursor.fetchall():
            # The subquery has the setting read once per statement instead of once per row.
            cursor.execute(
                f"""ALTER TABLE {table} ENABLE ROW LEVEL SECURITY;
                    DROP POLICY IF EXISTS {POLICY} ON {table};
                    CREATE POLICY {POLICY} ON {table}
                        USING (organization_id = (SELECT current_setting('{SETTING}')::bigint))"""
            )
        logs = ", ".join(_append_only_tables())
        rest = ", ".join({model._meta.db_table for model in _models()} - {*_append_only_tables()})
        cursor.execute(
            f"""GRANT SELECT, INSERT, UPDATE, DELETE ON {rest} TO {role};
                GRANT SELECT, INSERT ON {logs} TO {role};
                REVOKE UPDATE, DELETE, TRUNCATE ON {logs} FROM {role};
                GRANT SELECT ON django_migrations, audit_entry_id_seq TO {role}"""
        )


def check_role() -> None:
    """Refuses a role that row-level security would not bind."""
    [(bypasses, owns)] = sql.run(_POWERS, [tenant_tables()])
    if bypasses or owns:
        fault = "can bypass" if bypasses else "owns the tables, and so escapes"
        raise SetupError(
            f"The role in MEMORYHUB_DATABASE_URL {fault} row-level security: "
            "use a plain role there, and this one in MEMORYHUB_DATABASE_ADMIN_URL."
        )


def check_tables() -> None:
    if sql.run(_UNPROTECTED, [tenant_tables()]) or sql.run(_REWRITABLE, [_append_only_tables()]):
        raise SetupError(
            "Row-level security is off or the audit log can be changed: "
            "run `memoryhub migrate` with MEMORYHUB_DATABASE_ADMIN_URL set."
        )


def _models() -> list[type[Model]]:
    return apps.get_models(include_auto_created=True)


def _append_only_tables() -> list[str]:
    return [model._meta.db_table for model in _models() if hasattr(model, "append_only")]
