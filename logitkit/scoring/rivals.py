"""Does one score rank the same rows better than another? DeLong's paired test."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from logitkit.arguments import critical_value
from logitkit.display import Result, interval
from logitkit.errors import LogitkitError
from logitkit.scoring.cutpoints import cut
from logitkit.scoring.scores import Scores, pair


@dataclass(frozen=True, repr=False, eq=False)
class AucComparison(Result):
    """Two AUCs on the same rows. `difference` is the `first` minus the `second`."""

    first: float
    second: float
    difference: float
    std_error: float
    conf_low: float
    conf_high: float
    statistic: float
    p_value: float
    level: float
    events: int
    nobs: int
    event: str
    scale: str = "difference in AUC"
    method: str = "DeLong"

    def _sentences(self) -> list[str]:
        return [
            f"AUC {self.first:.4f} for the first score and {self.second:.4f} for the second.",
            f"First minus second: {self.difference:.4f}, {interval(self.level, self.method)} "
            f"{self.conf_low:.4f} to {self.conf_high:.4f}, p = {self.p_value:.3g}.",
            f"Event: {self.event}, in {self.events:,} of {self.nobs:,} rows.",
        ]


def compare_auc(
    observed: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    *,
    level: float = 0.95,
    event: object = None,
) -> AucComparison:
    """Test whether two scores for the same rows have the same AUC.

    The test takes the scores as given, so use rows that neither model was fitted to. To ask
    whether a term improves a model on its own rows, use `lrt`.

    Parameters
    ----------
    observed, level, event
        As in `roc`.
    first, second
        Two predictions, or other scores, for each row.

    Returns
    -------
    AucComparison
        With `.difference`, `.conf_low`, `.conf_high` and `.p_value`.

    Examples
    --------
    >>> y = [0, 0, 0, 1, 1, 1]
    >>> test = compare_auc(y, [0.1, 0.2, 0.6, 0.5, 0.7, 0.9], [0.1, 0.8, 0.6, 0.5, 0.7, 0.9])
    >>> round(test.difference, 3), round(test.p_value, 3)
    (0.222, 0.371)
    """
    z = critical_value(level)
    one, other = (pair(observed, score, event, any_score=True) for score in (first, second))
    if not np.array_equal(one.y, other.y):
        raise LogitkitError(
            f"`first` predicts {one.event} and `second` predicts {other.event}. "
            "Fit both models with the same event."
        )
    y, ours, theirs = one.y, _placements(one), _placements(other)
    if min(y.sum(), (~y).sum()) < 2:
        raise LogitkitError("The test needs at least two rows with each outcome.")
    gaps = ours - theirs
    difference = float(gaps[y].mean())
    std_error = float(np.sqrt(sum(gaps[rows].var(ddof=1) / rows.sum() for rows in (y, ~y))))
    if std_error < 1e-14 < abs(difference):
        raise LogitkitError(
            "The scores differ in the same way in every row, as when one is perfect and the other "
            "constant, so the difference has no standard error. Use more rows."
        )
    statistic = difference / std_error if std_error >= 1e-14 else 0.0  # they rank alike
    return AucComparison(
        first=float(ours[y].mean()),
        second=float(theirs[y].mean()),
        difference=difference,
        std_error=std_error,
        conf_low=difference - z * std_error,
        conf_high=difference + z * std_error,
        statistic=statistic,
        p_value=float(2 * ndtr(-abs(statistic))),
        level=level,
        events=int(y.sum()),
        nobs=len(y),
        event=one.event,
    )


def _placements(scores: Scores) -> np.ndarray:
    """For each row, the share of rows with the other outcome against which it is ranked rightly."""
    cuts = cut(scores)
    beats, beaten_by = cuts.placements
    place = np.empty(len(scores.p), dtype=int)
    place[np.argsort(scores.p)[::-1]] = np.arange(len(beats)).repeat(np.diff(cuts.tp + cuts.fp))
    return np.where(scores.y, beats[place], beaten_by[place])
