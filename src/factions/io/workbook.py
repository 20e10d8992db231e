"""Spreadsheets. A sheet is read as the text it would be exported as, so one set of rules holds."""

import csv
import io
import re
import zipfile
from typing import Any

from factions.errors import InputError
from factions.graph import Graph
from factions.io.columns import find_column
from factions.io.delimited import read_delimited
from factions.io.reading import Reading, refusing, shown

MAX_CELLS = 200_000_000


def read_workbook(data: bytes, reading: Reading) -> Graph:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    text = io.StringIO()
    with refusing("workbook"):
        _check_extent(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if reading.sheet is not None:
            titles = book.sheet_names
            titles = [titles[find_column(reading.sheet, titles, len(titles), "sheet")]]
        sheets = [book.get_sheet_by_name(title, load_merged_cells=False) for title in titles]
        sheets = [sheet for sheet in sheets if sheet.height]
        if len(sheets) > 1:
            tables = [sheet for sheet in sheets if sheet.width > 1] or sheets
            sheets = [sheet for sheet in tables if sheet.name.casefold() == "edges"] or tables
        if len(sheets) > 1:
            choices = ", ".join(shown(sheet.name) for sheet in sheets)
            raise InputError(f"the workbook has several sheets ({choices}); choose one with sheet=")
        for sheet in sheets:
            reading.note(f"sheet {shown(sheet.name)}", salient=len(book.sheet_names) > 1)
            rows = (map(_as_text, row) for row in sheet.to_python(skip_empty_area=False))
            csv.writer(text, "excel-tab", lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(
                rows
            )
    reading.separator = "\t"
    return read_delimited(text.getvalue().replace("\0", "").encode(), reading)


def _as_text(cell: Any) -> str:
    if not isinstance(cell, float):
        return str(cell).strip()
    # Past 15 digits a sheet has rounded the number, and the exponent lets an id show that.
    return str(int(cell)) if cell.is_integer() and abs(cell) < 1e15 else repr(cell).upper()


def _check_extent(data: bytes) -> None:
    """The reader allocates the whole rectangle up to a sheet's farthest cell."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return
    archive = zipfile.ZipFile(io.BytesIO(data))
    for name in archive.namelist():
        head = archive.open(name).read(4096) if name.startswith("xl/worksheets/") else b""
        if corner := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d+)"', head):
            width = sum((letter - 64) * 26**at for at, letter in enumerate(corner[1][::-1]))
            if width * int(corner[2]) > MAX_CELLS:
                raise InputError(
                    f"a sheet reaches to cell {corner[1].decode()}{int(corner[2])}, over the limit "
                    f"of {MAX_CELLS:,} cells; clear the stray cells, or export it as CSV"
                )
