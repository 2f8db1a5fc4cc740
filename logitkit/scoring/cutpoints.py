"""The confusion matrix at every threshold at once, and the choice of one threshold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from logitkit.arguments import check_choice
from logitkit.display import table
from logitkit.errors import LogitkitError
from logitkit.scoring.classification import CELLS, Confusion, Payoff, rates, total_payoff
from logitkit.scoring.scores import Scores, pair


@dataclass(frozen=True, eq=False)
class Cuts:
    """True and false positives at each threshold, from flagging nobody down to everybody."""

    threshold: np.ndarray
    tp: np.ndarray
    fp: np.ndarray
    event: str

    @property
    def events(self) -> int:
        return int(self.tp[-1])

    @property
    def non_events(self) -> int:
        return int(self.fp[-1])

    @property
    def cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The counts tn, fp, fn and tp."""
        return self.non_events - self.fp, self.fp, self.events - self.tp, self.tp

    @property
    def placements(self) -> tuple[np.ndarray, np.ndarray]:
        """At each distinct score: the share of non-events that an event there beats, and the
        share of events that beat a non-event there. Either one averages to the AUC."""
        beats = 1 - (self.fp[1:] + self.fp[:-1]) / (2 * self.non_events)
        return beats, (self.tp[1:] + self.tp[:-1]) / (2 * self.events)

    def table(self) -> pd.DataFrame:
        counts = {cell: count.copy() for cell, count in zip(CELLS, self.cells, strict=True)}
        columns = {"threshold": self.threshold.copy(), **counts, **rates(**counts)}
        note = f"Event: {self.event}. Predicted 1 when p >= threshold."
        return table(columns, note=note, event=self.event)

    def row_at(self, threshold: ArrayLike) -> np.ndarray:
        """Find the row that flags the same cases as each `threshold`."""
        return len(self.threshold) - 1 - np.searchsorted(self.threshold[::-1], threshold)


def cut(scores: Scores) -> Cuts:
    """Count at the only thresholds that change anything: the distinct scores themselves."""
    if scores.y.all() or not scores.y.any():
        raise LogitkitError(
            f"{'Every' if scores.y.any() else 'No'} row has the event, {scores.event}, so there "
            "are not two kinds of row to tell apart. Use rows that hold both outcomes."
        )
    ranked = np.sort(scores.p)
    below = np.flatnonzero(np.append(True, ranked[1:] != ranked[:-1]))  # tied rows move together
    threshold = np.append(ranked[below], np.inf)
    flagged = np.append(len(ranked) - below, 0)
    # Sorting the events' values apart is several times quicker than carrying y through a sort.
    of_events = np.sort(scores.p[scores.y])
    tp = len(of_events) - np.searchsorted(of_events, threshold)
    return Cuts(threshold[::-1], tp[::-1], (flagged - tp)[::-1], scores.event)


def thresholds(
    observed: ArrayLike,
    probability: ArrayLike,
    *,
    payoff: Payoff | None = None,
    event: object = None,
) -> pd.DataFrame:
    """Tabulate the confusion matrix and its rates at every distinct threshold.

    Parameters
    ----------
    observed, probability, event
        As in `confusion`. Any score that is higher for likelier events may replace `probability`.
    payoff
        What one row in each cell is worth, as in `best_threshold`.

    Returns
    -------
    DataFrame
        A row for each threshold, highest first, with `tn`, `fp`, `fn`, `tp`, the rates and, if
        asked for, the total `payoff`. The first threshold is infinite and flags nobody.

    Examples
    --------
    >>> thresholds([0, 1, 0, 1], [0.2, 0.4, 0.4, 0.9])[["threshold", "tp", "fp"]].to_numpy()
    array([[inf, 0. , 0. ],
           [0.9, 1. , 0. ],
           [0.4, 2. , 1. ],
           [0.2, 2. , 2. ]])
    """
    cuts = cut(pair(observed, probability, event, any_score=True))
    result = cuts.table()
    if payoff is not None:
        result["payoff"] = total_payoff(payoff, *cuts.cells)
    return result


def best_threshold(
    observed: ArrayLike,
    probability: ArrayLike,
    method: str | None = None,
    *,
    payoff: Payoff | None = None,
    event: object = None,
) -> Confusion:
    """Find the threshold that does best on these rows. Judge it on other rows.

    Parameters
    ----------
    observed, probability, event
        As in `thresholds`.
    method
        "youden" maximises sensitivity + specificity - 1, and is used when no `payoff` is given.
        "corner" takes the point of the ROC curve nearest the top left corner.
    payoff
        What one row in each cell is worth, such as `{"fp": -1, "fn": -50}`: gains are positive,
        costs are negative, and a cell left out is worth 0. The total is maximised.

    Returns
    -------
    Confusion
        The confusion matrix at the best `.threshold`, which is infinite if flagging nobody is
        best. Of equally good thresholds the highest is taken, and the display says so.

    Examples
    --------
    >>> observed, probability = [0, 1, 0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4, 0.7, 0.8]
    >>> best_threshold(observed, probability, "youden").threshold
    0.7
    >>> best_threshold(observed, probability, payoff={"fp": -1, "fn": -5}).threshold
    0.2
    """
    if method is None:
        method = "youden" if payoff is None else "payoff"
    check_choice("method", method, ["youden", "corner", "payoff"])
    if (method == "payoff") != (payoff is not None):
        raise LogitkitError(
            'Choose one rule: method="youden", method="corner" or payoff={"fp": -1, "fn": -50}.'
        )
    cuts = cut(pair(observed, probability, event, any_score=True))
    sensitivity, false_positive_rate = cuts.tp / cuts.events, cuts.fp / cuts.non_events
    if payoff is not None:
        merit, rule = total_payoff(payoff, *cuts.cells), "the highest total pay-off"
    elif method == "youden":
        merit, rule = sensitivity - false_positive_rate, "the highest Youden's index"
    else:
        merit = -np.sqrt((1 - sensitivity) ** 2 + false_positive_rate**2)
        rule = "the least distance to the corner"
    # Rounding error must not decide between thresholds that are equally good.
    tied = np.flatnonzero(merit >= merit.max() - 1e-14 * np.abs(merit).max())
    best = tied[0]
    value = -merit[best] if method == "corner" else merit[best]
    shown = f"{value:z.3f}" if payoff is None else f"{value:z,.10g}"
    sentence = f"Threshold {cuts.threshold[best]:.6g} has {rule} on these rows, {shown}."
    if len(tied) > 1:
        sentence += f" It is the highest of {len(tied):,} that tie."
    tn, fp, fn, tp = (int(counts[best]) for counts in cuts.cells)
    return Confusion(tn, fp, fn, tp, float(cuts.threshold[best]), cuts.event, sentence)
