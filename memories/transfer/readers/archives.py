"""Which members of a ZIP file are read, and in what order."""

import io
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZipFile, ZipInfo

from django.utils.translation import gettext as _

from memories.errors import Invalid
from memories.transfer.readers import (
    hindsight,
    json_entries,
    limits,
    problems,
    recognition,
    xlsx,
    zips,
)
from memories.transfer.records import Options, Reading, Record, Skipped

_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json")
_LITTER = re.compile(r"(?:^|/)(?:__macosx/|\.git/|\._|~\$|\.ds_store$|thumbs\.db$|desktop\.ini$)")
_READABLE = ("", ".json", ".jsonl", ".ndjson", ".md", ".markdown", ".txt", ".csv", ".tsv", ".xlsx")


def read(file: IO[bytes], size: int, options: Options) -> Reading:
    archive = zips.open_zip(file)
    if xlsx.recognises(archive):
        return xlsx.read(file, archive, size, options)
    members = _wanted(archive, size)
    zips.check([member for member in members if _is_readable(member)], size, limits.UNPACKED_BYTES)
    walk = _Walk(archive, members, options)
    parts, passed = walk.parts(), []
    for place, reading in parts:
        passed.append((place, reading))
        if reading:
            return Reading(reading.format, _records(chain(passed, parts)), walk.progress)
    raise walk.unread or Invalid(
        _("The archive holds nothing to import. If it holds other archives, unzip it first.")
    )


def _path(member: ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.replace("\\", "/").lower())


def _is_readable(member: ZipInfo) -> bool:
    return _path(member).suffix in _READABLE


def _wanted(archive: ZipFile, size: int) -> list[ZipInfo]:
    """Of a vendor's export, the files that hold conversations or memories; else all files."""
    members = [
        member
        for member in sorted(archive.infolist(), key=_path)
        if member.file_size and not _LITTER.search(str(_path(member)))
    ]
    if chats := [member for member in members if _CONVERSATIONS.fullmatch(_path(member).name)]:
        return chats + [member for member in members if _path(member).name == "memories.json"]
    documents = [member for member in members if _path(member).match("documents/*.json")]
    manifest = next((member for member in members if _path(member).name == "manifest.json"), None)
    if not (documents and manifest):
        return members
    zips.check([manifest], size, limits.TEXT_BYTES)
    with zips.damage_refused(), archive.open(manifest) as file:
        head = file.read(json_entries.HEAD_BYTES)
        file.seek(0)
        first = next(json_entries.entries(file, head), None)
    hindsight.check_manifest(first and first.value)
    return documents


def _records(parts: Iterator[tuple[str, Reading | None]]) -> Iterator[Record]:
    for place, reading in parts:
        if not reading:
            yield Skipped(place or "file 1", "unknown_file")
            continue
        with _naming(place):
            for record in reading.records:
                yield replace(record, place=f"{place}, {record.place}") if place else record


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        with zips.damage_refused():
            yield
    except Invalid as error:
        raise problems.at(place, error.cause) if place else error from None


class _Walk:
    """Opens the members one after another. A lone member reads as it would unzipped."""

    def __init__(self, archive: ZipFile, members: list[ZipInfo], options: Options) -> None:
        self.archive, self.members, self.options = archive, members, options
        self.total = sum(member.file_size for member in members)
        self.done = 0
        self.current: tuple[int, Reading] | None = None
        #: Why the first member that was opened in vain could not be read.
        self.unread: Invalid | None = None

    def progress(self) -> float:
        within = self.current[0] * self.current[1].progress() if self.current else 0
        return (self.done + within) / self.total

    def parts(self) -> Iterator[tuple[str, Reading | None]]:
        for number, member in enumerate(self.members, 1):
            place = f"file {number}" if len(self.members) > 1 else ""
            with _naming(place):
                reading = self._read(member) if _is_readable(member) else None
            self.current = (member.file_size, reading) if reading else None
            yield place, reading
            self.done, self.current = self.done + member.file_size, None

    def _read(self, member: ZipInfo) -> Reading | None:
        file = self.archive.open(member)
        try:
            if zips.is_zip(file):
                return self._workbook(file, member.file_size)
            reading = recognition.read(file, member.filename, member.file_size, self.options)
        except problems.Unrecognised as error:
            self.unread = self.unread or error
            return None
        if reading.format == "memoryhub":
            raise Invalid(_("Unzip a memoryhub export before importing it."))
        return reading

    def _workbook(self, packed: IO[bytes], size: int) -> Reading | None:
        """The one kind of archive that is opened inside another."""
        if size > limits.TEXT_BYTES:
            raise problems.too_large(limits.TEXT_BYTES)
        file = io.BytesIO()  # a workbook is read out of order, which a member is slow at
        shutil.copyfileobj(packed, file)
        inner = zips.open_zip(file)
        return xlsx.read(file, inner, size, self.options) if xlsx.recognises(inner) else None
