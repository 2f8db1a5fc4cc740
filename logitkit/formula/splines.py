"""Natural cubic splines, in the same columns as R's `splines::ns`."""

from typing import Any

import numpy as np

from logitkit.arguments import check_count
from logitkit.errors import LogitkitError, listing

MAX_DEGREE = 30


def ns(
    x: Any, df: Any = None, knots: Any = None, Boundary_knots: Any = None, *, _state: dict
) -> np.ndarray:
    """Cubic pieces that join smoothly at the knots, and go on as straight lines past the ends."""
    from scipy.interpolate import BSpline

    x = np.asarray(x, dtype=float)
    if "knots" not in _state:
        _state["knots"] = _place(x[np.isfinite(x)], df, knots, Boundary_knots)
    low, *inner, high = _state["knots"]
    padded = [*[low] * 4, *inner, *[high] * 4]
    # Leave out the first B-spline, for the intercept. Keep the mixtures that don't bend at an end.
    splines = np.eye(len(padded) - 4)[:, 1:]
    bend = BSpline(padded, splines, 3)([low, high], nu=2)
    curve = BSpline(padded, splines @ np.linalg.qr(bend.T + 0.0, "complete")[0][:, 2:], 3)
    nearest = np.clip(x, low, high)
    columns, outside = curve(nearest), x != nearest
    columns[outside] += curve(nearest[outside], nu=1) * (x - nearest)[outside, None]
    return columns


def _place(x: np.ndarray, df: Any, knots: Any, ends: Any) -> np.ndarray:
    """All the knots in order, ends included. By default they lie at evenly spaced quantiles."""
    if (df is None) == (knots is None):
        raise LogitkitError("Give either df, as in ns(x, df=3), or knots, as in knots=c(40, 60).")
    low, high = (x.min(), x.max()) if ends is None else np.sort(np.asarray(ends, dtype=float))
    check_count("df", np.size(knots) + 1 if df is None else df, 1, MAX_DEGREE)
    if knots is None:
        knots = np.quantile(x[(low <= x) & (x <= high)], np.arange(1, df) / df)
    knots = np.sort(np.asarray(knots, dtype=float), axis=None)
    if not (low < high and np.all((low < knots) & (knots < high))):
        raise LogitkitError(
            f"The knots ({listing(knots.round(6))}) must lie strictly between {low:g} and {high:g}."
            + " Too many rows share an end value: lower df, or give knots=c(...)." * bool(df)
        )
    return np.array([low, *knots, high])
