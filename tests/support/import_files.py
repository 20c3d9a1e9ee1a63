"""Files to import, and what the readers make of them."""

import io
import json
import zipfile
from pathlib import Path

import openpyxl

from memories.transfer.readers import read
from memories.transfer.records import Options, Statement

SAMPLES = Path(__file__).parents[1] / "memories/transfer/readers/samples"


def sample(name):
    return (SAMPLES / name).read_bytes()


def reading(data, name="upload", **options):
    if not isinstance(data, bytes):
        data = (data if isinstance(data, str) else json.dumps(data)).encode()
    return read(io.BytesIO(data), name, Options(**options))


def records(data, name="upload", **options):
    return list(reading(data, name, **options).records)


def fields(data, name="upload", **options):
    return [r.fields for r in records(data, name, **options) if isinstance(r, Statement)]


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return file.getvalue()


def workbook(*sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(book)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
