"""Finding the table in a grid of cells: its column names, and rows that are not observations."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from logitkit.data.cells import as_typed, is_number, trimmed
from logitkit.data.options import MISSING, Options
from logitkit.errors import LogitkitError, listing

#: How many lines at the top of a file are looked at to find its separator and header.
SAMPLE = 100
#: How many rows at each end of a table are looked at for units, totals and notes.
EDGE = 20

_SUMMARY = re.compile(
    r"(grand |sub)?totals?|all|overall|sum|mean|average|summe|gesamt|totale|totaal", re.I
)


@dataclass
class Grid:
    """A file's header and the cells below it, with columns 0, 1, ... and line numbers as index.

    A cell is text as typed, or a value whose type the file leaves in no doubt.
    """

    header: int
    names: list[str]
    cells: pd.DataFrame
    separator: str = ""
    #: The decimal mark of any columns that have been parsed already.
    proven: set[str] = field(default_factory=set)


def find_header(top: Sequence[Sequence[Any]], options: Options) -> tuple[int, list[str]]:
    """The line with the column names, or 0 if there is none, and the names.

    It is the first line to be over half as full as the fullest. Titles, export details and names
    of groups of columns all leave most of their line empty.
    """
    rows = [[] if line in options.skip else row for line, row in enumerate(top, 1)]
    filled = [sum(bool(str(cell).strip()) for cell in row) for row in rows]
    if not (most := max(filled, default=0)):
        raise LogitkitError("it is empty. Check that it was saved or downloaded in full.")
    line = options.header or next(k for k, count in enumerate(filled, 1) if count > most / 2)
    if line > len(rows) or not filled[line - 1]:
        raise LogitkitError(f"line {line} is empty. Set header= to the line with the names.")
    if options.header is False:
        return 0, [f"column_{k + 1}" for k in range(len(rows[line - 1]))]
    return line, [" ".join(trimmed(as_typed(name)).split()) for name in rows[line - 1]]


def is_empty(values: np.ndarray) -> np.ndarray:
    """Which of a column's cells hold nothing."""
    if values.dtype != object:
        return np.isnan(values)
    return np.array([not str(value).strip() for value in values], dtype=bool)


def without_blank_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows that have nothing in any cell."""
    blank = np.arange(len(cells))
    for position in sorted(cells, key=lambda k: cells[k].dtype == object):  # numbers are quicker
        blank = blank[is_empty(cells[position].to_numpy()[blank])]
    return cells.drop(cells.index[blank]) if len(blank) else cells


def named_columns(grid: Grid) -> dict[str, pd.Series]:
    """The columns by name, leaving out those with neither a name nor a value."""
    names = {
        position: name or f"column_{position + 1}"
        for position, name in enumerate(grid.names)
        if name or not is_empty(grid.cells[position].to_numpy()).all()
    }
    repeated = [name for name, count in Counter(names.values()).items() if count > 1]
    if repeated:
        raise LogitkitError(
            f"more than one column is called {listing(repeated)} on line {grid.header}. Give each "
            "its own name or, if the names are on another line, set header= to that line's number."
        )
    return {name: grid.cells[position].rename(name) for position, name in names.items()}


def _is_word(cell: Any) -> bool:
    return isinstance(cell, str) and cell.strip() not in MISSING and not is_number(cell)


def _shown(row: Any) -> str:
    return listing([as_typed(cell) for cell in row if as_typed(cell)], most=4)


def check_layout(grid: Grid, options: Options) -> None:
    """Refuse a table that has no header, or rows at its ends that would pass for observations.

    Giving `header=` turns this off, so advice to give it also names every line to skip.
    """
    cells = grid.cells
    ends = pd.concat([cells[:EDGE], cells[EDGE:][-EDGE:]])
    rows = ends.to_numpy(dtype=object)
    numbers = np.array([[is_number(cell) for cell in row] for row in rows])
    words = np.array([[_is_word(cell) for cell in row] for row in rows])
    lower = np.arange(len(rows)) >= len(rows) / 2
    ordinary = np.asarray(numbers.any(axis=1))
    numeric = np.asarray(numbers.any(axis=0) & ~words[ordinary].any(axis=0))
    odd = [
        line
        for k, line in enumerate(ends.index)
        if (not ordinary[k] and _is_note(k, rows, words, numeric))
        or (lower[k] and numeric.any() and _is_total(rows[k], words[k], cells))
    ]

    def remedy(header: int, lines: list[int]) -> str:
        skip = f", {options.skipping(lines)}" if lines or options.skip else ""
        return f"pass header={header}{skip}"

    if _is_data(grid.names, rows, numeric):
        raise LogitkitError(
            f"it starts with data ({_shown(grid.names)}), not column names. To number the columns, "
            f"{remedy(False, [*range(1, grid.header), *odd])}. If those are the names, "
            f"{remedy(grid.header, odd)}."
        )
    if not odd:
        return
    advice = f"To leave out each such line, pass {options.skipping(odd)}."
    all_words = ends.index[~lower & (words.sum(axis=1) >= sum(map(bool, grid.names)))]
    if header := max(all_words.intersection(odd), default=0):
        below = [line for line in odd if line > header]
        advice = f"If line {header} has the column names, {remedy(header, below)}. {advice}"
    raise LogitkitError(
        f"line {odd[0]} ({_shown(ends.loc[odd[0]])}) looks like names, units, a note or a total, "
        f"not an observation. {advice} If every row is data, {remedy(grid.header, [])}."
    )


def _is_note(k: int, rows: np.ndarray, words: np.ndarray, numeric: np.ndarray) -> bool:
    """Whether a row with no numbers has nothing in common with the others, and is out of place.

    That is, it has words where they have numbers, or starts a footnote.
    """
    if (rows[:, words[k]] == rows[k, words[k]]).sum() > words[k].sum():
        return False
    at_foot = (words[k:].sum(axis=1) == 1).all() and not any(map(is_number, rows[k:].flat))
    if at_foot and numeric.any():
        *above, length = (len(str(cell).split()) for cell in rows[: k + 1, words[k].argmax()])
        return bool(words[k:, numeric].any() or length > max(above, default=0) + 1)
    return bool(words[k, numeric].any())


def _is_total(row: np.ndarray, words: np.ndarray, cells: pd.DataFrame) -> bool:
    """Whether a row's one word is "Total" or the like, and no other row's."""
    position = int(np.argmax(words))
    if words.sum() != 1 or not _SUMMARY.fullmatch(row[position].strip(" :")):
        return False
    return (cells[position] == row[position]).sum() == 1


def _is_data(names: list[str], rows: np.ndarray, numeric: np.ndarray) -> bool:
    """Whether the names are like the cells below: numbers over numbers, or words that recur."""
    over_numbers = [name for name, is_numeric in zip(names, numeric, strict=True) if is_numeric]
    if any(map(_is_word, over_numbers)):
        return False
    levels = [set(filter(_is_word, column)) for column in rows.T]
    recur = [name in below and len(below) > 1 for name, below in zip(names, levels, strict=True)]
    return any(map(is_number, over_numbers)) or sum(recur) >= len(names) / 2
