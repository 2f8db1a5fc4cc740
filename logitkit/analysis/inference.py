"""Likelihood-ratio tests, and Wald tests that allow for clustered rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from logitkit.display import Result, table
from logitkit.errors import LogitkitError
from logitkit.formula.columns import per_row, standard
from logitkit.model.adapt import as_model
from logitkit.model.comparing import require_plain, require_same_rows
from logitkit.model.fitted import Model
from logitkit.model.wald import wald

__all__ = ["anova", "cluster_robust", "lrt"]


@dataclass(frozen=True, repr=False, eq=False)
class LikelihoodRatioTest(Result):
    """The drop in deviance from a smaller model to a larger one, and its chi-squared p-value."""

    statistic: float
    df: int
    p_value: float
    smaller: str
    larger: str
    nobs: int
    event_label: str

    def _sentences(self) -> list[str]:
        return [
            f"Likelihood-ratio test on {self.nobs:,} observations. Event: {self.event_label}.",
            f"Smaller model: {self.smaller}",
            f"Larger model: {self.larger}",
            f"Drop in deviance: {self.statistic:.2f} on {self.df} df, p = {self.p_value:.3g}",
        ]


def lrt(smaller: Any, larger: Any = None) -> LikelihoodRatioTest:
    """Test a model against a larger one that contains it. Given one model, test all its terms.

    Examples
    --------
    >>> import logitkit as lk
    >>> test = lk.lrt(lk.fit("outcome ~ age + income", lk.load("sim_income")))
    >>> round(test.statistic, 2), test.df
    (31.05, 2)
    """
    models = [as_model(smaller)] if larger is None else [as_model(smaller), as_model(larger)]
    require_plain(models, "A likelihood-ratio test")
    require_same_rows(models)
    small, large = models[0], models[-1]
    if larger is None:
        formula, deviance = f"{large.response} ~ 1", large.null_deviance
        columns = large.maximum.signs[None]
    else:
        formula, deviance = small.formula, small.deviance
        columns = small.maximum.batch.rows.z
    if not _spans(large.maximum.batch.rows.z, columns):
        swapped = _spans(columns, large.maximum.batch.rows.z)
        raise LogitkitError(
            f'"{formula}" is not nested in "{large.formula}". '
            + ("Give the smaller model first." if swapped else "Compare them with lk.compare.")
        )
    df = large.X.shape[1] - len(columns)
    if df == 0:
        raise LogitkitError(f'"{large.formula}" adds nothing to "{formula}": there is no test.')
    drop = max(deviance - large.deviance, 0.0)
    return LikelihoodRatioTest(
        drop, df, float(chdtrc(df, drop)), formula, large.formula, large.nobs, large.event_label
    )


def _spans(larger: np.ndarray, smaller: np.ndarray) -> bool:
    """Whether each of the smaller model's columns is a combination of the larger model's."""
    left_over = smaller - np.linalg.solve(larger @ larger.T, larger @ smaller.T).T @ larger
    return bool(np.abs(left_over).max() < 1e-5)


def sequential_deviances(model: Model) -> np.ndarray:
    """The deviance with no term, then with each term added in turn."""
    starts = [term.columns.start for term in model.design.terms.values()]
    return np.array([*(model.submodel_deviance(range(k)) for k in starts), model.deviance])


def anova(model: Any) -> pd.DataFrame:
    """Add the terms one at a time, and test each against the model of those before it.

    The order of the terms matters. `deviance` is what remains after the term is added.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> lk.anova(model)["deviance"].round(1).tolist()[-1]
    240.4
    """
    model = as_model(model)
    require_plain([model], "An analysis of deviance")
    deviance = sequential_deviances(model)
    df = np.array([t.columns.stop - t.columns.start for t in model.design.terms.values()], int)
    drop = np.maximum(-np.diff(deviance), 0)
    columns = {"df": df, "deviance": deviance[1:], "statistic": drop, "p_value": chdtrc(df, drop)}
    note = (
        f"Likelihood-ratio tests of terms added in order, from a deviance of {deviance[0]:.2f}. "
        f"Event: {model.event_label}."
    )
    return table(columns, list(model.design.terms), note)


def cluster_robust(model: Any, cluster: Any, *, level: float = 0.95) -> pd.DataFrame:
    """Like `tidy`, with standard errors that let the rows of a cluster resemble each other.

    The covariance is V (sum of s s') V G / (G - 1), where V is the usual one and s is the
    gradient summed over one of the G clusters. It needs a few dozen clusters to be trusted.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("use ~ urban", lk.load("contraception"))
    >>> robust, usual = lk.cluster_robust(model, "district"), lk.tidy(model)
    >>> bool((robust["std_error"] > usual["std_error"]).all())
    True
    """
    model = as_model(model)
    require_plain([model], "A cluster-robust covariance")
    labels = standard(per_row(model.source, cluster, "cluster"))[model.used]
    codes, clusters = pd.factorize(labels)
    if (codes < 0).any():
        raise LogitkitError(
            f"`{labels.name}` is missing in {(codes < 0).sum():,} of the rows used. "
            "Drop those rows and refit."
        )
    count, maximum = len(clusters), model.maximum
    if count <= model.X.shape[1]:
        raise LogitkitError(
            f"`{labels.name}` has {count} clusters, too few to estimate the covariance of "
            f"{model.X.shape[1]} coefficients. With so few, put it in the formula as a factor."
        )
    residual = model.events - model.trials * model.fitted.to_numpy()
    scores = [np.bincount(codes, z * residual) for z in maximum.basis.apply(model.X).T]
    pull = maximum.basis.to_original @ np.linalg.solve(maximum.information, scores)
    std_error = np.hypot.reduce(pull, axis=1) * np.sqrt(count / (count - 1))
    note = (
        f"Wald tests and {100 * level:g}% intervals, robust to {count:,} clusters of {labels.name}"
        f"{' (so few that they may be too narrow)' * (count < 30)}. Event: {model.event_label}."
    )
    return table(wald(model.coef.to_numpy(), std_error, level), model.design.columns, note)
