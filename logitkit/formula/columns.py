"""Bring each of the user's columns to one of three kinds: numbers, booleans or categories."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype, is_numeric_dtype

from logitkit.errors import LogitkitError, listing, suggestion

_NUMBER = re.compile(r"[-+−]?[$€£]?\s?[-+−]?[\d.,' ]*\d\.?([eE][-+]?\d+)?\s?[%$€£]?")


def plain(value: Any) -> Any:
    """A value as a person would write it: 2 for `np.float64(2.0)`."""
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def column(data: pd.DataFrame, name: Any) -> pd.Series:
    """Fetch one column, or say why that can't be done."""
    if not isinstance(data, pd.DataFrame):
        raise LogitkitError(f"The data must be a pandas DataFrame, not {type(data).__name__}.")
    if name not in data.columns:
        raise LogitkitError(f"The data has no column `{name}`. {suggestion(name, data.columns)}")
    values = data[name]
    if values.ndim > 1:
        raise LogitkitError(f"The data has {values.shape[1]} columns named `{name}`. Rename them.")
    return values


def standard(values: pd.Series) -> pd.Series:
    """Renumber the rows from 0, and make numbers floats, so that no power can overflow."""
    name = values.name
    if values.dtype == object:
        kind = infer_dtype(values, skipna=True)
        if kind == "boolean":
            values = values.astype("boolean")
        elif kind in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
            values = values.astype(object).where(values.notna(), np.nan).astype(float)
    if values.dtype.kind == "c":
        raise LogitkitError(f"`{name}` holds complex numbers, which a model can't use.")
    if isinstance(values.dtype, pd.CategoricalDtype) or values.dtype.kind in "mM":
        return values.reset_index(drop=True)
    if is_bool_dtype(values.dtype):
        return values.reset_index(drop=True)
    if is_numeric_dtype(values.dtype):
        return pd.Series(values.to_numpy(dtype=float, na_value=np.nan), name=name, copy=False)
    # Text. Spaces around a value mean nothing, and an empty cell is a missing one.
    try:
        codes, seen = pd.factorize(values)
    except TypeError as error:
        raise LogitkitError(f"`{name}` must hold one number or word a row ({error}).") from None
    text = [str(value).strip() for value in seen]
    levels = pd.Index(sorted(set(text) - {""}), dtype=object)
    recode = np.append(levels.get_indexer(text), -1)
    return pd.Series(pd.Categorical.from_codes(recode[codes], levels, validate=False), name=name)


def is_categorical(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype) or values.dtype.kind == "b"


def check_not_numbers(values: pd.Series) -> None:
    """Refuse numbers stored as text, which would become a factor. Takes a `standard` column."""
    name, levels = values.name, list(values.cat.categories)
    numeric = np.array([bool(_NUMBER.fullmatch(level)) for level in levels])
    codes = values.cat.codes.to_numpy()
    if numeric.any() and (numeric.mean() > 0.5 or numeric[codes[codes >= 0]].mean() > 0.5):
        strays = [level for level in levels if pd.isna(pd.to_numeric(level, errors="coerce"))]
        because = f", because of {listing(strays)}" if strays else ""
        raise LogitkitError(
            f"`{name}` holds numbers stored as text{because}. Correct the text and convert the "
            f"column with pd.to_numeric or, if its values are categories, write factor({name})."
        )


def check_levels(values: pd.Series) -> None:
    """Refuse levels that are probably accidents. Takes a `standard` column."""
    name, levels = values.name, [v for v in values.unique() if isinstance(v, str)]
    spellings = Counter(level.strip().casefold() for level in levels)
    if twins := [level for level in levels if spellings[level.strip().casefold()] > 1]:
        raise LogitkitError(
            f"`{name}` has levels that differ only in spaces or letter case: "
            f"{listing(sorted(sorted(twins), key=str.casefold))}. If they mean the same, unify "
            f"them with .str.strip().str.lower(). If they don't, write factor({name})."
        )
    if printed := [level for level in levels if level in ("nan", "NaN", "<NA>")]:
        raise LogitkitError(
            f"`{name}` has the level {listing(printed)}, which looks like a missing value turned "
            f"into text. Make it missing again or, to keep it as a level, write factor({name})."
        )


def per_row(data: pd.DataFrame, given: Any, argument: str) -> pd.Series:
    """Read an argument that is a column's name or one value for each row."""
    if isinstance(given, str):
        return column(data, given)
    if np.ndim(given) == 0:
        given = np.full(len(data), given)
    if np.ndim(given) != 1 or len(given) != len(data):
        raise LogitkitError(
            f"`{argument}` must be a column's name or one value for each of the "
            f"{len(data):,} rows, and has the shape {np.shape(given)}."
        )
    if isinstance(given, pd.Series) and not given.index.equals(data.index):
        raise LogitkitError(
            f"`{argument}` has another index than the data, so its rows may not line up. "
            "Put it in the data as a column, and pass that column's name."
        )
    values = pd.Series(given)
    return values.rename(argument) if values.name is None else values


def counts(values: pd.Series, advice: str) -> np.ndarray:
    """The values as floats, after checking that each is missing or a whole number from 0."""
    values = standard(values)
    if isinstance(values.dtype, pd.CategoricalDtype) or values.dtype.kind in "mM":
        raise LogitkitError(f"`{values.name}` must hold counts, and holds {listing(values[:3])}.")
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    whole = np.round(numbers)
    with np.errstate(invalid="ignore"):
        bad = (numbers < 0) | np.isinf(numbers) | (np.abs(numbers - whole) > 1e-8)
    if bad.any():
        raise LogitkitError(
            f"`{values.name}` must hold counts (0, 1, 2, ...), and holds "
            f"{listing(numbers[bad][:3])}. {advice}"
        )
    return whole
