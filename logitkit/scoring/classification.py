"""The confusion matrix at one threshold. A row is flagged as an event when p >= threshold."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from logitkit.display import Result, table
from logitkit.errors import LogitkitError, listing, suggestion
from logitkit.scoring.scores import pair

CELLS = ("tn", "fp", "fn", "tp")
Payoff = Mapping[str, float]


def rates(tn: Any, fp: Any, fn: Any, tp: Any) -> dict[str, Any]:
    """Every rate of one confusion matrix, or of arrays of them. A share of no rows is NaN."""
    with np.errstate(invalid="ignore"):
        return {
            "accuracy": np.divide(tp + tn, tn + fp + fn + tp),
            "error_rate": np.divide(fp + fn, tn + fp + fn + tp),
            "sensitivity": np.divide(tp, tp + fn),
            "false_negative_rate": np.divide(fn, tp + fn),
            "specificity": np.divide(tn, tn + fp),
            "false_positive_rate": np.divide(fp, tn + fp),
            "precision": np.divide(tp, tp + fp),
            "negative_predictive_value": np.divide(tn, tn + fn),
        }


def total_payoff(payoff: Payoff, tn: Any, fp: Any, fn: Any, tp: Any) -> Any:
    """Add up each cell's count times what one row in that cell is worth."""
    example = 'payoff={"fp": -1, "fn": -50}'
    if not isinstance(payoff, Mapping):
        raise LogitkitError(f"Name the cells of the pay-off matrix, as in {example}.")
    for cell, value in payoff.items():
        if cell not in CELLS:
            raise LogitkitError(
                f"`payoff` has no cell {listing([cell])}. {suggestion(cell, CELLS)}"
            )
        if not isinstance(value, Real) or not np.isfinite(float(value)):
            raise LogitkitError(f'The pay-off of "{cell}" must be a finite number, not {value!r}.')
    worth = {cell: float(payoff.get(cell, 0)) for cell in CELLS}
    for right, wrong in (("tp", "fn"), ("tn", "fp")):
        if worth[wrong] >= worth[right]:
            raise LogitkitError(
                f'The mistake "{wrong}" pays {worth[wrong]:g}, no less than the right decision '
                f'"{right}" at {worth[right]:g}. Write costs as negative numbers, as in {example}.'
            )
    return worth["tn"] * tn + worth["fp"] * fp + worth["fn"] * fn + worth["tp"] * tp


def _rate(name: str) -> Any:
    return property(lambda self: float(rates(self.tn, self.fp, self.fn, self.tp)[name]))


@dataclass(frozen=True, repr=False, eq=False)
class Confusion(Result):
    """A confusion matrix: the counts `tn`, `fp`, `fn` and `tp`, and the rates that follow.

    Each name in `rates` is an attribute too, as in `matrix.sensitivity`.
    """

    tn: int
    fp: int
    fn: int
    tp: int
    threshold: float
    event: str
    chosen_by: str = ""

    accuracy = _rate("accuracy")
    error_rate = _rate("error_rate")
    sensitivity = _rate("sensitivity")
    false_negative_rate = _rate("false_negative_rate")
    specificity = _rate("specificity")
    false_positive_rate = _rate("false_positive_rate")
    precision = _rate("precision")
    negative_predictive_value = _rate("negative_predictive_value")

    @property
    def counts(self) -> pd.DataFrame:
        """The four counts, with what was observed in rows and what was predicted in columns."""
        cells = {"predicted 0": [self.tn, self.fn], "predicted 1": [self.fp, self.tp]}
        note = f"1 is the event, {self.event}. Predicted 1 when p >= {self.threshold:.6g}."
        return table(cells, index=["observed 0", "observed 1"], note=note, event=self.event)

    @property
    def row_shares(self) -> pd.DataFrame:
        """Given what happened, what was predicted? The diagonal is specificity, sensitivity."""
        return self.counts.div(self.counts.sum(axis="columns"), axis="index")

    @property
    def column_shares(self) -> pd.DataFrame:
        """Given the prediction, what happened? The diagonal is the two predictive values."""
        return self.counts / self.counts.sum(axis="index")

    @property
    def rates(self) -> pd.Series:
        """All eight rates. One that would be a share of no rows is NaN."""
        return pd.Series(rates(self.tn, self.fp, self.fn, self.tp), name=self.event)

    def payoff(self, payoff: Payoff) -> float:
        """Total what these decisions are worth, for a pay-off such as `{"fp": -1, "fn": -50}`."""
        return total_payoff(payoff, self.tn, self.fp, self.fn, self.tp)

    def _sentences(self) -> list[str]:
        lines = [self.chosen_by] if self.chosen_by else []
        main = self.rates[["accuracy", "sensitivity", "specificity", "precision"]]
        shown = [f"{name} {value:.3f}".replace("nan", "undefined") for name, value in main.items()]
        lines.append(f"{self.tn + self.fp + self.fn + self.tp:,} rows: {', '.join(shown)}.")
        if self.tp + self.fp == 0:
            lines.append("No row is predicted 1, so there is nothing to take a precision of.")
        return lines

    def _table(self) -> pd.DataFrame:
        return self.counts


def confusion(
    observed: ArrayLike, probability: ArrayLike, threshold: float = 0.5, *, event: object = None
) -> Confusion:
    """Classify each row by a threshold, and count the right and wrong decisions.

    Parameters
    ----------
    observed
        What happened in each row: 0/1, booleans, yes/no, or any two values with `event`.
    probability
        The predicted probability of the event for the same rows, or the table from `predict`.
    threshold
        A row is predicted to be an event when its probability is at least this.
    event
        The value of `observed` that counts as the event.

    Returns
    -------
    Confusion
        With `.counts`, `.row_shares`, `.column_shares`, `.rates`, each rate by its name, and
        the cells `.tn`, `.fp`, `.fn` and `.tp`.

    Examples
    --------
    >>> matrix = confusion([0, 0, 1, 1, 1], [0.2, 0.6, 0.4, 0.5, 0.9], threshold=0.5)
    >>> matrix.tp, matrix.fn, matrix.specificity
    (2, 1, 0.5)
    """
    # Infinity is how `best_threshold` says "flag nobody", so it must be welcome here.
    if not isinstance(threshold, Real) or not (0 <= threshold <= 1 or threshold == np.inf):
        raise LogitkitError(
            f"`threshold` must be one probability between 0 and 1, not {threshold!r}. "
            "Write 30% as 0.3. To cut another kind of score, pass the decisions themselves, as "
            "in lk.confusion(observed, score >= 4)."
        )
    scores = pair(observed, probability, event)
    flagged = scores.p >= threshold
    tp = int(np.count_nonzero(flagged & scores.y))
    fp = int(np.count_nonzero(flagged & ~scores.y))
    fn = int(np.count_nonzero(~flagged & scores.y))
    return Confusion(len(flagged) - tp - fp - fn, fp, fn, tp, float(threshold), scores.event)
