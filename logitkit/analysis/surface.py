"""The whole likelihood of a model with one predictor, for drawing."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from logitkit.errors import LogitkitError
from logitkit.model import as_model

_GRID, _MOST_VALUES = 61, 2000


class OnePredictor:
    """A model with an intercept and one slope, whose likelihood can be tried anywhere."""

    def __init__(self, model: Any) -> None:
        self.model = as_model(model)
        if self.model.X.shape[1] != 2 or not self.model.design.intercept:
            raise LogitkitError(
                "This picture needs a model with two coefficients, an intercept and one slope, "
                f'such as "y ~ x". This model has {self.model.X.shape[1]}.'
            )
        if self.model.design.offsets:
            raise LogitkitError("This picture needs one curve for all rows. Leave out the offset.")
        self.model.require("This picture", "likelihood")
        self.x, self.name = self.model.X[:, 1], self.model.design.columns[1]
        self.estimate, self.std_error = self.model.linear(np.eye(2))
        # The rows matter only through two totals and the trials at each value of x. Pooling
        # close neighbours keeps a million rows quick, and moves no contour visibly.
        order = np.argsort(self.x)
        x, trials = self.x[order], self.model.trials[order]
        by_rank = np.linspace(0, len(x), _MOST_VALUES // 2, endpoint=False).astype(int)
        by_value = np.searchsorted(x, np.linspace(x[0], x[-1], _MOST_VALUES // 2))
        starts = np.union1d(by_rank, by_value)
        self.pooled_trials = np.add.reduceat(trials, starts)
        self.pooled_x = np.add.reduceat(trials * x, starts) / self.pooled_trials
        self.totals = self.model.events @ self.model.X
        self.offset = 0.0
        self.offset = self.model.log_likelihood - float(self.log_likelihood(*self.estimate))

    def log_likelihood(self, intercept: ArrayLike, slope: ArrayLike) -> np.ndarray:
        """The sum of y z - log(1 + exp(z)), where z = intercept + slope x."""
        intercept, slope = np.asarray(intercept), np.asarray(slope)
        z = intercept[..., None] + slope[..., None] * self.pooled_x
        of_events = intercept * self.totals[0] + slope * self.totals[1]
        return of_events - np.logaddexp(0, z) @ self.pooled_trials + self.offset

    def surface(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, ...]:
        """Intercepts, slopes and the log-likelihood on a grid between two corners."""
        slopes = np.linspace(low[1], high[1], _GRID)
        # Rows of the grid are centred on the ridge, which can be far narrower than a square cell.
        covariance = self.model.covariance.to_numpy()
        ridge = self.estimate[0] + covariance[0, 1] / covariance[1, 1] * (slopes - self.estimate[1])
        reach = np.maximum(ridge - low[0], high[0] - ridge)
        intercepts = ridge[:, None] + reach[:, None] * np.linspace(-1, 1, _GRID) ** 3
        slopes = slopes[:, None] + np.zeros(_GRID)
        height = np.array(
            [self.log_likelihood(*row) for row in zip(intercepts, slopes, strict=True)]
        )
        return intercepts, slopes, height
