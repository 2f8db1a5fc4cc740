"""The fitted model. The rest of the package reaches the solver only through its methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import expit

from logitkit.arguments import critical_value
from logitkit.display import Result, table
from logitkit.errors import LogitkitError
from logitkit.formula.columns import column, standard
from logitkit.formula.design import MAX_TRIALS, Design
from logitkit.formula.response import Predicted
from logitkit.model.estimates import Estimates
from logitkit.model.to_statsmodels import to_statsmodels
from logitkit.solver import profile, refits
from logitkit.solver.maximum import Maximum, maximise, pose

#: What a method may need: the maximum of the plain likelihood, or rows that are independent.
Need = Literal["likelihood", "independence"]


@dataclass(frozen=True, repr=False, eq=False)
class Model(Result):
    """A logistic regression, as `fit` returns it.

    With `weights` or `trials`, every figure is that of the data with one row for each trial.

    Attributes
    ----------
    formula, response, event
        The formula, its outcome, and the value of the outcome whose odds are modelled.
    source, used, dropped
        A copy of the data, whether the fit used each row, and the missing values by column.
    X, events, trials
        For the rows used: the design matrix, and the counts of events and of trials.
    estimates
        The covariance and degrees of freedom from which every Wald test and interval comes.
    lacks
        What this kind of fit can't support, each with the reason and a remedy.
    """

    formula: str
    response: str
    event: Any
    source: pd.DataFrame
    used: np.ndarray
    dropped: dict[str, int]
    design: Design
    X: np.ndarray
    events: np.ndarray
    trials: np.ndarray
    estimates: Estimates
    lacks: dict[Need, str]
    _maximum: Maximum

    @property
    def firth(self) -> bool:
        """Whether the likelihood had Firth's penalty."""
        return self._maximum.problem.firth

    @property
    def event_label(self) -> str:
        """The event in words, such as "vote = Y"."""
        if self.event is None:  # the response counts the events
            return self.response
        is_comparison = " " in self.response and self.event is True
        return f"{self.response} {'is' if is_comparison else '='} {self.event}"

    @property
    def data(self) -> pd.DataFrame:
        """The rows that the fit used."""
        return self.source[self.used].copy()

    @cached_property
    def index(self) -> pd.Index:
        """The labels of the rows used."""
        return self.source.index[self.used]

    @cached_property
    def ranges(self) -> dict[Any, tuple[float, float]]:
        """The least and greatest value of each numeric predictor."""
        numeric = (self.column(v) for v in self.design.variables if v in self.design.numeric)
        return {values.name: (values.min(), values.max()) for values in numeric}

    @cached_property
    def nobs(self) -> int:
        """The number of observations: rows used or, with counts, trials."""
        return int(self.trials.sum())

    @property
    def coef(self) -> pd.Series:
        """The coefficients, on the scale of log odds."""
        estimates = self.estimates.basis.to_original @ self.estimates.beta
        return pd.Series(estimates, self.design.columns, name="estimate")

    @property
    def std_error(self) -> pd.Series:
        """The standard errors of the coefficients."""
        std_error = self.linear(np.eye(self.X.shape[1]))[1]
        return pd.Series(std_error, self.design.columns, name="std_error")

    @property
    def covariance(self) -> pd.DataFrame:
        """The covariance matrix of the coefficients: the inverse of the information."""
        root, names = self.covariance_root, self.design.columns
        return table(dict(zip(names, root @ root.T, strict=True)), names)

    @property
    def covariance_root(self) -> np.ndarray:
        """A matrix R such that R R' is the covariance. It loses half as many digits."""
        return self.estimates.basis.to_original @ self.estimates.root

    @cached_property
    def log_odds(self) -> np.ndarray:
        """The fitted log odds of the event in each row used."""
        return self.estimates.basis.log_odds(self.X, self.estimates.beta)

    @property
    def fitted(self) -> pd.Series:
        """The fitted probability of the event in each row used."""
        fitted = Predicted(expit(self.log_odds), self.index, name="probability", copy=False)
        fitted.attrs["predicts"] = self.response, self.event
        return fitted

    @property
    def log_likelihood(self) -> float:
        """The log-likelihood at the estimates, without any penalty."""
        return self._maximum.log_likelihood

    @property
    def deviance(self) -> float:
        """Minus twice the log-likelihood."""
        return -2 * self.log_likelihood

    @property
    def null_deviance(self) -> float:
        """The deviance of the model with only an intercept, on the same rows."""
        outcomes = np.array([self.events.sum(), self.nobs - self.events.sum()])
        return float(-2 * outcomes @ np.log(outcomes / self.nobs))

    def require(self, what: str, *needs: Need) -> None:
        """Refuse `what` if this kind of fit lacks something that it needs."""
        for need in (need for need in needs if need in self.lacks):
            raise LogitkitError(f'{what} is not possible for "{self.formula}": {self.lacks[need]}')

    def column(self, name: Any) -> pd.Series:
        """One column of the rows used, as the formula sees it."""
        values = column(self.source, name)
        return standard(values if self.used.all() else values[self.used])

    def linear(self, rows: Any) -> tuple[np.ndarray, np.ndarray]:
        """For each row c, the estimate c'b and its standard error, the root of c'Vc."""
        return self.estimates.linear(rows)

    def sandwich(self, combine: Callable, errors: str, df: float = np.inf) -> "Model":
        """The same fit with the covariance V S'S V, for rows that are not independent.

        S is `combine(scores)`, where row i of `scores` is that row's gradient. `combine` may add,
        centre and scale rows, as a cluster total does. `errors` words it, as in "robust to ...".
        """
        residual = self.events - self.trials * expit(self.log_odds)
        scores = self.estimates.basis.apply(self.X) * residual[:, None]
        meat_root = np.transpose(np.linalg.qr(combine(scores), "r"))
        root = np.linalg.solve(self._maximum.information, meat_root)
        why = f"its errors are {errors}, and this takes the rows as independent. Use lk.tidy."
        lacks: dict[Need, str] = {"likelihood": why, "independence": why}
        estimates = replace(self.estimates, root=root, df=df, errors=errors)
        return replace(self, estimates=estimates, lacks=lacks)

    @property
    def cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The outcomes within each row used: the row's position, whether an event, and how many."""
        problem = self._maximum.problem
        return problem.source, problem.signs > 0, problem.counts

    def each_trial(self) -> np.ndarray:
        """For each trial, the position of its cell."""
        if self.nobs > max(MAX_TRIALS, len(self.X)):
            raise LogitkitError(
                f"This method needs a row for each of the {self.nobs:,} trials, and the limit is "
                f"{MAX_TRIALS:,}."
            )
        return np.repeat(np.arange(len(self.cells[2])), self.cells[2].astype(int))

    @property
    def batch_size(self) -> int:
        """How many refits are best made at once."""
        return self._maximum.batch.rows.batch_size()

    def refit(self, counts: np.ndarray, tolerance: float = 1e-3) -> refits.Refits:
        """Refit for each row of `counts`, which gives every one of the `cells` a new count."""
        return refits.recount(self._maximum, counts, tolerance)

    def refit_held(self, columns: Any, values: Any) -> np.ndarray:
        """The rise in deviance when each of these coefficients in turn is held at its value."""
        self.require("A profile", "independence")
        return profile.rises(self._maximum, np.asarray(columns), np.asarray(values))

    def refit_without(self, columns: list[int]) -> float:
        """The rise in deviance, or in Firth's penalised one, when these coefficients are all 0."""
        if self.firth:
            return profile.joint_rise(self._maximum, columns)
        others = [j for j in range(self.X.shape[1]) if j not in columns]
        return max(self.submodel_deviance(others) - self.deviance, 0.0)

    def profile_limits(self, columns: Any, level: float) -> np.ndarray:
        """For each of these coefficients, the two values that a likelihood ratio just rejects."""
        self.require("A profile", "independence")
        return profile.limits(self._maximum, np.asarray(columns), critical_value(level))

    def refit_shuffled(self, columns: list[int], reps: int, rng: np.random.Generator) -> tuple:
        """The drop in deviance from these columns, then each shuffle's coefficients and drop."""
        self.each_trial()
        without = self.submodel([j for j in range(self.X.shape[1]) if j not in columns])
        drop = max(2 * (self.log_likelihood - without.log_likelihood), 0.0)
        return drop, *refits.shuffle(without, self.X[:, [0, *columns]], drop, reps, rng)

    def submodel(self, columns: Sequence[int]) -> Maximum:
        """The plain fit on some columns of the design, given in order by position."""
        names = [self.design.columns[j] for j in columns]
        intercept = self.design.intercept and columns[0] == 0
        return maximise(pose(self.X[:, list(columns)], self.events, self.trials, names, intercept))

    def submodel_deviance(self, columns: Sequence[int]) -> float:
        """The deviance of `submodel(columns)`. With no columns, every probability is a half."""
        if not len(columns):
            return float(2 * np.log(2) * self.nobs)
        return -2 * self.submodel(sorted(columns)).log_likelihood

    def contains(self, other: "Model | None") -> bool:
        """Whether its columns span those of a model on the same rows or, given None, a constant."""
        ours = self._maximum.batch.rows.z
        theirs = self._maximum.problem.signs[None] if other is None else other._maximum.batch.rows.z
        left_over = theirs - np.linalg.solve(ours @ ours.T, ours @ theirs.T).T @ ours
        return bool(np.abs(left_over).max() < 1e-5)

    def to_statsmodels(self) -> Any:
        """The same model, fitted by statsmodels."""
        self.require("A statsmodels fit", "likelihood")
        row, is_event, counts = self.cells
        y = pd.Series(is_event.astype(int), self.index[row], name=self.response)
        data = self.data.iloc[row]
        return to_statsmodels(self.design, data, self.X[row], y, counts, self.log_odds[row])

    def _sentences(self) -> list[str]:
        rows, lost = int(self.used.sum()), int((~self.used).sum())
        used = f"Rows used: {rows:,}" + (f", holding {self.nobs:,} trials" * (self.nobs != rows))
        causes = ", ".join(f"{name} {count:,}" for name, count in self.dropped.items())
        causes = f" (missing values: {causes})" if causes else " (a count of 0)"
        return [
            f"Logistic regression{' with Firth’s penalty' * self.firth}: {self.formula}",
            f"Event: {self.event_label} ({self.events.sum():,.0f} of {self.nobs:,})",
            f"{used}. Dropped: {f'{lost:,}{causes}' if lost else 'none'}.",
        ]

    def _table(self) -> pd.DataFrame:
        note = f"Log odds, with Wald tests and 95% intervals{self.estimates.remark}."
        return table(self.estimates.wald(0.95), self.design.columns, note)
