"""Reading the user's own file, whichever program saved it."""

import bz2
import gzip
import lzma
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from logitkit.data import limits
from logitkit.data.cells import as_typed, convert
from logitkit.data.delimited import read_delimited
from logitkit.data.layout import Grid, check_layout, named_columns
from logitkit.data.options import Options, several
from logitkit.data.statistical import read_r, read_spss, read_stata
from logitkit.data.workbooks import read_workbook
from logitkit.errors import LogitkitError, suggestion

__all__ = ["read"]

# A file is known by its first bytes, because people rename files and Windows hides the ending.
_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TYPED = {
    rb"RD[AX][23]\r?\n|X\n\0\0|A\r?\n[23]\r?\n\d{6}\r?\n": read_r,
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": read_stata,
    rb"(?s)\$FL[23]|.{40}ASCII SPSS PORT FILE": read_spss,
}
_NOT_TABLES = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"': "JSON",
    rb"(?s)HEADER RECORD\*|\0{12}\xc2\xea\x81": "a SAS file",
    rb"%PDF": "a PDF",
    rb"\{\\rtf": "rich text",
    rb"(?s)(?!\xff\xfe|\xfe\xff).{0,200}[\x01-\x08]": "a binary file of another kind",
}


def read(
    path: str | os.PathLike[str],
    *,
    table: str | None = None,
    header: int | None = None,
    skip: Iterable[int] = (),
    separator: str | None = None,
    decimal: str | None = None,
    missing: Iterable[str | float] = (),
    keep: Iterable[str] = (),
    encoding: str | None = None,
    text: bool | Iterable[str] = False,
) -> pd.DataFrame:
    """Read a table from a text, Excel, R, Stata or SPSS file.

    Most files need only the path. Where a file could mean two things, the message says which
    option settles it.

    Parameters
    ----------
    path : str or path
        A file on this computer.
    table : str, optional
        Which sheet, or which of R's data frames, when the file holds several.
    header : int or False, optional
        The line with the column names, counting from 1. Every line below is then taken as data.
        False is for a file with no names, whose columns become column_1, column_2 and so on.
    skip : list of int, optional
        Lines to leave out, such as units, totals and notes, counting from 1.
    separator : str, optional
        The character between cells. " " stands for any run of spaces and tabs.
    decimal : {".", ","}, optional
        The decimal mark, for numbers such as 1.234 that could be read with either.
    missing : list, optional
        Further marks for a missing value, such as `[-99, "Refused"]`. In a Stata or SPSS file,
        either the code or its label.
    keep : list of str, optional
        Usual marks for missing that are real values in this file, such as `["NA"]`.
    encoding : str, optional
        For text that is neither Unicode nor Western Windows text, such as "cp1251".
    text : bool or list of str
        True keeps every cell as the text that was typed, with "" for an empty cell. A list names
        the columns that are text although they look like numbers.

    Returns
    -------
    pandas.DataFrame
        Ids with leading zeros stay text, as does a column of numbers with a stray word in it.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "clinic.csv")
    ...     _ = path.write_text("id;dose;pain\\n007;2,5;None\\n012;NA;Mild\\n", encoding="utf-8")
    ...     read(path)
        id  dose  pain
    0  007   2.5  None
    1  012   NaN  Mild
    """
    options = Options(
        table=table,
        header=header,
        skip=frozenset(skip if isinstance(skip, Iterable) else [0]),
        separator=separator,
        decimal=decimal,
        missing=frozenset(map(as_typed, several(missing))),
        keep=frozenset(map(as_typed, several(keep))),
        encoding=encoding,
        all_text=text is True,
        text=several(text) if text and text is not True else [],
    )
    file = _existing_file(path)
    try:
        return _table(_contents(file), options)
    except LogitkitError as error:
        raise LogitkitError(f'Cannot read "{file.name}": {error}') from error.__cause__
    except PermissionError:
        raise LogitkitError(
            f'Cannot open "{file.name}". Close it in Excel, and check that you may read it.'
        ) from None
    except Exception as error:  # each format's library raises its own kinds for a damaged file
        raise LogitkitError(
            f'Cannot read "{file.name}": it may be damaged, cut short or locked with a password '
            f"({error}). Open it in the program that made it, and save it as CSV UTF-8."
        ) from error


def _existing_file(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise LogitkitError(f'read needs a path such as "survey.csv", not a {type(path).__name__}.')
    if "://" in str(path):
        raise LogitkitError(f"{path} is a web address. Download the file, and pass its path.")
    file = Path(path).expanduser()
    if os.path.isfile(file):
        return file
    if os.path.isdir(file):
        raise LogitkitError(f'"{file}" is a folder. Pass the path of a file in it.')
    there = sorted(entry.name for entry in file.parent.glob("[!.]*"))
    advice = suggestion(file.name, there) if there else "Check the folder's name."
    raise LogitkitError(f'There is no file "{file.name}" in {file.absolute().parent}. {advice}')


def _contents(file: Path) -> bytes:
    limits.check_bytes(file.stat().st_size)
    raw = file.read_bytes()
    for start, library in _PACKED.items():
        if raw.startswith(start):
            with library.open(file) as packed:
                raw = packed.read(limits.MAX_BYTES + 1)
            limits.check_bytes(len(raw))
    return raw


def _table(raw: bytes, options: Options) -> pd.DataFrame:
    for pattern, reader in _TYPED.items():
        if re.match(pattern, raw):
            return reader(raw, options)
    if raw.startswith(_WORKBOOK):
        grid = read_workbook(raw, options)
    else:
        _check_is_table(raw)
        grid = read_delimited(raw, options)
    return _as_text(grid) if options.all_text else _as_data(grid, options)


def _check_is_table(raw: bytes) -> None:
    for pattern, kind in _NOT_TABLES.items():
        if re.match(pattern, raw[:1000]):
            raise LogitkitError(
                f"it is {kind}, not a table that can be read here. Save or download the data "
                "itself, as CSV or Excel."
            )


def _as_text(grid: Grid) -> pd.DataFrame:
    data = pd.DataFrame(named_columns(grid)).map(as_typed).astype("str")
    filled = [any(map(str.strip, row)) for row in data.to_numpy()]
    return data.loc[filled].reset_index(drop=True)


def _as_data(grid: Grid, options: Options) -> pd.DataFrame:
    if grid.cells.empty:
        raise LogitkitError("it has column names but no rows. Check that it was saved in full.")
    if options.header is None:
        check_layout(grid, options)
    columns = convert(named_columns(grid), grid.separator, grid.proven, options)
    data = pd.DataFrame(columns, copy=False)
    # R and pandas save row labels in a nameless first column, which `y ~ .` must not pick up.
    if not grid.names[0] and "column_1" in data and data["column_1"].is_unique:
        return data.set_index("column_1").rename_axis(None)
    return data
