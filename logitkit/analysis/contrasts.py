"""Profiles, which give each predictor a value, and the odds ratio between two of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from logitkit.analysis.summary import beyond
from logitkit.display import Result, interval, table
from logitkit.errors import LogitkitError
from logitkit.formula.columns import plain
from logitkit.formula.names import find_variable
from logitkit.model import Model, as_model

MOST_PROFILES = 1_000_000


def typical(model: Any, /, **changes: Any) -> pd.DataFrame:
    """A profile with each number at its mean and each category, or 0/1, at its commonest value.

    Parameters
    ----------
    model : Model
    **changes
        Values to use instead. Lists give a row for each combination, ready for `predict`.

    Returns
    -------
    DataFrame
        A row a profile, and a column a predictor.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("switch ~ distance + arsenic + association", lk.load("wells"))
    >>> typical(model, distance=[10, 100]).round(2)
       distance  arsenic association
    0        10     1.66          no
    1       100     1.66          no
    """
    model = as_model(model)
    changes = {find_variable(model.design, name): value for name, value in changes.items()}
    options = {}
    for name in model.design.variables:
        value = changes[name] if name in changes else _typical_value(model, name)
        options[name] = list(value) if pd.api.types.is_list_like(value) else [value]
    if not 0 < (size := prod(map(len, options.values()))) <= MOST_PROFILES:
        raise LogitkitError(
            f"Those values make {size:,} profiles. Give from 1 to {MOST_PROFILES:,} combinations."
        )
    return _profiles(model, pd.DataFrame(product(*options.values()), columns=list(options)))


@dataclass(frozen=True, repr=False, eq=False)
class Contrast(Result):
    """An odds ratio with its Wald interval. `std_error` is that of `log_odds_ratio`."""

    estimate: float
    conf_low: float
    conf_high: float
    log_odds_ratio: float
    std_error: float
    level: float
    differences: pd.DataFrame
    event: str
    errors: str
    scale: str = "odds ratio"
    method: str = "Wald"

    def _sentences(self) -> list[str]:
        return [
            f"Odds ratio of {self.event}, profile over reference: {self.estimate:.5g} "
            f"({interval(self.level, self.method)} {self.conf_low:.5g} to {self.conf_high:.5g}"
            f"{self.errors and ', '}{self.errors})",
            "They differ in:",
        ]

    def _table(self) -> pd.DataFrame:
        return self.differences


def contrast(model: Any, profile: Any, reference: Any, *, level: float = 0.95) -> Contrast:
    """The odds for one profile over the odds for another: exp(c'b), where c = x1 - x0.

    This is right for any model, whatever its interactions and transforms.

    Parameters
    ----------
    model, level
        As in `tidy`.
    profile, reference : dict, Series or one-row DataFrame
        Values of the predictors, in the data's own units. One that is left out of both is taken to
        be the same in both, unless it shares a term with one that differs. Then its value
        matters, and you must give it.

    Returns
    -------
    Contrast
        With `estimate`, `conf_low`, `conf_high`, `log_odds_ratio`, `std_error` and `differences`.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("switch ~ distance + log(arsenic)", lk.load("wells"))
    >>> round(contrast(model, {"arsenic": 2}, {"arsenic": 1}).estimate, 2)
    1.84
    """
    model = as_model(model)
    one, other = _values(model, profile), _values(model, reference)
    if unpaired := [name for name in model.design.variables if (name in one) != (name in other)]:
        raise LogitkitError(f"Only one profile gives `{unpaired[0]}`. Give it in both, or neither.")
    shared = {v: _typical_value(model, v) for v in model.design.variables if v not in one}
    both = _profiles(model, pd.DataFrame([one | shared, other | shared], ["profile", "reference"]))

    differ = [name for name in one if both[name].iloc[0] != both[name].iloc[1]]
    if not differ:
        raise LogitkitError("The two profiles are the same in every predictor. Change one.")
    parts = {label: term.variables for label, term in model.design.terms.items()}
    parts |= {offset.label: offset.expression.variables for offset in model.design.offsets}
    for label, variables in parts.items():
        missing = [name for name in variables if name in shared]
        if missing and set(variables) & set(differ):
            raise LogitkitError(
                f"Because of `{label}`, this odds ratio depends on `{missing[0]}`. Give its value "
                "in both profiles, or start from lk.typical."
            )
    (x1, x0), offset = model.design.rows(both)
    log_ratio, std_error = (float(value[0]) for value in model.linear(x1 - x0))
    log_ratio += float(offset[0] - offset[1])
    limits = model.estimates.limits(log_ratio, std_error, level).values()
    with np.errstate(over="ignore"):
        estimate, low, high = np.exp([log_ratio, *limits]).tolist()
    far = beyond(model, both)
    note = f"This extrapolates beyond the data's range of {far}." * bool(far)
    context = table(both[differ], note=note), model.event_label, model.estimates.errors
    return Contrast(estimate, low, high, log_ratio, std_error, level, *context)


def levels_of(model: Model, name: Any) -> list[Any] | None:
    """The values of a category or of a 0/1 variable, baseline first. None for other numbers."""
    if name in model.design.levels:
        return model.design.levels[name]
    values = model.column(name)
    return [0, 1] if values.dtype == float and ((values == 0) | (values == 1)).all() else None


def _typical_value(model: Model, name: Any) -> Any:
    values, levels = model.column(name), levels_of(model, name)
    if levels is not None:
        sizes = pd.Series(model.sizes).groupby(values, observed=True).sum().to_dict()
        return max(levels, key=sizes.__getitem__)
    if values.dtype != float:  # a date
        return values.median()
    return np.average(values, weights=model.sizes)


def _profiles(model: Model, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, once the model is known to accept them, with categories stored as in the data."""
    if empty := [name for name in rows if rows[name].isna().any()]:
        raise LogitkitError(f"`{empty[0]}` is missing in a profile. Give it a value.")
    for name in rows:
        dtype = model.source[name].dtype
        if isinstance(dtype, pd.CategoricalDtype) and rows[name].isin(dtype.categories).all():
            rows[name] = rows[name].astype(dtype)
    model.design.matrix(rows)
    return rows


def _values(model: Model, profile: Any) -> dict[Any, Any]:
    if isinstance(profile, Mapping):
        profile = {find_variable(model.design, name): value for name, value in profile.items()}
    elif isinstance(profile, pd.DataFrame) and len(profile) == 1:
        profile = profile.to_dict("records")[0]
    elif not isinstance(profile, pd.Series):
        raise LogitkitError('A profile is one row of data, or a dict such as {"age": 50}.')
    values = {name: plain(profile[name]) for name in model.design.variables if name in profile}
    if several := [name for name, value in values.items() if pd.api.types.is_list_like(value)]:
        raise LogitkitError(f"A profile has one value of `{several[0]}`. Compare two at a time.")
    return values
