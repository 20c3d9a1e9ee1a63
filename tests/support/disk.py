"""Looks for bytes where no query can: in a dump, and in the files of the data folder."""

import os
import subprocess
from contextlib import suppress

from django.conf import settings

from memoryhub.runtime.binaries import postgres_bin
from tests.support.cast import as_admin_role


def dump():
    admin = settings.DATABASES["admin"]
    address = ["--host", admin["HOST"], "--username", admin["USER"], admin["NAME"]]
    return subprocess.check_output(
        [postgres_bin() / "pg_dump", *address], env=os.environ | {"PGPASSWORD": admin["PASSWORD"]}
    )


def files_holding(needles):
    """For each needle's name, the files that hold it once the server has written all it has."""
    as_admin_role("CHECKPOINT")
    found = {}
    for path in settings.DATA_DIR.rglob("*"):
        with suppress(IsADirectoryError, FileNotFoundError):
            content = path.read_bytes()
            for name, needle in needles.items():
                if needle in content:
                    found.setdefault(name, set()).add(str(path.relative_to(settings.DATA_DIR)))
    return found


def file_of(relation):
    [(path,)] = as_admin_role("SELECT pg_relation_filepath(%s::regclass)", [relation])
    return f"postgres/{path}"
