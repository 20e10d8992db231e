"""Which columns of a table hold the ends of an edge, and which its weight."""

import re
from functools import partial
from typing import NamedTuple

from factions.errors import InputError
from factions.io.reading import Reading, plain, shown
from factions.io.weights import is_missing, is_number, is_weight, number, sign_key

_END = r"(?:node|vertex)?(?:id|name|label)?"
_SOURCE = re.compile(
    rf"(?:node)?(?:source|src|from|sender|origin|ego|rater|start(?=node|id)){_END}"
)
_TARGET = re.compile(
    rf"(?:node)?(?:target|tgt|trg|dst|dest|to|receiver|recipient|destination|alter|ratee"
    rf"|end(?=node|id)){_END}"
)
#: Names for the weight, best first.
_WEIGHTS = (
    *("weight", "weights", "edgeweight", "w", "rating", "value", "strength", "score"),
    *("correlation", "corr", "count"),
)
_SIGNS = ("sign", "signs", "polarity", "valence")
_RELATIONS = ("relation", "relationship", "interaction", "type", "tie", "effect", "sentiment")
_TIME = re.compile(r".*(?:time|timestamp|timeset|date|year)|ts|unixts|day|month|created.*")
_ROW_NUMBER = re.compile(r"|id|edgeid|index|row|no|key|unnamed\d*")
_HOSTILE = re.compile(
    r"enem(?:y|ies)|foe|rival|hostile|negative|distrust|dislike|(?:oppos|inhibit|repress)\w{1,3}"
)
_DIRECTIONS = {"directed", "undirected", "mixed", "mutual"}
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[ T].*)?|\d\d?:\d\d.*")


class Roles(NamedTuple):
    """Column positions. The weight of an edge is its `weight` cell, signed by its `sign` cell."""

    source: int
    target: int
    weight: int | None
    sign: int | None


def named_ends(header: list[str]) -> tuple[int, int] | None:
    """The columns whose names say that they are the source and the target."""
    names = [plain(name) for name in header]
    found = []
    for pattern, best in ((_SOURCE, "source"), (_TARGET, "target")):
        matches = [at for at, name in enumerate(names) if pattern.fullmatch(name)]
        if not matches:
            return None
        found.append(names.index(best) if best in names else matches[0])
    return found[0], found[1]


def names_an_attribute(name: str) -> bool:
    return plain(name) in (*_WEIGHTS, *_SIGNS, *_RELATIONS) or bool(_TIME.fullmatch(plain(name)))


def find_column(wanted: str | int, header: list[str] | None, width: int, option: str) -> int:
    """The column with this name, or else with this number, counting from 1."""
    for spelling in (str, lambda name: str(name).strip().casefold()):
        names = [spelling(name) for name in header or []]
        if spelling(wanted) in names:
            return names.index(spelling(wanted))
    if str(wanted).isdecimal() and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    choices = ", ".join(map(shown, header[:12])) if header else f"the numbers 1 to {width}"
    raise InputError(f"there is no {option} {shown(wanted)}; choose from {choices}")


def find_roles(header: list[str] | None, columns: list[list[str]], reading: Reading) -> Roles:
    """Choose by the user's options, then by name, then by the first cells in `columns`."""
    if len(columns) < 2:
        raise InputError("an edge list needs two columns of node ids; check the separator=")
    source, target = _ends(header, columns, reading)
    others = {at: cells for at, cells in enumerate(columns) if at not in (source, target)}
    weight, sign = find_weight(header, others, len(columns), reading)
    title = partial(_title, header)
    reading.note(f"nodes from {title(source)} and {title(target)}")
    for role, column in (("weights", weight), ("signs", sign)):
        if column is not None:
            reading.note(f"{role} from {title(column)}", salient=True)
    if unused := [title(at) for at in others if at not in (weight, sign)]:
        reading.note(f"not used: {', '.join(unused[:8])}", salient=True)
    return Roles(source, target, weight, sign)


def find_weight(
    header: list[str] | None, columns: dict[int, list[str]], width: int, reading: Reading
) -> tuple[int | None, int | None]:
    """The weight and the sign among `columns`. The edge attributes of a graph object have no
    `width`: they are known by name only.
    """
    if reading.weight is False:
        return None, None
    chosen = reading.weight is not None and reading.weight is not True
    if chosen:
        weight: int | None = find_column(str(reading.weight), header, width, "weight column")
    else:
        weight = _named(_WEIGHTS, header, columns)
    sign = None if chosen else _named(_SIGNS, header, columns)
    if reading.signs is not None:
        sign = _mapped_column(columns, weight, sign, set(map(sign_key, reading.signs)))
    elif sign is None and not chosen:
        if weight is None and width:
            weight = _unnamed_weight(header, columns, reading)
        sign = _unnamed_sign(header, {at: columns[at] for at in columns if at != weight}, reading)
    return (None if weight == sign else weight), sign


def _named(
    choices: tuple[str, ...], header: list[str] | None, columns: dict[int, list[str]]
) -> int | None:
    """The column with the best of these names, and if possible with something in it."""
    matches = [at for name in choices for at in columns if header and plain(header[at]) == name]
    filled = [at for at in matches if not all(map(is_missing, columns[at]))]
    return next(iter(filled or matches), None)


