"""Files to import, and the ways in and out."""

import csv
import io
import json
from pathlib import Path

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from memories.actions.imports.work import work
from tests.support.cast import OWNER


def sheet(*rows, **common):
    """A plain string is a row's content."""
    rows = [{"content": row} if isinstance(row, str) else row for row in rows]
    rows = [{"owner_id": OWNER} | common | row for row in rows]
    writer = csv.DictWriter(text := io.StringIO(), list({name: 0 for r in rows for name in r}))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def chat_log(*turns, id="trip"):
    return json.dumps([{"id": id, "messages": turns}]).encode()


def uploaded(data, name="memories.csv"):
    return SimpleUploadedFile(name, data)


def post_form(api, form):
    return Client().post("/api/v1/imports", form, headers=api.headers)


def upload(org, data, name="memories.csv", **fields):
    response = post_form(org.admin, {"file": uploaded(data, name), **fields})
    assert response.status_code < 300, response.content.decode()
    return response.json()


def finish(org, run):
    """Does what the workers would do about an import."""
    work(org.id, run["id"], seconds=60)
    return org.admin.ok("GET", f"imports/{run['id']}")


def imported(org, data, name="memories.csv", **fields):
    return finish(org, upload(org, data, name, start=True, **fields))


def undone(org, run):
    return finish(org, org.admin.ok("POST", f"imports/{run['id']}/undo"))


def skipped(org, run):
    return [(r["place"], r["reason"]) for r in org.admin.listed(f"imports/{run['id']}/skipped")]


def exported(org, **asked):
    response = org.compliance.call("POST", "exports", asked)
    assert response.status_code == 200
    return response.getvalue()


def stored_files(org):
    """All the bytes that the organization has in storage."""
    folder = Path(default_storage.path(f"imports/{org.id}"))
    return b"".join(file.read_bytes() for file in sorted(folder.glob("*")))
