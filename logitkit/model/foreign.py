"""Read statsmodels' ordinal, multinomial, conditional and GEE fits, and refuse the unsound ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError
from logitkit.formula.columns import plain
from logitkit.model.estimates import Estimates
from logitkit.solver.basis import Basis, find_basis

KINDS = {
    "OrderedModel": "Proportional-odds logistic regression",
    "MNLogit": "Multinomial logistic regression",
    "ConditionalLogit": "Conditional logistic regression",
    "GEE": "Logistic regression by generalised estimating equations",
}


def kind_of(result: Any) -> str:
    """Which of the `KINDS` a fitted statsmodels result is, or "" if it is none."""
    name = "" if isinstance(result, pd.DataFrame) else type(getattr(result, "model", None)).__name__
    return name if name in KINDS else ""


@dataclass(frozen=True, eq=False)
class Foreign:
    """A statsmodels fit that has been checked.

    Attributes
    ----------
    response, outcomes
        The outcome's name and its values: lowest first, the baseline first, or the event last.
    coef, covariance
        In statsmodels' order, but with cut points as they are, not as logs of increments.
    intercepts
        The rows of `coef` that compare nothing: constants and cut points.
    """

    result: Any
    kind: str
    response: str
    outcomes: list[Any]
    coef: pd.Series
    covariance: np.ndarray
    intercepts: list[Any]
    errors: str

    @property
    def event_label(self) -> str:
        return event_words(self.kind, self.response, self.outcomes)

    @property
    def about_cuts(self) -> str:
        rule = " The last rows are cut points c: logit P(at or below) = c - b'x."
        return rule * (self.kind == "OrderedModel")

    @property
    def estimates(self) -> Estimates:
        return self.combined(np.eye(len(self.coef)))

    def combined(self, rows: np.ndarray) -> Estimates:
        """For each row c, the estimate c'b, with the covariance of them all."""
        try:
            root = np.linalg.cholesky(rows @ self.covariance @ rows.T)
        except np.linalg.LinAlgError:
            raise LogitkitError(
                "That fit's covariance is singular, as when it has no more clusters than "
                "coefficients, so it supports no test. Use fewer terms."
            ) from None
        same = Basis(np.zeros(len(rows)), np.eye(len(rows)))
        df = self.result.df_resid if getattr(self.result, "use_t", False) else np.inf
        df = getattr(self.result, "df_resid_inference", df) if df < np.inf else df
        return Estimates(same, rows @ self.coef.to_numpy(), root, df=df, errors=self.errors)


def event_words(kind: str, response: str, outcomes: list[Any]) -> str:
    """What a fit's odds are the odds of."""
    if kind == "OrderedModel":
        return f"a higher {response} ({' < '.join(map(str, outcomes))})"
    if kind == "MNLogit":
        return f"each {response} against {response} = {outcomes[0]}"
    return f"{response} = {outcomes[-1]}"


def read_foreign(result: Any, method: str | None = None) -> Foreign:
    """Take a result for which `kind_of` gives a name."""
    peer, kind = result.model, kind_of(result)
    if method == "profile":
        raise LogitkitError(f"{kind} has only Wald's intervals here. Leave out method=.")
    _check_logit(peer, kind)
    width, params = peer.exog.shape[1], np.ravel(result.params, order="F").astype(float)
    names, response = list(peer.exog_names)[:width], peer.endog_names
    _check_unique(peer.exog, names)
    _check_converged(result, kind, params, names)
    constants = [name for name, x in zip(names, peer.exog.T, strict=True) if np.ptp(x) == 0]
    covariance, index = np.asarray(result.cov_params()), pd.Index(names)
    outcomes: list[Any] = [0, 1]
    if kind == "OrderedModel":
        outcomes = [plain(label) for label in peer.labels]
        constants = [f"{a}/{b}" for a, b in zip(outcomes, outcomes[1:], strict=False)]
        # After the first, statsmodels stores the logarithm of the gap from the cut point before.
        gaps, slopes = np.exp(params[width + 1 :]), np.eye(len(params))
        slopes[width:, width:] = np.tril(np.tile([1, *gaps], (len(constants), 1)))
        params[width + 1 :] = params[width] + np.cumsum(gaps)
        covariance, index = slopes @ covariance @ slopes.T, pd.Index([*names, *constants])
    elif kind == "MNLogit":
        outcomes = list(peer._ynames_map.values())
        index = pd.MultiIndex.from_product([outcomes[1:], names], names=["outcome", "term"])
        constants = [row for row in index if row[1] in constants]
    elif isinstance(response, list):  # a column for each value, of which it models the first
        parts = [name.removesuffix("]").partition("[") for name in response]
        response, outcomes = parts[0][0], [part[2] for part in reversed(parts)]
    coef = pd.Series(params, index)
    errors = _errors(result, kind)
    return Foreign(result, kind, str(response), outcomes, coef, covariance, constants, errors)


