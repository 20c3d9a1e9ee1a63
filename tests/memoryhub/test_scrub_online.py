"""The rewrite of a large table, on one made for the purpose."""

import pytest
from django.db import IntegrityError

from memoryhub.scrub import admin, online
from tests.support.cast import as_admin_role
from tests.support.disk import file_of

LONG = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 500) n)"
ROWS = "SELECT id, name, md5(body), added FROM sample ORDER BY id"


@pytest.fixture
def sample(database, monkeypatch):
    """Several batches of rows, TOAST, a partial index, and columns dropped and added since."""
    monkeypatch.setattr(online, "BATCH_PAGES", 2)
    as_admin_role(
        f"""CREATE TABLE sample (id int PRIMARY KEY, gone text, name text UNIQUE, body text);
            CREATE INDEX sample_even ON sample (lower(name)) WHERE mod(id, 2) = 0;
            INSERT INTO sample SELECT n, 'x', 'name ' || n, CASE WHEN n < 4 THEN {LONG} END
            FROM generate_series(1, 1000) n;
            ALTER TABLE sample DROP gone, ADD added int DEFAULT 7"""
    )
    yield
    as_admin_role("DROP TABLE sample")


def after_first_batch(monkeypatch, statement):
    copy_pages = online._copy_pages

    def interleaved(table, shape, first):
        copy_pages(table, shape, first)
        if first == 0:
            as_admin_role(statement)

    monkeypatch.setattr(online, "_copy_pages", interleaved)


def test_changes_made_meanwhile_are_kept_and_the_table_is_sound(sample, monkeypatch):
    changes = f"""
        UPDATE sample SET name = name || '!', body = {LONG} || id WHERE id IN (1, 5, 900);
        DELETE FROM sample WHERE id IN (2, 901);
        INSERT INTO sample VALUES (1001, 'name 901', 'new')"""
    as_admin_role(f"BEGIN; {changes}")
    expected = as_admin_role(ROWS)
    as_admin_role("ROLLBACK")
    [(toast,)] = as_admin_role("SELECT 'pg_toast.pg_toast_' || 'sample'::regclass::oid")
    relations = ["sample", "sample_pkey", "sample_name_key", "sample_even", toast, f"{toast}_index"]
    before = set(map(file_of, relations))
    after_first_batch(monkeypatch, changes)

    online.rewrite("sample")

    assert as_admin_role(ROWS) == expected
    assert not before & set(map(file_of, relations))
    as_admin_role("BEGIN; CREATE EXTENSION amcheck")
    faults = as_admin_role("SELECT msg FROM verify_heapam('sample', check_toast => true)")
    for index in relations[1:4]:
        as_admin_role("SELECT bt_index_parent_check(%s::regclass, true, true)", [index])
    as_admin_role("ROLLBACK")
    assert faults == []
    with pytest.raises(IntegrityError):
        as_admin_role("INSERT INTO sample VALUES (1002, 'name 7')")


@pytest.mark.parametrize(
    "mishap", [f"DELETE FROM {online.COPY} WHERE id = 1", "CREATE INDEX ON sample (added)"]
)
def test_a_copy_that_differs_is_thrown_away(sample, monkeypatch, mishap):
    before = as_admin_role(ROWS), file_of("sample")
    after_first_batch(monkeypatch, mishap)

    with pytest.raises(admin.Incomplete):
        online.rewrite("sample")

    assert (as_admin_role(ROWS), file_of("sample")) == before
    assert not as_admin_role("SELECT 1 FROM pg_trigger WHERE tgrelid = 'sample'::regclass")
