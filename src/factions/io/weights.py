"""Cells to weights: either decimal mark, missing values, and words that stand for signs."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from factions.arrays import Floats
from factions.errors import InputError
from factions.io.grid import Cells, Grid
from factions.io.reading import Reading, shown

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "?"})

_SIGNS = {"+": 1.0, "pos": 1.0, "positive": 1.0, "-": -1.0, "neg": -1.0, "negative": -1.0}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+(?:[{mark}]\d*)?")
    for mark, group in (".,", ",.")
}
_SPELLINGS = str.maketrans("\u2212\u00a0\u202f\u2019", "-  '")


def number(text: str, mark: str) -> float | None:
    """The value of `text` if the decimal mark is `mark`, or None if it then has none."""
    text = text.translate(_SPELLINGS).strip()
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-\d{mark}]", "", text)
    elif "_" in text or ("," if mark == "." else ".") in text:
        return None
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def is_number(text: str) -> bool:
    return number(text, ".") is not None or number(text, ",") is not None


def is_missing(value: Any) -> bool:
    return str(value).strip().lower() in MISSING


def is_weight(text: str) -> bool:
    return is_number(text) or is_missing(text) or text.lower() in _SIGNS


def weight_cells(grid: Grid, columns: list[int], reading: Reading) -> Cells:
    """Measured weights seldom repeat, so they are parsed in place and not collected as text."""
    sample = [cell for row in grid.sample() for cell in row[columns[0] : columns[-1] + 1]]
    if reading.signs is None and 4 * len(set(sample)) > len(sample):
        with suppress(ValueError):
            values = np.concatenate([_plain(texts, reading) for texts in grid.texts(columns)])
            return Cells(values, np.arange(len(values)).reshape(-1, len(columns)))
    return grid.cells(columns)


def to_weights(
    cells: Cells, reading: Reading, place: Callable[[int], str], *, mapped: bool = False
) -> Floats:
    """The weight in each cell, NaN where it is missing. `place` takes an index into the flat codes.

    With `mapped`, cells are looked up in the user's `signs`.
    """

    def where(index: int) -> str:
        return f"{place(int(np.argmax(cells.codes == index)))}: {shown(cells.values[index])}"

    if mapped:
        values = _mapped(cells.values.tolist(), reading, where)
    elif cells.values.dtype != object:
        values = cells.values
    else:
        values = _parsed([str(value) for value in cells.values], reading, where)
    return np.asarray(values, np.float64)[cells.codes]


def sign_key(value: Any) -> Any:
    """What a cell is looked up by in `signs`: case, padding and the spelling of numbers aside."""
    text = str(value).strip().casefold()
    parsed = number(text, ".")
    return text if parsed is None else parsed


def _mapped(values: list[Any], reading: Reading, where: Callable[[int], str]) -> Any:
    signs = {sign_key(word): sign for word, sign in (reading.signs or {}).items()}
    for index, value in enumerate(values):
        if sign_key(value) not in signs and not is_missing(value):
            raise InputError(f"{where(index)} has no sign; add it to signs=")
    return [signs.get(sign_key(value), math.nan) for value in values]


def _plain(texts: list[str], reading: Reading) -> Floats:
    """Raises ValueError unless all are numbers that can be read in only one way."""
    if reading.decimal == "," or reading.separator == ";" or "_" in "".join(texts):
        raise ValueError
    return np.fromiter(map(float, texts), np.float64, len(texts))


def _parsed(texts: list[str], reading: Reading, where: Callable[[int], str]) -> Any:
    with suppress(ValueError):
        return _plain(texts, reading)
    mark = reading.decimal or _decimal_mark(texts, reading, where)
    # A dash stands for a sign only among signs. Among numbers, people type it for "no value".
    words = {} if any(map(is_number, texts)) else _SIGNS
    values = []
    for index, text in enumerate(texts):
        value = math.nan if is_missing(text) else words.get(text.lower(), number(text, mark))
        if value is None and is_number(text):
            raise InputError(
                f"{where(index)} is not a number when the decimal mark is '{mark}'; "
                "write all weights with one mark"
            )
        if value is None:
            raise InputError(
                f"{where(index)} is not a number, so it is no weight; correct it, map words to "
                "signs with signs=, or ignore the column with weight=False"
            )
        values.append(value)
    return values


def _decimal_mark(texts: list[str], reading: Reading, where: Callable[[int], str]) -> str:
    """The mark that the first telling value shows. 1,234 and 1.234 do not tell."""
    unclear = None
    for index, text in enumerate(texts):
        if "," in text or "." in text:
            with_point, with_comma = number(text, "."), number(text, ",")
            if with_point is None and with_comma is not None:
                reading.note("weights have decimal commas")
                return ","
            if with_point is not None and with_comma is None:
                return "."
            # Semicolons separate cells where the comma is the decimal mark.
            if with_point is not None and ("," in text) != (reading.separator == ";"):
                unclear = index if unclear is None else unclear
    if unclear is not None:
        raise InputError(
            f"{where(unclear)} could be a decimal or a number in thousands; "
            'say which with decimal="," or decimal="."'
        )
    return "," if reading.separator == ";" else "."
