"""Calibration without bins: fit the outcomes of new rows to the log odds predicted for them."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from logitkit.analysis.summary import predict, tidy
from logitkit.arguments import check_count, critical_value
from logitkit.display import Result, interval, table
from logitkit.errors import LogitkitError
from logitkit.model import Model, fit
from logitkit.scoring.cutpoints import cut
from logitkit.scoring.scores import pair


@dataclass(frozen=True, repr=False, eq=False)
class CalibrationCurve(Result):
    """How forecasts compare with outcomes, as two numbers and as a smooth curve.

    Attributes
    ----------
    intercept
        What must be added to every log odds to get the number of events right. Ideally 0, and
        below 0 if the forecasts are too high.
    slope
        The coefficient of the predicted log odds. Ideally 1, and below 1 if they are too extreme.
    estimates
        Those two, with `std_error`, `conf_low` and `conf_high`.
    table
        The curve: the `observed` share of events at each `predicted` one, with its limits.
    df, percentiles
        The degrees of freedom of the curve, and the forecasts' percentiles from 0 to 100.
    """

    intercept: float
    slope: float
    estimates: pd.DataFrame
    table: pd.DataFrame
    df: int
    percentiles: np.ndarray
    events: int
    expected: float
    nobs: int
    event: str
    method: str = "Wald"

    def _sentences(self) -> list[str]:
        return [
            f"Calibration on {self.nobs:,} rows. Event: {self.event}.",
            f"Events: {self.events:,} observed and {self.expected:,.1f} expected.",
        ]

    def _table(self) -> pd.DataFrame:
        return self.estimates


def calibration_curve(
    observed: ArrayLike,
    probability: ArrayLike,
    *,
    df: int = 3,
    level: float = 0.95,
    event: object = None,
) -> CalibrationCurve:
    """Find the calibration intercept and slope of forecasts, and a smooth calibration curve.

    With L the predicted log odds, the intercept comes from `y ~ offset(L)`, the slope from
    `y ~ L` and the curve from `y ~ ns(L, df)`. Use new rows: on a model's own rows the first two
    are 0 and 1 whatever its faults, and `validate` is the tool.

    Parameters
    ----------
    observed, probability, level, event
        As in `calibration`.
    df
        How freely the curve may bend. Fewer are used if the rows can't support so many.

    Returns
    -------
    CalibrationCurve
        With `.intercept`, `.slope`, `.estimates` and `.table`.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> too_sure = lk.logistic(2 * model.log_odds)
    >>> round(calibration_curve(model.data["outcome"], too_sure).slope, 6)
    0.5
    """
    critical_value(level)
    check_count("df", df, 1, 10)
    scores = pair(observed, probability, event)
    distinct = len(cut(scores).threshold) - 1
    if certain := np.count_nonzero((scores.p == 0) | (scores.p == 1)):
        raise LogitkitError(
            f"`probability` is exactly 0 or 1 in {certain:,} of the rows, where the log odds are "
            "infinite. Pass unrounded probabilities, or use lk.calibration, which bins them."
        )
    rows = pd.DataFrame({"y": scores.y, "L": logit(scores.p)})
    try:
        line = fit("y ~ L", rows)
    except LogitkitError:
        why = "is the same in every row" if distinct == 1 else "separates the two outcomes"
        raise LogitkitError(
            f"`probability` {why}, so there is no calibration slope. Use lk.calibration."
        ) from None
    found = [tidy(model, level=level).iloc[-1] for model in (fit("y ~ offset(L)", rows), line)]
    estimates = pd.DataFrame(found, ["intercept", "slope"]).drop(columns=["statistic", "p_value"])
    intercept, slope = estimates["estimate"].tolist()

    curve = _spline(rows, min(df, distinct - 1)) or line
    percentiles = np.quantile(scores.p, np.linspace(0, 1, 101))
    grid = np.union1d(logit(percentiles), logit(np.linspace(percentiles[0], percentiles[-1], 100)))
    smooth = predict(curve, pd.DataFrame({"L": grid}), level=level)
    columns = {"predicted": expit(grid), "observed": smooth["probability"].to_numpy()}
    columns |= {name: smooth[name].to_numpy() for name in ("conf_low", "conf_high")}
    df, facts = len(curve.coef) - 1, {"event": scores.event, "method": "Wald", "level": level}
    kind = f"{interval(level, 'Wald')}s"
    return CalibrationCurve(
        intercept,
        slope,
        table(estimates, None, f"Ideally the intercept is 0 and the slope 1. {kind}.", **facts),
        table(columns, None, f"Natural spline, {df} df. {kind}. Event: {scores.event}.", **facts),
        df,
        percentiles,
        int(scores.y.sum()),
        float(scores.p.sum()),
        len(rows),
        scores.event,
    )


def _spline(rows: pd.DataFrame, most: int) -> Model | None:
    """The freest spline that has an estimate. Ties can merge knots, and few events separate."""
    for df in range(most, 1, -1):
        with suppress(LogitkitError):
            return fit(f"y ~ ns(L, df={df})", rows)
    return None
