"""How well a score ranks events above non-events: the ROC and precision-recall curves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from logitkit.arguments import critical_value
from logitkit.display import Result, interval
from logitkit.scoring.cutpoints import Cuts, cut
from logitkit.scoring.scores import pair


@dataclass(frozen=True, repr=False, eq=False)
class _Curve(Result):
    cuts: Cuts
    event: str

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each point of the curve: the table that `thresholds` gives."""
        return self.cuts.table()

    @property
    def nobs(self) -> int:
        return self.cuts.events + self.cuts.non_events

    def _about_rows(self) -> list[str]:
        lines = [f"Event: {self.event}, in {self.cuts.events:,} of {self.nobs:,} rows."]
        if len(self.cuts.threshold) == 3:
            lines.append(
                "The score has only two values. If they are predicted classes, pass the "
                "probabilities instead."
            )
        return lines


@dataclass(frozen=True, repr=False, eq=False)
class Roc(_Curve):
    """An ROC curve (`table`) and its area (`auc`), with DeLong's standard error and interval."""

    auc: float
    std_error: float
    conf_low: float
    conf_high: float
    level: float
    method: str = "DeLong"

    def _sentences(self) -> list[str]:
        limits = (
            f"{interval(self.level, self.method)} {self.conf_low:.4f} to {self.conf_high:.4f}"
            if self.std_error > 0
            else "with no useful interval: too few rows, or none that differ in how they rank"
        )
        lines = [f"AUC {self.auc:.4f}, {limits}.", *self._about_rows()]
        if self.auc < 0.5:
            lines.append("Below 0.5, the score ranks backwards. Is it a score for this event?")
        return lines


@dataclass(frozen=True, repr=False, eq=False)
class PrecisionRecall(_Curve):
    """A precision-recall curve (`table`), its two summaries and the share of events."""

    area: float
    average_precision: float
    baseline: float

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table that `thresholds` gives, with sensitivity under its other name, `recall`."""
        return self.cuts.table().assign(recall=lambda rows: rows["sensitivity"])

    def _sentences(self) -> list[str]:
        return [
            f"Average precision {self.average_precision:.4f}; Davis-Goadrich area "
            f"{self.area:.4f}; baseline {self.baseline:.4f}.",
            *self._about_rows(),
        ]


def roc(
    observed: ArrayLike, probability: ArrayLike, *, level: float = 0.95, event: object = None
) -> Roc:
    """Trace sensitivity against the false positive rate, and find the area underneath.

    The area, AUC, is the share of (event, non-event) pairs in which the event has the higher
    score, a tie counting one half. A score that ranks backwards gives less than 0.5.

    Parameters
    ----------
    observed, probability, event
        As in `confusion`. Any score that is higher for likelier events may replace `probability`.
    level
        Confidence level of the interval. It takes the scores as given, so it suits rows that
        the model was not fitted to.

    Returns
    -------
    Roc
        With `.auc`, `.std_error`, `.conf_low`, `.conf_high` and `.table`.

    Examples
    --------
    The textbook compares every pair. Sorting gives the same answer far sooner:

    >>> y, p = np.array([0, 1, 0, 1, 0]), np.array([0.2, 0.4, 0.6, 0.9, 0.4])
    >>> pairs = [(a > b) + (a == b) / 2 for a in p[y == 1] for b in p[y == 0]]
    >>> float(np.mean(pairs)), roc(y, p).auc
    (0.75, 0.75)
    """
    z = critical_value(level)
    cuts = cut(pair(observed, probability, event, any_score=True))
    beats, beaten_by = cuts.placements
    events, non_events = np.diff(cuts.tp), np.diff(cuts.fp)
    auc = float(events @ beats / cuts.events)
    of_events = _variance_of_mean(beats - auc, events)
    std_error = float(np.sqrt(of_events + _variance_of_mean(beaten_by - auc, non_events)))
    low, high = np.clip([auc - z * std_error, auc + z * std_error], 0, 1).tolist()
    return Roc(cuts, cuts.event, auc, std_error, low, high, level)


def _variance_of_mean(deviations: np.ndarray, counts: np.ndarray) -> float:
    n = int(counts.sum())
    return counts @ deviations**2 / (n - 1) / n if n > 1 else np.nan


def precision_recall(
    observed: ArrayLike, probability: ArrayLike, *, event: object = None
) -> PrecisionRecall:
    """Trace precision against recall (sensitivity), and summarise the curve in two ways.

    Parameters
    ----------
    observed, probability, event
        As in `roc`.

    Returns
    -------
    PrecisionRecall
        `.average_precision` is the mean, over the events, of the precision at the threshold
        that first flags each. `.area` joins the best precision at each recall by Davis and
        Goadrich's interpolation, and tends to be a little higher. `.baseline`, the share of
        events, is what a constant score gets on both.

    Notes
    -----
    The area starts level with the first point. R's ROCR starts from a precision of 1, which
    adds up to 1 / (2 events) unless the top score belongs to events alone.

    Examples
    --------
    >>> round(precision_recall([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.9]).average_precision, 4)
    0.8333
    """
    cuts = cut(pair(observed, probability, event, any_score=True))
    gains = np.append(True, np.diff(cuts.tp) > 0)  # the best threshold for each recall
    tp, fp = cuts.tp[gains], cuts.fp[gains]
    average = np.diff(tp) @ (tp[1:] / (tp[1:] + fp[1:])) / cuts.events
    # Between two points it is the counts that change in a straight line, not the precision.
    each = np.arange(1, cuts.events + 1)
    precision = each / (each + np.interp(each, tp, fp))
    area = np.trapezoid(np.append(precision[0], precision)) / cuts.events
    baseline = cuts.events / (cuts.events + cuts.non_events)
    return PrecisionRecall(cuts, cuts.event, float(area), float(average), baseline)
