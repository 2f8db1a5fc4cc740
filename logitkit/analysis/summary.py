"""A model's three tables: its coefficients, its overall fit, and its predictions."""

from typing import Any

import numpy as np
import pandas as pd

from logitkit.analysis.profile import profile_columns
from logitkit.display import table
from logitkit.errors import LogitkitError, suggestion
from logitkit.model.adapt import as_model
from logitkit.model.wald import critical_value, wald
from logitkit.solver.curve import expit

__all__ = ["glance", "predict", "tidy"]


def tidy(
    model: Any, *, method: str = "wald", level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """A row for each coefficient, with its test and its interval from the same method.

    Parameters
    ----------
    method
        "wald", or "profile" for profile-likelihood intervals and likelihood-ratio tests. The
        statistic is then the signed square root of the drop in deviance, read like a z.
    exponentiate
        Give the estimate and its limits as odds ratios. `std_error` stays in log odds.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("is_fraud ~ transaction_amount + is_foreign", lk.load("sim_fraud"))
    >>> round(float(lk.tidy(model, exponentiate=True).loc["is_foreign", "estimate"]), 3)
    4.862
    """
    model = as_model(model)
    if method not in ("wald", "profile"):
        raise LogitkitError(
            f"There is no method {method!r}. {suggestion(method, ['wald', 'profile'])}"
        )
    columns = wald(model.coef.to_numpy(), model.std_error.to_numpy(), level)
    note = f"Wald tests and {100 * level:g}% intervals."
    if method == "profile":
        columns |= profile_columns(model, level)
        note = f"Likelihood-ratio tests and {100 * level:g}% profile intervals"
        note += ", with Firth's penalty." if model.firth else "."
    if exponentiate:
        with np.errstate(over="ignore"):
            columns |= {c: np.exp(columns[c]) for c in ("estimate", "conf_low", "conf_high")}
        note += " Exponentiated, except std_error."
    return table(columns, model.design.columns, f"{note} Event: {model.event_label}.")


def glance(model: Any) -> pd.Series:
    """How well the model fits as a whole. The null model uses the same rows.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> round(float(lk.glance(model)["r2_mcfadden"]), 6)
    0.114394
    """
    model = as_model(model)
    n, k = model.nobs, model.X.shape[1]
    deviance, null = model.deviance, model.null_deviance
    p, events, others = model.fitted.to_numpy(), model.events, model.trials - model.events
    cox_snell = 1 - np.exp((deviance - null) / n)
    figures = {
        "nobs": n,
        "events": events.sum(),
        "parameters": k,
        "df_residual": n - k,
        "log_likelihood": model.log_likelihood,
        "deviance": deviance,
        "null_deviance": null,
        "aic": deviance + 2 * k,
        "bic": deviance + np.log(n) * k,
        "r2_mcfadden": 1 - deviance / null,
        "r2_mcfadden_adjusted": 1 - (deviance + 2 * k) / null,
        "r2_tjur": p @ events / events.sum() - p @ others / others.sum(),
        "r2_nagelkerke": cox_snell / (1 - np.exp(-null / n)),
    }
    return pd.Series(figures, dtype=float, name=model.event_label)


def predict(model: Any, data: pd.DataFrame | None = None, *, level: float = 0.95) -> pd.DataFrame:
    """Predict on all three scales, with a Wald interval for the probability.

    The result has a row for each row of `data` (by default, of the data given to `fit`) and the
    same index. A row with a missing predictor is missing.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> person = pd.DataFrame({"age": [50], "income": [60_000]})
    >>> round(float(lk.predict(model, person)["probability"].iloc[0]), 3)
    0.551
    """
    model = as_model(model)
    if data is None:
        data = model.source
        X = model.X if model.used.all() else model.design.matrix(data, strict=False)
    elif isinstance(data, pd.DataFrame):
        X = model.design.matrix(data)
    else:
        raise LogitkitError(
            f"The new rows must be a DataFrame, not {type(data).__name__}. "
            'For one row, write pd.DataFrame([{"age": 50, ...}]).'
        )
    log_odds, std_error = model.linear(X)
    reach = critical_value(level) * std_error
    with np.errstate(over="ignore"):
        columns = {
            "log_odds": log_odds,
            "odds": np.exp(log_odds),
            "probability": expit(log_odds),
            "conf_low": expit(log_odds - reach),
            "conf_high": expit(log_odds + reach),
        }
    note = f"Event: {model.event_label}. {100 * level:g}% Wald interval for the probability."
    result = table(columns, data.index, note)
    result.attrs["predicts"] = model.response, model.event  # for `roc` and the like
    return result
