"""Checks of a model's shape that group the rows first, since one 0 or 1 says so little alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from logitkit.analysis.summary import about
from logitkit.arguments import check_choice, check_count, critical_value
from logitkit.display import Result, table
from logitkit.errors import LogitkitError
from logitkit.formula.columns import column, plain, quoted
from logitkit.model import Model, as_model, fit
from logitkit.scoring.scores import quantile_cuts, value_at

MOST_BINS = 100_000
_Z = critical_value(0.95)


def empirical_logits(
    data: pd.DataFrame,
    predictor: str,
    response: str,
    *,
    bins: int = 10,
    method: str = "count",
    adjust: bool = False,
    by: str | None = None,
    event: object = None,
    weights: str | None = None,
    trials: str | None = None,
) -> pd.DataFrame:
    """Find the observed log odds in each bin of a predictor. The model takes them to be linear.

    Parameters
    ----------
    data, predictor, response
        The rows and two of their columns. A categorical predictor gets one bin for each level.
    bins : int
        Rows with the same value always share a bin, so there may be fewer bins than this.
    method : {"count", "width"}
        Bins with about equally many rows, as from `pd.qcut`, or equally wide, as from `pd.cut`.
    adjust : bool
        Add a half to both counts, which keeps the logit finite in a bin with only one outcome.
    by : str, optional
        A categorical column. Each of its levels is binned on its own.
    event, weights, trials
        As in `fit`.

    Returns
    -------
    DataFrame
        A row a bin: `n`, `events`, the `mean` of a numeric predictor, the observed `probability`,
        and `log_odds` with a 95% Wald interval.

    Examples
    --------
    >>> seeds = pd.DataFrame({"days": range(1, 9), "grew": [0, 0, 1, 0, 1, 1, 0, 1]})
    >>> empirical_logits(seeds, "days", "grew", bins=2)["log_odds"].round(3).to_dict()
    {'1 to 4': -1.099, '5 to 8': 1.099}
    """
    check_count("bins", bins, 1, MOST_BINS)
    check_choice("method", method, ["count", "width"])
    column(data, response)
    # The model with no predictors reads the outcomes and counts exactly as every other does.
    null = fit(f"{quoted(response)} ~ 1", data, event=event, weights=weights, trials=trials)
    rows = _rows(null, value=predictor, level=by)

    def summarise(rows: pd.DataFrame) -> pd.DataFrame:
        if (x := rows["value"]).dtype != float:
            return _by_bin(rows, None)
        # The nudge keeps a value that is on a cut below it, however the cut was rounded.
        steps = x.min() + (x.max() - x.min()) * (np.arange(1, bins) / bins + 1e-12)
        return _by_bin(rows, _quantiles(rows, bins) if method == "count" else steps)

    if by is None:
        result = summarise(rows).rename_axis(predictor)
    else:
        levels = rows.groupby(rows.pop("level"), observed=True)
        if levels.ngroups > 100:
            raise LogitkitError(
                f"by=`{by}` has {levels.ngroups:,} values, and the limit is 100. Pass a "
                "categorical column, or group this one with pd.qcut."
            )
        result = pd.concat({plain(k): summarise(part) for k, part in levels}, names=[by, predictor])

    yes, no = result["events"] + adjust / 2, result["n"] - result["events"] + adjust / 2
    result["probability"] = result["events"] / result["n"]
    with np.errstate(divide="ignore", invalid="ignore"):
        result["log_odds"] = np.log(yes / no)
    margin = (_Z * np.sqrt(1 / yes + 1 / no)).where(yes * no > 0)
    result["conf_low"], result["conf_high"] = (result["log_odds"] + s * margin for s in (-1, 1))

    note = f"Event: {null.event_label}. {'Half-count' if adjust else 'Raw'} empirical logits "
    note += "with 95% Wald intervals."
    if margin.isna().any():
        note += " A bin with only one outcome has an infinite logit: pass adjust=True."
    note += _left_out(len(data) - len(rows))
    return table(result, note=note, **about(null, "log odds", "Wald", 0.95))


def binned_residuals(
    model: Any, against: str | None = None, *, bins: int | None = None
) -> pd.DataFrame:
    """Average the residuals y - p within bins. A sound model keeps about 95% inside their bounds.

    Parameters
    ----------
    model : Model
    against : str, optional
        The column to bin by, which need not be in the model. By default, the fitted probability.
    bins : int, optional
        By default the square root of the number of rows, rounded down. Ties share a bin.

    Returns
    -------
    DataFrame
        A row a bin: `n`, the `mean` of what was binned (unless it is categorical), the mean
        `residual`, its `bound` of 1.96 sd / sqrt(n), and whether it is `inside`. The sd is that of
        the bin's residuals. Where a bin has only one outcome that would be near zero and raise a
        false alarm, so there it is the model's own, the root of the mean of p (1 - p).

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("switch ~ distance + arsenic", lk.load("wells"))
    >>> binned_residuals(model, "arsenic", bins=3)["inside"].tolist()
    [False, False, True]
    """
    model = as_model(model)
    model.require("A bound on binned residuals", "independence")
    rows = _rows(model, value=against)
    p = model.fitted.to_numpy()[rows.index]
    if against is None:
        rows["value"] = _tied(p)
    rows["total"] = rows["events"] - rows["n"] * p
    rows["squares"] = rows["events"] * (1 - p) ** 2 + (rows["n"] - rows["events"]) * p**2
    rows["variance"] = rows["n"] * p * (1 - p)

    size, cuts = int(rows["n"].sum()), None
    bins = min(int(np.sqrt(size)), MOST_BINS) if bins is None else bins
    check_count("bins", bins, 1, MOST_BINS)
    if rows["value"].dtype == float:
        positions = np.maximum(size * np.arange(1, bins) // bins - 1, 0)  # as R's arm package cuts
        cuts = value_at(rows["value"].to_numpy(), positions, rows["n"].to_numpy())
    sums = _by_bin(rows, cuts).rename_axis(against or "fitted")

    n, residual = sums["n"], sums["total"] / sums["n"]
    variance = (sums["squares"] - n * residual**2) / (n - 1)
    variance = variance.where(sums["events"].between(1, n - 1), sums["variance"] / n)
    bound = _Z * np.sqrt(variance / n)
    inside = residual.abs() <= bound
    result = sums.filter(["n", "mean"]).assign(residual=residual, bound=bound, inside=inside)
    note = (
        f"Event: {model.event_label}. {inside.sum():,} of {len(inside):,} bins are inside their "
        "95% bounds."
    )
    return table(result, note=note + _left_out(len(model.X) - len(rows)), event=model.event_label)


@dataclass(frozen=True, repr=False, eq=False)
class HosmerLemeshow(Result):
    """The test, and a `table` of the observed and expected events in each group."""

    statistic: float
    df: int
    p_value: float
    table: pd.DataFrame
    event: str

    def _sentences(self) -> list[str]:
        return [
            f"Hosmer-Lemeshow test with {len(self.table)} groups: chi-squared = "
            f"{self.statistic:.2f} on {self.df} df, p = {self.p_value:.3g}."
        ]

    def _table(self) -> pd.DataFrame:
        return self.table


def hosmer_lemeshow(model: Any, groups: int = 10) -> HosmerLemeshow:
    """Test whether observed and expected events agree within groups of fitted probability.

    The groups are cut at quantiles. Rows with the same fitted probability always share a group,
    so the result does not depend on the order of the rows, and there may be fewer groups than
    you asked for. A large p-value does not show that the model is right.

    Parameters
    ----------
    model : Model
    groups : int

    Returns
    -------
    HosmerLemeshow
        With `statistic`, `df`, `p_value` and `table`.

    Examples
    --------
    >>> import logitkit as lk
    >>> hosmer_lemeshow(lk.fit("switch ~ distance + arsenic", lk.load("wells"))).df
    8
    """
    model = as_model(model)
    model.require("The Hosmer-Lemeshow test", "independence")
    check_count("groups", groups, 3, MOST_BINS)
    rows, p = _rows(model), model.fitted.to_numpy()
    rows["value"], rows["expected"], rows["rest"] = _tied(p), rows["n"] * p, rows["n"] * (1 - p)
    sums = _by_bin(rows, _quantiles(rows, groups))

    if rows["value"].nunique() <= len(model.coef) or len(sums) < 3:
        raise LogitkitError(
            f"The fitted probabilities fall into only {len(sums)} group(s), which a model with "
            f"{len(model.coef)} coefficient(s) leaves nothing to test in. Compare it with a "
            "larger model by lk.lrt."
        )
    gap = (sums["events"] - sums["expected"]) ** 2
    # The sum skips the 0 / 0 of a group that is predicted with certainty, and rightly.
    statistic = float((gap / sums["expected"]).sum() + (gap / sums["rest"]).sum())
    df = len(sums) - 2

    note = f"Event: {model.event_label}."
    if few := (sums[["expected", "rest"]].min(axis=1) < 5).sum():
        note += f" {few} group(s) expect under 5 of one outcome, so the p-value is rough."
    shown = table(sums[["n", "events", "expected"]].rename_axis("fitted"), note=note)
    return HosmerLemeshow(statistic, df, float(chdtrc(df, statistic)), shown, model.event_label)


def _rows(model: Model, **named: str | None) -> pd.DataFrame:
    """The counts and the named columns, indexed by position, of the rows that have them all."""
    rows = pd.DataFrame({"n": model.trials, "events": model.events}).astype("int64")
    for key, name in named.items():
        if name is not None:
            values = model.column(name)
            if values.dtype.kind in "mM":
                raise LogitkitError(f"`{name}` holds dates or times. Make it a number of days.")
            if values.dtype == float and np.isinf(values).any():
                raise LogitkitError(f"`{name}` has infinite values. Correct or drop those rows.")
            rows = rows.assign(**{key: values}).dropna()
            if rows.empty:
                raise LogitkitError(f"`{name}` is missing in every row used. Choose another.")
    return rows


def _by_bin(rows: pd.DataFrame, cuts: np.ndarray | None) -> pd.DataFrame:
    """Add up the columns within each level of `value`, or each right-closed bin of it."""
    if cuts is None:
        return rows.groupby("value", observed=True).sum()
    x = rows["value"]
    groups = rows.assign(mean=x * rows["n"]).groupby(np.searchsorted(cuts, x))
    sums = groups.sum().drop(columns="value")
    sums["mean"] /= sums["n"]
    return sums.set_axis(_labels(groups["value"].min(), groups["value"].max()))


def _labels(lows: pd.Series, highs: pd.Series) -> list[str]:
    """Name each bin by its smallest and largest value, with enough digits to tell bins apart."""
    for digits in range(3, 18):
        ends = [
            [np.format_float_positional(x, digits, fractional=abs(x) >= 100, trim="-") for x in end]
            for end in zip(lows, highs, strict=True)
        ]
        if len({low for low, _ in ends}) == len(ends):
            break
    return [low if low == high else f"{low} to {high}" for low, high in ends]


def _quantiles(rows: pd.DataFrame, bins: int) -> np.ndarray:
    x, n = rows["value"].to_numpy(), rows["n"].to_numpy()
    return np.sort(distinct) if len(distinct := pd.unique(x)) <= bins else quantile_cuts(x, bins, n)


def _tied(p: np.ndarray) -> np.ndarray:
    """Make probabilities that differ only by rounding error equal."""
    distinct, which = np.unique(p, return_inverse=True)
    is_new = np.diff(distinct, prepend=-1) > 1e-12 * distinct
    return distinct[is_new][np.cumsum(is_new) - 1][which]


def _left_out(count: int) -> str:
    return f" Left out {count:,} rows with a missing value or a count of zero." if count else ""
