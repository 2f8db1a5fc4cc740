"""The calibration slopes of many sets of predictions for a model's own rows, all at once."""

import numpy as np
from scipy.special import expit

from logitkit.model.fitted import Model
from logitkit.solver.newton import Batch, Rows, newton


class CalibrationSlopes:
    """Call it with log odds, a row for each set and a column for each of the model's `cells`.

    It gives each set's b in logit(p) = a + b log_odds, or NaN where that has no estimate.
    """

    def __init__(self, model: Model) -> None:
        row, is_event, counts = model.cells
        self.signs, self.counts, fitted = is_event * 2.0 - 1, counts[None], model.log_odds[row]
        self.rows, p = Rows(self.signs[None]), expit(fitted)
        # Each answer lies near the model's own fit. So start from the weighted least squares that
        # Newton's method would solve there, which needs no exponential.
        self.weights = counts * p * (1 - p)
        self.target = self.weights * fitted + counts * (is_event - p)

    def __call__(self, log_odds: np.ndarray) -> np.ndarray:
        total = self.weights.sum()
        centred = log_odds - (log_odds @ self.weights / total)[:, None]
        slope = centred @ self.target / (centred**2 @ self.weights + 1e-12 * total)
        start = np.column_stack([np.full(len(slope), self.target.sum() / total), slope])
        centred *= self.signs
        found = newton(Batch(self.rows, self.counts, centred[None]), start, tolerance=5e-3)
        return np.where(found.converged, found.beta[:, 1], np.nan)
