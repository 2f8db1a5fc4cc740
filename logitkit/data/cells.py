"""Turning the cells of a column into numbers, booleans or text."""

import json
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from logitkit.data.options import Options
from logitkit.errors import LogitkitError, suggestion


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # Whole numbers with a leading zero or over 15 digits are ids, which a float would spoil.
    plain = "0|[1-9][0-9]{0,14}"
    grouped = f"[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{3}})+"
    fraction = f"(?:[0-9]+|{grouped})[{decimal}][0-9]*|[{decimal}][0-9]+"
    return re.compile(
        f"[-+−]?(?:(?:{plain}|{fraction})(?:[eE][-+]?[0-9]{{1,3}})?|{grouped}|[iI]nf(?:inity)?)"
    )


#: What a number looks like under each decimal mark.
NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("−", "-", ", '’"), ",": str.maketrans("−,", "-.", ". '’")}
_UNSEEN: dict[int, Any] = {
    **str.maketrans("\u00a0\u202f\u2009", "   ", "\u200b\ufeff"),
    # pandas takes an old Stata file's Windows text for Latin-1, which has no ’ or €.
    **{code: bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)},
}
_TICKS = re.compile(r"(\d\d?)(?:,(?!\1$)([1-9]\d?))?")


def trimmed(cell: str) -> str:
    """Remove differences that nobody can see: padding, odd spaces, two ways to store an accent."""
    plain = cell if cell.isascii() else unicodedata.normalize("NFC", cell).translate(_UNSEEN)
    return plain.strip()


def is_number(cell: Any) -> bool:
    """Whether a cell is a number under either decimal mark, or an id made of digits."""
    if isinstance(cell, str):
        cell = trimmed(cell)
        return cell.isdecimal() or any(pattern.fullmatch(cell) for pattern in NUMBER.values())
    return type(cell) in (int, float) and cell == cell


def as_typed(cell: Any) -> str:
    """A stored value as a person would have typed it: 7, not 7.0."""
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.15g}"
    return str(cell)


def as_numbers(numbers: np.ndarray, options: Options) -> np.ndarray:
    """Numbers without the codes for missing, as integers if all of them are whole."""
    if options.codes:
        numbers = np.where(np.isin(numbers, options.codes), np.nan, numbers)
    if numbers.dtype.kind == "i" or ((numbers == numbers.round()) & (abs(numbers) < 1e15)).all():
        return numbers.astype("int64", copy=False)
    return numbers.astype(float, copy=False)


def check_text_names(names: Mapping[str, Any], options: Options) -> None:
    """Refuse a name in `text=` that is no column's."""
    for name in options.text:
        if name not in names:
            raise LogitkitError(f'it has no column "{name}" for text=. {suggestion(name, names)}')


class Column:
    """A column's distinct values. Working on those, and not on each cell, keeps reading quick."""

    def __init__(self, cells: np.ndarray, gaps: frozenset[str]) -> None:
        self.codes, distinct = pd.factorize(cells)
        # The last value is for cells that were empty already, whose code is -1.
        values = [trimmed(value) if type(value) is str else value for value in [*distinct, ""]]
        if "-" in values and "+" in values:
            gaps -= {"-"}  # a test result: positive or negative
        self.values = np.array(values, dtype=object)
        self.known = ~np.fromiter(map((gaps | {""}).__contains__, values), bool)
        #: The types of the values that a spreadsheet stored as something other than text.
        self.stored = {kind.__name__ for kind in set(map(type, values)) - {str}}
        known = self.values[self.known]
        self.typed = [value for value in known if type(value) is str] if self.stored else known
        #: The decimal marks under which every value is a number.
        self.marks = {
            mark
            for mark, pattern in NUMBER.items()
            if self.stored <= {"int", "float"} and all(map(pattern.fullmatch, self.typed))
        }

    def having(self, marks: str) -> str | None:
        """The first value with any of these characters in it."""
        return next(filter(re.compile(f"[{marks}]").search, self.typed), None)

    def may_be_ticks(self, evidence: int) -> bool:
        """Whether "2,3" may list boxes ticked in a survey. A 3 elsewhere is evidence."""
        if self.marks != {","} or not all(map(_TICKS.fullmatch, self.typed)):
            return False
        parts = [as_typed(value).partition(",") for value in self.values[self.known]]
        return len({part[0] for part in parts} & {part[2] for part in parts}) >= evidence

    def numbers(self, decimal: str) -> np.ndarray:
        """The column as floats."""
        values, table = np.where(self.known, self.values, np.nan), _TO_PYTHON[decimal]
        numbers = [float(v.translate(table) if type(v) is str else v) for v in values]
        return np.array(numbers)[self.codes]

    def text(self) -> Any:
        """The column as text, in the type that this version of pandas gives to text."""
        values = np.where(self.known, self.values, np.nan)
        if self.stored:
            values[self.known] = [as_typed(value) for value in values[self.known]]
        return pd.Series(values).array.take(self.codes)

    def other(self) -> Any:
        """The column as dates if a spreadsheet stored dates, or booleans, or else text."""
        if not len(self.typed) and self.stored <= {"date", "datetime"}:
            return pd.to_datetime(np.where(self.known, self.values, np.nan))[self.codes]
        if not all(str(value).lower() in ("true", "false") for value in self.values[self.known]):
            return self.text()
        true = np.array([str(value).lower() == "true" for value in self.values])[self.codes]
        absent = ~self.known[self.codes]
        return pd.arrays.BooleanArray(true, absent) if absent.any() else true