def _errors(result: Any, kind: str) -> str:
    cov_type = getattr(result, "cov_type", "nonrobust")
    if kind != "GEE":
        return "" if cov_type == "nonrobust" else f"with {cov_type} standard errors"
    count, working = result.model.num_group, type(result.model.cov_struct).__name__.lower()
    how = {"robust": "robust to", "naive": "model-based, for"}.get(cov_type, "bias-reduced, for")
    few = " (so few that they may be too narrow)" * (count < 30 and cov_type == "robust")
    return f"{how} {count:,} clusters{few}, with {working} working correlation"


def _check_logit(peer: Any, kind: str) -> None:
    if kind == "OrderedModel" and (name := getattr(peer.distr, "name", "")) != "logistic":
        raise LogitkitError(
            f"That OrderedModel is {'probit, its default' if name == 'norm' else 'not logistic'}, "
            'so its coefficients are not log odds ratios. Make it with distr="logit".'
        )
    if kind == "GEE":
        family, link = type(peer.family).__name__, type(peer.family.link).__name__.lower()
        if (family, link) != ("Binomial", "logit"):
            raise LogitkitError(
                f"That GEE is {family} with the {link} link, so its coefficients are not log odds "
                "ratios. Make it with family=sm.families.Binomial()."
            )
    if kind in ("GEE", "ConditionalLogit") and (
        not np.isin(peer.endog, (0, 1)).all() or np.size(peer.endog_names) > 2
    ):
        raise LogitkitError(f"The outcome of that {kind} must be 0 or 1 in every row. Recode it.")


def _check_unique(exog: np.ndarray, names: list[str]) -> None:
    """Refuse collinear columns, among which statsmodels may share out an effect in silence."""
    order = np.argsort(np.ptp(exog, axis=0) > 0, kind="stable")
    if len(order):
        intercept = bool((exog[:, order[0]] == 1).all())
        find_basis(exog[:, order].astype(float), [str(names[j]) for j in order], intercept)


def _check_converged(result: Any, kind: str, params: np.ndarray, names: list[str]) -> None:
    """Judge by the Newton step that is left, as statsmodels' flags can be absent or mistaken."""
    exog, width = result.model.exog, len(names)
    plain_covariance = getattr(
        result, "cov_naive" if kind == "GEE" else "normalized_cov_params", None
    )
    again = 'method="newton", maxiter=100' if kind != "GEE" else "maxiter=500"
    again = f"Fit it again with .fit({again})."
    if plain_covariance is None or not np.isfinite([*params, *np.ravel(plain_covariance)]).all():
        raise LogitkitError(
            f"That {kind} has not converged: it has no finite estimates or no standard errors. "
            f"{again} If that fails, look for a predictor that repeats others or a level that "
            "lacks one of the outcomes."
        )
    covariance = np.asarray(plain_covariance)
    std_error = np.sqrt(np.abs(covariance.diagonal()))
    step = np.zeros(len(params)) if kind == "GEE" else covariance @ result.model.score(params)
    # Under separation the likelihood flattens, so errors are vast and a step is still a long way.
    slopes = np.arange(len(params) if kind == "MNLogit" else width) % width
    spread = np.ptp(exog, axis=0)[slopes]
    runaway = (np.abs(step[: len(slopes)]) * spread > 0.5) | (kind == "GEE")
    vast = runaway & (std_error[: len(slopes)] * spread > (300 if kind == "GEE" else 10))
    if vast.any() and np.abs(step / std_error).max() < 0.5:
        blamed = ", ".join(dict.fromkeys(f"`{names[j]}`" for j in slopes[vast]))
        raise LogitkitError(
            f"That {kind} has not converged, because there is no finite and unique estimate for "
            f"{blamed}. Merge a level that lacks one of the outcomes, or remove the term."
        )
    short = (np.abs(step) > 0.01 * std_error).any() or (covariance.diagonal() <= 0).any()
    if short or (kind == "GEE" and not result.converged):
        raise LogitkitError(
            f"That {kind} has not converged, or has a penalty, so its estimates and their errors "
            f"can't be trusted. {again}"
        )
