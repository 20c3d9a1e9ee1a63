"""Excel workbooks: every visible sheet that has a content column."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from zipfile import ZipFile

import openpyxl
from django.utils.translation import gettext as _
from openpyxl.utils import column_index_from_string
from openpyxl.utils.escape import unescape

from memories.errors import Invalid
from memories.transfer.readers import limits, problems, tables, zips
from memories.transfer.records import Options, Reading, Record, Skipped

_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_PADDED = re.compile(r"0{2,30}")


def recognises(archive: ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def read(file: IO[bytes], archive: ZipFile, size: int, options: Options) -> Reading:
    parts = [part for part in archive.infolist() if not part.filename.startswith("xl/media/")]
    zips.check(parts, size, limits.WORKBOOK_BYTES)
    with _as_refusal():
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = [_Sheet(sheet, n) for n, sheet in enumerate(book.worksheets, 1)]
    headers = [tables.find_header(sheet.rows()) if sheet.visible else None for sheet in sheets]
    if not any(headers):
        raise problems.no_header()
    finished = 0
    current = sheets[0]

    def records() -> Iterator[Record]:
        nonlocal finished, current
        for sheet, found in zip(sheets, headers, strict=True):
            current, sheet.done = sheet, 0
            if found:
                sheet.find_merged_cells()
                within = f"{sheet.place}, " if len(sheets) > 1 else ""
                yield from tables.Table(sheet.rows, *found, within).records(options)
            elif any(map(any, sheet.rows())):
                yield Skipped(sheet.place, "no_header" if sheet.visible else "hidden_sheet")
            finished, sheet.done = finished + 1, 0

    return Reading("xlsx", records(), lambda: (finished + current.done) / len(sheets))


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except Invalid:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise Invalid(_("The workbook is damaged. Open it and save it again as xlsx.")) from error


class _Sheet:
    def __init__(self, sheet: Any, number: int) -> None:
        self.sheet, self.place = sheet, f"sheet {number}"
        self.visible = sheet.sheet_state == "visible"
        self.height = sheet.max_row or limits.SHEET_ROWS
        self.done = 0.0
        #: By their first row, the column and last row of cells that are merged downwards.
        self.merged: dict[int, dict[int, int]] = {}
        sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off

    def find_merged_cells(self) -> None:
        """Streaming openpyxl leaves them out, and an owner is often merged over several rows."""
        with _as_refusal(), self.sheet._get_source() as source:
            tail = b""
            while chunk := source.read(limits.MB):
                for column, first, last in _MERGED.findall(tail + chunk):
                    index = column_index_from_string(column.decode()) - 1
                    self.merged.setdefault(int(first), {})[index] = int(last)
                tail = chunk[-64:]

    def rows(self) -> Iterator[list[Any]]:
        seen = 0
        carried: dict[int, tuple[int, Any]] = {}
        with _as_refusal():
            for number, cells in enumerate(self.sheet.iter_rows(), 1):
                row = [_shown(cell) for cell in cells]
                carried = {n: held for n, held in carried.items() if held[0] >= number}
                for index, (_last, value) in carried.items():
                    row += [None] * (index + 1 - len(row))
                    row[index] = value
                for index, last in self.merged.get(number, {}).items():
                    carried[index] = (last, row[index] if index < len(row) else None)
                if number > limits.SHEET_ROWS:
                    raise problems.too_many(self.place, limits.SHEET_ROWS)
                if (seen := seen + len(row)) > limits.SHEET_CELLS:
                    raise problems.too_many(self.place, limits.SHEET_CELLS)
                self.done = min(number / self.height, 1)
                yield row


def _shown(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return unescape(cell.value) if "_x00" in cell.value else cell.value
    if type(cell.value) is int and _PADDED.fullmatch(cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))  # the id 42, shown as 00042
    return cell.value
