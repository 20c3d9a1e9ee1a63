"""Turns a file into records. No database, no models."""

import csv
import io
from typing import BinaryIO

import orjson

from memories.transfer.records import Conversation, Options, Reading, Record, Statement


def read(file: BinaryIO, name: str, options: Options) -> Reading:
    text = file.read().decode("utf-8-sig")
    records: list[Record]
    if text.startswith("{") and '"memoryhub-export/' in text.partition("\n")[0]:
        return Reading("memoryhub", iter(()), lambda: 1.0)
    if text.startswith("["):
        messages = [{"id": f"m{n}", **said} for n, said in enumerate(orjson.loads(text), 1)]
        records = [Conversation("conversation 1", name, messages)]
        return Reading("messages", iter(records), lambda: 1.0)
    rows = enumerate(csv.DictReader(io.StringIO(text)), 2)
    records = [Statement(f"row {n}", row.pop("id", ""), row) for n, row in rows]
    return Reading("csv", iter(records), lambda: 1.0)
