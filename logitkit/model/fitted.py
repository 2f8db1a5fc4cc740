"""The fitted model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from logitkit.display import Result, table
from logitkit.formula.design import Design
from logitkit.model.to_statsmodels import to_statsmodels
from logitkit.model.wald import wald
from logitkit.solver.basis import Basis
from logitkit.solver.curve import expit
from logitkit.solver.maximum import Maximum, maximise


@dataclass(frozen=True, repr=False, eq=False)
class Model(Result):
    """A logistic regression, as `fit` returns it.

    With `weights` or `trials`, every figure is that of the data with one row for each trial.

    Attributes
    ----------
    formula, response, event
        The formula, its outcome, and the value of the outcome whose odds are modelled.
    source, used
        The data as given, and for each of its rows whether the fit used it.
    dropped
        The number of missing values in each column that has any.
    X, events, trials
        For the rows used: the design matrix, and the counts of events and of trials.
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
    maximum: Maximum

    @property
    def firth(self) -> bool:
        """Whether the likelihood had Firth's penalty."""
        return self.maximum.firth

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
        return self._data.copy(deep=False)

    @cached_property
    def _data(self) -> pd.DataFrame:
        return self.source if self.used.all() else self.source[self.used]

    @property
    def nobs(self) -> int:
        """The number of observations: rows used or, with counts, trials."""
        return int(self.trials.sum())

    @property
    def coef(self) -> pd.Series:
        """The coefficients, on the scale of log odds."""
        estimates = self.maximum.basis.to_original @ self.maximum.beta
        return pd.Series(estimates, index=self.design.columns, name="estimate")

    @property
    def std_error(self) -> pd.Series:
        """The standard errors of the coefficients."""
        _, std_error = self.linear(np.eye(self.X.shape[1]))
        return pd.Series(std_error, index=self.design.columns, name="std_error")

    @cached_property
    def _root(self) -> np.ndarray:
        """A square root of the covariance matrix, in the solver's columns."""
        return np.linalg.inv(np.linalg.cholesky(self.maximum.information)).T

    @property
    def covariance(self) -> pd.DataFrame:
        """The covariance matrix of the coefficients: the inverse of the information."""
        root, names = self.maximum.basis.to_original @ self._root, self.design.columns
        return table(dict(zip(names, root @ root.T, strict=True)), index=names)

    def linear(self, rows: Any) -> tuple[np.ndarray, np.ndarray]:
        """For each row c, the estimate c'b and its standard error, the root of c'Vc."""
        rows, basis = np.atleast_2d(np.asarray(rows, dtype=float)), self.maximum.basis
        spread = Basis(basis.centre, basis.rotation @ self._root).apply(rows).T
        with np.errstate(over="ignore"):
            std_error = np.sqrt(np.einsum("ij,ij->j", spread, spread))
        extreme = (std_error < 1e-140) | (std_error > 1e140)  # their squares leave the range
        std_error[extreme] = np.hypot.reduce(spread[:, extreme], axis=0, initial=0)
        return basis.log_odds(rows, self.maximum.beta), std_error

    @property
    def fitted(self) -> pd.Series:
        """The fitted probability of the event in each row used."""
        return pd.Series(self._fitted, index=self._data.index, name="probability")

    @cached_property
    def _fitted(self) -> np.ndarray:
        return expit(self.maximum.basis.log_odds(self.X, self.maximum.beta))

    @cached_property
    def log_likelihood(self) -> float:
        """The log-likelihood at the estimates, without any penalty."""
        return float(self.maximum.batch.log_likelihood(self.maximum.beta[None])[0])

    @property
    def deviance(self) -> float:
        """Minus twice the log-likelihood."""
        return -2 * self.log_likelihood

    @property
    def null_deviance(self) -> float:
        """The deviance of the model with only an intercept, on the same rows."""
        outcomes = np.array([self.events.sum(), self.nobs - self.events.sum()])
        return float(-2 * outcomes @ np.log(outcomes / self.nobs))

    def submodel(self, columns: Sequence[int]) -> Maximum:
        """The plain fit on some columns of the design, given in order by position."""
        names = [self.design.columns[j] for j in columns]
        intercept = self.design.intercept and columns[0] == 0
        return maximise(self.X[:, list(columns)], self.events, self.trials, names, intercept)

    def submodel_deviance(self, columns: Sequence[int]) -> float:
        """The deviance of `submodel(columns)`. With no columns, every probability is a half."""
        if not len(columns):
            return float(2 * np.log(2) * self.nobs)
        smaller = self.submodel(sorted(columns))
        return float(-2 * smaller.objective(smaller.beta[None])[0])

    def to_statsmodels(self) -> Any:
        """The same model, fitted by statsmodels."""
        return to_statsmodels(self)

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
        columns = wald(self.coef.to_numpy(), self.std_error.to_numpy())
        return table(columns, self.design.columns, "Log odds, with Wald tests and 95% intervals.")
