"""A model's three tables: its coefficients, its overall fit, and its predictions."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from logitkit.arguments import check_choice
from logitkit.display import Table, interval, table
from logitkit.errors import LogitkitError
from logitkit.formula.columns import standard
from logitkit.formula.response import Predicted
from logitkit.model import Model, as_model
from logitkit.model.foreign import Foreign, kind_of, read_foreign
from logitkit.model.saved import SavedModel


def about(
    model: Model | SavedModel | Foreign, scale: str, method: str, level: float
) -> dict[str, Any]:
    """The facts that a table of estimates carries."""
    facts = {"scale": scale, "method": method, "level": level, "errors": model.estimates.errors}
    return {"event": model.event_label} | facts


def tidy(
    model: Any, *, method: str = "wald", level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """A row for each coefficient, with its test and its interval from the same method.

    Parameters
    ----------
    model : Model
        Or an ordinal, multinomial, conditional or GEE fit from statsmodels.
    method
        "wald", or "profile" for profile-likelihood intervals and likelihood-ratio tests. The
        statistic is then the signed square root of the drop in deviance, read like a z.
    level
        The confidence level.
    exponentiate
        Give the estimate and its limits as odds ratios. `std_error` stays in log odds.

    Returns
    -------
    DataFrame
        `estimate`, `std_error`, `statistic`, `p_value`, `conf_low` and `conf_high`.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("is_fraud ~ transaction_amount + is_foreign", lk.load("sim_fraud"))
    >>> round(float(lk.tidy(model, exponentiate=True).loc["is_foreign", "estimate"]), 3)
    4.862
    """
    check_choice("method", method, ["wald", "profile"])
    model = read_foreign(model, method) if kind_of(model) else as_model(model)
    columns, note = model.estimates.wald(level), f"Wald tests and {interval(level)}s"
    if method == "profile":
        every = np.arange(len(model.design.columns))
        root = np.sqrt(model.refit_held(every, np.zeros(len(every))))
        columns |= {"statistic": np.sign(columns["estimate"]) * root, "p_value": 2 * ndtr(-root)}
        columns["conf_low"], columns["conf_high"] = model.profile_limits(every, level).T
        note = f"Likelihood-ratio tests and {interval(level, method)}s"
        note += ", with Firth's penalty" * model.firth
    note += f"{model.estimates.remark}."
    if exponentiate:
        with np.errstate(over="ignore"):
            columns |= {c: np.exp(columns[c]) for c in ("estimate", "conf_low", "conf_high")}
        note += " Exponentiated, except std_error."
    scale = "odds ratio" if exponentiate else "log odds"
    facts = about(model, scale, "Wald" if method == "wald" else method, level)
    if isinstance(model, Foreign):
        note, facts["intercepts"] = note + model.about_cuts, model.intercepts
    return table(columns, model.coef.index, f"{note} Event: {facts['event']}.", **facts)


def glance(model: Any) -> pd.Series:
    """How well the model fits as a whole. The null model uses the same rows.

    Parameters
    ----------
    model : Model

    Returns
    -------
    Series
        Counts, deviances, `aic`, `bic` and four pseudo-R². The two criteria and the adjusted R²
        need the maximum of the plain likelihood, so for a Firth fit they are NaN. A survey fit has
        no likelihood: it gets the counts, the design's `df_residual` and a weighted `r2_tjur`.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> round(float(lk.glance(model)["r2_mcfadden"]), 6)
    0.114394
    """
    model = as_model(model)
    n, k = model.nobs, model.X.shape[1]
    weighted = "deviance" in model.lacks
    deviance, null = (np.nan, np.nan) if weighted else (model.deviance, model.null_deviance)
    p, events = expit(model.log_odds), model.events * (model.sizes / model.trials)
    others = model.sizes - events
    cox_snell = 1 - np.exp((deviance - null) / n)
    maximum = np.nan if "likelihood" in model.lacks else deviance
    figures = {
        "nobs": n,
        "events": model.events.sum(),
        "parameters": k,
        "df_residual": model.estimates.df if weighted else n - k,
        "log_likelihood": -deviance / 2,
        "deviance": deviance,
        "null_deviance": null,
        "aic": maximum + 2 * k,
        "bic": maximum + np.log(n) * k,
        "r2_mcfadden": 1 - deviance / null,
        "r2_mcfadden_adjusted": 1 - (maximum + 2 * k) / null,
        "r2_tjur": p @ events / events.sum() - p @ others / others.sum(),
        "r2_nagelkerke": cox_snell / (1 - np.exp(-null / n)),
    }
    return pd.Series(figures, dtype=float, name=model.event_label)


def predict(model: Any, data: pd.DataFrame | None = None, *, level: float = 0.95) -> pd.DataFrame:
    """Predict on all three scales, with a Wald interval for the probability.

    Parameters
    ----------
    model : Model
        Or, with `data`, one from `read_model`.
    data
        By default, the data given to `fit`. A row with a missing predictor stays, as missing.
    level
        The confidence level.

    Returns
    -------
    DataFrame
        Under the index of `data`: `log_odds`, `odds`, `probability`, `conf_low` and `conf_high`.
        Its note says if a predictor lies far outside the rows of the fit.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> person = pd.DataFrame({"age": [50], "income": [60_000]})
    >>> round(float(lk.predict(model, person)["probability"].iloc[0]), 3)
    0.551
    """
    if data is None or not isinstance(model, SavedModel):
        model = as_model(model)
    if data is None:
        data, far = model.source, ""
        if model.used.all():
            log_odds, std_error = model.linear(model.X)
            log_odds += model.offset
        else:
            log_odds, std_error = model.at(data, strict=False)
    elif isinstance(data, pd.DataFrame):
        (log_odds, std_error), far = model.at(data), beyond(model, data, margin=0.25)
    else:
        raise LogitkitError(
            f"The new rows must be a DataFrame, not {type(data).__name__}. "
            'For one row, write pd.DataFrame([{"age": 50, ...}]).'
        )
    with np.errstate(over="ignore"):
        columns = {"log_odds": log_odds, "odds": np.exp(log_odds), "probability": expit(log_odds)}
    columns |= {k: expit(v) for k, v in model.estimates.limits(log_odds, std_error, level).items()}
    note = f"Event: {model.event_label}. {interval(level, 'Wald')} for the probability"
    note += f"{model.estimates.remark}."
    note += f" Some rows lie far outside the data's range of {far}." * bool(far)
    result = _Predictions(columns, data.index, copy=False)
    result.attrs = about(model, "probability", "Wald", level)
    result.attrs |= {"note": note, "predicts": (model.response, model.event)}
    own = isinstance(model, Model) and model.counted
    result.attrs["counted"] = own and any(map(data.equals, (model.source, model.data)))
    return result


class _Predictions(Table):
    _constructor_sliced = Predicted


def beyond(model: Model | SavedModel, rows: pd.DataFrame, margin: float = 0) -> str:
    """List the predictors that pass the range of the fit by more than `margin` times its width."""
    found = []
    for name, (low, high) in model.ranges.items():
        values, slack = standard(rows[name]).astype(float), margin * (high - low)
        if values.min() < low - slack or values.max() > high + slack:
            found.append(f"{name} ({low:g} to {high:g})")
    return ", ".join(found)