def convert(
    cells: Mapping[str, pd.Series], separator: str, proven: set[str], options: Options
) -> dict[str, Any]:
    """Give each column its type. Columns that leave no doubt settle the others' decimal mark."""
    check_text_names(cells, options)
    columns = {
        name: Column(values.to_numpy(), options.gaps)
        for name, values in cells.items()
        if values.dtype == object
    }
    free = {name: column for name, column in columns.items() if name not in options.text}
    # Where commas do not separate the cells they are usually decimal marks, so it takes more.
    ticks = [name for name in free if free[name].may_be_ticks(1 if separator == "," else 2)]
    sure = [c.marks for name, c in free.items() if len(c.marks) == 1 and name not in ticks]
    proven = proven.union(*sure)
    if ticks and not options.decimal and "." not in proven:
        place = _place(cells[ticks[0]], columns[ticks[0]].having(","))
        raise LogitkitError(
            f'{place} could be a number or a list of answers. For numbers, pass decimal=",". '
            f"For lists, pass text={json.dumps(options.text + ticks, ensure_ascii=False)}."
        )

    result = {}
    for name, values in cells.items():
        column = columns.get(name)
        if column is None:
            result[name] = as_numbers(values.to_numpy(), options)
        elif name in options.text or (name in ticks and options.decimal != ","):
            result[name] = column.text()
        elif mark := _decimal_mark(column, values, separator, proven, options.decimal):
            result[name] = as_numbers(column.numbers(mark), options)
        else:
            _check_na_is_missing(column, values, options)
            result[name] = column.other()
    return result


def _place(cells: pd.Series, value: str | None) -> str:
    line = next(line for line, cell in cells.items() if trimmed(str(cell)) == value)
    return f'"{value}" on line {line}, in `{cells.name}`,'


def _decimal_mark(
    column: Column, cells: pd.Series, separator: str, proven: set[str], decimal: str | None
) -> str | None:
    """The mark to read a column's numbers with, or None if it does not hold numbers."""
    points = separator in (",", " ")
    if decimal in column.marks:
        return decimal
    if column.marks == {","} and (decimal == "." or (points and "." in proven)):
        return None  # "10,3" in a file of decimal points is no number
    if len(column.marks) < 2:
        return min(column.marks, default=None)
    doubtful = column.having("," if points and "," not in proven else ".,")
    if doubtful is None:
        return "."
    if len(proven) == 1 and not (points and "," in proven):
        return min(proven)
    point, comma = (float(doubtful.translate(table)) for table in _TO_PYTHON.values())
    raise LogitkitError(
        f"{_place(cells, doubtful)} could mean {point:.15g} or {comma:.15g}. For the first, "
        'pass decimal=".". For the second, pass decimal=",".'
    )


def _check_na_is_missing(column: Column, cells: pd.Series, options: Options) -> None:
    """Refuse "NA" among codes such as "EU" and "AS": it may be North America, or Namibia."""
    codes = len(column.typed) > 1 and all(re.fullmatch("[A-Z]{2}", v) for v in column.typed)
    if codes and "NA" in column.values[~column.known] and "NA" not in options.missing:
        missing, keep = (json.dumps([*sorted(o), "NA"]) for o in (options.missing, options.keep))
        raise LogitkitError(
            f'{_place(cells, "NA")} could mean missing or be a code like "{column.typed[0]}". '
            f"For the first, pass missing={missing}. For the second, pass keep={keep}."
        )
