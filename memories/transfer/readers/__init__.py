"""Turns a file into records, telling its format from its content. No database, no models."""

import io
from typing import BinaryIO

from django.utils.translation import gettext as _

from memories.errors import Invalid
from memories.transfer.readers import archives, recognition, zips
from memories.transfer.records import Options, Reading


def read(file: BinaryIO, name: str, options: Options) -> Reading:
    """`file` must stay open, and be left alone, while the records are read."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if not size:
        raise Invalid(_("The file is empty."))
    if zips.is_zip(file):
        return archives.read(file, size, options)
    return recognition.read(file, name, size, options)
