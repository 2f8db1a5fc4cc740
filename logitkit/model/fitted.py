"""The fitted model. The rest of the package reaches the solver only through its methods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

from logitkit.arguments import critical_value
from logitkit.errors import LogitkitError
from logitkit.formula.columns import column, standard
from logitkit.formula.design import MAX_TRIALS
from logitkit.formula.learning import narrowed
from logitkit.formula.response import Predicted
from logitkit.model.equation import Equation, Need
from logitkit.model.estimates import Estimates
from logitkit.model.survey import Sampling
from logitkit.model.to_statsmodels import to_statsmodels
from logitkit.solver import profile, refits
from logitkit.solver.maximum import Maximum, maximise, pose

_DEPENDENT = (
    "its errors are {}, and this takes the rows as independent draws that count alike. lk.tidy "
    "and lk.drop1 give Wald tests that allow for how the rows were sampled."
)


@dataclass(frozen=True, repr=False, eq=False)
class Model(Equation):
    """A logistic regression, as `fit` returns it: an `Equation`, with its rows.

    With `weights` or `trials`, every figure is that of the data with one row for each trial.

    Attributes
    ----------
    source, used, dropped
        A copy of the data, whether the fit used each row, and the missing values by column.
    X, offset, events, trials
        For the rows used: the design matrix, the offset or 0, and the counts of events and of
        trials. These are the sample's own counts, with no survey weight in them.
    sampling
        The survey's design or the clusters, if the errors allow for any.
    """

    source: pd.DataFrame
    used: np.ndarray
    dropped: dict[str, int]
    X: np.ndarray
    offset: np.ndarray
    events: np.ndarray
    trials: np.ndarray
    _maximum: Maximum
    sampling: Sampling | None = None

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

    @cached_property
    def sizes(self) -> np.ndarray:
        """How much each row counts in an average: its trials times any survey weight."""
        return self.trials if self.sampling is None else self.sampling.weighted(self.trials)

    @property
    def share(self) -> float:
        """The share of events, weighted if the rows are a survey's."""
        return float((self.events * (self.sizes / self.trials)).sum() / self.sizes.sum())

    @property
    def information_root(self) -> np.ndarray:
        """Like `covariance_root`, for the inverse information, which ignores any clusters."""
        return self._maximum.basis.to_original @ Estimates.at(self._maximum).root

    @cached_property
    def log_odds(self) -> np.ndarray:
        """The fitted log odds of the event in each row used."""
        return self.estimates.basis.log_odds(self.X, self.estimates.beta) + self.offset

    @cached_property
    def counted(self) -> bool:
        """Whether counts or survey weights make some row stand for more than itself."""
        return bool((self.sizes != 1).any())

    @property
    def fitted(self) -> pd.Series:
        """The fitted probability of the event in each row used."""
        fitted = Predicted(expit(self.log_odds), self.index, name="probability", copy=False)
        fitted.attrs = {"predicts": (self.response, self.event), "counted": self.counted}
        return fitted

    @property
    def log_likelihood(self) -> float:
        """The log-likelihood at the estimates, without any penalty."""
        self.require("A likelihood or deviance", "deviance")
        return self._maximum.log_likelihood

    @property
    def deviance(self) -> float:
        """Minus twice the log-likelihood."""
        return -2 * self.log_likelihood

    @property
    def null_deviance(self) -> float:
        """The deviance of the model with only an intercept and any offset, on the same rows."""
        self.require("A likelihood or deviance", "deviance")
        if self.design.offsets:
            return (
                -2 * self._maximise(np.ones((len(self.X), 1)), ["Intercept"], True).log_likelihood
            )
        outcomes = np.array([self.events.sum(), self.nobs - self.events.sum()])
        return float(-2 * outcomes @ np.log(outcomes / self.nobs))

    def column(self, name: Any) -> pd.Series:
        """One column of the rows used, as the formula sees it."""
        values = column(self.source, name)
        return standard(values if self.used.all() else values[self.used])

    def sampled(self, sampling: Sampling) -> "Model":
        """The same fit with the sandwich covariance V M V, where M is the variance of the score."""
        df = sampling.df(self.X.shape[1])
        sizes = sampling.weighted(self.trials)
        residual = sizes * (self.events / self.trials - expit(self.log_odds))
        size, axes = np.linalg.eigh(sampling.spread(self.estimates.basis.apply(self.X, residual)))
        root = np.linalg.solve(self._maximum.information, axes * np.sqrt(np.maximum(size, 0)))
        errors = f"design-based on {df:,} df" if sampling.is_survey else sampling.words
        why = _DEPENDENT.format(errors)
        lacks: dict[Need, str] = {"likelihood": why, "independence": why}
        lacks |= {"deviance": why} if sampling.is_survey else {}
        estimates = replace(self.estimates, root=root, df=df, errors=errors)
        return replace(self, estimates=estimates, lacks=lacks, sampling=sampling)

    def only(self, terms: list[str]) -> "Model":
        """The fit of an intercept and just these terms, with all else the same: a crude model."""
        design = narrowed(self.design, terms)
        if set(design.columns) <= set(self.design.columns):
            X = self.X[:, [self.design.columns.index(name) for name in design.columns]]
        else:
            X = design.matrix(self.data)
        found = self._maximise(X, design.columns, True, self.firth)
        parts = [*(term.factors for term in design.terms.values()), *zip(design.offsets)]
        right = " + ".join(":".join(f.expression.text for f in factors) for factors in parts)
        formula = f"{self.formula.partition('~')[0].strip()} ~ {right or 1}"
        estimates = Estimates.at(found)
        model = replace(
            self, formula=formula, design=design, X=X, estimates=estimates, _maximum=found
        )
        return model.sampled(self.sampling) if self.sampling else model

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
        return self._maximise(self.X[:, list(columns)], names, intercept)

    def _maximise(
        self, X: np.ndarray, names: list, intercept: bool, firth: bool = False
    ) -> Maximum:
        events = self.events if self.sampling is None else self.events / self.trials * self.sizes
        return maximise(pose(X, events, self.sizes, self.offset, names, intercept, firth))

    def submodel_deviance(self, columns: Sequence[int]) -> float:
        """The deviance of `submodel(columns)`. With no columns, the offset is the log odds."""
        if not len(columns):
            others = self.trials - self.events
            return -2 * (self.events @ log_expit(self.offset) + others @ log_expit(-self.offset))
        return -2 * self.submodel(sorted(columns)).log_likelihood

    def contains(self, other: "Model | None") -> bool:
        """Whether it can copy any fit of a model on the same rows or, given None, of the null."""
        ours, (_, row, signs, *_) = self._maximum.batch.rows.z, self._maximum.problem
        theirs = signs[None] if other is None else other._maximum.batch.rows.z
        if other is not None and (gap := other.offset - self.offset).any():
            theirs = np.vstack([theirs, signs * gap[row]])
        left_over = theirs - np.linalg.solve(ours @ ours.T, ours @ theirs.T).T @ ours
        return bool(np.abs(left_over).max() < 1e-5)

    def to_statsmodels(self) -> Any:
        """The same model, fitted by statsmodels."""
        self.require("A statsmodels fit", "likelihood")
        row, is_event, counts = self.cells
        y = pd.Series(is_event.astype(int), self.index[row], name=self.response)
        rows = self.data.iloc[row], self.X[row], self.offset[row]
        return to_statsmodels(self.design, *rows, y, counts, self.log_odds[row])

    def _sentences(self) -> list[str]:
        rows, lost = int(self.used.sum()), int((~self.used).sum())
        used = f"Rows used: {rows:,}" + (f", holding {self.nobs:,} trials" * (self.nobs != rows))
        causes = ", ".join(f"{name} {count:,}" for name, count in self.dropped.items())
        causes = f" (missing values: {causes})" if causes else " (a count or weight of 0)"
        lines = [
            f"Logistic regression{' with Firth’s penalty' * self.firth}: {self.formula}",
            f"Event: {self.event_label} ({self.events.sum():,.0f} of {self.nobs:,})",
            f"{used}. Dropped: {f'{lost:,}{causes}' if lost else 'none'}.",
        ]
        if self.sampling and self.sampling.is_survey:
            lines.append(f"Survey: {self.sampling.words}. Weighted share: {self.share:.4g}.")
        elif self.event is not None and self.nobs >= 100 * rows >= 10_000:
            lines.append("The weights are read as counts. A survey's weights go in lk.Survey.")
        return lines
