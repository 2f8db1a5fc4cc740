"""Files from R, Stata and SPSS, whose columns already have their types."""

import io
import re
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from logitkit.data.cells import Column, as_numbers, as_typed, check_text_names
from logitkit.data.limits import check_shape
from logitkit.data.options import Options
from logitkit.data.workbooks import choose_table
from logitkit.errors import LogitkitError

Labels = Mapping[Any, str]


def _column(column: pd.Series, labels: Labels, options: Options) -> Any:
    """A column in the types that a text file gets, so that a small integer cannot overflow."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        gaps = [level for level in column.cat.categories if as_typed(level) in options.missing]
        return column.cat.remove_categories(gaps).array
    # A value is missing if either its code or its label says so.
    gaps = [k for k, label in labels.items() if {as_typed(k), label.strip()} & options.missing]
    column = column.mask(column.isin(gaps)) if gaps else column
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(dtype=float, na_value=np.nan)
        # R's NA is a special NaN, on which NumPy's arithmetic would warn.
        values = as_numbers(np.where(np.isnan(numbers), np.nan, numbers), options)
    elif column.dtype.kind == "O":
        values = Column(column.to_numpy(dtype=object), options.missing | {""}).text()
    elif column.dtype.kind == "b" and not column.hasnans:
        return column.to_numpy(dtype=bool)
    else:
        return column.array
    if not labels:
        return values
    codes, used = pd.factorize(values, sort=True)
    if not (len(used) and set(used) <= set(labels)):
        return values
    levels = [labels[code] for code in used]
    return pd.Categorical(levels, list(dict.fromkeys(levels))).take(codes, allow_fill=True)


def _table(data: pd.DataFrame, labels: Mapping[str, Labels], options: Options) -> pd.DataFrame:
    if options.skip:
        raise LogitkitError("it has no lines for skip= to count. Read it, and then drop the rows.")
    columns = {str(name): _column(data[name], labels.get(name, {}), options) for name in data}
    check_text_names(columns, options)
    for name in list(columns) if options.all_text else options.text:
        cells = pd.Series(columns[name]).astype(object).map(as_typed, na_action="ignore")
        columns[name] = (cells.where(cells.notna(), "") if options.all_text else cells).array
    row_names = None if data.index.dtype.kind in "iu" else data.index
    return pd.DataFrame(columns, index=row_names, copy=False)


def _as_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    import rdata

    flat: dict[str, Any] = {}
    for name, column in columns.items():
        if getattr(column, "ndim", 1) == 2:  # scale() and poly() leave a matrix as one column
            parts = np.asarray(column).T
            flat |= {f"{name}.{k}" if len(parts) > 1 else name: p for k, p in enumerate(parts, 1)}
        else:
            flat[name] = column
    return rdata.conversion.dataframe_constructor(flat, attributes)


def read_r(raw: bytes, options: Options) -> pd.DataFrame:
    """Read a data frame from the unpacked bytes of an .rds, .rda or .RData file."""
    import rdata

    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _as_frame,
        "Date": lambda days, _: pd.to_datetime(np.ma.filled(days * 1.0, np.nan), unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s", utc=True),
    }
    try:
        # rdata warns of each class, such as a tibble's, that it reads as its parent class.
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_data(raw)
            found = rdata.conversion.convert(parsed, classes, default_encoding="utf-8")
    except Exception as error:  # the parser has no exception of its own
        raise LogitkitError(
            "it is damaged, or holds R objects that only R can read, such as fitted models. In R, "
            'save the data frame alone with saveRDS(my_data, "my_data.rds").'
        ) from error
    objects = found if isinstance(found, dict) else {options.table or "": found}
    frames = {str(name): data for name, data in objects.items() if isinstance(data, pd.DataFrame)}
    data = frames[choose_table(list(frames), options.table, "data frame")]
    check_shape(*data.shape)
    return _table(data, {}, options)


def read_stata(raw: bytes, options: Options) -> pd.DataFrame:
    """Read a Stata file. pandas is the quicker, but does not say which column a label is for."""
    import pyreadstat

    _, about = pyreadstat.read_dta(io.BytesIO(raw), metadataonly=True)
    check_shape(about.number_rows or 0, about.number_columns or 0)
    data = pd.read_stata(io.BytesIO(raw), convert_categoricals=False)
    return _table(data, about.variable_value_labels, options)


def read_spss(raw: bytes, options: Options) -> pd.DataFrame:
    """Read an SPSS file, ordinary or portable."""
    import pyreadstat

    reader = pyreadstat.read_sav if raw.startswith(b"$FL") else pyreadstat.read_por
    _, about = reader(io.BytesIO(raw), metadataonly=True)
    check_shape(about.number_rows or 0, about.number_columns or 0)
    # Python's own dates end with the year 9999, and one mistyped date would stop the reading.
    data, about = reader(io.BytesIO(raw), disable_datetime_conversion=True)
    for name in data:
        form = about.original_variable_types.get(name) or ""
        if re.match("[AEJS]?DATE|YMDHMS|D?TIME", form):
            span = (data[name].to_numpy(dtype=float) * 1000).round().astype("m8[ms]")
            data[name] = span if re.match("D?TIME", form) else np.datetime64("1582-10-14") + span
    return _table(data, about.variable_value_labels, options)
