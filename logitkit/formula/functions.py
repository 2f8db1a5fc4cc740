"""The functions that a formula may call, under their R and their statsmodels names."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from logitkit.errors import LogitkitError, listing, suggestion
from logitkit.formula.columns import plain
from logitkit.formula.splines import MAX_DEGREE, ns


def _factor(x: Any, ref: Any = None, levels: Any = None, *, _state: dict) -> pd.Series:
    """Treat `x` as categories, with `ref` as the baseline."""
    values = pd.Series(x).astype("category")
    found = [plain(level) for level in values.cat.categories]
    values = values.cat.rename_categories(found)
    if "order" not in _state:
        if ref is not None and ref not in found:
            raise LogitkitError(f"No row has the level {listing([ref])}. {suggestion(ref, found)}")
        _state["order"] = sorted(found if levels is None else levels, key=lambda v: v != ref)
        if left_out := [level for level in found if level not in _state["order"]]:
            raise LogitkitError(f"`levels` leaves out {listing(left_out)}.")
    new = [level for level in found if level not in _state["order"]]
    return values.cat.set_categories([*_state["order"], *new])


def _baseline(reference: Any = None, base: Any = None) -> Any:
    return base if reference is None else reference


def _cut(x: pd.Series, breaks: Any, labels: Any = None, right: bool = True) -> pd.Series:
    return pd.cut(x, breaks, labels=labels, right=right)


def _formulaic(name: str, **preset: Any) -> Callable:
    """One of formulaic's transforms, imported only if a formula calls it."""

    def transform(x: Any, *arguments: Any, **options: Any) -> Any:
        from formulaic import transforms

        sizes = [*arguments[:1], options.get("degree"), options.get("df")]
        if "scale" not in name and any(isinstance(n, int) and n > MAX_DEGREE for n in sizes):
            raise LogitkitError(f"The degree or df can be at most {MAX_DEGREE}.")
        return getattr(transforms, name)(x, *arguments, **preset | options)

    return transform


def _log(x: Any, base: float | None = None) -> Any:
    return np.log(x) if base is None else np.log(x) / np.log(base)


#: These learn constants from the rows of the fit, and keep them in `_state` for new rows.
LEARNING: dict[str, Callable] = {
    "ns": ns,
    "poly": _formulaic("poly"),
    "scale": _formulaic("scale"),
    "center": _formulaic("scale", scale=False),
    "standardize": _formulaic("scale", ddof=0),
    "bs": _formulaic("basis_spline", extrapolation="extend"),
    "cr": _formulaic("natural_cubic_spline", constraints="center"),
}
LEARNING |= dict.fromkeys(["factor", "as.factor", "C", "relevel"], _factor)

#: The result for a row depends on that row alone.
ROW_BY_ROW: dict[str, Callable] = {
    "I": lambda x: x,
    "offset": lambda x: x,
    "log": _log,
    **dict.fromkeys(["logit", "qlogis"], logit),
    **{name: getattr(np, name) for name in "log2 log10 log1p exp sqrt abs floor sin cos".split()},
    "ceiling": np.ceil,
    "round": np.round,
    "pmin": np.minimum,
    "pmax": np.maximum,
    "ifelse": np.where,
    "c": lambda *values: list(values),
    "Treatment": _baseline,
    "contr.treatment": _baseline,
}

FUNCTIONS: dict[str, Callable] = {
    **LEARNING,
    **ROW_BY_ROW,
    "cut": _cut,
    "as.numeric": lambda x: x.astype(float),
    "mean": np.mean,
    "median": np.median,
    "sd": partial(np.std, ddof=1),
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
    "quantile": np.quantile,
}

#: What to do about functions that other programs have.
ELSEWHERE = {
    **dict.fromkeys(["rcs", "s"], "For a natural cubic spline with 4 knots, write ns(x, df=3)."),
    "strata": "For matched sets, use statsmodels' ConditionalLogit.",
    "cluster": "Fit without it, and pass the model to lk.cluster_robust.",
    "ln": "The natural logarithm is log.",
}
