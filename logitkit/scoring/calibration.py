"""Can the probabilities be taken at face value, and do they lead to good decisions?"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from logitkit.arguments import check_count, critical_value
from logitkit.display import interval, table
from logitkit.errors import LogitkitError
from logitkit.scoring.cutpoints import cut
from logitkit.scoring.scores import pair, quantile_cuts


def calibration(
    observed: ArrayLike,
    probability: ArrayLike,
    *,
    bins: int = 10,
    level: float = 0.95,
    event: object = None,
) -> pd.DataFrame:
    """Group rows by predicted probability, and compare each group's forecast with its outcome.

    Parameters
    ----------
    observed, probability, event
        As in `confusion`.
    bins
        How many groups of about equal size. Tied rows stay together, which may leave fewer.
    level
        Confidence level of Wilson's interval for each observed share.

    Returns
    -------
    DataFrame
        A row for each bin: `n`, `events`, the mean `predicted` probability, the `observed`
        share of events, and `conf_low` and `conf_high` for that share.

    Examples
    --------
    >>> bins = calibration([0, 0, 0, 1, 1, 1], [0.1, 0.2, 0.6, 0.3, 0.8, 1.0], bins=2)
    >>> bins[["predicted", "observed"]].round(2).to_numpy()
    array([[0.2 , 0.33],
           [0.8 , 0.67]])
    """
    z = critical_value(level)
    scores = pair(observed, probability, event)
    check_count("bins", bins, 1, len(scores.p), ", the number of rows")
    ranked, of_events = np.sort(scores.p), np.sort(scores.p[scores.y])
    tops = quantile_cuts(ranked, bins)
    ends = np.searchsorted(ranked, tops, side="right")
    n = np.diff(ends, prepend=0)
    events = np.diff(np.searchsorted(of_events, tops, side="right"), prepend=0)
    share = events / n
    centre = (events + z**2 / 2) / (n + z**2)
    margin = z * np.sqrt(n * share * (1 - share) + z**2 / 4) / (n + z**2)
    columns = {
        "n": n,
        "events": events,
        "predicted": np.add.reduceat(ranked, ends - n) / n,
        "observed": share,
        "conf_low": np.clip(centre - margin, 0, share),
        "conf_high": np.clip(centre + margin, share, 1),
    }
    note = f"Event: {scores.event}. {interval(level, 'Wilson')}s for the observed share."
    index = pd.RangeIndex(1, len(n) + 1, name="bin")
    return table(columns, index, note, event=scores.event, method="Wilson", level=level)


def brier(observed: ArrayLike, probability: ArrayLike, *, event: object = None) -> float:
    """Find the Brier score, the mean of (y - p)². Lower is better.

    Parameters
    ----------
    observed, probability, event
        As in `confusion`.

    Returns
    -------
    float

    Examples
    --------
    >>> brier([0, 1], [0.5, 1.0])
    0.125
    """
    scores = pair(observed, probability, event)
    return float(np.mean((scores.y - scores.p) ** 2))


def log_loss(observed: ArrayLike, probability: ArrayLike, *, event: object = None) -> float:
    """Find the mean of -log(the probability given to what happened). Lower is better.

    Parameters
    ----------
    observed, probability, event
        As in `confusion`.

    Returns
    -------
    float
        Infinite if something happened that was given a probability of exactly 0.

    Examples
    --------
    >>> round(log_loss([0, 1], [0.5, 0.5]), 4)
    0.6931
    """
    scores = pair(observed, probability, event)
    with np.errstate(divide="ignore"):
        return float(np.mean(-np.log(np.where(scores.y, scores.p, 1 - scores.p))))


def decision_curve(
    observed: ArrayLike,
    probability: ArrayLike,
    thresholds: ArrayLike | None = None,
    *,
    event: object = None,
) -> pd.DataFrame:
    """Find the net benefit of acting on the model, for readers with different costs.

    Someone whose threshold is t values a false positive at t / (1 - t) of a true positive, so
    their net benefit a row is (tp - fp t / (1 - t)) / n.

    Parameters
    ----------
    observed, probability, event
        As in `confusion`.
    thresholds
        From 0 up to but not including 1. By default 0.01, 0.02, ..., 0.99.

    Returns
    -------
    DataFrame
        For each `threshold`, the model's `net_benefit` and those of `flag_all` and `flag_none`.

    Examples
    --------
    >>> decision_curve([0, 0, 1, 1], [0.1, 0.6, 0.7, 0.9], [0.5])["net_benefit"].item()
    0.25
    """
    grid = np.arange(1, 100) / 100 if thresholds is None else np.ravel(thresholds)
    if grid.dtype.kind not in "fiu" or not grid.size or not np.all((grid >= 0) & (grid < 1)):
        raise LogitkitError(
            "`thresholds` must be probabilities from 0 up to but not including 1, such as "
            "`np.linspace(0.01, 0.5, 50)`."
        )
    cuts = cut(pair(observed, probability, event))
    rows, n, odds = cuts.row_at(grid), cuts.events + cuts.non_events, grid / (1 - grid)
    columns = {
        "threshold": grid,
        "net_benefit": (cuts.tp[rows] - odds * cuts.fp[rows]) / n,
        "flag_all": (cuts.events - odds * cuts.non_events) / n,
        "flag_none": 0.0,
    }
    return table(columns, note=f"Event: {cuts.event}. Net true positives a row.", event=cuts.event)
