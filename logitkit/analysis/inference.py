"""Likelihood-ratio tests and profiles, and Wald tests that allow for clustered rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from logitkit.analysis.summary import tidy
from logitkit.arguments import check_choice
from logitkit.display import Result, table
from logitkit.errors import LogitkitError
from logitkit.formula.columns import per_row, standard
from logitkit.formula.names import find_coefficient
from logitkit.model import Model, as_model, named_models
from logitkit.model.adapt import Coefficients
from logitkit.model.survey import Sampling


@dataclass(frozen=True, repr=False, eq=False)
class LikelihoodRatioTest(Result):
    """The drop in deviance from a smaller model to a larger one, and its chi-squared p-value."""

    statistic: float
    df: int
    p_value: float
    smaller: str
    larger: str
    nobs: int
    event: str
    method: str = "likelihood ratio"

    def _sentences(self) -> list[str]:
        return [
            f"Likelihood-ratio test on {self.nobs:,} observations. Event: {self.event}.",
            f"Smaller model: {self.smaller}",
            f"Larger model: {self.larger}",
            f"Drop in deviance: {self.statistic:.2f} on {self.df} df, p = {self.p_value:.3g}",
        ]


def lrt(smaller: Any, larger: Any = None) -> LikelihoodRatioTest:
    """Test a model against a larger one that contains it. Given one model, test all its terms.

    Parameters
    ----------
    smaller, larger : Model
        Fitted to the same rows.

    Returns
    -------
    LikelihoodRatioTest
        With `statistic`, `df` and `p_value`.

    Examples
    --------
    >>> import logitkit as lk
    >>> test = lk.lrt(lk.fit("outcome ~ age + income", lk.load("sim_income")))
    >>> round(test.statistic, 2), test.df
    (31.05, 2)
    """
    models = [m for _, m in named_models([smaller] if larger is None else [smaller, larger])]
    for model in models:
        model.require("A likelihood-ratio test", "likelihood")
    small, large = None if larger is None else models[0], models[-1]
    null = " + ".join([f"{large.response} ~ 1", *(f.label for f in large.design.offsets)])
    formula = small.formula if small else null
    if not large.contains(small):
        swapped = small and small.contains(large)
        raise LogitkitError(
            f'"{formula}" is not nested in "{large.formula}". '
            + ("Give the smaller model first." if swapped else "Compare them with lk.compare.")
        )
    df = large.X.shape[1] - (small.X.shape[1] if small else 1)
    if df == 0:
        raise LogitkitError(f'"{large.formula}" adds nothing to "{formula}": there is no test.')
    drop = max((small.deviance if small else large.null_deviance) - large.deviance, 0.0)
    return LikelihoodRatioTest(
        drop, df, float(chdtrc(df, drop)), formula, large.formula, large.nobs, large.event_label
    )


def sequential_deviances(model: Model) -> np.ndarray:
    """The deviance with no term, then with each term added in turn."""
    starts = [term.columns.start for term in model.design.terms.values()]
    return np.array([*(model.submodel_deviance(range(k)) for k in starts), model.deviance])


def anova(model: Any) -> pd.DataFrame:
    """Add the terms one at a time, and test each against the model of those before it.

    Parameters
    ----------
    model : Model
        The order of its terms matters.

    Returns
    -------
    DataFrame
        A row a term: `df`, the `deviance` that remains, its drop as `statistic`, and `p_value`.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> lk.anova(model)["deviance"].round(1).tolist()[-1]
    240.4
    """
    model = as_model(model)
    model.require("An analysis of deviance", "likelihood")
    deviance = sequential_deviances(model)
    df = np.array([len(term.positions) for term in model.design.terms.values()], int)
    drop = np.maximum(-np.diff(deviance), 0)
    columns = {"df": df, "deviance": deviance[1:], "statistic": drop, "p_value": chdtrc(df, drop)}
    note = (
        f"Likelihood-ratio tests of terms added in order, from a deviance of {deviance[0]:.2f}. "
        f"Event: {model.event_label}."
    )
    facts = {"event": model.event_label, "scale": "deviance", "method": "likelihood ratio"}
    return table(columns, list(model.design.terms), note, **facts)


def drop1(model: Any, *, method: str | None = None) -> pd.DataFrame:
    """Test each term against the model that lacks it and keeps all the others.

    As in R, a term that is part of an interaction stays in, and gets no row: its test would
    depend on the baseline or the zero of the other part.

    Parameters
    ----------
    model : Model
    method
        "profile" for likelihood-ratio tests, or "wald". By default the first, unless the errors
        are design-based or cluster-robust. For a survey, Wald's statistic is an F.

    Returns
    -------
    DataFrame
        A row a term: `df`, `statistic` and `p_value`.

    Examples
    --------
    >>> import logitkit as lk
    >>> lk.drop1(lk.fit("use ~ age + urban + livch", lk.load("contraception")))["df"].to_dict()
    {'age': 1, 'urban': 1, 'livch': 3}
    """
    model = as_model(model)
    method = method or ("wald" if "independence" in model.lacks else "profile")
    check_choice("method", method, ["wald", "profile"])
    parts = {label: set(term.factors) for label, term in model.design.terms.items()}
    if not parts:
        raise LogitkitError("The model has no predictors, so there is no term to test.")
    kept = [label for label, own in parts.items() if any(own < other for other in parts.values())]
    tested = {label: model.design.positions([label]) for label in parts if label not in kept}
    df = [len(columns) for columns in tested.values()]
    if method == "wald":
        statistic, p_value = np.transpose([*map(model.estimates.joint_test, tested.values())])
        name = "Wald tests" if model.estimates.df == np.inf else "Wald F tests"
    else:
        model.require("A likelihood-ratio test", "independence")
        statistic = np.array([*map(model.refit_without, tested.values())])
        p_value, name = chdtrc(df, statistic), "Likelihood-ratio tests"
    note = f"{name} of each term, given the others{model.estimates.remark}"
    note += f"{', with Firth’s penalty' * (model.firth and method == 'profile')}."
    note += f" Event: {model.event_label}."
    note += f" Not tested, being part of an interaction: {', '.join(kept)}." * bool(kept)
    facts = {"event": model.event_label, "errors": model.estimates.errors, "left_out": kept}
    facts["method"] = "Wald" if method == "wald" else "likelihood ratio"
    return table({"df": df, "statistic": statistic, "p_value": p_value}, [*tested], note, **facts)


def profile(model: Any, term: str, values: Any = None) -> pd.DataFrame:
    """How far the deviance rises when one coefficient is held at each of `values`.

    Parameters
    ----------
    model, term
        The model, and one of its coefficients.
    values
        By default they span the 99.9% profile interval.

    Returns
    -------
    DataFrame
        `profile` is the true rise, and `wald` the parabola that Wald's method puts in its place.
        A 95% interval holds the values at which the rise is below 3.84.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> lk.profile(model, "age", [0.0])["wald"].round(1).tolist()
    [4.4]
    """
    model = as_model(model)
    j = find_coefficient(model.design, term)
    if values is None:
        low, high = model.profile_limits([j], 0.999)[0]
        values = np.linspace(low, high, 61)
    values = np.atleast_1d(np.asarray(values, dtype=float))
    if not np.isfinite(values).all():
        raise LogitkitError("`values` must be finite numbers.")
    term, wald = model.design.columns[j], (values - model.coef.iloc[j]) / model.std_error.iloc[j]
    columns = {"profile": model.refit_held(np.full(len(values), j), values), "wald": wald**2}
    note = f"Rise in deviance with {term} held at each value. Event: {model.event_label}."
    return table(columns, pd.Index(values, name=term), note, event=model.event_label)


def cluster_robust(model: Any, cluster: Any, *, level: float = 0.95) -> pd.DataFrame:
    """Like `tidy`, with standard errors that let the rows of a cluster resemble each other.

    The covariance is V (sum of s s') V G / (G - 1), where V is the usual one and s is the
    gradient summed over one of the G clusters. It needs a few dozen clusters to be trusted.

    Parameters
    ----------
    model, level
        As in `tidy`.
    cluster
        A column, or its name, that says which cluster each row is in.

    Returns
    -------
    DataFrame
        With the columns of `tidy`. Pass it in place of the model, to `odds_ratio`, `predict` or
        any other function, and that uses the robust errors too.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("use ~ urban", lk.load("contraception"))
    >>> robust, usual = lk.cluster_robust(model, "district"), lk.tidy(model)
    >>> bool((robust["std_error"] > usual["std_error"]).all())
    True
    """
    model = as_model(model)
    model.require("A cluster-robust covariance", "likelihood")
    labels = standard(per_row(model.source, cluster, "cluster"))[model.used]
    codes, clusters = pd.factorize(labels)
    if (codes < 0).any():
        raise LogitkitError(
            f"`{labels.name}` is missing in {(codes < 0).sum():,} of the rows used. "
            "Drop those rows and refit."
        )
    if (count := len(clusters)) <= model.X.shape[1]:
        raise LogitkitError(
            f"`{labels.name}` has {count} clusters, too few to estimate the covariance of "
            f"{model.X.shape[1]} coefficients. With so few, put it in the formula as a factor."
        )
    errors = f"robust to {count:,} clusters of {labels.name}"
    errors += " (so few that they may be too narrow)" * (count < 30)
    robust = model.sampled(
        Sampling(np.ones(len(codes)), codes, np.zeros(count, int), errors, False)
    )
    plain = tidy(robust, level=level)
    result = Coefficients(plain)
    result.attrs, result._model = plain.attrs, robust
    return result
