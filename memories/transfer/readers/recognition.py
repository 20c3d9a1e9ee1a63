"""Which reader a file that is not an archive goes to."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

import chardet
from django.utils.translation import gettext as _

from memories.transfer.readers import (
    chatgpt,
    claude,
    delimited,
    hindsight,
    json_entries,
    limits,
    markdown,
    mem0,
    opencode,
    plain,
    problems,
    workbuddy,
)
from memories.transfer.readers.json_entries import Entry
from memories.transfer.readers.loose import fields_of, text_of
from memories.transfer.records import Options, Reading

# In order: an opencode session also has `messages`, and a WorkBuddy line also has a `role`.
_JSON_FORMATS = (
    ("chatgpt", chatgpt.recognises, chatgpt.records),
    ("claude", claude.recognises, claude.records),
    ("opencode", opencode.recognises, opencode.records),
    ("workbuddy", workbuddy.recognises, workbuddy.records),
    ("hindsight", hindsight.recognises, hindsight.records),
    ("mem0", mem0.recognises, mem0.records),
    ("messages", plain.recognises, plain.records),
)
_ENTRIES_TRIED = 100
# Not Windows-1252: a mostly English file in Excel's Chinese encoding would be taken for it.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030"]
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_WRAPPED_JSON = re.compile(r"\s*+(?:```|//|/\*)[^\n]*+\s*+[\[{]")
_BINARY = re.compile(r"[\x00-\x08]")


def read(file: IO[bytes], name: str, size: int, options: Options) -> Reading:
    head = file.read(json_entries.HEAD_BYTES)
    file.seek(0)
    if head.startswith(_OLD_OFFICE):
        raise problems.Unrecognised(
            _("This is an old or password-protected Office file. Save it as xlsx or CSV.")
        )
    if json_entries.is_json(head):
        return _read_json(file, head, size, options)
    if size > limits.TEXT_BYTES:
        raise problems.too_large(limits.TEXT_BYTES)
    return _read_text(_text(file), name.lower(), options)


def _text(file: IO[bytes]) -> str:
    # In pieces: asked for all at once, `zipfile` unpacks past the size that a member states.
    data = b"".join(iter(lambda: file.read(limits.MB), b""))
    found = chardet.detect(
        data, max_bytes=len(data), include_encodings=_ENCODINGS, no_match_encoding="utf-8"
    )
    try:
        return data.decode(found["encoding"] or "")
    except (LookupError, UnicodeError):
        raise problems.Unrecognised(
            _("The file is not text in a known encoding. If it is text, save it as UTF-8.")
        ) from None


def _read_json(file: IO[bytes], head: bytes, size: int, options: Options) -> Reading:
    entries = json_entries.entries(file, head)
    passed: list[Entry] = []
    for entry in islice(entries, _ENTRIES_TRIED):
        fields = fields_of(entry.value)
        if not passed and text_of(fields.get("format")).startswith("memoryhub-export/"):
            return Reading("memoryhub", iter(()), lambda: 1.0)
        for format, recognises, records in _JSON_FORMATS:
            if recognises(fields):
                again: Iterator[Entry] = chain(passed, [entry], entries)
                return Reading(format, records(again, options), lambda: file.tell() / size)
        # Of what no format claims, only the kind is kept: the rest may be large.
        passed.append(Entry(entry.place, {"type": fields.get("type")}))
    if not passed:
        raise problems.Unrecognised(_("The file holds an empty list."))
    raise problems.unknown_format()


def _read_text(text: str, name: str, options: Options) -> Reading:
    """Content decides. The name only settles text that could be either."""
    if not text or text.isspace():
        raise problems.Unrecognised(_("The file is empty."))
    if _BINARY.search(text, endpos=100):
        raise problems.unknown_format()
    named_table = name.endswith((".csv", ".tsv"))
    named_markdown = name.endswith((".md", ".markdown"))
    marked = not named_table and markdown.recognises(text)
    separator, known_columns = delimited.separator_of(text)
    if marked and (named_markdown or separator == "|" or known_columns < 2):
        return markdown.read(text)
    if known_columns >= (2 if named_markdown else 1):
        return delimited.read(text, separator, options)
    if named_markdown:
        return markdown.read(text)
    if _WRAPPED_JSON.match(text):
        raise problems.Unrecognised(_("Remove the comment or code fence around the JSON."))
    raise problems.no_header() if named_table else problems.unknown_format()
