"""Profiles, which give each predictor a value, and the odds ratio between two of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from logitkit.display import Result, table
from logitkit.errors import LogitkitError, suggestion
from logitkit.formula.columns import plain, standard
from logitkit.model.adapt import as_model
from logitkit.model.fitted import Model
from logitkit.model.wald import critical_value

__all__ = ["contrast", "typical"]

MOST_PROFILES = 1_000_000


def typical(model: Any, /, **changes: Any) -> pd.DataFrame:
    """A profile with each number at its mean and each category, or 0/1, at its commonest value.

    Parameters
    ----------
    **changes
        Values to use instead. Lists give a row for each combination, ready for `predict`.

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
    check_predictors(model, changes)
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
    event_label: str

    def _sentences(self) -> list[str]:
        return [
            f"Odds ratio of {self.event_label}, profile over reference: {self.estimate:.5g} "
            f"({100 * self.level:g}% Wald interval {self.conf_low:.5g} to {self.conf_high:.5g})",
            "They differ in:",
        ]

    def _table(self) -> pd.DataFrame:
        return self.differences


def contrast(model: Any, profile: Any, reference: Any, *, level: float = 0.95) -> Contrast:
    """The odds for one profile over the odds for another: exp(c'b), where c = x1 - x0.

    This is right for any model, whatever its interactions and transforms.

    Parameters
    ----------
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
    model, z = as_model(model), critical_value(level)
    one, other = _values(model, profile), _values(model, reference)
    if unpaired := [name for name in model.design.variables if (name in one) != (name in other)]:
        raise LogitkitError(f"Only one profile gives `{unpaired[0]}`. Give it in both, or neither.")
    shared = {v: _typical_value(model, v) for v in model.design.variables if v not in one}
    both = _profiles(model, pd.DataFrame([one | shared, other | shared], ["profile", "reference"]))

    differ = [name for name in one if both[name].iloc[0] != both[name].iloc[1]]
    if not differ:
        raise LogitkitError("The two profiles are the same in every predictor. Change one.")
    for label, term in model.design.terms.items():
        missing = [name for name in term.variables if name in shared]
        if missing and set(term.variables) & set(differ):
            raise LogitkitError(
                f"Because of `{label}`, this odds ratio depends on `{missing[0]}`. Give its value "
                "in both profiles, or start from lk.typical."
            )
    x1, x0 = model.design.matrix(both)
    log_ratio, std_error = (float(value[0]) for value in model.linear(x1 - x0))
    with np.errstate(over="ignore"):
        estimate, low, high = np.exp(log_ratio + np.array([0, -z, z]) * std_error).tolist()

    beyond = [
        f"{name} ({seen.min():g} to {seen.max():g})"
        for name in one
        if name in model.design.numeric
        and not both[name].between((seen := model.data[name]).min(), seen.max()).all()
    ]
    note = f"This extrapolates beyond the data's range of {', '.join(beyond)}." * bool(beyond)
    differences = table(both[differ], note=note)
    return Contrast(
        estimate, low, high, log_ratio, std_error, level, differences, model.event_label
    )


def levels_of(model: Model, name: Any) -> list[Any] | None:
    """The values of a category or of a 0/1 variable, baseline first. None for other numbers."""
    if name in model.design.levels:
        return model.design.levels[name]
    values = standard(model.data[name])
    return [0, 1] if values.dtype == float and ((values == 0) | (values == 1)).all() else None


def _typical_value(model: Model, name: Any) -> Any:
    values, levels = standard(model.data[name]), levels_of(model, name)
    if levels is not None:
        return max(levels, key=pd.Series(model.trials).groupby(values).sum().to_dict().__getitem__)
    if values.dtype != float:  # a date
        return values.median()
    return np.average(values, weights=model.trials)


def _profiles(model: Model, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, once the model is known to accept them, with categories stored as in the data."""
    if empty := [name for name in rows if rows[name].isna().any()]:
        raise LogitkitError(f"`{empty[0]}` is missing in a profile. Give it a value.")
    for name in rows:
        dtype = model.data[name].dtype
        if isinstance(dtype, pd.CategoricalDtype) and rows[name].isin(dtype.categories).all():
            rows[name] = rows[name].astype(dtype)
    model.design.matrix(rows)
    return rows


def _values(model: Model, profile: Any) -> dict[Any, Any]:
    if isinstance(profile, Mapping):
        check_predictors(model, profile)
    elif isinstance(profile, pd.DataFrame) and len(profile) == 1:
        profile = profile.to_dict("records")[0]
    elif not isinstance(profile, pd.Series):
        raise LogitkitError('A profile is one row of data, or a dict such as {"age": 50}.')
    values = {name: plain(profile[name]) for name in model.design.variables if name in profile}
    if several := [name for name, value in values.items() if pd.api.types.is_list_like(value)]:
        raise LogitkitError(f"A profile has one value of `{several[0]}`. Compare two at a time.")
    return values


def check_predictors(model: Model, names: Any) -> None:
    for name in names:
        if name not in model.design.variables:
            raise LogitkitError(
                f"`{name}` is not a predictor in this model. "
                + suggestion(name, model.design.variables)
            )
