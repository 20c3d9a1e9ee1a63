"""CSV, with whichever separator the spreadsheet's language gave it."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress

from django.utils.translation import gettext as _

from memories.transfer.readers import limits, problems, tables
from memories.transfer.records import Options, Reading

# A tab comes first, so that commas in a file of one column stay part of its text.
_SEPARATORS = "\t,;|，"
_LINE = re.compile(r"[^\r\n]++(?:\r{0,2}\n|\r)?|\r{0,2}\n|\r")
_HEAD = 100_000


def separator_of(text: str) -> tuple[str, int]:
    """The separator under which the header names the most fields, and how many that is."""

    def fit(separator: str) -> tuple[int, int]:
        found = tables.find_header(_top_rows(text, separator))
        return (len(found[1].fields), found[1].width) if found else (0, 0)

    best = max(_SEPARATORS, key=fit)
    return best, fit(best)[0]


def read(text: str, separator: str, options: Options) -> Reading:
    if not (found := tables.find_header(_top_rows(text, separator))):
        raise problems.no_header()
    source = _Rows(text.rstrip("\x1a"), separator)
    table = tables.Table(source.rows, *found, delimited=True)
    return Reading("csv", table.records(options), lambda: source.done / len(source.text))


def _top_rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = (line[0] for line in _LINE.finditer(text, endpos=_HEAD))
    with suppress(csv.Error):
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)


class _Rows:
    def __init__(self, text: str, separator: str) -> None:
        self.text, self.separator = text, separator
        self.done = 0

    def rows(self) -> Iterator[list[str]]:
        # Strict, or a quote that is never closed would swallow the rows below it.
        rows = csv.reader(
            self._lines(), delimiter=self.separator, skipinitialspace=True, strict=True
        )
        start = 1
        try:
            for row in rows:
                yield row
                start = rows.line_num + 1
        except csv.Error:
            cause = _(
                "A quotation mark is out of place or never closed, or a cell is longer than "
                "%(limit)s characters."
            )
            limit = f"{csv.field_size_limit():,}"
            raise problems.at(f"line {start}", cause % {"limit": limit}) from None

    def _lines(self) -> Iterator[str]:
        for number, line in enumerate(_LINE.finditer(self.text), 1):
            if line.end() - line.start() > limits.LINE_CHARACTERS:
                raise problems.too_long(f"line {number}", limits.LINE_CHARACTERS)
            self.done = line.end()
            yield line[0]