def _mapped_column(
    columns: dict[int, list[str]], weight: int | None, sign: int | None, words: set[object]
) -> int:
    """The column that the user's sign map is about."""
    if not columns:
        raise InputError("signs= was given, but there is no column of signs; leave it out")
    ranked = sorted(columns, key=lambda at: (at != sign, at != weight))
    fitting = [at for at in ranked if _keys(columns[at]) <= words and any(columns[at])]
    touching = [at for at in ranked if _keys(columns[at]) & words]
    return (fitting or touching or ranked)[0]


def _unnamed_sign(
    header: list[str] | None, columns: dict[int, list[str]], reading: Reading
) -> int | None:
    """Negative ties must not be lost because their column has an unexpected name."""
    for at, cells in columns.items():
        kinds, title = _keys(cells) - _DIRECTIONS, _title(header, at)
        if kinds in ({1, -1}, {"+", "-"}, {"pos", "neg"}, {"positive", "negative"}):
            if header and plain(header[at]) in _RELATIONS:
                return at
            reading.doubt(f"{title} looks like signs; to use it so, map its values with signs=")
        elif hostile := [kind for kind in kinds if _HOSTILE.fullmatch(str(kind))]:
            raise InputError(
                f"{title} holds kinds of tie, such as {shown(min(map(str, hostile)))}; give their "
                "signs with signs=, or ignore them with weight=False or by naming the weight="
            )
        elif len(kinds) > 1 and header and plain(header[at]) in _RELATIONS:
            reading.doubt(f"the kinds of tie in {title} are not used; map them with signs=")
    return None


def _title(header: list[str] | None, at: int) -> str:
    return shown(header[at]) if header and header[at] else f"column {at + 1}"


def _keys(cells: list[str]) -> set[object]:
    return {sign_key(cell) for cell in set(cells) if not is_missing(cell)}


def _ends(header: list[str] | None, columns: list[list[str]], reading: Reading) -> tuple[int, int]:
    if reading.source is not None and reading.target is not None:
        source = find_column(reading.source, header, len(columns), "source column")
        target = find_column(reading.target, header, len(columns), "target column")
        if source == target:
            raise InputError("source= and target= are the same column; name two columns")
        return source, target
    if header and (ends := named_ends(header)):
        return ends
    free = list(range(len(columns)))
    if header:
        free = [
            at
            for at, name in enumerate(header)
            if not (names_an_attribute(name) or _counts(name, columns[at]))
        ]
        free = sorted(free, key=lambda at: _measures(columns[at])) if free[1:] else [0, 1]
    for at in free[:2]:
        if _measures(columns[at]):
            problem = f"column {at + 1} looks like weights and not node ids"
            remedy = "name the columns with source=, target= and weight="
            if header and (len(columns) > 2 or names_an_attribute(header[at])):
                raise InputError(f"{problem}; {remedy}")
            if not all(_measures(columns[end]) for end in free[:2]):
                reading.doubt(f"{problem}; if so, {remedy}")
    return free[0], free[1]


def _counts(name: str, cells: list[str]) -> bool:
    """Does the column only number the rows?"""
    return bool(_ROW_NUMBER.fullmatch(plain(name))) and len(set(cells)) == len(cells)


def _measures(cells: list[str]) -> bool:
    """Numbers with fractions or minus signs, which ids seldom are."""
    return all(map(is_number, cells)) and any(re.match(r"-|\d*[.,]\d*[1-9]", c) for c in cells)


def _unnamed_weight(
    header: list[str] | None, columns: dict[int, list[str]], reading: Reading
) -> int | None:
    """Without a header, the first column after the ends. With one, the only column of numbers."""
    filled = [at for at, cells in columns.items() if any(cells)]
    if header:
        filled = [
            at
            for at in filled
            if not (_TIME.fullmatch(plain(header[at])) or _ROW_NUMBER.fullmatch(plain(header[at])))
            and 2 * sum(map(is_weight, columns[at])) > len(columns[at])
        ]
        if len(filled) > 1:
            choices = " or ".join(shown(header[at]) for at in filled[:4])
            raise InputError(
                f"the weights could be in {choices}; name the column with weight=, "
                "or use none with weight=False"
            )
    for at in filled:
        if not _holds_times(columns[at]):
            return at
        reading.doubt(
            f"column {at + 1} looks like times and is not used; "
            f"if it holds weights, say so with weight={at + 1}"
        )
    return None


def _holds_times(cells: list[str]) -> bool:
    """Dates, or Unix times from 1989 to 2039 in seconds or whole milliseconds."""
    if all(map(_DATE.fullmatch, cells)):
        return True
    values = [number(cell, ".") or 0.0 for cell in cells]
    seconds = all(6e8 < value < 2.2e9 for value in values)
    milliseconds = all(6e11 < value < 2.2e12 and value.is_integer() for value in values)
    return (seconds or milliseconds) and any(value % 1e6 for value in values)
