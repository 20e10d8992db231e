"""Node ids are labels. Their order depends on the ids alone, never on where they were met."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import filterfalse, repeat
from typing import Any

import numpy as np

from factions.arrays import Array, Ints
from factions.errors import InputError
from factions.graph.build import blocks
from factions.io.grid import Cells
from factions.io.reading import Reading, shown

#: A header may declare this many nodes beyond one for each byte of its file.
MAX_UNLISTED_NODES = 10_000_000

_WHOLE = re.compile(r"-?[0-9]{1,100}")
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE = re.compile(
    rf"\d\d?[-. ]+{_MONTH}(?:-\d+)?|{_MONTH}-\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}"
    r"|\d{4}-\d\d-\d\d(?: 00:00:00)?"
)
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d\d+")
_MOST_INSPECTED = 200_000


def encode(values: Iterable[Any]) -> Cells:
    """Distinct values and a code for each of `values`."""
    code: dict[Any, int] = {}
    try:
        codes = np.fromiter((code.setdefault(value, len(code)) for value in values), np.int32)
    except TypeError as error:
        raise InputError(f"a cell holds an {error}; use text or numbers") from None
    return Cells(np.fromiter(code, object, len(code)), codes)


def in_order(names: Array) -> tuple[Array, Ints]:
    """Sort distinct names: whole numbers by value, then the rest by their text.

    Returns them, and the new position of each old one.
    """
    if names.dtype != object:
        order = np.argsort(names)
    elif (kinds := set(map(type, names))) == {int} and max(map(abs, names)) < 2**63:
        return in_order(names.astype(np.int64))
    elif kinds == {str}:
        order = _text_order(names.tolist())
    else:  # 1 and "1" are two nodes, and the type breaks the tie.
        by_type = np.argsort([type(name).__name__ for name in names], kind="stable")
        order = by_type[_text_order([str(name) for name in names[by_type]])]
    position = np.empty(len(names), np.int32)
    position[order] = np.arange(len(names), dtype=np.int32)
    return names[order], position


def _text_order(texts: list[str]) -> Ints:
    joined = "\0".join(texts).encode(errors="replace")
    if texts and not joined.translate(None, b"0123456789\0") and all(texts):
        values = np.fromstring(joined.replace(b"\0", b" "), np.int64, sep=" ")
        order = np.argsort(values)
        if len(values) == len(texts) and values.max() < 10**18 and np.diff(values[order]).all():
            return order
    # Sorting runs and then merging them lets Ctrl-C in between, and suits the cache.
    key, positions = texts.__getitem__, range(len(texts))
    runs = [at for run in blocks(len(texts), 1 << 16) for at in sorted(positions[run], key=key)]
    order = np.array(sorted(runs, key=key), np.int64)
    if not re.search(rb"\0-?\d", b"\0" + joined):
        return order
    whole = np.fromiter(map(bool, map(_WHOLE.fullmatch, texts)), bool, len(texts))[order]
    numbers = sorted(order[whole].tolist(), key=lambda index: int(texts[index]))
    return np.concatenate([np.array(numbers, np.int64), order[~whole]])


def check_declared(count: int, file_size: int) -> None:
    if count > file_size + MAX_UNLISTED_NODES:
        raise InputError(
            f"the header declares {count:,} nodes, over the limit of "
            f"{file_size + MAX_UNLISTED_NODES:,} for a file of this size; correct the header"
        )


def numbered(count: int, file_size: int) -> Array:
    """The names "1" to "count" of a format that declares how many nodes it has."""
    check_declared(count, file_size)
    return np.fromiter(map(str, range(1, count + 1)), object, count)


def labels_or_ids(labels: list[Any], ids: Array, reading: Reading) -> Array:
    """Files that give each node an id and a label are read by label, if labels tell nodes apart."""
    if all(label in (None, "") for label in labels):
        return ids
    texts = [str(label) for label in labels if label not in (None, "")]
    if len(set(texts)) < len(ids):
        reading.note("nodes go by id, because some labels are missing or repeated")
        return ids
    return np.array(texts, object)


def inspect(names: Array, reading: Reading) -> None:
    """Point out ids that a spreadsheet or a slip of the hand seems to have changed."""
    if names.dtype != object or not len(names):
        return
    sample = names[-_MOST_INSPECTED:].tolist()  # Text ids come last.
    texts = list(filterfalse(str.isdecimal, map(str, sample)))
    joined = "\0".join(texts)
    dates = list(filter(_DATE.fullmatch, texts)) if re.search(r"\d[-./ ]|-\d", joined) else []
    rounded = list(filter(_ROUNDED.fullmatch, texts)) if "E+" in joined else []
    if len(sample) > len(dates) > 0 or rounded:
        example, damage = (rounded[0], "rounded number") if rounded else (dates[0], "date")
        reading.doubt(
            f"the id {shown(example)} looks as if a spreadsheet turned it into a {damage}; "
            "if so, export that column as text"
        )
    floats = re.findall(r"(?:^|\0)(\d+)\.0(?=\0|$)", joined) if ".0" in joined else []
    if floats and (both := set(floats).intersection(sample)):
        reading.doubt(f"the ids {min(both)} and {min(both)}.0 look alike but are two nodes")
    folded = unicodedata.normalize("NFKC", joined).casefold().split("\0")
    keys = list(map(str.strip, folded, repeat(" .")))
    first = dict(zip(keys, texts, strict=False))
    if len(first) < len(set(texts)):
        twin, text = next((first[k], t) for k, t in zip(keys, texts, strict=False) if first[k] != t)
        reading.doubt(f"the ids {shown(text)} and {shown(twin)} look alike but are two nodes")
