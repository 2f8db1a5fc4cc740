"""Bring each of the user's columns to one of three kinds: numbers, booleans or categories."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from logitkit.errors import LogitkitError, listing, literal, suggestion

_NUMBER = re.compile(r"[-+−]?[$€£]?\s?[-+−]?[\d.,' ]*\d\.?([eE][-+]?\d+)?\s?[%$€£]?")
_MEASURE = re.compile(r"[$€£]?\s?-?\d*\.?\d+\s?(?P<unit>[^\d.,+-]*?)s?\.?")  # "$5", "5 hrs"


def quoted(name: Any) -> str:
    """A column's name as it is typed in a formula."""
    if re.fullmatch(r"[^\W\d][\w.]*", str(name)):
        return str(name)
    return f"Q({literal(name)})" if "`" in str(name) else f"`{name}`"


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
    if is_categorical(values) or values.dtype.kind in "mM":
        return values.set_axis(pd.RangeIndex(len(values)))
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
    measures = [_MEASURE.fullmatch(level) for level in levels]
    units = {found["unit"].casefold() for found in measures if found} - {""}
    numeric = np.array([bool(_NUMBER.fullmatch(level)) for level in levels])
    if len(units) == 1 and len(levels) > 4:  # fewer, as "36 months" and "60 months", are groups
        numeric |= [found is not None for found in measures]
    codes = values.cat.codes.to_numpy()
    if not numeric.any() or max(numeric.mean(), numeric[codes[codes >= 0]].mean()) <= 0.5:
        return
    strays = [level for level in levels if pd.isna(pd.to_numeric(level, errors="coerce"))]
    with_digits = [level for level in strays if re.search(r"\d", level)]
    target = text = f"data[{literal(name)}]"
    first = ""
    if with_digits and len(units) < 2 and all(map(_MEASURE.fullmatch, with_digits)):
        text += '.astype(str).str.extract(r"(-?[0-9]*[.]?[0-9]+)")[0]'
    elif with_digits:
        first = f"Rewrite values such as {listing(with_digits[:1])} as plain numbers first. "
    raise LogitkitError(
        f"`{name}` holds numbers stored as text{f', because of {listing(strays)}' * bool(strays)}. "
        f"If its values are categories, write factor({quoted(name)}). {first}This converts it, "
        "and makes any other text missing:\n"
        f'{target} = pd.to_numeric({text}, errors="coerce")'
    )


def check_levels(values: pd.Series) -> None:
    """Refuse levels that are probably accidents. Takes a `standard` column."""
    name, levels = values.name, [v for v in values.unique() if isinstance(v, str)]
    target = f"data[{literal(name)}]"
    spellings = Counter(level.strip().casefold() for level in levels)
    if twins := [level for level in levels if spellings[level.strip().casefold()] > 1]:
        raise LogitkitError(
            f"`{name}` has levels that differ only in spaces or letter case: "
            f"{listing(sorted(sorted(twins), key=str.casefold))}. If they differ in meaning, "
            f"write factor({quoted(name)}). Otherwise unify them:\n"
            f"{target} = {target}.str.strip().str.lower()"
        )
    if printed := [level for level in levels if level in ("nan", "NaN", "<NA>")]:
        raise LogitkitError(
            f"`{name}` has the level {listing(printed)}, which looks like a missing value turned "
            f"into text. To keep it as a level, write factor({quoted(name)}). Otherwise:\n"
            f"{target} = {target}.mask({target}.isin({printed!r}))"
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
