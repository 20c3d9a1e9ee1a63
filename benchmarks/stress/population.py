"""Many owners in little time: ten are written through the gate, and the rest are their copies."""

from random import Random

from django.db import connections, transaction
from django.db.models import Model

from audit.actors import Actor
from benchmarks.corpus import write
from benchmarks.speed import settle
from benchmarks.stress import texts
from benchmarks.systems import InProcess
from memories.models import IndexEntry, Memory, Owner, Shelf, Source, Version

ORIGINALS = 10
OWNER_SIZE = 100

_UUID = "overlay(uuid_send({}) PLACING int4send(copy) FROM 13)"
_SHELF = "{} + copy * 1000"
#: The tables that recall reads, each with how its copies' columns differ from the original's.
_COPIED: dict[type[Model], dict[str, str]] = {
    Owner: {"id": _UUID, "external_id": "split_part({}, '-', 1) || '-' || copy"},
    Shelf: {"id": _SHELF, "owner_id": _UUID},
    Memory: {"id": _UUID, "shelf_id": _SHELF, "current_id": _UUID},
    Version: {"id": _UUID, "shelf_id": _SHELF, "memory_id": _UUID},
    Source: {"id": _UUID, "version_id": _UUID},
    IndexEntry: {"version_id": _UUID},
}


class Population:
    def __init__(self, agent: Actor, rng: Random) -> None:
        self.owners = ORIGINALS
        writes = [
            write(n, owner_name(n % ORIGINALS), texts.statement(rng)) | {"memory_type": "event"}
            for n in range(ORIGINALS * OWNER_SIZE)
        ]
        InProcess(agent).write(writes)
        with connections["admin"].cursor() as cursor:
            cursor.execute("CREATE SCHEMA originals")
            for table in (model._meta.db_table for model in _COPIED):
                cursor.execute(f"CREATE TABLE originals.{table} AS TABLE {table}")

    def grow(self, owners: int) -> None:
        copies = [self.owners // ORIGINALS, owners // ORIGINALS - 1]
        with transaction.atomic(using="admin"), connections["admin"].cursor() as cursor:
            cursor.execute("SET LOCAL session_replication_role = replica")  # no foreign key checks
            for model, changed in _COPIED.items():
                cursor.execute(_copying(model, changed), copies)
        self.owners = owners
        settle("memoryhub")

    def anybody(self, rng: Random) -> str:
        return owner_name(rng.randrange(self.owners))

    def memories(self) -> int:
        return Version.objects.using("admin").filter(status="active").count()


def owner_name(number: int) -> str:
    return f"owner{number % ORIGINALS}-{number // ORIGINALS}"


def _copying(model: type[Model], changed: dict[str, str]) -> str:
    """A row's copies lie together, so an owner's rows lie apart, as if written over months."""
    table = model._meta.db_table
    columns = {f'"{f.column}"': changed.get(f.column, "{}") for f in model._meta.concrete_fields}
    values = [
        f"encode({how.format(name)}, 'hex')::uuid" if how == _UUID else how.format(name)
        for name, how in columns.items()
    ]
    return f"""
        INSERT INTO {table} ({", ".join(columns)}) SELECT {", ".join(values)}
        FROM (SELECT *, generate_series(%s, %s) AS copy FROM originals.{table}) original
    """
