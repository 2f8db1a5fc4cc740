"""Spreadsheets: .xlsx, .xlsm, .xlsb, .xls and .ods."""

import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from typing import Any

import pandas as pd

from logitkit.data.cells import as_typed
from logitkit.data.layout import SAMPLE, Grid, find_header, without_blank_rows
from logitkit.data.limits import check_bytes, check_shape
from logitkit.data.options import Options
from logitkit.errors import LogitkitError, listing, suggestion


def choose_table(names: Sequence[str], wanted: str | None, kind: str) -> str:
    """The one sheet or R object to read. With several, the user must say which."""
    if not names:
        raise LogitkitError(f"it holds no {kind} with data in it. Check that it is the right file.")
    if wanted is None and len(names) > 1:
        raise LogitkitError(
            f"it holds {len(names)} {kind}s: {listing(names, most=15)}. "
            f'For the first, pass table="{names[0]}".'
        )
    if wanted is not None and wanted not in names:
        raise LogitkitError(f'it has no {kind} called "{wanted}". {suggestion(wanted, names)}')
    return wanted or names[0]


def _repacked(raw: bytes) -> tuple[bytes, bool]:
    """A zipped workbook within the limits, and whether it pads any numbers with zeros.

    It is zipped afresh because calamine refuses slips in a zip's headers that Excel overlooks.
    """
    fresh = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(raw)) as archive, zipfile.ZipFile(fresh, "w") as copy:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        parts = list(dict.fromkeys(archive.namelist()))
        if not {"[Content_Types].xml", "mimetype"} & set(parts):
            raise LogitkitError(f"it is a zip of {listing(parts)}. Unzip it and read one file.")
        for part in parts:
            copy.writestr(part, content := archive.read(part))
            # One stray cell in a far corner would make the whole rectangle fill the memory.
            if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', content[:4000]):
                columns = sum(26**k * (c - 64) for k, c in enumerate(reversed(corner[1])))
                check_shape(int(corner[2]), columns)
        padded = "xl/styles.xml" in parts and b'formatCode="00' in archive.read("xl/styles.xml")
    return fresh.getvalue(), padded


def _restore_zeros(rows: list[list[Any]], raw: bytes, name: str) -> None:
    """Excel shows 42 as 00042 under the format 00000, and such a number is an id."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styling that openpyxl would not keep
        book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True)
        for row, cells in zip(rows, book[name].iter_rows(min_row=1, min_col=1), strict=False):
            for position, (value, cell) in enumerate(zip(row, cells, strict=False)):
                if isinstance(value, float) and re.fullmatch("00+", cell.number_format or ""):
                    row[position] = as_typed(value).zfill(len(cell.number_format))
        book.close()


def read_workbook(raw: bytes, options: Options) -> Grid:
    """Take the cells of one sheet."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    raw, padded = _repacked(raw) if raw.startswith(b"PK") else (raw, False)
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    merges = b"opendocument" not in raw[:100]  # calamine cannot list those of an .ods file
    table, sheets = options.table, {}
    for about in book.sheets_metadata:
        if about.name == table or (table is None and about.visible == SheetVisibleEnum.Visible):
            sheets[about.name] = book.get_sheet_by_name(about.name, load_merged_cells=merges)
    filled = [name for name, sheet in sheets.items() if sheet.height]
    sheet = sheets[choose_table(book.sheet_names if table else filled, table, "sheet")]
    last_row, last_column = sheet.end or (0, 0)
    check_shape(last_row + 1, last_column + 1)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    if padded:
        _restore_zeros(rows, raw, sheet.name)
    line, names = find_header(rows[: SAMPLE + (options.header or 0)], options)
    for (first, left), (last, right) in sheet.merged_cell_ranges if merges else []:
        # A label merged down several rows is stored in the first, and meant for them all.
        if left == right <= last_column:
            for row in rows[first + 1 : line if first < line else last + 1][: last - first]:
                row[left] = rows[first][left]
    cells = pd.DataFrame(rows[line:], columns=range(len(rows[0])), dtype=object)
    cells.index += line + 1
    return Grid(line, names, without_blank_rows(cells.drop(list(options.skip), errors="ignore")))
